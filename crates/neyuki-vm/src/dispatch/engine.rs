//! The driver, and the way in from the host.

use std::cell::Cell;
use std::sync::Arc;

use neyuki_gc::raw::Collector;
use neyuki_messages::runtime;

use super::call::{push_frame, results, take_step};
use super::stack::{position, stand_at};
use super::{Cx, Exit, Goto, Link, Position, Thread, Value};
use crate::native::{self, Step};
use crate::state::State;
use crate::{Error, Metamethod, RuntimeError, Status, Traceback};

/// Owns a VM's state, and brands it anew for each visit.
pub(crate) struct Engine(Box<State<'static>>);

impl Default for Engine {
    fn default() -> Self {
        let collector = Collector::default();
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
    fn drop(&mut self) {
        self.is_idle.set(self.was_idle);
    }
}

impl Engine {
    fn cx(&self) -> Cx {
        // SAFETY: the state is boxed, and the reference leaves this module only under a new brand.
        crate::Cx(unsafe { &*std::ptr::from_ref(&*self.0) })
    }

    fn occupy(&self) -> Busy<'_> {
        let is_idle = &self.0.machine.is_idle;
        Busy { is_idle, was_idle: is_idle.replace(false) }
    }

    /// `work` is generic over the brand, so nothing branded outlives it; and while the VM is busy
    /// no code runs, so nothing is collected.
    pub fn enter<R>(&self, work: impl for<'gc> FnOnce(crate::Cx<'gc>) -> R) -> R {
        let _busy = self.occupy();
        work(self.cx())
    }

    pub fn run<R>(
        &self,
        start: impl for<'gc> FnOnce(crate::Cx<'gc>) -> native::Result<'gc, Step<'gc>>,
        finish: impl for<'gc> FnOnce(crate::Cx<'gc>, &[crate::Value<'gc>]) -> R,
    ) -> Result<R, Error> {
        let (busy, cx) = (self.occupy(), self.cx());
        if !busy.was_idle {
            return Err(plain_error(runtime::vm_is_busy()));
        }
        let step = start(cx);
        // SAFETY: the VM was idle, so the running thread's position is up to date.
        let values = unsafe { run_step(cx, step)? };
        Ok(finish(cx, values))
    }
}

fn plain_error(message: neyuki_messages::Message) -> Error {
    Error::Runtime(Arc::new(RuntimeError {
        message: message.to_string(),
        traceback: Traceback::default(),
    }))
}

/// Takes `step` in a new frame on top of the running thread, and runs until that frame is over.
unsafe fn run_step(cx: Cx, step: super::Result<Step<'static>>) -> Result<&'static [Value], Error> {
    let (thread, outer) = (cx.running_thread(), position(cx));
    let frame = push_frame(cx, outer, Link::Host, 0, Value::NIL, &[])
        .map_err(|_| plain_error(runtime::stack_overflow()))?;
    let (barriers, was_finalizing) = (thread.0.barriers.get(), cx.is_finalizing());
    thread.0.barriers.set(barriers + 1);
    stand_at(cx, Position::native(frame, 0));

    let frame = drive(cx, take_step(cx, step)).base;

    stand_at(
        cx,
        Position { base: frame.below(), top: frame.sub(super::stack::FIXED_HEADER), pc: outer.pc },
    );
    thread.0.barriers.set(barriers);
    cx.machine.is_finalizing.set(was_finalizing);
    match frame.detail() {
        0 => Ok(results(cx, frame)),
        _ => Err(cx.machine.failure.take().unwrap_or_else(|| plain_error(runtime::interrupted()))),
    }
}

unsafe fn drive(cx: Cx, mut next: Goto) -> Goto {
    loop {
        let exit =
            next.pc.handler.get()(next.pc, next.base, cx, Value::from_bits(cx.machine.last.get()));
        next = cx.machine.resume.get();
        if exit == Exit::Finished {
            return next;
        }
    }
}
