//! A Rollout's `trafficRouting`, put together at compile time from the routers' own schemas.

use super::Shape::{self, *};
use super::common::NAMED;
use super::{Field, field};
use crate::routers::{self, Key};

pub const TRAFFIC_ROUTING: Shape = Struct(FIELDS.0.split_at(FIELDS.1).0);

/// The fields that belong to no one router.
const SHARED: [Field; 3] = [
    field("managedRoutes", List(&NAMED)).since(1, 3),
    field("maxTrafficWeight", Int32).since(1, 7),
    field("plugins", Map(&Any)).since(1, 5),
];

/// As in the other structs, the commonest fields lead and the rest are in order of name.
const LEADING: usize = 3;

/// The fields, and how many there are. A plugin has none, which leaves room over.
const FIELDS: ([Field; routers::ALL.len() + SHARED.len()], usize) = {
    let (mut fields, mut count) = ([SHARED[0]; _], 0);
    let mut next = 0;
    while next < routers::ALL.len() {
        if let Key::BuiltIn(field) = routers::ALL[next].key {
            count = insert(&mut fields, count, field);
        }
        next += 1;
    }
    next = 0;
    while next < SHARED.len() {
        count = insert(&mut fields, count, SHARED[next]);
        next += 1;
    }
    (fields, count)
};

/// Puts `field` in its place among the first `count`, and gives the new count.
const fn insert(fields: &mut [Field], count: usize, field: Field) -> usize {
    let mut place = count;
    while place > LEADING && precedes(field.name.as_bytes(), fields[place - 1].name.as_bytes()) {
        fields[place] = fields[place - 1];
        place -= 1;
    }
    fields[place] = field;
    count + 1
}

/// `a < b`, which a constant cannot use.
const fn precedes(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([x, a @ ..], [y, b @ ..]) if *x == *y => precedes(a, b),
        ([x, ..], [y, ..]) => *x < *y,
        _ => !b.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commonest_routers_lead_and_the_rest_are_sorted() {
        let names = FIELDS.0.map(|field| field.name);
        assert_eq!(names[..LEADING], ["istio", "nginx", "alb"]);
        assert!(names[LEADING..FIELDS.1].is_sorted());
    }
}
