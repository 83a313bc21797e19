//! Paths as text. Both `/` and `\` separate on every system, so a script means the same on each.

use neyuki_vm::native::{Rest, Result};
use neyuki_vm::{Cx, Str, native};

use super::attempt;
use crate::system::from_os_str;

fn is_separator(byte: &u8) -> bool {
    matches!(byte, b'/' | b'\\')
}

fn without_trailing_separators(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|byte| !is_separator(byte)).map_or(0, |last| last + 1)]
}

fn last_part(path: &[u8]) -> &[u8] {
    without_trailing_separators(path).rsplit(is_separator).next().unwrap_or_default()
}

/// Joins parts with `/`. Empty parts are skipped, and an absolute part starts the path anew.
///
/// ```nyk
/// assert(require("@neyuki/fs").join("a/", "", "b") == "a/b")
/// ```
#[native(returns = "string")]
pub(super) fn join<'gc>(cx: Cx<'gc>, parts: Rest<'gc>) -> Result<'gc, Str<'gc>> {
    cx.build_string(|path| {
        for part in parts.check::<Str>(cx, "part") {
            let part = part?;
            match &*part {
                [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', ..] => path.clear(),
                [_, ..] if !path.last().is_none_or(is_separator) => path.push(b'/'),
                _ => {}
            }
            cx.write_bytes(path, &part)?;
        }
        Ok(())
    })
}

/// Returns the last part of `path`.
///
/// ```nyk
/// assert(require("@neyuki/fs").basename("docs/guide.md") == "guide.md")
/// ```
#[native(returns = "string")]
pub(super) fn basename<'gc>(cx: Cx<'gc>, path: Str<'gc>) -> Result<'gc, Str<'gc>> {
    cx.string(last_part(&path))
}

/// Returns `path` without its last part: `"."` for a bare name, and `"/"` at the root.
///
/// ```nyk
/// assert(require("@neyuki/fs").dirname("docs/guide.md") == "docs")
/// ```
#[native(returns = "string")]
pub(super) fn dirname<'gc>(cx: Cx<'gc>, path: Str<'gc>) -> Result<'gc, Str<'gc>> {
    cx.string(match without_trailing_separators(&path).iter().rposition(is_separator) {
        Some(end @ 1..) => &path[..end],
        _ if path.first().is_some_and(is_separator) => b"/",
        _ => b".",
    })
}

/// Returns the end of the last part from its last dot on, or `""`. A leading dot does not count.
///
/// ```nyk
/// assert(require("@neyuki/fs").extension("backup.tar.gz") == ".gz")
/// ```
#[native(returns = "string")]
pub(super) fn extension<'gc>(cx: Cx<'gc>, path: Str<'gc>) -> Result<'gc, Str<'gc>> {
    let name = last_part(&path);
    let dot = name.iter().rposition(|byte| *byte == b'.').filter(|dot| *dot > 0);
    cx.string(&name[dot.unwrap_or(name.len())..])
}

/// Returns `path` from the root. It drops `.` parts, keeps `..`, and resolves no links.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// assert(fs.dirname(fs.absolute("./notes")) == fs.cwd())
/// ```
#[native(returns = "string", raises(system::cannot))]
pub(super) fn absolute<'gc>(cx: Cx<'gc>, path: Str<'gc>) -> Result<'gc, Str<'gc>> {
    attempt("resolve", path, |path| Ok(from_os_str(cx, std::path::absolute(path)?)?))
}

/// Returns the working directory.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// assert(fs.isDir(fs.cwd()))
/// ```
#[native(returns = "string", raises(system::cannot))]
pub(super) fn cwd<'gc>(cx: Cx<'gc>) -> Result<'gc, Str<'gc>> {
    attempt("resolve", cx.name("."), |_| Ok(from_os_str(cx, std::env::current_dir()?)?))
}
