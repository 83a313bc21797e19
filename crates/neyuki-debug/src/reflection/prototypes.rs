//! The functions that are written inside a function.

use neyuki_messages::debug as errors;
use neyuki_vm::introspect::{Introspect, Query};
use neyuki_vm::native::{Args, Fault, Result};
use neyuki_vm::{Cx, Table, Value, native};

use super::{Target, array, whole_number};
use crate::arguments::{Proto, from_one};

/// Returns a new closure of the function that is written at `index` inside the target. With
/// `active`, returns an array of that function's reachable closures instead.
///
/// ```nyk
/// local function make() return function() return "inner" end end
/// assert(getproto(make, 1)() == "inner")
/// local kept = make()
/// assert(getproto(make, 1, true)[1] == kept)
/// ```
#[native(
    returns = "any",
    raises(
        debug::bad_target,
        debug::level_out_of_range,
        debug::script_function_expected,
        debug::not_a_number,
        debug::no_such_prototype
    )
)]
pub fn getproto<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _target: Option<Value<'gc>>,
    _index: Option<Value<'gc>>,
    active: Option<Value<'gc>>,
) -> Result<'gc, Value<'gc>> {
    let (vm, target, index) = (cx.inspect(), Target::of(args)?, whole_number(args, 1)?);
    let (_, proto) = target.script(cx)?;
    let child = from_one(index).and_then(|index| vm.children(proto).nth(index));
    let child = child.ok_or_else(errors::no_such_prototype)?;
    match active.is_some_and(Value::is_truthy) {
        true => array(cx, vm.find(Query::ClosuresOf(child)).into_iter()).map(Value::from),
        false => instantiate(cx, child),
    }
}

/// Returns a new closure of each function that is written directly inside the target, in source
/// order. Their upvalues start as `nil`.
///
/// ```nyk
/// local function outer() local function _a() end local function _b() end end
/// assert(#getprotos(outer) == 2)
/// ```
#[native(
    returns = "table",
    raises(debug::bad_target, debug::level_out_of_range, debug::script_function_expected)
)]
pub fn getprotos<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _target: Option<Value<'gc>>,
) -> Result<'gc, Table<'gc>> {
    let (_, proto) = Target::of(args)?.script(cx)?;
    let closures = cx.inspect().children(proto).map(|child| instantiate(cx, child));
    Table::from_items(cx, &closures.collect::<Result<Vec<_>>>()?)
}

fn instantiate<'gc>(cx: Cx<'gc>, proto: Proto<'gc>) -> Result<'gc, Value<'gc>> {
    cx.inspect().instantiate(proto).map_err(|_| Fault::out_of_memory())
}
