//! Helm's and Argo CD's hooks: when they run, and when they are deleted.

use super::deployer::Tool;
use super::{Kind, Object};

const ARGO_CD_EVENTS: &str = "argocd.argoproj.io/hook";
const ARGO_CD_POLICIES: &str = "argocd.argoproj.io/hook-delete-policy";
const HELM_EVENTS: &str = "helm.sh/hook";
const HELM_POLICIES: &str = "helm.sh/hook-delete-policy";

const HELM_INSTALL: &[&str] = &["pre-install", "post-install"];
const HELM_UPGRADE: &[&str] = &["pre-upgrade", "post-upgrade"];

/// An object that is sent on an event, apart from the rest of its release.
#[derive(Clone, Copy, Debug)]
pub struct Hook {
    pub tool: Tool,
    /// Whether an upgrade or a sync may send it.
    pub runs_on_change: bool,
    /// Whether each successful install, upgrade and sync sends it.
    pub runs_always: bool,
    pub deleted: Deleted,
}

/// The delete policies in force.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deleted {
    pub before_creation: bool,
    pub on_success: bool,
    pub on_failure: bool,
}

impl Hook {
    /// `object` as a hook of `tool`. With no tool, of the one whose annotation it has.
    pub fn of(object: Object, tool: Option<Tool>) -> Option<Self> {
        let is_argo_cds = object.annotation(ARGO_CD_EVENTS).exists();
        // Helm 2 marked CRDs so.
        let is_helms = object.annotation(HELM_EVENTS).str().is_some_and(|events| events != "crd-install");
        match tool.unwrap_or(if is_argo_cds { Tool::ArgoCd } else { Tool::Helm }) {
            Tool::ArgoCd if is_argo_cds || is_helms => Some(Self::of_argo_cd(object)),
            tool if tool.runs_helm() && is_helms => Some(Self::of_helm(object, tool)),
            _ => None,
        }
    }

    fn of_helm(object: Object, tool: Tool) -> Self {
        let runs_on = |events| has_any(object, HELM_EVENTS, events);
        let has_policy = |policy| has_any(object, HELM_POLICIES, &[policy]);
        let deleted = Deleted {
            before_creation: has_policy("before-hook-creation") || !object.annotation(HELM_POLICIES).exists(),
            on_success: has_policy("hook-succeeded"),
            on_failure: has_policy("hook-failed"),
        };
        Self {
            tool,
            runs_on_change: runs_on(HELM_UPGRADE),
            runs_always: runs_on(HELM_UPGRADE) && runs_on(HELM_INSTALL),
            // Helm never deletes a CRD, as that would delete its objects.
            deleted: if object.is(Kind::CRD) { Deleted::default() } else { deleted },
        }
    }

    /// Argo CD reads Helm's events only if it finds none of its own, and the policies of both.
    fn of_argo_cd(object: Object) -> Self {
        let runs_on = |events| has_any(object, ARGO_CD_EVENTS, events);
        let runs_as_helms = !runs_on(&["PreDelete", "PostDelete", "Skip", "SyncFail"])
            && [HELM_INSTALL, HELM_UPGRADE].iter().any(|events| has_any(object, HELM_EVENTS, events));
        let runs_always = runs_on(&["PreSync", "Sync", "PostSync"]) || runs_as_helms;

        let has_policy = |own, helms| {
            has_any(object, ARGO_CD_POLICIES, &[own]) || has_any(object, HELM_POLICIES, &[helms])
        };
        let on_success = has_policy("HookSucceeded", "hook-succeeded");
        let on_failure = has_policy("HookFailed", "hook-failed");
        let before_creation =
            has_policy("BeforeHookCreation", "before-hook-creation") || !(on_success || on_failure);
        Self {
            tool: Tool::ArgoCd,
            runs_on_change: runs_always || runs_on(&["SyncFail"]),
            runs_always,
            deleted: Deleted { before_creation, on_success, on_failure },
        }
    }
}

/// Whether an annotation lists one of `words`.
fn has_any(object: Object, annotation: &'static str, words: &[&str]) -> bool {
    let mut listed = object.annotation(annotation).str().unwrap_or_default().split(',');
    listed.any(|item| words.iter().any(|word| word.eq_ignore_ascii_case(item.trim())))
}
