//! One YAML or JSON document, with the place in the text of every value.
//!
//! An alias is the node that it names, not a copy, so a tree is never larger than its text.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::limits::{DOCUMENT_VALUES, NESTING, OBJECT_BYTES};

pub type NodeId = u32;

#[derive(Debug, Default)]
pub struct Tree {
    nodes: Vec<Node>,
    /// The JSON text of every scalar.
    scalars: String,
    /// The items of every list, and the keys and values, in turn, of every map.
    children: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Scalar,
    List,
    Map,
}

#[derive(Debug)]
struct Node {
    shape: Shape,
    depth: u16,
    /// Into `scalars` or `children`.
    content: Range<u32>,
    /// Bytes of the document's text.
    span: Range<u32>,
    /// The length of this value as JSON, at most `u32::MAX`.
    json_bytes: u32,
}

/// Why a document cannot be read.
#[derive(Debug)]
pub struct SyntaxError {
    /// A byte of the document's text.
    pub offset: usize,
    pub message: String,
    /// Whether the only trouble is that it has no JSON form.
    pub is_valid_yaml: bool,
}

impl SyntaxError {
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into(), is_valid_yaml: false }
    }

    pub fn not_json(offset: usize, message: &str) -> Self {
        Self { is_valid_yaml: true, ..Self::new(offset, message) }
    }
}

/// A value and, in a map, its key.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub key: Option<NodeId>,
    pub value: NodeId,
}

impl Tree {
    /// The whole document; `None` if it has only comments.
    pub fn root(&self) -> Option<NodeId> {
        (self.nodes.len() as NodeId).checked_sub(1)
    }

    pub fn shape(&self, id: NodeId) -> Shape {
        self.node(id).shape
    }

    pub fn span(&self, id: NodeId) -> Range<usize> {
        widen(&self.node(id).span)
    }

    pub fn json_bytes(&self, id: NodeId) -> usize {
        self.node(id).json_bytes as usize
    }

    /// The JSON text of a scalar.
    pub fn scalar(&self, id: NodeId) -> Option<&str> {
        let node = self.node(id);
        (node.shape == Shape::Scalar).then(|| &self.scalars[widen(&node.content)])
    }

    /// The value of a string.
    pub fn text(&self, id: NodeId) -> Option<Cow<'_, str>> {
        let json = self.scalar(id)?;
        let written = json.strip_prefix('"')?.strip_suffix('"')?;
        if written.bytes().any(|byte| byte == b'\\') {
            serde_json::from_str(json).ok().map(Cow::Owned)
        } else {
            Some(written.into())
        }
    }

    pub fn items(&self, list: NodeId) -> &[NodeId] {
        self.children(list, Shape::List)
    }

    /// The keys and values of a map.
    pub fn entries(&self, map: NodeId) -> &[[NodeId; 2]] {
        self.children(map, Shape::Map).as_chunks().0
    }

    /// The field of a map or list that one part of a path names.
    pub fn field(&self, parent: NodeId, name: &str) -> Option<Field> {
        if self.shape(parent) == Shape::List {
            return Some(Field { key: None, value: *self.items(parent).get(name.parse::<usize>().ok()?)? });
        }
        // No escape is shorter than what it stands for, which rules most keys out unread.
        let may_be = |key: NodeId| self.json_bytes(key) >= name.len() + 2;
        let is_it = |key: NodeId| may_be(key) && self.text(key).as_deref() == Some(name);
        let [key, value] = self.entries(parent).iter().find(|[key, _]| is_it(*key))?;
        Some(Field { key: Some(*key), value: *value })
    }

    /// The fields along a JSON Pointer, as far as they exist.
    pub fn descend(&self, from: NodeId, pointer: &str) -> Vec<Field> {
        let step = |parent: &mut NodeId, part: &str| {
            let field = self.field(*parent, &part.replace("~1", "/").replace("~0", "~"))?;
            *parent = field.value;
            Some(field)
        };
        pointer.split('/').skip(1).scan(from, step).collect()
    }

    pub fn to_json(&self, id: NodeId) -> String {
        let mut json = String::with_capacity(self.json_bytes(id));
        // The containers that are open, each with its shape and how many of its children are written.
        let mut open: Vec<(Shape, &[NodeId], usize)> = Vec::with_capacity(16);
        let mut next = id;
        loop {
            let Node { shape, content, .. } = self.node(next);
            if *shape == Shape::Scalar {
                json.push_str(&self.scalars[widen(content)]);
            } else {
                json.push(if *shape == Shape::Map { '{' } else { '[' });
                open.push((*shape, &self.children[widen(content)], 0));
            }
            next = loop {
                let Some((shape, children, written)) = open.last_mut() else { return json };
                let Some(child) = children.get(*written) else {
                    json.push(if *shape == Shape::Map { '}' } else { ']' });
                    open.pop();
                    continue;
                };
                if *written > 0 {
                    json.push(if *shape == Shape::Map && *written % 2 == 1 { ':' } else { ',' });
                }
                *written += 1;
                break *child;
            };
        }
    }

    /// Whether every id means the same value in both.
    pub fn has_nodes_of(&self, other: &Self) -> bool {
        let content = |node: &Node| (node.shape, node.content.clone());
        (&self.scalars, &self.children) == (&other.scalars, &other.children)
            && self.nodes.iter().map(content).eq(other.nodes.iter().map(content))
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    fn children(&self, id: NodeId, shape: Shape) -> &[NodeId] {
        let node = self.node(id);
        if node.shape == shape { &self.children[widen(&node.content)] } else { &[] }
    }
}

/// Builds a tree from values in the order that they are written.
pub struct Builder {
    pub tree: Tree,
    /// The children so far of every container that is open.
    pending: Vec<NodeId>,
    open: Vec<Open>,
    values: usize,
}

