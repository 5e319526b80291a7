//! What a prediction had to assume.

use super::delivery::Delivery;
use super::managers::{Managers, Method};
use crate::api::drift::Caveat;
use crate::model::Object;
use crate::model::deployer::Tool;
use crate::schema::Schema;
use crate::wording::quoted_list;

pub(crate) const AMBIGUOUS_MANAGER: &str = "ambiguous-manager";
pub(crate) const NO_MANAGED_FIELDS: &str = "no-managed-fields";

/// The assumptions about who applies, and how. `is_named` says whether the caller chose a manager.
pub(crate) fn about_managers(managers: &Managers, is_named: bool) -> Option<Caveat> {
    let name = managers.name.as_deref().unwrap_or_default();
    let appliers = quoted_list(&managers.appliers);
    let client_side = managers.others.iter().find(|other| other.applies_client_side());
    let (code, message) = match managers.method {
        Method::Replace => (
            "whole-object",
            "the manifest was read from a cluster, so it is taken to replace the whole object".to_owned(),
        ),
        _ if !is_named && managers.appliers.len() > 1 => (
            AMBIGUOUS_MANAGER,
            format!(
                "{appliers} have each applied this object; assuming `{name}`, which owns most of it; \
                 choose with `--field-manager`"
            ),
        ),
        Method::ClientSide => (
            "client-side-apply",
            "the object is applied client-side, so removals are computed from its last-applied annotation"
                .to_owned(),
        ),
        Method::Unknown if !managers.is_recorded() => (
            NO_MANAGED_FIELDS,
            "the live object has no `managedFields`, so the fields that an apply would remove are not known; \
             save it with `kubectl get --show-managed-fields`"
                .to_owned(),
        ),
        Method::ServerSide if managers.previous.is_some() => return None,
        Method::ServerSide if let Some(other) = client_side => (
            "first-apply",
            format!(
                "`{}` applied this object client-side and still owns its fields, so a first \
                 server-side apply by `{name}` removes nothing unless its tool migrates them; to see \
                 what would be removed, use `--field-manager {0}`",
                other.name
            ),
        ),
        Method::ServerSide if !managers.appliers.is_empty() => (
            "first-apply",
            format!("`{name}` has never applied this object, so it would remove nothing; it is applied by {appliers}"),
        ),
        Method::ServerSide | Method::Unknown => (
            "first-apply",
            "no manager has applied this object, so an apply would remove nothing; a tool that keeps its own \
             history, such as Helm, may remove more"
                .to_owned(),
        ),
    };
    Some(Caveat { code: code.to_owned(), message })
}

/// Says so if the deployer will not simply apply the manifest.
pub(super) fn about_delivery(delivery: Delivery) -> Option<Caveat> {
    let (code, message) = match delivery {
        Delivery::Applied | Delivery::OverOldHook(_) | Delivery::Forced { .. } => return None,
        Delivery::Replaced => (
            "replaced",
            "Argo CD syncs this with `Replace=true`, which keeps nothing that Git leaves out".to_owned(),
        ),
        Delivery::Recreated(tool) => (
            "recreated",
            format!("{tool} deletes and recreates this object; it is compared as if it were applied"),
        ),
        Delivery::Skipped(tool) => (
            "not-applied",
            format!("{tool} does not update this once it exists; it is compared as if it were applied"),
        ),
    };
    Some(Caveat { code: code.to_owned(), message })
}

pub(super) fn about_absent_hook(tool: Tool) -> Caveat {
    let message = format!("this hook is not in the cluster, which is normal: {tool} may delete it");
    Caveat { code: "absent-hook".to_owned(), message }
}

/// The assumptions about the kind.
pub(super) fn about_schema(manifest: Object, live: Object, schema: Schema) -> impl Iterator<Item = Caveat> {
    let (wanted, held) = (manifest.api_version(), live.api_version());
    let no_schema = matches!(schema, Schema::Inferred(_)).then(|| Caveat {
        code: "no-schema".to_owned(),
        message: format!(
            "there is no schema for {} in `{wanted}`, so a field that the server defaults may show as removed; \
             include its CRD",
            manifest.kind().name
        ),
    });
    let other_version = (wanted != held).then(|| Caveat {
        code: "other-version".to_owned(),
        message: format!(
            "the manifest is `{wanted}` but the live object is `{held}`, so their fields are assumed \
             to match; read the object as `{wanted}`"
        ),
    });
    no_schema.into_iter().chain(other_version)
}
