//! Runs the policies over objects, each with just the objects that it needs.

mod checker;
mod diagnostic;
mod entry;
mod index;
mod run;
mod scopes;

pub use checker::Checker;
pub use diagnostic::{Diagnostic, Place};
pub use entry::Entry;
pub use run::all;
