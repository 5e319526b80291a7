use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "update/metadata",
    severity: Severity::Error,
    summary: "The `uid` is wrong, or an object that is being deleted gains a finalizer",
    why: "A `uid` in a manifest must match the live object's. After a restore, or in another cluster, it \
          does not. An object that is being deleted cannot gain a finalizer.",
    bad: "
metadata:
  name: checkout
  uid: 0b0e6f62-5a0c-4c63-9a54-6a1d2f6f7c11
",
    good: "
metadata:
  name: checkout
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    let uid = subject.at("metadata.uid");
    if uid.text().zip(update.live.at("metadata.uid").text()).is_some_and(|(sent, live)| sent != live) {
        let help = "remove `uid` and the other server-set fields from the manifest";
        update.refuse(cx, uid, "`metadata.uid` does not match the live object's", help).fix_by_removing(uid);
    }

    if update.live.at("metadata.deletionTimestamp").exists() {
        let present = update.live.at("metadata.finalizers").items().map(Node::str).into_set();
        for finalizer in
            subject.at("metadata.finalizers").items().filter(|item| !present.contains(&item.str()))
        {
            let problem = "an object that is being deleted cannot gain a finalizer";
            update.refuse(cx, finalizer, problem, "wait until it is gone, then apply again");
        }
    }
}
