//! Decides whether a write to a cluster may go ahead.

mod faults;
mod judge;
mod levels;
mod verdict;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use crate::api::admission::{Request, Scene, Verdict};
use crate::api::validate::{Finding, Severity};
use crate::api::{InvalidInput, ObjectId, Setting};
use crate::model::Document;
use crate::settings::value_of;
use faults::{Fault, take_inherited};
use judge::{Judge, NEW, NOT_FOUND, OLD};

/// Which errors deny.
#[derive(Clone, Copy, PartialEq)]
enum Enforce {
    None,
    Object,
    All,
}

impl Enforce {
    fn of(settings: &[Setting]) -> Result<Self, InvalidInput> {
        match value_of(settings, "enforce") {
            Some("none") => Ok(Self::None),
            Some("object") | None => Ok(Self::Object),
            Some("all") => Ok(Self::All),
            Some(other) => {
                Err(InvalidInput::new(format!("`enforce` is `none`, `object` or `all`, not `{other}`")))
            }
        }
    }
}

/// Decides on one write.
pub fn review(request: &Request) -> Result<Verdict, InvalidInput> {
    let (enforce, judge) = (Enforce::of(&request.settings)?, Judge::new(request)?);
    if matches!(request.operation.as_str(), "DELETE" | "CONNECT")
        || !matches!(request.subresource.as_str(), "" | "status" | "scale")
    {
        return verdict::of(Vec::new(), Vec::new(), None, |number| judge.id(number));
    }
    let object = judge.parse(NEW)?;
    // The cluster needs these writes whatever state the object is in. Taking off a finalizer is an
    // update, and part of a delete.
    let is_exempt =
        !request.subresource.is_empty() || object.object().at("metadata.deletionTimestamp").exists();
    let mut review = Review {
        judge: &judge,
        enforce: if is_exempt { Enforce::None } else { enforce },
        denying: Vec::new(),
        others: Vec::new(),
    };
    let alone = Scene { subject: NEW, before: Vec::new(), after: Vec::new() };
    let own = request.scenes.iter().find(|scene| scene.subject == NEW).unwrap_or(&alone);
    review.object(object, own, request.old_object.is_some())?;
    request.scenes.iter().filter(|scene| scene.subject != NEW).try_for_each(|scene| review.user(scene))?;

    let findings = |faults: Vec<Fault>| faults.into_iter().map(|fault| fault.finding).collect();
    verdict::of(findings(review.denying), findings(review.others), Some(NEW), |number| judge.id(number))
}

/// Decides on objects that were checked together.
pub fn decide(
    objects: &[ObjectId],
    findings: Vec<Finding>,
    settings: &[Setting],
) -> Result<Verdict, InvalidInput> {
    let is_enforced = Enforce::of(settings)? != Enforce::None;
    let (denying, others) =
        findings.into_iter().partition(|finding| is_enforced && finding.severity == Severity::Error);
    verdict::of(denying, others, None, |number| {
        objects.get(number as usize).cloned().ok_or_else(|| judge::no_such_object(number))
    })
}

struct Review<'a> {
    judge: &'a Judge<'a>,
    enforce: Enforce,
    denying: Vec<Fault>,
    others: Vec<Fault>,
}

impl<'a> Review<'a> {
    /// Judges the object that is written.
    fn object(&mut self, object: Document<'a>, scene: &Scene, is_update: bool) -> Result<(), InvalidInput> {
        let found = self.judge.faults_of(object, &scene.after)?;
        (self.denying, self.others) = found.into_iter().partition(|fault| self.may_deny(fault));

        if self.enforce == Enforce::Object && !self.denying.is_empty() && !scene.after.is_empty() {
            let alone = self.judge.faults(NEW, &[])?;
            let proven = BTreeSet::from_iter(alone.iter().filter(|fault| fault.is_error()).map(Fault::place));
            let needs_others =
                |fault: &mut Fault| fault.finding.location.object != NEW || !proven.contains(&fault.place());
            self.others.extend(self.denying.extract_if(.., needs_others));
        }
        if is_update && !self.denying.is_empty() {
            let related = if self.enforce == Enforce::All { scene.before.as_slice() } else { &[] };
            self.others.extend(take_inherited(&mut self.denying, &self.judge.faults(OLD, related)?));
        }
        Ok(())
    }

    /// Judges an object that uses the one that is written. Of its old faults, only those that the
    /// written object has a part in are mentioned.
    fn user(&mut self, scene: &Scene) -> Result<(), InvalidInput> {
        let mut found = self.judge.faults(scene.subject, &scene.after)?;
        found.retain(|fault| fault.finding.severity != Severity::Note);
        if found.is_empty() {
            return Ok(());
        }
        let inherited = take_inherited(&mut found, &self.judge.faults(scene.subject, &scene.before)?);
        for caused in found {
            let denies = self.enforce == Enforce::All && self.may_deny(&caused);
            if denies { self.denying.push(caused) } else { self.others.push(caused) }
        }
        self.others.extend(inherited.into_iter().filter(|fault| fault.involves(NEW)));
        Ok(())
    }

    fn may_deny(&self, fault: &Fault) -> bool {
        let is_enforced = match self.enforce {
            Enforce::None => false,
            Enforce::Object => fault.finding.rule != NOT_FOUND,
            Enforce::All => true,
        };
        // A kind with no status subresource has its status written with the rest of it.
        is_enforced && fault.is_error() && fault.finding.location.path.split('/').nth(1) != Some("status")
    }
}
