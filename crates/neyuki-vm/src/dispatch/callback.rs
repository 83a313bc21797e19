//! Natives that call a script again and again, as a sort calls its comparator.
//!
//! Such a native waits in the heap, as a continuation that its callee's frame holds, so whatever
//! runs the callee may give up at any point: the interpreter finds everything on the stack.

use super::call::{enter, results, return_values, take_step};
use super::handlers::arguments;
use super::stack::{FIXED_HEADER, stand_at};
use super::tier::layout::{LEAVE, MANY};
use super::{Base, Cx, Goto, Link, Position, Proto, Result, Value, tier};
use crate::native::resume_continuation;

type Step = Result<crate::native::Step<'static>>;

/// Goes on after the callback at `callee` has returned to its native.
#[inline(never)]
pub(super) unsafe fn resume(cx: Cx, callee: Base) -> Goto {
    let (base, continuation) = (callee.below(), callee.saved_value());
    if continuation.is_nil() {
        return return_values(cx, base, results(cx, callee));
    }
    let step = answer(cx, base, callee, results(cx, callee));
    match wanted_call(cx, &step) {
        Some((proto, _)) if proto.has_native_code() => {
            let last = tier::with_native_stack(cx, || serve(cx, base, callee, step));
            last.map_or_else(|| cx.machine.resume.get(), |step| take_step(cx, step))
        }
        Some((_, count)) => {
            write_header(cx, base, callee);
            callee.copy_from(cx.outgoing.few[1..].as_ptr().cast(), count);
            enter(cx, callee, count)
        }
        None => take_step(cx, step),
    }
}

/// From native code: makes the calls that the native at `base` asks for, from `step` on, in frames
/// at `callee`. Gives the first step that it cannot take, or `None` if native code must leave.
#[inline(never)]
pub(super) unsafe fn serve(cx: Cx, base: Base, callee: Base, mut step: Step) -> Option<Step> {
    // The code of a callee looks at the limit only once its frame is there.
    if callee > cx.machine.limit.get() {
        return Some(step);
    }
    while let Some((proto, count)) = wanted_call(cx, &step)
        && tier::try_tick(cx)
    {
        write_header(cx, base, callee);
        let arguments = Base(cx.outgoing.few[1..].as_ptr().cast_mut().cast());
        let results = match tier::call_with(cx, proto, callee, arguments, count) {
            LEAVE => return None,
            MANY => results(cx, callee),
            value => {
                callee.set(0, Value::from_bits(value));
                callee.values(1)
            }
        };
        step = answer(cx, base, callee, results);
    }
    Some(step)
}

/// The script function that `step` calls, and its number of arguments, if those are few.
#[inline(always)]
fn wanted_call(cx: Cx, step: &Step) -> Option<(Proto, usize)> {
    let count = step.as_ref().ok()?.request().few_arguments()?;
    Some((cx.outgoing.few[0].get().as_closure()?.proto(), count))
}

#[inline(always)]
unsafe fn write_header(cx: Cx, base: Base, callee: Base) {
    let (continuation, function) = (cx.continuation.get(), cx.outgoing.few[0].get());
    callee.write_header(base, Link::Continuation, continuation.to_bits(), function);
}

/// Gives the native at `base` the `results` of the callback at `callee`.
#[inline(always)]
unsafe fn answer(cx: Cx, base: Base, callee: Base, results: &'static [Value]) -> Step {
    let count = base.until(callee) - FIXED_HEADER;
    stand_at(cx, Position::native(base, count));
    resume_continuation(cx, callee.saved_value(), arguments(base, count), results)
}
