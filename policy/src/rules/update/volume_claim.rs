use super::prelude::*;
use crate::model::quantity::Quantity;

pub(super) const RULE: Rule = Rule {
    id: "update/volume-claim",
    severity: Severity::Error,
    summary: "A PersistentVolumeClaim changes in a way that is not allowed",
    why: "A claim's spec is immutable, with two exceptions for a bound claim. It may change its volume \
          attributes class. It may grow, if its StorageClass has `allowVolumeExpansion: true`. It can \
          never shrink to its current capacity or below.",
    bad: "
# The live claim has 20Gi.
resources: {requests: {storage: 10Gi}}
",
    good: "
resources: {requests: {storage: 20Gi}}
",
    subjects: &[Kind::VOLUME_CLAIM],
    check,
};

const NEW_CLAIM: &str = "restore the live value, or create a claim with a new name and copy the data";
const SIZE: &str = "/spec/resources/requests/storage";
const CLASS: &str = "/spec/storageClassName";
const CLASS_ANNOTATION: &str = "/metadata/annotations/volume.beta.kubernetes.io~1storage-class";
const ATTRIBUTES: &str = "/spec/volumeAttributesClassName";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    let is_bound = update.live.at("status.phase").str() == Some("Bound");
    // A class may be named late, but only the one that the older annotation names, if there is one.
    let annotation = update.old(CLASS_ANNOTATION);
    let names_class =
        update.old(CLASS).is_null() && (annotation.is_null() || annotation == update.next(CLASS));
    if !(names_class && !annotation.is_null() && update.next(CLASS_ANNOTATION).is_null()) {
        update.forbid_change(cx, CLASS_ANNOTATION, NEW_CLAIM);
    }

    let may_change = [
        ("/resources/requests/storage", is_bound),
        ("/storageClassName", names_class),
        ("/volumeAttributesClassName", is_bound),
        ("/volumeName", update.old("/spec/volumeName").is_null()),
    ];
    let blank = |spec: &mut Value| {
        for (field, _) in may_change.iter().filter(|(_, may)| *may) {
            spec.remove(field);
        }
    };
    let problem = match is_bound {
        true => "a bound claim can change only its size and its volume attributes class",
        false => "the spec of a claim that is not bound cannot change",
    };
    update.forbid_other_changes(cx, "/spec", &blank, problem, NEW_CLAIM);

    if is_bound {
        check_size(&update, cx);
    }
    if update.live.at("status.currentVolumeAttributesClassName").exists()
        && update.next(ATTRIBUTES).as_str().is_none_or(str::is_empty)
    {
        let problem = "a volume attributes class that is in effect cannot be removed";
        update.forbid_other_changes(cx, ATTRIBUTES, &|_| {}, problem, "keep it, or name another class");
    }
}

fn check_size<'a>(update: &Update<'a>, cx: &mut Context<'a>) {
    let sizes = Quantity::from_json(update.old(SIZE)).zip(Quantity::from_json(update.next(SIZE)));
    let Some((old, new)) = sizes else { return };
    let at = update.locate(SIZE);
    if new.nanos() < old.nanos() {
        // A request that the volume has not yet grown to may be lowered.
        let capacity = update.live.at("status.capacity.storage").str().and_then(Quantity::parse);
        if let Some(capacity) = capacity.filter(|capacity| new.nanos() <= capacity.nanos()) {
            let problem = format!("a claim cannot shrink to {new} when its volume holds {capacity}");
            update.refuse(cx, at, &problem, NEW_CLAIM).label(format!("was {old}"));
        }
        return;
    }
    if new.nanos() == old.nanos() {
        return;
    }

    let name = update.old(CLASS_ANNOTATION).as_str().or(update.old(CLASS).as_str());
    let Some(name) = name.filter(|name| !name.is_empty()) else {
        update
            .refuse(cx, at, "a claim with no StorageClass cannot grow", NEW_CLAIM)
            .label(format!("was {old}"));
        return;
    };
    let Some(class) = cx.find(Kind::STORAGE_CLASS, Namespace::ANY, name) else {
        cx.report(
            at,
            format!("StorageClass `{name}` was not found, so whether the claim can grow was not checked"),
            "include the StorageClass in the live state, or use `--cluster`",
        )
        .severity(Severity::Note);
        return;
    };
    let allows = class.at("allowVolumeExpansion");
    if !allows.is_true() {
        let help = "set `allowVolumeExpansion: true` on the class first, if its driver can resize; or create a \
             larger claim and copy the data";
        update
            .refuse(cx, at, &format!("{class} does not let claims grow"), help)
            .label(format!("was {old}"))
            .related(allows, "`allowVolumeExpansion` is not true");
    }
}
