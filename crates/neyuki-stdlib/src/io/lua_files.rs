//! Lua's file objects.

use std::cell::RefMut;
use std::io::SeekFrom;

use neyuki_messages::system;
use neyuki_vm::native::{Args, Argument, Fault, Rest, Result, Step};
use neyuki_vm::{Cx, Dialect, Native, Str, Table, Value, native};

use super::formats::read_each;
use super::stream::Buffering;
use super::{Handle, Stream, add_methods, write_values};
use crate::module::registry_table;
use crate::os::{process_results, unknown_choice};
use crate::streams::{Streams, write_failure};
use crate::system::{Failure, lua_results};

/// The type's name, under which the registry holds the metatable.
const TYPE_NAME: &str = <Handle as Argument>::ANNOTATION;
const MAX_FORMATS: usize = 250;

/// Fills the metatable that all files share.
pub fn define(cx: Cx) -> Result<()> {
    let (metatable, methods, owner) = (Table::new(cx), Table::new(cx), ("io", Dialect::Lua));
    add_methods(
        cx,
        methods,
        owner,
        &[&READ, &WRITE, &LINES, &FLUSH, &SEEK, &CLOSE, &SETVBUF],
        &[],
    )?;
    metatable.set_field(cx, "__index", methods)?;
    metatable.set_field(cx, "__name", cx.name(TYPE_NAME))?;
    add_methods(cx, metatable, owner, &[&FINALIZE, &LEAVE_SCOPE, &DESCRIBE], &[])?;
    cx.registry().set_field(cx, TYPE_NAME, metatable)
}

/// Makes `file` a file object.
pub fn wrap<'gc>(cx: Cx<'gc>, file: Handle<'gc>) -> Result<'gc, Handle<'gc>> {
    file.value.set_metatable(cx, Some(registry_table(cx, TYPE_NAME)?));
    Ok(file)
}

/// The stream of a file that must still be open.
#[inline]
pub fn open_stream(file: Handle<'_>) -> Result<'_, RefMut<'_, Stream>> {
    let stream = file.stream.borrow_mut();
    if stream.is_closed() { Err(system::closed_file().into()) } else { Ok(stream) }
}

#[native(raises(system::closed_file, system::invalid_format))]
pub fn read<'gc>(cx: Cx<'gc>, file: Handle<'gc>, formats: Rest<'gc>) -> Result<'gc, Step<'gc>> {
    let reading = read_each(cx, Dialect::Lua, &mut *open_stream(file)?, &formats, formats.start);
    lua_results(cx, None, reading.map(|reading| reading.into_step(cx)))
}

#[native(raises(system::closed_file))]
pub fn write<'gc>(cx: Cx<'gc>, file: Handle<'gc>, values: Rest<'gc>) -> Result<'gc, Step<'gc>> {
    let written = write_values(cx, &mut *open_stream(file)?, values);
    lua_results(cx, None, written.map(|()| Step::value(file.value)))
}

#[native(raises(system::closed_file))]
pub fn flush<'gc>(cx: Cx<'gc>, file: Handle<'gc>) -> Result<'gc, Step<'gc>> {
    let mut stream = open_stream(file)?;
    let flushed = stream.flush().map_err(|error| write_failure(&stream, error));
    lua_results(cx, None, flushed.map(|()| Step::value(true)))
}

#[native(raises(system::closed_file))]
pub fn close<'gc>(cx: Cx<'gc>, file: Handle<'gc>) -> Result<'gc, Step<'gc>> {
    if open_stream(file)?.is_standard() {
        let refusal = cx.string(system::standard_file().to_string())?;
        return Ok(cx.return_values([Value::NIL, refusal.into()]));
    }
    let closed = open_stream(file)?.close().map_err(Failure::from);
    let results = closed.and_then(|process| match process {
        Some(process) => process_results(cx, process),
        None => Ok(Step::value(true)),
    });
    lua_results(cx, None, results)
}

