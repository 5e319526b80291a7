//! The two sides of each comparison in a condition, whose types expr checks before it runs any of it.

use super::Token::{self, Name, Number, Symbol, Text};
use super::{Condition, ORDERINGS};

/// What a provider gives as `result`.
#[derive(Clone, Copy, PartialEq)]
pub enum Measured {
    /// One number, or a list of them.
    Numbers,
    Unknown,
}

#[derive(Default)]
struct Comparison<'c, 'a> {
    /// One more than there are operators.
    operands: Vec<&'c [Token<'a>]>,
    operators: Vec<&'a str>,
    /// The position at which the operand under way starts.
    start: usize,
}

impl<'a> Condition<'a> {
    /// The first string or boolean that is compared with a number, as in `result[0] == "0"`.
    pub fn mismatched_literal(&self, measured: Measured) -> Option<&'a str> {
        let mismatch = |number: &[Token], other: &[Token<'a>]| match other {
            [Text(literal) | Name(literal @ ("true" | "false"))] if is_number(number, measured) => {
                Some(*literal)
            }
            _ => None,
        };
        self.comparisons().iter().find_map(|comparison| match comparison.operands[..] {
            [left, right] => mismatch(left, right).or_else(|| mismatch(right, left)),
            _ => None,
        })
    }

    /// Names the syntax in it that expr has had only since 1.16 or 1.17.
    pub fn newer_syntax(&self) -> Option<&'static str> {
        let is_chain = |comparison: &Comparison| {
            comparison.operators.len() > 1 && comparison.operators.iter().all(|sign| ORDERINGS.contains(sign))
        };
        if !self.is_opaque() && self.variables().any(|(_, name)| name == "else") {
            Some("`if` and `else`")
        } else {
            self.comparisons().iter().any(is_chain).then_some("a chain of comparisons")
        }
    }

    /// Every run of comparisons, at any depth of brackets.
    fn comparisons(&self) -> Vec<Comparison<'_, 'a>> {
        let (mut done, mut outer, mut current) = (Vec::new(), Vec::new(), Comparison::default());
        let tokens = if self.is_opaque() { &[] } else { &self.0[..] };
        for (position, token) in tokens.iter().chain([&Symbol(";")]).enumerate() {
            let next = Comparison { start: position + 1, ..Comparison::default() };
            let is_member = matches!(tokens[..position], [.., Symbol("." | "?.")]);
            match *token {
                _ if is_member && position < tokens.len() && matches!(token, Name(_)) => {}
                Symbol("(" | "[" | "{") => outer.push(std::mem::replace(&mut current, next)),
                Symbol(sign @ ("==" | "!=" | "<" | "<=" | ">" | ">="))
                | Name(sign @ ("matches" | "contains" | "startsWith" | "endsWith")) => {
                    current.operands.push(&tokens[current.start..position]);
                    current.operators.push(sign);
                    current.start = next.start;
                }
                Symbol(")" | "]" | "}" | "&&" | "||" | "?" | ":" | "," | ";" | "|")
                | Name("and" | "or" | "if") => {
                    let is_closing = matches!(token, Symbol(")" | "]" | "}"));
                    let resumed = if is_closing { outer.pop().unwrap_or(next) } else { next };
                    let mut ended = std::mem::replace(&mut current, resumed);
                    if !ended.operators.is_empty() {
                        ended.operands.push(&tokens[ended.start..position]);
                        done.push(ended);
                    }
                }
                _ => {}
            }
        }
        done
    }
}

/// False unless that is plain.
fn is_number(operand: &[Token], measured: Measured) -> bool {
    match operand {
        [Name("result")] | [Name("result"), Symbol("["), Number(_), Symbol("]")] => {
            measured == Measured::Numbers
        }
        [Name("len" | "asInt" | "asFloat"), Symbol("("), inside @ .., Symbol(")")] => {
            !inside.iter().any(|token| matches!(token, Symbol("(" | ")")))
        }
        [left @ .., Symbol("*" | "/" | "-"), Number(_)] => {
            matches!(left, [Name("result")] | [Name("result"), Symbol("["), Number(_), Symbol("]")])
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is expected was seen with expr 1.15.5 and 1.17.7.
    #[test]
    fn a_number_is_never_compared_with_a_string_or_a_boolean() {
        let literal = |text, measured| Condition::parse(text).unwrap().mismatched_literal(measured);
        for text in [
            "result[0] == '0'",
            "'0' != result[0]",
            "len(result) == 0 || (result[0] >= '0')",
            "result[0] * 100 > '0'",
            "result[0] contains '0'",
            "result == '0' ? true : false",
        ] {
            assert_eq!(literal(text, Measured::Numbers), Some("'0'"), "{text}");
        }
        assert_eq!(literal("result[0] == true", Measured::Numbers), Some("true"));
        assert_eq!(literal("asFloat(result.rate) > '0.9'", Measured::Unknown), Some("'0.9'"));
        assert_eq!(literal("result[0] == '0'", Measured::Unknown), None);
        for text in [
            "result[0] == 0",
            "result[0] == nil",
            "string(result[0]) == '0'",
            "default(result[0], 0) == '0'",
            "result[0] > asFloat('0')",
            "result[0] > 0 == true",
            "(result[0] > 0) == true",
            "result[0] > 0 // not result[0] == '0'",
        ] {
            assert_eq!(literal(text, Measured::Numbers), None, "{text}");
        }
    }

    #[test]
    fn branches_and_chains_are_newer_syntax() {
        for (text, is_newer) in [
            ("if len(result) > 0 { result[0] > 0 } else { true }", true),
            ("0 < result[0] <= 2", true),
            ("0 < result[0] && result[0] <= 2", false),
            ("0 < count(result, {# > 1})", false),
            ("result.else > 0 ? 1 < 2 : 2 < 3", false),
        ] {
            assert_eq!(Condition::parse(text).unwrap().newer_syntax().is_some(), is_newer, "{text}");
        }
    }
}
