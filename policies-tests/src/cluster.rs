//! A namespace of its own, on a real API server, for each test. `scripts/test-cluster` starts one.
//!
//! The server comes from `ROLLGUARD_TEST_KUBECONFIG` alone, so that no test can reach the cluster
//! of whoever runs it.

mod requests;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

pub use requests::{Api, Refusal};

use crate::Run;

/// How long anything may take before a test gives up. Generous, because it bounds only failures.
const PATIENCE: Duration = Duration::from_secs(180);

/// Shared by the tests that can run side by side.
static SERVER: RwLock<()> = RwLock::new(());

/// One test's view of the cluster. Its namespace is deleted with it.
pub struct Cluster {
    namespace: String,
    folder: TempDir,
    api: Api,
    _shared: Option<RwLockReadGuard<'static, ()>>,
    exclusive: Option<RwLockWriteGuard<'static, ()>>,
}

impl Cluster {
    /// A fresh namespace, on a server that other tests use at the same time.
    pub fn shared() -> Self {
        let shared = SERVER.read().unwrap_or_else(|poisoned| poisoned.into_inner());
        Self::open(Some(shared), None)
    }

    /// A fresh namespace, once no other test is using the server.
    pub fn exclusive() -> Self {
        // A queued writer would block readers, and so deadlock a test that holds two namespaces.
        loop {
            match SERVER.try_write() {
                Ok(guard) => return Self::open(None, Some(guard)),
                Err(TryLockError::Poisoned(poisoned)) => {
                    return Self::open(None, Some(poisoned.into_inner()));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(20)),
            }
        }
    }

    fn open(
        shared: Option<RwLockReadGuard<'static, ()>>,
        exclusive: Option<RwLockWriteGuard<'static, ()>>,
    ) -> Self {
        let admin = env::var_os("ROLLGUARD_TEST_KUBECONFIG")
            .expect("these tests need an API server: run scripts/test-cluster");
        let api = Api::connect(admin.as_ref());
        let created = api.create(&json!({
            "apiVersion": "v1", "kind": "Namespace", "metadata": {"generateName": "rollguard-test-"},
        }));
        let namespace = created.unwrap()["metadata"]["name"].as_str().unwrap().to_owned();
        // Pods are refused until this exists, and its controller may be slower than the test.
        let _ = api.create(&json!({
            "apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default", "namespace": namespace},
        }));

        let folder = TempDir::new().unwrap();
        let view = ["config", "view", "--minify", "--flatten", "--output=json"];
        let config = run(Command::new("kubectl").env("KUBECONFIG", admin).args(view), "").unwrap();
        let mut config: Value = serde_json::from_str(&config).unwrap();
        config["contexts"][0]["context"]["namespace"] = namespace.as_str().into();
        fs::write(folder.path().join("kubeconfig"), config.to_string()).unwrap();
        Self { api: api.in_namespace(&namespace), namespace, folder, _shared: shared, exclusive }
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Requests without the cost of starting kubectl.
    pub fn api(&self) -> &Api {
        &self.api
    }

