//! The tabs that YAML 1.2 allows and kubectl refuses: those before a line's content, or after a dash.

use std::ops::Range;

use granit_parser::{Event, ScalarStyle};

use crate::syntax::tree::SyntaxError;

/// Looks at the text between the values of a block.
pub struct Tabs<'a> {
    text: &'a str,
    /// Where the last value ended.
    done: usize,
    /// The column of each open container; `None` within `[...]` or `{...}`.
    columns: Vec<Option<usize>>,
    /// If the last value was unquoted, the column of its container.
    plain_in: Option<usize>,
}

impl<'a> Tabs<'a> {
    /// `None` if there is no tab to look for.
    pub fn of(text: &'a str) -> Option<Self> {
        text.contains('\t').then_some(Self { text, done: 0, columns: Vec::new(), plain_in: None })
    }

    pub fn take(&mut self, event: &Event, span: &Range<usize>) -> Result<(), SyntaxError> {
        let is_in_flow = self.columns.last() == Some(&None);
        let (is_value, plain_in) = match event {
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                let is_flow = is_in_flow || self.text[span.start..].starts_with(['[', '{']);
                let is_list = matches!(event, Event::SequenceStart { .. });
                self.columns.push((!is_flow).then(|| self.column(span.start, is_list)));
                (is_flow, None)
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => (self.columns.pop() == Some(None), None),
            Event::Scalar { style: ScalarStyle::Plain { .. }, .. } => {
                (!span.is_empty(), self.columns.last().copied().flatten())
            }
            Event::Scalar { .. } | Event::Alias { .. } => (true, None),
            _ => (false, None),
        };
        if is_value {
            if !is_in_flow {
                self.look_up_to(span.start)?;
            }
            self.plain_in = plain_in;
            self.done = self.done.max(span.end);
        }
        Ok(())
    }

    pub fn look_up_to(&self, end: usize) -> Result<(), SyntaxError> {
        let gap = self.text.get(self.done..end).unwrap_or_default();
        let blank = gap.len() - gap.trim_start().len();
        let line_starts = gap.match_indices('\n').map(|(newline, _)| newline + 1);
        for start in (self.done == 0).then_some(0).into_iter().chain(line_starts) {
            let rest = gap[start..].trim_start_matches([' ', '-']);
            let at = gap.len() - rest.len();
            // kubectl takes the indented blank lines after an unquoted value for a part of it.
            let is_taken = at < blank && self.plain_in.is_some_and(|column| at - start > column);
            if rest.starts_with('\t') && !is_taken {
                return Err(SyntaxError::not_json(self.done + at, "kubectl refuses this tab; use spaces"));
            }
        }
        Ok(())
    }

    fn column(&self, offset: usize, is_list: bool) -> usize {
        let before = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        if is_list { before.len() - before.trim_start().len() } else { before.len() }
    }
}
