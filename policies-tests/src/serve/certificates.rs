//! Certificates for loopback, made by `openssl`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore};
use tempfile::TempDir;

pub struct Authority(TempDir);

/// The paths of a certificate and its key.
pub struct Pair {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

const NEW_KEY: &str = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";

impl Authority {
    pub fn generate() -> Self {
        let authority = Self(TempDir::new().unwrap());
        let name = authority.0.path().file_name().unwrap().display();
        authority
            .openssl(&format!("req -x509 {NEW_KEY} -days 2 -subj /CN={name} -keyout ca.key -out ca.crt"));
        authority
    }

    pub fn certificate(&self) -> PathBuf {
        self.0.path().join("ca.crt")
    }

    /// Good for a server on 127.0.0.1, and for a client.
    pub fn issue(&self, name: &str) -> Pair {
        let extensions = "subjectAltName=IP:127.0.0.1\nextendedKeyUsage=serverAuth,clientAuth\n";
        fs::write(self.0.path().join("extensions"), extensions).unwrap();
        self.openssl(&format!("req {NEW_KEY} -subj /CN={name} -keyout {name}.key -out {name}.csr"));
        self.openssl(&format!(
            "x509 -req -in {name}.csr -CA ca.crt -CAkey ca.key -CAcreateserial -days 2 -extfile extensions -out {name}.crt"
        ));
        let path = |extension| self.0.path().join(name).with_extension(extension);
        Pair { certificate: path("crt"), key: path("key") }
    }

    /// A client that trusts only this authority. Like Gatekeeper, it speaks only TLS 1.3.
    pub fn client(&self, identity: Option<&Pair>) -> Arc<ClientConfig> {
        let read = |path: &Path| CertificateDer::from_pem_file(path).unwrap();
        let mut roots = RootCertStore::empty();
        roots.add(read(&self.certificate())).unwrap();
        #[allow(deprecated, reason = "the provider that the server uses")]
        let builder = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let builder =
            builder.with_protocol_versions(&[&rustls::version::TLS13]).unwrap().with_root_certificates(roots);
        Arc::new(match identity {
            Some(Pair { certificate, key }) => builder
                .with_client_auth_cert(vec![read(certificate)], PrivateKeyDer::from_pem_file(key).unwrap())
                .unwrap(),
            None => builder.with_no_client_auth(),
        })
    }

    fn openssl(&self, arguments: &str) {
        let run = crate::run(Command::new("openssl").args(arguments.split(' ')).current_dir(&self.0), "");
        assert_eq!(run.code, 0, "{run:?}");
    }
}

impl Pair {
    pub fn flags(&self) -> String {
        format!("--tls-cert={} --tls-key={}", self.certificate.display(), self.key.display())
    }
}
