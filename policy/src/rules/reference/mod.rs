//! Objects that a subject names and that were not given.

family! {
    not_found,
}
