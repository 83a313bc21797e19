//! The driver, and the way in from the host.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use neyuki_gc::raw::{Collector, Effort};
use neyuki_messages::{host, runtime};

use super::call::{enter, push_frame, results, take_step};
use super::stack::{position, stand_at};
use super::{Cx, Exit, Goto, Link, Position, Thread, Value, safepoint, unwind};
use crate::native::{self, Step};
use crate::state::State;
use crate::{Error, MAX_VALUES, Metamethod, Status};

/// How many of the host's calls may be in progress. Each has frames on the native stack.
const MAX_NESTING: u32 = 100;

/// Owns a VM's state, and brands it anew for each visit.
pub(crate) struct Engine(Box<State<'static>>);

impl Default for Engine {
    fn default() -> Self {
        // SAFETY: only this crate reaches the collector, and it holds objects under a brand.
        let collector = unsafe { Collector::new() };
        let main = Thread::with_collector(&collector);
        main.0.status.set(Status::Running);
        let engine = Self(Box::new(State::new(collector, main)));
        let cx = engine.cx();
        cx.machine.limit.set(main.limit());
        for (slot, metamethod) in cx.metamethod_names.iter().zip(Metamethod::ALL) {
            slot.set(Some(cx.name(metamethod.name())));
        }
        engine
    }
}

/// Marks the VM as busy for as long as it lives.
struct Busy<'a> {
    is_idle: &'a Cell<bool>,
    was_idle: bool,
}

impl Drop for Busy<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.is_idle.set(self.was_idle);
    }
}

impl Engine {
    #[inline(always)]
    fn cx(&self) -> Cx {
        // SAFETY: the state is boxed, and the reference leaves this module only under a new brand.
        crate::Cx(unsafe { &*std::ptr::from_ref(&*self.0) })
    }

    #[inline(always)]
    fn occupy(&self) -> Busy<'_> {
        let is_idle = &self.0.machine.is_idle;
        Busy { is_idle, was_idle: is_idle.replace(false) }
    }

    /// `work` is generic over the brand, so nothing branded outlives it; and while the VM is busy
    /// no code runs, so nothing is collected.
    #[inline]
    pub fn enter<R>(&self, work: impl for<'gc> FnOnce(crate::Cx<'gc>) -> R) -> R {
        assert!(!self.0.collector.is_collecting(), "{}", host::vm_is_collecting());
        let _busy = self.occupy();
        work(self.cx())
    }

    /// Fails if the VM cannot be entered, and collects if that is due and the VM is idle.
    #[inline]
    pub fn prepare_visit(&self) -> Result<(), Error> {
        let collector = &self.0.collector;
        if collector.is_collecting() || collector.is_step_due() { self.tidy() } else { Ok(()) }
    }

    #[cold]
    fn tidy(&self) -> Result<(), Error> {
        let (busy, cx) = (self.occupy(), self.cx());
        if cx.collector.is_collecting() {
            return Err(Error::Misuse(host::vm_is_collecting()));
        } else if busy.was_idle && cx.is_collector_running() {
            // SAFETY: the VM was idle, so its position is up to date and no value is held.
            unsafe { safepoint::collect(cx, Effort::Paced) };
        }
        Ok(())
    }

    /// The outer error of `start` goes straight to the host, and the inner one is raised.
    #[inline]
    pub fn run<R>(
        &self,
        start: impl for<'gc> FnOnce(crate::Cx<'gc>) -> Result<native::Result<'gc, Step<'gc>>, Error>,
        finish: impl for<'gc> FnOnce(crate::Cx<'gc>, &[crate::Value<'gc>]) -> R,
    ) -> Result<R, Error> {
        let (busy, cx) = (self.occupy(), self.cx());
        if !busy.was_idle {
            return Err(Error::runtime(runtime::vm_is_busy()));
        }
        if cx.collector.is_exhausted() && cx.machine.nesting.get() == 0 {
            // SAFETY: as in `tidy`. This call is not to blame for what an earlier one has used.
            unsafe { safepoint::collect(cx, Effort::Full) };
        }
        let step = start(cx)?;
        // SAFETY: the VM was idle, so the running thread's position is up to date.
        let values = unsafe { run_step(cx, step)? };
        let result = finish(cx, values);
        if cx.machine.nesting.get() == 0 {
            cx.host.failures.forget_raised();
        }
        Ok(result)
    }
}

