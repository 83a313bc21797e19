//! Conversions between numbers and text.

use neyuki_messages::base;
use neyuki_number::{parse_short_integer, parse_text, parse_text_in_base};
use neyuki_vm::native::{Args, Fault, Result, Step};
use neyuki_vm::{Cx, Dialect, Metamethod, Number, Str, Value, native};

use crate::job::{nth, then};

/// Returns `v` as text, by way of its `__tostring` if it has one.
///
/// ```nyk
/// assert(tostring(1.0) == "1" and tostring({}) == "table")
/// ```
#[native(intrinsic = ToString, returns = "string")]
pub fn tostring<'gc>(cx: Cx<'gc>, args: Args<'gc>, v: Value<'gc>) -> Result<'gc, Step<'gc>> {
    let function = cx.metamethod(args.dialect(), v, Metamethod::ToString);
    if function.is_nil() {
        return cx.raw_tostring(args.dialect(), v).map(Step::value);
    }
    let checked = then(|cx, args, results| {
        cx.tostring_result(args.dialect(), nth(results, 0)).map(Step::value)
    });
    Ok(cx.call_then(function, &[v], checked))
}

/// Returns the number that `v` is or spells, or nil. With a `base` from 2 to 36, `v` must be a
/// string that spells an integer.
///
/// ```nyk
/// assert(tonumber(" 1_000 ") == 1000 and tonumber("ff", 16) == 255 and tonumber("x") == nil)
/// ```
#[native(intrinsic = ToNumber, returns = "number?", raises(base::base_range))]
pub fn tonumber<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    v: Value<'gc>,
    base: Option<i64>,
) -> Result<'gc, Value<'gc>> {
    match v.as_string().and_then(|text| parse_short_integer(&text)) {
        Some(integer) if base.is_none() => Ok(cx.integer(integer)),
        _ if base.is_none() && v.is_number() => Ok(v),
        _ => convert(cx, args, v, base),
    }
}

#[inline(never)]
fn convert<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    v: Value<'gc>,
    base: Option<i64>,
) -> Result<'gc, Value<'gc>> {
    let dialect = args.dialect();
    if base.is_some() && dialect.is_lua() && v.as_string().is_none() {
        return Err(args.mismatch(cx, 0, "v", "string"));
    } else if base.is_some_and(|base| !(2..=36).contains(&base)) {
        return Err(Fault::argument(1, base::base_range()));
    }
    let Some(text) = v.as_string() else { return Ok(Value::NIL) };
    Ok(read_number(cx, dialect, text, base)?.map_or(Value::NIL, |number| cx.number(number)))
}

/// Returns the integer part of a number, or the integer that a string of decimal digits spells.
///
/// ```nyk
/// assert(int(-2.7) == -2 and int("12") == 12)
/// ```
#[native(returns = "int", raises(base::cannot_convert))]
pub fn int<'gc>(cx: Cx<'gc>, v: Value<'gc>) -> Result<'gc, Value<'gc>> {
    if v.is_integer() {
        return Ok(v);
    }
    let is_digits = |text: &Str| without_sign(text).iter().all(u8::is_ascii_digit);
    let number = match v.as_string().filter(is_digits) {
        Some(text) => read_number(cx, Dialect::Neyuki, text, Some(10))?,
        None => v.as_float().and_then(Number::truncate),
    };
    Ok(cx.number(number.ok_or_else(|| refusal(cx, v, "int"))?))
}

/// Returns a number, or a string that spells a decimal one, as a float.
///
/// ```nyk
/// assert(typeof(float(3)) == "float" and float("-inf") == -math.huge)
/// ```
#[native(returns = "float", raises(base::cannot_convert))]
pub fn float<'gc>(cx: Cx<'gc>, args: Args<'gc>, v: Value<'gc>) -> Result<'gc, f64> {
    if v.is_number() {
        return args.check(cx, 0, "v");
    }
    let float = v.as_string().and_then(|text| str::from_utf8(&text).ok()?.parse().ok());
    float.ok_or_else(|| refusal(cx, v, "float"))
}

/// Parses `text`, refusing an integer past the limit before the slow work of building it.
#[inline]
fn read_number<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    text: Str<'gc>,
    base: Option<i64>,
) -> Result<'gc, Option<Number>> {
    let rules = cx.number_rules(dialect);
    if text.len() > rules.max_bits && !dialect.is_lua() {
        let radix = base.unwrap_or(10) as u32;
        let body = without_sign(text.trim_ascii());
        if body.iter().all(|&byte| byte == b'_' || char::from(byte).is_digit(radix)) {
            let digits = body.iter().filter(|&&byte| byte != b'_').skip_while(|&&it| it == b'0');
            rules.allow_bits(digits.count())?;
        }
    }
    cx.spend(text.len() / 16);
    let number = match base {
        Some(base) => parse_text_in_base(&text, base as u32, dialect),
        None => parse_text(&text, dialect),
    };
    if let Some(Number::Big(big)) = &number {
        rules.allow_bits(big.bits())?;
    }
    Ok(number)
}

fn without_sign(text: &[u8]) -> &[u8] {
    if let [b'+' | b'-', rest @ ..] = text { rest } else { text }
}

#[cold]
fn refusal<'gc>(cx: Cx<'gc>, value: Value<'gc>, kind: &str) -> Fault<'gc> {
    let shown = match value.as_string() {
        Some(text) => format!("'{}'", text.to_text()),
        None if value.is_number() => cx.error_text(value),
        None => value.type_name().into(),
    };
    base::cannot_convert(shown, kind).into()
}
