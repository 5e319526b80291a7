//! Canaries that a pipeline runs with plain Deployments and no controller.
//!
//! The stable Deployment is untouched until promotion. Everything that is added carries a label,
//! so each phase finds what earlier ones left from the cluster alone.

mod actions;
mod deploy;
mod finish;
mod inventory;
mod legs;
mod options;
mod routes;
mod smi;
mod status;
mod takeover;
mod variant;
mod workload;

use self::actions::Actions;
use self::inventory::Inventory;
use self::options::{Options, is_set};
use self::workload::Workload;
use crate::api::traffic::Procedure;
use crate::api::{InvalidInput, Setting};
use crate::model::{Kind, Object};

pub(super) fn procedure<'a>(
    phase: &str,
    manifests: &'a [Object<'a>],
    live: &'a [Object<'a>],
    settings: &[Setting],
) -> Result<Procedure, InvalidInput> {
    let inventory = Inventory::new(manifests, live);
    let deployments = manifests.iter().filter(|object| object.is(Kind::DEPLOYMENT));
    let workloads =
        deployments.map(|manifest| Workload::new(*manifest, &inventory)).collect::<Result<Vec<_>, _>>()?;
    if workloads.is_empty() {
        return Err(InvalidInput::new("the manifests have no Deployment"));
    }
    workloads.iter().try_for_each(|workload| takeover::refuse_other_tools(workload, &inventory))?;
    let mut actions = Actions::default();
    let outcomes = match phase {
        "deploy" => {
            let in_use = workloads.iter().find_map(|workload| status::routing(workload, &inventory));
            let options = Options::parse(settings, in_use.map(|(router, _)| router))?;
            deploy::deploy(&workloads, &inventory, &options, &mut actions)?
        }
        "status" => workloads.iter().map(|it| status::status(it, &inventory, &mut actions)).collect(),
        "promote" => {
            finish::promote(&workloads, &inventory, is_set(settings, "promote-unhealthy")?, &mut actions)?
        }
        "reject" => finish::reject(&workloads, &inventory, &mut actions)?,
        _ => {
            return Err(InvalidInput::new(format!(
                "`{phase}` is not a phase: give `deploy`, `status`, `promote` or `reject`"
            )));
        }
    };
    Ok(actions.into_procedure(outcomes))
}
