//! Cuts a finding's words into lines, at the joints that `wit/validate.wit` names.

/// The fault, and then what follows from it or explains it.
pub fn fault_and_reasons(message: &str) -> (&str, Vec<&str>) {
    let mut reasons = clauses(message);
    let first = if reasons.is_empty() { message } else { reasons.remove(0) };
    let Some((fault, effect)) = split_outside_code(first, ", so ") else { return (first, reasons) };
    reasons.insert(0, effect);
    (fault, reasons)
}

/// The parts between semicolons.
pub fn clauses(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some((part, rest)) = split_outside_code(text, "; ") {
        parts.push(part);
        text = rest;
    }
    parts.push(text);
    parts.retain(|part| !part.is_empty());
    parts
}

/// Users' text is between backticks, and stays whole.
fn split_outside_code<'a>(text: &'a str, joint: &str) -> Option<(&'a str, &'a str)> {
    let mut start = 0;
    for (number, part) in text.split('`').enumerate() {
        if let Some(at) = part.find(joint).filter(|_| number % 2 == 0) {
            return Some((&text[..start + at], &text[start + at + joint.len()..]));
        }
        start += part.len() + 1;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_cut_only_outside_backticks() {
        let (fault, reasons) =
            fault_and_reasons("`a; b, so c` is wrong, so it fails, so what; it did before");
        assert_eq!((fault, reasons), ("`a; b, so c` is wrong", vec!["it fails, so what", "it did before"]));
        assert_eq!(fault_and_reasons("one ` only; no more"), ("one ` only; no more", vec![]));
        assert_eq!(fault_and_reasons(""), ("", vec![]));
        assert_eq!(clauses("do this; or `x; y`"), ["do this", "or `x; y`"]);
    }
}
