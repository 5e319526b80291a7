//! Lines and columns, in little memory however many or long the lines are.

use memchr::memchr_iter;

const BLOCK_BYTES: usize = 512;

/// What comes before each block of a text, and before its end.
#[derive(Debug)]
pub struct Lines(Vec<Totals>);

#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    newlines: usize,
    characters: usize,
}

impl Totals {
    fn with(self, bytes: &[u8]) -> Self {
        Self {
            newlines: self.newlines + memchr_iter(b'\n', bytes).count(),
            characters: self.characters + bytes.iter().filter(|byte| !(0x80..0xc0).contains(*byte)).count(),
        }
    }
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let after_each = text.as_bytes().chunks(BLOCK_BYTES).scan(Totals::default(), |totals, block| {
            *totals = totals.with(block);
            Some(*totals)
        });
        Self(std::iter::once(Totals::default()).chain(after_each).collect())
    }

    /// The line of a byte and its column in characters, both from 1.
    pub fn locate(&self, text: &str, offset: usize) -> (usize, usize) {
        let before = |at: usize| self.0[at / BLOCK_BYTES].with(&text.as_bytes()[at - at % BLOCK_BYTES..at]);
        let Totals { newlines, characters } = before(offset);
        (newlines + 1, characters - before(self.start(text, newlines + 1)).characters + 1)
    }

    /// The first byte of a line, or the end of the text if it has no such line.
    pub fn start(&self, text: &str, line: usize) -> usize {
        let Some(newline) = line.checked_sub(2) else { return 0 };
        let block = self.0.partition_point(|totals| totals.newlines <= newline) - 1;
        let rest = text.as_bytes().get(block * BLOCK_BYTES..).unwrap_or_default();
        let found = memchr_iter(b'\n', rest).nth(newline - self.0[block].newlines);
        found.map_or(text.len(), |at| block * BLOCK_BYTES + at + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_has_the_place_that_counting_gives() {
        let uneven: String =
            [0, 3, 700, 0, 255, 256, 1].iter().map(|width| "é".repeat(*width) + "\n").collect();
        for text in [uneven, "\n".repeat(2 * BLOCK_BYTES), "a".repeat(BLOCK_BYTES), String::new()] {
            let (lines, mut place) = (Lines::of(&text), (1, 1));
            for (offset, character) in text.char_indices().chain([(text.len(), ' ')]) {
                assert_eq!(lines.locate(&text, offset), place);
                assert_eq!(lines.start(&text, place.0) == offset, place.1 == 1);
                place = if character == '\n' { (place.0 + 1, 1) } else { (place.0, place.1 + 1) };
            }
            assert_eq!(lines.start(&text, place.0 + 1), text.len());
        }
    }
}
