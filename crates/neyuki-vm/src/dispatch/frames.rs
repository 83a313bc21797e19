//! The stack as a list of calls, for error messages and introspection.

use neyuki_compiler::bytecode::{Count, Op, Reg};
use neyuki_messages::Dialect;

use super::stack::FIXED_HEADER;
use super::{Base, Link, Pc};
use crate::introspect::Events;
use crate::native::Builtin;
use crate::{Closure, Cx, Native, Status, Thread, Value};

/// A call in progress, as [`Introspect`](crate::introspect::Introspect) names it. No stack
/// moves or unwinds during `'gc`, so it stays valid that long.
#[derive(Clone, Copy)]
pub struct Frame<'gc> {
    thread: Thread<'gc>,
    base: Base,
    pc: Option<Pc>,
    /// The frame that this one waits for.
    callee: Option<Base>,
}

/// A slot of a [`Frame`].
#[derive(Clone, Copy)]
pub(crate) struct Slot<'gc> {
    thread: Thread<'gc>,
    place: Base,
}

/// What has made a call.
pub(crate) enum Caller<'gc> {
    /// The current instruction of this frame.
    Script(Frame<'gc>),
    Hook,
    Finalizer,
    /// An error, which closes a value on its way.
    Unwinding,
}

/// The calls in progress in a thread, innermost first.
#[derive(Clone, Default)]
pub(crate) struct Frames<'gc>(Option<Frame<'gc>>);

impl<'gc> Thread<'gc> {
    /// Whether a call of `function` is in progress.
    pub fn is_calling(self, function: Value<'gc>) -> bool {
        self.frames().any(|frame| frame.function().is(function))
    }

    /// The calls in progress. In the running thread, the first is the native that asks.
    #[inline(always)]
    pub(crate) fn frames(self) -> Frames<'gc> {
        let position = self.0.position.get();
        let has_frames = !matches!(self.status(), Status::Fresh | Status::Finished);
        Frames(has_frames.then_some(Frame {
            thread: self,
            base: position.base,
            pc: position.pc,
            callee: None,
        }))
    }
}

impl<'gc> Iterator for Frames<'gc> {
    type Item = Frame<'gc>;

    #[inline(always)]
    fn next(&mut self) -> Option<Frame<'gc>> {
        self.nth(0)
    }

    #[inline(always)]
    fn nth(&mut self, mut skipped: usize) -> Option<Frame<'gc>> {
        let mut frame = self.0.take()?;
        loop {
            if frame.is_level() {
                if skipped == 0 {
                    self.0 = frame.below();
                    return Some(frame);
                }
                skipped -= 1;
            }
            frame = frame.below()?;
        }
    }
}

impl<'gc> Frame<'gc> {
    #[inline(always)]
    fn is_level(self) -> bool {
        let is_own = |native: Native| native.library() != Builtin::LIBRARY;
        self.closure().is_some() || self.function().as_native().is_some_and(is_own)
    }

    /// The frame that the caller made, which for a variadic function lies below its arguments.
    #[inline(always)]
    fn outer(self) -> Base {
        // SAFETY: every frame has a link, and a variadic one has a distance.
        unsafe {
            if self.base.link().link() == Link::Variadic { self.base.below() } else { self.base }
        }
    }

