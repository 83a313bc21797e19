//! Decides at which line a step ends.
//!
//! A step over or out belongs to one thread, so it passes over the coroutines that it resumes, and
//! waits out a yield. Frames are told apart by their height, which an error cannot leave stale.

use neyuki_vm::introspect::{FrameInfo, Inspector, Introspect};
use neyuki_vm::{Status, Value};

use super::kept::Kept;
use crate::protocol::Reason;

pub enum Step {
    /// Ends at the very next line, in any thread.
    Anywhere(Reason),
    /// Ends in `thread`, in a frame lower than `ceiling`, or anywhere once the thread is over.
    Below { thread: Kept, ceiling: usize },
}

impl Step {
    /// A step to the next line of the innermost function of `thread`, or if it `leaves`, to that of
    /// a caller.
    pub fn within<'gc>(vm: Inspector<'gc>, thread: Value<'gc>, leaves: bool) -> Self {
        let height = script_frames(vm, thread).next().map_or(0, |frame| frame.height);
        Self::Below { thread: Kept::new(vm, thread), ceiling: height + usize::from(!leaves) }
    }

    /// Why the program stops at the line that is about to run, if it does.
    pub fn ends(&self, vm: Inspector) -> Option<Reason> {
        let (thread, ceiling) = match *self {
            Self::Anywhere(reason) => return Some(reason),
            Self::Below { thread, ceiling } => (thread.get(vm), ceiling),
        };
        let has_failed = thread.as_thread().is_some_and(|it| it.status() == Status::Failed);
        let is_there = script_frames(vm, thread)
            .next()
            .is_none_or(|innermost| thread.is(vm.running_thread()) && innermost.height < ceiling);
        (is_there || has_failed).then_some(Reason::Step)
    }

    /// Takes note of the call that has just begun.
    pub fn note_call(&mut self, vm: Inspector) {
        let Self::Below { thread, ceiling } = self else { return };
        let mut frames = script_frames(vm, vm.running_thread());
        let Some(callee) = frames.next().filter(|_| thread.get(vm).is(vm.running_thread())) else {
            return;
        };
        if frames.next().is_none() && !callee.is_tail_call {
            // Every frame has returned, and the host has called a script again.
            *self = Self::Anywhere(Reason::Step);
        } else {
            // A call that takes the place of a finished one is stepped over as well.
            *ceiling = callee.height.min(*ceiling);
        }
    }
}

fn script_frames<'gc>(
    vm: Inspector<'gc>,
    thread: Value<'gc>,
) -> impl Iterator<Item = FrameInfo<Inspector<'gc>>> {
    vm.frames(thread).map(move |frame| vm.frame_info(frame)).filter(|frame| frame.proto.is_ok())
}
