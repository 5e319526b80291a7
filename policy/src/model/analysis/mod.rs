//! Argo Rollouts' analysis templates and experiments, and the places that call them.

pub mod condition;
pub mod pattern;
pub mod placeholder;

mod call;
mod experiment;
mod metric;
mod run;

pub use call::{Call, Role, TemplateRef};
pub use experiment::Experiment;
pub use metric::{Count, Metric};
pub use placeholder::Arguments;
pub use run::Run;
