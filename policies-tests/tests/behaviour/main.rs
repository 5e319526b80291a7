//! What users see, tested through the real component. No cluster is needed.

mod cases;
mod component;
mod diff;
mod embed;
mod progress;
mod rules;
mod serve;
mod traffic;
