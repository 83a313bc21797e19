//! The least and the greatest of some values.

use std::cmp::Ordering;

use neyuki_compiler::bytecode::Comparison;
use neyuki_messages::{base, runtime};
use neyuki_vm::native::{Args, Argument, Fault, Rest, Result, Step};
use neyuki_vm::{Cx, Dialect, Table, Trace, Value, native};

use super::integers::Numeric;
use crate::job::{Job, Progress};

/// How deep arrays may nest, which is what ends the walk of one that contains itself.
const MAX_DEPTH: usize = 200_000;

/// Returns the least of the numbers, which may also be in arrays, nested or not.
///
/// ```nyk
/// assert(math.min(3, { 2, { 5 } }) == 2)
/// ```
#[native(intrinsic = Min, returns = "number", raises(base::no_numbers, base::arrays_too_deep))]
pub fn min<'gc>(cx: Cx<'gc>, values: Rest<'gc>) -> Result<'gc, Value<'gc>> {
    plain_extreme(&values, Ordering::Less).map_or_else(|| extreme(cx, &values, Ordering::Less), Ok)
}

/// Returns the greatest of the numbers, which may also be in arrays, nested or not.
///
/// ```nyk
/// assert(math.max(3, { 2, { 5 } }) == 5)
/// ```
#[native(intrinsic = Max, returns = "number", raises(base::no_numbers, base::arrays_too_deep))]
pub fn max<'gc>(cx: Cx<'gc>, values: Rest<'gc>) -> Result<'gc, Value<'gc>> {
    plain_extreme(&values, Ordering::Greater)
        .map_or_else(|| extreme(cx, &values, Ordering::Greater), Ok)
}

/// Returns the least of the values by `<`.
///
/// ```lua
/// assert(math.min(3, 2.5) == 2.5)
/// ```
#[native(name = "min", intrinsic = Min, returns = "any", raises(base::no_numbers))]
pub fn lua_min<'gc>(cx: Cx<'gc>, first: Value<'gc>, others: Rest<'gc>) -> Result<'gc, Step<'gc>> {
    lua_extreme(cx, first, others, Ordering::Less)
}

/// Returns the greatest of the values by `<`.
///
/// ```lua
/// assert(math.max(3, 2.5) == 3)
/// ```
#[native(name = "max", intrinsic = Max, returns = "any", raises(base::no_numbers))]
pub fn lua_max<'gc>(cx: Cx<'gc>, first: Value<'gc>, others: Rest<'gc>) -> Result<'gc, Step<'gc>> {
    lua_extreme(cx, first, others, Ordering::Greater)
}

/// Returns `n` if it lies from `min` to `max`, and otherwise the nearer of those.
///
/// ```nyk
/// assert(math.clamp(15, 0, 10) == 10)
/// ```
#[native(returns = "number", raises(base::inverted_bounds))]
pub fn clamp<'gc>(
    n: Numeric<'gc>,
    min: Numeric<'gc>,
    max: Numeric<'gc>,
) -> Result<'gc, Value<'gc>> {
    let is_below = |a: Numeric<'gc>, b: Numeric<'gc>| lies(a.0, Ordering::Less, b.0);
    if is_below(max, min) {
        return Err(base::inverted_bounds().into());
    }
    Ok(if is_below(n, min) {
        min.0
    } else if is_below(max, n) {
        max.0
    } else {
        n.0
    })
}

#[inline(always)]
fn lua_extreme<'gc>(
    cx: Cx<'gc>,
    first: Value<'gc>,
    others: Rest<'gc>,
    side: Ordering,
) -> Result<'gc, Step<'gc>> {
    match plain_extreme(&others.args, side) {
        Some(best) => Ok(Step::value(best)),
        None => Contest { best: first, rival: 0, side }.run(cx, others.args),
    }
}

/// The first of `values` that no other lies on `side` of, if a float holds each of them.
#[inline(always)]
fn plain_extreme<'gc>(values: &[Value<'gc>], side: Ordering) -> Option<Value<'gc>> {
    let (first, others) = values.split_first()?;
    let mut best = (*first, f64::exact(*first)?);
    for rival in others {
        let float = f64::exact(*rival)?;
        if float.partial_cmp(&best.1) == Some(side) {
            best = (*rival, float);
        }
    }
    Some(best.0)
}

#[inline(always)]
fn lies<'gc>(value: Value<'gc>, side: Ordering, other: Value<'gc>) -> bool {
    value.raw_compare(other) == Some(Some(side))
}

fn extreme<'gc>(cx: Cx<'gc>, values: &[Value<'gc>], side: Ordering) -> Result<'gc, Value<'gc>> {
    let (mut best, mut values) = (None, values.iter());
    // The arrays being walked, and the last index read from each.
    let mut open: Vec<(Table, i64)> = Vec::new();
    loop {
        let value = match open.last_mut() {
            Some((array, index)) if *index < array.raw_len() as i64 => {
                cx.charge(1)?;
                *index += 1;
                array.get_index(cx, *index)
            }
            Some(_) => {
                open.pop();
                continue;
            }
            None => match values.next() {
                Some(value) => *value,
                None => return Ok(best.ok_or_else(base::no_numbers)?),
            },
        };
        match value.as_table() {
            Some(_) if open.len() == MAX_DEPTH => return Err(base::arrays_too_deep().into()),
            Some(array) => open.push((array, 0)),
            None if !value.is_number() => return Err(not_a_number(value)),
            None if best.is_none_or(|best| lies(value, side, best)) => best = Some(value),
            None => {}
        }
    }
}

#[cold]
fn not_a_number(value: Value) -> Fault {
    let kind = value.type_name();
    runtime::wrong_argument("each value", "a number", format!(", got {kind}"), "number", kind)
        .into()
}

/// Lua's search among its arguments, which `__lt` may take part in.
#[derive(Trace)]
struct Contest<'gc> {
    best: Value<'gc>,
    /// The index of the argument that was last compared with the best.
    rival: usize,
    #[trace(skip)]
    side: Ordering,
}

impl<'gc> Job<'gc> for Contest<'gc> {
    #[inline]
    fn advance(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        answer: Value<'gc>,
    ) -> Result<'gc, Progress<'gc>> {
        if answer.is_truthy() {
            self.best = args.at(self.rival);
        }
        self.rival += 1;
        let Some(&rival) = args.get(self.rival) else {
            return Ok(Progress::Done(Step::value(self.best)));
        };
        let (low, high) = if self.side.is_lt() { (rival, self.best) } else { (self.best, rival) };
        Progress::after(cx.compare(Dialect::Lua, Comparison::Less, low, high))
    }
}
