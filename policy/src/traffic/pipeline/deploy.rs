//! Starts a canary, or changes its size.

use super::actions::{Actions, Turn};
use super::finish::{apply_other, remove_leftovers};
use super::inventory::{Inventory, Shelves, set};
use super::options::{Options, Router};
use super::routes::{self, Division};
use super::smi;
use super::variant::{Maker, Variant};
use super::workload::{Workload, pod_labels};
use crate::api::InvalidInput;
use crate::api::traffic::Outcome;
use crate::model::{Kind, Object};
use crate::traffic::number::count;
use crate::wording::{counted, quoted_list};

pub(super) fn deploy<'a>(
    workloads: &[Workload<'a>],
    inventory: &Inventory<'a>,
    options: &Options,
    actions: &mut Actions,
) -> Result<Vec<Outcome>, InvalidInput> {
    let variants = if options.baseline { &Variant::ALL[..] } else { &[Variant::Canary] };
    let (mut outcomes, mut divided) = (Vec::new(), Shelves::default());
    for workload in workloads {
        let Some(live) = workload.live else {
            let deployment = workload.promoted(actions)?;
            actions.roll_out(&deployment, "the first version, which is stable from the start");
            actions.note(format!(
                "{} is not live, so it is deployed whole and takes all traffic",
                workload.manifest
            ));
            outcomes.push(workload.outcome(workload.replicas));
            continue;
        };
        let maker = Maker { workload, inventory };
        outcomes.push(start_pods(live, variants, &maker, options, actions)?);
        for root in services_to_divide(&maker, options)? {
            if divided.holds(root) {
                let message =
                    "this selects the pods of two Deployments, so a router cannot divide its traffic";
                return Err(InvalidInput::at(root.at("spec.selector"), message));
            }
            divided.add(root.name(), root);
            divide(root, variants, &maker, options, actions)?;
        }
    }
    let division = Division { services: &divided, variants, options };
    routes::rewrite_routes(inventory, Some(&division), actions)?;
    apply_new_objects(workloads, inventory, actions);
    remove_leftovers(workloads, inventory, actions);
    Ok(outcomes)
}

fn start_pods(
    live: Object,
    variants: &[Variant],
    maker: &Maker,
    options: &Options,
    actions: &mut Actions,
) -> Result<Outcome, InvalidInput> {
    let workload = maker.workload;
    if workload.replicas == 0 {
        let message =
            "the live Deployment has no replicas to take the rest of the traffic: scale it up, or promote";
        return Err(InvalidInput::at(live.at("spec.replicas"), message));
    }
    let pods = options.canary_pods(workload.replicas);
    for &variant in variants {
        let (source, mut labels) = match variant {
            Variant::Canary => (workload.manifest, workload.new_labels()?),
            Variant::Baseline => (live, pod_labels(live)),
        };
        let name = variant.of(workload.name());
        let changed =
            if options.router == Router::Pods { Vec::new() } else { maker.hide(variant, &mut labels) };
        if !changed.is_empty() {
            let keys = quoted_list(changed);
            actions.note(format!("the pods of `{name}` differ from stable in {keys}: check any NetworkPolicy that selects by it"));
        }
        // Pods that still have the traffic of a larger percentage stay until the routes have changed.
        let running = maker.inventory.find_live(Kind::DEPLOYMENT, workload.namespace, &name);
        let running = running.map_or(Ok(None), |running| count(running.at("spec.replicas")))?.unwrap_or(0);
        let first = if options.router == Router::Pods { pods } else { pods.max(running) };
        let mut deployment = maker.deployment(variant, source, labels, first)?;
        actions.roll_out(&deployment, format!("the {}, with {}", variant.word(), counted(first, "pod")));
        if first > pods {
            set(&mut deployment, &["spec", "replicas"], pods);
            actions.apply(
                Turn::RemoveWorkloads,
                &deployment,
                format!("down to {} now that it has less traffic", counted(pods, "pod")),
            );
        }
    }

    let canary_percent = options.canary_percent(pods, workload.replicas);
    if (canary_percent - f64::from(options.percentage)).abs() >= 0.5 {
        actions.note(format!(
            "{} beside {} stable cannot take exactly {}%; a router can give any share",
            counted(pods, "canary pod"),
            workload.replicas,
            options.percentage
        ));
    }
    let baseline_replicas = if options.baseline { pods } else { 0 };
    Ok(Outcome {
        canary_replicas: pods,
        baseline_replicas,
        canary_percent,
        ..workload.outcome(workload.replicas)
    })
}

/// The Services that have routes of the router; if none has, all of them.
fn services_to_divide<'a>(maker: &Maker<'_, 'a>, options: &Options) -> Result<Vec<Object<'a>>, InvalidInput> {
    let services = &maker.workload.services;
    let routed: Vec<_> = services
        .iter()
        .copied()
        .filter(|service| routes::has_route(*service, options.router, maker.inventory))
        .collect();
    match options.router {
        Router::Pods => Ok(Vec::new()),
        _ if services.is_empty() => Err(InvalidInput::at(
            maker.workload.manifest.at("spec.template.metadata.labels"),
            "no Service selects the live pods, so a router has no traffic to divide",
        )),
        _ if !routed.is_empty() => Ok(routed),
        _ => Ok(services.clone()),
    }
}

fn divide<'a>(
    root: Object<'a>,
    variants: &[Variant],
    maker: &Maker<'_, 'a>,
    options: &Options,
    actions: &mut Actions,
) -> Result<(), InvalidInput> {
    for &variant in variants {
        let service = maker.variant_service(variant, root)?;
        actions.apply(Turn::Services, &service, format!("selects the {} pods", variant.word()));
    }
    match options.router {
        Router::Smi => smi::split(root, variants, maker, options, actions),
        _ if routes::has_route(root, options.router, maker.inventory) => Ok(()),
        _ => routes::add_mesh_routes(
            root,
            maker,
            &Division { services: &Shelves::default(), variants, options },
            actions,
        ),
    }
}

/// The canary may need objects that are new. A change to one that is live would reach stable too.
fn apply_new_objects(workloads: &[Workload], inventory: &Inventory, actions: &mut Actions) {
    let (mut held, mut future) = (Vec::new(), Shelves::default());
    for &service in workloads.iter().flat_map(|workload| &workload.future_services) {
        future.add(service.name(), service);
    }
    for &manifest in inventory.manifests.iter().filter(|manifest| !manifest.is(Kind::DEPLOYMENT)) {
        let is_live = inventory.live_version(manifest).is_some() && !manifest.is_secret();
        if is_live || future.holds(manifest) {
            held.push(format!("{}/{}", manifest.kind().name, manifest.name()));
        } else if !actions.applies(manifest) {
            apply_other(manifest, None, actions);
        }
    }
    if !held.is_empty() {
        actions.note(format!("any change to {} waits for `promote`", quoted_list(held)));
    }
}
