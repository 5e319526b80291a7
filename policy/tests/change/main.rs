//! What a change does to a release, and what `plan` makes of a rejected or a running one.

mod effects;
mod flagger;
mod live;
mod objects;
mod plan;
mod running;
mod safeguards;
mod wrong_types;
