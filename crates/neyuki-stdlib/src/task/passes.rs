//! Running passes until a goal is reached.

use std::collections::VecDeque;
use std::time::Instant;

use neyuki_messages::system;
use neyuki_vm::native::{Args, Builtin, Continuation, Result, Step};
use neyuki_vm::{Cx, Thread, Trace, Value};

use super::joined;
use super::scheduler::{Record, Scheduler, Wakeup, is_dead, is_resumable};
use crate::streams::write_stderr;
use crate::system::wait_until;

/// When to stop. There is always at least one pass.
#[derive(Clone, Copy, Trace)]
pub enum Goal<'gc> {
    /// When nothing is queued.
    Idle,
    /// After a pass that began at this time or later. The result is the time taken.
    Time(#[trace(skip)] Instant),
    /// When the thread has ended, or as `Time`. The results are those of `task.join`.
    End(Thread<'gc>, #[trace(skip)] Option<Instant>),
}

/// The native that runs passes, between two of its resumptions.
#[derive(Trace)]
pub struct Passes<'gc> {
    goal: Goal<'gc>,
    #[trace(skip)]
    start: Instant,
    #[trace(skip)]
    pass_start: Instant,
    /// What is left of the current pass.
    due: VecDeque<Wakeup<'gc>>,
    /// The thread being resumed, and its arguments.
    call: Vec<Value<'gc>>,
}

impl<'gc> Passes<'gc> {
    /// `start` is the moment that the time taken counts from.
    pub fn start(cx: Cx<'gc>, start: Instant, goal: Goal<'gc>) -> Result<'gc, Step<'gc>> {
        let mut passes =
            Self { goal, start, pass_start: start, due: VecDeque::new(), call: vec![] };
        passes.begin_pass(cx, start);
        Ok(passes.advance(cx)?.unwrap_or_else(|| {
            cx.call_then(cx.builtin(Builtin::Resume), &passes.call.clone(), passes)
        }))
    }

    fn begin_pass(&mut self, cx: Cx<'gc>, now: Instant) {
        self.pass_start = now;
        Scheduler::of(cx).take_due(now, &mut self.due);
    }

    /// Prepares the next `call`, or else gives the results.
    fn advance(&mut self, cx: Cx<'gc>) -> Result<'gc, Option<Step<'gc>>> {
        loop {
            cx.charge(1)?;
            if let Some(wakeup) = self.due.pop_front() {
                if is_resumable(wakeup.thread) && !wakeup.is_stale() {
                    self.call.clear();
                    self.call.push(wakeup.thread.into());
                    self.call.extend(wakeup.arguments);
                    return Ok(None);
                }
            } else if let Some(results) = self.between_passes(cx)? {
                return Ok(Some(results));
            } else {
                self.begin_pass(cx, Instant::now());
            }
        }
    }

    /// Gives the results if the goal is reached, and otherwise waits until a pass is called for.
    fn between_passes(&self, cx: Cx<'gc>) -> Result<'gc, Option<Step<'gc>>> {
        let is_over = |deadline| self.pass_start >= deadline;
        let deadline = match self.goal {
            Goal::Time(deadline) if is_over(deadline) => {
                return Ok(Some(Step::value(self.start.elapsed().as_secs_f64())));
            }
            Goal::End(thread, deadline) if is_dead(thread) || deadline.is_some_and(is_over) => {
                return joined(cx, thread).map(Some);
            }
            Goal::Idle => None,
            Goal::Time(deadline) => Some(deadline),
            Goal::End(_, deadline) => deadline,
        };
        let mut scheduler = Scheduler::of(cx);
        let next = scheduler.next_due().into_iter().chain(deadline).min();
        if next.is_none() && !scheduler.has_jobs() {
            let is_met = matches!(self.goal, Goal::Idle);
            return if is_met {
                Ok(Some(Step::NOTHING))
            } else {
                Err(system::endless_join().into())
            };
        }
        wait_until(cx, next, |patience| scheduler.receive_jobs(patience).then_some(()))?;
        Ok(None)
    }
}

impl<'gc> Continuation<'gc> for Passes<'gc> {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        _: Args<'gc>,
        results: &[Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        after_resume(cx, self.call[0].as_thread().expect("a call starts with its thread"), results);
        Ok(self
            .advance(cx)?
            .unwrap_or_else(|| cx.call_again(cx.builtin(Builtin::Resume), &self.call)))
    }
}

/// Takes note of what resuming or closing `thread` gave.
pub fn after_resume<'gc>(cx: Cx<'gc>, thread: Thread<'gc>, results: &[Value<'gc>]) {
    match results {
        [flag, error, ..] if !flag.is_truthy() => {
            Scheduler::of(cx).has_failure = true;
            write_stderr(
                cx,
                format!("{}\n", system::task_failed(cx.error_text(*error))).as_bytes(),
            );
        }
        [_, values @ ..] if !values.is_empty() && is_dead(thread) => {
            let record = Record::of(cx, thread);
            *record.borrow_mut(cx.mutation(), &record.value().results) = values.into();
        }
        _ => {}
    }
    if is_dead(thread) {
        Scheduler::of(cx).note_end(thread);
    }
}
