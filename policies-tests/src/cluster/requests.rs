//! Blocking requests over kept-alive connections, for tests that make thousands.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::Value;
use tokio::runtime::Runtime;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// An administrator's client, which threads may share.
///
/// An object that names no namespace is in the test's own, unless its kind is cluster-scoped.
pub struct Api {
    client: kube::Client,
    namespace: String,
    /// The path of each collection, by API version, kind and namespace.
    collections: Mutex<HashMap<[String; 3], String>>,
}

/// The API server's answer to a request that it did not carry out.
#[derive(Debug)]
pub struct Refusal {
    /// The HTTP status.
    pub code: u16,
    pub message: String,
}

impl Api {
    pub(super) fn connect(kubeconfig: &Path) -> Self {
        let client = RUNTIME.block_on(async {
            let file = Kubeconfig::read_from(kubeconfig).unwrap();
            let config = kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await;
            kube::Client::try_from(config.unwrap()).unwrap()
        });
        Self { client, namespace: "default".to_owned(), collections: Mutex::default() }
    }

    pub(super) fn in_namespace(self, namespace: &str) -> Self {
        Self { namespace: namespace.to_owned(), ..self }
    }

    /// An object with its `managedFields`.
    pub fn get(&self, api_version: &str, kind: &str, name: &str) -> Result<Value, Refusal> {
        self.request("GET", &format!("{}/{name}", self.collection(api_version, kind, None)?), "", None)
    }

    pub fn list(&self, api_version: &str, kind: &str) -> Result<Vec<Value>, Refusal> {
        let mut list = self.request("GET", &self.collection(api_version, kind, None)?, "", None)?;
        Ok(serde_json::from_value(list["items"].take()).unwrap())
    }

    pub fn delete(&self, api_version: &str, kind: &str, name: &str) -> Result<Value, Refusal> {
        self.request("DELETE", &format!("{}/{name}", self.collection(api_version, kind, None)?), "", None)
    }

    pub fn create(&self, object: &Value) -> Result<Value, Refusal> {
        self.request("POST", &self.collection_of(object)?, "application/json", Some(object))
    }

    /// A forced server-side apply.
    pub fn apply(&self, object: &Value, manager: &str) -> Result<Value, Refusal> {
        self.patch(object, &format!("?force=true&fieldManager={manager}"), "apply-patch+yaml", object)
    }

    /// What a forced server-side apply would store.
    pub fn dry_run(&self, object: &Value, manager: &str) -> Result<Value, Refusal> {
        let query = format!("?force=true&dryRun=All&fieldManager={manager}");
        self.patch(object, &query, "apply-patch+yaml", object)
    }

    /// A JSON merge patch, which is how most controllers write.
    pub fn merge(&self, object: &Value, manager: &str, patch: &Value) -> Result<Value, Refusal> {
        self.patch(object, &format!("?fieldManager={manager}"), "merge-patch+json", patch)
    }

    /// Merges fields into the object's status.
    pub fn merge_status(&self, object: &Value, status: &Value) -> Result<Value, Refusal> {
        self.patch(object, "/status", "merge-patch+json", &serde_json::json!({"status": status}))
    }

    /// Any patch. `suffix` is a subresource, a query or both; `format` follows `application/`.
    pub fn patch(&self, object: &Value, suffix: &str, format: &str, patch: &Value) -> Result<Value, Refusal> {
        let path = self.path_of(object)? + suffix;
        self.request("PATCH", &path, &format!("application/{format}"), Some(patch))
    }

    /// Such as `/apis/apps/v1/namespaces/shop/deployments/web`.
    pub fn path_of(&self, object: &Value) -> Result<String, Refusal> {
        Ok(format!("{}/{}", self.collection_of(object)?, object["metadata"]["name"].as_str().unwrap()))
    }

    /// Any request that is answered with JSON. Failing to reach the server fails the test.
    pub fn request(
        &self,
        method: &str,
        path: &str,
        content_type: &str,
        body: Option<&Value>,
    ) -> Result<Value, Refusal> {
        let request = http::Request::builder().method(method).uri(path);
        let request = match body {
            Some(body) => request.header("content-type", content_type).body(body.to_string().into_bytes()),
            None => request.body(Vec::new()),
        };
        RUNTIME.block_on(self.client.request(request.unwrap())).map_err(|error| match error {
            kube::Error::Api(status) => Refusal { code: status.code, message: status.message },
            other => panic!("{method} {path}: {other}"),
        })
    }

    fn collection_of(&self, object: &Value) -> Result<String, Refusal> {
        let (api_version, kind) = (object["apiVersion"].as_str().unwrap(), object["kind"].as_str().unwrap());
        self.collection(api_version, kind, object["metadata"]["namespace"].as_str())
    }

    fn collection(&self, api_version: &str, kind: &str, namespace: Option<&str>) -> Result<String, Refusal> {
        let namespace = namespace.unwrap_or(&self.namespace);
        let key = [api_version, kind, namespace].map(str::to_owned);
        if let Some(path) = self.collections.lock().unwrap().get(&key) {
            return Ok(path.clone());
        }
        let root = format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" });
        let served = self.request("GET", &root, "", None)?;
        // A resource is listed before its subresources, which may have the same kind.
        let resource =
            served["resources"].as_array().unwrap().iter().find(|resource| resource["kind"] == kind);
        let resource =
            resource.ok_or_else(|| Refusal { code: 404, message: format!("{root} has no {kind}") })?;
        let plural = resource["name"].as_str().unwrap();
        let path = match resource["namespaced"].as_bool() {
            Some(true) => format!("{root}/namespaces/{namespace}/{plural}"),
            _ => format!("{root}/{plural}"),
        };
        self.collections.lock().unwrap().insert(key, path.clone());
        Ok(path)
    }
}
