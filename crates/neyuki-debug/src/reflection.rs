//! The reflection globals: constants, nested functions, stack slots, upvalues and the registry.
//!
//! Each checks the types of its arguments, then the level, then that the function is a script's,
//! and last the index.

use neyuki_messages::{Message, debug as errors};
use neyuki_vm::introspect::{self, Inspector, Introspect, Query, Scope};
use neyuki_vm::native::{Args, Fault, Result};
use neyuki_vm::{Cx, Table, Value, native};

use crate::arguments::{Frame, Proto, from_one};
use crate::upvalues::explicit_index;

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

/// Returns the registry: an ordinary table with the loaded modules under `_LOADED`, and whatever
/// the host has stored by name.
///
/// ```nyk
/// assert(type(getreg()._LOADED) == "table")
/// ```
#[native(returns = "table")]
pub fn getreg<'gc>(cx: Cx<'gc>) -> Vec<Value<'gc>> {
    cx.inspect().find(Query::Registry)
}

/// Returns the registry, as `getreg` does.
///
/// ```nyk
/// assert(debug.getregistry() == getreg())
/// ```
#[native(returns = "table")]
pub fn getregistry<'gc>(cx: Cx<'gc>) -> Vec<Value<'gc>> {
    getreg(cx)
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
#[native(returns = "boolean", raises(debug::not_a_number))]
pub fn validlevel<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    level: Option<Value<'gc>>,
) -> Result<'gc, bool> {
    isvalidlevel(cx, args, level)
}

/// The first argument of most reflection functions.
pub enum Target<'gc> {
    Function(Value<'gc>),
    Level(i64),
}

impl<'gc> Target<'gc> {
    pub fn of(args: Args<'gc>) -> Result<'gc, Self> {
        let target = args.at(0);
        let level = truncate(target).map(Self::Level);
        let function = target.is_function().then_some(Self::Function(target));
        function.or(level).ok_or_else(|| Fault::argument(0, errors::bad_target(target.type_name())))
    }

    fn function(self, cx: Cx<'gc>) -> Result<'gc, Value<'gc>> {
        match self {
            Self::Function(function) => Ok(function),
            Self::Level(level) => Ok(cx.inspect().frame_info(existing_frame(cx, level)?).function),
        }
    }

    fn script(self, cx: Cx<'gc>) -> Result<'gc, (Value<'gc>, Proto<'gc>)> {
        let function = self.function(cx)?;
        let proto = cx.inspect().proto_of(function);
        Ok((function, proto.map_err(|_| errors::script_function_expected())?))
    }
}

/// A number cut toward zero. What no integer holds becomes one that is out of every range.
fn truncate(value: Value) -> Option<i64> {
    value
        .as_integer()
        .or_else(|| value.to_float().map(|it| if it.is_nan() { i64::MAX } else { it as i64 }))
}

fn whole_number(args: Args<'_>, index: usize) -> Result<'_, i64> {
    let value = args.at(index);
    truncate(value).ok_or_else(|| Fault::argument(index, errors::not_a_number(value.type_name())))
}

fn frame_at(cx: Cx<'_>, level: i64) -> Option<Frame<'_>> {
    cx.inspect().frames(cx.inspect().running_thread()).nth(level.try_into().ok()?)
}

pub fn existing_frame(cx: Cx<'_>, level: i64) -> Result<'_, Frame<'_>> {
    Ok(frame_at(cx, level).ok_or_else(errors::level_out_of_range)?)
}

fn constant<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, (Proto<'gc>, usize)> {
    let (target, index) = (Target::of(args)?, whole_number(args, 1)?);
    Ok((target.script(cx)?.1, from_one(index).ok_or_else(errors::constant_index_low)?))
}

fn shown_constant(value: Value) -> Value {
    if value.is_function() || value.as_table().is_some() { Value::NIL } else { value }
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

fn slots(cx: Cx<'_>, level: i64) -> Result<'_, Scope<Inspector<'_>>> {
    let frame = existing_frame(cx, level)?;
    cx.inspect().frame_info(frame).proto.map_err(|_| errors::script_function_expected())?;
    Ok(Scope::Slots(frame))
}

fn slot<'gc, T>(index: i64, access: impl FnOnce(usize) -> introspect::Result<T>) -> Result<'gc, T> {
    Ok(from_one(index).and_then(|index| access(index).ok()).ok_or_else(errors::no_such_slot)?)
}

fn instantiate<'gc>(cx: Cx<'gc>, proto: Proto<'gc>) -> Result<'gc, Value<'gc>> {
    cx.inspect().instantiate(proto).map_err(|_| Fault::out_of_memory())
}

fn values<'gc>(cx: Cx<'gc>, scope: Scope<Inspector<'gc>>) -> impl Iterator<Item = Value<'gc>> {
    cx.inspect().list(scope, 0..usize::MAX).into_iter().flatten().map(|entry| entry.value)
}

fn array<'gc>(cx: Cx<'gc>, items: impl Iterator<Item = Value<'gc>>) -> Result<'gc, Table<'gc>> {
    Table::from_items(cx, &items.collect::<Vec<_>>())
}
