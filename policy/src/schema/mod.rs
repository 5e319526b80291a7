//! What the API server knows of a kind: what its fields may hold, how they merge, and what it defaults.
//!
//! Each kind is described once: Argo Rollouts' in [`argo`], and the others in a generated `table`. A
//! CRD that is given overrides either.

pub(crate) mod argo;
pub(crate) mod cel;
pub(crate) mod validator;

mod acceptance;
mod crd;
mod limits;
mod outline;
mod table;

use serde_json::Value;

use crate::model::{Kind, Node, Object};
pub(crate) use acceptance::Expected;
use outline::Outline;
use table::Flag;
pub(crate) use table::knows;

/// The schema of one version of a kind, from the best source at hand.
pub(crate) struct KindSchema<'a> {
    source: Source<'a>,
    /// Whether `status` is written through a subresource, and so never by an apply.
    pub has_status: bool,
}

enum Source<'a> {
    Known(Schema<'a>),
    Inferred(Outline<'a>),
}

impl<'a> KindSchema<'a> {
    /// The schema of `manifest`: by its CRD if that is among `related`, else built in, else as far
    /// as the `managedFields` of `live` show it.
    pub fn of(manifest: Object<'a>, live: Object<'a>, related: &[Object<'a>]) -> Self {
        let (kind, version) = (manifest.kind(), manifest.version());
        let mut crds = related.iter().filter(|object| object.is(Kind::CRD));
        if let Some((root, has_status)) = crds.find_map(|crd| crd::root(*crd, kind, version)) {
            Self { source: Source::Known(Schema::Custom(root)), has_status }
        } else if let Some((root, has_status)) = argo::stored::root(kind) {
            Self { source: Source::Known(root), has_status }
        } else if let Some(root) = table::Type::of_kind(kind, version) {
            Self { source: Source::Known(Schema::BuiltIn(root)), has_status: root.has(Flag::Status) }
        } else {
            Self { source: Source::Inferred(Outline::of(live)), has_status: true }
        }
    }

    pub fn root(&self) -> Schema<'_> {
        match &self.source {
            Source::Known(schema) => *schema,
            Source::Inferred(outline) => Schema::Inferred(outline),
        }
    }
}

/// The schema of one value.
#[derive(Clone, Copy)]
pub(crate) enum Schema<'a> {
    BuiltIn(&'static table::Type),
    Argo(argo::stored::Type),
    Custom(crd::Type<'a>),
    Inferred(&'a Outline<'a>),
    /// Nothing is known: maps merge by key and lists are replaced.
    Unknown,
}

/// How a list merges.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum ListType {
    /// It has one owner and is replaced whole.
    #[default]
    Atomic,
    /// Items are told apart by their value.
    Set,
    /// Items are told apart by these fields.
    Keyed(Vec<String>),
}

impl<'a> Schema<'a> {
    /// The schema of a field of this map.
    pub fn field(self, key: &str) -> Self {
        match self {
            Self::BuiltIn(built_in) => built_in.field(key).map(Self::BuiltIn),
            Self::Argo(argo) => argo.field(key),
            Self::Custom(custom) if key == "metadata" && custom.is_resource() => Some(Self::object_meta()),
            Self::Custom(custom) => Some(Self::Custom(custom.field(key))),
            Self::Inferred(outline) if key == "metadata" && outline.is_root => Some(Self::object_meta()),
            Self::Inferred(outline) => outline.fields.get(key).map(Self::Inferred),
            Self::Unknown => None,
        }
        .unwrap_or(Self::Unknown)
    }

    /// The schema of the items of this list.
    pub fn item(self) -> Self {
        match self {
            Self::BuiltIn(built_in) => built_in.item().map(Self::BuiltIn),
            Self::Argo(argo) => argo.item(),
            Self::Custom(custom) => Some(Self::Custom(custom.item())),
            Self::Inferred(outline) => outline.item.as_deref().map(Self::Inferred),
            Self::Unknown => None,
        }
        .unwrap_or(Self::Unknown)
    }

    /// Whether `key` is a field of a struct, as against a key that the user chose.
    pub fn declares(self, key: &str) -> bool {
        match self {
            Self::BuiltIn(built_in) => built_in.declares(key),
            Self::Argo(argo) => argo.is_struct(),
            Self::Custom(custom) => custom.declares(key),
            Self::Inferred(_) | Self::Unknown => true,
        }
    }

    pub fn list_type(self) -> ListType {
        match self {
            Self::BuiltIn(built_in) => built_in.list_type(),
            Self::Custom(custom) => custom.list_type(),
            Self::Inferred(outline) => outline.list_type.clone(),
            Self::Argo(_) | Self::Unknown => ListType::Atomic,
        }
    }

    /// Whether `value` has one owner and is replaced whole.
    pub fn is_atomic(self, value: &Value) -> bool {
        match (value, self) {
            (Value::Array(_), _) => self.list_type() == ListType::Atomic,
            (Value::Object(_), Self::BuiltIn(built_in)) => built_in.is_atomic_map,
            (Value::Object(_), Self::Argo(argo)) => argo.is_atomic_map(),
            (Value::Object(_), Self::Custom(custom)) => custom.is_atomic_map(),
            // An empty map is recorded just like an atomic one.
            (Value::Object(map), Self::Inferred(outline)) => outline.is_leaf() && !map.is_empty(),
            (Value::Object(_), Self::Unknown) => false,
            _ => true,
        }
    }

    /// The value that this field gets when it is left out.
    pub fn default(self) -> Option<Value> {
        match self {
            Self::BuiltIn(built_in) => built_in.default(),
            Self::Argo(argo) => argo.default(),
            Self::Custom(custom) => custom.default(),
            Self::Inferred(_) | Self::Unknown => None,
        }
    }

    /// The fields of this struct that have a default, with that default.
    pub fn defaults(self) -> Vec<(&'a str, Value)> {
        match self {
            Self::BuiltIn(built_in) => built_in.defaults(),
            Self::Argo(argo) => argo.defaults(),
            Self::Custom(custom) => custom.defaults(),
            Self::Inferred(_) | Self::Unknown => Vec::new(),
        }
    }

    /// The fields that this struct must have.
    pub fn required(self) -> Vec<&'a str> {
        match self {
            Self::BuiltIn(built_in) => built_in.required(),
            Self::Argo(argo) => argo.required(),
            Self::Custom(custom) => custom.required(),
            Self::Inferred(_) | Self::Unknown => Vec::new(),
        }
    }

    /// The CEL rules that compare this value with its old self, each with its message.
    pub fn transition_rules(self) -> Vec<(&'a str, Option<&'a str>)> {
        match self {
            Self::BuiltIn(built_in) if built_in.has(Flag::Frozen) => vec![("self == oldSelf", None)],
            Self::Argo(argo) if argo.is_frozen() => vec![("self == oldSelf", None)],
            Self::Custom(custom) => custom.validations().filter_map(transition_rule).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the server decodes this into a Go type, and does not store the JSON as it came.
    pub fn is_native(self) -> bool {
        matches!(self, Self::BuiltIn(built_in) if built_in.is_native)
    }

    /// The name of the Go struct, such as `core.v1.Probe`.
    pub fn native_struct(self) -> Option<&'static str> {
        match self {
            Self::BuiltIn(built_in) if built_in.is_native => built_in.struct_name(),
            _ => None,
        }
    }

    /// Whether this is a field of a Go struct that holds JSON as it came.
    pub fn is_raw_json(self) -> bool {
        matches!(self, Self::BuiltIn(built_in) if built_in.is_untyped())
    }

    /// Whether `""`, `0` and `false` in this field are stored as nothing.
    pub fn omits_zero(self) -> bool {
        matches!(self, Self::BuiltIn(built_in) if built_in.has(Flag::OmitsZero))
    }

    /// Whether a client-side apply that changes this map drops the keys that it does not send.
    pub fn retains_keys(self) -> bool {
        matches!(self, Self::BuiltIn(built_in) if built_in.has(Flag::RetainsKeys))
    }

    /// Whether a custom resource may hold `null` here; `None` if the schema does not say.
    pub fn is_nullable(self) -> Option<bool> {
        match self {
            Self::BuiltIn(built_in) => (!built_in.is_untyped()).then(|| built_in.has(Flag::Nullable)),
            Self::Argo(argo) => (!argo.is_untyped()).then_some(false),
            Self::Custom(custom) => custom.is_nullable(),
            Self::Inferred(_) | Self::Unknown => None,
        }
    }

    fn object_meta() -> Self {
        Self::BuiltIn(table::Type::object_meta())
    }
}

fn transition_rule(validation: Node<'_>) -> Option<(&str, Option<&str>)> {
    let rule = validation.get("rule").text().filter(|rule| rule.contains("oldSelf"))?;
    Some((rule, validation.get("message").text()))
}
