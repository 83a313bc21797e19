//! The levels of the stack, and their slots.

use neyuki_messages::debug as errors;
use neyuki_vm::introspect::{self, Inspector, Introspect, Scope};
use neyuki_vm::native::{Args, Result};
use neyuki_vm::{Cx, Value, native};

use super::{array, existing_frame, frame_at, truncate, values, whole_number};
use crate::arguments::from_one;

/// Returns slot `index` of the frame at `level`, or without a numeric `index` an array of all its
/// slots: the variables in scope, then the operands that wait for the call in progress.
///
/// ```nyk
/// local function second(_a: any, _b: any) return (getstack(1, 2)) end
/// assert(second("x", "y") == "y")
/// ```
#[native(
    returns = "any",
    raises(
        debug::not_a_number,
        debug::level_out_of_range,
        debug::script_function_expected,
        debug::no_such_slot
    )
)]
pub fn getstack<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _level: Option<Value<'gc>>,
    _index: Option<Value<'gc>>,
) -> Result<'gc, Value<'gc>> {
    let slots = slots(cx, whole_number(args, 0)?)?;
    match truncate(args.at(1)) {
        Some(index) => slot(index, |index| Ok(cx.inspect().get(slots, index)?.value)),
        None => array(cx, values(cx, slots)).map(Value::from),
    }
}

/// Replaces slot `index` of the frame at `level` with any value.
///
/// ```nyk
/// local function changed(n: any) setstack(1, 1, "new") return n end
/// assert(changed("old") == "new")
/// ```
#[native(raises(
    debug::not_a_number,
    debug::level_out_of_range,
    debug::script_function_expected,
    debug::no_such_slot
))]
pub fn setstack<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _level: Option<Value<'gc>>,
    _index: Option<Value<'gc>>,
    value: Option<Value<'gc>>,
) -> Result<'gc, ()> {
    let (level, index) = (whole_number(args, 0)?, whole_number(args, 1)?);
    let slots = slots(cx, level)?;
    slot(index, |index| cx.inspect().set(slots, index, value.into()))
}

/// Returns whether the stack has a frame at `level`. Level 0 is this function, and 1 its caller.
///
/// ```nyk
/// assert(isvalidlevel(1) and not isvalidlevel(1000))
/// ```
#[native(returns = "boolean", raises(debug::not_a_number))]
pub fn isvalidlevel<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _level: Option<Value<'gc>>,
) -> Result<'gc, bool> {
    Ok(frame_at(cx, whole_number(args, 0)?).is_some())
}

/// Another name for `isvalidlevel`.
///
/// ```nyk
/// assert(validlevel(0) and not validlevel(-1))
/// ```
#[native(returns = "boolean")]
pub fn validlevel<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    level: Option<Value<'gc>>,
) -> Result<'gc, bool> {
    isvalidlevel(cx, args, level)
}

fn slots(cx: Cx<'_>, level: i64) -> Result<'_, Scope<Inspector<'_>>> {
    let frame = existing_frame(cx, level)?;
    cx.inspect().frame_info(frame).proto.map_err(|_| errors::script_function_expected())?;
    Ok(Scope::Slots(frame))
}

fn slot<'gc, T>(index: i64, access: impl FnOnce(usize) -> introspect::Result<T>) -> Result<'gc, T> {
    Ok(from_one(index).and_then(|index| access(index).ok()).ok_or_else(errors::no_such_slot)?)
}
