//! Charts that live in a registry or a chart repository.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::json::{items, scalar_text};
use crate::render::on_one_line;
use crate::render::process::{Failure, output_of};
use crate::repository::{Repository, Url};
use crate::skip::{MAP, MAP_OR_FETCH, Obstacle};

/// The folder that `[sources]` gives for a chart, or else the one that `--fetch` downloads it to.
pub fn chart_elsewhere(
    repository: &Repository,
    address: &str,
    chart: &str,
    version: &str,
) -> Result<PathBuf, Obstacle> {
    let url = Url::new(&format!("{}/{chart}", Url::new(address)));
    let is_chart = |folder: &PathBuf| folder.join("Chart.yaml").is_file();
    let mapped: Vec<_> =
        [&url, &Url::new(address)].into_iter().filter_map(|url| repository.mapped(url)).collect();
    if let Some(folder) = mapped.iter().find(|folder| is_chart(folder)).or(mapped.first()) {
        return repository
            .file(&folder.join("Chart.yaml"))
            .map(|_| folder.clone())
            .map_err(|why| Obstacle::out_of_reach(why, MAP));
    }
    let pulled = repository.download(&format!("{address} {chart} {version}"), |folder| {
        pull(address, chart, version, folder).map_err(|failure| match failure {
            Failure::NotInstalled => "helm is not on PATH".to_owned(),
            Failure::Stopped(why) | Failure::Said(why) => {
                on_one_line(&why.replace(address, &Url::new(address).to_string()))
            }
        })
    });
    match pulled {
        None => {
            Err(Obstacle::out_of_reach(format!("the chart {url} is not in this repository"), MAP_OR_FETCH))
        }
        Some(Err(why)) => Err(Obstacle::out_of_reach(format!("cannot fetch the chart {url}: {why}"), MAP)),
        Some(Ok(folder)) => {
            let unpacked = repository.contents(&folder, Some(1)).into_iter().find(is_chart);
            unpacked.ok_or_else(|| Obstacle::out_of_reach(format!("{url} is not a chart"), MAP))
        }
    }
}

fn pull(address: &str, chart: &str, version: &str, folder: &Path) -> Result<(), Failure> {
    let mut command = Command::new("helm");
    command.current_dir(folder).args(["pull", "--untar"]);
    command.args((!version.is_empty()).then(|| format!("--version={version}")));
    let address = address.trim_end_matches('/');
    let is_web = address.starts_with("https://") || address.starts_with("http://");
    let reference = match known_as(address) {
        // Helm has the credentials of a repository only under its name.
        Some(name) => {
            output_of(Command::new("helm").args(["repo", "update", "--", &name]))?;
            format!("{name}/{chart}")
        }
        None if is_web && !chart.contains(['/', ':']) => {
            command.arg(format!("--repo={address}"));
            chart.to_owned()
        }
        // Any other scheme would start one of the user's Helm plugins.
        None if address.trim_start_matches("oci://").contains("://") => {
            return Err(Failure::Stopped("only http, https and oci addresses are fetched".to_owned()));
        }
        None => format!("oci://{}/{chart}", address.trim_start_matches("oci://")),
    };
    output_of(command.args(["--", &reference])).map(drop)
}

/// The name that `helm repo add` gave an address. A dependency may give that name instead.
fn known_as(address: &str) -> Option<String> {
    let listed = output_of(Command::new("helm").args(["repo", "list", "--output=json"])).ok()?;
    let listed: Value = serde_json::from_str(&listed).ok()?;
    let alias = address.strip_prefix('@').or(address.strip_prefix("alias:"));
    let is_it = |entry: &&Value| {
        alias == entry["name"].as_str() || scalar_text(&entry["url"]).trim_end_matches('/') == address
    };
    items(&listed).iter().find(is_it).map(|entry| scalar_text(&entry["name"]))
}
