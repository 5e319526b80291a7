//! Bytes to text, and back.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::syntax::limits::FILE_BYTES;

/// How a file stores its text: the encoding that its byte order mark names, or else UTF-8.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Encoding(Option<&'static encoding_rs::Encoding>);

/// Reads a file, or standard input for `-`.
pub fn read_text(path: &Path) -> Result<(String, Encoding)> {
    read_text_as(path, &super::source::display_name(path))
}

/// `name` is for messages.
pub fn read_text_as(path: &Path, name: &str) -> Result<(String, Encoding)> {
    let bytes = read_bytes(path).with_context(|| format!("cannot read {name}"))?;
    decode(&bytes).map_err(|line| {
        anyhow!("{name}:{line}: this line is neither UTF-8 nor UTF-16; save the file as UTF-8")
    })
}

/// The text, or the number of the first line that is not text.
pub fn decode(bytes: &[u8]) -> Result<(String, Encoding), usize> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    if is_malformed {
        return Err(text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count());
    }
    Ok((text.into_owned(), Encoding(encoding_rs::Encoding::for_bom(bytes).map(|(marked, _)| marked))))
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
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
    /// The bytes to save `text` as. encoding_rs writes neither UTF-16 nor a mark.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self.0 {
            None => text.into(),
            Some(encoding) if encoding == UTF_16LE => {
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Some(encoding) if encoding == UTF_16BE => {
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            Some(_) => marked.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_round_trips() {
        for encoding in [None, Some(UTF_8), Some(UTF_16LE), Some(UTF_16BE)].map(Encoding) {
            let text = "name: café 🐤\r\n";
            assert_eq!(decode(&encoding.encode(text)), Ok((text.to_owned(), encoding)));
        }
    }

    #[test]
    fn a_bad_byte_is_placed_on_its_line() {
        assert_eq!(decode(b"a: 1\nb: caf\xe9\n"), Err(2));
    }
}
