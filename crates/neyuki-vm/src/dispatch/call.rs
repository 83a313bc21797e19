//! Calls and returns, in their general forms.

use neyuki_messages::runtime;

use super::execute::{self, Operands, called_frame};
use super::feedback::{Seen, note_callable, note_overload};
use super::stack::{FIXED_HEADER, make_room, position, stand_at};
use super::unwind::{self, throw, throw_at};
use super::{
    Base, Count, Cx, Fault, Goto, Link, Pc, Position, Result, Value, coroutine, safepoint, tick,
    trapped,
};
use crate::limits::MAX_VALUES;
use crate::native::{FaultKind, Request, Step};
use crate::runtime::MAX_CHAIN;
use crate::{MetaCall, Metamethod};

/// Starts the call whose function, link and `count` arguments are in place at `base`.
#[inline(never)]
pub(super) unsafe fn invoke(cx: Cx, base: Base, count: usize) -> Goto {
    start(cx, Position::native(base, count)).unwrap_or_else(|fault| fail_call(cx, fault))
}

#[inline(always)]
unsafe fn start(cx: Cx, mut at: Position) -> Result<Goto> {
    if tick(cx) {
        at = safepoint::check(cx, at)?;
    }
    at = resolve(cx, at)?;
    let count = at.base.until(at.top);
    let Some(closure) = at.base.function().as_closure() else {
        let base = make_room(cx, at, 0)?.base;
        return Ok(Goto::with(cx, Pc::native_entry(), base, Count::pack(count)));
    };
    let proto = closure.proto().0;
    let base = make_room(cx, at, proto.frame_size.saturating_sub(count))?.base;
    base.fill_nil(count..proto.params);
    Ok(Goto::with(cx, proto.entry.get(), base, Count::pack(count)))
}

/// Raises an error for the call at the thread's position, which has not started and so is no level.
#[cold]
pub(super) unsafe fn fail_call(cx: Cx, fault: Fault) -> Goto {
    position(cx).base.results().set(0, Value::NIL);
    throw(cx, fault)
}

/// Follows `__call` until the frame's function is one.
#[inline(always)]
unsafe fn resolve(cx: Cx, at: Position) -> Result<Position> {
    if at.base.function().is_function() { Ok(at) } else { resolve_object(cx, at) }
}

#[cold]
unsafe fn resolve_object(cx: Cx, mut at: Position) -> Result<Position> {
    stand_at(cx, at);
    note_callable(cx, at.base);
    let dialect =
        cx.running_thread().frames().next().map(|frame| frame.dialect()).unwrap_or_default();
    for _ in 0..MAX_CHAIN {
        let object = at.base.function();
        let handler = cx.metamethod(dialect, object, Metamethod::Call);
        if handler.is_nil() {
            return Err(Fault::new(FaultKind::NotCallable(object)));
        }
        at = make_room(cx, at, 1)?;
        at.base.shift_up(at.base.until(at.top), 1);
        at.base.set(0, object);
        at.base.results().set(0, handler);
        at.top = at.top.add(1);
        if handler.is_function() {
            return Ok(at);
        }
    }
    Err(runtime::call_loop().into())
}

/// Calls a metamethod for the instruction at `pc`, in a frame above that one's registers.
#[inline(always)]
pub(super) unsafe fn call_metamethod(
    cx: Cx,
    pc: Pc,
    base: Base,
    link: Link,
    call: &MetaCall<'static>,
    detail: u64,
) -> Goto {
    if pc.note.get() & Seen::OVERLOADED == 0 {
        note_overload(cx, pc, base, call);
    }
    let callee = base.add(base.proto().0.frame_size + FIXED_HEADER);
    callee.write_header(base, link, pc.to_bits(), call.function);
    callee.set_detail(detail);
    callee.copy_from(call.arguments().as_ptr(), call.arguments().len());
    enter(cx, callee, call.arguments().len())
}

/// As [`invoke`], with the usual case inline.
#[inline(always)]
pub(super) unsafe fn enter(cx: Cx, base: Base, count: usize) -> Goto {
    match base.function().as_closure().map(|closure| closure.proto().0) {
        Some(proto)
            if base.add(proto.frame_size.max(count)) <= cx.machine.limit.get() && !tick(cx) =>
        {
            base.fill_nil(count..proto.params);
            Goto::with(cx, proto.entry.get(), base, Count::pack(count))
        }
        _ => invoke(cx, base, count),
    }
}

/// Calls `function` in a new frame on top of `at`.
pub(super) unsafe fn call_above(
    cx: Cx,
    at: Position,
    link: Link,
    saved: u64,
    function: Value,
    arguments: &[Value],
) -> Goto {
    match push_frame(cx, at, link, saved, function, arguments) {
        Ok(base) => enter(cx, base, arguments.len()),
        Err(fault) => throw(cx, fault),
    }
}

/// `arguments` must not lie on the stack.
#[inline(always)]
pub(super) unsafe fn push_frame(
    cx: Cx,
    at: Position,
    link: Link,
    saved: u64,
    function: Value,
    arguments: &[Value],
) -> Result<Base> {
    let at = make_room(cx, at, FIXED_HEADER + arguments.len())?;
    let callee = at.top.add(FIXED_HEADER);
    callee.write_header(at.base, link, saved, function);
    callee.copy_from(arguments.as_ptr(), arguments.len());
    Ok(callee)
}

