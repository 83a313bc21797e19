//! `@neyuki/io`: the standard streams.

use neyuki_vm::native::{Args, Argument, NativeInfo, Rest, Result, Step};
use neyuki_vm::{Cx, Dialect, Native, Rootable, Str, Table, Value, native};

use super::formats::{Format, read_each};
use super::{Handle, add_methods, write_values};
use crate::Module;
use crate::streams::{Shared, Streams, raise_for, write_failure, write_stdout};

pub static MODULE: Module = Module {
    name: "io",
    shared: &[],
    neyuki: &[&READ, &LINES, &WRITE, &FLUSH, &PROMPT],
    lua: &[],
    complete: add_streams,
};

/// Names the table `io.stdout`.
struct Stdout;

impl Rootable for Stdout {
    type Root<'gc> = Table<'gc>;
}

fn stdout_table(cx: Cx) -> Table {
    *cx.traced_data::<Stdout>(|| Table::new(cx))
}

fn add_streams<'gc>(cx: Cx<'gc>, dialect: Dialect, module: Table<'gc>) -> Result<'gc, ()> {
    let add = |name, table: Table<'gc>, stream: &Shared, methods: &[&'static NativeInfo]| {
        let bound = [Handle::new(cx, stream.clone()).value.into(), table.into()];
        table.set_field(cx, "name", cx.name(name))?;
        add_methods(cx, table, ("io", dialect), methods, &bound)?;
        table.freeze();
        module.set(cx, cx.name(name), table)
    };
    let (streams, writing) = (Streams::of(cx), &[&IS_TERMINAL, &WRITE_METHOD, &FLUSH_METHOD]);
    add("stdin", Table::new(cx), &streams.stdin, &[&IS_TERMINAL, &READ_METHOD, &LINES_METHOD])?;
    add("stdout", stdout_table(cx), &streams.stdout, writing)?;
    add("stderr", Table::new(cx), &streams.stderr, writing)
}

/// Reads one value from the standard input for each format, stopping at the first nil.
///
/// `"l"`, the default, is a line without its ending, and `"L"` one with it. `"a"` is all the rest.
/// `"n"` is the next word as a number. An integer is up to that many characters.
///
/// ```nyk
/// local io = require("@neyuki/io")
/// local function ask_age()
///     return io.read("n") ?? 0
/// end
/// ```
#[native(returns = "any", raises(system::stream_failed, system::invalid_format))]
fn read<'gc>(cx: Cx<'gc>, formats: Rest<'gc>) -> Result<'gc, Step<'gc>> {
    read_stdin(cx, &formats)
}

fn read_stdin<'gc>(cx: Cx<'gc>, formats: &[Value<'gc>]) -> Result<'gc, Step<'gc>> {
    let stdin = &mut *Streams::of(cx).stdin.borrow_mut();
    let reading = read_each(cx, Dialect::Neyuki, stdin, formats, 0);
    Ok(raise_for(stdin, "read", reading)?.into_step(cx))
}

/// Returns an iterator that calls `io.read(format)`.
///
/// ```nyk
/// local io = require("@neyuki/io")
/// local function echo()
///     for line in io.lines() do print(line) end
/// end
/// ```
#[native(returns = "function", raises(system::invalid_format))]
fn lines<'gc>(cx: Cx<'gc>, format: Option<Value<'gc>>) -> Result<'gc, Native<'gc>> {
    Format::of(Dialect::Neyuki, 0, format.into())?;
    Ok(Native::new(cx, &NEXT_READING, "io", Dialect::Neyuki).bind(cx, format.as_slice()))
}

#[native(name = "lines", raises(system::stream_failed))]
fn next_reading<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Step<'gc>> {
    read_stdin(cx, &[args.callee().bound(0)])
}

/// Writes strings and numbers to the standard output, with nothing between or after them, and
/// returns `io.stdout`.
///
/// That and `io.stderr` have the methods `write`, `flush` and `isTerminal`. `io.stdin` has `read`,
/// `lines` and `isTerminal`.
///
/// ```nyk
/// local io = require("@neyuki/io")
/// io.write("total: ", 3):write("\n")
/// ```
#[native(returns = "table", raises(system::stream_failed))]
fn write<'gc>(cx: Cx<'gc>, values: Rest<'gc>) -> Result<'gc, Table<'gc>> {
    write_to(cx, &Streams::of(cx).stdout, values).map(|()| stdout_table(cx))
}

fn write_to<'gc>(cx: Cx<'gc>, stream: &Shared, values: Rest<'gc>) -> Result<'gc, ()> {
    let stream = &mut *stream.borrow_mut();
    let written = write_values(cx, stream, values);
    raise_for(stream, "write", written)
}

/// Writes out whatever the standard output has buffered.
///
/// ```nyk
/// local io = require("@neyuki/io")
/// io.write("working...\n")
/// io.flush()
/// ```
#[native(raises(system::stream_failed))]
fn flush<'gc>(cx: Cx<'gc>) -> Result<'gc, ()> {
    flush_stream(&Streams::of(cx).stdout)
}

fn flush_stream<'gc>(stream: &Shared) -> Result<'gc, ()> {
    let stream = &mut *stream.borrow_mut();
    let flushed = stream.flush().map_err(|error| write_failure(stream, error));
    raise_for(stream, "write", flushed)
}

/// Shows `text`, and then reads one value as `io.read` does.
///
/// ```nyk
/// local io = require("@neyuki/io")
/// local function confirm(question)
///     return io.prompt(`{question} [y/n] `) == "y"
/// end
/// ```
#[native(returns = "any", raises(system::stream_failed, system::invalid_format))]
fn prompt<'gc>(
    cx: Cx<'gc>,
    text: Option<Str<'gc>>,
    format: Option<Value<'gc>>,
) -> Result<'gc, Step<'gc>> {
    write_stdout(cx, text.as_deref().unwrap_or_default())?;
    flush(cx)?;
    read_stdin(cx, &[format.into()])
}

fn own_stream(args: Args<'_>) -> &Shared {
    Handle::exact(args.callee().bound(0)).expect("a method carries its stream").stream
}

#[native(name = "isTerminal")]
fn is_terminal<'gc>(args: Args<'gc>) -> bool {
    own_stream(args).borrow().device().is_terminal()
}

#[native(name = "read", raises(system::stream_failed, system::invalid_format))]
fn read_method<'gc>(
    cx: Cx<'gc>,
    _stream: Table<'gc>,
    formats: Rest<'gc>,
) -> Result<'gc, Step<'gc>> {
    read(cx, formats)
}

#[native(name = "lines", raises(system::invalid_format))]
fn lines_method<'gc>(
    cx: Cx<'gc>,
    _stream: Table<'gc>,
    format: Option<Value<'gc>>,
) -> Result<'gc, Native<'gc>> {
    lines(cx, format)
}

#[native(name = "write", raises(system::stream_failed))]
fn write_method<'gc>(
    cx: Cx<'gc>,
    _stream: Table<'gc>,
    values: Rest<'gc>,
) -> Result<'gc, Value<'gc>> {
    write_to(cx, own_stream(values.args), values).map(|()| values.args.callee().bound(1))
}

#[native(name = "flush", raises(system::stream_failed))]
fn flush_method<'gc>(args: Args<'gc>) -> Result<'gc, Value<'gc>> {
    flush_stream(own_stream(args)).map(|()| args.callee().bound(1))
}
