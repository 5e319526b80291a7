//! Runs the policies over objects, each with just the objects that it needs.

mod checker;
mod diagnostic;
mod entry;
mod index;
mod judge;
mod listed;
mod run;
mod scopes;

pub use checker::Checker;
pub use diagnostic::{Diagnostic, Place};
pub use entry::Entry;
pub use index::{MOST_MATCHES, may_match};
pub use judge::Judge;
pub use run::{Checked, all, all_with_progress};
