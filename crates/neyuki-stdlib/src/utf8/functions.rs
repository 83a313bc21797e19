//! The functions of `utf8` that take positions. Neyuki clips them, where Lua raises.

use std::ops::Range;

use neyuki_messages::{Message, string as errors};
use neyuki_vm::native::{Args, Fault, Rest, Result, Results, Step};
use neyuki_vm::{Cx, Dialect, MAX_VALUES, Str, Value, native};

use super::codec::{Repertoire, decode, encode, is_continuation};
use super::repertoire;
use crate::string::arguments::{Clamped, span, start};
use crate::string::characters;

/// Returns the UTF-8 text of the given code points.
///
/// ```nyk
/// assert(utf8.char(0x6E, 0xE9) == "né")
/// ```
#[native(name = "char", returns = "string", raises(string::code_out_of_range))]
pub(super) fn from_codes<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    codes: Rest<'gc>,
) -> Result<'gc, Str<'gc>> {
    let repertoire = Repertoire::extended_if(dialect.is_lua());
    cx.build_string(|out| {
        for (index, code) in codes.check::<Clamped>(cx, "code point").enumerate() {
            let code = u32::try_from(code?.0).ok().filter(|&code| repertoire.contains(code));
            encode(out, code.ok_or_else(|| Fault::argument(index, errors::code_out_of_range()))?);
        }
        Ok(())
    })
}

/// Returns how many code points start between bytes `i` and `j` of `s` (default all of it), or nil
/// and the position of the first invalid byte.
///
/// ```nyk
/// assert(utf8.len("né") == 2 and utf8.len("n\xff") == nil)
/// ```
#[native(
    returns = "(int?, int?)",
    raises(
        string::start_out_of_bounds,
        string::end_out_of_bounds,
        string::starts_inside_character
    )
)]
pub(super) fn len<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    s: Str<'gc>,
    i: Option<Clamped>,
    j: Option<Clamped>,
) -> Result<'gc, Step<'gc>> {
    let text = s.as_bytes();
    if args.dialect().is_lua() {
        require(
            1,
            i.is_none_or(|i| (1..=text.len() + 1).contains(&i.end(text.len()))),
            errors::start_out_of_bounds,
        )?;
        require(2, j.is_none_or(|j| j.end(text.len()) <= text.len()), errors::end_out_of_bounds)?;
    } else {
        check_start(text, i)?;
    }
    let Range { start: mut at, end } = span(i, j, text.len());
    cx.spend((end - at) / 16);
    if let Ok(valid) = simdutf8::basic::from_utf8(&text[at..end]) {
        return valid.chars().count().finish(cx);
    }
    let (repertoire, mut count) = (repertoire(args, 3), 0usize);
    while at < end {
        let Some((_, width)) = decode(&text[at..], repertoire) else {
            return (Value::NIL, at + 1).finish(cx);
        };
        at += width;
        count += 1;
    }
    count.finish(cx)
}

/// Returns the code points that start between bytes `i` (default 1) and `j` (default `i`) of `s`.
///
/// ```nyk
/// assert(utf8.codepoint("né", 2) == 0xE9)
/// ```
#[native(
    returns = "...int",
    raises(
        string::invalid_utf8,
        string::out_of_bounds,
        string::start_out_of_bounds,
        string::starts_inside_character,
        string::slice_too_long
    )
)]
pub(super) fn codepoint<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    s: Str<'gc>,
    i: Option<Clamped>,
    j: Option<Clamped>,
) -> Result<'gc, Step<'gc>> {
    let (text, first) = (s.as_bytes(), i.unwrap_or(Clamped(1)));
    let last = j.unwrap_or(first);
    if args.dialect().is_lua() {
        require(1, first.end(text.len()) >= 1, errors::out_of_bounds)?;
        require(2, last.end(text.len()) <= text.len(), errors::out_of_bounds)?;
    } else {
        check_start(text, i)?;
    }
    let Range { start: mut at, end } = span(i, Some(last), text.len());
    let repertoire = repertoire(args, 3);
    cx.spend((end - at) / 8);
    cx.return_with(|codes| {
        while at < end {
            if codes.len() == MAX_VALUES {
                return Err(errors::slice_too_long().into());
            }
            let (code, width) = decode(&text[at..], repertoire).ok_or_else(errors::invalid_utf8)?;
            codes.push(code.into());
            at += width;
        }
        Ok(())
    })
}

