//! Reads the kubeconfig as kubectl does.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::{Result, anyhow};
use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig, KubeconfigError};

static CHOSEN: OnceLock<PathBuf> = OnceLock::new();

/// From now on every connection uses this file, whatever `KUBECONFIG` says.
pub fn choose_kubeconfig(path: &Path) {
    CHOSEN.get_or_init(|| path.to_owned());
}

/// What [`choose_kubeconfig`] was given.
pub fn chosen_kubeconfig() -> Option<&'static Path> {
    CHOSEN.get().map(PathBuf::as_path)
}

/// The settings of a context, and its name. With no kubeconfig, inside a pod, those of the pod.
pub(crate) async fn load(context: Option<&str>) -> Result<(kube::Config, Option<String>)> {
    let listed = env::var_os("KUBECONFIG").unwrap_or_default();
    let read = match chosen_kubeconfig() {
        Some(path) => Kubeconfig::read_from(path),
        None if listed.is_empty() => Kubeconfig::read(),
        None => merge(&Vec::from_iter(env::split_paths(&listed))),
    };
    // A kubeconfig that is asked for and broken must not be swapped for another cluster.
    let is_asked_for = context.is_some() || chosen_kubeconfig().is_some() || !listed.is_empty();
    let mut file = match read {
        Ok(file) => file,
        Err(error @ (KubeconfigError::FindPath | KubeconfigError::ReadConfig(..))) if !is_asked_for => {
            return Ok((kube::Config::incluster().map_err(|_| explain(error))?, None));
        }
        Err(error) => return Err(explain(error)),
    };
    fill_in(&mut file);
    let context = context.map(str::to_owned).or(file.current_context.clone());
    let options = KubeConfigOptions { context: context.clone(), ..Default::default() };
    let mut config = kube::Config::from_custom_kubeconfig(file, &options).await.map_err(explain)?;
    prefer_token_file(&mut config.auth_info);
    Ok((config, context))
}

/// A file that is not there is passed over, unless all are missing.
fn merge(paths: &[PathBuf]) -> Result<Kubeconfig, KubeconfigError> {
    let has_any = paths.iter().any(|path| path.exists());
    paths.iter().filter(|path| path.exists() || !has_any).try_fold(Kubeconfig::default(), |merged, path| {
        let mut next = Kubeconfig::read_from(path)?;
        next.current_context.take_if(|name| name.is_empty());
        merged.merge(next)
    })
}

/// To kubectl an empty string is no value, and a server needs no scheme.
fn fill_in(file: &mut Kubeconfig) {
    file.current_context.take_if(|name| name.is_empty());
    for context in file.contexts.iter_mut().filter_map(|named| named.context.as_mut()) {
        context.namespace.take_if(|name| name.is_empty());
    }
    for cluster in file.clusters.iter_mut().filter_map(|named| named.cluster.as_mut()) {
        cluster.certificate_authority.take_if(|path| path.is_empty());
        cluster.certificate_authority_data.take_if(|data| data.is_empty());
        let has_tls = cluster.certificate_authority.is_some()
            || cluster.certificate_authority_data.is_some()
            || cluster.insecure_skip_tls_verify == Some(true);
        if let Some(server) = cluster.server.as_mut().filter(|server| has_tls && !server.contains("://")) {
            server.insert_str(0, "https://");
        }
    }
}

/// The library reads the file again as it changes, but would send a final newline as part of the token.
fn prefer_token_file(user: &mut AuthInfo) {
    let Some(text) = user.token_file.as_ref().and_then(|path| fs::read_to_string(path).ok()) else { return };
    user.token = (text.trim() != text).then(|| text.trim().to_owned().into());
}

fn explain(error: KubeconfigError) -> anyhow::Error {
    match error {
        KubeconfigError::LoadContext(name) => anyhow!("the kubeconfig has no context `{name}`"),
        KubeconfigError::CurrentContextNotSet => {
            anyhow!("the kubeconfig has no current context; pass --context")
        }
        KubeconfigError::ReadConfig(cause, path) => {
            anyhow!("cannot read the kubeconfig {}: {cause}; set KUBECONFIG", path.display())
        }
        // The parser quotes the lines around the fault, which may hold credentials.
        KubeconfigError::Parse(_) => {
            anyhow!("the kubeconfig is not valid; `kubectl config view` shows where")
        }
        other => anyhow!("cannot use the kubeconfig: {other}"),
    }
}
