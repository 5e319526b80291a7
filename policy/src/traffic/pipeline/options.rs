//! The settings of `deploy`, and the sizes that follow from them.

use crate::api::{InvalidInput, Setting};
use crate::model::{Kind, Object};
use crate::settings::value_of;
use crate::traffic::number::{self, LARGEST};
use crate::traffic::split::Total;

/// What divides the traffic.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Router {
    /// Nothing: the Services select the pods of every version.
    Pods,
    Smi,
    Gateway,
    Istio,
}

impl Router {
    /// The one that obeys this route.
    pub fn of(route: Object) -> Self {
        match route.kind() {
            Kind::TRAFFIC_SPLIT => Self::Smi,
            Kind::VIRTUAL_SERVICE => Self::Istio,
            _ => Self::Gateway,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Pods => "pods",
            Self::Smi => "smi",
            Self::Gateway => "gateway",
            Self::Istio => "istio",
        }
    }
}

pub(super) struct Options<'a> {
    pub percentage: u32,
    pub router: Router,
    pub baseline: bool,
    pub canary_replicas: Option<u32>,
    pub smi_version: Option<&'a str>,
    /// The versions of TrafficSplit that the cluster serves, if that is known.
    pub served_splits: Option<Vec<&'a str>>,
}

impl<'a> Options<'a> {
    /// `in_use` is the router of a canary that is under way.
    pub fn parse(settings: &'a [Setting], in_use: Option<Router>) -> Result<Self, InvalidInput> {
        let router = match value_of(settings, "router") {
            None => in_use.unwrap_or(Router::Pods),
            Some("pods") => Router::Pods,
            Some("smi") => Router::Smi,
            Some("gateway") => Router::Gateway,
            Some("istio") => Router::Istio,
            Some(other) => {
                return refuse(&format!(
                    "`{other}` is not a router: give `pods`, `smi`, `gateway` or `istio`"
                ));
            }
        };
        let baseline = is_set(settings, "baseline")?;
        let canary_replicas = number::setting(settings, "canary-replicas", LARGEST)?;
        match number::setting(settings, "percentage", 100)? {
            None => refuse("`deploy` needs a percentage"),
            Some(0) if router == Router::Pods => {
                refuse("with no router any canary pod takes traffic, so the percentage cannot be 0")
            }
            Some(51..) if baseline => {
                refuse("the baseline takes as much as the canary, so the percentage cannot pass 50")
            }
            Some(_) if canary_replicas == Some(0) => refuse("a canary needs at least one replica"),
            Some(percentage) => Ok(Self {
                percentage,
                router,
                baseline,
                canary_replicas,
                smi_version: value_of(settings, "smi-version"),
                served_splits: value_of(settings, "served-splits")
                    .map(|all| all.split(',').filter(|version| *version != "none").collect()),
            }),
        }
    }

    /// The canary's pods beside `stable` pods: at least one, and no more than the release will end with.
    pub fn canary_pods(&self, stable: u32) -> u32 {
        let pods = match self.router {
            Router::Pods => self.nearest_ratio(stable),
            _ => Total::PERCENT.pods_for(self.percentage, stable),
        };
        self.canary_replicas.unwrap_or(pods.min(stable).max(1))
    }

    /// The share of traffic that so many canary pods really get.
    pub fn canary_percent(&self, canary: u32, stable: u32) -> f64 {
        match self.router {
            Router::Pods => {
                100.0 * f64::from(canary)
                    / (f64::from(stable) + f64::from(self.variants()) * f64::from(canary))
            }
            _ => self.percentage.into(),
        }
    }

    /// The percentage that stays with the stable pods under a router.
    pub fn stable_percentage(&self) -> u32 {
        100 - self.variants() * self.percentage
    }

    fn variants(&self) -> u32 {
        1 + u32::from(self.baseline)
    }

    fn nearest_ratio(&self, stable: u32) -> u32 {
        let exact =
            (u64::from(stable) * u64::from(self.percentage)).checked_div(self.stable_percentage().into());
        let fewer = exact.map_or(stable, |pods| pods.min(stable.into()) as u32);
        let miss = |pods| (self.canary_percent(pods, stable) - f64::from(self.percentage)).abs();
        if miss(fewer + 1) < miss(fewer) { fewer + 1 } else { fewer }
    }
}

pub(super) fn is_set(settings: &[Setting], name: &str) -> Result<bool, InvalidInput> {
    match value_of(settings, name) {
        None | Some("false") => Ok(false),
        Some("true") => Ok(true),
        Some(other) => refuse(&format!("{name} must be `true` or `false`, not `{other}`")),
    }
}

fn refuse<T>(message: &str) -> Result<T, InvalidInput> {
    Err(InvalidInput::new(message))
}