/// Returns the byte position of the `n`th character of `s`, counting from byte `i`, or nil. A
/// negative `n` counts backward, by default from the end; 0 finds the character that holds byte `i`.
///
/// ```nyk
/// assert(utf8.offset("éa", 2) == 3 and utf8.offset("aé", -1) == 2)
/// ```
#[native(returns = "int?", raises(string::position_out_of_bounds, string::starts_inside_character))]
pub(super) fn offset<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    s: Str<'gc>,
    n: Clamped,
    i: Option<Clamped>,
) -> Result<'gc, Option<usize>> {
    let text = s.as_bytes();
    let from = if n.0 < 0 && i.is_none() { text.len() } else { start(i, text.len()) };
    if dialect.is_lua() {
        let is_inside = from <= text.len() && i.is_none_or(|i| i.end(text.len()) >= 1);
        require(2, is_inside, errors::position_out_of_bounds)?;
    } else if from > text.len() {
        return Ok(None);
    }
    if n.0 != 0 && is_continuation(text, from) {
        return Err(errors::starts_inside_character().into());
    }
    let is_boundary = |at: &usize| *at == 0 || !is_continuation(text, *at);
    let distance = usize::try_from(n.0.unsigned_abs()).unwrap_or(usize::MAX);
    let found = match n.0 {
        1.. => {
            let (next, left) = skip_blocks(text, from, distance - 1);
            (next..text.len() + 1).filter(is_boundary).nth(left)
        }
        _ => (0..from + 1).filter(is_boundary).nth_back(distance),
    };
    cx.spend(found.map_or(text.len(), |at| at.abs_diff(from)) / 16);
    Ok(found.map(|at| at + 1))
}

/// Passes up to `count` starts of characters, a block at a time. Gives the place reached and how
/// many starts are still to be passed.
fn skip_blocks(text: &[u8], mut at: usize, mut count: usize) -> (usize, usize) {
    const BLOCK: usize = 64;
    while let Some(block) = text[at..].first_chunk::<BLOCK>().filter(|_| count >= BLOCK) {
        count -= usize::from(block.iter().map(|byte| u8::from(byte & 0xc0 != 0x80)).sum::<u8>());
        at += BLOCK;
    }
    (at, count)
}

/// As `string.sub`, with `i` and `j` counted in characters.
///
/// ```nyk
/// assert(utf8.sub("añ日", 2, -2) == "ñ")
/// ```
#[native(returns = "string")]
pub(super) fn sub<'gc>(
    cx: Cx<'gc>,
    s: Str<'gc>,
    i: Option<Clamped>,
    j: Option<Clamped>,
) -> Result<'gc, Str<'gc>> {
    // The offset that lies after so many characters, or with a negative count before so many.
    let boundary = |count: i64| match usize::try_from(count) {
        Ok(count) => characters::each(&s).take(count).map(<[u8]>::len).sum(),
        Err(_) => characters::before_last(&s, count.unsigned_abs()),
    };
    let start = i.map_or(0, |Clamped(i)| boundary(if i > 0 { i - 1 } else { i }));
    let end = match j {
        None | Some(Clamped(-1)) => s.len(),
        Some(Clamped(j)) => boundary(if j < 0 { j + 1 } else { j }),
    };
    cx.spend(s.len() / 16);
    cx.slice(s, start.min(end)..end)
}

fn require<'gc>(index: usize, holds: bool, problem: fn() -> Message) -> Result<'gc, ()> {
    if holds { Ok(()) } else { Err(Fault::argument(index, problem())) }
}

/// Neyuki's rule for where a range may start.
fn check_start<'gc>(text: &[u8], i: Option<Clamped>) -> Result<'gc, ()> {
    let at = start(i, text.len());
    require(1, at <= text.len(), errors::start_out_of_bounds)?;
    require(1, !is_continuation(text, at), errors::starts_inside_character)
}
