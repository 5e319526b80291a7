//! What a family of rules is.

use super::{Context, Rule};
use crate::model::Object;

/// The rules about one router or topic.
pub(super) struct Family {
    pub rules: &'static [&'static Rule],
    pub run: for<'a> fn(Object<'a>, &mut Context<'a>),
}

/// Makes a [`Family`] from a quick test for subjects that it could find anything in, and the modules
/// that each hold a `RULE`, in the order in which they run.
///
/// It is a macro so that each call is written out: in a new sandbox, the first call through a
/// pointer is slow.
macro_rules! register {
    ($concerns:ident, [$($rule:ident),* $(,)?]) => {
        Family {
            rules: &[$(&$rule::RULE),*],
            run: |subject, cx| {
                if $concerns(subject, cx) {
                    $(if cx.start(&$rule::RULE) { ($rule::RULE.check)(subject, cx) })*
                }
            },
        }
    };
}

pub(super) use register;
