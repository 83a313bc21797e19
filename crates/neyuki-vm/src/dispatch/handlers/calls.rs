//! Calls and returns.

use super::super::call::{self, fail_call, land, replace_frame, results, take_step};
use super::super::execute::varargs;
use super::super::stack::{FIXED_HEADER, make_room, stand_at};
use super::super::{Count, Link, Position, Result, callback, pause, tick, trapped};
use super::*;
use crate::native::{Args, Step};

/// The frame that a call is about to start, and its number of arguments.
#[inline(always)]
unsafe fn callee<const OPEN: bool>(pc: Pc, base: Base, cx: Cx) -> (Base, usize) {
    let callee = base.add(pc.a() + 2);
    (callee, if OPEN { callee.until(cx.machine.top.get()) } else { pc.b() })
}

/// `x` is the id of the prototype, if that `IS_KNOWN`.
#[inline(always)]
pub unsafe fn call_closure<const OPEN: bool, const IS_KNOWN: bool>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let (callee, count) = callee::<OPEN>(pc, base, cx);
    let proto = callee.function().as_closure().map(|closure| closure.proto().0);
    let Some(proto) = proto.filter(|proto| !IS_KNOWN || proto.id == pc.x.get()) else {
        return miss(pc, base, cx, last);
    };
    if tick(cx) {
        return poll(pc, base, cx, last);
    } else if callee.add(proto.frame_size) > cx.machine.limit.get() {
        return general(pc, base, cx, last);
    }
    callee.set_link(pc);
    callee.fill_nil(count..proto.params);
    dispatch(proto.entry.get(), callee, cx, Count::pack(count))
}

/// `x` is the intrinsic.
#[inline(always)]
pub unsafe fn call_intrinsic<const OPEN: bool>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    match base.get(pc.a()).as_native() {
        Some(native) if native.0.intrinsic as u8 == pc.x.get() as u8 => {
            call_native::<OPEN>(pc, base, cx, native)
        }
        _ => miss(pc, base, cx, last),
    }
}

#[inline(always)]
unsafe fn call_native<const OPEN: bool>(
    pc: Pc,
    base: Base,
    cx: Cx,
    native: crate::Native<'static>,
) -> Exit {
    if tick(cx) {
        return poll(pc, base, cx, Value::NIL);
    }
    let (callee, count) = callee::<OPEN>(pc, base, cx);
    callee.set_link(pc);
    (native.0.entry)(pc, callee, cx, Count::pack(count))
}

pub unsafe fn call_any<const OPEN: bool>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let function = base.get(pc.a());
    match function.as_native() {
        Some(native) => call_native::<OPEN>(pc, base, cx, native),
        None if function.as_closure().is_some() => call_closure::<OPEN, false>(pc, base, cx, last),
        None => general(pc, base, cx, last),
    }
}

#[inline(always)]
unsafe fn own_frame<const VARIADIC: bool>(base: Base) -> Base {
    if VARIADIC { base.below() } else { base }
}

#[inline(always)]
pub unsafe fn tail_call<const OPEN: bool, const IS_KNOWN: bool, const VARIADIC: bool>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let ((callee, count), frame) = (callee::<OPEN>(pc, base, cx), own_frame::<VARIADIC>(base));
    let proto = callee.function().as_closure().map(|closure| closure.proto().0);
    let Some(proto) = proto.filter(|proto| !IS_KNOWN || proto.id == pc.x.get()) else {
        let is_expected = pc.form.get() == Form::Any;
        return if is_expected {
            call_any::<OPEN>(pc, base, cx, last)
        } else {
            miss(pc, base, cx, last)
        };
    };
    if tick(cx) {
        return poll(pc, base, cx, last);
    } else if frame.add(proto.frame_size) > cx.machine.limit.get() {
        return general(pc, base, cx, last);
    }
    replace_frame(frame, callee, count);
    frame.fill_nil(count..proto.params);
    dispatch(proto.entry.get(), frame, cx, Count::pack(count))
}

/// The entry of a function that has not run yet.
pub unsafe fn prepare_code(_: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    base.proto().prepare_code(cx, base.closure());
    dispatch(base.proto().0.entry.get(), base, cx, count)
}

/// The entry of a variadic function: its frame starts above the arguments, at the instruction `y`.
pub unsafe fn enter_variadic(pc: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    let proto = base.proto().0;
    let frame = base.add(Count::unpack(count).max(proto.params) + FIXED_HEADER);
    if frame.add(proto.frame_size) > cx.machine.limit.get() {
        return grow_and_enter(pc, base, cx, count);
    }
    frame.write_header(base, Link::Variadic, 0, base.function());
    frame.copy_from(base.0, proto.params);
    base.fill_nil(0..proto.params);
    dispatch(pc.target(), frame, cx, count)
}

/// Makes room for a frame above the arguments, and runs the entry `pc` again.
#[cold]
#[inline(never)]
pub(super) unsafe fn grow_and_enter(pc: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    #[inline(never)]
    unsafe fn grow(cx: Cx, pc: Pc, base: Base, count: Value) -> Goto {
        let proto = base.function().as_closure().map(|closure| closure.proto().0);
        let (params, frame_size) = proto.map_or((0, 0), |proto| (proto.params, proto.frame_size));
        match make_room(
            cx,
            Position::native(base, Count::unpack(count).max(params)),
            FIXED_HEADER + frame_size,
        ) {
            Ok(at) => Goto::with(cx, pc, at.base, count),
            Err(fault) => fail_call(cx, fault),
        }
    }
    grow(cx, pc, base, count).run(cx)
}

