//! Turns a rule as Kubernetes means it into one that is safe to evaluate on plain JSON.
//!
//! Every read of a variable is paid for, as is every loop before it starts and every copy put in a
//! list. No function that is let through makes more than it is given, so that bounds time and memory.

use cel::IdedExpr;
use cel::common::ast::operators::*;
use cel::common::ast::{CallExpr, Expr, LiteralValue};

use super::guards::{INTEGER, KEEP, NUMBER, PAY, UNKNOWN};

/// The evaluator recurses, so what lies deeper is left undecided.
const MOST_LEVELS: u32 = 24;

/// What means the same whichever types the schema gives to the values.
const UNTYPED_FUNCTIONS: &[&str] = &[
    CONDITIONAL,
    LOGICAL_AND,
    LOGICAL_OR,
    LOGICAL_NOT,
    NOT_STRICTLY_FALSE,
    EQUALS,
    NOT_EQUALS,
    IN,
    NEGATE,
    OPT_INDEX,
    OPT_SELECT,
    OPTIONAL_OF,
    "size",
    "contains",
    "startsWith",
    "endsWith",
];
const OPTIONAL_METHODS: &[&str] = &["hasValue", "value", "orValue"];
const OPTIONAL_OF: &str = "optional.of";
/// The variable in which a macro such as `all` or `filter` gathers its result.
const ACCUMULATOR: &str = "@result";

/// How CEL spells the characters of a property name that an identifier cannot hold.
const ESCAPES: &[(&str, &str)] =
    &[("__dash__", "-"), ("__dot__", "."), ("__slash__", "/"), ("__underscores__", "__")];

/// `length` is that of the rule's text, which stands for the work of one turn of a loop.
pub(super) fn add_guards(rule: &mut IdedExpr, length: usize) {
    Rewriter { price_of_turn: length as i64, level: 0 }.value(rule);
}

#[derive(Clone, Copy)]
struct Rewriter {
    price_of_turn: i64,
    level: u32,
}

impl Rewriter {
    /// Rewrites an expression whose whole value is used.
    fn value(self, expression: &mut IdedExpr) {
        let is_read = !is_accumulator(expression)
            && (matches!(expression.expr, Expr::Ident(_)) || container(expression).is_some());
        self.inside(expression);
        if is_read {
            wrap(expression, PAY, None);
        }
    }

    /// Rewrites an expression without paying for it: `self.a.b` costs only as much as `b` weighs.
    fn inside(mut self, expression: &mut IdedExpr) {
        self.level += 1;
        let is_known = self.level <= MOST_LEVELS && self.parts(&mut expression.expr).is_some();
        if !is_known {
            expression.expr = call(UNKNOWN, Vec::new());
        }
    }

    /// `None` if the expression cannot be evaluated here.
    fn parts(self, expression: &mut Expr) -> Option<()> {
        match expression {
            Expr::Ident(_) | Expr::Literal(_) => {}
            Expr::Select(select) => {
                select.field = property(&select.field);
                self.inside(&mut select.operand);
            }
            Expr::List(list) => {
                for item in list.elements.iter_mut().filter(|item| !matches!(item.expr, Expr::Literal(_))) {
                    self.inside(item);
                    wrap(item, KEEP, None);
                }
            }
            Expr::Call(call) => self.call(call)?,
            Expr::Comprehension(walk) => {
                self.inside(&mut walk.iter_range);
                wrap(&mut walk.iter_range, PAY, Some(LiteralValue::Int(self.price_of_turn.into())));
                for part in [&mut walk.accu_init, &mut walk.loop_cond, &mut walk.loop_step, &mut walk.result]
                {
                    self.value(part);
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn call(self, call: &mut CallExpr) -> Option<()> {
        let mut guard = None;
        match (call.func_name.as_str(), &mut call.args[..]) {
            (INDEX, [container, key]) => {
                self.inside(container);
                self.value(key);
                return Some(());
            }
            (OPT_SELECT, [_, IdedExpr { expr: Expr::Literal(LiteralValue::String(field)), .. }]) => {
                *field = property(field).into();
            }
            // A string may stand for a time or a duration, so only numbers are put in order.
            (LESS | LESS_EQUALS | GREATER | GREATER_EQUALS, _) => guard = Some(NUMBER),
            (ADD, [sum, _]) if is_accumulator(sum) => {}
            // `+` on a list depends on its list type. `/` is left out, as `1` may stand for a double.
            (ADD | SUBSTRACT | MULTIPLY, _) => guard = Some(INTEGER),
            (name, _) if OPTIONAL_METHODS.contains(&name) => make_old_self_optional(call.target.as_mut()?),
            (name, _) if UNTYPED_FUNCTIONS.contains(&name) => {}
            _ => return None,
        }
        for operand in call.target.as_deref_mut().into_iter().chain(&mut call.args) {
            self.value(operand);
            if let Some(guard) = guard {
                wrap(operand, guard, None);
            }
        }
        Some(())
    }
}

/// A rule with `optionalOldSelf` sees an optional, which has a value whenever a rule runs here.
fn make_old_self_optional(receiver: &mut IdedExpr) {
    if matches!(&receiver.expr, Expr::Ident(name) if name == "oldSelf") {
        wrap(receiver, OPTIONAL_OF, None);
    } else if let Some(container) = container(receiver) {
        make_old_self_optional(container);
    }
}

/// The `a` of `a.b` or `a[b]`.
fn container(expression: &mut IdedExpr) -> Option<&mut IdedExpr> {
    match &mut expression.expr {
        Expr::Select(select) => Some(&mut select.operand),
        Expr::Call(call) if call.func_name == INDEX => call.args.first_mut(),
        _ => None,
    }
}

fn is_accumulator(expression: &IdedExpr) -> bool {
    matches!(&expression.expr, Expr::Ident(name) if name == ACCUMULATOR)
}

/// Makes `expression` the first argument of `function`.
fn wrap(expression: &mut IdedExpr, function: &str, second: Option<LiteralValue>) {
    let mut arguments = vec![std::mem::take(expression)];
    arguments.extend(second.map(|literal| IdedExpr { id: 0, expr: Expr::Literal(literal) }));
    expression.expr = call(function, arguments);
}

fn call(function: &str, args: Vec<IdedExpr>) -> Expr {
    Expr::Call(CallExpr { func_name: function.to_owned(), target: None, args })
}

/// The property that an identifier stands for. A reserved word is written like `__namespace__`.
fn property(identifier: &str) -> String {
    let name = ESCAPES.iter().fold(identifier.to_owned(), |name, (escape, text)| name.replace(escape, text));
    name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(&name).to_owned()
}
