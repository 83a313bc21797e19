//! The constants of a function.

use neyuki_messages::debug as errors;
use neyuki_vm::introspect::{Introspect, Scope};
use neyuki_vm::native::{Args, Result};
use neyuki_vm::{Cx, Table, Value, native};

use super::{Target, array, values, whole_number};
use crate::arguments::{Proto, from_one};

/// Returns constant `index` of a function, or of the function at a level. A constant that has
/// been replaced by a function or a table reads as `nil`.
///
/// ```nyk
/// local function area(r: any) return 3.14 * r * r end
/// assert(getconstant(area, 1) == 3.14)
/// ```
#[native(
    returns = "any",
    raises(
        debug::bad_target,
        debug::level_out_of_range,
        debug::script_function_expected,
        debug::not_a_number,
        debug::constant_index_low,
        debug::constant_index_high
    )
)]
pub fn getconstant<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _target: Option<Value<'gc>>,
    _index: Option<Value<'gc>>,
) -> Result<'gc, Value<'gc>> {
    let (proto, index) = constant(cx, args)?;
    let entry = cx.inspect().get(Scope::Constants(proto), index);
    Ok(shown_constant(entry.map_err(|_| errors::constant_index_high())?.value))
}

/// Returns the constants of a function, or of the function at a level, by index. Those that hold
/// `nil`, a function or a table are absent.
///
/// ```nyk
/// local constants = getconstants(function(n: any) return n + 1, "done" end)
/// assert(constants[1] == 1 and constants[2] == "done")
/// ```
#[native(
    returns = "table",
    raises(debug::bad_target, debug::level_out_of_range, debug::script_function_expected)
)]
pub fn getconstants<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _target: Option<Value<'gc>>,
) -> Result<'gc, Table<'gc>> {
    let (_, proto) = Target::of(args)?.script(cx)?;
    array(cx, values(cx, Scope::Constants(proto)).map(shown_constant))
}

/// Replaces constant `index` of a function, or of the function at a level, with any value. Every
/// closure of the function uses it from then on, in calls that are already running too.
///
/// ```nyk
/// local function greeting() return "hello" end
/// setconstant(greeting, 1, "goodbye")
/// assert(greeting() == "goodbye")
/// ```
#[native(raises(
    debug::bad_target,
    debug::level_out_of_range,
    debug::script_function_expected,
    debug::not_a_number,
    debug::constant_index_low,
    debug::constant_index_high
))]
pub fn setconstant<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _target: Option<Value<'gc>>,
    _index: Option<Value<'gc>>,
    value: Option<Value<'gc>>,
) -> Result<'gc, ()> {
    let (proto, index) = constant(cx, args)?;
    let stored = cx.inspect().set(Scope::Constants(proto), index, value.into());
    Ok(stored.map_err(|_| errors::constant_index_high())?)
}

fn constant<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, (Proto<'gc>, usize)> {
    let (target, index) = (Target::of(args)?, whole_number(args, 1)?);
    Ok((target.script(cx)?.1, from_one(index).ok_or_else(errors::constant_index_low)?))
}

fn shown_constant(value: Value) -> Value {
    if value.is_function() || value.as_table().is_some() { Value::NIL } else { value }
}