    /// The coroutine that made the call.
    pub(crate) fn thread(self) -> Thread<'gc> {
        self.thread
    }

    /// The function that was called.
    #[inline(always)]
    pub(crate) fn function(self) -> Value<'gc> {
        Slot { thread: self.thread, place: self.base.results() }.get()
    }

    /// The function, if it is a script's.
    #[inline(always)]
    pub(crate) fn closure(self) -> Option<Closure<'gc>> {
        self.function().as_closure()
    }

    /// Puts a closure with the same code in the function's place.
    pub(crate) fn set_closure(self, cx: Cx<'gc>, closure: Closure<'gc>) {
        assert!(self.closure().is_some_and(|old| old.proto() == closure.proto()));
        for base in [self.base, self.outer()] {
            Slot { thread: self.thread, place: base.results() }.set(cx, closure.into());
        }
    }

    /// The dialect of the function.
    pub(crate) fn dialect(self) -> Dialect {
        let native = self.function().as_native().map(|native| native.dialect());
        native.or(self.closure().map(|closure| closure.proto().dialect())).unwrap_or_default()
    }

    /// The index of the current instruction, for a script function that has started.
    #[inline(always)]
    pub(crate) fn pc(self) -> Option<usize> {
        Some(self.closure()?.proto().index_of(self.pc?))
    }

    /// The current line, for a script function that has started.
    #[inline(always)]
    pub(crate) fn line(self) -> Option<u32> {
        Some(self.closure()?.proto().function().line(self.pc()?))
    }

    /// Whether the call replaced its caller's frame.
    #[inline(always)]
    pub(crate) fn is_tail_call(self) -> bool {
        // SAFETY: every frame has a link.
        unsafe { self.outer().is_tail_call() }
    }

    /// Where the call's frame starts on its stack.
    #[inline(always)]
    pub(crate) fn height(self) -> usize {
        self.index_of(self.outer())
    }

    #[inline(always)]
    fn index_of(self, place: Base) -> usize {
        (place.0.addr() - self.thread.0.stack.get().addr().get()) / size_of::<Value>()
    }

    /// This frame, and those further out.
    #[inline(always)]
    pub(crate) fn and_callers(self) -> Frames<'gc> {
        Frames(Some(self))
    }

    /// The next frame out, be that a level or not.
    #[inline(always)]
    fn below(self) -> Option<Self> {
        // SAFETY: a thread's position starts an unbroken chain of frames.
        let (base, pc) = unsafe { self.outer().caller() }?;
        Some(Self { thread: self.thread, base, pc, callee: Some(self.outer()) })
    }

    /// What made the call, if that can give the function a name.
    pub(crate) fn caller(self) -> Option<Caller<'gc>> {
        let is_finalizer = |frame: Self| {
            let native = frame.function().as_native();
            native
                .is_some_and(|it| it.library() == Builtin::LIBRARY && Builtin::runs_finalizers(it))
        };
        // SAFETY: every frame has a link.
        match unsafe { self.outer().link().link() } {
            _ if self.is_tail_call() => None,
            Link::Hook => Some(Caller::Hook),
            Link::Unwinding => Some(Caller::Unwinding),
            Link::Protected => is_finalizer(self.below()?.below()?).then_some(Caller::Finalizer),
            link if link <= Link::Interrupt => self.below().map(Caller::Script),
            _ => None,
        }
    }

    /// Whether the frame waits in a call expression.
    #[inline(always)]
    pub(crate) fn is_in_call(self) -> bool {
        // SAFETY: every frame has a link.
        self.callee.is_some_and(|callee| unsafe { callee.link().link() } <= Link::Open)
    }

    /// The function of the call that the frame stands at, and has not started.
    pub(crate) fn next_callee(self) -> Option<Value<'gc>> {
        match self.closure()?.proto().function().code[self.pc()?] {
            Op::Call { func, .. } | Op::TailCall { func, .. } if self.callee.is_none() => {
                Some(self.register_slot(func).get()).filter(|value| value.is_function())
            }
            _ => None,
        }
    }

    /// The kind of event that the frame stands at, if any.
    #[inline(always)]
    pub(crate) fn event(self) -> Events {
        let watch = &self.thread.0.watch;
        let is_paused = watch.paused_frame.get() as usize == self.index_of(self.base);
        if is_paused { watch.current.get().kind() } else { Events::empty() }
    }

    /// An extra argument of a script function.
    #[inline(always)]
    pub(crate) fn vararg(self, index: usize) -> Option<Slot<'gc>> {
        let index = index.checked_add(self.closure()?.proto().0.params)?;
        // SAFETY: the outer frame lies below.
        let slots = unsafe { self.outer().until(self.base) }.saturating_sub(FIXED_HEADER);
        (index < slots).then(|| Slot { thread: self.thread, place: self.outer().add(index) })
    }

    /// A register of a script function that has started.
    #[inline(always)]
    pub(crate) fn register_slot(self, register: Reg) -> Slot<'gc> {
        let frame_size = self.pc.and(self.closure()).map_or(0, |it| it.proto().0.frame_size);
        assert!(usize::from(register.0) < frame_size);
        Slot { thread: self.thread, place: self.base.add(register.0.into()) }
    }

    /// An item of the list that the current instruction takes, while the frame stands at an event.
    pub(crate) fn list_item(self, first: Reg, count: Count, index: usize) -> Option<Slot<'gc>> {
        let (first, open_end) =
            (usize::from(first.0), self.thread.0.watch.open_list.get() as usize);
        let count = if let Count::Fixed(count) = count {
            count.into()
        } else {
            open_end.saturating_sub(first)
        };
        (index < count).then(|| Slot { thread: self.thread, place: self.base.add(first + index) })
    }

    /// One of the values that a native's frame holds: its arguments, or at the end its results.
    pub(crate) fn native_value(self, index: usize) -> Option<Value<'gc>> {
        let top = self.callee.map_or(self.thread.0.position.get().top, |it| it.sub(FIXED_HEADER));
        // SAFETY: a native calls only through fixed links, whose header starts at its top.
        let count = if top > self.base { unsafe { self.base.until(top) } } else { 0 };
        (index < count).then(|| Slot { thread: self.thread, place: self.base.add(index) }.get())
    }
}

impl<'gc> Slot<'gc> {
    #[inline(always)]
    pub fn get(self) -> Value<'gc> {
        // SAFETY: a frame gives out only its own slots, which hold values of this heap.
        unsafe { Value::from_bits(self.place.get(0).to_bits()) }
    }

    /// Every write to a frame from outside its own code comes through here.
    pub fn set(self, cx: Cx<'gc>, value: Value<'gc>) {
        cx.tier.interrupt();
        cx.collector.remember(self.thread.object());
        // SAFETY: as in `get`. Handlers check the type of every register that they use, and the
        // verifier keeps the registers that have names below the frame of any call in progress.
        unsafe { self.place.set(0, Value::from_bits(value.to_bits())) }
    }
}