struct Open {
    shape: Shape,
    first_child: usize,
    start: usize,
}

/// Up to this many keys, comparing each with the others is quicker than hashing.
const SMALL_MAP: usize = 24;

impl Builder {
    pub fn for_text(text: &str) -> Self {
        let values = (text.len() / 6).min(4096);
        let tree = Tree {
            nodes: Vec::with_capacity(values),
            scalars: String::with_capacity(values * 10),
            children: Vec::with_capacity(values),
        };
        Self { tree, pending: Vec::with_capacity(64), open: Vec::with_capacity(16), values: 0 }
    }

    /// Whether the next value is the key of a map entry.
    pub fn expects_key(&self) -> bool {
        let is_at_key = |open: &Open| {
            open.shape == Shape::Map && (self.pending.len() - open.first_child).is_multiple_of(2)
        };
        self.open.last().is_some_and(is_at_key)
    }

    /// Adds the scalar whose JSON text `write` appends.
    pub fn scalar(
        &mut self,
        span: Range<usize>,
        write: impl FnOnce(&mut String),
    ) -> Result<NodeId, SyntaxError> {
        let start = self.tree.scalars.len();
        write(&mut self.tree.scalars);
        let content = narrow(start..self.tree.scalars.len());
        let json_bytes = content.end - content.start;
        self.push(Node { shape: Shape::Scalar, depth: 0, content, span: narrow(span), json_bytes })
    }

    /// Adds a value that is in the tree already.
    pub fn repeat(&mut self, id: NodeId) {
        self.pending.push(id);
    }

    /// Puts the entries of `maps` in place of the last key and value that were added.
    pub fn replace_last_entry(
        &mut self,
        maps: impl Iterator<Item = NodeId>,
        offset: usize,
    ) -> Result<(), SyntaxError> {
        self.pending.truncate(self.pending.len().saturating_sub(2));
        for map in maps {
            let entries = self.tree.entries(map).as_flattened();
            self.pending.extend(entries);
            self.count(entries.len(), offset)?;
        }
        Ok(())
    }

    pub fn open(&mut self, shape: Shape, start: usize) -> Result<(), SyntaxError> {
        self.open.push(Open { shape, first_child: self.pending.len(), start });
        if self.open.len() > NESTING.into() { Err(too_deep(start)) } else { Ok(()) }
    }

    pub fn close(&mut self, end: usize) -> Result<NodeId, SyntaxError> {
        let open =
            self.open.pop().ok_or_else(|| SyntaxError::new(end, "nothing is open to be closed here"))?;
        let first = self.tree.children.len();
        if open.shape == Shape::Map {
            self.move_distinct_entries(open.first_child);
        } else {
            self.tree.children.extend(self.pending.drain(open.first_child..));
        }
        let children = self.tree.children[first..].iter().map(|child| self.tree.node(*child));
        let depth = children.clone().map(|child| child.depth).max().unwrap_or(0) + 1;
        if depth > NESTING {
            return Err(too_deep(open.start));
        }
        let json_bytes =
            children.fold(2_u32, |sum, child| sum.saturating_add(child.json_bytes).saturating_add(1));
        let content = narrow(first..self.tree.children.len());
        self.push(Node { shape: open.shape, depth, content, span: narrow(open.start..end), json_bytes })
    }

    /// Of entries with the same key the last wins, as in kubectl.
    fn move_distinct_entries(&mut self, first_child: usize) {
        let Tree { nodes, scalars, children } = &mut self.tree;
        let name = |key: NodeId| &scalars[widen(&nodes[key as usize].content)];
        let entries = self.pending[first_child..].as_chunks::<2>().0;
        let large = entries.len() > SMALL_MAP;
        let last: Option<HashMap<_, _>> =
            large.then(|| entries.iter().map(|entry| name(entry[0])).zip(0..).collect());
        for (index, entry) in entries.iter().enumerate() {
            let is_last = match &last {
                Some(last) => last[name(entry[0])] == index,
                None => entries[index + 1..].iter().all(|later| name(later[0]) != name(entry[0])),
            };
            if is_last {
                children.extend(entry);
            }
        }
        self.pending.truncate(first_child);
    }

    fn count(&mut self, values: usize, offset: usize) -> Result<(), SyntaxError> {
        self.values += values;
        if self.values > DOCUMENT_VALUES {
            let message = format!("the document has more than {DOCUMENT_VALUES} values; split it with `---`");
            return Err(SyntaxError::new(offset, message));
        }
        Ok(())
    }

    fn push(&mut self, node: Node) -> Result<NodeId, SyntaxError> {
        self.count(1, node.span.start as usize)?;
        let id = self.tree.nodes.len() as NodeId;
        self.tree.nodes.push(node);
        self.pending.push(id);
        Ok(id)
    }
}

/// Appends `text` as a JSON string.
pub fn quote(text: &str, json: &mut String) {
    if text.bytes().fold(false, |escapes, byte| escapes | (byte < b' ') | (byte == b'"') | (byte == b'\\')) {
        json.push_str(&serde_json::Value::from(text).to_string());
    } else {
        json.push('"');
        json.push_str(text);
        json.push('"');
    }
}

/// Refuses, before it is copied, a scalar that no object has room for.
pub fn check_length(scalar: &str, offset: usize) -> Result<(), SyntaxError> {
    if scalar.len() > OBJECT_BYTES {
        let message = format!("this value is larger than the limit of {} MiB", OBJECT_BYTES >> 20);
        return Err(SyntaxError::new(offset, message));
    }
    Ok(())
}

pub fn too_deep(offset: usize) -> SyntaxError {
    SyntaxError::new(offset, format!("values are nested more than {NESTING} deep"))
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// The limit on file size keeps every offset within 32 bits.
fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}
