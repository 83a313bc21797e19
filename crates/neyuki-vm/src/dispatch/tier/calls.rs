//! The routines that may run natives or scripts. Each gives a status, and all frames are written
//! out before one is called.
#![allow(improper_ctypes_definitions, reason = "each type is one word")]

use super::super::call::{invoke, replace_frame, results, take_step};
use super::super::execute::execute;
use super::super::handlers::{arguments, protect, selected};
use super::super::stack::{FIXED_HEADER, stand_at};
use super::super::{Base, Count, Cx, Goto, Link, Pc, Position, Value, callback, coroutine};
use super::entry::{self, relay};
use super::layout::{LEAVE, MANY};
use crate::native::{self, Intrinsic, Step};

pub(super) fn leave(cx: Cx, goto: Goto) -> u64 {
    cx.machine.resume.set(goto);
    LEAVE
}

/// The [`NativeCode`](super::NativeCode) of a function that has none, or has no room for it.
pub(crate) unsafe extern "C" fn call_interpreted(
    base: *mut u64,
    cx: *const u8,
    count: i64,
    first: u64,
    second: u64,
    third: u64,
) -> u64 {
    let (base, cx) = (Base(base.cast()), crate::Cx(&*cx.cast()));
    for (register, argument) in [first, second, third].into_iter().enumerate().take(count as usize)
    {
        base.set(register, Value::from_bits(argument));
    }
    if base.proto().has_native_code() {
        // It has found no room, so calls are deep. A safepoint counts the protected ones.
        cx.collector.request_safepoint();
    }
    cx.warm(base.proto(), if cx.tier.is_eager.get() { u32::from(u8::MAX) } else { 1 });
    leave(cx, Goto::pending_call(cx, base, count as usize))
}

/// Makes the call whose function, link and arguments are in place at `base`. Gives a status.
pub(super) unsafe extern "C" fn call(cx: Cx, base: Base, count: usize) -> u64 {
    match (base.function().as_native(), base.function().as_closure()) {
        (Some(native), _) => match native.0.intrinsic {
            Intrinsic::ProtectedCall => protected_call(cx, base, count),
            Intrinsic::Select => match selected(base.values(count)) {
                Some(Ok(rest)) => give(cx, base, rest.as_ptr(), rest.len()),
                Some(Err(count)) => count.to_bits(),
                None => call_native(cx, base, count),
            },
            Intrinsic::Yield => suspend(cx, base, count),
            Intrinsic::Resume | Intrinsic::ResumeBound => resume(cx, base, count),
            intrinsic if intrinsic.is_control() => leave_to_native(cx, base, count),
            _ => call_native(cx, base, count),
        },
        (_, Some(closure)) => {
            entry::call(cx, closure.proto().0.native_code.get(), base, count as i64)
        }
        _ => {
            let (link, epoch, thread) = (base.link(), cx.tier.epoch.get(), cx.running_thread());
            let is_inside =
                |goto: Goto| cx.running_thread() == thread && goto.base >= base && goto.pc != link;
            let goto = relay(cx, epoch, invoke(cx, base, count), is_inside);
            status_of(
                cx,
                (link, base),
                goto,
                cx.running_thread() == thread && cx.tier.epoch.get() == epoch,
            )
        }
    }
}

fn leave_to_native(cx: Cx, base: Base, count: usize) -> u64 {
    leave(cx, Goto::with(cx, Pc::native_entry(), base, Count::pack(count)))
}

/// As [`call`], for `coroutine.yield`.
pub(super) unsafe extern "C" fn suspend(cx: Cx, base: Base, count: usize) -> u64 {
    match cx.running_thread().is_yieldable(cx) {
        true => leave(cx, coroutine::suspend(cx, base, count)),
        false => leave_to_native(cx, base, count),
    }
}

/// As [`call`], for `coroutine.resume` or a wrapped coroutine.
pub(super) unsafe extern "C" fn resume(cx: Cx, base: Base, count: usize) -> u64 {
    let Some((thread, skipped)) = coroutine::resumable(cx, base, count) else {
        return leave_to_native(cx, base, count);
    };
    let (link, epoch, resumer) = (base.link(), cx.tier.epoch.get(), cx.running_thread());
    let first = coroutine::resume(cx, base, count, thread, skipped);
    let goto = relay(cx, epoch, first, |_| cx.running_thread() == thread);
    status_of(
        cx,
        (link, base),
        goto,
        cx.running_thread() == resumer && cx.tier.epoch.get() == epoch,
    )
}

/// The status of the call with `link` at `base`, after which the VM has come to `goto`. Unless the
/// caller `is_intact` and that is where the call returns to, it must leave.
#[inline(always)]
unsafe fn status_of(cx: Cx, (link, base): (Pc, Base), goto: Goto, is_intact: bool) -> u64 {
    let landing = || Goto::after(link, base.sub(link.a() + 2));
    match is_intact.then(|| link.link()) {
        Some(Link::One) if goto == landing() => base.results().get(0).to_bits(),
        Some(Link::Fixed) if goto == landing() => give(cx, base, base.results().0, link.c()),
        Some(Link::Open) if goto == landing() => {
            give(cx, base, base.results().0, results(cx, base).len())
        }
        Some(_) if goto == (Goto { pc: link, base }) => MANY,
        _ => leave(cx, goto),
    }
}

