//! Reading source files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Reads the file at `path` as [`decode_source`] does.
pub fn read_source(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    decode_source(File::open(path)?)
}

/// Reads all of `input`. A byte-order mark is dropped, and text that it marks as UTF-16 becomes
/// UTF-8. All other bytes pass unchanged.
pub fn decode_source(input: impl Read) -> io::Result<Vec<u8>> {
    let mut source = Vec::new();
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input)
        .read_to_end(&mut source)?;
    Ok(source)
}
