//! Reading source files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Reads the file at `path` as [`decode_source`] does.
pub fn read_source(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut source = Vec::new();
    source.try_reserve_exact(file.metadata()?.len().try_into().unwrap_or(0))?;
    decode_into(source, file)
}

/// Reads all of `input`. A byte-order mark is dropped, and text that it marks as UTF-16 becomes
/// UTF-8. All other bytes pass unchanged.
pub fn decode_source(input: impl Read) -> io::Result<Vec<u8>> {
    decode_into(Vec::new(), input)
}

fn decode_into(mut source: Vec<u8>, input: impl Read) -> io::Result<Vec<u8>> {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input)
        .read_to_end(&mut source)?;
    Ok(source)
}
