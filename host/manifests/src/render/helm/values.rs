//! The ways to give a chart values.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::render::Stage;
use crate::repository::File;
use crate::trace::Site;

/// For `--values`.
pub struct Values {
    pub(super) file: Arc<File>,
    pub(super) sites: Vec<Site>,
}

impl Values {
    pub fn in_file(file: Arc<File>) -> Self {
        Self { sites: Site::all_in(&file), file }
    }

    /// A map, or a string that holds YAML.
    pub fn at(site: Site) -> Self {
        match site.value() {
            Value::String(text) => Self { file: File::made(text.as_str()), sites: site.parsed() },
            value => Self { file: File::made(value.to_string()), sites: vec![site] },
        }
    }
}

/// For `--set` and its like.
pub struct Assignment {
    key: String,
    value: Form,
    /// Where it is written; nowhere for a flag.
    written: Site,
}

enum Form {
    Typed(String),
    Text(String),
    Content(Arc<File>),
}

impl Assignment {
    /// `value` is in Helm's syntax, where a comma ends it.
    pub fn typed(key: &str, value: &str, written: Site) -> Self {
        Self { key: key.to_owned(), value: Form::Typed(value.to_owned()), written }
    }

    pub fn text(key: &str, value: &str, written: Site) -> Self {
        Self { key: key.to_owned(), value: Form::Text(value.to_owned()), written }
    }

    pub fn content(key: &str, file: Arc<File>, written: Site) -> Self {
        // Helm would read the file that a key such as `a=/etc/passwd,b` names.
        Self { key: key.replace(['=', ','], "_"), value: Form::Content(file), written }
    }

    /// Helm applies them in this order, whatever their order on its command line.
    pub(super) fn strength(&self) -> u8 {
        match self.value {
            Form::Typed(_) => 0,
            Form::Text(_) => 1,
            Form::Content(_) => 2,
        }
    }

    /// If it needs a file, that is staged at `path`.
    pub(super) fn argument(&self, path: &str, stage: &mut Stage) -> String {
        match &self.value {
            Form::Typed(value) => format!("--set={}={value}", self.key),
            Form::Text(value) => format!("--set-string={}={value}", self.key),
            Form::Content(file) => {
                stage.add(path, file.clone());
                format!("--set-file={}={path}", self.key)
            }
        }
    }

    /// Near enough to what Helm makes of it to tell which field it gave.
    pub(super) fn site(&self) -> Site {
        let value = match &self.value {
            Form::Typed(value) | Form::Text(value) => json!(value.replace("\\,", ",")),
            Form::Content(file) => json!(String::from_utf8_lossy(&file.bytes)),
        };
        let keys = self.key.rsplit(['.', '[', ']']).filter(|key| !key.is_empty());
        self.written.meaning(keys.fold(value, |value, key| json!({key: value})))
    }
}
