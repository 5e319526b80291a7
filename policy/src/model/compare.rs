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
            0 => true,
            2..4 => ends_match::<2>(a, b),
            4..8 => ends_match::<4>(a, b),
            8..=16 => ends_match::<8>(a, b),
            17..=32 => ends_match::<16>(a, b),
            _ => a == b,
        }
}

/// As `a == b`, for kilobytes.
pub(crate) fn same_text(a: &str, b: &str) -> bool {
    let ((a_words, a_rest), (b_words, b_rest)) = (a.as_bytes().as_chunks::<16>(), b.as_bytes().as_chunks());
    let is_same = |(a, b): (&[u8; 16], &[u8; 16])| u128::from_ne_bytes(*a) == u128::from_ne_bytes(*b);
    a.len() == b.len() && a_rest == b_rest && a_words.iter().zip(b_words).all(is_same)
}

/// The place of the first `.`, found eight bytes at a time.
#[inline(always)]
pub(super) fn first_dot(text: &str) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let (mut rest, mut skipped) = (text.as_bytes(), 0);
    while let Some((word, after)) = rest.split_first_chunk() {
        let zeros_at_dots = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'.'));
        let marks = zeros_at_dots.wrapping_sub(ONES) & !zeros_at_dots & (ONES << 7);
        if marks != 0 {
            return Some(skipped + marks.trailing_zeros() as usize / 8);
        }
        (rest, skipped) = (after, skipped + 8);
    }
    Some(skipped + rest.iter().position(|byte| *byte == b'.')?)
}

/// Tells nearly all the keys of a map apart in one comparison.
#[inline(always)]
pub(super) fn fingerprint(key: &str) -> u32 {
    let ends = key.as_bytes().first().zip(key.as_bytes().last());
    ends.map_or(0, |(first, last)| (key.len() as u32) << 16 | u32::from(*first) << 8 | u32::from(*last))
}

/// Tells nearly all names apart, also those that differ only in the middle.
pub(super) fn hash(name: &str) -> u32 {
    let (words, rest) = name.as_bytes().as_chunks();
    let parts =
        words.iter().map(|word| u32::from_le_bytes(*word)).chain(rest.iter().map(|byte| u32::from(*byte)));
    parts.fold(0, |hash: u32, part| (hash.rotate_left(5) ^ part).wrapping_mul(0x9e37_79b1))
}

/// One of 32 bits, chosen by all of a fingerprint.
#[inline(always)]
pub(super) fn bit_of(fingerprint: u32) -> u32 {
    1 << (fingerprint.wrapping_mul(0x9e37_79b1) >> 27)
}

#[cfg(test)]
mod tests {
    use super::{first_dot, same, same_text};

    #[test]
    fn the_first_dot_is_found_wherever_it_is() {
        for (before, after) in
            (0..20).flat_map(|length| ["", "/.", "é-.aaaaaaaa"].map(|after| (length, after)))
        {
            for text in ["/".repeat(before) + after, "é".repeat(before) + "." + after] {
                assert_eq!(first_dot(&text), text.find('.'), "{text}");
            }
        }
    }

    #[test]
    fn a_difference_anywhere_is_seen() {
        for (length, same) in (0..40).flat_map(|length| [same, same_text].map(|same| (length, same))) {
            let text = "a".repeat(length);
            assert!(same(&text, &text.clone()) && !same(&text, &format!("{text}a")));
            assert!((0..length).all(|at| !same(&text, &format!("{}b{}", &text[..at], &text[at + 1..]))));
        }
    }
}
