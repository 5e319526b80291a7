//! Quick comparisons of strings. In WebAssembly, `==` is a call that takes a byte at a time.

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

/// As `a == b`, for kilobytes.
pub(crate) fn same_text(a: &str, b: &str) -> bool {
    let ((a_words, a_rest), (b_words, b_rest)) = (a.as_bytes().as_chunks::<16>(), b.as_bytes().as_chunks());
    let is_same = |(a, b): (&[u8; 16], &[u8; 16])| u128::from_ne_bytes(*a) == u128::from_ne_bytes(*b);
    a.len() == b.len() && a_rest == b_rest && a_words.iter().zip(b_words).all(is_same)
}

/// Tells nearly all the keys of a map apart in one comparison.
#[inline(always)]
pub(super) fn fingerprint(key: &str) -> u32 {
    let ends = key.as_bytes().first().zip(key.as_bytes().last());
    ends.map_or(0, |(first, last)| (key.len() as u32) << 16 | u32::from(*first) << 8 | u32::from(*last))
}

#[cfg(test)]
mod tests {
    use super::{same, same_text};

    #[test]
    fn a_difference_anywhere_is_seen() {
        for (length, same) in (0..40).flat_map(|length| [same, same_text].map(|same| (length, same))) {
            let text = "a".repeat(length);
            assert!(same(&text, &text.clone()) && !same(&text, &format!("{text}a")));
            assert!((0..length).all(|at| !same(&text, &format!("{}b{}", &text[..at], &text[at + 1..]))));
        }
    }
}
