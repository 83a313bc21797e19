//! The entries of the natives that the VM knows. Each gets the frame's link, base and number of
//! arguments, and leaves every call that it does not cover to [`run_native`].

use neyuki_gc::raw::Effort;

use super::super::call::{enter, return_values};
use super::super::stack::{FIXED_HEADER, position, stand_at};
use super::super::{Count, Handler, Link, Position, coroutine};
use super::*;
use crate::native::Intrinsic;
use crate::{Metamethod, Status};

pub(crate) fn native_entry(intrinsic: Intrinsic) -> Handler {
    /// The entry for a function of the arguments alone, which gives `None` where it does not apply.
    macro_rules! pure {
        ($function:ident) => {
            // SAFETY: this is a handler, so the module's contract holds.
            |link, base, cx, count| unsafe {
                match $function(cx, base.values(Count::unpack(count))) {
                    Some(result) => return_one(link, base, cx, result),
                    None => run_native(link, base, cx, count),
                }
            }
        };
    }
    match intrinsic {
        Intrinsic::Host => run_host_function,
        Intrinsic::ProtectedCall => protected_call::<1>,
        Intrinsic::HandledCall => protected_call::<2>,
        Intrinsic::Resume | Intrinsic::ResumeBound => resume,
        Intrinsic::Yield => suspend,
        Intrinsic::CloseThread => close_thread,
        Intrinsic::Collect => collect::<true>,
        Intrinsic::CollectStep => collect::<false>,
        Intrinsic::Pairs => start_walk::<false>,
        Intrinsic::Ipairs => start_walk::<true>,
        Intrinsic::Assert => assert,
        Intrinsic::Select => select,
        Intrinsic::Insert => insert,
        Intrinsic::Type => pure!(type_name),
        Intrinsic::SetMetatable => pure!(set_metatable),
        Intrinsic::Floor => pure!(floor),
        Intrinsic::Abs => pure!(abs),
        Intrinsic::Sqrt => pure!(sqrt),
        Intrinsic::Min => pure!(min),
        Intrinsic::Max => pure!(max),
        Intrinsic::Byte => pure!(byte),
        Intrinsic::Sub => pure!(substring),
        _ => run_native,
    }
}

unsafe fn run_host_function(link: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    stand_at(cx, Position::native(base, Count::unpack(count)));
    let step = super::super::host::call_host(cx);
    finish_native(link, cx, step, position(cx).base)
}

/// `OWN` arguments are `pcall`'s own: the function, and then the handler if there is one.
unsafe fn protected_call<const OWN: usize>(link: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    let passed =
        Count::unpack(count).checked_sub(OWN).filter(|_| OWN == 1 || base.get(1).is_function());
    let Some(passed) = passed else { return run_native(link, base, cx, count) };
    let callee = base.add(FIXED_HEADER);
    if callee.add(passed) > cx.machine.limit.get() {
        return grow_and_enter(Pc::native_entry(), base, cx, count);
    }
    protect(base, passed, OWN);
    enter(cx, callee, passed).run(cx)
}

/// Turns the arguments of the `pcall` at `base` into a frame [`FIXED_HEADER`] slots above.
#[inline(always)]
pub unsafe fn protect(base: Base, passed: usize, own: usize) {
    let (function, handler) = (base.get(0), if own == 1 { Value::NIL } else { base.get(1) });
    base.add(own).shift_up(passed, FIXED_HEADER - own);
    base.add(FIXED_HEADER).write_header(base, Link::Protected, handler.to_bits(), function);
}

#[inline(always)]
unsafe fn first(base: Base, count: Value) -> Option<Value> {
    (Count::unpack(count) > 0).then(|| base.get(0))
}

unsafe fn resume(link: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    match coroutine::resumable(cx, base, Count::unpack(count)) {
        Some((thread, skipped)) => {
            coroutine::resume(cx, base, Count::unpack(count), thread, skipped).run(cx)
        }
        None => run_native(link, base, cx, count),
    }
}

unsafe fn suspend(link: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    match cx.running_thread().is_yieldable(cx) {
        true => coroutine::suspend(cx, base, Count::unpack(count)).run(cx),
        false => run_native(link, base, cx, count),
    }
}

unsafe fn close_thread(link: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    let thread = first(base, count).and_then(Value::as_thread).filter(|_| coroutine::can_nest(cx));
    match thread.filter(|thread| !matches!(thread.status(), Status::Running | Status::Normal)) {
        Some(thread) => coroutine::close(cx, base, thread).run(cx),
        None => run_native(link, base, cx, count),
    }
}

unsafe fn collect<const IS_FULL: bool>(link: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    stand_at(cx, Position::native(base, 0));
    let has_ended = safepoint::collect(cx, if IS_FULL { Effort::Full } else { Effort::Advance });
    let base = position(cx).base;
    base.set(0, has_ended.into());
    run_native(link, base, cx, Count::pack(usize::from(!IS_FULL)))
}

unsafe fn start_walk<const BY_INDEX: bool>(link: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    let table = first(base, count)
        .and_then(Value::as_table)
        .filter(|it| BY_INDEX || it.lacks(Metamethod::Pairs));
    let (Some(table), Some(native)) = (table, base.function().as_native()) else {
        return run_native(link, base, cx, count);
    };
    base.results().set(0, native.bound(0));
    base.results().set(1, table.into());
    base.results().set(2, if BY_INDEX { 0.into() } else { Value::NIL });
    return_to_other(link, base, cx, Count::pack(3))
}

