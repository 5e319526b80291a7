//! What a deployer does with a manifest whose object exists. It does not always send an update.

use crate::model::argocd::{Application, SyncOptions};
use crate::model::deployer::Tool;
use crate::model::flux;
use crate::model::hook::Hook;
use crate::model::{Kind, Object};

const FLUX_FORCE: &str = "kustomize.toolkit.fluxcd.io/force";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Delivery {
    Applied,
    /// It is applied over a hook that an earlier run left, and that no policy deletes.
    OverOldHook(Tool),
    /// Argo CD sends it as the whole object.
    Replaced,
    /// It is applied. If the server finds that invalid, the object is deleted and created anew.
    Forced {
        tool: Tool,
        /// Whether the deployer forces all that it sends, so that nobody chose this for the object.
        with_all_others: bool,
    },
    /// The object is deleted first.
    Recreated(Tool),
    /// It is not sent.
    Skipped(Tool),
}

impl Delivery {
    /// With no `tool`, each tool's annotations are taken to be read by that tool.
    pub(super) fn of<'a>(
        manifest: Object<'a>,
        live: Object<'a>,
        tool: Option<Tool>,
        deployer: Option<Object<'a>>,
    ) -> Self {
        let may_be = |wanted| tool.is_none_or(|tool| tool == wanted);
        let by_options = may_be(Tool::ArgoCd)
            .then(|| by_argo_cd(manifest, live, deployer.and_then(Application::of)))
            .flatten()
            .or_else(|| may_be(Tool::FluxKustomize).then(|| by_flux(manifest, live, deployer)).flatten());
        match Hook::of(manifest, tool) {
            Some(hook) if !hook.runs_on_change => Self::Skipped(hook.tool),
            Some(hook) if hook.deleted.before_creation || is_cleaned_up(live, tool) => {
                Self::Recreated(hook.tool)
            }
            Some(hook) => by_options.unwrap_or(Self::OverOldHook(hook.tool)),
            None => by_options.unwrap_or(Self::Applied),
        }
    }
}

/// The tool, if `manifest` is a hook that the cluster need not hold after a successful deploy.
pub(super) fn passing_hook_of(manifest: Object, tool: Option<Tool>) -> Option<Tool> {
    let hook = Hook::of(manifest, tool)?;
    let expires = manifest.at("spec.ttlSecondsAfterFinished").exists();
    (!hook.runs_always || hook.deleted.on_success || expires).then_some(hook.tool)
}

/// Whether `live` is a hook that will have been deleted when the next deploy starts.
fn is_cleaned_up(live: Object, tool: Option<Tool>) -> bool {
    let Some(Hook { deleted, .. }) = Hook::of(live, tool) else { return false };
    let (status, phase) = (live.status(), live.at("status.phase").str());
    let count = |key| status.get(key).int().unwrap_or(0);
    let is_running = count("active") > 0 || matches!(phase, Some("Pending" | "Running"));
    let mut conditions = status.get("conditions").items();
    let has_failed = phase == Some("Failed")
        || (count("failed") > 0 && count("succeeded") == 0 && !is_running)
        || conditions
            .any(|it| it.get("type").str() == Some("Failed") && it.get("status").str() == Some("True"));
    if has_failed {
        deleted.on_failure
    } else {
        // An earlier revision's manifest is taken to have run well. A cluster's object has outlived its run.
        deleted.on_success && (is_running || !live.is_live() || deleted.on_failure)
    }
}

/// Argo CD reads these options from the live object too.
fn by_argo_cd<'a>(
    manifest: Object<'a>,
    live: Object<'a>,
    application: Option<Application<'a>>,
) -> Option<Delivery> {
    let (options, of_live) = (SyncOptions::of(application, manifest), SyncOptions::of(None, live));
    let forces = options.forces() || of_live.forces();
    if options.replace().or(of_live.replace()).is_some() {
        // To delete one of these would delete all that is in it.
        let is_spared = manifest.is(Kind::CRD) || manifest.is(Kind::NAMESPACE);
        return Some(if forces && !is_spared {
            Delivery::Recreated(Tool::ArgoCd)
        } else {
            Delivery::Replaced
        });
    }
    // kubectl forces only a client-side apply.
    (forces && !options.applies_server_side())
        .then_some(Delivery::Forced { tool: Tool::ArgoCd, with_all_others: false })
}

fn by_flux(manifest: Object, live: Object, deployer: Option<Object>) -> Option<Delivery> {
    let tool = Tool::FluxKustomize;
    let says = |object: Object, key, value: &str| {
        let fields = [object.label(key), object.annotation(key)];
        fields.iter().any(|field| field.str().is_some_and(|text| text.eq_ignore_ascii_case(value)))
    };
    let either_says = |key, value| says(manifest, key, value) || says(live, key, value);
    if either_says(flux::RECONCILE, "disabled")
        || either_says(flux::SSA, "Ignore")
        || says(manifest, flux::SSA, "IfNotPresent")
    {
        return Some(Delivery::Skipped(tool));
    }
    let is_chosen = either_says(FLUX_FORCE, "enabled");
    (is_chosen || deployer.is_some_and(|deployer| deployer.at("spec.force").is_true()))
        .then_some(Delivery::Forced { tool, with_all_others: !is_chosen })
}
