//! Functions that hand back their argument, or fail and so leave that part of a rule undecided.
//!
//! Their names start with `@`, so a rule cannot call them itself.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use cel::common::types::{CelDouble, CelInt, CelList, CelMap, CelOptional, CelString};
use cel::common::value::{CowVal, Val};
use cel::{Context, ExecutionError, FunctionContext};

/// Pays for a value by its weight. A second argument is a further price for each of its items.
pub(super) const PAY: &str = "@pay";
/// Pays for a value that is copied into a new list.
pub(super) const KEEP: &str = "@keep";
pub(super) const NUMBER: &str = "@number";
pub(super) const INTEGER: &str = "@integer";
/// Always fails.
pub(super) const UNKNOWN: &str = "@unknown";

/// What the rules of one object may spend. A unit is about the work of comparing one value.
const BUDGET: usize = 4_000_000;
/// A value that is kept takes memory, which runs out sooner than time.
const PRICE_OF_KEEPING: usize = 32;

/// What has been spent and stopped. It is atomic only because `cel` wants its functions to be `Sync`.
#[derive(Default)]
pub(super) struct Meter {
    spent: AtomicUsize,
    stopped: AtomicBool,
}

impl Meter {
    pub fn start_rule(&self) {
        self.stopped.store(false, Relaxed);
    }

    /// Whether a guard has failed in this rule.
    pub fn has_stopped_something(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// `None` once the budget is used up.
    pub fn spend(&self, units: usize) -> Option<()> {
        let spent = self.spent.load(Relaxed).saturating_add(units);
        self.spent.store(spent, Relaxed);
        (spent <= BUDGET).then_some(())
    }

    fn pay(&self, arguments: &[CowVal]) -> Option<()> {
        // To weigh a value is work too.
        self.spend(1)?;
        let value = &**arguments.first()?;
        let price = arguments.get(1).and_then(|price| price.downcast_ref::<CelInt>());
        let for_items = price.zip(value.as_sizer()).map_or(0, |(price, items)| {
            (*price.inner() as usize).saturating_mul(*items.size().inner() as usize)
        });
        self.spend(weight(value).saturating_add(for_items))
    }

    fn keep(&self, arguments: &[CowVal]) -> Option<()> {
        self.spend(1)?;
        self.spend(weight(&**arguments.first()?).saturating_mul(PRICE_OF_KEEPING))
    }
}

/// The work of copying or comparing `value`.
pub(super) fn weight(value: &dyn Val) -> usize {
    let contents = if let Some(text) = value.downcast_ref::<CelString>() {
        text.len() / 16
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        list.iter().map(|item| weight(&**item)).sum()
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        map.iter().map(|(key, field)| weight(key.inner()) + weight(&**field)).sum()
    } else {
        value.downcast_ref::<CelOptional>().and_then(CelOptional::inner).map_or(0, weight)
    };
    1 + contents
}

/// CEL's standard functions, and the guards.
pub(super) fn context(meter: &Arc<Meter>) -> Context<'static, 'static> {
    let guards: [(&str, Test); 5] = [
        (PAY, |meter, arguments| meter.pay(arguments).is_some()),
        (KEEP, |meter, arguments| meter.keep(arguments).is_some()),
        (NUMBER, |_, arguments| arguments.iter().all(|value| is_integer(value) || is_double(value))),
        (INTEGER, |_, arguments| arguments.iter().all(is_integer)),
        (UNKNOWN, |_, _| false),
    ];
    let mut context = Context::default();
    for (name, test) in guards {
        context.add_function(name, guard(Arc::clone(meter), test)).expect("CEL has no function of this name");
    }
    context
}

type Test = fn(&Meter, &[CowVal]) -> bool;
type Function = Box<
    dyn for<'c, 'v> Fn(&mut FunctionContext<'c, 'v>) -> Result<CowVal<'c, 'v>, ExecutionError> + Send + Sync,
>;

fn guard(meter: Arc<Meter>, test: Test) -> Function {
    Box::new(move |call| {
        if test(&meter, &call.args) && !call.args.is_empty() {
            return Ok(call.args.swap_remove(0));
        }
        meter.stopped.store(true, Relaxed);
        Err(ExecutionError::InternalError(String::new()))
    })
}

fn is_integer(value: &CowVal) -> bool {
    value.downcast_ref::<CelInt>().is_some()
}

fn is_double(value: &CowVal) -> bool {
    value.downcast_ref::<CelDouble>().is_some()
}
