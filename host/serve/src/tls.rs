//! The server's certificate, read again whenever its files change.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio_rustls::TlsAcceptor;

use super::metrics::Metrics;

/// The kubelet replaces a mounted Secret by swapping a link, which file notifications miss.
const POLL: Duration = Duration::from_secs(1);

/// Paths of PEM files.
pub struct TlsFiles {
    /// The server's certificate chain.
    pub certificate: PathBuf,
    /// Its private key.
    pub key: PathBuf,
    /// The authorities whose client certificates authenticate a caller.
    pub client_ca: Option<PathBuf>,
}

pub struct Tls {
    files: TlsFiles,
    current: RwLock<(Contents, TlsAcceptor)>,
}

#[derive(Clone, PartialEq)]
struct Contents {
    certificate: Vec<u8>,
    key: Vec<u8>,
    client_ca: Option<Vec<u8>>,
}

impl Tls {
    pub fn load(files: TlsFiles) -> Result<Arc<Self>> {
        let contents = files.read()?;
        let acceptor = files.acceptor(&contents)?;
        Ok(Arc::new(Self { files, current: RwLock::new((contents, acceptor)) }))
    }

    /// For the next connection. Those that are open keep the certificate that they began with.
    pub fn acceptor(&self) -> TlsAcceptor {
        self.current.read().unwrap_or_else(PoisonError::into_inner).1.clone()
    }

    /// Never returns. While the files are broken or half replaced, the last good ones stay in use.
    pub async fn follow_files(self: Arc<Self>, metrics: Arc<Metrics>) {
        let mut reported = None;
        loop {
            tokio::time::sleep(POLL).await;
            let problem = match self.reload() {
                Ok(false) => None,
                Ok(true) => {
                    metrics.certificate_reloads.get_or_create(&[("result", "loaded")]).inc();
                    tracing::info!("loaded a new certificate");
                    None
                }
                Err(error) => Some(format!("{error:#}")),
            };
            if let Some(error) = problem.as_ref().filter(|_| problem != reported) {
                metrics.certificate_reloads.get_or_create(&[("result", "failed")]).inc();
                tracing::warn!(error, "keeping the old certificate");
            }
            reported = problem;
        }
    }

    /// Whether the files had changed.
    fn reload(&self) -> Result<bool> {
        let contents = self.files.read()?;
        if self.current.read().unwrap_or_else(PoisonError::into_inner).0 == contents {
            return Ok(false);
        }
        let acceptor = self.files.acceptor(&contents)?;
        *self.current.write().unwrap_or_else(PoisonError::into_inner) = (contents, acceptor);
        Ok(true)
    }
}

impl TlsFiles {
    fn read(&self) -> Result<Contents> {
        let read = |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        Ok(Contents {
            certificate: read(&self.certificate)?,
            key: read(&self.key)?,
            client_ca: self.client_ca.as_deref().map(read).transpose()?,
        })
    }

    fn acceptor(&self, contents: &Contents) -> Result<TlsAcceptor> {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, and is what kube uses too")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = match self.client_ca.as_ref().zip(contents.client_ca.as_ref()) {
            None => WebPkiClientVerifier::no_client_auth(),
            Some((path, pem)) => {
                let mut roots = RootCertStore::empty();
                for authority in certificates(path, pem)? {
                    roots.add(authority).with_context(|| format!("cannot trust {}", path.display()))?;
                }
                // The kubelet's probes have no certificate, so the routes decide who needs one.
                let builder = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
                builder.allow_unauthenticated().build()?
            }
        };
        // The parser's own error may quote a line of the key.
        let key = PrivateKeyDer::from_pem_slice(&contents.key)
            .map_err(|_| anyhow!("{} holds no unencrypted PEM private key", self.key.display()))?;
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(verifier)
            .with_single_cert(certificates(&self.certificate, &contents.certificate)?, key)
            .with_context(|| {
                format!("cannot use {} with {}", self.certificate.display(), self.key.display())
            })?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Arc::new(config).into())
    }
}

fn certificates(path: &Path, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>> {
    let found = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>().unwrap_or_default();
    ensure!(!found.is_empty(), "{} holds no valid PEM certificate", path.display());
    Ok(found)
}
