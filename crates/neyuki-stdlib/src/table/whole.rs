//! Neyuki's functions on a table as a whole. None of them runs a metamethod.

use neyuki_messages::{base, runtime};
use neyuki_vm::native::{Fault, Result};
use neyuki_vm::{Cx, Table, Value, native};

/// Returns the first index from `init` on whose item is raw-equal to `v`. Failing that, if `init`
/// is 1, returns the first other key that holds it, in the order of `keys`.
///
/// ```nyk
/// assert(table.find({ "a", "b" }, "b") == 2 and table.find({ size = 3 }, 3) == "size")
/// ```
#[native(returns = "any")]
pub fn find<'gc>(
    cx: Cx<'gc>,
    t: Table<'gc>,
    v: Value<'gc>,
    init: Option<i64>,
) -> Result<'gc, Value<'gc>> {
    let init = init.unwrap_or(1);
    if v.is_nil() {
        return Err(runtime::missing_value("v").into());
    }
    if let Some(index) = t.find_item(cx, init.clamp(1, u32::MAX.into()) as usize, v) {
        return Ok((index as u32).into());
    }
    let mut found = None;
    if init == 1 {
        t.visit_other_entries(cx, |key, value| {
            found = found.or(value.raw_equals(v).then_some(key));
        })?;
    }
    Ok(found.into())
}

/// Returns an array of the keys of `t`: 1 to `#t`, other numbers ascending, strings by their
/// bytes, and then the rest.
///
/// ```nyk
/// assert(table.concat(table.keys({ "first", b = 1, a = 2 })) == "1ab")
/// ```
#[native(returns = "table")]
pub fn keys<'gc>(cx: Cx<'gc>, t: Table<'gc>) -> Result<'gc, Table<'gc>> {
    collect(cx, t, |key, _| key)
}

/// Returns an array of the values of `t`, in the order of `keys`.
///
/// ```nyk
/// assert(table.concat(table.values({ b = 1, a = 2 })) == "21")
/// ```
#[native(returns = "table")]
pub fn values<'gc>(cx: Cx<'gc>, t: Table<'gc>) -> Result<'gc, Table<'gc>> {
    collect(cx, t, |_, value| value)
}

fn collect<'gc>(
    cx: Cx<'gc>,
    table: Table<'gc>,
    pick: impl Fn(Value<'gc>, Value<'gc>) -> Value<'gc>,
) -> Result<'gc, Table<'gc>> {
    let mut picked = Vec::new();
    cx.reserve(&mut picked, length(cx, table))?;
    for index in 1..=table.raw_len() as u32 {
        let item = table.get(cx, index);
        picked.extend((!item.is_nil()).then(|| pick(index.into(), item)));
    }
    table.visit_other_entries(cx, |key, value| picked.push(pick(key, value)))?;
    Table::from_items(cx, &picked)
}

/// Returns how many keys `t` has.
///
/// ```nyk
/// assert(table.length({ "a", size = 3 }) == 2)
/// ```
#[native(returns = "int")]
pub fn length<'gc>(cx: Cx<'gc>, t: Table<'gc>) -> usize {
    t.count_keys(cx)
}

/// Returns an array of `n` copies of `v`.
///
/// ```nyk
/// assert(table.concat(table.create(3, 0)) == "000")
/// ```
#[native(returns = "table", raises(base::negative))]
pub fn create<'gc>(cx: Cx<'gc>, n: i64, v: Option<Value<'gc>>) -> Result<'gc, Table<'gc>> {
    let count = usize::try_from(n).map_err(|_| Fault::argument(0, base::negative("n")))?;
    Table::filled(cx, count, v.into())
}

/// Returns a table with the keys, values and metatable of `t`, which is not frozen.
///
/// ```nyk
/// local original = { size = 3 }
/// table.clone(original).size = 4
/// assert(original.size == 3)
/// ```
#[native(returns = "table")]
pub fn clone<'gc>(cx: Cx<'gc>, t: Table<'gc>) -> Result<'gc, Table<'gc>> {
    t.shallow_copy(cx)
}

/// Removes every key of `t`, and keeps its metatable.
///
/// ```nyk
/// local t = { "a", size = 3 }
/// table.clear(t)
/// assert(next(t) == nil)
/// ```
#[native]
pub fn clear<'gc>(cx: Cx<'gc>, t: Table<'gc>) -> Result<'gc, ()> {
    t.clear(cx)
}

/// Makes every write to `t` raise, for good, and returns it. The tables in it stay as they are.
///
/// ```nyk
/// assert(not try(table.insert, table.freeze({}), 1))
/// ```
#[native(returns = "table")]
pub fn freeze<'gc>(t: Table<'gc>) -> Table<'gc> {
    t.freeze();
    t
}

/// Returns whether `t` is frozen.
///
/// ```nyk
/// assert(table.isfrozen(math) and not table.isfrozen({}))
/// ```
#[native(returns = "boolean")]
pub fn isfrozen<'gc>(t: Table<'gc>) -> bool {
    t.is_frozen()
}
