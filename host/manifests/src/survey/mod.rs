//! A repository, as the units that are deployed from it.
//!
//! A unit is rendered only when it is asked for, or to find the deployers in it.

mod change;
mod follow;
mod found;
mod in_use;
mod reader;
mod unit;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use crate::deploy::Catalog;
use crate::render::Renderer;
use crate::repository::Repository;
use crate::{Input, Options, discover, normalise};
pub use change::{Change, Lead, Revisions};
use in_use::in_use;
use reader::Reader;
use unit::Unit;

pub struct Survey {
    reader: Reader,
    /// Those that were found, in order of path, and then those that deployers led to.
    units: Vec<Unit>,
    by_key: HashMap<follow::Key, usize>,
    catalog: Catalog,
    uncatalogued: Vec<usize>,
    /// The files and folders that the user named.
    named: HashSet<PathBuf>,
    /// What could not be searched.
    rest: Input,
}

impl Survey {
    pub fn of(paths: &[PathBuf], options: Options) -> Result<Self> {
        let renderer = Arc::new(Renderer::new(options.fetch));
        Self::with(paths, options, renderer)
    }

    fn with(paths: &[PathBuf], options: Options, renderer: Arc<Renderer>) -> Result<Self> {
        let reader = Reader::new(Repository::around(paths, options)?, renderer);
        let mut rest = Input::default();
        let units = found::units(discover::search(paths, &reader.repository, &mut rest), &reader);
        let read = (0..units.len()).filter(|number| units[*number].output.is_some()).collect();
        let (by_key, catalog, uncatalogued) = Default::default();
        let named = paths.iter().map(|path| normalise(&reader.repository.here.join(path))).collect();
        let mut survey = Self { reader, units, by_key, catalog, uncatalogued, named, rest };
        survey.follow(read);
        Ok(survey)
    }

    /// Every object that is deployed, or that nothing in the repository deploys.
    pub fn read(mut self) -> Input {
        self.read_where(&|_| true)
    }

    fn read_where(&mut self, is_wanted: &dyn Fn(&Unit) -> bool) -> Input {
        loop {
            let mut wanted = in_use(&self.units);
            wanted.retain(|number| is_wanted(&self.units[*number]));
            let rendered = self.render(
                wanted.iter().copied().filter(|number| self.units[*number].output.is_none()).collect(),
            );
            if rendered.is_empty() {
                return self.gather(wanted);
            }
            // A packaged chart shows its deployers only now.
            self.follow(rendered);
        }
    }

    fn gather(&self, mut numbers: Vec<usize>) -> Input {
        // The resolver takes objects that are next to each other here for neighbours.
        let scope = |unit: &'_ Unit| unit.target.as_ref().map_or(&unit.path, |target| &target.scope).clone();
        if numbers.iter().any(|number| self.units[*number].target.is_some()) {
            numbers.sort_by_cached_key(|number| scope(&self.units[*number]));
        }
        let mut input = Input::default();
        input.add(&self.rest);
        numbers
            .iter()
            .filter_map(|number| self.units[*number].output.as_ref())
            .for_each(|output| input.add(output));
        input.without_repeats()
    }

    fn render_where(&mut self, is_wanted: impl Fn(&Unit) -> bool + Sync) -> Vec<usize> {
        let is_wanted =
            |number: &usize| self.units[*number].output.is_none() && is_wanted(&self.units[*number]);
        self.render((0..self.units.len()).into_par_iter().filter(is_wanted).collect())
    }

    fn render(&mut self, numbers: Vec<usize>) -> Vec<usize> {
        let progress = self.reader.repository.options.progress.as_deref();
        let jobs = |number: &usize| self.units[*number].jobs().count();
        progress.inspect(|progress| progress.expect(numbers.iter().map(jobs).sum()));
        let render = |number: &usize| {
            let output = self.units[*number].render(&self.reader);
            progress.inspect(|progress| progress.advance(jobs(number)));
            output
        };
        let outputs: Vec<_> = numbers.par_iter().with_max_len(1).map(render).collect();
        numbers
            .iter()
            .zip(outputs)
            .for_each(|(number, output)| self.units[*number].output = Some(Arc::new(output)));
        numbers
    }
}
