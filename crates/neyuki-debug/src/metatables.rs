//! Metatables without their guards, and the values attached to userdata.

use neyuki_messages::{debug as errors, runtime};
use neyuki_vm::introspect::{Introspect, Scope};
use neyuki_vm::native::{Args, Fault, Result, Step};
use neyuki_vm::{Cx, Dialect, UserData, Value, native};

use crate::arguments::from_one;
use crate::upvalues::is_token;

/// Returns the metatable of any value, ignoring any `__metatable` field.
///
/// ```nyk
/// local guarded = setmetatable({}, { __metatable = "locked" })
/// assert(debug.getmetatable(guarded).__metatable == "locked")
/// ```
#[native(returns = "table?")]
pub fn getmetatable<'gc>(cx: Cx<'gc>, dialect: Dialect, value: Value<'gc>) -> Option<Value<'gc>> {
    cx.inspect().get(Scope::Metatable(value, dialect), 0).ok().map(|entry| entry.value)
}

/// Sets the metatable of `value`, ignoring any `__metatable` field, and returns `value`. Tables
/// and userdata have their own metatable, and the values of any other type share one.
///
/// ```nyk
/// local guarded = setmetatable({}, { __metatable = "locked" })
/// assert(getmetatable(debug.setmetatable(guarded, nil)) == nil)
/// ```
#[native(returns = "any", raises(debug::bad_metatable))]
pub fn setmetatable<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    value: Option<Value<'gc>>,
    mt: Option<Value<'gc>>,
) -> Result<'gc, Value<'gc>> {
    let (value, dialect) = (value.unwrap_or_default(), args.dialect());
    if mt.is_some_and(|mt| mt.as_table().is_none()) || dialect.is_lua() && args.len() < 2 {
        let kind = mt.map_or("no value", Value::type_name);
        return Err(Fault::argument(1, errors::bad_metatable(kind)));
    }
    let stored = cx.inspect().set(Scope::Metatable(value, dialect), 0, mt.into());
    Ok(stored.map(|()| value).map_err(|_| runtime::frozen_table())?)
}

/// Returns the `n`th value attached to the userdata `u`, and `true`; or `nil` if it has no such
/// value. A userdata has one, and `n` is 1 unless given.
///
/// ```lua
/// assert(debug.getuservalue({}) == nil)
/// ```
#[native(returns = "(any, boolean?)")]
pub fn getuservalue<'gc>(cx: Cx<'gc>, u: Option<Value<'gc>>, n: Option<i64>) -> Step<'gc> {
    let found =
        from_one(n.unwrap_or(1)).and_then(|n| cx.inspect().get(Scope::UserValues(u?), n).ok());
    found.map_or(Step::value(Value::NIL), |entry| cx.return_values([entry.value, Value::TRUE]))
}

/// Makes `value` the `n`th value attached to `udata` and returns `udata`, or `nil` if it has no
/// such value.
///
/// ```lua
/// assert(not pcall(debug.setuservalue, {}, "only userdata has one"))
/// ```
#[native(returns = "userdata?")]
pub fn setuservalue<'gc>(
    cx: Cx<'gc>,
    udata: UserData<'gc>,
    value: Value<'gc>,
    n: Option<i64>,
) -> Result<'gc, Option<UserData<'gc>>> {
    if is_token(udata) {
        let problem =
            runtime::wrong_argument("udata", "a userdata", "", "userdata", "light userdata");
        return Err(Fault::argument(0, problem));
    }
    let index = from_one(n.unwrap_or(1));
    Ok(index
        .and_then(|n| cx.inspect().set(Scope::UserValues(udata.into()), n, value).ok())
        .and(Some(udata)))
}
