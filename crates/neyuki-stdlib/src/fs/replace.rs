//! Giving a file new contents without putting the old ones at risk.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::Path;

/// Makes what `fill` writes the contents of the file at `path`.
///
/// An existing file is replaced only once its successor is complete, so neither a full disk nor a
/// kill leaves it damaged. Links to it, its owner and its permissions stay as they were.
///
/// A file that no other can stand in for, as it has hard links, another owner or a folder that
/// takes no new files, is overwritten instead, and restored if that fails.
pub fn replace<T>(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
    let mut old = match OpenOptions::new().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return create(path, fill),
        old => old?,
    };
    let metadata = old.metadata()?;
    // A device, or a name for an open stream, is not a file to replace; an empty one risks nothing.
    let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc", "/sys"]
        .iter()
        .any(|it| path.starts_with(it));
    if !metadata.is_file() || metadata.len() == 0 {
        return fill(&mut old).inspect_err(|_| drop(old.set_len(0)));
    } else if is_stream {
        return overwrite(&mut old, fill);
    }
    let target = if path.is_symlink() { fs::canonicalize(path)? } else { path.to_owned() };
    let mut new = match tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target)) {
        Err(error) if is_forbidden(&error) => return overwrite_or_restore(path, &mut old, fill),
        new => new?,
    };
    let is_substitute = take_identity(new.as_file(), &metadata);
    let result = fill(new.as_file_mut())?;
    if is_substitute {
        let Err(refusal) = new.persist(&target) else { return Ok(result) };
        new = refusal.file;
    }
    // The old file must stay the same file.
    new.rewind()?;
    overwrite_or_restore(path, &mut old, |old| io::copy(new.as_file_mut(), old)).map(|_| result)
}

/// Writes a new file, and leaves no half of one behind.
fn create<T>(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
    let filled = fill(&mut File::create(path)?);
    filled.inspect_err(|_| drop(fs::canonicalize(path).and_then(fs::remove_file)))
}

/// Whether the folder takes no new files, though the file in it may be writable.
fn is_forbidden(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}

fn overwrite_or_restore<T>(
    path: &Path,
    file: &mut File,
    fill: impl FnOnce(&mut File) -> io::Result<T>,
) -> io::Result<T> {
    let contents = fs::read(path)?;
    overwrite(file, fill).or_else(|failure| {
        // Only what has just been written is written again, so there is room for it.
        let damaged = file.stream_position()?.min(contents.len() as u64) as usize;
        file.set_len(contents.len() as u64)?;
        file.rewind()?;
        file.write_all(&contents[..damaged]).and(Err(failure))
    })
}

fn overwrite<T>(file: &mut File, fill: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
    let result = fill(file)?;
    let end = file.stream_position()?;
    file.set_len(end).map(|()| result)
}

/// Makes `new` like the file that `old` describes, and tells whether it can stand in for that.
fn take_identity(new: &File, old: &Metadata) -> bool {
    let Ok(fresh) = new.metadata() else { return false };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let has_owner = (fresh.uid(), fresh.gid()) == (old.uid(), old.gid());
        if old.nlink() > 1 || !has_owner && fchown(new, Some(old.uid()), Some(old.gid())).is_err() {
            return false;
        }
    }
    fresh.permissions() == old.permissions() || new.set_permissions(old.permissions()).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_in_place_leaves_the_old_contents() {
        for written in ["new", "new and longer than the old"] {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            let path = file.path().to_owned();
            fs::write(&path, "the old text").unwrap();
            let fill = |file: &mut File| {
                file.write_all(written.as_bytes()).and(Err::<(), _>(ErrorKind::StorageFull.into()))
            };
            let failure = overwrite_or_restore(&path, file.as_file_mut(), fill).unwrap_err();
            assert_eq!(failure.kind(), ErrorKind::StorageFull);
            assert_eq!(fs::read_to_string(&path).unwrap(), "the old text");
        }
    }
}
