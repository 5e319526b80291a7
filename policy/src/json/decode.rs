//! Arguments from JSON. Derived code would take more room in the component, and name keys as Rust does.

use serde_json::{Map, Value};

use super::encode::camel_case;
use crate::api::{
    InvalidInput, ObjectId, Setting, admission, argo_plugin, change, drift, progress, traffic, validate,
};

pub trait Decode: Sized {
    /// A key that is left out arrives as `null`.
    fn decode(value: Value) -> Result<Self, Mismatch>;
}

/// A value that does not fit its WIT type.
pub struct Mismatch {
    path: String,
    problem: &'static str,
}

impl Mismatch {
    fn new(problem: &'static str) -> Self {
        Self { path: String::new(), problem }
    }

    fn within(mut self, step: &str) -> Self {
        self.path.insert_str(0, step);
        self
    }
}

impl From<Mismatch> for InvalidInput {
    fn from(Mismatch { path, problem }: Mismatch) -> Self {
        Self::new(format!("`arguments{path}` {problem}"))
    }
}

/// The keys of an object that have not been taken yet.
pub struct Fields(Map<String, Value>);

impl Fields {
    pub fn of(value: Value) -> Result<Self, Mismatch> {
        match value {
            Value::Object(fields) => Ok(Self(fields)),
            _ => Err(Mismatch::new("must be an object")),
        }
    }

    pub fn take<T: Decode>(&mut self, name: &str) -> Result<T, Mismatch> {
        let key = camel_case(name);
        T::decode(self.0.remove(&key).unwrap_or_default()).map_err(|error| error.within(&key).within("."))
    }

    /// Refuses a key that is left over, since a misspelt list would otherwise count as empty.
    pub fn finish(self) -> Result<(), Mismatch> {
        self.0.keys().next().map_or(Ok(()), |key| Err(Mismatch::new("is not known").within(key).within(".")))
    }
}

impl Decode for String {
    fn decode(value: Value) -> Result<Self, Mismatch> {
        match value {
            Value::String(text) => Ok(text),
            _ => Err(Mismatch::new("must be a string")),
        }
    }
}

impl Decode for u32 {
    fn decode(value: Value) -> Result<Self, Mismatch> {
        let number = value.as_u64().and_then(|number| number.try_into().ok());
        number.ok_or_else(|| Mismatch::new("must be a whole number from 0 to 4294967295"))
    }
}

impl Decode for i32 {
    fn decode(value: Value) -> Result<Self, Mismatch> {
        let number = value.as_i64().and_then(|number| number.try_into().ok());
        number.ok_or_else(|| Mismatch::new("must be a whole number of at most 32 bits"))
    }
}

impl Decode for validate::Severity {
    fn decode(value: Value) -> Result<Self, Mismatch> {
        match value.as_str() {
            Some("note") => Ok(Self::Note),
            Some("warning") => Ok(Self::Warning),
            Some("error") => Ok(Self::Error),
            _ => Err(Mismatch::new("must be `note`, `warning` or `error`")),
        }
    }
}

impl<T: Decode> Decode for Option<T> {
    fn decode(value: Value) -> Result<Self, Mismatch> {
        if value.is_null() { Ok(None) } else { T::decode(value).map(Some) }
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(value: Value) -> Result<Self, Mismatch> {
        let item = |(index, item)| T::decode(item).map_err(|error| error.within(&format!("[{index}]")));
        match value {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => items.into_iter().enumerate().map(item).collect(),
            _ => Err(Mismatch::new("must be a list")),
        }
    }
}

macro_rules! records {
    ($($record:path { $($field:ident),* })*) => {$(
        impl Decode for $record {
            fn decode(value: Value) -> Result<Self, Mismatch> {
                let mut fields = Fields::of(value)?;
                let record = Self { $($field: fields.take(stringify!($field))?),* };
                fields.finish().map(|()| record)
            }
        }
    )*};
}

records! {
    Setting { name, value }
    ObjectId { api_version, kind, namespace, name }
    validate::Location { object, path, label }
    validate::Edit { object, operation, path, value }
    validate::Finding { rule, severity, message, help, location, related, fix }
    validate::Request { subject, previous, related, settings }
    traffic::Share { name, weight }
    traffic::Split { canary, stable, additional, max }
    progress::Observation { time, workload, related }
    drift::Request { desired, live, related, settings }
    admission::Scene { subject, before, after }
    admission::Opinion { subject, related, findings }
    admission::Request { operation, subresource, object, old_object, others, scenes, opinions, settings }
    argo_plugin::Destination { service, weight }
    argo_plugin::Order { verb, weight, additional, canary_hash, stable_hash, step }
    change::Revision { release, related }
    change::Request { before, after, settings }
}
