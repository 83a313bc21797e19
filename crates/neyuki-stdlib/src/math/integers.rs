//! Functions that round, or that keep an integer an integer.

use neyuki_messages::base;
use neyuki_number::{UnaryOp, float_to_integer};
use neyuki_vm::native::{Args, Argument, Fault, Result};
use neyuki_vm::{Cx, Dialect, Number, Str, Value, native};

/// A number argument as it is. Lua takes a string, or an integer beyond 64 bits, as a float.
#[derive(Clone, Copy)]
pub struct Numeric<'gc>(pub Value<'gc>);

impl<'gc> Argument<'gc> for Numeric<'gc> {
    const ANNOTATION: &'static str = "number";

    #[inline(always)]
    fn exact(value: Value<'gc>) -> Option<Self> {
        (value.as_float().is_some() || value.as_integer().is_some()).then_some(Self(value))
    }

    fn coerce(cx: Cx<'gc>, dialect: Dialect, value: Value<'gc>) -> Option<Self> {
        match dialect {
            Dialect::Neyuki => value.is_number().then_some(Self(value)),
            Dialect::Lua => f64::coerce(cx, dialect, value).map(|float| Self(float.into())),
        }
    }
}

/// Returns the largest integer that is not above `n`.
///
/// ```nyk
/// assert(math.floor(-2.5) == -3)
/// ```
#[native(intrinsic = Floor, returns = "int", raises(base::not_finite))]
pub fn floor<'gc>(cx: Cx<'gc>, args: Args<'gc>, n: Numeric<'gc>) -> Result<'gc, Value<'gc>> {
    whole(cx, args, n, f64::floor)
}

/// Returns the smallest integer that is not below `n`.
///
/// ```nyk
/// assert(math.ceil(2.1) == 3)
/// ```
#[native(intrinsic = Ceil, returns = "int", raises(base::not_finite))]
pub fn ceil<'gc>(cx: Cx<'gc>, args: Args<'gc>, n: Numeric<'gc>) -> Result<'gc, Value<'gc>> {
    whole(cx, args, n, f64::ceil)
}

/// Returns the integer part of `n`.
///
/// ```nyk
/// assert(math.trunc(-2.7) == -2)
/// ```
#[native(returns = "int", raises(base::not_finite))]
pub fn trunc<'gc>(cx: Cx<'gc>, args: Args<'gc>, n: Numeric<'gc>) -> Result<'gc, Value<'gc>> {
    whole(cx, args, n, |float| float)
}

/// Returns the integer nearest to `n`, taking halves away from zero.
///
/// ```nyk
/// assert(math.round(2.5) == 3 and math.round(-2.5) == -3)
/// ```
#[native(returns = "int", raises(base::not_finite))]
pub fn round<'gc>(cx: Cx<'gc>, args: Args<'gc>, n: Numeric<'gc>) -> Result<'gc, Value<'gc>> {
    whole(cx, args, n, f64::round)
}

/// The integer part of `round(n)`. Where that passes 64 bits, Neyuki grows and Lua keeps the float.
#[inline(always)]
fn whole<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    n: Numeric<'gc>,
    round: impl Fn(f64) -> f64,
) -> Result<'gc, Value<'gc>> {
    let Some(float) = n.0.as_float().map(round) else { return Ok(n.0) };
    if (i64::MIN as f64..i64::MAX as f64).contains(&float) {
        Ok(cx.integer(float as i64))
    } else if args.dialect().is_lua() {
        Ok(float.into())
    } else {
        Ok(cx.number(Number::truncate(float).ok_or_else(|| base::not_finite("n"))?))
    }
}

/// Returns the size of `n`, as the same kind of number.
///
/// ```nyk
/// assert(math.abs(-3) == 3)
/// ```
#[native(intrinsic = Abs, returns = "number")]
pub fn abs<'gc>(cx: Cx<'gc>, dialect: Dialect, n: Numeric<'gc>) -> Result<'gc, Value<'gc>> {
    if let Some(float) = n.0.as_float() {
        return Ok(float.abs().into());
    }
    match n.0.as_number().filter(|integer| integer.to_f64() < 0.0) {
        Some(negative) => {
            Ok(cx.number(neyuki_number::unary(UnaryOp::Neg, &negative, cx.number_rules(dialect))?))
        }
        None => Ok(n.0),
    }
}

