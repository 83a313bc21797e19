//! Finding source files, and writing files and the standard output.

use std::fs::{self, File};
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
    replace(path, contents).map_err(|error| command::cannot_write(path.display(), error).into())
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    match &old {
        // A rename would put a plain file in the place of a device such as `/dev/null`.
        Some(old) if !old.is_file() => return fs::write(path, contents),
        Some(old) if old.permissions().readonly() => return Err(ErrorKind::PermissionDenied.into()),
        _ => {}
    }
    // A link keeps pointing at the file.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
    let mut new = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.write_all(contents)?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}

/// Writes `text` to the standard output at once.
pub fn print(text: impl AsRef<[u8]>) -> Result {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()).map_err(output_failure)
}

/// How to end when the standard output fails. A reader that has had enough is no news.
pub fn output_failure(error: io::Error) -> Exit {
    match error.kind() {
        ErrorKind::BrokenPipe => Exit::Reported,
        _ => command::cannot_write("stdout", error).into(),
    }
}
