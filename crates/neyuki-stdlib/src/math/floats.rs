//! Functions of floats. Outside its domain, one raises in Neyuki and gives NaN in Lua.

use std::f64::consts::PI;

use neyuki_messages::base;
use neyuki_vm::native::Result;
use neyuki_vm::{Dialect, Number, native};

/// Returns the square root of `n`.
///
/// ```nyk
/// assert(math.sqrt(9) == 3)
/// ```
#[native(intrinsic = Sqrt, returns = "float", raises(base::negative))]
pub fn sqrt<'gc>(dialect: Dialect, n: f64) -> Result<'gc, f64> {
    Ok(not_negative(dialect, n)?.sqrt())
}

/// Returns the cube root of `n`.
///
/// ```nyk
/// assert(math.cbrt(-27) == -3)
/// ```
#[native(returns = "float")]
pub fn cbrt(n: f64) -> f64 {
    n.cbrt()
}

/// Returns `base` to the power of `exponent`, as a float.
///
/// ```nyk
/// assert(math.pow(4, 0.5) == 2)
/// ```
#[native(returns = "float")]
pub fn pow(base: f64, exponent: f64) -> f64 {
    base.powf(exponent)
}

/// Returns e to the power of `n`.
///
/// ```nyk
/// assert(math.exp(0) == 1)
/// ```
#[native(intrinsic = Exp, returns = "float")]
pub fn exp(n: f64) -> f64 {
    n.exp()
}

/// Returns the logarithm of `n` to `base`, which is e by default.
///
/// ```nyk
/// assert(math.log(8, 2) == 3 and math.log(1) == 0)
/// ```
#[native(intrinsic = Log, returns = "float", raises(base::negative, base::invalid_log_base))]
pub fn log<'gc>(dialect: Dialect, n: f64, base: Option<f64>) -> Result<'gc, f64> {
    let n = not_negative(dialect, n)?;
    match base {
        None => Ok(n.ln()),
        Some(2.0) => Ok(n.log2()),
        Some(10.0) => Ok(n.log10()),
        Some(..=0.0 | 1.0) if !dialect.is_lua() => Err(base::invalid_log_base().into()),
        Some(base) => Ok(n.log(base)),
    }
}

/// Returns the logarithm of `n` to base 2.
///
/// ```nyk
/// assert(math.log2(1024) == 10)
/// ```
#[native(returns = "float", raises(base::negative))]
pub fn log2<'gc>(dialect: Dialect, n: f64) -> Result<'gc, f64> {
    log(dialect, n, Some(2.0))
}

/// Returns the logarithm of `n` to base 10.
///
/// ```nyk
/// assert(math.log10(1000) == 3)
/// ```
#[native(returns = "float", raises(base::negative))]
pub fn log10<'gc>(dialect: Dialect, n: f64) -> Result<'gc, f64> {
    log(dialect, n, Some(10.0))
}

/// Returns the sine of `n` radians.
///
/// ```nyk
/// assert(math.sin(math.pi / 2) == 1)
/// ```
#[native(intrinsic = Sin, returns = "float")]
pub fn sin(n: f64) -> f64 {
    n.sin()
}

/// Returns the cosine of `n` radians.
///
/// ```nyk
/// assert(math.cos(math.pi) == -1)
/// ```
#[native(intrinsic = Cos, returns = "float")]
pub fn cos(n: f64) -> f64 {
    n.cos()
}

/// Returns the tangent of `n` radians.
///
/// ```nyk
/// assert(math.tan(0) == 0)
/// ```
#[native(returns = "float")]
pub fn tan(n: f64) -> f64 {
    n.tan()
}

/// Returns the hyperbolic sine of `n`.
///
/// ```nyk
/// assert(math.sinh(0) == 0)
/// ```
#[native(returns = "float")]
pub fn sinh(n: f64) -> f64 {
    n.sinh()
}

/// Returns the hyperbolic cosine of `n`.
///
/// ```nyk
/// assert(math.cosh(0) == 1)
/// ```
#[native(returns = "float")]
pub fn cosh(n: f64) -> f64 {
    n.cosh()
}

/// Returns the hyperbolic tangent of `n`.
///
/// ```nyk
/// assert(math.tanh(math.huge) == 1)
/// ```
#[native(returns = "float")]
pub fn tanh(n: f64) -> f64 {
    n.tanh()
}

/// Returns the angle in radians whose sine is `n`.
///
/// ```nyk
/// assert(math.asin(1) == math.pi / 2)
/// ```
#[native(returns = "float", raises(base::outside_unit_range))]
pub fn asin<'gc>(dialect: Dialect, n: f64) -> Result<'gc, f64> {
    Ok(in_unit_range(dialect, n)?.asin())
}

