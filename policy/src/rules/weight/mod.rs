//! Weights that no router can carry out. Each is judged on its object alone, as at admission.

mod split;

family! {
    concerns: |subject, _| split::KINDS.contains(&subject.kind());
    all_zero,
    defaults_to_one,
    out_of_range,
    wrong_total,
}
