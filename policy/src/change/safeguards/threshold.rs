//! Compares the bounds in two versions of a metric's condition.

/// A comparison with a number, such as `>= 0.95`.
struct Bound {
    is_lower: bool,
    value: f64,
}

/// The old and the new number of the first bound that lets more values meet the condition, or fewer if
/// `more` is false. `None` also if the two differ in anything but such numbers.
pub(super) fn moved(old: &str, new: &str, more: bool) -> Option<(f64, f64)> {
    let ((old_form, old_bounds), (new_form, new_bounds)) = (split(old), split(new));
    // A negation would turn the direction round.
    if old_form != new_form || old_form.contains("!(") || old_form.contains("not(") {
        return None;
    }
    let mut pairs = old_bounds.into_iter().zip(new_bounds).filter(|(old, new)| old.value != new.value);
    let (old, new) = pairs.find(|(old, new)| (old.is_lower == (new.value < old.value)) == more)?;
    Some((old.value, new.value))
}

/// The condition without its spaces and bounds, and those bounds.
fn split(condition: &str) -> (String, Vec<Bound>) {
    let condition = condition.replace(char::is_whitespace, "");
    let (mut form, mut bounds, mut rest) = (String::new(), Vec::new(), condition.as_str());
    while let Some(at) = rest.find(['<', '>']) {
        let (head, tail) = rest.split_at(at + 1);
        form.push_str(head);
        rest = tail.trim_start_matches('=');
        let (number, tail) =
            rest.split_at(rest.find(|c| !matches!(c, '0'..='9' | '.' | '-')).unwrap_or(rest.len()));
        if let Ok(value) = number.parse() {
            form.push('#');
            bounds.push(Bound { is_lower: head.ends_with('>'), value });
            rest = tail;
        }
    }
    (form + rest, bounds)
}

#[cfg(test)]
mod tests {
    use super::moved;

    #[test]
    fn only_a_bound_that_moves_the_asked_way_counts() {
        assert_eq!(moved("len(r) > 0 && r[0] >= 0.95", "len(r)>0 && r[0] > .9", true), Some((0.95, 0.9)));
        assert_eq!(moved("r < 500", "r < 900", true), Some((500.0, 900.0)));
        assert_eq!(moved("r > 0.01", "r > 0.05", false), Some((0.01, 0.05)));
        for (old, new) in
            [("r >= 0.9", "r >= 0.95"), ("r > 1", "r < 0"), ("a > 2", "b > 1"), ("!(r > 2)", "!(r > 1)")]
        {
            assert_eq!(moved(old, new, true), None, "{old} to {new}");
        }
    }
}
