//! The fields that one of an Application's `jqPathExpressions` may select.
//!
//! jaq parses the expression. Its interpreter would answer another question: what is selected in the
//! manifest, where we ask what may be once a controller has written to the object. So a missing field
//! is selected too, and a condition that the manifest does not settle is taken to hold.

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Term};
use jaq_core::ops::Cmp;
use jaq_core::path::{Opt, Part};

use crate::model::Node;

/// The parser recurses without a limit, so this is what bounds the stack.
const MOST_WORDS_AND_SYMBOLS: usize = 256;
/// Each `,` can double the work.
const MOST_STEPS: usize = 100_000;

#[derive(Debug, PartialEq)]
pub(super) enum Error {
    /// It is more than paths, `|`, `,` and `select`, or is too large.
    NotUnderstood,
    /// jq stops at `[]` on the field with this pointer, and Argo CD then drops the whole expression.
    CannotIterate(String),
    /// It applies only to an object with this label or annotation, which the manifest lacks.
    OnlyIfLive(String),
}

/// The fields that `expression` selects, including missing ones.
pub(super) fn select<'a>(expression: &'a str, root: Node<'a>) -> Result<Vec<Node<'a>>, Error> {
    let symbols = expression.bytes().filter(u8::is_ascii_punctuation).count();
    if symbols + expression.split_whitespace().count() > MOST_WORDS_AND_SYMBOLS {
        return Err(Error::NotUnderstood);
    }
    let term = jaq_core::load::parse(expression, |parser| parser.term()).ok_or(Error::NotUnderstood)?;
    Walk { steps: 0 }.term(&term, vec![root])
}

struct Walk {
    steps: usize,
}

impl Walk {
    fn term<'a>(&mut self, term: &Term<&'a str>, mut nodes: Vec<Node<'a>>) -> Result<Vec<Node<'a>>, Error> {
        self.spend(nodes.len())?;
        match term {
            Term::Id => Ok(nodes),
            Term::Path(start, path) => {
                let nodes = self.term(start, nodes)?;
                path.0.iter().try_fold(nodes, |nodes, (part, opt)| self.part(part, *opt, &nodes))
            }
            Term::BinOp(first, BinaryOp::Pipe(None), second) => {
                let nodes = self.term(first, nodes)?;
                self.term(second, nodes)
            }
            Term::BinOp(first, BinaryOp::Comma, second) => {
                Ok([self.term(first, nodes.clone())?, self.term(second, nodes)?].concat())
            }
            // What was selected before a caught failure stays selected, which is not tracked.
            Term::TryCatch(tried, None) => self.term(tried, nodes).map_err(|_| Error::NotUnderstood),
            Term::Call("select", arguments) if arguments.len() == 1 => {
                if let Some(key) = nodes.first().and_then(|node| missing_mark(&arguments[0], *node)) {
                    return Err(Error::OnlyIfLive(key.to_owned()));
                }
                nodes.retain(|node| !is_ruled_out(&arguments[0], *node));
                Ok(nodes)
            }
            _ => Err(Error::NotUnderstood),
        }
    }

    fn part<'a>(
        &mut self,
        part: &Part<Term<&'a str>>,
        opt: Opt,
        nodes: &[Node<'a>],
    ) -> Result<Vec<Node<'a>>, Error> {
        let mut found = Vec::new();
        for &node in nodes {
            let before = found.len();
            match part {
                Part::Index(Term::Num(index)) => {
                    let index = index.parse().map_err(|_| Error::NotUnderstood)?;
                    self.spend(node.items().take(index).count())?;
                    found.extend(node.items().find(|item| item.index() == Some(index)));
                }
                Part::Index(key) => found.push(node.get(text(key).ok_or(Error::NotUnderstood)?)),
                Part::Range(None, None)
                    if node.is_list() || node.is_map() || matches!(opt, Opt::Optional) =>
                {
                    found.extend(node.items().chain(node.fields().map(|(_, field)| field)));
                }
                Part::Range(None, None) => return Err(Error::CannotIterate(node.pointer())),
                Part::Range(..) => return Err(Error::NotUnderstood),
            }
            self.spend(found.len() - before)?;
        }
        Ok(found)
    }

    fn spend(&mut self, steps: usize) -> Result<(), Error> {
        self.steps += steps;
        if self.steps > MOST_STEPS { Err(Error::NotUnderstood) } else { Ok(()) }
    }
}

/// Whether `condition` is `.name == "primary"` or the like, and is false of `node`. Anything deeper
/// may test what a controller adds later.
fn is_ruled_out(condition: &Term<&str>, node: Node) -> bool {
    let Term::BinOp(field, BinaryOp::Cmp(operator @ (Cmp::Eq | Cmp::Ne)), literal) = condition else {
        return false;
    };
    let actual = own_key(field).and_then(|key| node.find(key)?.str());
    actual.zip(text(literal)).is_some_and(|(actual, literal)| !operator.run(&actual, &literal))
}

