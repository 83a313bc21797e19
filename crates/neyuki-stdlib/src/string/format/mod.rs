//! `string.format`.

mod field;
mod quote;
mod template;

use std::io::Write;
use std::mem::take;

use neyuki_messages::string as errors;
use neyuki_vm::native::{Args, Continuation, Fault, Rest, Result, Step};
use neyuki_vm::{Cx, Metamethod, Str, Trace, Unpacked, Value, native};

use super::arguments::{Clamped, exact_integer};
use super::cache::{Compiled, Workspace};
use crate::utf8::codec::{Repertoire, encode};
pub(crate) use template::Template;
use template::{Conversion, Directive};

/// Returns `fmt` with each conversion replaced by the next value, as C's `printf` does.
///
/// The conversions are `d i u x X o c e E f F g G a A s q %`, the flags are `-+ #0`, and width and
/// precision go up to 99. `%s` applies `tostring`, and `%q` writes a value as source text. In
/// Neyuki, widths count characters, `%c` takes a code point and integers may have any size.
///
/// ```nyk
/// assert(string.format("%-4s|%05.1f|%x", "é", 3.14159, 255) == "é   |003.1|ff")
/// ```
#[native(
    returns = "string",
    raises(
        string::invalid_conversion,
        string::invalid_specification,
        string::specification_too_long,
        string::quote_with_modifiers,
        string::missing_format_value,
        string::no_literal_form,
        string::contains_zeros,
        string::code_out_of_range
    )
)]
pub(super) fn format<'gc>(cx: Cx<'gc>, fmt: Str<'gc>, values: Rest<'gc>) -> Result<'gc, Step<'gc>> {
    let args = values.args;
    let template = Workspace::of(cx).template(cx, fmt, args.dialect());
    let mut out = cx.take_buffer();
    match write_pieces(cx, args, &template, 0, &mut out)? {
        None => cx.finish_string(out).map(Step::value),
        Some(Wait { piece, function }) => {
            Ok(cx.call_then(function, &[values[piece]], Formatting { template, piece, out }))
        }
    }
}

/// A `%s` whose value has a `__tostring` to call.
struct Wait<'gc> {
    piece: usize,
    function: Value<'gc>,
}

/// A call of `format` that waits for a `__tostring`.
#[derive(Trace)]
struct Formatting<'gc> {
    template: Compiled<'gc, Template>,
    piece: usize,
    #[trace(skip)]
    out: Vec<u8>,
}

impl<'gc> Continuation<'gc> for Formatting<'gc> {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        let text =
            cx.tostring_result(args.dialect(), results.first().copied().unwrap_or_default())?;
        if let Some(Ok(directive)) = &self.template.pieces[self.piece].directive {
            write_string(cx, args, self.piece + 1, directive, text, &mut self.out)?;
        }
        match write_pieces(cx, args, &self.template, self.piece + 1, &mut self.out)? {
            Some(Wait { piece, function }) => {
                self.piece = piece;
                Ok(cx.call_again(function, &[args.at(piece + 1)]))
            }
            None => cx.finish_string(take(&mut self.out)).map(Step::value),
        }
    }
}

/// Writes the pieces from `first` on, up to the end or to one that must wait.
#[inline(always)]
fn write_pieces<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    template: &Template,
    first: usize,
    out: &mut Vec<u8>,
) -> Result<'gc, Option<Wait<'gc>>> {
    for (position, piece) in (first..).zip(&template.pieces[first..]) {
        cx.write_bytes(out, &piece.text)?;
        let Some(directive) = &piece.directive else { break };
        let index = position + 1;
        let Some(&value) = args.get(index) else {
            return Err(Fault::argument(index, errors::missing_format_value(index)));
        };
        let directive = directive.as_ref().map_err(Clone::clone)?;
        if directive.conversion == Conversion::Text {
            let function = cx.metamethod(args.dialect(), value, Metamethod::ToString);
            if !function.is_nil() {
                return Ok(Some(Wait { piece: position, function }));
            }
        }
        match directive.conversion {
            Conversion::Text if directive.is_plain => cx.write_value(args.dialect(), out, value)?,
            Conversion::Signed if directive.is_plain && value.as_small_integer().is_some() => {
                cx.write_value(args.dialect(), out, value)?
            }
            _ => write_value(cx, args, index, directive, out)?,
        }
    }
    Ok(None)
}