/// Returns the angle in radians whose cosine is `n`.
///
/// ```nyk
/// assert(math.acos(-1) == math.pi)
/// ```
#[native(returns = "float", raises(base::outside_unit_range))]
pub fn acos<'gc>(dialect: Dialect, n: f64) -> Result<'gc, f64> {
    Ok(in_unit_range(dialect, n)?.acos())
}

/// Returns the angle in radians of the point (`x`, `y`), where `x` is 1 by default.
///
/// ```nyk
/// assert(math.atan(1) == math.pi / 4)
/// ```
#[native(returns = "float")]
pub fn atan(y: f64, x: Option<f64>) -> f64 {
    x.map_or_else(|| y.atan(), |x| y.atan2(x))
}

/// Returns the angle in radians of the point (`x`, `y`).
///
/// ```nyk
/// assert(math.atan2(0, -1) == math.pi)
/// ```
#[native(returns = "float")]
pub fn atan2(y: f64, x: f64) -> f64 {
    y.atan2(x)
}

/// Converts `n` radians to degrees.
///
/// ```nyk
/// assert(math.deg(math.pi) == 180)
/// ```
#[native(returns = "float")]
pub fn deg(n: f64) -> f64 {
    n * (180.0 / PI)
}

/// Converts `n` degrees to radians.
///
/// ```nyk
/// assert(math.rad(180) == math.pi)
/// ```
#[native(returns = "float")]
pub fn rad(n: f64) -> f64 {
    n * (PI / 180.0)
}

/// Returns the number that lies the fraction `t` of the way from `a` to `b`.
///
/// ```nyk
/// assert(math.lerp(10, 20, 0.25) == 12.5)
/// ```
#[native(returns = "float")]
pub fn lerp(a: f64, b: f64, t: f64) -> f64 {
    a + (b - a) * t
}

/// Returns the number that lies between `outMin` and `outMax` as `n` does between `inMin` and
/// `inMax`.
///
/// ```nyk
/// assert(math.map(5, 0, 10, 100, 200) == 150)
/// ```
#[native(returns = "float", raises(base::flat_range))]
pub fn map<'gc>(n: f64, in_min: f64, in_max: f64, out_min: f64, out_max: f64) -> Result<'gc, f64> {
    if in_min == in_max {
        return Err(base::flat_range().into());
    }
    Ok(out_min + (n - in_min) * (out_max - out_min) / (in_max - in_min))
}

/// Returns `m` and `e` such that `n` is `m * 2 ^ e`, where the size of `m` is from 0.5 up to 1.
///
/// ```nyk
/// local m, e = math.frexp(12)
/// assert(m == 0.75 and e == 4)
/// ```
#[native(returns = "(float, int)")]
pub fn frexp(n: f64) -> (f64, i32) {
    libm::frexp(n)
}

/// Returns `m * 2 ^ e`.
///
/// ```nyk
/// assert(math.ldexp(0.75, 4) == 12)
/// ```
#[native(returns = "float")]
pub fn ldexp(m: f64, e: i64) -> f64 {
    libm::ldexp(m, e.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
}

/// Returns whether `n` is NaN.
///
/// ```nyk
/// assert(math.isnan(0 / 0))
/// ```
#[native(returns = "boolean")]
pub fn isnan(n: Number) -> bool {
    matches!(n, Number::Float(float) if float.is_nan())
}

/// Returns whether `n` is an infinity.
///
/// ```nyk
/// assert(math.isinf(-math.huge))
/// ```
#[native(returns = "boolean")]
pub fn isinf(n: Number) -> bool {
    matches!(n, Number::Float(float) if float.is_infinite())
}

/// Returns whether `n` is neither NaN nor an infinity, as every integer is.
///
/// ```nyk
/// assert(math.isfinite(10 ^ 400))
/// ```
#[native(returns = "boolean")]
pub fn isfinite(n: Number) -> bool {
    !matches!(n, Number::Float(float) if !float.is_finite())
}

#[inline(always)]
fn not_negative<'gc>(dialect: Dialect, n: f64) -> Result<'gc, f64> {
    if n < 0.0 && !dialect.is_lua() { Err(base::negative("n").into()) } else { Ok(n) }
}

#[inline(always)]
fn in_unit_range<'gc>(dialect: Dialect, n: f64) -> Result<'gc, f64> {
    if n.abs() > 1.0 && !dialect.is_lua() { Err(base::outside_unit_range().into()) } else { Ok(n) }
}
