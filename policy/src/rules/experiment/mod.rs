//! Experiments, as objects and as canary steps.

mod duration_misfits_analysis;
mod invalid_analysis;
mod invalid_duration;
mod invalid_service_name;
mod invalid_template;
mod joins_production;
mod never_ends;
mod service_without_ports;

use super::family::{Family, register};
use super::prelude::*;
use crate::model::analysis::Experiment;

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        duration_misfits_analysis,
        invalid_analysis,
        invalid_duration,
        invalid_service_name,
        invalid_template,
        joins_production,
        never_ends,
        service_without_ports
    ]
);

fn concerns(subject: Object, _: &Context) -> bool {
    Experiment::all(subject).next().is_some()
}