/// The key in `.metadata.labels["key"] == "value"`, if the manifest `root` lacks it.
fn missing_mark<'a>(condition: &Term<&'a str>, root: Node) -> Option<&'a str> {
    let Term::BinOp(field, BinaryOp::Cmp(Cmp::Eq), literal) = condition else { return None };
    let Term::Path(start, path) = &**field else { return None };
    let key =
        |(part, _): &(Part<Term<&'a str>>, Opt)| if let Part::Index(key) = part { text(key) } else { None };
    let keys = path.0.iter().map(key).collect::<Option<Vec<_>>>()?;
    let (Term::Id, ["metadata", map @ ("labels" | "annotations"), key]) = (&**start, &keys[..]) else {
        return None;
    };
    let is_missing =
        root.is(root.parent()) && root.get("metadata").find(map).and_then(|map| map.find(key)).is_none();
    (is_missing && text(literal).is_some()).then_some(key)
}

/// The `name` of `.name`.
fn own_key<'a>(term: &Term<&'a str>) -> Option<&'a str> {
    let Term::Path(start, path) = term else { return None };
    match (&**start, &path.0[..]) {
        (Term::Id, [(Part::Index(key), _)]) => text(key),
        _ => None,
    }
}

/// A string with no escapes or interpolation.
fn text<'a>(term: &Term<&'a str>) -> Option<&'a str> {
    let Term::Str(None, parts) = term else { return None };
    match parts[..] {
        [] => Some(""),
        [StrPart::Str(text)] => Some(text),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use jaq_core::data::JustLut;
    use jaq_core::load::{Arena, File, Loader};
    use jaq_core::{Compiler, Ctx, Vars};
    use jaq_json::Val;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::model::Document;

    const JSON: &str = r#"{"http":[{"name":"a","route":[{"weight":1},{"weight":2}]},{"name":"b"}]}"#;

    fn pointers(expression: &str) -> Result<String, Error> {
        let document = Document::parse(JSON).unwrap();
        let nodes = select(expression, document.object().root())?;
        Ok(nodes.into_iter().map(Node::pointer).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn selects_what_jq_selects() {
        for (expression, expected) in [
            (".http[].route[]?.weight", "/http/0/route/0/weight /http/0/route/1/weight"),
            (r#".["http"][0]."route"[1]"#, "/http/0/route/1"),
            (r#".http[] | select(.name == "b")"#, "/http/1"),
            (r#".http.[] | select(.name != "b") | .route"#, "/http/0/route"),
            (r#"select(.metadata.labels["canary"] != "done") | .http"#, "/http"),
            ("(.http, .tcp) # both", "/http /tcp"),
            (".http[7]", ""),
        ] {
            assert_eq!(pointers(expression).as_deref(), Ok(expected), "{expression}");
        }
    }

    #[test]
    fn iterating_over_nothing_is_an_error() {
        assert_eq!(pointers(".http[].route[].weight"), Err(Error::CannotIterate("/http/1/route".into())));
    }

    #[test]
    fn a_label_that_only_the_live_object_gets_is_named() {
        let expression = r#"select(.metadata.labels["canary"] == "in-progress") | .http"#;
        assert_eq!(pointers(expression), Err(Error::OnlyIfLive("canary".into())));
    }

    #[test]
    fn the_rest_of_jq_is_not_guessed_at() {
        for expression in [".. | .weight?", "del(.http)", "select(", ".http[-1]", ".http[", "(.tcp[])?"] {
            assert_eq!(pointers(expression), Err(Error::NotUnderstood), "{expression}");
        }
    }

    #[test]
    fn no_expression_runs_for_long() {
        let nested = format!("{}.{}", "(".repeat(5000), ")".repeat(5000));
        for expression in ["def f: f; f", "repeat(.)", &["(.,.)"; 40].join("|"), &nested] {
            assert_eq!(pointers(expression), Err(Error::NotUnderstood), "{expression}");
        }
    }

    /// The values other than null that jaq's interpreter gives, or `None` if it fails.
    fn interpret(expression: &str) -> Option<Vec<String>> {
        let arena = Arena::default();
        let modules =
            Loader::new(jaq_core::defs()).load(&arena, File { code: expression, path: () }).unwrap();
        let filter = Compiler::default().with_funs(jaq_core::funs()).compile(modules).unwrap();
        let context = Ctx::<JustLut<Val>>::new(&filter.lut, Vars::new([]));
        let values = filter.id.run((context, jaq_json::read::parse_single(JSON.as_bytes()).unwrap()));
        let values: Vec<_> = values.map(Result::ok).collect::<Option<_>>()?;
        Some(values.iter().filter(|value| **value != Val::Null).map(Val::to_string).collect())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

        #[test]
        fn it_agrees_with_the_interpreter(
            expression in r#"\.(http\[[01]?\]|tcp\[\]\??)( \| select\(\.name [=!]= "[ab]"\))?( \| (\.name, )?\.route(\[\]\??|\[1\])(\.weight)?)?"#
        ) {
            let document = Document::parse(JSON).unwrap();
            let selected = select(&expression, document.object().root()).ok().map(|nodes| {
                let present = nodes.into_iter().filter_map(Node::present);
                present.map(|node| node.to_value().to_string()).collect::<Vec<_>>()
            });
            let sorted = |mut values: Vec<String>| { values.sort(); values };
            prop_assert_eq!(selected.map(sorted), interpret(&expression).map(sorted));
        }
    }
}
