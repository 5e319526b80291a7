//! Quick comparisons of short strings. In WebAssembly, `==` is a call that takes a byte at a time.

/// As `a == b`.
#[inline(always)]
pub(crate) fn same(a: &str, b: &str) -> bool {
    #[inline(always)]
    fn ends_match<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            4..8 => ends_match::<4>(a, b),
            8..=16 => ends_match::<8>(a, b),
            _ => a == b,
        }
}

/// Tells nearly all the keys of a map apart in one comparison.
#[inline(always)]
pub(super) fn fingerprint(key: &str) -> u32 {
    let ends = key.as_bytes().first().zip(key.as_bytes().last());
    ends.map_or(0, |(first, last)| (key.len() as u32) << 16 | u32::from(*first) << 8 | u32::from(*last))
}

#[cfg(test)]
mod tests {
    use super::same;

    #[test]
    fn a_difference_anywhere_is_seen() {
        for length in 0..20 {
            let text = "a".repeat(length);
            assert!(same(&text, &text.clone()) && !same(&text, &format!("{text}a")));
            assert!((0..length).all(|at| !same(&text, &format!("{}b{}", &text[..at], &text[at + 1..]))));
        }
    }
}
