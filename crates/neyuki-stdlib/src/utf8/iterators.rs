//! `utf8.codes` and `utf8.chars`. Each iterator carries its text and its place in it.

use neyuki_messages::string as errors;
use neyuki_vm::native::{Args, Fault, IntoValue, Result, Results, Step};
use neyuki_vm::{Cx, Dialect, Native, Str, Value, native};

use super::codec::{Repertoire, decode, is_continuation};
use super::repertoire;
use crate::string::characters;

const TEXT: usize = 0;
const PLACE: usize = 1;
const IS_LAX: usize = 2;

/// Returns an iterator that gives the byte position and the value of each code point of `s`, and
/// raises at invalid bytes.
///
/// ```nyk
/// local last
/// for position, code in utf8.codes("né") do last = `{position}:{code}` end
/// assert(last == "2:233")
/// ```
#[native(returns = "(function, string, int)", raises(string::invalid_utf8))]
pub(super) fn codes<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    s: Str<'gc>,
) -> Result<'gc, (Native<'gc>, Str<'gc>, i32)> {
    if is_continuation(&s, 0) {
        return Err(Fault::argument(0, errors::invalid_utf8()));
    }
    let is_lax = repertoire(args, 1) == Repertoire::Extended;
    let iterator = Native::new(cx, &NEXT_CODE, "utf8", args.dialect());
    Ok((iterator.bind(cx, &[s.into(), 0.into(), is_lax.into()]), s, 0))
}

/// The iterator of `codes`. Given a string and the previous position it is stateless, as in Lua.
#[native(name = "codes iterator", raises(string::invalid_utf8))]
fn next_code<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Step<'gc>> {
    let iterator = args.callee();
    let (text, previous) = match args.at(0).as_string() {
        Some(text) => (text.as_bytes(), offset(args.at(1))),
        None => carried(iterator),
    };
    let Some(at) = (previous..text.len()).find(|&at| !is_continuation(text, at)) else {
        return Ok(if iterator.dialect().is_lua() {
            Step::NOTHING
        } else {
            Step::value(Value::NIL)
        });
    };
    let repertoire = Repertoire::extended_if(iterator.bound(IS_LAX).is_truthy());
    let decoded =
        decode(&text[at..], repertoire).filter(|(_, width)| !is_continuation(text, at + width));
    let (code, _) = decoded.ok_or_else(errors::invalid_utf8)?;
    let position = (at + 1).into_value(cx);
    iterator.set_bound(cx, PLACE, position);
    (position, code).finish(cx)
}

/// Returns an iterator that gives each character of `s`.
///
/// ```nyk
/// local reversed = ""
/// for character in utf8.chars("né") do reversed = character .. reversed end
/// assert(reversed == "én")
/// ```
#[native(returns = "function")]
pub(super) fn chars<'gc>(cx: Cx<'gc>, dialect: Dialect, s: Str<'gc>) -> Native<'gc> {
    Native::new(cx, &NEXT_CHARACTER, "utf8", dialect).bind(cx, &[s.into(), 0.into()])
}

/// The iterator of `chars`.
#[native(name = "chars iterator")]
fn next_character<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Option<Str<'gc>>> {
    let iterator = args.callee();
    let (text, at) = carried(iterator);
    let Some(character) = characters::first(&text[at..]) else { return Ok(None) };
    iterator.set_bound(cx, PLACE, (at + character.len()).into_value(cx));
    cx.string(character).map(Some)
}

fn carried<'gc>(iterator: Native<'gc>) -> (&'gc [u8], usize) {
    (iterator.bound(TEXT).as_string().map_or(&[], Str::as_bytes), offset(iterator.bound(PLACE)))
}

/// A negative offset lies past the end of any string.
fn offset(value: Value) -> usize {
    value.to_integer().unwrap_or(0).try_into().unwrap_or(usize::MAX)
}
