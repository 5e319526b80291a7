//! The objects that edits start from, in `fixtures/differential`.

use std::fs;

use fastrand::Rng;
use policies_tests::cluster::{Cluster, wait_until};
use policies_tests::{entries_of, repository};
use serde_json::{Value, json};

/// The kind that the fixtures define themselves.
const OWN_KIND: &str = "Widget";

/// Several manifests of one kind.
pub struct Specimen {
    pub variants: Vec<Value>,
    /// What a host would pass beside one.
    pub related: Vec<String>,
    prefix: String,
}

impl Specimen {
    /// One of the variants, under a name that is free even if its kind is cluster-scoped.
    pub fn named(&self, number: usize, rng: &mut Rng) -> Value {
        let mut manifest = self.variants[rng.usize(..self.variants.len())].clone();
        manifest["metadata"]["name"] = json!(format!("{}-{number}", self.prefix));
        manifest
    }
}

pub struct Specimens<'a> {
    cluster: &'a Cluster,
    all: Vec<Specimen>,
    _support: Vec<Installed<'a>>,
}

impl<'a> Specimens<'a> {
    /// Reads the fixtures, and creates the objects among them that are named `support-*` or are CRDs.
    pub fn install(cluster: &'a Cluster) -> Self {
        let files = entries_of(&repository("policies-tests/fixtures/differential"));
        let texts: Vec<_> = files.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
        let yaml = texts.join("---\n").replace("NAMESPACE", cluster.namespace());
        let to_json = ["patch", "--local", "--type=merge", "--patch={}", "--filename=-", "--output=json"];
        let json = cluster.try_kubectl(&to_json, &yaml).unwrap();
        let objects = serde_json::Deserializer::from_str(&json).into_iter::<Value>().map(Result::unwrap);
        let (support, variants): (Vec<_>, Vec<_>) = objects.partition(|object| {
            object["kind"] == "CustomResourceDefinition"
                || object["metadata"]["name"].as_str().unwrap().starts_with("support-")
        });
        let support: Vec<_> = support.into_iter().map(|object| Installed::new(cluster, object)).collect();

        let crds = cluster.api().list("apiextensions.k8s.io/v1", "CustomResourceDefinition").unwrap();
        let related_to = |object: &Value| -> Vec<String> {
            let group = object["apiVersion"].as_str().unwrap().split('/').next().unwrap();
            let defines = |crd: &&Value| {
                crd["spec"]["names"]["kind"] == object["kind"] && crd["spec"]["group"] == group
            };
            // A real CRD of a well-known kind is held back, to put the built-in schema to the test.
            let is_needed =
                |crd: &&Value| !crd["metadata"]["labels"]["stand-in"].is_null() || object["kind"] == OWN_KIND;
            let crd = crds.iter().filter(defines).filter(is_needed).map(|crd| {
                json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": crd["spec"]})
            });
            let classes = support
                .iter()
                .map(|installed| installed.object.clone())
                .filter(|class| class["kind"] == "StorageClass");
            crd.chain(classes).map(|object| object.to_string()).collect()
        };
        let specimen = |variants: &[Value]| Specimen {
            related: related_to(&variants[0]),
            variants: variants.to_vec(),
            prefix: cluster.namespace().to_owned(),
        };
        // A well-known kind whose CRD is not installed is left out.
        let is_served = |object: &Value| cluster.api().path_of(object).is_ok();
        let own_kind = variants.iter().find(|object| object["kind"] == OWN_KIND).unwrap();
        wait_until("the fixtures' CRD is served", || is_served(own_kind));
        let kinds = variants.chunk_by(|a, b| a["kind"] == b["kind"]);
        let all = kinds.filter(|variants| is_served(&variants[0])).map(specimen).collect();
        Self { cluster, all, _support: support }
    }

    pub fn all(&self) -> &[Specimen] {
        &self.all
    }

    /// Most claims get a volume, which lasts as long as the value returned.
    pub fn bind_if_claim(&self, manifest: &Value, rng: &mut Rng) -> Option<Installed<'a>> {
        if manifest["kind"] != "PersistentVolumeClaim" || rng.u8(..4) == 0 {
            return None;
        }
        let (api, name) = (self.cluster.api(), manifest["metadata"]["name"].as_str().unwrap());
        let get = || api.get("v1", "PersistentVolumeClaim", name).unwrap();
        let claim = get();
        let volume = json!({
            "apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name},
            "spec": {
                "capacity": claim["spec"]["resources"]["requests"], "accessModes": claim["spec"]["accessModes"],
                "storageClassName": claim["spec"]["storageClassName"], "volumeMode": claim["spec"]["volumeMode"],
                "claimRef": {"namespace": self.cluster.namespace(), "name": name, "uid": claim["metadata"]["uid"]},
                "csi": {"driver": "disk.example.com", "volumeHandle": name},
            },
        });
        let volume = Installed::new(self.cluster, volume);
        wait_until("the claim is bound", || get()["status"]["phase"] == "Bound");
        Some(volume)
    }
}

/// A cluster-scoped object, which is deleted with this value.
pub struct Installed<'a> {
    cluster: &'a Cluster,
    object: Value,
}

impl<'a> Installed<'a> {
    fn new(cluster: &'a Cluster, object: Value) -> Self {
        cluster.api().create(&object).unwrap();
        Self { cluster, object }
    }
}

impl Drop for Installed<'_> {
    fn drop(&mut self) {
        super::delete(self.cluster.api(), &self.object);
    }
}
