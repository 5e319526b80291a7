//! Go templates, with the functions that ApplicationSets commonly use.
//!
//! A function that is left out skips its generator. That is so for those that read the environment, the
//! network, a clock or random numbers, and for `set` and `unset`, since gotmpl's values cannot change.

mod arguments;
mod collections;
mod encodings;
mod logic;
mod meter;
mod strings;
mod values;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gotmpl::parse::Parser;
use gotmpl::{MissingKey, Template, TemplateError, Value};

use super::Repository;
use super::budget::{self, Budget, STEP};
use arguments::{Arguments, Function};
use meter::Meter;
pub(super) use values::{from_object, print};

const MAX_SOURCE: usize = 256 << 10;
/// gotmpl's parser recurses into each `else if`, and does not count that as depth.
const MAX_CHAINED: usize = 100;
const MAX_ITERATIONS: u64 = 100_000;
const BUILT_IN: &str = "and or not eq ne lt le gt ge len index slice print println html js urlquery";
const FROM_YAML: [&str; 2] = ["fromYaml", "fromYamlArray"];

fn function(name: &str) -> Option<Function> {
    [strings::find, collections::find, logic::find, encodings::find].iter().find_map(|find| find(name))
}

/// gotmpl's functions cannot borrow the repository's YAML parser. So `fromYaml` asks for a text and
/// fails, and the template runs again with the answer.
#[derive(Default)]
struct Yaml {
    wanted: Option<String>,
    parsed: BTreeMap<String, Value>,
}

fn lock(yaml: &Mutex<Yaml>) -> MutexGuard<'_, Yaml> {
    yaml.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Engine {
    budget: Budget,
    yaml: Arc<Mutex<Yaml>>,
    /// By source, lenient ones first and strict ones second.
    compiled: [RefCell<BTreeMap<String, Result<Template, String>>>; 2],
}

impl Engine {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { budget: budget.clone(), yaml: Arc::default(), compiled: Default::default() }
    }

    pub(super) fn render(
        &self,
        source: &str,
        dot: &Value,
        strict: bool,
        repository: &dyn Repository,
    ) -> Result<String, String> {
        let mut compiled = self.compiled[usize::from(strict)].borrow_mut();
        let template = compiled.entry(source.to_owned()).or_insert_with(|| self.compile(source, strict));
        let template = template.as_ref().map_err(String::clone)?;
        loop {
            let mut output = Output { text: String::new(), budget: &self.budget, fault: None };
            let Err(error) = template.execute_template_fmt(&mut output, "", dot) else {
                return Ok(output.text);
            };
            let Some(text) = lock(&self.yaml).wanted.take() else {
                return Err(output.fault.unwrap_or_else(|| describe(error)));
            };
            let value =
                repository.parse_yaml(&text).map_err(|error| format!("`fromYaml` failed: {error}"))?;
            self.budget.spend_on(&value)?;
            lock(&self.yaml).parsed.insert(text, values::from_json(&value));
        }
    }

    fn compile(&self, source: &str, strict: bool) -> Result<Template, String> {
        if source.len() > MAX_SOURCE {
            return Err("a template is too long".into());
        }
        let after_else = source.split("else").skip(1).map(str::trim_start);
        if after_else.filter(|rest| rest.starts_with("if") || rest.starts_with("with")).count() > MAX_CHAINED
        {
            return Err("a template has too many `else if` branches".into());
        }
        // The tree is kept, and is far larger than its source.
        self.budget.spend(4096 + 4 * STEP * source.len())?;
        let (main, defines) = Parser::new(source, "{{", "}}").and_then(Parser::parse).map_err(describe)?;
        let missing = if strict { MissingKey::Error } else { MissingKey::Invalid };
        let mut template = Template::new("set").missing_key(missing).max_range_iters(MAX_ITERATIONS);
        let mut meter = Meter::default();
        for (name, mut tree) in defines.into_iter().map(|d| (d.name, d.body)).chain([("".into(), main)]) {
            meter.list(&mut tree);
            template = template.add_parse_tree(&name, tree);
        }
        meter.called.iter().try_fold(meter::install(template, &self.budget), |t, name| self.provide(t, name))
    }

    fn provide(&self, template: Template, name: &str) -> Result<Template, String> {
        if BUILT_IN.split(' ').any(|built_in| built_in == name) {
            return Ok(template);
        }
        if FROM_YAML.contains(&name) {
            let yaml = self.yaml.clone();
            return Ok(template.func(name, move |arguments| {
                let text = arguments.first().and_then(Value::as_str).unwrap_or_default();
                let mut yaml = lock(&yaml);
                let parsed = yaml.parsed.get(text).cloned();
                yaml.wanted = parsed.is_none().then(|| text.to_owned());
                parsed.ok_or_else(|| TemplateError::Exec(String::new()))
            }));
        }
        let function = function(name).ok_or(format!("the template function `{name}` is not supported"))?;
        let (budget, label) = (self.budget.clone(), name.to_owned());
        Ok(template.func(name, move |values| {
            function(Arguments { values, budget: &budget })
                .map_err(|fault| TemplateError::Exec(format!("`{label}`: {fault}")))
        }))
    }
}

fn describe(error: TemplateError) -> String {
    match error {
        TemplateError::MissingKey { key } => format!("the template uses `{key}`, which an element lacks"),
        TemplateError::RangeIterLimit => "a template loops too many times".into(),
        TemplateError::Exec(fault) => format!("a template failed: {fault}"),
        other => format!("a template failed: {other}"),
    }
}

struct Output<'a> {
    text: String,
    budget: &'a Budget,
    /// Why writing stopped, which `fmt::Error` cannot carry.
    fault: Option<String>,
}

impl std::fmt::Write for Output<'_> {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.fault = budget::fits(self.text.len() + text.len()).and(self.budget.spend(text.len())).err();
        if self.fault.is_some() {
            return Err(std::fmt::Error);
        }
        self.text.push_str(text);
        Ok(())
    }
}
