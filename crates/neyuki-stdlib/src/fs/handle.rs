//! `fs.open`. A handle keeps no descriptor and no position: each method goes by the path, and so
//! sees the file as it is now, even if `fs.write` has replaced it.

use std::cell::Cell;
use std::fs::OpenOptions;

use neyuki_messages::system;
use neyuki_vm::native::{Args, Fault, Result, Step};
use neyuki_vm::{Cx, Dialect, Native, Str, Table, UserData, native};

use super::{attempt, contents};
use crate::io::add_methods;

/// What a handle's methods share. The path is its user value.
struct State {
    can_write: bool,
    is_closed: Cell<bool>,
}

/// Opens a file in mode `"r"` (the default), `"w"`, which empties it, or `"a"`.
///
/// The handle has `path`, `mode` and four methods. `read` and `lines` always give the whole
/// current contents, `write` adds to the end, and `close` makes the others raise.
///
/// ```nyk
/// local fs = require("@neyuki/fs")
/// local file = fs.open(os.tmpname(), "w")
/// file:write("a")
/// file:write("b")
/// assert(file:read() == "ab")
/// file:close()
/// fs.remove(file.path)
/// ```
#[native(returns = "table", raises(system::cannot, system::invalid_mode))]
pub(super) fn open<'gc>(
    cx: Cx<'gc>,
    path: Str<'gc>,
    mode: Option<Str<'gc>>,
) -> Result<'gc, Table<'gc>> {
    let (mode, mut options) = (mode.unwrap_or_else(|| cx.name("r")), OpenOptions::new());
    match &*mode {
        b"r" => options.read(true),
        b"w" => options.write(true).create(true).truncate(true),
        b"a" => options.append(true).create(true),
        _ => return Err(Fault::argument(1, system::invalid_mode(mode.to_text()))),
    };
    attempt("open", path, |path| Ok(options.open(path)?))?;
    let state = UserData::new(cx, State { can_write: &*mode != b"r", is_closed: Cell::new(false) });
    state.set_user_value(cx, path.into());
    let handle = Table::new(cx);
    handle.set_field(cx, "path", path)?;
    handle.set_field(cx, "mode", mode)?;
    let methods = [&READ, &LINES, &WRITE, &CLOSE];
    add_methods(cx, handle, ("fs", Dialect::Neyuki), &methods, &[state.into()])?;
    handle.freeze();
    Ok(handle)
}

/// The state and path of the handle whose method was called, unless that is closed.
fn opened(args: Args<'_>) -> Result<'_, (&State, Str<'_>)> {
    let parts = args
        .callee()
        .bound(0)
        .as_userdata()
        .and_then(|state| Some((state.downcast::<State>()?, state.user_value().as_string()?)));
    Ok(parts.filter(|(state, _)| !state.is_closed.get()).ok_or_else(system::closed_file)?)
}

#[native(raises(system::cannot, system::closed_file))]
fn read<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Step<'gc>> {
    contents::read(cx, opened(args)?.1)
}

#[native(raises(system::closed_file))]
fn lines<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Native<'gc>> {
    contents::lines(cx, opened(args)?.1)
}

#[native(raises(system::cannot, system::closed_file, system::read_only_file))]
fn write<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _file: Table<'gc>,
    text: Str<'gc>,
    _flush: Option<bool>,
) -> Result<'gc, ()> {
    match opened(args)? {
        (State { can_write: true, .. }, path) => contents::append(cx, path, text),
        (_, path) => Err(system::read_only_file(path.to_text()).into()),
    }
}

#[native]
fn close<'gc>(args: Args<'gc>) {
    if let Ok((state, _)) = opened(args) {
        state.is_closed.set(true);
    }
}
