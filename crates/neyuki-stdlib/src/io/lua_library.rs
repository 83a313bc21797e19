//! Lua's `io` table.

use std::fs::OpenOptions;
use std::io;
use std::process::Stdio;

use neyuki_messages::system;
use neyuki_vm::native::{Args, Argument, Fault, Rest, Result, Step};
use neyuki_vm::{Cx, Dialect, GcCell, Rootable, Str, Table, Value, native};

use super::{Device, Handle, Stream, lua_files};
use crate::Module;
use crate::os::shell;
use crate::streams::Streams;
use crate::system::{Attempt, lua_results, to_path};

pub static MODULE: Module = Module {
    name: "io",
    shared: &[],
    neyuki: &[],
    lua: &[&OPEN, &POPEN, &TMPFILE, &CLOSE, &INPUT, &OUTPUT, &READ, &WRITE, &LINES, &FLUSH, &TYPE],
    complete: add_standard_files,
};

/// One of the two default files.
#[derive(Clone, Copy)]
enum Role {
    Input,
    Output,
}

impl Rootable for Role {
    type Root<'gc> = [GcCell<Value<'gc>>; 2];
}

impl Role {
    fn get(self, cx: Cx) -> Value {
        cx.traced_data::<Self>(Default::default)[self as usize].get()
    }

    fn set<'gc>(self, cx: Cx<'gc>, file: Value<'gc>) {
        let defaults = cx.traced_data::<Self>(Default::default);
        defaults.set(cx.mutation(), &defaults[self as usize], file);
    }

    /// The default file, which must be open.
    #[inline]
    fn file(self, cx: Cx) -> Result<Handle> {
        let file = Handle::exact(self.get(cx)).filter(|file| !file.stream.borrow().is_closed());
        Ok(file.ok_or_else(|| system::closed_default(["input", "output"][self as usize]))?)
    }

    /// Makes the first argument, a file or the name of one, the default.
    fn choose<'gc>(self, cx: Cx<'gc>, args: Args<'gc>, mode: &[u8]) -> Result<'gc, Value<'gc>> {
        if args.at(0).as_string().is_some() || args.at(0).is_number() {
            let name = args.check(cx, 0, "file")?;
            self.set(cx, open_or_raise(cx, name, mode)?.value.into());
        } else if let Some(file) = args.optional(cx, 0, "file")? {
            lua_files::open_stream(file)?;
            self.set(cx, file.value.into());
        }
        Ok(self.get(cx))
    }
}

fn add_standard_files<'gc>(cx: Cx<'gc>, _: Dialect, module: Table<'gc>) -> Result<'gc, ()> {
    lua_files::define(cx)?;
    let Streams { stdin, stdout, stderr, .. } = Streams::of(cx);
    for (name, stream) in [("stdin", stdin), ("stdout", stdout), ("stderr", stderr)] {
        module.set(
            cx,
            cx.name(name),
            lua_files::wrap(cx, Handle::new(cx, stream.clone()))?.value,
        )?;
    }
    Role::Input.set(cx, module.get_field(cx, "stdin"));
    Role::Output.set(cx, module.get_field(cx, "stdout"));
    Ok(())
}

fn open_file<'gc>(cx: Cx<'gc>, name: Str<'gc>, mode: &[u8]) -> Attempt<'gc, Handle<'gc>> {
    let (kind, is_update) = match mode.strip_suffix(b"b").unwrap_or(mode) {
        [kind @ (b'r' | b'w' | b'a')] => (*kind, false),
        [kind @ (b'r' | b'w' | b'a'), b'+'] => (*kind, true),
        _ => return Err(invalid_mode(mode).into()),
    };
    let can_write = kind != b'r' || is_update;
    let mut options = OpenOptions::new();
    options.read(kind == b'r' || is_update).write(can_write);
    options.create(kind != b'r').truncate(kind == b'w').append(kind == b'a');
    let mut stream = Stream::new(Device::File(options.open(to_path(name))?), name.to_text().into());
    stream.can_write = can_write;
    if kind == b'a' && !is_update {
        // The position is only for `seek` to report, and a pipe has none.
        let _ = stream.seek(io::SeekFrom::End(0));
    }
    adopt(cx, stream)
}

