//! Evaluates a CRD's rules with the crate `cel`.
//!
//! The crate has no limit on cost and knows nothing of Kubernetes' types. So [`rewrite`] puts calls to
//! [`guards`] into each rule, which stop it where it would run long or might differ from the server.

mod guards;
mod rewrite;

use std::collections::HashMap;
use std::sync::Arc;

use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString};
use cel::common::value::Val;
use cel::parser::PrattParser;
use cel::{Context, ExecutionError};
use serde_json::Value;

use guards::Meter;

/// The parser recurses at each bracket.
const MOST_NESTING: u16 = 32;
/// A chain such as `a.b.c` is no nesting to the parser, but its tree is dropped by recursion.
const MOST_BYTES: usize = 4096;

/// Evaluates the rules of one object, which share one budget.
pub(crate) struct Evaluator {
    meter: Arc<Meter>,
    /// CEL's functions and the guards, set up for the first rule that needs them.
    functions: Option<Context<'static, 'static>>,
}

impl Evaluator {
    pub fn new() -> Self {
        Self { meter: Arc::default(), functions: None }
    }

    /// Whether the server lets `rule` pass, or `None` if that cannot be told.
    pub fn holds(&mut self, rule: &str, new: &Value, old: &Value) -> Option<bool> {
        // By far the most common rule is not worth setting up the functions for.
        if rule.trim() == "self == oldSelf" {
            return Some(new == old);
        }
        if rule.len() > MOST_BYTES {
            return None;
        }
        self.meter.start_rule();
        // The parser copies the receiver of each method, which is quadratic in a chain of them.
        self.meter.spend(rule.len() + rule.len().pow(2) / 64)?;
        let parser = PrattParser::new().max_recursion_depth(MOST_NESTING).enable_optional_syntax(true);
        let mut expression = parser.parse(rule).ok()?;
        rewrite::add_guards(&mut expression, rule.len());

        let functions = self.functions.get_or_insert_with(|| guards::context(&self.meter));
        let mut scope = functions.new_inner_scope();
        for (name, value) in [("self", to_cel(new)), ("oldSelf", to_cel(old))] {
            self.meter.spend(guards::weight(&*value))?;
            scope.add_variable_as_val(name, value);
        }
        match scope.resolve(&expression) {
            Ok(cel::Value::Bool(truth)) => Some(truth),
            // The server refuses an object for which a rule reads an absent field. But of two errors
            // only one comes out, and what a guard stopped might have decided the rule.
            Err(ExecutionError::NoSuchKey(_)) if !self.meter.has_stopped_something() => Some(false),
            _ => None,
        }
    }
}

/// As in Kubernetes, a field that is `null` is absent.
fn to_cel(value: &Value) -> Box<dyn Val> {
    match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(truth) => Box::new(CelBool::from(*truth)),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => Box::new(CelInt::from(whole)),
            None => Box::new(CelDouble::from(number.as_f64().unwrap_or(f64::NAN))),
        },
        Value::String(text) => Box::new(CelString::from(text.clone())),
        Value::Array(items) => Box::new(CelList::from(items.iter().map(to_cel).collect::<Vec<_>>())),
        Value::Object(map) => {
            let present = map.iter().filter(|(_, field)| !field.is_null());
            let fields = present.map(|(key, field)| (CelMapKey::from(key.clone()), to_cel(field)));
            Box::new(CelMap::from(fields.collect::<HashMap<_, _>>()))
        }
    }
}

#[cfg(test)]
mod tests;
