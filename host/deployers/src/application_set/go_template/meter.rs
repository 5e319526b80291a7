//! Rewrites a template so that it pays for what it does.
//!
//! gotmpl bounds loops, but not a variable that doubles or a template that calls itself twice.

use std::collections::BTreeSet;

use gotmpl::parse::{ActionNode, CommandNode, Expr, ListNode, Node, Number, PipeNode, Pos};
use gotmpl::{Template, TemplateError, Value};

use super::values;
use crate::application_set::budget::{Budget, STEP};

// No template can spell these names.
const PAY_FOR_VALUE: &str = "pay for value";
const PAY_FOR_STEPS: &str = "pay for steps";
/// These take no longer when their mapping is large.
const LOOKUPS: [&str; 4] = ["index", "get", "dig", "hasKey"];

/// Adds the functions that a rewritten template calls.
pub(super) fn install(template: Template, budget: &Budget) -> Template {
    let (for_values, for_steps) = (budget.clone(), budget.clone());
    template
        .func(PAY_FOR_VALUE, move |arguments| {
            let value = arguments.first().cloned().unwrap_or(Value::Nil);
            values::size(&value).and_then(|size| for_values.spend(size)).map_err(TemplateError::Exec)?;
            Ok(value)
        })
        .func(PAY_FOR_STEPS, move |arguments| {
            let steps = arguments.first().and_then(Value::as_int).unwrap_or(0);
            for_steps.spend(STEP * steps as usize).map_err(TemplateError::Exec)?;
            Ok(values::string(""))
        })
}

#[derive(Default)]
pub(super) struct Meter {
    /// The functions that the template names.
    pub(super) called: BTreeSet<String>,
}

impl Meter {
    /// A list pays for its own nodes each time it is entered.
    pub(super) fn list(&mut self, list: &mut ListNode) {
        let steps: usize = list.nodes.iter_mut().map(|node| 1 + self.node(node)).sum();
        let pos = list.pos;
        let mut pay = call(PAY_FOR_STEPS, pos);
        pay.args.push(Expr::Number(pos, Number::Int(steps as i64 + 1)));
        list.nodes.insert(0, Node::Action(ActionNode { pos, pipe: pipe(pay) }));
    }

    /// This and the methods below give the number of steps.
    fn node(&mut self, node: &mut Node) -> usize {
        match node {
            Node::Action(action) => return self.pipe(&mut action.pipe),
            Node::Template(template) => return template.pipe.as_mut().map_or(0, |pipe| self.pipe(pipe)),
            Node::If(branch) | Node::Range(branch) | Node::With(branch) => {
                self.list(&mut branch.body);
                branch.else_body.iter_mut().for_each(|list| self.list(list));
                return self.pipe(&mut branch.pipe);
            }
            Node::List(list) => self.list(list),
            Node::Define(define) => self.list(&mut define.body),
            Node::Text(_) | Node::Break(_) | Node::Continue(_) => {}
        }
        0
    }

    /// Every value that goes into a function or comes out of one is paid for.
    fn pipe(&mut self, pipe: &mut PipeNode) -> usize {
        let mut steps = 0;
        let is_piped = pipe.commands.len() > 1;
        for mut command in std::mem::take(&mut pipe.commands) {
            steps += command.args.iter_mut().map(|argument| self.expression(argument)).sum::<usize>();
            let pos = command.pos;
            let is_call = command.args.len() > 1;
            if !matches!(command.args.first(), Some(Expr::Identifier(_, f)) if LOOKUPS.contains(&f.as_str()))
            {
                for argument in command.args.iter_mut().skip(1) {
                    let mut pay = call(PAY_FOR_VALUE, pos);
                    pay.args.push(std::mem::replace(argument, Expr::Nil(pos)));
                    *argument = Expr::Pipe(pos, self::pipe(pay));
                }
            }
            pipe.commands.push(command);
            if is_call || is_piped {
                pipe.commands.push(call(PAY_FOR_VALUE, pos));
            }
        }
        steps
    }

    fn expression(&mut self, expression: &mut Expr) -> usize {
        1 + match expression {
            Expr::Identifier(_, name) => {
                self.called.insert(name.to_string());
                0
            }
            Expr::Pipe(_, pipe) => self.pipe(pipe),
            Expr::Chain(_, inner, fields) => self.expression(inner) + fields.len(),
            Expr::Field(_, fields) | Expr::Variable(_, _, fields) => fields.len(),
            _ => 0,
        }
    }
}

fn call(function: &str, pos: Pos) -> CommandNode {
    CommandNode { pos, args: vec![Expr::Identifier(pos, function.into())] }
}

fn pipe(command: CommandNode) -> PipeNode {
    PipeNode { pos: command.pos, decl: Vec::new(), commands: vec![command], is_assign: false }
}
