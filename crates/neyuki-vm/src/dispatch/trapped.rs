//! The handlers of trapped instructions, and the calls of natives that someone watches.

use neyuki_compiler::bytecode::Target;

use super::call::{push_frame, results, return_values};
use super::execute::{Operands, execute};
use super::feedback::observe_steered;
use super::handlers::{general, poll};
use super::iteration::{CURSOR, ITERATOR, VARIABLES};
use super::pause::{listeners, pause};
use super::stack::{FIXED_HEADER, make_room, stand_at};
use super::traps::Trap;
use super::unwind::throw;
use super::{Base, Count, Cx, Exit, Form, Goto, Link, Pc, Position, Value, tick};
use crate::introspect::{Events, Occasion};
use crate::native::Builtin;

/// The trap of an instruction that has one.
#[inline(always)]
pub(super) unsafe fn trap_at(pc: Pc, base: Base) -> &'static Trap {
    let proto = base.proto();
    let code = proto.0.value().code.get().unwrap_unchecked();
    code.traps.get().unwrap_unchecked().get_unchecked(code.index_of(pc))
}

/// Counts the `HITS`, `CHARGES` the block to the count hooks, and stops for what `FIRES`.
pub(super) unsafe fn trap<const HITS: bool, const CHARGES: bool, const FIRES: bool>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let trap = trap_at(pc, base);
    if is_due::<HITS, CHARGES, FIRES>(cx, trap, trap.events) {
        return stop(pc, base, cx, last);
    }
    trap.next.get()(pc, base, cx, last)
}

#[inline(always)]
fn is_due<const HITS: bool, const CHARGES: bool, const FIRES: bool>(
    cx: Cx,
    trap: &Trap,
    events: Events,
) -> bool {
    let watch = &cx.running_thread().0.value().watch;
    if HITS {
        trap.hits.update(|hits| hits + 1);
    }
    if watch.is_paused() {
        return false;
    }
    let is_spent = CHARGES && {
        let budgets = [&cx.probes.shared.budget, &watch.own.budget];
        budgets.iter().for_each(|budget| budget.update(|left| left - i64::from(trap.cost)));
        budgets[0].get().min(budgets[1].get()) <= 0
    };
    let listening = cx.probes.listening.get() | watch.listening.get();
    is_spent || FIRES && listening.intersects(events - Events::COUNT)
}

#[inline(never)]
unsafe fn stop(pc: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    stop_for(cx, pc, base, trap_at(pc, base).events).run(cx)
}

#[inline(never)]
unsafe fn stop_for(cx: Cx, pc: Pc, base: Base, events: Events) -> Goto {
    let (trap, budget) = (trap_at(pc, base), &cx.probes.shared.budget);
    if budget.get() <= 0 && !listeners(cx).intersects(Events::COUNT & Events::FOR_SHARED_HOOK) {
        // A hook that was charged for the coroutines it resumes might never catch up.
        budget.update(|left| left + i64::from(trap.cost));
    }
    let at = Position::with_list(cx, pc, base, trap.has_open_list);
    pause(cx, at, events, Occasion::Instruction)
}

/// Runs the instruction that [`Goto::resume`] has left in the machine, without its events.
pub(super) unsafe fn pass_trap(_: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let pc = cx.machine.trapped.get();
    trap_at(pc, base).next.get()(pc, base, cx, last)
}

/// Runs a jump by the general path, which ends in [`jump`].
pub(super) unsafe fn steer(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    if trap_at(pc, base).jumps_back && tick(cx) {
        return poll(pc, base, cx, last);
    }
    #[inline(never)]
    unsafe fn run(cx: Cx, pc: Pc, base: Base) -> Goto {
        observe_steered(Operands::new(cx, pc, base));
        execute(cx, pc, base)
    }
    run(cx, pc, base).run(cx)
}

