//! Delivers the events of a frame that stands still: to the observers, then to the hook that all
//! threads share, then to the thread's own.
//!
//! A hook or an evaluation runs in a frame above, and returns to [`continue_pause`]. The progress
//! is kept in the thread, which has no further events meanwhile and cannot yield.

use super::call::{enter, push_frame, results, return_values};
use super::stack::{FIXED_HEADER, position, stand_at};
use super::unwind::{self, throw};
use super::{Base, Cx, Fault, Goto, Link, Pc, Position, Value, trapped};
use crate::introspect::{Evaluation, Event, Events, Inspector, Occasion, Resume, Watch};
use crate::native::Builtin;

#[inline(always)]
fn watch(cx: Cx) -> &'static Watch<'static> {
    &cx.running_thread().0.value().watch
}

/// The deliveries that would be made if the running thread had their events now.
#[inline(always)]
pub(super) fn listeners(cx: Cx) -> Events {
    if watch(cx).is_paused() { Events::empty() } else { audience(cx) }
}

#[inline(always)]
fn audience(cx: Cx) -> Events {
    let (shared, own) = (cx.probes.listening.get(), watch(cx).listening.get());
    let resumer = |thread: &super::Thread| thread.0.resumer.get();
    let mut resumers = std::iter::successors(resumer(&cx.running_thread()), resumer);
    match () {
        _ if cx.is_finalizing() => Events::empty(),
        _ if shared.is_empty() || resumers.any(|thread| thread.0.watch.is_paused()) => own,
        _ => shared | own,
    }
}

/// Delivers `events` for the frame at `at`, which then goes on as `occasion` says.
#[inline(always)]
pub(super) unsafe fn pause(cx: Cx, at: Position, events: Events, occasion: Occasion) -> Goto {
    let (watch, list_end) = (watch(cx), cx.machine.top.get());
    if watch.is_paused() {
        // Only a native that began before the pause and ends within it comes here.
        return go_on(cx, at, occasion);
    }
    let has_open_list = (at.base..=at.top).contains(&list_end);
    watch.paused_frame.set(cx.running_thread().bottom().until(at.base) as u32);
    watch.open_list.set(if has_open_list { at.base.until(list_end) as u32 } else { 0 });
    watch.pending.set(events);
    watch.occasion.set(occasion);
    deliver(cx, at)
}

/// Tells the observers of `error`, which is then raised.
#[cold]
pub(super) unsafe fn pause_for_error(cx: Cx, error: Value) -> Goto {
    cx.probes.error.set(error);
    pause(cx, position(cx), Events::ERROR, Occasion::Error)
}

#[inline(always)]
unsafe fn deliver(cx: Cx, at: Position) -> Goto {
    let watch = watch(cx);
    loop {
        // A hook can change who listens, so that is asked anew each time.
        let delivery = (watch.pending.get() & audience(cx)).first();
        if delivery.is_empty() {
            watch.paused_frame.set(0);
            return go_on(cx, at, watch.occasion.get());
        }
        watch.current.set(delivery);
        watch.pending.update(|pending| pending.starting_at(delivery) - delivery);
        let departure = match delivery.intersects(Events::FOR_OBSERVERS) {
            true => tell_observers(cx, at, 0),
            false => call_hook(cx, at, delivery),
        };
        if let Some(departure) = departure {
            return departure;
        }
    }
}

#[inline(always)]
unsafe fn go_on(cx: Cx, at: Position, occasion: Occasion) -> Goto {
    match occasion {
        Occasion::Instruction => {
            cx.machine.top.set(at.base.add(watch(cx).open_list.get() as usize));
            Goto::resume(cx, at.pc.unwrap_unchecked(), at.base)
        }
        Occasion::NativeCall => trapped::run_native(cx, at),
        Occasion::NativeReturn => return_values(cx, at.base, at.base.values(at.base.until(at.top))),
        Occasion::Error => {
            stand_at(cx, at);
            unwind::raise_unobserved(cx, cx.probes.error.take())
        }
    }
}

#[inline(always)]
unsafe fn line(at: Position) -> u32 {
    trapped::trap_at(at.pc.unwrap_unchecked(), at.base).line
}