fn open_or_raise<'gc>(cx: Cx<'gc>, name: Str<'gc>, mode: &[u8]) -> Result<'gc, Handle<'gc>> {
    let word = |reason| system::cannot_open(name.to_text(), reason);
    open_file(cx, name, mode).map_err(|failure| failure.into_fault(word))
}

fn adopt(cx: Cx, stream: Stream) -> Attempt<Handle> {
    Ok(lua_files::wrap(cx, Handle::adopt(cx, stream))?)
}

fn invalid_mode<'gc>(mode: &[u8]) -> Fault<'gc> {
    Fault::argument(1, system::invalid_mode(mode.escape_ascii()))
}

fn opened<'gc>(
    cx: Cx<'gc>,
    name: Option<Str<'gc>>,
    file: Attempt<'gc, Handle<'gc>>,
) -> Result<'gc, Step<'gc>> {
    lua_results(cx, name, file.map(|file| Step::value(file.value)))
}

/// Opens a file, or returns nil, a message and an error number. `mode` is `"r"` (the default),
/// `"w"` or `"a"`, then `+` to both read and write, then optionally `b`.
///
/// A file has the methods `read`, `write`, `lines`, `seek`, `flush`, `setvbuf` and `close`.
///
/// ```lua
/// local name = os.tmpname()
/// assert(io.open(name, "w")):write("saved"):close()
/// local file <close> = assert(io.open(name))
/// assert(file:read("a") == "saved" and os.remove(name))
/// ```
#[native(returns = "any", raises(system::invalid_mode))]
fn open<'gc>(cx: Cx<'gc>, filename: Str<'gc>, mode: Option<Str<'gc>>) -> Result<'gc, Step<'gc>> {
    opened(cx, Some(filename), open_file(cx, filename, mode.as_deref().unwrap_or(b"r")))
}

/// Starts a shell command, and returns a file that reads its output or, in mode `"w"`, writes its
/// input. Closing the file waits for the command and returns what `os.execute` does.
///
/// ```lua
/// local pipe <close> = assert(io.popen("echo hello"))
/// assert(pipe:read("l") == "hello")
/// ```
#[native(returns = "any", raises(system::invalid_mode))]
fn popen<'gc>(cx: Cx<'gc>, prog: Str<'gc>, mode: Option<Str<'gc>>) -> Result<'gc, Step<'gc>> {
    let mut command = shell(prog);
    match mode.as_deref().unwrap_or(b"r") {
        b"r" => command.stdout(Stdio::piped()),
        b"w" => command.stdin(Stdio::piped()),
        other => return Err(invalid_mode(other)),
    };
    Streams::of(cx).publish();
    let mut start =
        || adopt(cx, Stream::new(Device::Process(command.spawn()?), prog.to_text().into()));
    opened(cx, Some(prog), start())
}

/// Returns a file to write and read, which has no name and vanishes when it is closed.
///
/// ```lua
/// local file <close> = assert(io.tmpfile())
/// file:write("scratch"):seek("set")
/// assert(file:read("a") == "scratch")
/// ```
#[native(returns = "any")]
fn tmpfile<'gc>(cx: Cx<'gc>) -> Result<'gc, Step<'gc>> {
    let create = || adopt(cx, Stream::new(Device::File(tempfile::tempfile()?), "tmpfile".into()));
    opened(cx, None, create())
}

/// Closes `file`, or the default output.
///
/// ```lua
/// assert(io.close(io.tmpfile()))
/// ```
#[native(returns = "any", raises(system::closed_file))]
fn close<'gc>(cx: Cx<'gc>, args: Args<'gc>, _file: Option<Handle<'gc>>) -> Result<'gc, Step<'gc>> {
    let default = Handle::exact(Role::Output.get(cx)).filter(|_| args.is_empty());
    lua_files::close(cx, default.map_or_else(|| args.check(cx, 0, "file"), Ok)?)
}

