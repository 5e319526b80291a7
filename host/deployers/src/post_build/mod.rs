//! Flux's post-build substitution. It looks like the shell's but differs in details, so no shell crate fits.

mod operator;

use operator::Operator;

const MAX_NESTING: usize = 32;
/// Bytes that one text's variables may produce or scan.
const MAX_WORK: usize = 64 << 20;

/// Replaces `${name}` and its forms with operators, as a Flux Kustomization's `postBuild` does.
/// `$$` is `$`, and `$name` stays as it is.
///
/// `unset` gives the text for a variable that has no value and no default. No operator is applied to it.
pub fn substitute(
    text: &str,
    variable: &dyn Fn(&str) -> Option<String>,
    unset: &dyn Fn(&str) -> String,
) -> Result<String, String> {
    let mut reader = Reader { rest: text, variable, unset, work_left: MAX_WORK, depth: 0 };
    let mut output = String::new();
    while let Some(dollar) = reader.rest.find('$') {
        let (before, start) = reader.rest.split_at(dollar);
        output.push_str(before);
        reader.rest = start;
        if reader.eat("${") {
            output += &reader.expression(true).map_err(|fault| {
                let excerpt: String = start.chars().take_while(|c| *c != '\n').take(40).collect();
                format!("cannot substitute `{excerpt}`: {fault}")
            })?;
        } else {
            reader.eat_any(&["$$", "$"]);
            output.push('$');
        }
    }
    Ok(output + reader.rest)
}

type Fault = &'static str;

struct Reader<'a> {
    rest: &'a str,
    variable: &'a dyn Fn(&str) -> Option<String>,
    unset: &'a dyn Fn(&str) -> String,
    work_left: usize,
    depth: usize,
}

impl Reader<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.eat(token))
    }

    /// Reads what follows `${`. Inside a default that is not `used`, no variable is looked up.
    fn expression(&mut self, used: bool) -> Result<String, Fault> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err("it is nested too deeply");
        }
        let wants_length = self.eat("#");
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(self.rest.len());
        let (name, rest) = self.rest.split_at(end);
        self.rest = rest;
        if name.is_empty() {
            return Err("expected a variable's name");
        }
        let value = if used { (self.variable)(name) } else { Some(String::new()) };
        let operator = if wants_length { Operator::Length } else { self.operator(used, value.as_deref())? };
        if !self.eat("}") {
            return Err("expected `}`");
        }
        self.depth -= 1;
        let value = match (value, &operator) {
            (Some(value), _) => value,
            (None, Operator::Default(_)) => String::new(),
            (None, _) => return Ok((self.unset)(name)),
        };
        self.work_left =
            self.work_left.checked_sub(operator.cost(&value)).ok_or("the result is too large")?;
        if used { operator.apply(value) } else { Ok(value) }
    }

    fn operator(&mut self, used: bool, value: Option<&str>) -> Result<Operator, Fault> {
        // Unlike the shell, Flux takes `:+` and `:?` as defaults too.
        if self.eat_any(&[":=", ":-", ":+", ":?", "="]).is_some() {
            let used = used && value.is_none_or(str::is_empty);
            let mut default = String::new();
            while !self.rest.starts_with('}') {
                default += &self.argument(used, "}", false)?;
            }
            return Ok(Operator::Default(default));
        }
        Ok(if let Some(sign) = self.eat_any(&["^^", "^", ",,", ","]) {
            Operator::Case(sign)
        } else if let Some(sign) = self.eat_any(&["##", "#", "%%", "%"]) {
            Operator::Trim(sign, self.argument(used, "}", false)?)
        } else if let Some(sign) = self.eat_any(&["//", "/#", "/%", "/"]) {
            let old = self.argument(used, "/", true)?;
            if !self.eat("/") {
                return Err("expected `/` before the replacement");
            }
            self.rest = self.rest.trim_start_matches('/');
            let new = if self.rest.starts_with('}') { None } else { Some(self.argument(used, "}", true)?) };
            Operator::Replace(sign, old, new)
        } else if self.eat(":") {
            let offset = self.argument(used, ":}", false)?;
            let length = if self.eat(":") { Some(self.argument(used, "}", false)?) } else { None };
            Operator::Substring(offset, length)
        } else {
            Operator::None
        })
    }

    /// One nested expression, or text up to one of `ends`.
    fn argument(&mut self, used: bool, ends: &str, escapes: bool) -> Result<String, Fault> {
        if self.eat("${") {
            return self.expression(used);
        }
        let mut text = String::new();
        while let Some(next) = self.rest.chars().next() {
            if ends.contains(next) || self.rest.starts_with("${") {
                break;
            }
            if escapes && let Some(escape) = self.eat_any(&["$$", "\\/", "\\\\"]) {
                text.push_str(&escape[1..]);
            } else {
                text.push(next);
                self.rest = &self.rest[next.len_utf8()..];
            }
        }
        match (text.is_empty(), self.rest.is_empty()) {
            (_, true) => Err("it is not closed"),
            (true, _) => Err("the operator has no argument"),
            _ => Ok(text),
        }
    }
}
