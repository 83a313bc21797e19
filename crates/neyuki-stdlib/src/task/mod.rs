//! Tasks: coroutines that a scheduler resumes.
//!
//! The scheduler works in *passes*. A pass takes everything that is due out of the queues, and
//! then resumes it, so whatever is queued meanwhile waits for the next. Passes are run by a native
//! in the main program, such as `task.wait`, or by the host once the main chunk has returned.

mod jobs;
mod passes;
mod scheduler;

use std::time::{Duration, Instant};

pub use jobs::{Job, block_on};
use neyuki_messages::system;
use neyuki_vm::native::{Args, Argument, Builtin, Continuation, Fault, Rest, Result, Step};
use neyuki_vm::{Cx, Error, Status, Thread, Trace, Value, Vm, native};

use self::passes::{Goal, Passes, after_resume};
use self::scheduler::{Record, Scheduler, Wakeup, is_dead, is_resumable};
use crate::Module;
use crate::system::Seconds;

pub static MODULE: Module = Module {
    name: "task",
    shared: &[&SPAWN, &DEFER, &DELAY, &WAIT, &JOIN, &CANCEL],
    neyuki: &[],
    lua: &[],
    complete: |_, _, _| Ok(()),
};

/// Runs tasks until none is queued, as a host does after the main chunk. Gives whether any task
/// has failed in this VM, which was reported on the standard error when it happened.
pub fn finish_tasks(vm: &Vm) -> std::result::Result<bool, Error> {
    vm.run(
        |cx| Passes::start(cx, Instant::now(), Goal::Idle),
        |cx, _| Scheduler::of(cx).has_failure,
    )
}

/// Runs the tasks that are due, without waiting, as a host does between other work. Gives how soon
/// to call it again, or `None` if no task is queued.
pub fn run_due_tasks(vm: &Vm) -> std::result::Result<Option<Duration>, Error> {
    let now = Instant::now();
    vm.run(|cx| Passes::start(cx, now, Goal::Time(now)), |cx, _| Scheduler::of(cx).next_visit())
}

/// Whether the running thread was started by this library, and can be suspended where it stands.
pub fn is_in_task(cx: Cx) -> bool {
    let thread = cx.running_thread();
    thread.is_yieldable(cx) && Record::existing(thread).is_some_and(|it| it.is_task.get())
}

/// A function to run in a new task, or a thread to resume as one.
struct Work<'gc>(Value<'gc>);

impl<'gc> Argument<'gc> for Work<'gc> {
    const ANNOTATION: &'static str = "function | thread";

    fn exact(value: Value<'gc>) -> Option<Self> {
        (value.is_function() || value.as_thread().is_some()).then_some(Self(value))
    }
}

impl<'gc> Work<'gc> {
    fn into_thread(self, cx: Cx<'gc>) -> Thread<'gc> {
        let thread = self.0.as_thread().unwrap_or_else(|| Thread::new(cx, self.0));
        Record::of(cx, thread).is_task.set(true);
        thread
    }
}

/// Runs `f` as a task until it first waits, and returns its thread. `f` may also be a suspended
/// thread, which is resumed with the arguments.
///
/// ```nyk
/// local started = false
/// task.spawn(function() started = true end)
/// assert(started)
/// ```
#[native(returns = "thread")]
fn spawn<'gc>(cx: Cx<'gc>, f: Work<'gc>, arguments: Rest<'gc>) -> Step<'gc> {
    let thread = f.into_thread(cx);
    if !is_resumable(thread) {
        return Step::value(thread);
    }
    let call = [&[thread.into()], arguments.values()].concat();
    cx.call_then(cx.builtin(Builtin::Resume), &call, Visit { thread, returns_thread: true })
}

/// The rest of a native that resumes or closes a task outside any pass.
#[derive(Trace)]
struct Visit<'gc> {
    thread: Thread<'gc>,
    returns_thread: bool,
}

impl<'gc> Continuation<'gc> for Visit<'gc> {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        _: Args<'gc>,
        results: &[Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        after_resume(cx, self.thread, results);
        Ok(if self.returns_thread { Step::value(self.thread) } else { Step::NOTHING })
    }
}

/// Queues `f` for the scheduler's next pass, and returns its thread.
///
/// ```nyk
/// local order = {}
/// task.defer(table.insert, order, "later")
/// table.insert(order, "now")
/// task.wait()
/// assert(order[2] == "later")
/// ```
#[native(returns = "thread")]
fn defer<'gc>(cx: Cx<'gc>, f: Work<'gc>, arguments: Rest<'gc>) -> Thread<'gc> {
    let thread = f.into_thread(cx);
    Scheduler::of(cx).defer(Wakeup::with_arguments(thread, &arguments));
    thread
}