    /// A folder for this test's files.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// An administrator's kubeconfig whose context is in this test's namespace.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder().join("kubeconfig")
    }

    /// The kubeconfig of a new service account that may do only what these RBAC rules allow in
    /// this namespace.
    pub fn kubeconfig_allowing(&self, name: &str, rules: Value) -> PathBuf {
        let (rbac, metadata) = ("rbac.authorization.k8s.io/v1", json!({"name": name}));
        for object in [
            json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}),
            json!({"apiVersion": rbac, "kind": "Role", "metadata": metadata, "rules": rules}),
            json!({
                "apiVersion": rbac, "kind": "RoleBinding", "metadata": metadata,
                "roleRef": {"kind": "Role", "name": name},
                "subjects": [{"kind": "ServiceAccount", "name": name}],
            }),
        ] {
            self.api.create(&object).unwrap();
        }
        let mut config: Value = serde_json::from_slice(&fs::read(self.kubeconfig()).unwrap()).unwrap();
        config["users"][0]["user"] = json!({"token": self.kubectl(&["create", "token", name]).trim()});
        let path = self.folder().join(format!("{name}.kubeconfig"));
        fs::write(&path, config.to_string()).unwrap();
        path
    }

    /// A command that finds this cluster and namespace through `KUBECONFIG`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("KUBECONFIG", self.kubeconfig()).env("KUBECACHEDIR", self.folder().join("cache"));
        command
    }

    /// The `rollguard` binary, pointed at this cluster and namespace, and run from this test's folder.
    pub fn rollguard(&self) -> Command {
        let mut command = self.command(crate::binary());
        command.current_dir(self.folder()).env_remove("CLICOLOR_FORCE");
        command
    }

    /// What kubectl prints, or its error message.
    pub fn try_kubectl(&self, arguments: &[&str], input: &str) -> Result<String, String> {
        run(self.command("kubectl").args(arguments), input)
    }

    /// What kubectl prints. It must succeed.
    #[track_caller]
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        self.try_kubectl(arguments, "").unwrap_or_else(|error| panic!("kubectl {arguments:?}: {error}"))
    }

    /// Applies YAML or JSON manifests server-side as the manager `test`. They must be accepted.
    #[track_caller]
    pub fn apply(&self, manifests: &str) {
        let arguments =
            ["apply", "--server-side", "--force-conflicts", "--field-manager=test", "--filename=-"];
        // Without the marker kubectl takes YAML that starts with a brace for JSON.
        self.try_kubectl(&arguments, &format!("---\n{manifests}"))
            .unwrap_or_else(|error| panic!("{error}\n{manifests}"));
    }

    /// An object with its `managedFields`, such as `deployment/web`, or a list, such as `pods`.
    #[track_caller]
    pub fn get(&self, what: &str) -> Value {
        serde_json::from_str(&self.kubectl(&["get", what, "--output=json", "--show-managed-fields"])).unwrap()
    }

    /// Whether a CRD such as `rollouts.argoproj.io` is installed, if only as a stand-in.
    pub fn has_crd(&self, name: &str) -> bool {
        self.crd(name).is_some()
    }

    /// Whether a CRD is installed with its real schema, defaults and validation.
    pub fn has_real_crd(&self, name: &str) -> bool {
        self.crd(name).is_some_and(|crd| crd["metadata"]["labels"]["stand-in"].is_null())
    }

    fn crd(&self, name: &str) -> Option<Value> {
        match self.api.get("apiextensions.k8s.io/v1", "CustomResourceDefinition", name) {
            Err(Refusal { code: 404, .. }) => None,
            answer => Some(answer.unwrap()),
        }
    }

    /// Kills the API server and waits for its successor, which knows none of the old watches.
    ///
    /// Does nothing and returns false when `scripts/test-cluster` did not start the server.
    pub fn restart_api_server(&self) -> bool {
        assert!(self.exclusive.is_some(), "a restart would fail other tests: use Cluster::exclusive");
        let Some(state) = env::var_os("ROLLGUARD_TEST_CONTROL_PLANE").map(PathBuf::from) else {
            return false;
        };
        let process = fs::read_to_string(state.join("apiserver.pid")).unwrap();
        let request = state.join("apiserver.restart");
        fs::write(&request, "").unwrap();
        run(Command::new("sh").args(["-c", r#"kill -KILL "$0""#, process.trim()]), "").unwrap();
        wait_until("the API server is back", || {
            !request.exists() && self.try_kubectl(&["get", "--raw=/readyz"], "").is_ok()
        });
        true
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let _ = self.api.delete("v1", "Namespace", &self.namespace);
    }
}

/// Asks until there is an answer, and fails the test if none comes.
#[track_caller]
pub fn wait_for<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting: {what}");
        thread::sleep(Duration::from_millis(200));
    }
}

/// Asks until the answer is yes, and fails the test if it never is.
#[track_caller]
pub fn wait_until(what: &str, mut ask: impl FnMut() -> bool) {
    wait_for(what, || ask().then_some(()));
}

fn run(command: &mut Command, input: &str) -> Result<String, String> {
    let Run { code, stdout, stderr } = crate::run(command, input);
    if code == 0 { Ok(stdout) } else { Err(stderr) }
}
