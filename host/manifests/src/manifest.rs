//! One Kubernetes object as it was given.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::syntax::tree::{NodeId, Tree};
use super::target::{Placement, Rename, Target};
use super::trace::{self, Template};
use super::{ObjectRef, Position, SourceFile};

pub type Manifests = Vec<Arc<Manifest>>;

/// One Kubernetes object, and where it was written.
#[derive(Debug)]
pub struct Manifest {
    /// The namespace is as written, or else the one that its deployer gives it.
    pub id: ObjectRef,
    /// The whole object, as the policy takes it.
    pub json: String,
    pub(super) source: Source,
    pub(super) placement: Option<Box<Placement>>,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    Nowhere,
    Text {
        file: Arc<SourceFile>,
        document: usize,
        node: NodeId,
    },
    /// An ApplicationSet makes it.
    Template(Arc<Template>),
}

/// A manifest as it is laid out in its file.
pub struct Layout<'a> {
    pub file: &'a Arc<SourceFile>,
    pub tree: &'a Tree,
    pub root: NodeId,
    /// Add this to the tree's spans to get bytes of the file.
    pub offset: usize,
}

impl Manifest {
    /// An object that came from no file.
    pub fn new(id: ObjectRef, json: String) -> Self {
        Self { id, json, source: Source::Nowhere, placement: None }
    }

    /// Where to edit the field at a JSON Pointer, or else its nearest ancestor that is written.
    ///
    /// In a rendered object, that is the line of values, patch or template that gave the field.
    pub fn locate(&self, pointer: &str) -> Option<Position<'_>> {
        match &self.source {
            Source::Nowhere => None,
            Source::Template(template) => template.locate(self, pointer),
            Source::Text { file, document, node } => {
                let position = file.locate(*document, *node, pointer)?;
                Some(match &file.job {
                    Some(job) => trace::cause(job, self, pointer, position),
                    None => position,
                })
            }
        }
    }

    /// The Application, HelmRelease or Flux Kustomization that deploys it.
    pub fn deployer(&self) -> Option<&Arc<Self>> {
        self.target()?.by.as_ref()
    }

    /// Whether it is a Rollout or a Flagger Canary.
    pub fn is_release(&self) -> bool {
        matches!(
            (self.id.group(), self.id.kind.as_str()),
            ("argoproj.io", "Rollout") | ("flagger.app", "Canary")
        )
    }

    #[doc(hidden)]
    pub fn target(&self) -> Option<&Arc<Target>> {
        self.placement.as_ref().map(|placement| &placement.target)
    }

    /// The object as it is in its file, which several deployers may share.
    #[doc(hidden)]
    pub fn written(self: &Arc<Self>) -> &Arc<Self> {
        self.placement.as_ref().map_or(self, |placement| &placement.written)
    }

    /// `edited`, a new version of [`written`](Self::written), deployed as this one is.
    #[doc(hidden)]
    pub fn replaced_by(&self, edited: &Arc<Self>) -> Arc<Self> {
        let place = |placement: &Placement| placement.target.place(edited, &placement.renames, None);
        self.placement.as_deref().map_or_else(|| edited.clone(), place)
    }

    /// The objects of its kustomize build that lost a name which this one still has in it.
    #[doc(hidden)]
    pub fn renames(&self) -> Vec<&Rename> {
        let all = self.placement.iter().flat_map(|placement| placement.renames.iter());
        all.filter(|rename| self.json.contains(&format!("\"{}\"", rename.from))).collect()
    }

    /// The fields of a Rollout's containers in its base, if a merge patch names containers.
    #[doc(hidden)]
    pub fn base_containers(&self) -> Option<Value> {
        trace::base_containers(self.file()?.job.as_ref()?, self)
    }

    #[doc(hidden)]
    pub fn file(&self) -> Option<&Arc<SourceFile>> {
        match &self.source {
            Source::Nowhere => None,
            Source::Text { file, .. } => Some(file),
            Source::Template(template) => template.set.file(),
        }
    }

    /// The bytes of its file that hold its document.
    #[doc(hidden)]
    pub fn document_span(&self) -> Option<std::ops::Range<usize>> {
        let Source::Text { file, document, .. } = &self.source else { return None };
        Some(file.documents[*document].span.clone())
    }

    /// What decides which objects are near this one; empty if it came from no file.
    #[doc(hidden)]
    pub fn scope(&self) -> &Path {
        match self.target() {
            Some(target) => &target.scope,
            None => self.file().map_or(Path::new(""), |file| file.full_path()),
        }
    }

    /// What names its target, or else its file, in every revision.
    #[doc(hidden)]
    pub fn home(&self) -> &str {
        self.target()
            .map(|target| &target.name)
            .or(self.file().map(|file| &file.name))
            .map_or("", String::as_str)
    }

    /// The folder of the first deployer that leads to it, or else its own. It tells the clusters of a repository apart.
    pub(crate) fn start(&self) -> &Path {
        let folder = self.target().map_or_else(|| self.scope().parent(), |target| Some(&target.start));
        let folder = folder.unwrap_or(Path::new(""));
        folder.parent().filter(|_| folder.ends_with("flux-system")).unwrap_or(folder)
    }

    #[doc(hidden)]
    pub fn layout(&self) -> Option<Layout<'_>> {
        let Source::Text { file, document, node } = &self.source else { return None };
        Some(Layout {
            file,
            tree: file.tree(*document),
            root: *node,
            offset: file.documents[*document].span.start,
        })
    }

    /// Null if it is nested too deeply to be held as a value.
    #[doc(hidden)]
    pub fn value(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    #[doc(hidden)]
    pub fn is_definition(&self) -> bool {
        self.id.kind == "CustomResourceDefinition" && self.id.group() == "apiextensions.k8s.io"
    }
}

/// Such as `Rollout shop/checkout`.
impl fmt::Display for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.id.fmt(f)
    }
}

/// CRDs, by the kind that each defines.
#[derive(Default)]
pub struct Definitions(BTreeMap<(String, String), Vec<Arc<Manifest>>>);

impl Definitions {
    /// Keeps the CRDs among `manifests`.
    pub fn among<'a>(manifests: impl IntoIterator<Item = &'a Arc<Manifest>>) -> Self {
        #[derive(Deserialize)]
        struct Definition {
            spec: Spec,
        }
        #[derive(Deserialize)]
        struct Spec {
            group: String,
            names: Names,
        }
        #[derive(Deserialize)]
        struct Names {
            kind: String,
        }
        let entry = |manifest: &Arc<Manifest>| {
            let Definition { spec } = serde_json::from_str(&manifest.json).ok()?;
            Some(((spec.group, spec.names.kind), manifest.clone()))
        };
        let mut by_kind = BTreeMap::<_, Vec<_>>::new();
        for (kind, manifest) in
            manifests.into_iter().filter(|manifest| manifest.is_definition()).filter_map(entry)
        {
            by_kind.entry(kind).or_default().push(manifest);
        }
        // Different ones are for different clusters, and a guess would raise false alarms.
        by_kind.retain(|_, all| all.iter().all(|other| other.json == all[0].json));
        Self(by_kind)
    }

    /// These, and those of `older` that they do not replace.
    pub fn over(self, mut older: Self) -> Self {
        older.0.extend(self.0);
        older
    }

    /// Each group and kind.
    pub fn kinds(&self) -> impl Iterator<Item = &(String, String)> {
        self.0.keys()
    }

    pub fn of(&self, object: &ObjectRef) -> Option<&Arc<Manifest>> {
        if self.0.is_empty() {
            return None;
        }
        self.0.get(&(object.group().to_owned(), object.kind.clone()))?.first()
    }
}