/// Queues `f` to run in `seconds`, and returns its thread.
///
/// ```nyk
/// task.delay(0.01, print, "after the main chunk")
/// ```
#[native(returns = "thread")]
fn delay<'gc>(
    cx: Cx<'gc>,
    seconds: Option<Seconds>,
    f: Work<'gc>,
    arguments: Rest<'gc>,
) -> Thread<'gc> {
    let (thread, deadline) = (f.into_thread(cx), seconds.unwrap_or_default().deadline());
    Scheduler::of(cx).wake_at(deadline, Wakeup::with_arguments(thread, &arguments));
    thread
}

/// Lets other tasks run for `seconds`, or for one pass, and returns the time that went by.
///
/// ```nyk
/// assert(task.wait(0.01) >= 0.01)
/// ```
#[native(returns = "float")]
fn wait<'gc>(cx: Cx<'gc>, seconds: Option<Seconds>) -> Result<'gc, Step<'gc>> {
    let (thread, start) = (cx.running_thread(), Instant::now());
    let deadline = start + seconds.unwrap_or_default().0;
    if !thread.is_yieldable(cx) {
        return Passes::start(cx, start, Goal::Time(deadline));
    }
    Scheduler::of(cx).wake_at(deadline, Wakeup::ending_wait(cx, thread));
    Ok(suspend(cx, Waiting::Since(start)))
}

/// Waits for a task to end, and returns true and its results. It returns false if `timeout`
/// seconds pass first, and raises the task's error if that failed.
///
/// ```nyk
/// local worker = task.spawn(function() task.wait(0.01) return "done" end)
/// local ended, result = task.join(worker, 5)
/// assert(ended and result == "done")
/// ```
#[native(returns = "any", raises(system::endless_join))]
fn join<'gc>(cx: Cx<'gc>, thread: Thread<'gc>, timeout: Option<Seconds>) -> Result<'gc, Step<'gc>> {
    let (waiter, deadline) = (cx.running_thread(), timeout.map(Seconds::deadline));
    if is_dead(thread) {
        return joined(cx, thread);
    } else if thread == waiter || thread == cx.main_thread() {
        return Err(system::endless_join().into());
    } else if !waiter.is_yieldable(cx) {
        return Passes::start(cx, Instant::now(), Goal::End(thread, deadline));
    }
    let wakeup = Wakeup::ending_wait(cx, waiter);
    if let Some(deadline) = deadline {
        Scheduler::of(cx).wake_at(deadline, wakeup.clone());
    }
    Scheduler::of(cx).wake_after(thread, wakeup);
    Ok(suspend(cx, Waiting::For(thread)))
}

/// What `join` gives for `thread` as it stands now.
fn joined<'gc>(cx: Cx<'gc>, thread: Thread<'gc>) -> Result<'gc, Step<'gc>> {
    if thread.status() == Status::Failed {
        return Err(Fault::value(thread.error()));
    }
    let record = Record::of(cx, thread);
    let results = record.results.borrow();
    Ok(cx.return_values([is_dead(thread).into()].into_iter().chain(results.iter().copied())))
}

/// Suspends the running coroutine, which must have arranged to be woken.
fn suspend<'gc>(cx: Cx<'gc>, then: impl Continuation<'gc>) -> Step<'gc> {
    cx.call_then(cx.builtin(Builtin::Yield), &[], then)
}

#[derive(Trace)]
enum Waiting<'gc> {
    Since(#[trace(skip)] Instant),
    For(Thread<'gc>),
}

impl<'gc> Continuation<'gc> for Waiting<'gc> {
    fn resume(&mut self, cx: Cx<'gc>, _: Args<'gc>, _: &[Value<'gc>]) -> Result<'gc, Step<'gc>> {
        Record::of(cx, cx.running_thread()).end_wait();
        match *self {
            Self::Since(start) => Ok(Step::value(start.elapsed().as_secs_f64())),
            Self::For(thread) => joined(cx, thread),
        }
    }
}

/// Takes a task out of the queues and closes it. One that has ended is left alone.
///
/// ```nyk
/// task.cancel(task.delay(60, error, "never raised"))
/// ```
#[native]
fn cancel<'gc>(cx: Cx<'gc>, thread: Thread<'gc>) -> Step<'gc> {
    if is_dead(thread) {
        return Step::NOTHING;
    }
    cx.call_then(
        cx.builtin(Builtin::CloseThread),
        &[thread.into()],
        Visit { thread, returns_thread: false },
    )
}
