//! Bytes to text, and back.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow, ensure};

use super::syntax::limits::FILE_BYTES;

/// How a file stores its text. All but the first begin with a byte order mark.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Encoding {
    #[default]
    Utf8,
    MarkedUtf8,
    Utf16Le,
    Utf16Be,
}

/// Reads a file, or standard input for `-`.
pub fn read_text(path: &Path) -> Result<(String, Encoding)> {
    let name = super::source::display_name(path);
    let bytes = read_bytes(path).with_context(|| format!("cannot read {name}"))?;
    let encoding = Encoding::of(&bytes);
    let text = encoding.decode(bytes).map_err(|line| {
        anyhow!("{name}:{line}: this line is neither UTF-8 nor UTF-16; save the file as UTF-8")
    })?;
    Ok((text, encoding))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let (reader, size): (Box<dyn Read>, _) = if path == Path::new("-") {
        static WAS_READ: AtomicBool = AtomicBool::new(false);
        ensure!(!WAS_READ.swap(true, Ordering::Relaxed), "`-` can stand for only one input");
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        (Box::new(file), usize::try_from(size)?)
    };
    let mut bytes = Vec::new();
    if size <= FILE_BYTES {
        bytes.reserve(size + 1);
        reader.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    }
    ensure!(
        size.max(bytes.len()) <= FILE_BYTES,
        "it is larger than the limit of {} MiB; split it",
        FILE_BYTES >> 20
    );
    Ok(bytes)
}

impl Encoding {
    fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xef, 0xbb, 0xbf, ..] => Self::MarkedUtf8,
            [0xff, 0xfe, ..] => Self::Utf16Le,
            [0xfe, 0xff, ..] => Self::Utf16Be,
            _ => Self::Utf8,
        }
    }

    /// The text without its mark, or the number of the first line that is not text.
    fn decode(self, mut bytes: Vec<u8>) -> Result<String, usize> {
        let line_after = |valid: &[u8]| valid.iter().filter(|byte| **byte == b'\n').count() + 1;
        let unit = match self {
            Self::Utf8 | Self::MarkedUtf8 => {
                bytes.drain(..if self == Self::Utf8 { 0 } else { 3 });
                return String::from_utf8(bytes)
                    .map_err(|error| line_after(&error.as_bytes()[..error.utf8_error().valid_up_to()]));
            }
            Self::Utf16Le => u16::from_le_bytes,
            Self::Utf16Be => u16::from_be_bytes,
        };
        let (pairs, odd_byte) = bytes[2..].as_chunks();
        let mut text = String::with_capacity(pairs.len());
        for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
            text.push(decoded.map_err(|_| line_after(text.as_bytes()))?);
        }
        if odd_byte.is_empty() { Ok(text) } else { Err(line_after(text.as_bytes())) }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::MarkedUtf8 => format!("\u{feff}{text}").into(),
            Self::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_round_trips() {
        for encoding in [Encoding::Utf8, Encoding::MarkedUtf8, Encoding::Utf16Le, Encoding::Utf16Be] {
            let bytes = encoding.encode("name: café 🐤\r\n");
            assert_eq!(Encoding::of(&bytes), encoding);
            assert_eq!(encoding.decode(bytes).unwrap(), "name: café 🐤\r\n");
        }
    }

    #[test]
    fn a_bad_byte_is_placed_on_its_line() {
        assert_eq!(Encoding::Utf8.decode(b"a: 1\nb: caf\xe9\n".to_vec()), Err(2));
    }
}
