//! The matrix and merge generators. Either is skipped whole if a child is, since part of the parameters
//! would give Applications that nobody deploys.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Skipped;
use super::budget::{self, MAX_APPLICATIONS};
use super::generator::{Element, Generators};
use super::json;
use super::template::Scope;

/// Pairs that a matrix may make before its selector has dropped any.
const MAX_PAIRS: usize = 10 * MAX_APPLICATIONS;

impl Generators<'_> {
    pub(super) fn matrix(&self, body: &Value, pointer: &str, depth: usize) -> Result<Vec<Element>, Skipped> {
        let skip = |reason: String| Skipped::new(pointer, reason);
        let [first, second] = json::items(&body["generators"]) else {
            return Err(skip("a matrix needs exactly two generators".into()));
        };
        let second_pointer = format!("{pointer}/generators/1");
        let mut pairs = Vec::new();
        for left in self.run(first, &format!("{pointer}/generators/0"), depth)? {
            let filled = fill_generator(&self.templates.scope(&left.parameters), second);
            let filled = filled.map_err(|reason| Skipped::new(&second_pointer, reason))?;
            for right in self.run(&filled, &second_pointer, depth)? {
                if pairs.len() == MAX_PAIRS {
                    return Err(skip(budget::too_many()));
                }
                pairs.push(self.pair(&left, right).map_err(skip)?);
            }
        }
        Ok(pairs)
    }

    fn pair(&self, left: &Element, mut right: Element) -> Result<Element, String> {
        self.templates.budget.spend_on_entries(&left.parameters)?;
        let differs =
            |(key, value): &(&String, &Value)| right.parameters.get(*key).is_some_and(|v| v != *value);
        if !self.templates.is_go()
            && let Some((key, _)) = left.parameters.iter().find(differs)
        {
            return Err(format!("the matrix's generators give `{key}` different values"));
        }
        json::merge(&mut right.parameters, &left.parameters);
        right.origins.splice(..0, left.origins.iter().cloned());
        Ok(right)
    }

    pub(super) fn merge(&self, body: &Value, pointer: &str, depth: usize) -> Result<Vec<Element>, Skipped> {
        let (children, keys) = (json::items(&body["generators"]), json::items(&body["mergeKeys"]));
        if children.len() < 2 || keys.is_empty() {
            return Err(Skipped::new(pointer, "a merge needs `mergeKeys` and at least two generators"));
        }
        let mut merged = Vec::new();
        let mut base = BTreeMap::new();
        for (index, child) in children.iter().enumerate() {
            let pointer = format!("{pointer}/generators/{index}");
            let elements = self.run(child, &pointer, depth)?;
            let positions = self.by_key(&elements, keys).map_err(|reason| Skipped::new(&pointer, reason))?;
            if index == 0 {
                (merged, base) = (elements, positions);
                continue;
            }
            for (key, position) in positions {
                if let Some(target) = base.get(&key).map(|at| &mut merged[*at]) {
                    json::merge(&mut target.parameters, &elements[position].parameters);
                    target.origins.extend_from_slice(&elements[position].origins);
                }
            }
        }
        Ok(merged)
    }

    /// Each element's position, by its values for the merge keys.
    fn by_key(&self, elements: &[Element], keys: &[Value]) -> Result<BTreeMap<String, usize>, String> {
        let mut positions = BTreeMap::new();
        for (position, element) in elements.iter().enumerate() {
            let mut values = Vec::new();
            for key in keys {
                let value = element.parameters.get(json::text(key)).unwrap_or(&Value::Null);
                self.templates.budget.spend_on(value)?;
                values.push(value.to_string());
            }
            let key = values.join(", ");
            if positions.insert(key.clone(), position).is_some() {
                return Err(format!("two elements have the same `mergeKeys`: {key}"));
            }
        }
        Ok(positions)
    }
}

/// Fills in a matrix's second generator with an element of the first.
fn fill_generator(scope: &Scope, generator: &Value) -> Result<Value, String> {
    scope.fill_entries(generator, |kind, body| match kind {
        // Argo CD filters with the selector as it is written.
        "selector" => scope.copy(body),
        _ => scope.fill_entries(body, |field, value| match field {
            // A value that needs the second generator's own parameters is left for it to fill in.
            "values" => scope.fill_entries(value, |_, value| scope.fill_if_known(value)),
            _ => scope.fill(value),
        }),
    })
}