/// Takes a jump in a function that has traps.
#[inline(never)]
pub(super) unsafe fn jump(Operands { cx, pc, base, proto }: Operands, to: Target) -> Goto {
    let (source, target) = (trap_at(pc, base), proto.target(to));
    if !source.is_steered() {
        return Goto { pc: target, base };
    }
    source.jumps.update(|jumps| jumps + 1);
    match is_due::<true, true, true>(cx, trap_at(target, base), source.events_after_jump) {
        true => stop_for(cx, target, base, source.events_after_jump),
        false => Goto::resume(cx, target, base),
    }
}

/// Whether the calls of natives are to be reported just now.
#[inline(always)]
pub(super) fn watches_natives(cx: Cx) -> bool {
    cx.probes.trapped.get().intersects(Events::NATIVES) && listeners(cx).intersects(Events::NATIVES)
}

/// Sends the call of a native by the general path, which ends in [`enter_native`].
pub(super) unsafe fn watch_call(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    if pc.form.get() != Form::Unseen
        && base.get(pc.a()).as_native().is_some()
        && watches_natives(cx)
    {
        return general(pc, base, cx, last);
    }
    trap_at(pc, base).own.get()(pc, base, cx, last)
}

/// As [`watch_call`]. A loop that has walked its table with a cursor calls its iterator from now on.
pub(super) unsafe fn watch_iterator(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let state = base.add(pc.a()).sub(VARIABLES);
    if pc.form.get() != Form::Unseen
        && state.get(ITERATOR).as_native().is_some()
        && watches_natives(cx)
    {
        state.set(CURSOR, Value::NIL);
        return general(pc, base, cx, last);
    }
    trap_at(pc, base).own.get()(pc, base, cx, last)
}

/// Whether the native at the running thread's position has events that are still to come.
unsafe fn is_reported(cx: Cx, base: Base) -> bool {
    let is_own = base.function().as_native().is_some_and(|it| it.library() != Builtin::LIBRARY);
    let script = || cx.running_thread().frames().find_map(|frame| frame.closure());
    is_own
        && base.link() != Link::Variadic.pc()
        && !script().is_some_and(|script| script.proto().is_sealed())
}

/// Reports the call of the native at `base`, unless that has been done or must not be.
#[inline(never)]
pub(super) unsafe fn enter_native(cx: Cx, base: Base, count: usize) -> Goto {
    let at = Position::native(base, count);
    stand_at(cx, at);
    match is_reported(cx, base) {
        true => pause(cx, at, Events::NATIVE_CALL, Occasion::NativeCall),
        false => Goto::with(cx, Pc::unwatched_native_entry(), base, Count::pack(count)),
    }
}

/// Runs the native at `at` in a second frame, as a variadic function runs above its arguments. It
/// can then return in any of its ways, and still comes by [`leave_native`].
pub(super) unsafe fn run_native(cx: Cx, at: Position) -> Goto {
    let count = at.base.until(at.top);
    let frame = make_room(cx, at, FIXED_HEADER + count)
        .and_then(|at| push_frame(cx, at, Link::Variadic, 0, at.base.function(), &[]));
    match frame {
        Ok(frame) => {
            frame.copy_from(frame.below().0, count);
            Goto::with(cx, Pc::unwatched_native_entry(), frame, Count::pack(count))
        }
        Err(fault) => throw(cx, fault),
    }
}

/// Reports that the second frame of a native, at `base`, has returned.
pub(super) unsafe fn leave_native(cx: Cx, base: Base) -> Goto {
    let (values, frame) = (results(cx, base), base.below());
    frame.copy_from(values.as_ptr(), values.len());
    pause(cx, Position::native(frame, values.len()), Events::NATIVE_RETURN, Occasion::NativeReturn)
}

/// Returns nothing from the native at `base`, which may be the one that has just set a hook.
#[inline(never)]
pub(super) unsafe fn return_nothing(cx: Cx, base: Base) -> Goto {
    match is_reported(cx, base) {
        true => pause(cx, Position::native(base, 0), Events::NATIVE_RETURN, Occasion::NativeReturn),
        false => return_values(cx, base, &[]),
    }
}
