//! The keys of a Go template of YAML, told by their indentation.

use std::ops::Range;

/// A line that has a key.
pub struct Line<'t> {
    /// Its own key, after those of the maps around it.
    pub keys: Vec<&'t str>,
    pub span: Range<usize>,
    /// What follows the colon.
    pub value: &'t str,
    /// The actions on the lines below, up to the next key, if they may give its value.
    pub below: &'t str,
}

/// The lines of the documents that may give an object of this kind.
pub fn of_kind<'t>(template: &'t str, kind: &str) -> Vec<Line<'t>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for document in template.split("\n---") {
        let mut kinds = document.lines().filter(|line| line.starts_with("kind:")).peekable();
        if kinds.peek().is_none() || kinds.any(|line| line.contains(kind) || line.contains("{{")) {
            add_lines(template, start..start + document.len(), &mut lines);
        }
        start += document.len() + "\n---".len();
    }
    lines
}

fn add_lines<'t>(template: &'t str, document: Range<usize>, lines: &mut Vec<Line<'t>>) {
    let (mut open, mut start) = (Vec::<(usize, &str)>::new(), document.start);
    let mut value_start = None;
    for line in template[document].split_inclusive('\n') {
        let content = line.trim_start_matches([' ', '-']);
        let indent = line.len() - content.len();
        let (at, content) = (start + indent, content.trim_end());
        start += line.len();
        let entry = content.split_once(": ").or_else(|| Some((content.strip_suffix(':')?, "")));
        match entry.filter(|(key, _)| !key.contains([' ', '{', '#'])) {
            Some((key, value)) => {
                open.truncate(open.partition_point(|(outer, _)| *outer < indent));
                open.push((indent, key.trim_matches(['"', '\''])));
                let keys = open.iter().map(|(_, key)| *key).collect();
                let value = value.split(" #").next().unwrap_or_default().trim();
                lines.push(Line { keys, span: at..at + content.len(), value, below: "" });
                value_start = value.is_empty().then_some(start);
            }
            None => {
                if let Some((from, last)) = value_start.zip(lines.last_mut()) {
                    last.below = &template[from..start];
                }
            }
        }
    }
}

/// The path of each `.Values.a.b` in some actions.
pub fn values_in(actions: &str) -> impl Iterator<Item = Vec<String>> {
    actions.split(".Values.").skip(1).map(|rest| {
        let path = rest.split(|c: char| !c.is_alphanumeric() && !"._".contains(c)).next().unwrap_or_default();
        path.split('.').map(str::to_owned).collect()
    })
}
