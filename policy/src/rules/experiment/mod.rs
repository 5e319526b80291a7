//! Experiments, as objects and as canary steps.

family! {
    duration_misfits_analysis,
    invalid_analysis,
    invalid_duration,
    invalid_template,
    never_ends,
    service_without_ports,
}
