//! Objects that a subject names and that were not given.

family! {
    concerns: |_, _| true;
    not_found,
}
