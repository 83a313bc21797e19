//! Switching between coroutines.
//!
//! A thread that is not running waits in the frame of a native: `resume` or `yield`. A switch
//! returns from that frame, on the other thread's stack.

use super::call::{enter, land, results};
use super::stack::{FIXED_HEADER, stand_at};
use super::unwind::{self, throw};
use super::{Base, Count, Cx, Goto, Link, Pc, Position, Thread, Value};
use crate::Status;
use crate::native::Intrinsic;

/// The most coroutines that may wait for one another.
const MAX_NESTING: u32 = 5000;

/// The coroutine that the `resume` or wrapper at `base` can switch to, and how many of the `count`
/// arguments are not for it.
#[inline(always)]
pub(super) unsafe fn resumable(cx: Cx, base: Base, count: usize) -> Option<(Thread, usize)> {
    let native = base.function().as_native().unwrap_unchecked();
    let (thread, skipped) = match native.0.intrinsic {
        Intrinsic::ResumeBound => (native.bound(0).as_thread()?, 0),
        _ => (base.values(count).first()?.as_thread()?, 1),
    };
    let is_waiting = matches!(thread.status(), Status::Fresh | Status::Suspended);
    (is_waiting && can_nest(cx)).then_some((thread, skipped))
}

#[inline(always)]
pub(super) fn can_nest(cx: Cx) -> bool {
    cx.running_thread().0.depth.get() < MAX_NESTING
}

#[inline(always)]
fn switch(cx: Cx, to: Thread, left_as: Status) {
    let from = cx.running.replace(to);
    from.0.status.set(left_as);
    cx.collector.remember(from.object());
    to.0.status.set(Status::Running);
    cx.machine.limit.set(to.limit());
}

/// Makes `thread` the running one, on behalf of the native whose frame is `at`.
#[inline(always)]
fn switch_in(cx: Cx, at: Position, thread: Thread) {
    stand_at(cx, at);
    thread.0.resumer.set(Some(cx.running_thread()));
    thread.0.depth.set(cx.running_thread().0.depth.get() + 1);
    switch(cx, thread, Status::Normal);
}

/// Makes the running coroutine's resumer the running thread, and returns it.
#[inline(always)]
pub(super) fn switch_out(cx: Cx, left_as: Status) -> Thread {
    let resumer = cx.running_thread().0.resumer.take().expect("a running coroutine was resumed");
    switch(cx, resumer, left_as);
    resumer
}

/// Makes room for `count` values in `thread`, which has just been switched to. The values lie on
/// another stack, which does not move.
#[inline(always)]
unsafe fn receiving_frame(cx: Cx, thread: Thread, count: usize) -> super::Result<Base> {
    if thread.0.position.get().top.add(count) > cx.machine.limit.get() {
        thread.grow(cx, count)?;
    }
    Ok(thread.0.position.get().base)
}

/// Resumes `thread` with the arguments of the frame at `base`, but for the first `skipped`.
#[inline(never)]
pub(super) unsafe fn resume(
    cx: Cx,
    base: Base,
    count: usize,
    thread: Thread,
    skipped: usize,
) -> Goto {
    let (is_fresh, values) =
        (thread.status() == Status::Fresh, base.add(skipped).values(count - skipped));
    switch_in(cx, Position::native(base, skipped), thread);
    match receiving_frame(cx, thread, values.len()) {
        Ok(frame) if is_fresh => {
            frame.copy_from(values.as_ptr(), values.len());
            enter(cx, frame, values.len())
        }
        Ok(frame) => super::call::return_values(cx, frame, values),
        Err(fault) => throw(cx, fault),
    }
}

/// Yields the arguments of the frame at `base`.
#[inline(never)]
pub(super) unsafe fn suspend(cx: Cx, base: Base, count: usize) -> Goto {
    stand_at(cx, Position::native(base, 0));
    let resumer = switch_out(cx, Status::Suspended);
    answer_resumer(cx, resumer, true, base.values(count))
}

/// Ends the running coroutine, whose first frame at `base` has returned.
pub(super) unsafe fn finish(cx: Cx, base: Base) -> Goto {
    let values = results(cx, base);
    stand_at(cx, Position::native(base.below(), 0));
    let resumer = switch_out(cx, Status::Finished);
    answer_resumer(cx, resumer, true, values)
}

/// Returns from the native that `resumer`, which is running again, has waited in.
#[inline(always)]
pub(super) unsafe fn answer_resumer(
    cx: Cx,
    resumer: Thread,
    is_success: bool,
    values: &[Value],
) -> Goto {
    let base = match receiving_frame(cx, resumer, values.len()) {
        Ok(base) => base,
        Err(fault) => return throw(cx, fault),
    };
    let wrapper = base.function().as_native().filter(|it| it.0.intrinsic == Intrinsic::ResumeBound);
    if let Some(wrapper) = wrapper.filter(|_| !is_success) {
        wrapper.set_bound(cx, 1, Value::TRUE);
        return Goto::with(cx, Pc::native_entry(), base, Count::pack(0));
    }
    let (link, flags) = (base.link(), usize::from(wrapper.is_none()));
    base.results().set(0, is_success.into());
    base.results().add(flags).copy_from(values.as_ptr(), values.len());
    land(cx, link, base, flags + values.len())
}

/// Closes `thread`, which is neither running nor normal, for the native at `base`.
#[inline(never)]
pub(super) unsafe fn close(cx: Cx, base: Base, thread: Thread) -> Goto {
    let error = (thread.status() == Status::Failed).then(|| thread.0.error.take());
    switch_in(cx, Position::native(base, 1), thread);
    thread.0.barriers.set(1);
    let root = thread.bottom().add(2);
    let first = root.add(FIXED_HEADER);
    first.write_header(root, Link::Closing, 0, Value::NIL);
    unwind::unwind_to(cx, first, error)
}

/// Ends the closing of the running coroutine, whose first frame is at `base`.
pub(super) unsafe fn finish_closing(cx: Cx, base: Base, error: Option<Value>) -> Goto {
    stand_at(cx, Position::native(base.below(), 0));
    let resumer = switch_out(cx, Status::Finished);
    answer_resumer(cx, resumer, error.is_none(), error.as_slice())
}