unsafe fn assert(link: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    match first(base, count).filter(|condition| condition.is_truthy()) {
        Some(_) => return_values(cx, base, base.values(Count::unpack(count))).run(cx),
        None => run_native(link, base, cx, count),
    }
}

unsafe fn select(link: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    match selected(base.values(Count::unpack(count))) {
        Some(Ok(rest)) => return_values(cx, base, rest).run(cx),
        Some(Err(count)) => return_one(link, base, cx, count),
        None => run_native(link, base, cx, count),
    }
}

/// The values that `select` gives for a positive index, or else their number for `"#"`.
#[inline(always)]
pub fn selected(arguments: &[Value]) -> Option<Result<&[Value], Value>> {
    match arguments.first()?.as_small_integer() {
        Some(index @ 1..) => arguments.get(index as usize..).map(Ok),
        _ if matches!(arguments[0].as_short_string()?.as_bytes(), [b'#']) => {
            Some(Err(Value::from(arguments.len() as u32 - 1)))
        }
        _ => None,
    }
}

unsafe fn insert(link: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    if let [table, value] = *base.values(Count::unpack(count))
        && let Some(table) = table.as_table().filter(|table| table.lacks(Metamethod::Len))
        && try_store_item(cx, table, table.raw_len() + 1, value, || ())
    {
        return return_to_other(link, base, cx, Count::pack(0));
    }
    run_native(link, base, cx, count)
}

#[inline(always)]
fn type_name(cx: Cx, arguments: &[Value]) -> Option<Value> {
    Some(cx.type_string(arguments.first()?.type_of()).into())
}

#[inline(always)]
fn set_metatable(cx: Cx, arguments: &[Value]) -> Option<Value> {
    let [object, value] = *arguments else { return None };
    let (table, metatable) = (object.as_table()?, value.as_table()?);
    let is_plain = table.metatable().is_none()
        && !table.is_guarded(cx, GUARDS, value)
        && !metatable.shape().may_have(Metamethod::Gc);
    // SAFETY: no barrier is due.
    is_plain.then(|| unsafe { table.store_metatable_unchecked(metatable) }).map(|()| object)
}

#[inline(always)]
fn floor(_: Cx, arguments: &[Value]) -> Option<Value> {
    let argument = *arguments.first()?;
    let Some(float) = argument.as_float() else {
        return argument.is_small_integer().then_some(argument);
    };
    // SAFETY: the float is finite and well within the range of `i64`.
    let whole: i64 = (float.abs() < 1e15).then(|| unsafe { float.to_int_unchecked() })?;
    Value::small_integer(whole - i64::from(whole as f64 > float))
}

#[inline(always)]
fn abs(_: Cx, arguments: &[Value]) -> Option<Value> {
    let argument = *arguments.first()?;
    let float = argument.as_float().map(|float| Value::computed_float(float.abs()));
    float.or_else(|| Value::small_integer(argument.as_small_integer()?.abs()))
}

#[inline(always)]
fn sqrt(_: Cx, arguments: &[Value]) -> Option<Value> {
    let argument = arguments.first()?.as_inline_number().filter(|argument| *argument >= 0.0)?;
    Some(Value::computed_float(argument.sqrt()))
}

/// The second of two numbers if it lies on `side` of the first, and otherwise the first.
#[inline(always)]
fn extreme(arguments: &[Value], side: std::cmp::Ordering) -> Option<Value> {
    let [first, second] = *arguments else { return None };
    let order = second.as_inline_number()?.partial_cmp(&first.as_inline_number()?)?;
    Some(if order == side { second } else { first })
}

#[inline(always)]
fn min(_: Cx, arguments: &[Value]) -> Option<Value> {
    extreme(arguments, std::cmp::Ordering::Less)
}

#[inline(always)]
fn max(_: Cx, arguments: &[Value]) -> Option<Value> {
    extreme(arguments, std::cmp::Ordering::Greater)
}

#[inline(always)]
fn byte_at(string: Value, position: Value) -> Option<u8> {
    string.as_string()?.get((position.unbiased() as usize).wrapping_sub(1)).copied()
}

#[inline(always)]
fn byte(_: Cx, arguments: &[Value]) -> Option<Value> {
    match *arguments {
        [string] => byte_at(string, 1.into()),
        [string, position] => byte_at(string, position),
        _ => None,
    }
    .map(Value::from)
}

#[inline(always)]
fn substring(cx: Cx, arguments: &[Value]) -> Option<Value> {
    match *arguments {
        [string, first, last] if first.is(last) => {
            Some(cx.byte_string(byte_at(string, first)?).into())
        }
        [string, first, last] => cut(cx, string, first, last),
        [string, first] => cut(cx, string, first, (-1).into()),
        _ => None,
    }
}

#[inline(never)]
fn cut(cx: Cx, string: Value, first: Value, last: Value) -> Option<Value> {
    cx.substring(string.as_string()?, first.as_small_integer()?, last.as_small_integer()?)
        .ok()
        .map(Value::from)
}
