//! Weights that no router can carry out. Each is judged on its object alone, as at admission.

mod split;

family! {
    all_zero,
    defaults_to_one,
    out_of_range,
    wrong_total,
}
