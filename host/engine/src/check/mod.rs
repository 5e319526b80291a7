//! Runs the policies over objects, each with just the objects that it needs.

mod checker;
mod diagnostic;
mod placeholders;
pub(crate) mod provenance;
mod run;
mod validator;

pub use checker::Checker;
pub use diagnostic::{Diagnostic, Place};
pub use run::{Report, nothing_judged};
pub use validator::Validator;
