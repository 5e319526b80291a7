//! Weights that no router can carry out. Each is judged on its object alone, as at admission.

mod split;

family! {
    all_zero,
    out_of_range,
    wrong_total,
}