/// As [`call`], for `pcall`.
unsafe fn protected_call(cx: Cx, base: Base, count: usize) -> u64 {
    let callee = base.add(FIXED_HEADER);
    if count == 0
        || callee.add(count) > cx.machine.limit.get()
        || entry::native_stack_address() < cx.tier.stack_floor.get()
    {
        return leave(cx, Goto::pending_call(cx, base, count));
    }
    protect(base, count - 1, 1);
    let status = call(cx, callee, count - 1);
    if status == LEAVE {
        return status;
    }
    base.results().set(0, Value::TRUE);
    take(cx, callee, status, base.results().add(1), -1);
    MANY
}

/// As [`call`], for a native that is no control intrinsic.
pub(super) unsafe extern "C" fn call_native(cx: Cx, base: Base, count: usize) -> u64 {
    stand_at(cx, Position::native(base, count));
    let epoch = cx.tier.epoch.get();
    let body = base.function().as_native().unwrap_unchecked().0.call;
    let step = cx.time(|| body(cx, arguments(base, count)));
    match step {
        Ok(step) if step.request().is_value() && cx.tier.epoch.get() == epoch => {
            step.request().code
        }
        Ok(step) if step.request().is_call() => {
            let last = callback::serve(cx, base, base.add(count + FIXED_HEADER), Ok(step));
            last.map_or(LEAVE, |step| conclude(cx, base, epoch, step))
        }
        step => conclude(cx, base, epoch, step),
    }
}

/// Takes the last step of the native at `base`, which was called in `epoch`. Gives a status.
#[inline(always)]
unsafe fn conclude(
    cx: Cx,
    base: Base,
    epoch: u64,
    step: native::Result<'static, Step<'static>>,
) -> u64 {
    if let Ok(request) = step.as_ref().map(|step| step.request())
        && cx.tier.epoch.get() == epoch
    {
        if let Some(count) = request.few_results() {
            return give(cx, base, cx.outgoing.few.as_ptr().cast(), count);
        } else if request.is_value() {
            return request.code;
        }
        let values = &*cx.outgoing.of(request);
        if !request.is_call() && base.add(values.len()) <= cx.machine.limit.get() {
            return give(cx, base, values.as_ptr(), values.len());
        }
    }
    leave(cx, take_step(cx, step))
}

/// Calls the closure of the call at `callee` in place of the frame at `frame`. Gives a status.
pub(super) unsafe extern "C" fn tail_call(cx: Cx, frame: Base, callee: Base, count: usize) -> u64 {
    replace_frame(frame, callee, count);
    call(cx, frame, count)
}

/// Returns the `count` values at `first` from the frame at `base`. Gives a status.
pub(super) unsafe extern "C" fn give(cx: Cx, base: Base, first: *const Value, count: usize) -> u64 {
    if count == 1 {
        return (*first).to_bits();
    }
    base.results().copy_from(first, count);
    cx.machine.top.set(base.results().add(count));
    MANY
}

/// Puts the results of the frame at `base`, which returned `status`, at `first`: `wanted` of them,
/// or an open list if that is negative.
pub(super) unsafe extern "C" fn take(
    cx: Cx,
    base: Base,
    status: u64,
    first: Base,
    wanted: i64,
) -> u64 {
    let lone = [Value::from_bits(status)];
    place(cx, if status == MANY { results(cx, base) } else { &lone }, first, wanted)
}

#[inline(always)]
unsafe fn place(cx: Cx, values: &[Value], first: Base, wanted: i64) -> u64 {
    let count = usize::try_from(wanted).unwrap_or(values.len());
    first.copy_from(values.as_ptr(), values.len().min(count));
    first.fill_nil(values.len()..count);
    cx.machine.top.set(first.add(count));
    0
}

/// Interprets the instruction at `pc`. Gives 0 if the next one follows, 1 if it jumps, or `LEAVE`.
pub(super) unsafe extern "C" fn step(cx: Cx, pc: Pc, base: Base) -> u64 {
    let (epoch, proto) = (cx.tier.epoch.get(), base.proto());
    let target = proto.op_at(pc).jump_target().map(|target| proto.target(target));
    let thread = cx.running_thread();
    let is_inside = |goto: Goto| cx.running_thread() == thread && goto.base > base;
    match relay(cx, epoch, execute(cx, pc, base), is_inside) {
        goto if goto.base != base || cx.tier.epoch.get() != epoch => leave(cx, goto),
        goto if goto.pc == pc.next() => 0,
        // The interpreter has counted a jump that it steers.
        goto if Some(goto.pc) == target && !proto.is_steered(proto.index_of(pc)) => 1,
        goto => leave(cx, goto),
    }
}
