//! The same finding in many releases.

use std::collections::HashMap;
use std::hash::Hash;

use crate::check::Diagnostic;

/// The findings that differ only in their object, in the order of each group's first. Those with
/// another `apart` stay apart.
pub fn grouped<K: Eq + Hash>(
    diagnostics: &[Diagnostic],
    apart: impl Fn(&Diagnostic) -> K,
) -> Vec<Vec<&Diagnostic>> {
    let (mut groups, mut numbers) = (Vec::<Vec<_>>::new(), HashMap::new());
    for found in diagnostics {
        let words = without_own_names(found);
        let key = (&found.rule, found.severity as u8, &found.place.path, words, apart(found));
        let number = *numbers.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(found);
    }
    groups
}

/// Names are between backticks. Outside them, a namespace such as `a` or `default` is also a word.
fn without_own_names(found: &Diagnostic) -> String {
    let id = &found.place.manifest.id;
    let names = [Some(&id.name), id.namespace.as_ref()].into_iter().flatten();
    let own: Vec<_> = names.flat_map(|name| words(name)).collect();
    let part = |(number, part): (usize, &str)| match number % 2 {
        0 => part.to_owned(),
        _ => words(part).filter(|word| !own.contains(word)).collect::<Vec<_>>().join("-"),
    };
    [&found.message, &found.help].iter().flat_map(|text| text.split('`').enumerate()).map(part).collect()
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['-', '.', '/'])
}
