//! The tools that send manifests to a cluster.

use std::fmt;

use super::Object;
use super::argocd::Application;

pub const FLUX_HELM_GROUP: &str = "helm.toolkit.fluxcd.io";
pub const FLUX_KUSTOMIZE_GROUP: &str = "kustomize.toolkit.fluxcd.io";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    ArgoCd,
    FluxHelm,
    FluxKustomize,
    Helm,
    Kubectl,
}

impl Tool {
    /// The tool that writes under this name in `managedFields`.
    pub fn of_manager(name: &str) -> Option<Self> {
        match name {
            "argocd-controller" | "argocd-application-controller" => Some(Self::ArgoCd),
            "helm-controller" => Some(Self::FluxHelm),
            "kustomize-controller" => Some(Self::FluxKustomize),
            "helm" => Some(Self::Helm),
            _ => name.starts_with("kubectl").then_some(Self::Kubectl),
        }
    }

    /// The tool that carries out an Application, HelmRelease or Flux Kustomization.
    pub fn of_deployer(deployer: Object) -> Option<Self> {
        match deployer.kind().group {
            FLUX_HELM_GROUP => Some(Self::FluxHelm),
            FLUX_KUSTOMIZE_GROUP => Some(Self::FluxKustomize),
            _ => Application::KINDS.contains(&deployer.kind()).then_some(Self::ArgoCd),
        }
    }

    /// Whether it installs and upgrades with Helm's own code.
    pub fn runs_helm(self) -> bool {
        matches!(self, Self::Helm | Self::FluxHelm)
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::ArgoCd => "Argo CD",
            Self::FluxHelm | Self::FluxKustomize => "Flux",
            Self::Helm => "Helm",
            Self::Kubectl => "kubectl",
        })
    }
}
