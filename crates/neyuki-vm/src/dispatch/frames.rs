//! The stack as a list of calls, for error messages and introspection.

use neyuki_compiler::bytecode::Reg;
use neyuki_messages::Dialect;

use super::stack::FIXED_HEADER;
use super::{Base, Link, Pc};
use crate::native::Builtin;
use crate::{Closure, Status, Thread, Value};

/// A call in progress. No stack moves or unwinds during `'gc`, so it stays valid that long.
#[derive(Clone, Copy)]
pub struct Frame<'gc> {
    thread: Thread<'gc>,
    base: Base,
    pc: Option<Pc>,
}

/// The calls in progress in a thread, innermost first.
#[derive(Clone)]
pub struct Frames<'gc>(Option<Frame<'gc>>);

impl<'gc> Thread<'gc> {
    /// The calls in progress. In the running thread, the first is the native that asks.
    pub fn frames(self) -> Frames<'gc> {
        let position = self.0.position.get();
        let has_frames = !matches!(self.status(), Status::Fresh | Status::Finished);
        Frames(has_frames.then_some(Frame { thread: self, base: position.base, pc: position.pc }))
    }
}

impl<'gc> Iterator for Frames<'gc> {
    type Item = Frame<'gc>;

    #[inline]
    fn next(&mut self) -> Option<Frame<'gc>> {
        loop {
            let frame = self.0?;
            // SAFETY: a thread's position starts an unbroken chain of frames.
            self.0 =
                unsafe { frame.outer().caller() }.map(|(base, pc)| Frame { base, pc, ..frame });
            let function = frame.function();
            let is_builtin =
                function.as_native().is_some_and(|it| it.library() == Builtin::LIBRARY);
            if function.is_function() && !is_builtin {
                return Some(frame);
            }
        }
    }
}

impl<'gc> Frame<'gc> {
    /// The frame that the caller made, which for a variadic function lies below its arguments.
    #[inline]
    fn outer(self) -> Base {
        // SAFETY: every frame has a link, and a variadic one has a distance.
        unsafe {
            if self.base.link().link() == Link::Variadic { self.base.below() } else { self.base }
        }
    }

    #[inline]
    fn slot(self, place: Base) -> Value<'gc> {
        // SAFETY: callers pass a slot of this frame, which holds a value of this heap.
        unsafe { Value::from_bits(place.get(0).to_bits()) }
    }

    /// The coroutine that made the call.
    pub fn thread(self) -> Thread<'gc> {
        self.thread
    }

    /// The function that was called.
    #[inline]
    pub fn function(self) -> Value<'gc> {
        self.slot(self.base.results())
    }

    /// The function, if it is a script's.
    #[inline]
    pub fn closure(self) -> Option<Closure<'gc>> {
        self.function().as_closure()
    }

    /// The dialect of the function.
    pub fn dialect(self) -> Dialect {
        let native = self.function().as_native().map(|native| native.dialect());
        native.or(self.closure().map(|closure| closure.proto().dialect())).unwrap_or_default()
    }

    /// The index of the current instruction, for a script function that has started.
    #[inline]
    pub fn pc(self) -> Option<usize> {
        Some(self.closure()?.proto().index_of(self.pc?))
    }

    /// The current line, for a script function that has started.
    #[inline]
    pub fn line(self) -> Option<u32> {
        Some(self.closure()?.proto().function().line(self.pc()?))
    }

    /// Whether the call replaced its caller's frame.
    pub fn is_tail_call(self) -> bool {
        // SAFETY: every frame has a link.
        unsafe { self.outer().is_tail_call() }
    }

    /// The extra arguments of a variadic function.
    pub fn varargs(self) -> impl ExactSizeIterator<Item = Value<'gc>> {
        let params = self.closure().map_or(0, |closure| closure.proto().0.params);
        // SAFETY: the outer frame lies below.
        let slots = unsafe { self.outer().until(self.base) };
        (params..slots.saturating_sub(FIXED_HEADER))
            .map(move |index| self.slot(self.outer().add(index)))
    }

    /// The content of a register of a script function that has started.
    pub(crate) fn register(self, register: Reg) -> Value<'gc> {
        let frame_size = self.pc.and(self.closure()).map_or(0, |it| it.proto().0.frame_size);
        assert!(usize::from(register.0) < frame_size);
        self.slot(self.base.add(register.0.into()))
    }
}
