//! One Kubernetes object as it was given.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::syntax::tree::{NodeId, Shape, Tree};
use super::{ObjectRef, Position, SourceFile};

pub type Manifests = Vec<Arc<Manifest>>;

/// One Kubernetes object, and where it was written.
#[derive(Debug)]
pub struct Manifest {
    /// The namespace is as written, with no default filled in.
    pub id: ObjectRef,
    /// The whole object, as the policy takes it.
    pub json: String,
    pub(super) source: Option<Source>,
}

#[derive(Debug)]
pub(super) struct Source {
    pub file: Arc<SourceFile>,
    pub document: usize,
    pub node: NodeId,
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
        Self { id, json, source: None }
    }

    #[doc(hidden)]
    pub fn file(&self) -> Option<&Arc<SourceFile>> {
        self.source.as_ref().map(|source| &source.file)
    }

    /// What decides which objects are near this one; empty if it came from no file.
    #[doc(hidden)]
    pub fn full_path(&self) -> &Path {
        self.file().map_or(Path::new(""), |file| file.full_path())
    }

    #[doc(hidden)]
    pub fn layout(&self) -> Option<Layout<'_>> {
        let Source { file, document, node } = self.source.as_ref()?;
        Some(Layout {
            file,
            tree: file.tree(*document),
            root: *node,
            offset: file.documents[*document].span.start,
        })
    }

    /// Where the field at a JSON Pointer is written, or else its nearest ancestor that is.
    pub fn locate(&self, pointer: &str) -> Option<Position<'_>> {
        let Layout { file, tree, root, offset } = self.layout()?;
        let field = tree.descend(root, pointer).pop().or_else(|| tree.field(root, "kind"))?;
        let value = tree.span(field.value);
        let span = match field.key.map(|key| tree.span(key)) {
            // An alias's value is written above its key.
            Some(key) if tree.shape(field.value) == Shape::Scalar => key.start..value.end.max(key.end),
            Some(key) => key,
            None => value,
        };
        Some(file.position(offset + span.start..offset + span.end))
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
pub struct Definitions(HashMap<(String, String), Arc<Manifest>>);

impl Definitions {
    /// Keeps the CRDs among `manifests`. Of two for one kind, the later wins.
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
        Self(manifests.into_iter().filter(|manifest| manifest.is_definition()).filter_map(entry).collect())
    }

    pub fn of(&self, object: &ObjectRef) -> Option<&Arc<Manifest>> {
        self.0.get(&(object.group().to_owned(), object.kind.clone()))
    }
}
