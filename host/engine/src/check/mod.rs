//! Runs the policies over objects, each with just the objects that it needs.

mod checker;
mod diagnostic;
mod run;
mod validator;

pub use checker::Checker;
pub use diagnostic::{Diagnostic, Place};
pub use run::Report;
pub use validator::Validator;
