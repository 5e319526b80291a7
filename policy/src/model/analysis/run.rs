//! A call together with every template that it brings in.

use std::collections::BTreeSet;

use super::{Arguments, Call, TemplateRef};
use crate::model::{Node, Object};

/// What the controller merges into one AnalysisRun.
#[derive(Debug)]
pub struct Run<'a> {
    pub call: Call<'a>,
    /// Each template once, after the `templateName` in the call that leads to it.
    pub templates: Vec<(Node<'a>, Object<'a>)>,
    /// Whether every template was given.
    pub complete: bool,
}

impl<'a> Run<'a> {
    /// Follows the call through nested templates, which may form a cycle.
    pub fn resolve(call: Call<'a>, find: &dyn Fn(TemplateRef<'a>) -> Option<Object<'a>>) -> Self {
        let mut run = Self { call, templates: Vec::new(), complete: true };
        let mut seen = BTreeSet::new();
        for named in call.templates() {
            let mut pending = vec![named];
            while let Some(reference) = pending.pop() {
                match find(reference) {
                    Some(template) if seen.insert(template.number()) => {
                        run.templates.push((named.name(), template));
                        pending.extend(TemplateRef::listed_in(template.spec()));
                    }
                    Some(_) => {}
                    None => run.complete = false,
                }
            }
        }
        run
    }

    /// The items of one list, such as `metrics` or `args`, from all templates. Each comes after the
    /// `templateName` that leads to it.
    pub fn merged(&self, list: &'a str) -> Vec<(Node<'a>, Node<'a>)> {
        let items = |&(via, template): &(_, Object<'a>)| {
            template.spec().get(list).items().map(move |item| (via, item))
        };
        self.templates.iter().flat_map(items).collect()
    }

    /// The entries of `dryRun` or `measurementRetention`, the templates' and then the call's.
    pub fn metric_patterns(&self, list: &'a str) -> Vec<Node<'a>> {
        let entries = self.merged(list).into_iter().map(|(_, entry)| entry);
        entries.chain(self.call.options().get(list).items()).map(|entry| entry.get("metricName")).collect()
    }

    /// The arguments whose values are plain from the manifests.
    pub fn arguments(&self) -> Arguments<'a> {
        let defaults =
            self.merged("args").into_iter().map(|(_, arg)| arg).filter(|arg| arg.get("value").exists());
        Arguments::from_args(defaults.chain(self.call.args()))
    }
}
