//! Walking tables and argument lists.

use neyuki_messages::base;
use neyuki_vm::native::{Args, Fault, Rest, Result, Step};
use neyuki_vm::{Cx, Dialect, Metamethod, Native, Table, Value, native};

use crate::job::{nth, then, with_outcome};

/// Gives `pairs` and `ipairs` the iterators that they return.
pub fn bind_iterators<'gc>(cx: Cx<'gc>, dialect: Dialect, globals: Table<'gc>) {
    let next_index = Native::new(cx, &NEXT_INDEX, "", dialect).into();
    for (name, iterator) in [("pairs", globals.get_field(cx, "next")), ("ipairs", next_index)] {
        if let Some(function) = globals.get_field(cx, name).as_native() {
            function.set_bound(cx, 0, iterator);
        }
    }
}

/// Returns the key that follows `k` in `t` and its value, or nil after the last. With no `k` it
/// gives the first. The order is 1 to `#t`, other numbers, strings, booleans, and then the rest.
///
/// ```nyk
/// assert(next({ b = 1, a = 2 }) == "a" and next({}) == nil)
/// ```
#[native(intrinsic = NextSorted, returns = "(any, any)")]
pub fn next<'gc>(cx: Cx<'gc>, t: Table<'gc>, k: Option<Value<'gc>>) -> Result<'gc, Step<'gc>> {
    Ok(entry_or_nil(cx, t.next_sorted(cx, k.into())?))
}

/// Returns the key that follows `index` in `table` and its value, or nil after the last. With no
/// `index` it gives the first. The order is not specified.
///
/// ```lua
/// assert(next({ a = 1 }) == "a" and next({}) == nil)
/// ```
#[native(name = "next", intrinsic = Next, returns = "(any, any)")]
pub fn lua_next<'gc>(
    cx: Cx<'gc>,
    table: Table<'gc>,
    index: Option<Value<'gc>>,
) -> Result<'gc, Step<'gc>> {
    Ok(entry_or_nil(cx, table.next(cx, index.into()).map_err(Fault::without_place)?))
}

#[inline(always)]
fn entry_or_nil<'gc>(cx: Cx<'gc>, entry: Option<(Value<'gc>, Value<'gc>)>) -> Step<'gc> {
    entry.map_or(Step::value(Value::NIL), |(key, value)| cx.return_values([key, value]))
}

/// Returns what a `for` loop needs to visit every key and value of `t` in the order of `next`,
/// or the first three results of its `__pairs`.
///
/// ```nyk
/// local keys = ""
/// for key in pairs({ b = 1, a = 2 }) do keys ..= key end
/// assert(keys == "ab")
/// ```
#[native(intrinsic = Pairs, returns = "(function, any, any)")]
pub fn pairs<'gc>(cx: Cx<'gc>, args: Args<'gc>, t: Value<'gc>) -> Result<'gc, Step<'gc>> {
    let handler = cx.metamethod(args.dialect(), t, Metamethod::Pairs);
    if handler.is_nil() {
        return start_walk(cx, args, Value::NIL);
    }
    let first_three = then(|cx, _, results| Ok(cx.return_values((0..3).map(|n| nth(results, n)))));
    Ok(cx.call_then(handler, &[t], first_three))
}

/// Returns what a `for` loop needs to visit `t[1]`, `t[2]` and so on, up to the first nil.
///
/// ```nyk
/// local sum = 0
/// for index, item in ipairs({ 10, 20, nil, 40 }) do sum += index * item end
/// assert(sum == 50)
/// ```
#[native(intrinsic = Ipairs, returns = "(function, any, int)")]
pub fn ipairs<'gc>(cx: Cx<'gc>, args: Args<'gc>, _t: Value<'gc>) -> Result<'gc, Step<'gc>> {
    start_walk(cx, args, 0.into())
}

/// Lua leaves the complaint about a value that cannot be walked to the iterator.
fn start_walk<'gc>(cx: Cx<'gc>, args: Args<'gc>, control: Value<'gc>) -> Result<'gc, Step<'gc>> {
    if !args.dialect().is_lua() && args.at(0).as_userdata().is_none() {
        args.check::<Table>(cx, 0, "t")?;
    }
    Ok(cx.return_values([args.callee().bound(0), args.at(0), control]))
}

/// The iterator of `ipairs`.
#[native(name = "ipairs", intrinsic = NextIndex)]
fn next_index<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Step<'gc>> {
    let item = cx.index(args.dialect(), args.at(0), following_index(cx, args)?)?;
    with_outcome(cx, args, item, |cx, args, results| {
        let (index, item) = (following_index(cx, args)?, nth(results, 0));
        Ok(entry_or_nil(cx, (!item.is_nil()).then_some((index, item))))
    })
}

#[inline(always)]
fn following_index<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Value<'gc>> {
    Ok(cx.integer(args.check::<i64>(cx, 1, "i")?.wrapping_add(1)))
}

/// Returns the values from the `n`th on, counting from the end if `n` is negative. If `n` is
/// `"#"`, returns how many there are.
///
/// ```nyk
/// assert(select(-1, "a", "b") == "b" and select("#", nil, nil) == 2)
/// ```
#[native(intrinsic = Select, returns = "...any", raises(base::select_range))]
pub fn select<'gc>(
    cx: Cx<'gc>,
    n: Option<Value<'gc>>,
    values: Rest<'gc>,
) -> Result<'gc, Step<'gc>> {
    if n.and_then(Value::as_string).is_some_and(|text| text.starts_with(b"#")) {
        return Ok(Step::value(values.len() as u32));
    }
    let (n, count) = (values.args.check::<i64>(cx, 0, "n")?, values.len() as i64);
    let start = if n < 0 { count + n } else { (n - 1).min(count) };
    let start = usize::try_from(start).map_err(|_| Fault::argument(0, base::select_range()))?;
    Ok(cx.return_values(values[start..].iter().copied()))
}
