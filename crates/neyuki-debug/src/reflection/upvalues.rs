//! The outer variables of a function.

use neyuki_messages::{Message, debug as errors};
use neyuki_vm::introspect::{Inspector, Introspect, Scope};
use neyuki_vm::native::{Args, Result};
use neyuki_vm::{Cx, Table, Value, native};

use super::{Target, array, values, whole_number};
use crate::arguments::from_one;
use crate::upvalues::explicit_index;

/// Returns the value of upvalue `index` of a function, or of the function at a level.
///
/// ```nyk
/// local limit = 10
/// assert(getupvalue(function() return limit end, 1) == 10)
/// ```
#[native(
    returns = "any",
    raises(
        debug::bad_target,
        debug::level_out_of_range,
        debug::not_a_number,
        debug::upvalue_of_native,
        debug::upvalue_index_low,
        debug::upvalue_index_high
    )
)]
pub fn getupvalue<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _target: Option<Value<'gc>>,
    _index: Option<Value<'gc>>,
) -> Result<'gc, Value<'gc>> {
    let (upvalues, index) = upvalue(cx, args, errors::upvalue_of_native)?;
    Ok(cx.inspect().get(upvalues, index).map_err(|_| errors::upvalue_index_high())?.value)
}

/// Returns the values of the upvalues of a function, or of the function at a level, in order of
/// first use.
///
/// ```nyk
/// local width, height = 3, 4
/// assert(getupvalues(function() return height * width end)[1] == 4)
/// ```
#[native(
    returns = "table",
    raises(debug::bad_target, debug::level_out_of_range, debug::script_function_expected)
)]
pub fn getupvalues<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _target: Option<Value<'gc>>,
) -> Result<'gc, Table<'gc>> {
    let (function, proto) = Target::of(args)?.script(cx)?;
    let environment = cx.inspect().proto_info(proto).environment;
    let all = values(cx, Scope::Upvalues(function)).enumerate();
    array(cx, all.filter(|(index, _)| Some(*index) != environment).map(|(_, value)| value))
}

/// Assigns the variable behind upvalue `index` of a function, or of the function at a level.
///
/// ```nyk
/// local limit = 10
/// setupvalue(function() return limit end, 1, 20)
/// assert(limit == 20)
/// ```
#[native(raises(
    debug::bad_target,
    debug::level_out_of_range,
    debug::script_function_expected,
    debug::not_a_number,
    debug::upvalue_index_low,
    debug::assigned_upvalue_index_high
))]
pub fn setupvalue<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _target: Option<Value<'gc>>,
    _index: Option<Value<'gc>>,
    value: Option<Value<'gc>>,
) -> Result<'gc, ()> {
    let (upvalues, index) = upvalue(cx, args, errors::script_function_expected)?;
    let stored = cx.inspect().set(upvalues, index, value.into());
    Ok(stored.map_err(|_| errors::assigned_upvalue_index_high())?)
}

fn upvalue<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    not_script: fn() -> Message,
) -> Result<'gc, (Scope<Inspector<'gc>>, usize)> {
    let (target, index) = (Target::of(args)?, whole_number(args, 1)?);
    let function = target.function(cx)?;
    let proto = cx.inspect().proto_of(function).map_err(|_| not_script())?;
    let index = from_one(index).ok_or_else(errors::upvalue_index_low)?;
    Ok((Scope::Upvalues(function), explicit_index(cx, proto, index)))
}
