//! The settings of `deploy`, and the sizes that follow from them.

use crate::api::{InvalidInput, Setting};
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
}

pub(super) struct Options<'a> {
    pub percentage: u32,
    pub router: Router,
    pub baseline: bool,
    pub canary_replicas: Option<u32>,
    pub smi_version: Option<&'a str>,
}

impl<'a> Options<'a> {
    pub fn parse(settings: &'a [Setting]) -> Result<Self, InvalidInput> {
        let router = match value_of(settings, "router") {
            None | Some("pods") => Router::Pods,
            Some("smi") => Router::Smi,
            Some("gateway") => Router::Gateway,
            Some(other) => {
                return refuse(&format!("`{other}` is not a router: give `pods`, `smi` or `gateway`"));
            }
        };
        let baseline = match value_of(settings, "baseline") {
            None | Some("false") => false,
            Some("true") => true,
            Some(other) => return refuse(&format!("baseline must be `true` or `false`, not `{other}`")),
        };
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

fn refuse<T>(message: &str) -> Result<T, InvalidInput> {
    Err(InvalidInput::new(message))
}
