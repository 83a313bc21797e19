//! The functions that treat a string as plain bytes.

use neyuki_messages::{runtime, string as errors};
use neyuki_vm::native::{Fault, Rest, Result, Step};
use neyuki_vm::{Cx, Dialect, MAX_VALUES, Str, native};

use super::arguments::{Clamped, RequiredInLua, span};

/// Returns the number of bytes in `s`.
///
/// ```nyk
/// assert(string.len("né") == 3)
/// ```
#[native(intrinsic = Len, returns = "int")]
pub(super) fn len<'gc>(s: Str<'gc>) -> usize {
    s.len()
}

/// Returns the bytes of `s` from `i` (default 1) to `j` (default the last). Negative positions
/// count from the end.
///
/// ```nyk
/// assert(string.sub("hello", 2, -2) == "ell")
/// ```
#[native(returns = "string", intrinsic = Sub)]
pub(super) fn sub<'gc>(
    cx: Cx<'gc>,
    s: Str<'gc>,
    i: RequiredInLua,
    j: Option<Clamped>,
) -> Result<'gc, Str<'gc>> {
    cx.slice(s, span(i.0, j, s.len()))
}

/// Returns the values of the bytes of `s` from `i` (default 1) to `j` (default `i`).
///
/// ```nyk
/// assert(string.byte("abc", -1) == 99)
/// ```
#[native(returns = "...int", intrinsic = Byte, raises(string::slice_too_long))]
pub(super) fn byte<'gc>(
    cx: Cx<'gc>,
    s: Str<'gc>,
    i: Option<Clamped>,
    j: Option<Clamped>,
) -> Result<'gc, Step<'gc>> {
    match &s[span(i, j.or(i).or(Some(Clamped(1))), s.len())] {
        [only] => Ok(Step::value(*only)),
        bytes if bytes.len() > MAX_VALUES => Err(errors::slice_too_long().into()),
        bytes => {
            cx.spend(bytes.len() / 8);
            Ok(cx.return_values(bytes.iter().map(|&byte| byte.into())))
        }
    }
}

/// Returns the string whose bytes have the given values, each from 0 to 255.
///
/// ```nyk
/// assert(string.char(104, 105) == "hi")
/// ```
#[native(intrinsic = Char, name = "char", returns = "string", raises(string::code_out_of_range))]
pub(super) fn from_bytes<'gc>(cx: Cx<'gc>, bytes: Rest<'gc>) -> Result<'gc, Str<'gc>> {
    let byte_at = |index| {
        let code: Clamped = bytes.args.check(cx, index, "byte")?;
        u8::try_from(code.0).map_err(|_| Fault::argument(index, errors::code_out_of_range()))
    };
    if bytes.len() == 1 {
        return Ok(cx.byte_string(byte_at(0)?));
    }
    let mut checked = Ok(());
    let string = cx.fill_string(bytes.len(), |out| {
        let mut places = out.iter_mut().enumerate();
        checked = places.try_for_each(|(index, place)| byte_at(index).map(|byte| *place = byte));
    });
    checked.and(string)
}

/// Returns `n` copies of `s`, with `sep` between them.
///
/// ```nyk
/// assert(string.rep("ab", 2, "-") == "ab-ab")
/// ```
#[native(returns = "string")]
pub(super) fn rep<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    s: Str<'gc>,
    n: Clamped,
    sep: Option<Str<'gc>>,
) -> Result<'gc, Str<'gc>> {
    let separator = sep.map_or(&[][..], Str::as_bytes);
    let period = s.len() + separator.len();
    let length = i128::from(n.0) * period as i128 - separator.len() as i128;
    // Lua counts a separator after the last copy too.
    let counted = length + if dialect.is_lua() { separator.len() as i128 } else { 0 };
    if counted > super::longest_result(dialect) as i128 {
        return Err(runtime::string_too_large().into());
    }
    match usize::try_from(length) {
        Ok(length @ 2..) if let ([byte], []) = (&*s, separator) => {
            cx.fill_string(length, |out| out.fill(*byte))
        }
        Ok(length) if length > s.len() => cx.fill_string(length, |out| {
            out[..s.len()].copy_from_slice(&s);
            out[s.len()..period].copy_from_slice(separator);
            repeat_prefix(out, period);
        }),
        _ => Ok(if n.0 > 0 { s } else { cx.empty_string() }),
    }
}

/// Returns whether `s` begins with `prefix`.
///
/// ```nyk
/// assert(string.startswith("report.csv", "report"))
/// ```
#[native(returns = "boolean")]
pub(super) fn startswith<'gc>(cx: Cx<'gc>, s: Str<'gc>, prefix: Str<'gc>) -> bool {
    cx.spend(prefix.len() / 64);
    s.starts_with(&prefix)
}

/// Returns whether `s` ends with `suffix`.
///
/// ```nyk
/// assert(string.endswith("report.csv", ".csv"))
/// ```
#[native(returns = "boolean")]
pub(super) fn endswith<'gc>(cx: Cx<'gc>, s: Str<'gc>, suffix: Str<'gc>) -> bool {
    cx.spend(suffix.len() / 64);
    s.ends_with(&suffix)
}

/// Fills `out` with copies of its first `filled` bytes, doubling them each time.
fn repeat_prefix(out: &mut [u8], mut filled: usize) {
    while filled < out.len() {
        let count = filled.min(out.len() - filled);
        out.copy_within(..count, filled);
        filled += count;
    }
}
