//! Where the collector runs and the limits are looked at: before calls and backward jumps.

use neyuki_compiler::bytecode::Op;
use neyuki_gc::raw::Effort;

use super::stack::{position, stand_at};
use super::unwind::throw;
use super::{Base, Cx, Fault, Goto, Pc, Position, Result, call};
use crate::Stop;
use crate::introspect::{Event, Events};
use crate::native::Builtin;

/// Serves the countdown before the instruction at `pc`, which then runs from its start.
#[inline(never)]
pub(super) unsafe fn poll(cx: Cx, pc: Pc, base: Base) -> Goto {
    if cfg!(tail_calls) && cx.limits.is_stressed.get() {
        super::engine::check_tail_calls(cx);
    }
    // The instruction will take its step again.
    cx.collector.countdown.update(|left| left + 1);
    if cx.collector.is_step_due() && jumps_back(pc, base) {
        // Otherwise a loop that waits for a finalizer could keep the object in a stale register.
        base.clear_dead_registers(pc, base.proto().0.frame_size);
    }
    match check(cx, Position::script(cx, pc, base)) {
        Ok(at) if cx.collector.has_finalizable() && !cx.is_finalizing() => {
            call::interrupt(cx, at, cx.builtin(Builtin::Finalize).into(), &[])
        }
        Ok(at) if cx.must_park() => call::interrupt(cx, at, cx.parking_function(), &[]),
        Ok(at) => Goto::resume(cx, pc, at.base),
        Err(fault) => throw(cx, fault),
    }
}

/// Such a jump lies between statements, where the live registers are known.
unsafe fn jumps_back(pc: Pc, base: Base) -> bool {
    let proto = base.proto();
    matches!(proto.op_at(pc), Op::Jump { to } if to.0 as usize <= proto.index_of(pc))
}

/// Collects if that is due, and fails if the program must stop. The stack may move.
#[cold]
pub(super) unsafe fn check(cx: Cx, at: Position) -> Result<Position> {
    stand_at(cx, at);
    cx.tier.interrupt();
    cx.running_thread().curb_protected_calls(cx);
    if cx.collector.is_step_due() && cx.is_collector_running() {
        collect(cx, Effort::Paced);
    }
    if cx.collector.is_over_limit() {
        let was_refused = cx.collector.is_exhausted();
        collect(cx, Effort::Full);
        if cx.collector.is_over_limit() {
            return Err(Stop::MemoryLimit.into());
        } else if was_refused {
            return Err(Fault::out_of_memory());
        }
    }
    cx.check_limits()?;
    cx.heat_running(position(cx));
    if cx.must_park() {
        // Only `poll` can do that, so keep asking until it is reached.
        cx.collector.request_safepoint();
    }
    Ok(position(cx))
}

/// Collects at the thread's position, which may move. Returns whether a major cycle ended.
pub(super) unsafe fn collect(cx: Cx, effort: Effort) -> bool {
    cx.announce(Events::COLLECT, Event::Collecting);
    cx.machine.has_collected.set(true);
    cx.running_thread().shrink(cx);
    let has_ended = cx.collect(effort);
    cx.announce(Events::COLLECT, Event::Collect);
    has_ended
}
