//! Metatables, and access that ignores them.

use neyuki_messages::base;
use neyuki_vm::native::{Args, Fault, Result};
use neyuki_vm::{Cx, Dialect, Metamethod, Table, Value, native};

/// Returns the metatable of `v`, or the `__metatable` field of that if it has one.
///
/// ```nyk
/// local mt = {}
/// assert(getmetatable(setmetatable({}, mt)) == mt)
/// ```
#[native(intrinsic = GetMetatable, returns = "any")]
pub fn getmetatable<'gc>(cx: Cx<'gc>, dialect: Dialect, v: Value<'gc>) -> Option<Value<'gc>> {
    let metatable = cx.metatable(dialect, v)?;
    let mask = metatable.metamethod(cx, Metamethod::Metatable);
    Some(if mask.is_nil() { metatable.into() } else { mask })
}

/// Makes `mt` the metatable of `t`, or removes that if `mt` is nil, and returns `t`. A metatable
/// with a `__metatable` field cannot be replaced.
///
/// ```nyk
/// local t = setmetatable({}, { __index = { size = 3 } })
/// assert(t.size == 3)
/// ```
#[native(intrinsic = SetMetatable, returns = "table", raises(base::protected_metatable))]
pub fn setmetatable<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    t: Table<'gc>,
    mt: Option<Value<'gc>>,
) -> Result<'gc, Table<'gc>> {
    let is_lua = args.dialect().is_lua();
    if mt.map_or(is_lua && args.len() < 2, |mt| mt.as_table().is_none()) {
        return Err(args.mismatch(cx, 1, "mt", if is_lua { "nil or table" } else { "table" }));
    } else if t.metatable().is_some_and(|old| !old.metamethod(cx, Metamethod::Metatable).is_nil()) {
        return Err(base::protected_metatable().into());
    }
    t.set_metatable(cx, mt.and_then(Value::as_table)).map(|()| t)
}

/// Returns whether `a` equals `b`, without `__eq`.
///
/// ```nyk
/// assert(rawequal(1, 1.0) and not rawequal({}, {}))
/// ```
#[native(returns = "boolean")]
pub fn rawequal<'gc>(a: Value<'gc>, b: Value<'gc>) -> bool {
    a.raw_equals(b)
}

/// Returns `t[k]`, without `__index`.
///
/// ```nyk
/// assert(rawget(setmetatable({}, { __index = { size = 3 } }), "size") == nil)
/// ```
#[native(intrinsic = RawGet, returns = "any")]
pub fn rawget<'gc>(cx: Cx<'gc>, t: Table<'gc>, k: Value<'gc>) -> Value<'gc> {
    t.get(cx, k)
}

/// Stores `v` in `t[k]`, without `__newindex`, and returns `t`.
///
/// ```nyk
/// assert(rawset(setmetatable({}, { __newindex = error }), "size", 3).size == 3)
/// ```
#[native(returns = "table")]
pub fn rawset<'gc>(
    cx: Cx<'gc>,
    t: Table<'gc>,
    k: Value<'gc>,
    v: Value<'gc>,
) -> Result<'gc, Table<'gc>> {
    t.set(cx, k, v).map(|()| t).map_err(Fault::without_place)
}

/// Returns the length of a table, string or buffer, without `__len`.
///
/// ```nyk
/// assert(rawlen(setmetatable({ "a" }, { __len = error })) == 1)
/// ```
#[native(returns = "int")]
pub fn rawlen<'gc>(cx: Cx<'gc>, args: Args<'gc>, v: Option<Value<'gc>>) -> Result<'gc, usize> {
    v.and_then(Value::raw_len).ok_or_else(|| args.mismatch(cx, 0, "v", "table or string"))
}
