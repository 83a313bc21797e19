//! Finding source files, and writing files and the standard output.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use neyuki_messages::command;
use neyuki_vm::Dialect;
use walkdir::{DirEntry, WalkDir};

use crate::exit::{Exit, Result};

/// `paths`, with each folder replaced by the source files at most `depth` levels below it, sorted.
/// Hidden entries are left out.
pub fn sources(paths: &[PathBuf], depth: usize) -> Result<Vec<PathBuf>> {
    let is_hidden = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        let walk = WalkDir::new(path).min_depth(1).max_depth(depth).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)) {
            let entry = entry.map_err(|error| command::cannot_read(path.display(), error))?;
            if Dialect::of_path(entry.path()).is_some() && entry.path().is_file() {
                found.push(entry.into_path());
            }
        }
    }
    Ok(found)
}

/// Replaces the file at `path` in one step, so that a failure leaves the old one whole.
pub fn write(path: &Path, contents: &[u8]) -> Result {
    neyuki_stdlib::replace_file(path, |file| file.write_all(contents))
        .map_err(|error| command::cannot_write(path.display(), error).into())
}

/// Makes a write past the limit on file sizes fail, as on a full disk, and so be undone. The signal
/// for it would end the process with half a file written.
pub fn survive_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
}

/// Writes `text` to the standard output at once.
pub fn print(text: impl AsRef<[u8]>) -> Result {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()).map_err(print_failure)
}

/// How a command ends whose output cannot be written.
pub fn print_failure(error: io::Error) -> Exit {
    match error.kind() {
        // A reader that has had enough is no news.
        ErrorKind::BrokenPipe => Exit::Reported,
        _ => command::cannot_write("stdout", error).into(),
    }
}
