//! The functions that know about characters. In Lua every byte is one, and only ASCII has case.

use memchr::{memchr_iter, memmem};
use neyuki_vm::native::Result;
use neyuki_vm::{Cx, Dialect, Str, Table, native};

use super::characters;

/// Returns the number of characters in `s`. A byte that is not part of valid UTF-8 counts as one.
///
/// ```nyk
/// assert(string.count("né") == 2)
/// ```
#[native(returns = "int")]
pub(super) fn count<'gc>(cx: Cx<'gc>, s: Str<'gc>) -> usize {
    cx.spend(s.len() / 16);
    characters::count(&s)
}

/// Returns `s` in upper case, by Unicode's full mapping. Lua changes only ASCII letters.
///
/// ```nyk
/// assert(string.upper("straße") == "STRASSE")
/// ```
#[native(returns = "string")]
pub(super) fn upper<'gc>(cx: Cx<'gc>, dialect: Dialect, s: Str<'gc>) -> Result<'gc, Str<'gc>> {
    if is_bytewise(dialect, &s) {
        return rewritten(cx, &s, <[u8]>::make_ascii_uppercase);
    }
    converted(cx, &s, str::to_uppercase)
}

/// Returns `s` in lower case, by Unicode's full mapping. Lua changes only ASCII letters.
///
/// ```nyk
/// assert(string.lower("ÀB") == "àb")
/// ```
#[native(returns = "string")]
pub(super) fn lower<'gc>(cx: Cx<'gc>, dialect: Dialect, s: Str<'gc>) -> Result<'gc, Str<'gc>> {
    if is_bytewise(dialect, &s) {
        return rewritten(cx, &s, <[u8]>::make_ascii_lowercase);
    }
    converted(cx, &s, str::to_lowercase)
}

/// Returns the characters of `s` in reverse order. Lua reverses the bytes.
///
/// ```nyk
/// assert(string.reverse("né") == "én")
/// ```
#[native(returns = "string")]
pub(super) fn reverse<'gc>(cx: Cx<'gc>, dialect: Dialect, s: Str<'gc>) -> Result<'gc, Str<'gc>> {
    if is_bytewise(dialect, &s) {
        return rewritten(cx, &s, <[u8]>::reverse);
    }
    cx.fill_string(s.len(), |out| {
        let mut end = out.len();
        for character in characters::each(&s) {
            out[end - character.len()..end].copy_from_slice(character);
            end -= character.len();
        }
    })
}

/// Returns the pieces of `s` around each `separator` (default `","`), empty ones included. An empty
/// separator gives the characters.
///
/// ```nyk
/// assert(table.concat(string.split("a,,b"), "|") == "a||b")
/// ```
#[native(returns = "{string}")]
pub(super) fn split<'gc>(
    cx: Cx<'gc>,
    s: Str<'gc>,
    separator: Option<Str<'gc>>,
) -> Result<'gc, Table<'gc>> {
    let text = s.as_bytes();
    match separator.map_or(&b","[..], Str::as_bytes) {
        [] => array(cx, characters::each(text)),
        [byte] => array(cx, pieces(text, memchr_iter(*byte, text), 1)),
        separator => array(cx, pieces(text, memmem::find_iter(text, separator), separator.len())),
    }
}

/// Returns `s` without the Unicode whitespace at both ends, or without the characters in `chars`.
///
/// ```nyk
/// assert(string.trim("  a b\n") == "a b" and string.trim("-=a=-", "=-") == "a")
/// ```
#[native(returns = "string")]
pub(super) fn trim<'gc>(
    cx: Cx<'gc>,
    s: Str<'gc>,
    chars: Option<Str<'gc>>,
) -> Result<'gc, Str<'gc>> {
    let start = leading(cx, &s, chars)?;
    cx.slice(s, start..s.len() - trailing(cx, &s[start..], chars)?)
}

/// As `trim`, at the start only.
///
/// ```nyk
/// assert(string.ltrim("00420", "0") == "420")
/// ```
#[native(returns = "string")]
pub(super) fn ltrim<'gc>(
    cx: Cx<'gc>,
    s: Str<'gc>,
    chars: Option<Str<'gc>>,
) -> Result<'gc, Str<'gc>> {
    cx.slice(s, leading(cx, &s, chars)?..s.len())
}

/// As `trim`, at the end only.
///
/// ```nyk
/// assert(string.rtrim(" a ") == " a")
/// ```
#[native(returns = "string")]
pub(super) fn rtrim<'gc>(
    cx: Cx<'gc>,
    s: Str<'gc>,
    chars: Option<Str<'gc>>,
) -> Result<'gc, Str<'gc>> {
    cx.slice(s, 0..s.len() - trailing(cx, &s, chars)?)
}

fn is_bytewise(dialect: Dialect, text: &[u8]) -> bool {
    dialect.is_lua() || text.is_ascii()
}

fn rewritten<'gc>(
    cx: Cx<'gc>,
    text: &[u8],
    rewrite: impl FnOnce(&mut [u8]),
) -> Result<'gc, Str<'gc>> {
    cx.fill_string(text.len(), |out| {
        out.copy_from_slice(text);
        rewrite(out);
    })
}

/// `text` with `convert` applied to each stretch of valid UTF-8.
fn converted<'gc>(cx: Cx<'gc>, text: &[u8], convert: fn(&str) -> String) -> Result<'gc, Str<'gc>> {
    cx.charge(text.len() / 4)?;
    cx.build_string(|out| {
        cx.reserve(out, text.len())?;
        text.utf8_chunks().try_for_each(|chunk| {
            cx.write_bytes(out, convert(chunk.valid()).as_bytes())?;
            cx.write_bytes(out, chunk.invalid())
        })
    })
}

/// What lies around the separators, which are `width` bytes long and begin at `cuts`.
fn pieces(
    text: &[u8],
    cuts: impl Iterator<Item = usize>,
    width: usize,
) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    cuts.chain([text.len()]).map(move |cut| &text[std::mem::replace(&mut start, cut + width)..cut])
}

fn array<'gc>(cx: Cx<'gc>, pieces: impl Iterator<Item = &'gc [u8]>) -> Result<'gc, Table<'gc>> {
    let array = Table::with_capacity(cx, 8, 0)?;
    for piece in pieces {
        cx.charge(1)?;
        array.push(cx, cx.string(piece)?)?;
    }
    Ok(array)
}

fn leading<'gc>(cx: Cx<'gc>, text: &[u8], chars: Option<Str<'gc>>) -> Result<'gc, usize> {
    trimmed_width(cx, chars, |width| characters::first(&text[width..]))
}

fn trailing<'gc>(cx: Cx<'gc>, text: &[u8], chars: Option<Str<'gc>>) -> Result<'gc, usize> {
    trimmed_width(cx, chars, |width| characters::last(&text[..text.len() - width]))
}

/// How many bytes to trim from one end. `next` gives the character that lies so many bytes in.
fn trimmed_width<'gc, 'a>(
    cx: Cx<'gc>,
    chars: Option<Str<'gc>>,
    next: impl Fn(usize) -> Option<&'a [u8]>,
) -> Result<'gc, usize> {
    let is_trimmed = |character: &&[u8]| match chars {
        None => characters::is_whitespace(character),
        Some(chars) if character[0].is_ascii() => chars.contains(&character[0]),
        Some(chars) => characters::each(&chars).any(|listed| listed == *character),
    };
    let cost = 1 + chars.map_or(0, |chars| chars.len() / 16);
    let mut width = 0;
    while let Some(character) = next(width).filter(is_trimmed) {
        cx.charge(cost)?;
        width += character.len();
    }
    Ok(width)
}
