//! Reading and writing whole files.

use std::cell::RefCell;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use neyuki_messages::system;
use neyuki_vm::native::{Args, Argument, Result, Step};
use neyuki_vm::{Cx, Dialect, MAX_STRING_LENGTH, Native, Str, Value, native};

use super::replace::replace;
use super::{attempt, attempt_move};
use crate::io::{Format, Handle, Stream};
use crate::streams::Streams;
use crate::system::{reason, to_path};
use crate::task::{Job, block_on, is_in_task};

/// From this size on, a task reads a file in the background.
const LARGE_FILE: u64 = 1 << 20;

/// Returns the whole file. While a task reads 1 MiB or more, the others run.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// local path = os.tmpname()
/// assert(fs.read(path) == "")
/// fs.remove(path)
/// ```
#[native(returns = "string", raises(system::cannot))]
pub(super) fn read<'gc>(cx: Cx<'gc>, path: Str<'gc>) -> Result<'gc, Step<'gc>> {
    let is_large = |size| (LARGE_FILE..=MAX_STRING_LENGTH as u64).contains(&size);
    if is_in_task(cx) && fs::metadata(to_path(path)).is_ok_and(|file| is_large(file.len())) {
        return block_on(
            cx,
            Reading { path: to_path(path).into_owned(), contents: Ok(Vec::new()) },
        );
    }
    attempt("read", path, |path| Stream::open(path)?.rest(cx)).map(Step::value)
}

struct Reading {
    path: PathBuf,
    contents: io::Result<Vec<u8>>,
}

impl Job for Reading {
    fn advance(&mut self, _: Duration) -> bool {
        self.contents = fs::read(&self.path);
        true
    }

    fn finish<'gc>(self: Box<Self>, cx: Cx<'gc>) -> Result<'gc, Value<'gc>> {
        let word = |error| system::cannot("read", self.path.display(), reason(&error));
        Ok(cx.string(self.contents.map_err(word)?)?.into())
    }
}

/// Makes `text` the contents of a file, which is created if need be. If that fails, the old
/// contents are still there. They also survive a kill, unless the file has to be written in place:
/// when it has hard links or another owner, or its folder takes no new files.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// local path = os.tmpname()
/// fs.write(path, "saved")
/// assert(fs.read(path) == "saved")
/// fs.remove(path)
/// ```
#[native(raises(system::cannot))]
pub(super) fn write<'gc>(cx: Cx<'gc>, path: Str<'gc>, text: Str<'gc>) -> Result<'gc, ()> {
    before_writing(cx, text);
    attempt("write", path, |path| Ok(replace(path, |file| file.write_all(&text))?))
}

/// Adds `text` to the end of a file, which is created if need be.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// local log = os.tmpname()
/// fs.append(log, "started\n")
/// fs.remove(log)
/// ```
#[native(raises(system::cannot))]
pub(super) fn append<'gc>(cx: Cx<'gc>, path: Str<'gc>, text: Str<'gc>) -> Result<'gc, ()> {
    before_writing(cx, text);
    attempt("write", path, |path| {
        Ok(OpenOptions::new().append(true).create(true).open(path)?.write_all(&text)?)
    })
}

/// The file may be another name for the standard output, whose order must hold.
fn before_writing(cx: Cx, text: Str) {
    cx.spend(text.len() / 64);
    Streams::of(cx).publish_stdout();
}

/// Returns an iterator over a file's lines, without their `\n` or `\r\n`. It holds only a block of
/// the file at a time, so that may have any size.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// local path = os.tmpname()
/// fs.write(path, "only\r\n")
/// for line in fs.lines(path) do assert(line == "only") end
/// fs.remove(path)
/// ```
#[native(returns = "function", raises(system::cannot))]
pub(super) fn lines<'gc>(cx: Cx<'gc>, path: Str<'gc>) -> Result<'gc, Native<'gc>> {
    let stream = attempt("read", path, |path| {
        let mut stream = Stream::open(path)?;
        // A folder opens like a file, and fails only when it is read.
        stream.peek(cx, 1)?;
        Ok(stream)
    })?;
    let handle = Handle::new(cx, Rc::new(RefCell::new(stream)));
    Ok(Native::new(cx, &NEXT_LINE, "fs", Dialect::Neyuki).bind(cx, &[handle.value.into()]))
}

#[native(name = "lines", raises(system::cannot))]
fn next_line<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Value<'gc>> {
    let Some(handle) = Handle::exact(args.callee().bound(0)) else { return Ok(Value::NIL) };
    let stream = &mut *handle.stream.borrow_mut();
    let line = Format::Line.read(cx, Dialect::Neyuki, stream).map_err(|failure| {
        failure.into_fault(|reason| system::cannot("read", stream.name(), reason))
    })?;
    if line.is_nil() {
        Streams::of(cx).abandon(stream);
        args.callee().set_bound(cx, 0, Value::NIL);
    }
    Ok(line)
}

/// Copies a file with its permissions, replacing `to`, and returns the number of bytes.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// local folder = fs.tempdir()
/// fs.write(fs.join(folder, "a"), "abc")
/// assert(fs.copy(fs.join(folder, "a"), fs.join(folder, "b")) == 3)
/// fs.remove(folder, true)
/// ```
#[native(returns = "int", raises(system::cannot_move))]
pub(super) fn copy<'gc>(from: Str<'gc>, to: Str<'gc>) -> Result<'gc, u64> {
    attempt_move("copy", [from, to], |from, to| {
        let mut source = File::open(from)?;
        let metadata = source.metadata()?;
        if metadata.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        } else if to.is_file() && same_file::is_same_file(from, to).unwrap_or(false) {
            return Err(io::Error::other(system::same_file()));
        }
        replace(to, |target| {
            if target.metadata()?.is_file() {
                // Only the owner of the target may do this, though others may write to it.
                let _ = target.set_permissions(metadata.permissions());
            }
            io::copy(&mut source, target)
        })
    })
}
