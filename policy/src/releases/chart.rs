//! Which release each version of the `argo-rollouts` Helm chart installs.

use super::ArgoVersion;
use super::version::{NEWEST_PATCH, numbers};

/// A row is the first and the last chart of a run of patches, and their `appVersion`, oldest first. The
/// facts are from the history of `charts/argo-rollouts/Chart.yaml` in argoproj/argo-helm.
const TABLE: &str = include_str!("charts.tsv");

struct Charts {
    first: &'static str,
    last: &'static str,
    release: ArgoVersion,
}

fn rows() -> impl DoubleEndedIterator<Item = Charts> {
    TABLE.lines().filter_map(|line| {
        let mut columns = line.split('\t');
        let (first, last) = (columns.next()?, columns.next()?);
        Some(Charts { first, last, release: ArgoVersion::first(&numbers(columns.next()?)?) })
    })
}

/// The version in `chart-2.21.0`, or in `argo-rollouts-2.21.0` as `helm list` prints it.
pub(crate) fn named_by(text: &str) -> Option<&str> {
    text.strip_prefix("chart-").or(text.strip_prefix("argo-rollouts-"))
}

/// The release that a chart installs. `2.21` stands for its newest patch.
pub(super) fn release_of(chart: &str) -> Result<ArgoVersion, String> {
    let wanted = numbers(chart);
    let holds = |row: &Charts| match wanted {
        Some([major, minor, NEWEST_PATCH]) => {
            numbers(row.first).is_some_and(|row| row[..2] == [major, minor])
        }
        _ => (numbers(row.first)..=numbers(row.last)).contains(&wanted),
    };
    rows().rfind(holds).map(|row| row.release).ok_or_else(|| {
        let newest = rows().next_back().map_or("", |row| row.last);
        format!(
            "`{chart}` is not among the argo-rollouts Helm charts up to {newest}; give its `appVersion`, \
             which `helm show chart` prints"
        )
    })
}

/// The first chart that installs this release or a later one.
pub(crate) fn first_with(release: ArgoVersion) -> Option<&'static str> {
    rows().find(|row| row.release >= release).map(|row| row.first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_read_and_in_order() {
        assert_eq!(rows().count(), TABLE.lines().count());
        assert!(
            rows().flat_map(|row| [row.first, row.last]).map(|chart| numbers(chart).unwrap()).is_sorted()
        );
        assert!(rows().map(|row| row.release).is_sorted());
    }

    #[test]
    fn a_chart_gives_its_own_release() {
        let release = |chart| release_of(chart).map(ArgoVersion::in_full).ok();
        for (chart, installs) in
            [("2.21.0", "1.3.0"), ("2.21.2", "1.3.1"), ("2.34.3", "1.6.6"), ("2.39", "1.8.3")]
        {
            assert_eq!(release(chart).as_deref(), Some(installs), "{chart}");
        }
        for unknown in ["2.3.43", "2.99.0", "2", "", "latest"] {
            assert_eq!(release(unknown), None, "{unknown}");
        }
    }

    #[test]
    fn a_release_names_the_chart_that_brought_it() {
        assert_eq!(first_with(ArgoVersion(1, 4, 0)), Some("2.22.0"));
        assert_eq!(first_with(ArgoVersion(1, 99, 0)), None);
    }
}
