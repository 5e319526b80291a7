//! Runs the policies over objects, each with just the objects that it needs.

pub(crate) mod absent;
mod audit;
mod checker;
mod diagnostic;
mod gathered;
pub(crate) mod placeholders;
pub(crate) mod provenance;
pub(crate) mod run;
mod validator;

pub use checker::Checker;
pub use diagnostic::{Diagnostic, Place};
pub use gathered::Gathered;
pub use run::{Report, nothing_judged};
pub use validator::Validator;
