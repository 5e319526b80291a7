//! Small GitOps repositories.

use std::process::Command;

use crate::samples::rollout;
use crate::{Run, Sandbox, run};

pub const REPOSITORY: &str = "https://git.example.com/shop/gitops.git";

/// An Application. `source` is the rest of its source, and `more` the rest of its spec, in flow style.
pub fn application(name: &str, source: &str, more: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}, namespace: argocd}}\nspec:\n  \
         destination: {{name: in-cluster, namespace: {name}}}\n  source: {{repoURL: '{REPOSITORY}', {source}}}\n  {more}\n"
    )
}

/// A Flux Kustomization, with the rest of its spec.
pub fn flux_kustomization(name: &str, path: &str, more: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\nspec:\n  \
         path: {path}\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n  {more}\n"
    )
}

impl Sandbox {
    /// Adds the chart `checkout`. Its Rollout takes `weight`, which is 20, and `image`.
    pub fn with_chart(self, folder: &str) -> Self {
        let template = rollout("{{ .Values.weight }}").replace("checkout:1", "{{ .Values.image }}");
        self.write(&format!("{folder}/Chart.yaml"), "apiVersion: v2\nname: checkout\nversion: 1.0.0\n");
        self.write(&format!("{folder}/values.yaml"), "image: checkout:1\nweight: 20\n");
        self.write(&format!("{folder}/templates/rollout.yaml"), template);
        self
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.write(path, text.replace(old, new));
    }

    /// Runs git with `args`, which are split at spaces.
    #[track_caller]
    pub fn git(&self, args: &str) -> String {
        let mut git = Command::new("git");
        git.current_dir(self.path()).env("GIT_CONFIG_GLOBAL", "/dev/null");
        let run = run(
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(args.split(' ')),
            "",
        );
        assert_eq!(run.code, 0, "{run:#?}");
        run.stdout
    }

    /// Commits every file. The first call makes the repository, on the branch `main`.
    pub fn committed(self) -> Self {
        for args in ["init --quiet --initial-branch=main", "add --all", "commit --quiet --message=change"] {
            self.git(args);
        }
        self
    }

    /// Runs the binary with JSON output.
    pub fn json(&self, args: &str) -> Run {
        self.run(&format!("{args} --format json"))
    }
}

impl Run {
    /// Each error and warning, as `rule file:line`.
    #[track_caller]
    pub fn places(&self) -> Vec<String> {
        let place = |found: &serde_json::Value| {
            format!("{} {}:{}", found["rule"], found["file"], found["line"]).replace('"', "")
        };
        self.problems().iter().map(place).collect()
    }

    /// Each release, as `namespace/name by deployer`, and then its effect if it has one.
    #[track_caller]
    pub fn releases(&self) -> Vec<String> {
        let words = |release: &serde_json::Value| {
            let [namespace, name, by, effect] = ["/object/namespace", "/object/name", "/by/name", "/effect"]
                .map(|pointer| release.pointer(pointer).and_then(|text| text.as_str()).unwrap_or_default());
            let by = if by.is_empty() { String::new() } else { format!(" by {by}") };
            format!("{namespace}/{name}{by} {effect}").trim_matches(['/', ' ']).to_owned()
        };
        self.json()["releases"].as_array().unwrap().iter().map(words).collect()
    }

    /// Each skip, as `path: reason`.
    #[track_caller]
    pub fn skips(&self) -> Vec<String> {
        let words = |skip: &serde_json::Value| {
            format!("{}: {}", skip["path"].as_str().unwrap(), skip["reason"].as_str().unwrap())
        };
        self.json()["skipped"].as_array().unwrap().iter().map(words).collect()
    }

    /// Fails unless there is one skip, and it has these words.
    #[track_caller]
    pub fn assert_skips(&self, words: &str) {
        assert!(matches!(self.skips().as_slice(), [only] if only.contains(words)), "{words}: {self:#?}");
    }
}
