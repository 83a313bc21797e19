//! The levels, indices and coroutines that the `debug` table's functions take.

use neyuki_vm::introspect::{Inspector, Introspect};
use neyuki_vm::native::{Args, Rest, Result};
use neyuki_vm::{Cx, Value};

pub type Frame<'gc> = <Inspector<'gc> as Introspect>::Frame;
pub type Proto<'gc> = <Inspector<'gc> as Introspect>::Proto;

/// Arguments that may start with a coroutine. Indices count from the one after that.
#[derive(Clone, Copy)]
pub struct OnThread<'gc> {
    cx: Cx<'gc>,
    pub args: Args<'gc>,
    /// The coroutine that was given, or else the running one.
    pub thread: Value<'gc>,
    /// The index of the first other argument.
    pub start: usize,
}

impl<'gc> OnThread<'gc> {
    #[inline(always)]
    pub fn new(cx: Cx<'gc>, Rest { args, .. }: Rest<'gc>) -> Self {
        match args.at(0).as_thread() {
            Some(thread) => Self { cx, args, thread: thread.into(), start: 1 },
            None => Self { cx, args, thread: cx.inspect().running_thread(), start: 0 },
        }
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> Value<'gc> {
        self.args.at(self.start + index)
    }

    #[inline(always)]
    pub fn integer(self, index: usize, name: &str) -> Result<'gc, i64> {
        self.args.check(self.cx, self.start + index, name)
    }

    /// The frame at the level that the first argument gives, if the stack is that deep.
    #[inline(always)]
    pub fn frame(self) -> Result<'gc, Option<Frame<'gc>>> {
        let level = usize::try_from(self.integer(0, "level")?).unwrap_or(usize::MAX);
        Ok(self.cx.inspect().frames(self.thread).nth(level))
    }
}

/// The index from 0 for a script's index from 1.
#[inline(always)]
pub fn from_one(index: i64) -> Option<usize> {
    usize::try_from(index).ok()?.checked_sub(1)
}
