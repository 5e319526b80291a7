//! Every kind's weighted lists in one form, each with the limits of its own specification.

use crate::model::Node;

/// Backends that share some traffic.
pub struct WeightList<'a> {
    /// The list, or the annotation that holds it.
    pub at: Node<'a>,
    pub weights: Vec<Weight<'a>>,
    pub max: i64,
    /// What becomes of a weight that is not in `0..=max`.
    pub if_out_of_range: &'static str,
    pub if_all_zero: AllZero,
}

/// What a router makes of a list in which every weight is zero.
#[derive(Clone, Copy)]
pub enum AllZero {
    Works,
    ServesNothing,
    /// With the outcome that `if_out_of_range` gives.
    IsRejected,
}

pub struct Weight<'a> {
    pub at: Node<'a>,
    /// The weight or its default. What is no whole number is kept as written.
    pub value: Result<i64, String>,
}

impl<'a> WeightList<'a> {
    /// A list whose items each have a `weight`, which may be any 32-bit number that is not negative.
    pub fn relative(list: Node<'a>, default: i64, if_out_of_range: &'static str) -> Self {
        Self {
            at: list,
            weights: list.items().map(|backend| Weight::of(backend.get("weight"), default)).collect(),
            max: i32::MAX.into(),
            if_out_of_range,
            if_all_zero: AllZero::ServesNothing,
        }
    }
}

impl<'a> Weight<'a> {
    pub fn of(field: Node<'a>, default: i64) -> Self {
        let whole = |field: Node| field.int().ok_or_else(|| field.to_value().to_string());
        Self { at: field, value: field.present().map_or(Ok(default), whole) }
    }
}
