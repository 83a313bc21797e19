//! Raising errors, and closing values on the way out.
//!
//! A *catcher* is a frame whose link stops errors: a protected call, a host's call, or a
//! coroutine's first frame. A message handler runs on top of the intact stack. Unwinding then
//! drops the frames above the catcher, but for the values that are still to be closed.

use std::sync::Arc;

use neyuki_compiler::bytecode::{Reg, Src};
use neyuki_messages::runtime;

use super::call::{self, push_frame, return_values};
use super::execute::Operands;
use super::stack::{FIXED_HEADER, position, stand_at};
use super::{Base, Cx, Fault, Goto, Link, Pc, Position, Result, Table, Value, coroutine, pause};
use crate::introspect::{Event, Events};
use crate::native::{Builtin, Intrinsic};
use crate::runtime::{Raised, Site};
use crate::{Dialect, Error, Metamethod, Status, Stop};

/// After a message handler has failed this often, Lua hands it an overflow error.
const HANDLER_OVERFLOW: usize = 200;
/// How often Lua calls a message handler that keeps failing.
const MAX_HANDLER_NESTING: usize = 220;

/// Raises `fault` for the instruction at `pc`.
#[cold]
#[inline(never)]
pub(super) unsafe fn throw_at(cx: Cx, pc: Pc, base: Base, fault: Fault) -> Goto {
    stand_at(cx, Position::script(cx, pc, base));
    throw(cx, fault)
}

/// Raises `fault` at the running thread's position.
#[cold]
#[inline(never)]
pub(super) unsafe fn throw(cx: Cx, fault: Fault) -> Goto {
    match (Site { cx, frames: cx.running_thread().frames() }).describe(fault) {
        Raised::Value(error) => raise(cx, error),
        Raised::Stop(reason) => stop(cx, reason),
    }
}

/// The innermost catcher, and the number of message handlers in progress above it.
unsafe fn find_catcher(from: Position) -> (Base, usize) {
    let mut handlers = 0;
    for (base, _) in from.chain() {
        match base.link().link() {
            Link::Protected | Link::Host | Link::Coroutine | Link::Closing => {
                return (base, handlers);
            }
            Link::Handler => handlers += 1,
            _ => {}
        }
    }
    unreachable!("code runs only inside a host's call or a coroutine")
}

/// Whether an error raised now would be caught before it reaches the host.
pub(super) unsafe fn is_caught(cx: Cx) -> bool {
    let mut thread = cx.running_thread();
    loop {
        let link = find_catcher(thread.0.position.get()).0.link().link();
        let resumer = thread.0.resumer.get().filter(|_| link == Link::Coroutine);
        let Some(resumer) = resumer else { return link != Link::Host };
        match resumer.0.position.get().base.function().as_native() {
            Some(native) if native.0.intrinsic == Intrinsic::ResumeBound => thread = resumer,
            // No script resumes through a builtin: that is the host, or its scheduler of tasks.
            native => return native.is_none_or(|native| native.library() != Builtin::LIBRARY),
        }
    }
}

unsafe fn raise(cx: Cx, error: Value) -> Goto {
    let script = || cx.running_thread().frames().find_map(|frame| frame.closure());
    let is_observed = pause::listeners(cx).intersects(Events::ERROR)
        && !script().is_some_and(|script| script.proto().is_sealed());
    if is_observed { pause::pause_for_error(cx, error) } else { raise_unobserved(cx, error) }
}

pub(super) unsafe fn raise_unobserved(cx: Cx, error: Value) -> Goto {
    let (thread, (catcher, handlers)) = (cx.running_thread(), find_catcher(position(cx)));
    match catcher.link().link() {
        Link::Protected if !catcher.saved_value().is_nil() => {
            call_handler(cx, catcher, handlers, error)
        }
        Link::Coroutine => {
            thread.0.error.set(error);
            let resumer = coroutine::switch_out(cx, Status::Failed);
            coroutine::answer_resumer(cx, resumer, false, &[error])
        }
        Link::Host => {
            cx.machine.failure.set(Some(cx.uncaught(error, thread)));
            unwind_to(cx, catcher, Some(error))
        }
        _ => unwind_to(cx, catcher, Some(error)),
    }
}

unsafe fn call_handler(cx: Cx, catcher: Base, failed_handlers: usize, error: Value) -> Goto {
    let dialect = catcher.below().function().as_native().map(|it| it.dialect()).unwrap_or_default();
    let attempts = if dialect.is_lua() { MAX_HANDLER_NESTING } else { 1 };
    let error = match failed_handlers {
        HANDLER_OVERFLOW => cx.text_or_out_of_memory(&runtime::handler_overflow().text(dialect)),
        _ => error,
    };
    let at = position(cx);
    if failed_handlers < attempts
        && let Ok(base) = push_frame(
            cx,
            at,
            Link::Handler,
            at.pc.map_or(0, Pc::to_bits),
            catcher.saved_value(),
            &[error],
        )
    {
        return call::enter(cx, base, 1);
    }
    let message = runtime::handler_failed(cx.error_text(error)).text(dialect);
    unwind_to(cx, find_catcher(position(cx)).0, Some(cx.text_or_out_of_memory(&message)))
}

/// Goes on after the message handler at `base` has returned `error`.
pub(super) unsafe fn finish_handler(cx: Cx, base: Base, error: Value) -> Goto {
    unwind_to(cx, find_catcher(Position::native(base.below(), 0)).0, Some(error))
}

