//! Shapes that several kinds share.

use super::Shape::{self, *};
use super::{field, needed, required};

pub const TEXTS: Shape = List(&Text);
pub const TEXT_MAP: Shape = Map(&Text);
pub const NAMED: Shape = Struct(&[required("name", Text)]);
pub const METADATA: Shape = Struct(&[field("labels", TEXT_MAP), field("annotations", TEXT_MAP)]);

pub const SELECTOR: Shape =
    Struct(&[field("matchLabels", TEXT_MAP), field("matchExpressions", List(&EXPRESSION))]);
const EXPRESSION: Shape =
    Struct(&[required("key", Text), required("operator", Text), field("values", TEXTS)]);

pub const POD_TEMPLATE: Shape =
    Struct(&[field("metadata", POD_METADATA), field("spec", Any).generated("podSpec")]);
pub const POD_METADATA: Shape = Struct(&[
    field("labels", TEXT_MAP),
    field("annotations", TEXT_MAP),
    // Generators write these, and nothing is lost when they are dropped.
    field("name", Any),
    field("namespace", Any),
    field("creationTimestamp", Any),
]);

pub const TEMPLATE_REFS: Shape = List(&Struct(&[needed("templateName", Name), field("clusterScope", Bool)]));
pub const FIELD_REF: Shape = Struct(&[required("fieldPath", Text)]);
pub const DRY_RUN: Shape = List(&Struct(&[required("metricName", Text)]));
pub const RETENTION: Shape = List(&Struct(&[required("metricName", Text), required("limit", Int32)]));
pub const EXPERIMENT_SERVICE: Shape = Struct(&[field("name", Text).since(1, 5)]);