/// Returns -1, 0 or 1 for a negative, zero or positive `n`, and NaN for NaN.
///
/// ```nyk
/// assert(math.sign(-0.5) == -1)
/// ```
#[native(returns = "number")]
pub fn sign<'gc>(n: Numeric<'gc>) -> Value<'gc> {
    n.0.raw_compare(0.into()).flatten().map_or(n.0, |order| (order as i32).into())
}

/// Returns the remainder of `a / b` with the sign of `a`: an integer if both are.
///
/// ```nyk
/// assert(math.fmod(-7, 3) == -1)
/// ```
#[native(returns = "number", raises(base::zero_divisor))]
pub fn fmod<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    a: Numeric<'gc>,
    b: Numeric<'gc>,
) -> Result<'gc, Value<'gc>> {
    let are_integers = a.0.is_integer() && b.0.is_integer();
    if f64::exact(b.0) == Some(0.0) && (are_integers || !args.dialect().is_lua()) {
        return Err(Fault::argument(1, base::zero_divisor()));
    }
    if !are_integers {
        return Ok((args.check::<f64>(cx, 0, "a")? % args.check::<f64>(cx, 1, "b")?).into());
    } else if let (Some(a), Some(b)) = (a.0.as_integer(), b.0.as_integer()) {
        return Ok(cx.integer(a.wrapping_rem(b)));
    }
    let [a, b] = [a, b].map(|it| it.0.as_number().and_then(|it| Some(it.to_ibig()?.into_owned())));
    Ok(a.zip(b).map(|(a, b)| cx.number((a % b).into())).into())
}

/// Returns the whole part of `n` and its fraction. Both are floats in Neyuki.
///
/// ```nyk
/// local whole, fraction = math.modf(-2.5)
/// assert(whole == -2 and fraction == -0.5)
/// ```
#[native(returns = "(number, float)")]
pub fn modf<'gc>(cx: Cx<'gc>, args: Args<'gc>, n: Numeric<'gc>) -> Result<'gc, (Value<'gc>, f64)> {
    let float: f64 = args.check(cx, 0, "n")?;
    let integral = float.trunc();
    let fraction = if float == integral { 0.0 } else { float - integral };
    Ok((if args.dialect().is_lua() { trunc(cx, args, n)? } else { integral.into() }, fraction))
}

/// Returns the integer that equals `v`, or nil if there is none within 64 bits.
///
/// ```nyk
/// assert(math.tointeger(3.0) == 3 and math.tointeger(3.5) == nil)
/// ```
#[native(returns = "int?")]
pub fn tointeger<'gc>(cx: Cx<'gc>, dialect: Dialect, v: Value<'gc>) -> Option<Value<'gc>> {
    if v.as_integer().is_some() || v.is_integer() && !dialect.is_lua() {
        return Some(v);
    }
    let integer = v.as_float().map_or_else(|| i64::coerce(cx, dialect, v), float_to_integer);
    integer.map(|integer| cx.integer(integer))
}

/// Returns `"integer"` or `"float"` for a number, and nil for anything else.
///
/// ```nyk
/// assert(math.type(1) == "integer" and math.type("1") == nil)
/// ```
#[native(returns = "string?")]
pub fn r#type<'gc>(cx: Cx<'gc>, v: Value<'gc>) -> Option<Str<'gc>> {
    v.is_number().then(|| cx.name(if v.is_integer() { "integer" } else { "float" }))
}

/// Returns whether `m` is below `n` when both are read as unsigned 64-bit integers.
///
/// ```nyk
/// assert(math.ult(1, -1))
/// ```
#[native(returns = "boolean")]
pub fn ult(m: i64, n: i64) -> bool {
    (m as u64) < n as u64
}
