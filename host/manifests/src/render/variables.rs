//! Flux's `postBuild`.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use rollguard_deployers::substitute;
use sha2::{Digest, Sha256};

use super::UNKNOWN;
use crate::json::scalar_text;
use crate::syntax::yaml;
use crate::trace::Site;

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute: disabled";

#[derive(Debug, Default)]
pub struct Variables {
    pub values: BTreeMap<String, Site>,
    /// Whether a ConfigMap or Secret that is not in the repository may give more.
    pub is_partial: bool,
}

impl Variables {
    /// The output of kustomize with its variables filled in, and the names of those that are unknown.
    pub fn fill_in(&self, built: &str) -> Result<(String, BTreeSet<String>), String> {
        let unknown = RefCell::new(BTreeSet::<String>::new());
        let value =
            |name: &str| self.values.get(name).map(|site| scalar_text(site.value()).replace('\n', ""));
        let unset = |name: &str| {
            unknown.borrow_mut().extend(self.is_partial.then(|| name.to_owned()));
            if self.is_partial { UNKNOWN } else { "" }.to_owned()
        };
        let fill = |span: std::ops::Range<usize>| match &built[span] {
            document if document.lines().any(|line| line.trim() == OPT_OUT) => Ok(document.to_owned()),
            document => substitute(document, &value, &unset),
        };
        let documents = yaml::split(built).into_iter().map(fill).collect::<Result<Vec<_>, _>>()?;
        Ok((documents.join("---"), unknown.into_inner()))
    }

    pub fn hash_into(&self, hash: &mut Sha256) {
        let values: Vec<_> = self.values.iter().map(|(name, site)| (name, site.value())).collect();
        hash.update(format!("{values:?}{}", self.is_partial));
    }
}