/// Returns the default input, after setting it to `file` if that is given. A name is opened.
///
/// ```lua
/// assert(io.input() == io.stdin)
/// ```
#[native(returns = "any", raises(system::closed_file, system::cannot_open))]
fn input<'gc>(cx: Cx<'gc>, args: Args<'gc>, _file: Option<Value<'gc>>) -> Result<'gc, Value<'gc>> {
    Role::Input.choose(cx, args, b"r")
}

/// Returns the default output, after setting it to `file` if that is given. A name is opened.
///
/// ```lua
/// assert(io.output() == io.stdout)
/// ```
#[native(returns = "any", raises(system::closed_file, system::cannot_open))]
fn output<'gc>(cx: Cx<'gc>, args: Args<'gc>, _file: Option<Value<'gc>>) -> Result<'gc, Value<'gc>> {
    Role::Output.choose(cx, args, b"w")
}

/// Reads one value from the default input for each format, stopping at the first nil.
///
/// `"l"`, the default, is a line without its ending, and `"L"` one with it. `"a"` is all the rest,
/// `"n"` a number, and an integer up to that many bytes.
///
/// ```lua
/// io.input(io.tmpfile()):write("7 days"):seek("set")
/// local count, unit = io.read("n", "a")
/// assert(count == 7 and unit == " days")
/// ```
#[native(returns = "any", raises(system::closed_default, system::invalid_format))]
fn read<'gc>(cx: Cx<'gc>, formats: Rest<'gc>) -> Result<'gc, Step<'gc>> {
    lua_files::read(cx, Role::Input.file(cx)?, formats)
}

/// Writes strings and numbers to the default output, and returns that.
///
/// ```lua
/// io.write("total: ", 3, "\n")
/// ```
#[native(returns = "any", raises(system::closed_default))]
fn write<'gc>(cx: Cx<'gc>, values: Rest<'gc>) -> Result<'gc, Step<'gc>> {
    lua_files::write(cx, Role::Output.file(cx)?, values)
}

/// Returns an iterator that reads the named file, or the default input, in the formats of
/// `io.read`. A named file is closed at its end, or when the loop is left.
///
/// ```lua
/// local name = os.tmpname()
/// io.open(name, "w"):write("only\n"):close()
/// for line in io.lines(name) do assert(line == "only") end
/// os.remove(name)
/// ```
#[native(
    returns = "any",
    raises(system::closed_file, system::cannot_open, system::too_many_formats)
)]
fn lines<'gc>(
    cx: Cx<'gc>,
    filename: Option<Str<'gc>>,
    formats: Rest<'gc>,
) -> Result<'gc, Step<'gc>> {
    let Some(name) = filename else {
        let input = Handle::exact(Role::Input.get(cx)).ok_or_else(system::closed_file)?;
        return lua_files::lines(cx, input, formats).map(Step::value);
    };
    let file = open_or_raise(cx, name, b"r")?;
    let iterator = lua_files::lines(cx, file, formats)?;
    lua_files::close_at_end(cx, iterator);
    Ok(cx.return_values([iterator.into(), Value::NIL, Value::NIL, file.value.into()]))
}

/// Writes out whatever the default output has buffered.
///
/// ```lua
/// assert(io.flush())
/// ```
#[native(returns = "any", raises(system::closed_default))]
fn flush<'gc>(cx: Cx<'gc>) -> Result<'gc, Step<'gc>> {
    lua_files::flush(cx, Role::Output.file(cx)?)
}

/// Returns `"file"`, `"closed file"`, or nil for anything else.
///
/// ```lua
/// assert(io.type(io.stdout) == "file" and io.type(1) == nil)
/// ```
#[native(returns = "string?")]
fn r#type<'gc>(cx: Cx<'gc>, obj: Value<'gc>) -> Option<Str<'gc>> {
    let is_closed = Handle::exact(obj)?.stream.borrow().is_closed();
    Some(cx.name(if is_closed { "closed file" } else { "file" }))
}