/// Takes `step` in a new frame on top of the running thread, and runs until that frame is over.
unsafe fn run_step(cx: Cx, step: super::Result<Step<'static>>) -> Result<&'static [Value], Error> {
    let (thread, outer, nesting) = (cx.running_thread(), position(cx), cx.machine.nesting.get());
    if nesting == 0 && cx.machine.has_collected.take() {
        // The last call allocated much, and what it left in its registers would count against the
        // memory limit for as long as this one has not written to them.
        outer.top.fill_nil(0..outer.top.until(thread.limit().max(outer.top)));
    }
    // A plain call needs no frame but its own.
    let call = plain_call(cx, &step);
    let (function, arguments) = call.unwrap_or((&Value::NIL, &[]));
    let frame =
        (nesting < MAX_NESTING).then(|| push_frame(cx, outer, Link::Host, 0, *function, arguments));
    let Some(Ok(frame)) = frame else { return Err(refuse_call(cx)) };
    let (barriers, was_finalizing) = (thread.0.barriers.get(), cx.is_finalizing());
    let index = thread.bottom().until(frame);
    thread.0.barriers.set(barriers + 1);
    cx.machine.nesting.set(nesting + 1);

    let ended = panic::catch_unwind(AssertUnwindSafe(|| {
        stand_at(cx, Position::native(frame, arguments.len()));
        let first =
            if call.is_some() { enter(cx, frame, arguments.len()) } else { take_step(cx, step) };
        drive(cx, first).base
    }));
    let frame = ended.unwrap_or_else(|payload| {
        cx.machine.panic.set(Some(payload));
        unwind::abandon(cx, thread, index)
    });

    stand_at(
        cx,
        Position { base: frame.below(), top: frame.sub(super::stack::FIXED_HEADER), pc: outer.pc },
    );
    thread.0.barriers.set(barriers);
    cx.machine.nesting.set(nesting);
    cx.machine.is_finalizing.set(was_finalizing);
    if frame.detail() == 0 { Ok(results(cx, frame)) } else { Err(take_failure(cx)) }
}

/// The function and arguments of a step that asks for a call and nothing more.
#[inline(always)]
unsafe fn plain_call(
    cx: Cx,
    step: &super::Result<Step<'static>>,
) -> Option<(&'static Value, &'static [Value])> {
    let request = step.as_ref().ok().map(|step| step.request()).filter(|it| it.is_call())?;
    let outgoing = &*cx.outgoing.of(request);
    outgoing
        .split_first()
        .filter(|_| cx.continuation.get().is_nil() && outgoing.len() <= MAX_VALUES)
}

#[cold]
unsafe fn refuse_call(cx: Cx) -> Error {
    cx.running_thread().end_overflow(cx, position(cx).top);
    Error::runtime(runtime::stack_overflow())
}

#[cold]
fn take_failure(cx: Cx) -> Error {
    let failure = cx.machine.failure.take();
    if cx.machine.nesting.get() == 0 {
        cx.host.failures.forget_raised();
    }
    if let Some(payload) = cx.machine.panic.take() {
        panic::resume_unwind(payload);
    }
    failure.unwrap_or_else(|| Error::runtime(runtime::interrupted()))
}

#[inline(always)]
unsafe fn drive(cx: Cx, mut next: Goto) -> Goto {
    let outer = cx.machine.driver_stack.replace(native_stack_position());
    loop {
        let exit =
            next.pc.handler.get()(next.pc, next.base, cx, Value::from_bits(cx.machine.last.get()));
        next = cx.machine.resume.get();
        if exit == Exit::Finished {
            cx.machine.driver_stack.set(outer);
            return next;
        }
    }
}

#[inline(never)]
fn native_stack_position() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Panics unless every handler since the driver has ended in a jump. Each call of this must come
/// from the same place, which is then always the same way down the native stack.
#[inline(always)]
pub(super) fn check_tail_calls(cx: Cx) {
    let depth = cx.machine.driver_stack.get().abs_diff(native_stack_position());
    let usual = cx.machine.safepoint_depth.replace(depth);
    assert!(usual == 0 || usual == depth, "a handler has called the next one instead of jumping");
}
