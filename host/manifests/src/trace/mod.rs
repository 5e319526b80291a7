//! Finds the line that a field of a rendered object came from.
//!
//! Neither Helm nor kustomize says. So a line counts as the cause only if it is where the field
//! would come from and holds the rendered value. Otherwise the rendered text goes with it.

mod chart;
mod overlay;
mod site;
mod template_lines;

use std::sync::Arc;

use serde_json::Value;

pub use overlay::{base_containers, renames};
pub use site::Site;
pub use template_lines::values_in;

use crate::json::{self, is_scalar, scalar_text};
use crate::render::{Job, Program};
use crate::{Manifest, Position};

/// A line that explains a field.
struct Lead<'a> {
    position: Position<'a>,
    is_certain: bool,
}

impl<'a> Lead<'a> {
    fn certain(position: Position<'a>) -> Self {
        Self { position, is_certain: true }
    }

    fn likely(position: Position<'a>) -> Self {
        Self { position, is_certain: false }
    }
}

/// A field of a rendered object.
struct Field<'v> {
    object: &'v Value,
    path: &'v [String],
    value: &'v Value,
}

/// Where to edit the field that is at `rendered` in the output of `job`.
pub fn cause<'a>(job: &'a Job, manifest: &Manifest, pointer: &str, rendered: Position<'a>) -> Position<'a> {
    let object = manifest.value();
    let mut path = json::parts(pointer);
    while object.pointer(&json::pointer(&path)).is_none() {
        path.pop();
    }
    if path.is_empty() {
        path.push("kind".to_owned());
    }
    let field = Field {
        value: object.pointer(&json::pointer(&path)).unwrap_or(&Value::Null),
        object: &object,
        path: &path,
    };
    let lead = match &job.program {
        Program::Helm(values) => chart::cause(job, values, chart::source_of(manifest), &field),
        Program::Kustomize(build) => overlay::cause(job, build, manifest, &field),
    };
    let Some(Lead { position, is_certain }) =
        lead.or_else(|| job.nearest.as_ref()?.locate("").map(Lead::likely))
    else {
        return rendered;
    };
    let is_certain = is_certain && position.rendered.is_none();
    Position { rendered: (!is_certain).then(|| Box::new(rendered)), is_traced: true, ..position }
}

/// What an ApplicationSet made an Application from.
#[derive(Debug)]
pub struct Template {
    pub set: Arc<Manifest>,
    /// The list elements and files that gave its parameters.
    pub parameters: Vec<Site>,
}

impl Template {
    pub fn locate(&self, application: &Manifest, pointer: &str) -> Option<Position<'_>> {
        let in_template = format!("/spec/template{pointer}");
        let is_filled_in =
            self.set.value().pointer(&in_template).is_some_and(|text| scalar_text(text).contains("{{"));
        let made = application.value().pointer(pointer).map(scalar_text).filter(|_| is_filled_in);
        let from_parameter = made.and_then(|made| {
            self.parameters
                .iter()
                .find_map(|site| site.locate(&site.find(|_, value| scalar_text(value) == made).pop()?))
        });
        from_parameter.or_else(|| self.set.locate(&in_template))
    }
}

/// Whether `written` could be what gave `rendered`. A template may quote or unquote a scalar.
fn is_same(written: &Value, rendered: &Value) -> bool {
    written == rendered
        || is_scalar(written) && is_scalar(rendered) && scalar_text(written) == scalar_text(rendered)
}
