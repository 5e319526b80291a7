//! A Rollout's pod spec, as the controller decodes it after the API server has taken it.

use std::rc::Rc;

use crate::rules::conformance;
use crate::rules::prelude::*;
use crate::schema::Schema;
use crate::schema::validator::{self, Fault, Problem};

/// What Go's types have against the pod spec and the CRD does not.
pub(super) fn faults_in_controller<'a>(cx: &mut Context<'a>) -> Rc<Vec<Fault<'a>>> {
    if let Some(known) = &cx.shared.pod_faults {
        return known.clone();
    }
    let spec = Some(cx.subject().at("spec.template.spec")).filter(|spec| spec.is_map());
    let mut faults = spec.map_or(Vec::new(), |spec| validator::faults(spec, Schema::pod_spec()));
    if !faults.is_empty() {
        let in_server = conformance::faults(cx).iter().map(|fault| fault.at.pointer()).into_set();
        // Elsewhere the CRD decides which fields there are, and the user's may be newer than ours.
        let is_left_open = |fault: &Fault| fault.at.pointer().starts_with("/spec/template/spec/volumes/");
        faults.retain(|fault| !matches!(fault.problem, Problem::Unknown) || is_left_open(fault));
        faults.retain(|fault| !in_server.contains(&fault.at.pointer()));
    }
    cx.shared.pod_faults.insert(Rc::new(faults)).clone()
}
