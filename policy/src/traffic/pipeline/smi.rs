//! Divides a Service's traffic with a TrafficSplit.

use serde_json::{Value, json};

use super::actions::{Actions, Turn};
use super::options::Options;
use super::variant::{Maker, Variant};
use crate::api::InvalidInput;
use crate::model::{Kind, Object};

const NEWEST_VERSION: &str = "v1alpha4";

pub(super) fn split(
    root: Object,
    variants: &[Variant],
    maker: &Maker,
    options: &Options,
    actions: &mut Actions,
) -> Result<(), InvalidInput> {
    let namespace = maker.workload.namespace;
    let mut theirs = maker.inventory.splits_by_service.get(root.name()).iter();
    if let Some(rival) = theirs.find(|split| split.namespace().may_be(namespace)) {
        let message =
            format!("this already splits {root}, and a mesh obeys only one TrafficSplit for a Service");
        return Err(InvalidInput::at(rival.at("spec.service"), message));
    }

    // A TrafficSplit may not have its own root as a backend.
    let stable = format!("{}-stable", root.name());
    let service = maker.service(&stable, root, root.at("spec.selector").to_value())?;
    actions.apply(Turn::Services, &service, "selects the stable pods");

    let name = Variant::Canary.of(root.name());
    let live = maker.inventory.find_live(Kind::TRAFFIC_SPLIT, namespace, &name);
    let version = version(live.or(maker.inventory.some_split), options)?;
    let others = variants.iter().map(|variant| (variant.of(root.name()), options.percentage));
    let backends = [(stable, options.stable_percentage())].into_iter().chain(others);
    let backends: Value =
        backends.map(|(service, weight)| json!({"service": service, "weight": weight})).collect();
    let split = maker.object(
        Kind::TRAFFIC_SPLIT,
        version,
        &name,
        json!({"service": root.name(), "backends": backends}),
    )?;
    actions.apply(Turn::Routes, &split, format!("sends {}% to the canary", options.percentage));
    Ok(())
}

fn version<'a>(live: Option<Object<'a>>, options: &Options<'a>) -> Result<&'a str, InvalidInput> {
    let served = options.served_splits.as_deref();
    let in_use = live.and_then(|split| Some(split.api_version().split_once('/')?.1));
    let newest = served.into_iter().flatten().copied().max();
    let version = options.smi_version.or(in_use).or(newest).unwrap_or(NEWEST_VERSION);
    match served {
        Some([]) => Err(InvalidInput::new("the cluster serves no TrafficSplit: choose another router")),
        Some(served) if !served.contains(&version) => Err(InvalidInput::new(format!(
            "the cluster does not serve TrafficSplit {version}: set smi-version to {}",
            served.join(" or ")
        ))),
        _ => Ok(version),
    }
}