#[native(raises(system::closed_file, system::unknown_choice))]
fn seek<'gc>(
    cx: Cx<'gc>,
    file: Handle<'gc>,
    whence: Option<Str<'gc>>,
    offset: Option<i64>,
) -> Result<'gc, Step<'gc>> {
    let (mut stream, offset) = (open_stream(file)?, offset.unwrap_or(0));
    let position = match whence.as_deref().unwrap_or(b"cur") {
        // The system sees the sign again, and refuses a negative position.
        b"set" => SeekFrom::Start(offset.cast_unsigned()),
        b"cur" => SeekFrom::Current(offset),
        b"end" => SeekFrom::End(offset),
        other => return Err(unknown_choice(1, other)),
    };
    let reached = stream.seek(position).map_err(Failure::from);
    lua_results(cx, None, reached.map(|position| Step::value(cx.integer(position.cast_signed()))))
}

#[native(raises(system::closed_file, system::unknown_choice))]
fn setvbuf<'gc>(
    cx: Cx<'gc>,
    file: Handle<'gc>,
    mode: Str<'gc>,
    _size: Option<i64>,
) -> Result<'gc, Step<'gc>> {
    open_stream(file)?.buffering = Some(match &*mode {
        b"no" => Buffering::Unbuffered,
        b"line" => Buffering::Line,
        b"full" => Buffering::Full,
        other => return Err(unknown_choice(1, other)),
    });
    flush(cx, file)
}

#[native(raises(system::closed_file, system::too_many_formats))]
pub fn lines<'gc>(cx: Cx<'gc>, file: Handle<'gc>, formats: Rest<'gc>) -> Result<'gc, Native<'gc>> {
    open_stream(file)?;
    if formats.len() > MAX_FORMATS {
        return Err(Fault::argument(MAX_FORMATS + 1, system::too_many_formats()));
    }
    let formats = (!formats.is_empty()).then(|| Table::from_items(cx, &formats)).transpose()?;
    Ok(Native::new(cx, &NEXT_READING, "io", Dialect::Lua)
        .bind(cx, &[file.value.into(), formats.into()]))
}

/// Makes an iterator of [`lines`] close its file when it comes to the end.
pub fn close_at_end<'gc>(cx: Cx<'gc>, iterator: Native<'gc>) {
    iterator.set_bound(cx, 2, Value::TRUE);
}

#[native(name = "lines", raises(system::closed_lines, system::refused, system::invalid_format))]
fn next_reading<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Step<'gc>> {
    let iterator = args.callee();
    let file = Handle::exact(iterator.bound(0));
    let mut stream = file.and_then(|it| open_stream(it).ok()).ok_or_else(system::closed_lines)?;
    let formats = iterator.bound(1).as_table();
    let formats: Vec<_> =
        formats.map_or_else(Vec::new, |it| it.entries(cx).map(|(_, format)| format).collect());
    let reading = read_each(cx, Dialect::Lua, &mut stream, &formats, 1)
        .map_err(|failure| failure.into_fault(system::refused))?;
    if !reading.is_empty() {
        return Ok(reading.into_step(cx));
    } else if iterator.bound(2).is_truthy() {
        Streams::of(cx).abandon(&mut stream);
    }
    Ok(Step::NOTHING)
}

#[native(name = "__gc")]
fn finalize<'gc>(cx: Cx<'gc>, file: Handle<'gc>) -> Result<'gc, ()> {
    let Some(mut stream) = open_stream(file).ok().filter(|it| !it.is_standard()) else {
        return Ok(());
    };
    let Some(process) = Streams::of(cx).abandon(&mut stream) else { return Ok(()) };
    drop(stream);
    lua_results(cx, None, process_results(cx, process)).map(drop)
}

#[native(name = "__close")]
fn leave_scope<'gc>(cx: Cx<'gc>, file: Handle<'gc>) -> Result<'gc, ()> {
    finalize(cx, file)
}

#[native(name = "__tostring")]
fn describe<'gc>(cx: Cx<'gc>, file: Handle<'gc>) -> Result<'gc, Str<'gc>> {
    match open_stream(file) {
        Ok(_) => cx.string(format!("file ({:p})", file.stream.as_ptr())),
        Err(_) => Ok(cx.name("file (closed)")),
    }
}
