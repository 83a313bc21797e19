//! What is in a folder, and changes to that.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::SystemTime;

use bstr::{ByteSlice, ByteVec};
use neyuki_vm::native::Result;
use neyuki_vm::{Cx, Str, Table, native};

use super::{attempt, attempt_move};
use crate::system::{Attempt, from_os_str, to_path};

/// Returns whether there is anything at `path`, following links.
///
/// ```nyk
/// assert(require("@neyuki/fs").exists("."))
/// ```
#[native(returns = "boolean")]
pub(super) fn exists<'gc>(path: Str<'gc>) -> bool {
    to_path(path).exists()
}

/// Returns whether `path` is a file or a link to one.
///
/// ```nyk
/// assert(not require("@neyuki/fs").isFile("."))
/// ```
#[native(name = "isFile", returns = "boolean")]
pub(super) fn is_file<'gc>(path: Str<'gc>) -> bool {
    to_path(path).is_file()
}

/// Returns whether `path` is a folder or a link to one.
///
/// ```nyk
/// assert(require("@neyuki/fs").isDir("."))
/// ```
#[native(name = "isDir", returns = "boolean")]
pub(super) fn is_dir<'gc>(path: Str<'gc>) -> bool {
    to_path(path).is_dir()
}

/// Returns `{size, isFile, isDir, readonly, modified, created}`, or nil if nothing is there. The
/// times are seconds since the epoch, or nil where the system keeps none.
///
/// ```nyk
/// assert(require("@neyuki/fs").info(".").isDir)
/// ```
#[native(returns = "table?", raises(system::cannot))]
pub(super) fn info<'gc>(cx: Cx<'gc>, path: Str<'gc>) -> Result<'gc, Option<Table<'gc>>> {
    let metadata = attempt("inspect", path, |path| match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        metadata => Ok(Some(metadata?)),
    })?;
    let Some(metadata) = metadata else { return Ok(None) };
    let seconds = |time: io::Result<SystemTime>| {
        Some(jiff::Timestamp::try_from(time.ok()?).ok()?.as_duration().as_secs_f64())
    };
    let info = Table::new(cx);
    info.set_field(cx, "size", cx.integer(metadata.len().cast_signed()))?;
    info.set_field(cx, "isFile", metadata.is_file())?;
    info.set_field(cx, "isDir", metadata.is_dir())?;
    info.set_field(cx, "readonly", metadata.permissions().readonly())?;
    info.set_field(cx, "modified", seconds(metadata.modified()))?;
    info.set_field(cx, "created", seconds(metadata.created()))?;
    info.freeze();
    Ok(Some(info))
}

/// Moves a file or folder, replacing `to`.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// local from, to = os.tmpname(), os.tmpname()
/// fs.rename(from, to)
/// assert(not fs.exists(from))
/// fs.remove(to)
/// ```
#[native(raises(system::cannot_move))]
pub(super) fn rename<'gc>(from: Str<'gc>, to: Str<'gc>) -> Result<'gc, ()> {
    attempt_move("rename", [from, to], |from, to| fs::rename(from, to))
}

/// Removes a file, a link or an empty folder; with `recursive`, a folder and all that is in it.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// fs.remove(fs.tempdir(), true)
/// ```
#[native(raises(system::cannot))]
pub(super) fn remove<'gc>(path: Str<'gc>, recursive: Option<bool>) -> Result<'gc, ()> {
    attempt("remove", path, |path| Ok(remove_entry(path, recursive == Some(true))?))
}

/// Removes what is at `path`, and never what a link there points to.
pub fn remove_entry(path: &Path, is_recursive: bool) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| match fs::symlink_metadata(path) {
        Ok(entry) if entry.is_dir() && is_recursive => fs::remove_dir_all(path),
        Ok(entry) if entry.is_dir() => fs::remove_dir(path),
        _ => Err(error),
    })
}

/// Creates a folder. With `recursive`, its parents are created too and it may exist already.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// local root = fs.tempdir()
/// fs.mkdir(fs.join(root, "a", "b"), true)
/// fs.remove(root, true)
/// ```
#[native(raises(system::cannot))]
pub(super) fn mkdir<'gc>(path: Str<'gc>, recursive: Option<bool>) -> Result<'gc, ()> {
    attempt("create directory", path, |path| {
        Ok(fs::DirBuilder::new().recursive(recursive == Some(true)).create(path)?)
    })
}

/// Creates a new, empty folder that only this user can enter, and returns its path. It lies in the
/// system's temporary folder, and stays until it is removed.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// local scratch = fs.tempdir()
/// assert(#fs.list(scratch) == 0)
/// fs.remove(scratch)
/// ```
#[native(returns = "string", raises(system::cannot))]
pub(super) fn tempdir<'gc>(cx: Cx<'gc>) -> Result<'gc, Str<'gc>> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    attempt("create a directory in", from_os_str(cx, std::env::temp_dir())?, |parent| {
        Ok(from_os_str(cx, builder.prefix("neyuki-").tempdir_in(parent)?.keep())?)
    })
}

/// Returns the names in a folder, sorted by their bytes.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// for _, name in fs.list(".") do assert(name != "..") end
/// ```
#[native(returns = "{string}", raises(system::cannot))]
pub(super) fn list<'gc>(cx: Cx<'gc>, path: Str<'gc>) -> Result<'gc, Table<'gc>> {
    let entries = attempt("list", path, |path| sorted_entries(cx, path))?;
    let names = Table::with_capacity(cx, entries.len(), 0)?;
    entries.iter().try_for_each(|(name, _)| names.push(cx, cx.string(name)?))?;
    Ok(names)
}

/// Returns the paths of all files below a folder, relative to it and in the order of `fs.list`.
/// Linked folders are not entered.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// local root = fs.tempdir()
/// fs.mkdir(fs.join(root, "sub"))
/// fs.write(fs.join(root, "sub", "file"), "")
/// assert(fs.walk(root)[1] == "sub/file")
/// fs.remove(root, true)
/// ```
#[native(returns = "{string}", raises(system::cannot))]
pub(super) fn walk<'gc>(cx: Cx<'gc>, path: Str<'gc>) -> Result<'gc, Table<'gc>> {
    let (root, files) = (to_path(path), Table::new(cx));
    let mut pending = attempt("list", path, |path| sorted_entries(cx, path))?;
    pending.reverse();
    while let Some((relative, kind)) = pending.pop() {
        let full = || root.join(relative.to_path_lossy());
        if kind.is_dir() {
            let entries = attempt("list", from_os_str(cx, full())?, |it| sorted_entries(cx, it))?;
            let below = |(name, kind): (Vec<u8>, _)| ([&*relative, &name].join(&b'/'), kind);
            pending.extend(entries.into_iter().rev().map(below));
        } else if !(kind.is_symlink() && full().is_dir()) {
            files.push(cx, cx.string(&relative)?)?;
        }
    }
    Ok(files)
}

fn sorted_entries<'gc>(cx: Cx<'gc>, folder: &Path) -> Attempt<'gc, Vec<(Vec<u8>, fs::FileType)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        cx.charge(1)?;
        let entry = entry?;
        let lossy = |name: std::ffi::OsString| Vec::from_os_str_lossy(&name).into_owned();
        entries.push((
            Vec::from_os_string(entry.file_name()).unwrap_or_else(lossy),
            entry.file_type()?,
        ));
    }
    entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    Ok(entries)
}
