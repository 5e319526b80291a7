//! Reads a CEL rule into a tree.

use serde_json::Value;

/// This bounds the depth of the tree, and so of the stack.
const MOST_TOKENS: usize = 256;

/// Binary operators, from the loosest to the tightest.
const PRECEDENCE: &[&[&str]] = &[&["||"], &["&&"], &["==", "!=", "<=", ">=", "<", ">", "in"]];

/// How CEL spells the characters of a property name that an identifier cannot hold.
const ESCAPES: &[(&str, &str)] =
    &[("__dash__", "-"), ("__dot__", "."), ("__slash__", "/"), ("__underscores__", "__")];

pub(super) enum Expression {
    Literal(Value),
    Variable(String),
    /// A map and a key.
    Select(Box<Expression>, Box<Expression>),
    /// A function, macro or operator. The receiver of a method is its first argument.
    Call(String, Vec<Expression>),
}

/// `None` if `rule` uses syntax that is not supported.
pub(super) fn parse(rule: &str) -> Option<Expression> {
    let tokens = tokens(rule)?;
    let mut parser = Parser(&tokens);
    parser.expression().filter(|_| parser.0.is_empty())
}

fn tokens(rule: &str) -> Option<Vec<&str>> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (mut tokens, mut rest) = (Vec::new(), rule.trim());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' | '"' => rest[1..].find(first)? + 2,
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ if ["||", "&&", "==", "!=", "<=", ">="].iter().any(|pair| rest.starts_with(pair)) => 2,
            _ => first.len_utf8(),
        };
        let (token, tail) = rest.split_at(length);
        tokens.push(token);
        rest = tail.trim_start();
        if tokens.len() > MOST_TOKENS || token.contains('\\') {
            return None;
        }
    }
    Some(tokens)
}

/// The tokens that remain.
struct Parser<'t>(&'t [&'t str]);

impl<'t> Parser<'t> {
    fn expression(&mut self) -> Option<Expression> {
        let condition = self.binary(PRECEDENCE)?;
        if self.take(&["?"]).is_none() {
            return Some(condition);
        }
        let yes = self.binary(PRECEDENCE)?;
        self.take(&[":"])?;
        Some(Expression::Call("?".to_owned(), vec![condition, yes, self.expression()?]))
    }

    fn binary(&mut self, levels: &[&[&str]]) -> Option<Expression> {
        let Some((operators, tighter)) = levels.split_first() else { return self.unary() };
        let mut left = self.binary(tighter)?;
        while let Some(operator) = self.take(operators) {
            left = Expression::Call(operator.to_owned(), vec![left, self.binary(tighter)?]);
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Expression> {
        if self.take(&["!"]).is_some() {
            return Some(Expression::Call("!".to_owned(), vec![self.unary()?]));
        }
        let mut value = self.primary()?;
        while let Some(opener) = self.take(&[".", "["]) {
            value = if opener == "[" {
                Expression::Select(value.into(), self.list("]")?.pop()?.into())
            } else {
                let name = self.next().filter(|name| is_identifier(name))?;
                match self.take(&["("]) {
                    Some(_) => Expression::Call(
                        name.to_owned(),
                        std::iter::once(value).chain(self.list(")")?).collect(),
                    ),
                    None => {
                        Expression::Select(value.into(), Expression::Literal(property(name).into()).into())
                    }
                }
            };
        }
        Some(value)
    }

    fn primary(&mut self) -> Option<Expression> {
        let literal = |expression| match expression {
            Expression::Literal(value) => Some(value),
            _ => None,
        };
        Some(match self.next()? {
            "(" => self.list(")")?.pop()?,
            "[" => Expression::Literal(self.list("]")?.into_iter().map(literal).collect::<Option<_>>()?),
            word @ ("true" | "false") => Expression::Literal((word == "true").into()),
            "null" => Expression::Literal(Value::Null),
            text if text.starts_with(['\'', '"']) => Expression::Literal(text[1..text.len() - 1].into()),
            name if is_identifier(name) => match self.take(&["("]) {
                Some(_) => Expression::Call(name.to_owned(), self.list(")")?),
                None => Expression::Variable(name.to_owned()),
            },
            number => Expression::Literal(number.parse::<i64>().ok()?.into()),
        })
    }

    /// Expressions separated by commas, up to `closer`.
    fn list(&mut self, closer: &str) -> Option<Vec<Expression>> {
        let mut items = Vec::new();
        while self.take(&[closer]).is_none() {
            if !items.is_empty() {
                self.take(&[","])?;
            }
            items.push(self.expression()?);
        }
        Some(items)
    }

    fn next(&mut self) -> Option<&'t str> {
        self.0.split_off_first().copied()
    }

    /// The next token, if it is one of `wanted`.
    fn take(&mut self, wanted: &[&str]) -> Option<&'t str> {
        if wanted.contains(self.0.first()?) { self.next() } else { None }
    }
}

fn is_identifier(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// The property that an identifier stands for. A reserved word is written like `__namespace__`.
fn property(identifier: &str) -> String {
    let name = ESCAPES.iter().fold(identifier.to_owned(), |name, (escape, text)| name.replace(escape, text));
    name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(&name).to_owned()
}
