//! The answer to a request: the policy's decision, or why there is none.

use rollguard_engine::admission::Decision;
use rollguard_engine::check::Diagnostic;
use rollguard_engine::report::plain;
use rollguard_manifests::ObjectRef;
use rollguard_runtime::validate::Severity;

use super::failure::Failure;

/// Past this the API server may cut a warning short.
const APOLOGY_CHARACTERS: usize = 256;

#[derive(Default)]
pub struct Verdict {
    pub decision: Decision,
    /// The object of the request.
    pub subject: Option<ObjectRef>,
    /// Why nothing could be judged.
    pub failure: Option<Failure>,
}

impl From<Decision> for Verdict {
    fn from(decision: Decision) -> Self {
        Self { decision, ..Self::default() }
    }
}

impl Verdict {
    pub fn failed(failure: Failure, fails_closed: bool) -> Self {
        let apology = format!("rollguard could not check this: {}", plain(&failure.to_string()));
        let mut decision = Decision::default();
        let lines = if fails_closed { &mut decision.denials } else { &mut decision.warnings };
        lines.push(apology.chars().take(APOLOGY_CHARACTERS).collect());
        Self { decision, subject: None, failure: Some(failure) }
    }

    pub fn is_allowed(&self) -> bool {
        self.decision.denials.is_empty()
    }

    /// For metrics and logs.
    pub fn label(&self) -> &'static str {
        match (self.is_allowed(), self.failure.is_some()) {
            (true, true) => "failed-open",
            (false, true) => "failed-closed",
            (false, false) => "denied",
            (true, false) if self.decision.warnings.is_empty() => "allowed",
            (true, false) => "warned",
        }
    }

    pub fn denied(&self) -> impl Iterator<Item = &Diagnostic> {
        self.decision.diagnostics[..self.decision.denying].iter()
    }

    pub fn warned(&self) -> impl Iterator<Item = &Diagnostic> {
        self.decision.diagnostics[self.decision.denying..]
            .iter()
            .filter(|found| found.severity != Severity::Note)
    }
}