#[inline(always)]
unsafe fn call_hook(cx: Cx, at: Position, delivery: Events) -> Option<Goto> {
    let is_own = delivery.intersects(Events::FOR_OWN_HOOK);
    let slot = if is_own { &watch(cx).own } else { &cx.0.probes.shared };
    let hook = slot.hook.get()?;
    let [call, tail_call, count, new_line, returning] = hook.names;
    let arguments = if delivery.intersects(Events::LINE) {
        [new_line, Some(line(at)).filter(|line| *line > 0).into()]
    } else if delivery.intersects(Events::CALL | Events::NATIVE_CALL) {
        let is_tail_call = super::execute::called_frame(at.base).is_tail_call();
        [if is_tail_call { tail_call } else { call }, Value::NIL]
    } else if !delivery.intersects(Events::COUNT) {
        [returning, Value::NIL]
    } else if slot.budget.get() <= 0 {
        // One block can use up the count several times.
        slot.budget.update(|left| left + i64::from(hook.count));
        watch(cx).pending.update(|pending| pending | delivery);
        [count, Value::NIL]
    } else {
        return None;
    };
    Some(call_above(cx, at, hook.function, &arguments))
}

#[inline(always)]
unsafe fn call_above(cx: Cx, at: Position, function: Value, arguments: &[Value]) -> Goto {
    match push_frame(cx, at, Link::Hook, at.pc.map_or(0, Pc::to_bits), function, arguments) {
        Ok(base) => enter(cx, base, arguments.len()),
        Err(fault) => throw(cx, fault),
    }
}

/// Goes on after the hook or evaluation at `base` has returned.
#[inline(never)]
pub(super) unsafe fn continue_pause(cx: Cx, base: Base) -> Goto {
    // A second result has overwritten the link, so the frame cannot be asked for its caller.
    let at = Position { base: base.below(), top: base.sub(FIXED_HEADER), pc: base.optional_pc() };
    if watch(cx).current.get().intersects(Events::FOR_OBSERVERS)
        && let Some(departure) = finish_evaluation(cx, at, results(cx, base).to_vec())
    {
        return departure;
    }
    deliver(cx, at)
}

/// Tells the observers from the id `first` on of the current event.
#[inline(never)]
unsafe fn tell_observers(cx: Cx, at: Position, first: u64) -> Option<Goto> {
    stand_at(cx, at);
    let kind = watch(cx).current.get();
    let event = match kind {
        _ if kind.intersects(Events::LINE) => Event::Line(line(at)),
        _ if kind.intersects(Events::CALL | Events::NATIVE_CALL) => Event::Call,
        _ if kind.intersects(Events::RETURN | Events::NATIVE_RETURN) => Event::Return,
        _ => Event::Error { value: cx.probes.error.get(), is_caught: unwind::is_caught(cx) },
    };
    let (observer, answer) = cx.tell_observers(first, kind, &event)?;
    obey(cx, at, observer, answer)
}

unsafe fn obey(
    cx: Cx,
    at: Position,
    observer: u64,
    mut answer: Resume<Inspector<'static>>,
) -> Option<Goto> {
    loop {
        let refusal = match answer {
            Resume::Continue => return tell_observers(cx, at, observer + 1),
            Resume::Raise(error) => return Some(throw(cx, Fault::value(error))),
            Resume::Evaluate(frame, source) => match Evaluation::new(cx, frame, &source) {
                Ok(evaluation) => {
                    let function = evaluation.function;
                    cx.probes.evaluation.replace(Some(evaluation));
                    cx.probes.next_observer.set(observer);
                    return Some(call_above(
                        cx,
                        at,
                        cx.builtin(Builtin::ProtectedCall).into(),
                        &[function],
                    ));
                }
                Err(problem) => problem,
            },
        };
        answer =
            cx.tell_observer(observer, Event::Evaluated(Err(cx.text_or_out_of_memory(&refusal))));
    }
}

/// `results` are those of a protected call.
#[cold]
#[inline(never)]
unsafe fn finish_evaluation(cx: Cx, at: Position, mut results: Vec<Value>) -> Option<Goto> {
    stand_at(cx, at);
    cx.probes.evaluation.take()?.finish(cx);
    let outcome = if results.remove(0).is_truthy() { Ok(results) } else { Err(results[0]) };
    let observer = cx.probes.next_observer.get();
    obey(cx, at, observer, cx.tell_observer(observer, Event::Evaluated(outcome)))
}

/// Ends the running thread's pause if an error is about to unwind its frame.
pub(super) unsafe fn abandon(cx: Cx, catcher: Base) {
    let index = cx.running_thread().bottom().until(catcher);
    watch(cx).paused_frame.update(|paused| if index <= paused as usize { 0 } else { paused });
}
