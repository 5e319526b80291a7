//! What the tests of `serve` share, with and without a cluster.

pub mod certificates;
pub mod http;
pub mod objects;

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::cluster::wait_for;
use serde_json::{Value, json};

use self::certificates::Authority;
use self::http::{Connection, Reply};

/// The real binary on a free loopback port. It is killed when this is dropped.
pub struct Server {
    pub process: Child,
    pub address: SocketAddr,
    log: Arc<Mutex<String>>,
    tls: Option<Arc<rustls::ClientConfig>>,
}

impl Server {
    /// A busy machine must not turn a verdict into a timeout, so the default is the longest there is.
    pub fn start(flags: &str) -> Self {
        let timeout = if flags.contains("--timeout") { "" } else { "--timeout=30s" };
        Self::spawn(&mut crate::rollguard(format!("serve {timeout} {flags}").split_whitespace()))
    }

    pub fn spawn(serve: &mut Command) -> Self {
        let mut process = serve.arg("--listen=127.0.0.1:0").stderr(Stdio::piped()).spawn().unwrap();
        let log = Arc::new(Mutex::new(String::new()));
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let keep = |log: &Mutex<String>, line: &str| *log.lock().unwrap() += &format!("{line}\n");
        let address = lines.by_ref().find_map(|line| {
            keep(&log, &line);
            serde_json::from_str::<Value>(&line).ok()?["address"].as_str()?.parse().ok()
        });
        let address = address.unwrap_or_else(|| panic!("it did not start: {}", log.lock().unwrap()));
        let kept = log.clone();
        // Bounded, for the soak test's sake.
        thread::spawn(move || {
            lines.enumerate().filter(|(n, _)| *n < 10_000).for_each(|(_, line)| keep(&kept, &line))
        });
        Self { process, address, log, tls: None }
    }

    /// While this is held, nothing reads the server's log.
    pub fn stall_log(&self) -> impl Sized {
        self.log.lock().unwrap()
    }

    /// From now on connects with TLS, and with no client certificate.
    pub fn trusting(mut self, authority: &Authority) -> Self {
        self.tls = Some(authority.client(None));
        self
    }

    pub fn connect(&self) -> Connection {
        Connection::open(self.address, self.tls.clone())
    }

    pub fn get(&self, path: &str) -> Reply {
        self.connect().request("GET", path, b"").unwrap()
    }

    pub fn post(&self, path: &str, body: &Value) -> Reply {
        self.connect().post(path, body)
    }

    /// The `response` to an admission request.
    #[track_caller]
    pub fn admit(&self, request: Value) -> Value {
        let reply = self.post("/validate", &review(request));
        assert_eq!(reply.status, 200, "{reply:?}");
        reply.json()["response"].take()
    }

    /// The value of a series such as `rollguard_failures_total{cause="trap"}`.
    pub fn metric(&self, series: &str) -> Option<f64> {
        self.get("/metrics").body.lines().find_map(|line| line.strip_prefix(series)?.trim().parse().ok())
    }

    /// The log, once it holds `text`.
    #[track_caller]
    pub fn log_with(&self, text: &str) -> String {
        wait_for(text, || Some(self.log.lock().unwrap().clone()).filter(|log| log.contains(text)))
    }

    pub fn terminate(&self) {
        let kill =
            Command::new("sh").args(["-c", r#"kill -TERM "$0""#, &self.process.id().to_string()]).status();
        assert!(kill.unwrap().success());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn review(mut request: Value) -> Value {
    request["uid"] = "7d1c".into();
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
}

pub fn create(object: Value) -> Value {
    json!({"operation": "CREATE", "namespace": "shop", "object": object, "oldObject": null})
}

pub fn update(old: Value, new: Value) -> Value {
    json!({"operation": "UPDATE", "namespace": "shop", "object": new, "oldObject": old})
}

/// Saves objects as the live state of the namespace `shop`, for `--live`.
pub fn saved(objects: impl IntoIterator<Item = Value>) -> tempfile::NamedTempFile {
    let place = |mut object: Value| {
        object["metadata"]["namespace"] = "shop".into();
        object.to_string() + "\n"
    };
    let file = tempfile::NamedTempFile::with_suffix(".json").unwrap();
    std::fs::write(&file, objects.into_iter().map(place).collect::<String>()).unwrap();
    file
}
