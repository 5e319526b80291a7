//! Experiments, as objects and as canary steps.

use crate::model::analysis::Experiment;

family! {
    concerns: |subject, _| Experiment::all(subject).next().is_some();
    duration_misfits_analysis,
    invalid_analysis,
    invalid_duration,
    invalid_template,
    never_ends,
    service_without_ports,
}