#[inline(never)]
fn write_value<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    index: usize,
    directive: &Directive,
    out: &mut Vec<u8>,
) -> Result<'gc, ()> {
    let (value, dialect) = (args.at(index), args.dialect());
    match directive.conversion {
        Conversion::Signed | Conversion::Unsigned { .. } => match value.to_integer() {
            Some(integer) => directive.write_integer(out, integer),
            None => write_unusual_integer(cx, args, index, directive, out)?,
        },
        Conversion::Float(notation) => {
            directive.write_float(out, notation, args.check(cx, index, "value")?, dialect);
        }
        Conversion::Text => {
            write_string(cx, args, index, directive, cx.raw_tostring(dialect, value)?, out)?
        }
        Conversion::Character => write_character(cx, args, index, directive, out)?,
        Conversion::Quoted => write_quoted(cx, args, index, out)?,
        Conversion::Pointer => write_pointer(value, directive, out),
    }
    Ok(())
}

/// Writes an integer beyond 64 bits, or a string that Lua coerces.
#[cold]
fn write_unusual_integer<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    index: usize,
    directive: &Directive,
    out: &mut Vec<u8>,
) -> Result<'gc, ()> {
    let value = args.at(index);
    // Lua has no use for such an integer, except to print it.
    let printable = value
        .as_number()
        .filter(|_| value.is_integer() && directive.conversion == Conversion::Signed);
    let integer = printable.map_or_else(|| exact_integer(cx, args, index), Ok)?;
    let start = out.len();
    directive.write_wide_integer(out, &integer);
    cx.reserve(out, out.len() - start)?;
    cx.charge(out.len() - start)
}

fn write_string<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    index: usize,
    directive: &Directive,
    text: Str<'gc>,
    out: &mut Vec<u8>,
) -> Result<'gc, ()> {
    if args.dialect().is_lua() && !directive.is_plain && text.contains(&0) {
        return Err(Fault::argument(index, errors::contains_zeros()));
    }
    cx.reserve(out, directive.modifiers.precision.map_or(text.len(), usize::from))?;
    directive.write_text(out, &text, args.dialect());
    Ok(())
}

fn write_character<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    index: usize,
    directive: &Directive,
    out: &mut Vec<u8>,
) -> Result<'gc, ()> {
    let Clamped(code) = args.check(cx, index, "value")?;
    let start = out.len();
    match u32::try_from(code) {
        _ if args.dialect().is_lua() => out.push(code as u8),
        Ok(code) if Repertoire::Unicode.contains(code) => encode(out, code),
        _ => return Err(Fault::argument(index, errors::code_out_of_range())),
    }
    directive.pad(out, start, 1, None);
    Ok(())
}

fn write_quoted<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    index: usize,
    out: &mut Vec<u8>,
) -> Result<'gc, ()> {
    let (value, dialect, start) = (args.at(index), args.dialect(), out.len());
    match value.unpack() {
        Unpacked::String(text) => {
            cx.reserve(out, quote::longest_string(&text))?;
            quote::string(out, &text, dialect);
        }
        Unpacked::Number(number) => quote::number(out, &number, dialect),
        Unpacked::Nil | Unpacked::Bool(_) => cx.write_value(dialect, out, value)?,
        _ => return Err(Fault::argument(index, errors::no_literal_form())),
    }
    cx.charge((out.len() - start) / 16)
}

fn write_pointer(value: Value, directive: &Directive, out: &mut Vec<u8>) {
    let start = out.len();
    match value.address().filter(|_| !value.is_number()) {
        Some(address) => write!(out, "{address:#x}").expect("a vector takes any write"),
        None => out.extend_from_slice(b"(null)"),
    }
    directive.pad(out, start, out.len() - start, None);
}
