//! A metric's `successCondition` or `failureCondition`, in the language expr.
//!
//! This reads tokens and does not parse, so it knows only of faults that are plain from a few
//! neighbouring tokens. Whatever else it meets it takes for valid.
//!
//! The crate `expr-lang` cannot stand in. It refuses conditions that Argo Rollouts accepts, such as
//! `result not contains "x"`, so its refusal would be a false error.

mod operands;

pub use operands::Measured;

use Token::{Name, Number, Symbol, Text};

/// Every bare word that is defined. A function may also be named without being called.
const WORDS: &[&str] = &[
    "result",
    "true",
    "false",
    "nil",
    "and",
    "or",
    "not",
    "in",
    "matches",
    "contains",
    "startsWith",
    "endsWith",
    "asInt",
    "asFloat",
    "isNaN",
    "isInf",
    "isNil",
    "default",
    "$env",
    "if",
    "else",
];
const ORDERINGS: [&str; 4] = ["<", "<=", ">", ">="];
const PAIRED_SYMBOLS: [&str; 10] = ["==", "!=", "<=", ">=", "&&", "||", "??", "?.", "..", "**"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token<'a> {
    Name(&'a str),
    Number(&'a str),
    Text(&'a str),
    Symbol(&'a str),
}

/// Why a condition cannot be evaluated, whatever the result.
#[derive(Debug, PartialEq, Eq)]
pub enum Flaw<'a> {
    UnclosedQuote,
    UnbalancedBrackets,
    UnknownName(&'a str),
    /// `=` where a comparison was meant, as in `=`, `=>` and `=<`.
    Assignment,
    EndsInOperator(&'a str),
    NotBoolean,
}

#[derive(Debug)]
pub struct Condition<'a>(Vec<Token<'a>>);

impl<'a> Condition<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Flaw<'a>> {
        let condition = Self(tokens(text)?);
        condition.flaw().map_or(Ok(condition), Err)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Its value, if it is just `true` or `false`.
    pub fn constant(&self) -> Option<bool> {
        match self.0[..] {
            [Name(word)] => word.parse().ok(),
            _ => None,
        }
    }

    /// Whether it reads `result` as a list, as in `result[0]`.
    pub fn indexes_result(&self) -> bool {
        self.uses_of_result().any(|(_, after)| matches!(after, [Symbol("["), Number(_), Symbol("]"), ..]))
    }

    /// Whether it reads `result` as a number, as in `result >= 0.95` or `isNaN(result)`.
    pub fn compares_result(&self) -> bool {
        self.uses_of_result().any(|around| match around {
            (_, [Symbol(operator), Number(_), ..]) => {
                ORDERINGS.contains(operator) || ["==", "!="].contains(operator)
            }
            ([.., Name("isNaN" | "isInf" | "asFloat" | "asInt"), Symbol("(")], [Symbol(")"), ..]) => true,
            _ => false,
        })
    }

    /// Whether it is just `result` or `result[0]`.
    pub fn is_bare_result(&self) -> bool {
        matches!(self.0[..], [Name("result")] | [Name("result"), Symbol("["), Number(_), Symbol("]")])
    }

    /// Whether it does anything with `result` but index it, such as take its length.
    pub fn inspects_whole_result(&self) -> bool {
        self.uses_of_result().any(|(_, after)| after.first() != Some(&Symbol("[")))
    }

    /// Whether `other` holds whenever this does. False if that is not plain.
    pub fn implies(&self, other: &Condition) -> bool {
        if self.0 == other.0 {
            return true;
        }
        let (Some(this), Some(other)) = (self.comparison(), other.comparison()) else { return false };
        // Both are constant between and beyond their bounds, so these values stand for all.
        let samples = [f64::MIN, this.bound, this.bound.midpoint(other.bound), other.bound, f64::MAX];
        this.subject == other.subject && samples.iter().all(|&value| !this.holds(value) || other.holds(value))
    }

    /// The whole condition as one value against a number.
    fn comparison(&self) -> Option<Comparison<'_>> {
        let [subject @ .., Symbol(operator), Number(bound)] = &self.0[..] else { return None };
        (is_plain_value(subject) && ORDERINGS.contains(operator)).then_some(Comparison {
            subject,
            operator,
            bound: bound.parse().ok()?,
        })
    }

    /// The tokens before and after each mention of the variable.
    fn uses_of_result(&self) -> impl Iterator<Item = (&[Token<'a>], &[Token<'a>])> {
        let uses = self.variables().filter(|(_, name)| *name == "result");
        uses.map(|(position, _)| (&self.0[..position], &self.0[position + 1..]))
    }

    /// The names that are not members, calls or map keys, with their positions.
    fn variables(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.0.iter().enumerate().filter_map(|(position, token)| {
            match (&self.0[..position], token, &self.0[position + 1..]) {
                ([.., Symbol("." | "?." | "#")], ..) | (.., [Symbol("(" | ":"), ..]) => None,
                (_, Name(name), _) => Some((position, *name)),
                _ => None,
            }
        })
    }

    /// `let` brings in names and `=`, and a comment may hold anything.
    fn is_opaque(&self) -> bool {
        self.0.contains(&Name("let"))
            || self.0.windows(2).any(|pair| matches!(pair, [Symbol("/"), Symbol("/" | "*")]))
    }

    fn flaw(&self) -> Option<Flaw<'a>> {
        if self.is_opaque() {
            return None;
        }
        if !self.is_balanced() {
            return Some(Flaw::UnbalancedBrackets);
        }
        if self.0.contains(&Symbol("=")) {
            return Some(Flaw::Assignment);
        }
        if let Some((_, name)) = self.variables().find(|(_, name)| !WORDS.contains(name)) {
            return Some(Flaw::UnknownName(name));
        }
        match self.0[..] {
            [.., Symbol(last)] if !")]}".contains(last) => Some(Flaw::EndsInOperator(last)),
            [.., before, Name(last @ ("and" | "or"))] if before != Symbol(".") => {
                Some(Flaw::EndsInOperator(last))
            }
            [Number(_) | Text(_)] => Some(Flaw::NotBoolean),
            _ => None,
        }
    }

    fn is_balanced(&self) -> bool {
        let mut awaited = Vec::new();
        for token in &self.0 {
            match token {
                Symbol("(") => awaited.push(")"),
                Symbol("[") => awaited.push("]"),
                Symbol("{") => awaited.push("}"),
                Symbol(closing @ (")" | "]" | "}")) if awaited.pop() != Some(closing) => return false,
                _ => {}
            }
        }
        awaited.is_empty()
    }
}

struct Comparison<'c> {
    subject: &'c [Token<'c>],
    operator: &'c str,
    bound: f64,
}