/// `b` is the number of parameters, and `c` that of the values wanted.
pub unsafe fn vararg<const OPEN: bool>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let (arguments, first) = (varargs(base, pc.b()), base.add(pc.a()));
    if OPEN {
        if first.add(arguments.len()) > cx.machine.limit.get() {
            return general(pc, base, cx, last);
        }
        first.copy_from(arguments.as_ptr(), arguments.len());
        cx.machine.top.set(first.add(arguments.len()));
    } else {
        first.copy_from(arguments.as_ptr(), arguments.len().min(pc.c()));
        first.fill_nil(arguments.len()..pc.c());
    }
    dispatch(pc.next(), base, cx, last)
}

/// Returns `value` from the frame at `base`, whose link is `link`.
#[inline(always)]
pub(super) unsafe fn return_one(link: Pc, base: Base, cx: Cx, value: Value) -> Exit {
    let results = base.results();
    results.set(0, value);
    if link.link() == Link::One {
        return dispatch(link.next(), results.sub(link.a()), cx, value);
    }
    return_to_other(link, base, cx, Count::pack(1))
}

/// Goes on after the frame at `base` has left its results in place of its function.
#[inline(never)]
pub(super) unsafe fn return_to_other(link: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    land(cx, link, base, Count::unpack(count)).run(cx)
}

#[inline(always)]
pub unsafe fn return_operand<A: Operand, const VARIADIC: bool>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let frame = own_frame::<VARIADIC>(base);
    return_one(frame.link(), frame, cx, A::get(pc, pc.b(), base, last))
}

pub unsafe fn return_list<const OPEN: bool, const VARIADIC: bool>(
    pc: Pc,
    base: Base,
    cx: Cx,
    _: Value,
) -> Exit {
    let (first, frame) = (base.add(pc.b()), own_frame::<VARIADIC>(base));
    let (link, count) =
        (frame.link(), if OPEN { first.until(cx.machine.top.get()) } else { pc.c() });
    if link.link() == Link::One {
        return return_one(link, frame, cx, if count == 0 { Value::NIL } else { first.get(0) });
    }
    frame.results().copy_from(first.0, count);
    land(cx, link, frame, count).run(cx)
}

/// The entry of any native, for calls that no instruction makes.
pub unsafe fn enter_native(pc: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    if trapped::watches_natives(cx) {
        return trapped::enter_native(cx, base, Count::unpack(count)).run(cx);
    }
    enter_unwatched_native(pc, base, cx, count)
}

#[inline(always)]
pub unsafe fn enter_unwatched_native(_: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    (base.function().as_native().unwrap_unchecked().0.entry)(base.link(), base, cx, count)
}

#[inline(always)]
pub unsafe fn arguments(base: Base, count: usize) -> Args<'static> {
    Args::of_frame(base.results().values(count + 2))
}

/// Runs the body of the native at `base`.
#[inline(never)]
pub(super) unsafe fn run_native(link: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    stand_at(cx, Position::native(base, Count::unpack(count)));
    let body = base.function().as_native().unwrap_unchecked().0.call;
    finish_native(link, cx, cx.time(|| body(cx, arguments(base, Count::unpack(count)))), base)
}

/// Goes on after the body of the native at `base` has given `step`.
#[inline(always)]
pub(super) unsafe fn finish_native(
    link: Pc,
    cx: Cx,
    step: Result<Step<'static>>,
    base: Base,
) -> Exit {
    // Taken apart here, so that nothing is left to drop after the jump.
    let goto = match step {
        Ok(step) if step.request().is_value() => {
            return return_one(link, base, cx, Value::from_bits(step.request().code));
        }
        Ok(step) if let Some(count @ 1..) = step.request().few_results() => {
            return return_few(link, base, cx, Count::pack(count));
        }
        Ok(step) => take_step(cx, Ok(step)),
        Err(fault) => take_step(cx, Err(fault)),
    };
    goto.run(cx)
}

/// Returns the few values that the native at `base` has given.
#[inline(never)]
unsafe fn return_few(link: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    base.results().copy_from(cx.outgoing.few.as_ptr().cast(), Count::unpack(count));
    land(cx, link, base, Count::unpack(count)).run(cx)
}

pub unsafe fn return_to_result(_: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    let value = results(cx, base).first().copied().unwrap_or_default();
    Dispatch::produce(base.saved_pc(), base.below(), cx, value)
}

pub unsafe fn return_to_protected(_: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    let (values, frame) = (results(cx, base), base.below());
    let link = frame.link();
    frame.results().set(0, Value::TRUE);
    frame.results().add(1).copy_from(values.as_ptr(), values.len());
    land(cx, link, frame, values.len() + 1).run(cx)
}

pub unsafe fn return_to_continuation(_: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    let countdown = cx.collector.countdown.get();
    let next = callback::resume(cx, base);
    // A native's loop of callbacks has no other way back to the driver.
    if cx.collector.countdown.get() > countdown { next.run_from_driver(cx) } else { next.run(cx) }
}

pub unsafe fn return_to_pause(_: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    pause::continue_pause(cx, base).run(cx)
}

pub unsafe fn return_to_host(link: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    cx.machine.resume.set(Goto { pc: link, base });
    Exit::Finished
}

pub unsafe fn return_to_link(link: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    call::return_to_link(cx, link, base).run(cx)
}
