use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "update/volume",
    severity: Severity::Error,
    summary: "A PersistentVolume changes its source, mode or node affinity",
    why: "A volume's source, mode and node affinity are immutable. Its capacity, access modes, class, \
          claim, mount options and reclaim policy can change.",
    bad: "
# The live volume is at /exports/uploads.
nfs: {server: files, path: /exports/media}
",
    good: "
nfs: {server: files, path: /exports/uploads}
",
    subjects: &[Kind::new("", "PersistentVolume")],
    check,
};

const NEW_VOLUME: &str =
    "set the reclaim policy to `Retain`, which keeps the data; then delete and recreate the volume";

/// The fields of the spec that are not its source.
const NOT_SOURCE: &[&str] = &[
    "/accessModes",
    "/capacity",
    "/claimRef",
    "/mountOptions",
    "/nodeAffinity",
    "/persistentVolumeReclaimPolicy",
    "/storageClassName",
    "/volumeAttributesClassName",
    "/volumeMode",
];

/// Labels that node affinity may be moved from and to.
const RENAMED_LABELS: &[(&str, &str)] = &[
    ("beta.kubernetes.io/arch", "kubernetes.io/arch"),
    ("beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"),
    ("beta.kubernetes.io/os", "kubernetes.io/os"),
    ("failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"),
    ("failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"),
];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    let had_expand_secret = !update.old("/spec/csi/controllerExpandSecretRef").is_null();
    let only_source = |spec: &mut Value| {
        for field in
            NOT_SOURCE.iter().chain((!had_expand_secret).then_some(&"/csi/controllerExpandSecretRef"))
        {
            spec.remove(field);
        }
    };
    update.forbid_other_changes(cx, "/spec", &only_source, "a volume's source cannot change", NEW_VOLUME);
    update.forbid_change(cx, "/spec/volumeMode", NEW_VOLUME);

    let affinity = "/spec/nodeAffinity";
    if !update.old(affinity).is_null()
        && with_renames(update.old(affinity), update.next(affinity)) != *update.next(affinity)
    {
        update.forbid_change(cx, affinity, NEW_VOLUME);
    }
    let class = "/spec/volumeAttributesClassName";
    if update.next(class).is_null() {
        let problem = "`spec.volumeAttributesClassName` cannot be removed";
        update.forbid_other_changes(cx, class, &|_| {}, problem, "keep it, or name another class");
    }
}

/// `old`, with each beta label that `new` has moved to its stable name moved too.
fn with_renames(old: &Value, new: &Value) -> Value {
    let (mut renamed, terms) = (old.clone(), "/required/nodeSelectorTerms");
    for (term, new_term) in renamed.items_mut(terms).iter_mut().zip(new.at(terms).items()) {
        for (requirement, new) in
            term.items_mut("/matchExpressions").iter_mut().zip(new_term["matchExpressions"].items())
        {
            if RENAMED_LABELS
                .iter()
                .any(|(beta, stable)| requirement["key"] == *beta && new["key"] == *stable)
            {
                requirement.set("/key", new["key"].clone());
            }
        }
    }
    renamed
}