impl Comparison<'_> {
    fn holds(&self, value: f64) -> bool {
        match self.operator {
            "<" => value < self.bound,
            "<=" => value <= self.bound,
            ">" => value > self.bound,
            _ => value >= self.bound,
        }
    }
}

/// Whether the tokens only select or convert a value, with no operator among them.
fn is_plain_value(tokens: &[Token]) -> bool {
    tokens.iter().all(|token| match token {
        Symbol(symbol) => ["[", "]", "(", ")", ".", ","].contains(symbol),
        Name(name) => !["and", "or", "not"].contains(name),
        Number(_) | Text(_) => true,
    })
}

fn tokens(text: &str) -> Result<Vec<Token<'_>>, Flaw<'_>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let until = |stop: &dyn Fn(char) -> bool| rest.find(stop).unwrap_or(rest.len());
        let (token, length): (fn(_) -> _, _) = match first {
            '"' | '\'' | '`' => (Text, quoted_length(rest, first).ok_or(Flaw::UnclosedQuote)?),
            '0'..='9' => (Number, until(&|c| !is_word(c) && c != '.')),
            _ if is_word(first) => (Name, until(&|c| !is_word(c))),
            _ if PAIRED_SYMBOLS.iter().any(|pair| rest.starts_with(pair)) => (Symbol, 2),
            _ => (Symbol, first.len_utf8()),
        };
        tokens.push(token(&rest[..length]));
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// The length of the string literal that `text` starts with, quotes included.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut chars = text.char_indices().skip(1);
    loop {
        match chars.next()? {
            (position, c) if c == quote => return Some(position + 1),
            (_, '\\') => _ = chars.next(),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Condition<'_> {
        Condition::parse(text).unwrap_or_else(|flaw| panic!("{text}: {flaw:?}"))
    }

    #[test]
    fn sound_conditions_have_no_flaw() {
        for text in [
            "",
            "len(result) > 0 && result[0] >= 1e-3",
            "all(result.items, {asFloat(.value) >= 9_900 and #index < 3})",
            r#"result?.state not in ["it's = (", 'a\'b']"#,
            "result == {ok: true}",
            "let x = result[0]; x > 1",
            "result[0] > .5 // half or more",
        ] {
            parse(text);
        }
    }

    #[test]
    fn plain_faults_are_named() {
        for (text, flaw) in [
            ("results[0] > 1", Flaw::UnknownName("results")),
            ("result[0] > 1 AND result[1] > 1", Flaw::UnknownName("AND")),
            ("result == ok", Flaw::UnknownName("ok")),
            ("result[0] => 1", Flaw::Assignment),
            ("len(result > 0", Flaw::UnbalancedBrackets),
            ("result == 'ok", Flaw::UnclosedQuote),
            ("result[0] > 95%", Flaw::EndsInOperator("%")),
            ("0.95", Flaw::NotBoolean),
        ] {
            assert_eq!(Condition::parse(text).err(), Some(flaw), "{text}");
        }
    }

    #[test]
    fn knows_how_the_result_is_read() {
        assert!(parse("isNaN(result)").compares_result() && parse("result >= 1").compares_result());
        assert!(!parse("len(result) > 0").compares_result() && !parse("result.result > 0").compares_result());
        assert!(parse("result[0] > 1").indexes_result() && !parse("result[0] > 1").inspects_whole_result());
    }

    #[test]
    fn implication_follows_the_bounds() {
        for (a, b, expected) in [
            ("result[0] >= 0.95", "result[0] > 0.5", true),
            ("result[0] > 1", "result[0] >= 1", true),
            ("result[0] >= 1", "result[0] > 1", false),
            ("result[0] >= 0.95", "result[0] < 0.95", false),
            ("result[0] > 2", "result[1] > 1", false),
            ("isNaN(result) || result > 2", "isNaN(result) || result > 3", false),
        ] {
            assert_eq!(parse(a).implies(&parse(b)), expected, "{a} => {b}");
        }
    }
}