/// Calls `function` before the instruction at `at`, which then runs as if nothing had happened.
pub(super) unsafe fn interrupt(cx: Cx, at: Position, function: Value, arguments: &[Value]) -> Goto {
    let open_list = if (at.base..=at.top).contains(&cx.machine.top.get()) {
        at.base.until(cx.machine.top.get())
    } else {
        0
    };
    let saved = at.pc.map_or(0, Pc::to_bits);
    match push_frame(cx, at, Link::Interrupt, saved, function, arguments) {
        Ok(base) => {
            base.set_detail(open_list as u64);
            enter(cx, base, arguments.len())
        }
        Err(fault) => throw(cx, fault),
    }
}

pub(super) unsafe fn tail_call(cx: Cx, pc: Pc, base: Base, count: usize) -> Goto {
    let callee = base.add(pc.a() + 2);
    callee.set_link(pc);
    let at = match resolve(cx, Position::native(callee, count)) {
        Ok(at) => at,
        Err(fault) => return fail_call(cx, fault),
    };
    let count = at.base.until(at.top);
    if at.base.function().as_closure().is_none() {
        return invoke(cx, at.base, count);
    }
    let frame = called_frame(at.base.sub(pc.a() + 2));
    replace_frame(frame, at.base, count);
    invoke(cx, frame, count)
}

/// Moves the function and arguments of the call at `callee` down into `frame`.
#[inline(always)]
pub(super) unsafe fn replace_frame(frame: Base, callee: Base, count: usize) {
    frame.results().set(0, callee.function());
    frame.mark_tail_call();
    frame.copy_from(callee.0, count);
}

/// Returns from the frame at `base`, which has room for `values`. They may lie in the frame.
#[inline(always)]
pub(super) unsafe fn return_values(cx: Cx, base: Base, values: &[Value]) -> Goto {
    let link = base.link();
    base.results().copy_from(values.as_ptr(), values.len());
    land(cx, link, base, values.len())
}

/// Goes on after the frame at `base` has left `count` results in place of its function.
#[inline(always)]
pub(super) unsafe fn land(cx: Cx, link: Pc, base: Base, count: usize) -> Goto {
    let results = base.results();
    match link.link() {
        Link::One => results.fill_nil(count..1),
        Link::Fixed => results.fill_nil(count..link.c()),
        Link::Open => cx.machine.top.set(results.add(count)),
        _ => {
            cx.machine.top.set(results.add(count));
            return Goto { pc: link, base };
        }
    }
    Goto::with(cx, link.next(), results.sub(link.a()), results.get(0))
}

/// The results that the frame at `base`, which has a fixed link, has returned.
#[inline(always)]
pub(super) unsafe fn results(cx: Cx, base: Base) -> &'static [Value] {
    base.results().values(base.results().until(cx.machine.top.get()))
}

/// Does what the native at the thread's position has asked for.
#[inline(never)]
pub(super) unsafe fn take_step(cx: Cx, step: Result<Step<'static>>) -> Goto {
    let at = position(cx);
    let request = match step {
        Ok(step) => step.request(),
        Err(fault) => return throw(cx, fault),
    };
    if request.is_value() {
        return return_values(cx, at.base, &[Value::from_bits(request.code)]);
    }
    let outgoing = &*cx.outgoing.of(request);
    match request.code {
        Request::NOTHING if trapped::watches_natives(cx) => trapped::return_nothing(cx, at.base),
        _ if outgoing.len() > MAX_VALUES => throw(cx, runtime::stack_overflow().into()),
        _ if !request.is_call() => match make_room(cx, at, outgoing.len()) {
            Ok(at) => return_values(cx, at.base, outgoing),
            Err(fault) => throw(cx, fault),
        },
        _ => {
            let (function, arguments) = outgoing.split_first().unwrap_or((&Value::NIL, &[]));
            call_above(
                cx,
                at,
                Link::Continuation,
                cx.continuation.get().to_bits(),
                *function,
                arguments,
            )
        }
    }
}

/// Goes on after a frame with one of the rarer fixed links has returned.
#[inline(never)]
pub(super) unsafe fn return_to_link(cx: Cx, link: Pc, base: Base) -> Goto {
    let first = results(cx, base).first().copied().unwrap_or_default();
    match link.link() {
        Link::Result => Goto::result(cx, base.saved_pc(), base.below(), first),
        Link::Metamethod => {
            let at = Operands::new(cx, base.saved_pc(), base.below());
            let finished = execute::finish(at, at.proto.op_at(at.pc), first, base.detail());
            finished.unwrap_or_else(|fault| throw_at(cx, at.pc, at.base, fault))
        }
        Link::Interrupt => {
            cx.machine.top.set(base.below().add(base.detail() as usize));
            Goto::resume(cx, base.saved_pc(), base.below())
        }
        Link::Handler => unwind::finish_handler(cx, base, first),
        Link::Unwinding => unwind::continue_unwinding(cx, base),
        Link::Variadic => trapped::leave_native(cx, base),
        Link::Coroutine => coroutine::finish(cx, base),
        other => unreachable!("nothing returns through {other:?}"),
    }
}