/// Ends the host's innermost call, through any coroutines, and runs nothing on the way.
unsafe fn stop(cx: Cx, reason: Stop) -> Goto {
    cx.announce(Events::POLL, Event::Stop);
    let traceback = Arc::new(cx.running_thread().traceback());
    cx.machine.failure.set(Some(Error::Stopped { reason, traceback }));
    loop {
        let host =
            position(cx).chain().map(|(base, _)| base).find(|base| base.link() == Link::Host.pc());
        if let Some(host) = host {
            while take_to_close(cx, host).is_some() {}
            return unwind_to(cx, host, Some(Value::NIL));
        }
        cx.running_thread().0.error.set(cx.text_or_out_of_memory(&reason.to_string()));
        coroutine::switch_out(cx, Status::Failed);
    }
}

/// Ends the host's call whose frame is slot `index` of `thread`, after a panic. Positions may be
/// stale then, so this reads none, and leaves the coroutines in between finished and empty.
#[cold]
pub(super) unsafe fn abandon(cx: Cx, thread: super::Thread, index: usize) -> Base {
    while cx.running_thread() != thread {
        stand_at(cx, Position::root(cx.running_thread().0.stack.get()));
        cx.running_thread().0.to_close.take();
        coroutine::switch_out(cx, Status::Finished);
    }
    let frame = thread.bottom().add(index);
    pause::abandon(cx, frame);
    while take_to_close(cx, frame).is_some() {}
    thread.end_overflow(cx, frame);
    frame.set_detail(1);
    frame
}

/// Closes the values above `catcher`, then hands it `error`. Only a coroutine that is being closed
/// unwinds without one.
pub(super) unsafe fn unwind_to(cx: Cx, catcher: Base, error: Option<Value>) -> Goto {
    // Whatever runs meanwhile sees the catcher as a frame that is no level.
    catcher.results().set(0, Value::NIL);
    pause::abandon(cx, catcher);
    if let Some(slot) = take_to_close(cx, catcher) {
        let (value, saved) = (slot.get(0), error.unwrap_or_default());
        let callee = slot.add(1 + FIXED_HEADER);
        callee.write_header(
            catcher,
            Link::Unwinding,
            saved.to_bits(),
            cx.metamethod(Dialect::Lua, value, Metamethod::Close),
        );
        callee.set_detail(error.is_some().into());
        callee.copy_from([value, saved].as_ptr(), 2);
        return call::invoke(cx, callee, 2);
    }
    cx.running_thread().end_overflow(cx, catcher);
    match catcher.link().link() {
        Link::Protected => {
            return_values(cx, catcher.below(), &[Value::FALSE, error.unwrap_or_default()])
        }
        Link::Closing => coroutine::finish_closing(cx, catcher, error),
        _ => {
            cx.last_error.set(error.unwrap_or_default());
            catcher.set_detail(1);
            return_values(cx, catcher, &[])
        }
    }
}

/// Goes on after the `__close` at `base` has returned.
pub(super) unsafe fn continue_unwinding(cx: Cx, base: Base) -> Goto {
    unwind_to(cx, base.below(), (base.detail() != 0).then(|| base.saved_value()))
}

/// Takes the last value to be closed off the list, if it lies at or above `from`.
unsafe fn take_to_close(cx: Cx, from: Base) -> Option<Base> {
    take_from_thread(cx, cx.running_thread(), from)
}

impl<'gc> crate::Cx<'gc> {
    /// Takes the main program's innermost value to be closed, for a caller that is about to end the
    /// program and closes the value itself.
    pub fn take_value_to_close(self) -> Option<crate::Value<'gc>> {
        // SAFETY: the brand is erased only within this call, and the slot lies within the stack,
        // all of whose slots hold values.
        unsafe {
            let cx = std::mem::transmute::<Self, Cx>(self);
            let slot = take_from_thread(cx, cx.main_thread(), cx.main_thread().bottom())?;
            Some(crate::Value::from_bits(slot.get(0).to_bits()))
        }
    }
}

unsafe fn take_from_thread(cx: Cx, thread: super::Thread, from: Base) -> Option<Base> {
    let list = thread.0.to_close.get()?;
    let last = list.raw_len() as i64;
    let slot = thread.bottom().add(list.get_index(cx, last).as_small_integer()? as usize);
    // Bytecode that skipped a `Close` may have left a slot that the stack no longer has.
    (slot >= from && list.set_index(cx, last, Value::NIL).is_ok() && slot < thread.limit())
        .then_some(slot)
}

pub(super) unsafe fn mark_to_close(at: Operands, register: Reg) -> Result<()> {
    let (cx, thread, value) = (at.cx, at.cx.running_thread(), at.register(register));
    if !value.is_truthy() {
        return Ok(());
    } else if cx.metamethod(Dialect::Lua, value, Metamethod::Close).is_nil() {
        let origin = at.proto.function().origin(at.proto.index_of(at.pc), Src::Reg(register));
        return Err(runtime::not_closable(origin.map_or("(for state)".into(), |it| it.name)).into());
    }
    let list = thread.0.to_close.get().unwrap_or_else(|| Table::new(cx));
    thread.0.to_close.set(Some(list));
    list.push(cx, thread.bottom().until(at.base.add(register.0.into())) as u32)
}

/// Calls the `__close` of the last marked value from register `from` on, if there is one. The
/// instruction then runs again.
pub(super) unsafe fn close_next(
    Operands { cx, pc, base, .. }: Operands,
    from: Reg,
) -> Option<Goto> {
    let value = take_to_close(cx, base.add(from.0.into()))?.get(0);
    let close = cx.metamethod(Dialect::Lua, value, Metamethod::Close);
    Some(call::interrupt(cx, Position::script(cx, pc, base), close, &[value, Value::NIL]))
}
