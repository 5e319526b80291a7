//! Finds the Kubernetes objects in one document.

use std::borrow::Cow;

use super::ObjectRef;
use super::syntax::limits::OBJECT_BYTES;
use super::syntax::tree::{Field, NodeId, Shape, SyntaxError, Tree};

/// A `List` inside a `List` is odd already.
const MOST_NESTED_LISTS: usize = 64;

/// What one document holds.
#[derive(Default)]
pub struct Contents {
    pub objects: Vec<(NodeId, ObjectRef, String)>,
    /// Why the first of its other values is no object.
    pub stray: Option<SyntaxError>,
    /// Why a value that was meant to be an object is none.
    pub mistyped: Option<SyntaxError>,
    /// Where an object starts that another overwrites.
    pub overwritten: Option<SyntaxError>,
    pub has_secret: bool,
}

/// Also by its fields, since a Secret with a mistaken `apiVersion` or `kind` is no less secret.
pub fn is_secret(api_version: Option<&str>, kind: Option<&str>, has: impl Fn(&str) -> bool) -> bool {
    let is_core = api_version.map_or(kind.is_some(), |version| !version.contains('/'));
    kind.is_some_and(|kind| kind.eq_ignore_ascii_case("Secret"))
        || has("stringData")
        || is_core && kind != Some("ConfigMap") && has("data")
}

impl Contents {
    /// `offset` is where the document starts in its file.
    pub fn of(tree: &Tree, root: NodeId, offset: usize) -> Result<Self, SyntaxError> {
        let mut contents = Self::default();
        Collector { tree, offset, lists: 0, contents: &mut contents }.collect(root, None)?;
        Ok(contents)
    }
}

struct Collector<'a> {
    tree: &'a Tree,
    offset: usize,
    /// How many `List` objects are open.
    lists: usize,
    contents: &'a mut Contents,
}

impl Collector<'_> {
    /// `implied` is the `apiVersion` and `kind` of the items of a typed list, which may omit them.
    fn collect(&mut self, node: NodeId, implied: Option<(&str, &str)>) -> Result<(), SyntaxError> {
        let tree = self.tree;
        if tree.scalar(node) == Some("null") {
            return Ok(());
        }
        let written = (self.text(node, "apiVersion"), self.text(node, "kind"));
        let kind = written.1.as_deref().or(implied.map(|(_, kind)| kind));
        self.contents.has_secret |=
            is_secret(written.0.as_deref(), kind, |key| tree.field(node, key).is_some());
        let (api_version, kind, is_implied) = match (written, implied) {
            ((Some(api_version), Some(kind)), _) => (api_version, kind, false),
            ((None, None), Some((api_version, kind))) if !tree.entries(node).is_empty() => {
                (api_version.to_owned(), kind.to_owned(), true)
            }
            (written, _) => {
                let lack = match written {
                    _ if tree.shape(node) != Shape::Map => "it is not a map",
                    (None, None) => "it has no `apiVersion` or `kind`",
                    (None, _) => "it has no `apiVersion`",
                    _ => "it has no `kind`",
                };
                if self.is_meant_as_object(node) {
                    self.contents.mistyped =
                        Some(self.error(node, format!("this object is not read: {lack}")));
                }
                if self.contents.stray.is_none() {
                    self.contents.stray = Some(self.error(node, format!("not a Kubernetes object: {lack}")));
                }
                return Ok(());
            }
        };
        if let (Some(item_kind), Some(items)) = (kind.strip_suffix("List"), tree.field(node, "items")) {
            if tree.shape(items.value) != Shape::List && tree.scalar(items.value) != Some("null") {
                return Err(self.error(items.value, "`items` is not a list; start each with `- `".into()));
            }
            let implied = Some((api_version.as_str(), item_kind)).filter(|_| !item_kind.is_empty());
            if self.lists == MOST_NESTED_LISTS {
                return Err(self.error(node, format!("lists are nested more than {MOST_NESTED_LISTS} deep")));
            }
            self.lists += 1;
            tree.items(items.value).iter().try_for_each(|item| self.collect(*item, implied))?;
            self.lists -= 1;
            return Ok(());
        }
        if tree.json_bytes(node) > OBJECT_BYTES {
            let message = format!("this object is larger than the limit of {} MiB", OBJECT_BYTES >> 20);
            return Err(self.error(node, message));
        }
        self.check_strings(node, &kind)?;

        let mut json = tree.to_json(node);
        if is_implied {
            let header = serde_json::json!({"apiVersion": api_version, "kind": kind}).to_string();
            json.replace_range(..1, &format!("{},", &header[..header.len() - 1]));
        }
        let metadata = tree.field(node, "metadata");
        let metadata = |key| self.text(metadata?.value, key);
        let id = ObjectRef {
            api_version,
            kind,
            namespace: metadata("namespace"),
            name: metadata("name").unwrap_or_default(),
        };
        self.contents.objects.push((node, id, json));
        Ok(())
    }

    /// A chart's values may have a `kind`, or a `metadata`, but hardly both and a name.
    fn is_meant_as_object(&self, node: NodeId) -> bool {
        let keys = self.tree.entries(node).iter().filter_map(|[key, _]| self.tree.text(*key));
        let has_header =
            keys.map(|key| key.trim().to_lowercase()).any(|key| key == "kind" || key == "apiversion");
        has_header
            && self
                .tree
                .field(node, "metadata")
                .is_some_and(|metadata| self.text(metadata.value, "name").is_some())
    }

    /// kubectl refuses these too. Read on, they would misplace an object or show a secret as a key.
    fn check_strings(&self, object: NodeId, kind: &str) -> Result<(), SyntaxError> {
        let tree = self.tree;
        let section = |name| tree.field(object, name).map(|field| field.value);
        for key in ["name", "namespace"] {
            if let Some(Field { value, .. }) = section("metadata").and_then(|map| tree.field(map, key))
                && !tree.scalar(value).is_some_and(|json| json.starts_with('"') || json == "null")
            {
                return Err(self.error(value, format!("`metadata.{key}` is not a string; quote it")));
            }
        }
        let secrets = ["data", "stringData"].into_iter().filter(|_| kind == "Secret").filter_map(section);
        match secrets.flat_map(|map| tree.entries(map)).find(|[_, value]| tree.scalar(*value).is_none()) {
            Some([key, _]) => {
                Err(self.error(*key, "this value of a Secret is not a string; quote it".into()))
            }
            None => Ok(()),
        }
    }

    fn text(&self, map: NodeId, key: &str) -> Option<String> {
        self.tree.text(self.tree.field(map, key)?.value).filter(|text| !text.is_empty()).map(Cow::into_owned)
    }

    fn error(&self, node: NodeId, message: String) -> SyntaxError {
        SyntaxError::new(self.offset + self.tree.span(node).start, message)
    }
}
