//! Blocking calls. In a task one runs on a thread of its own, and anywhere else on the VM's.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use neyuki_vm::native::{Args, Builtin, Continuation, Fault, Result, Step};
use neyuki_vm::{Cx, Trace, Value};

use super::scheduler::{Record, Scheduler, Wakeup};
use super::{is_in_task, suspend};
use crate::system::{PATIENCE, wait_until};

/// Work that waits for the system and needs no VM meanwhile.
pub trait Job: Send + 'static {
    /// Works for about `patience` at most, and tells whether the work is over.
    fn advance(&mut self, patience: Duration) -> bool;

    /// Gives the work up, because the program is being stopped.
    fn abort(&mut self) {}

    /// The call's result.
    fn finish<'gc>(self: Box<Self>, cx: Cx<'gc>) -> Result<'gc, Value<'gc>>;
}

/// Returns the result of `job`. If a task asks for it, the others run meanwhile.
pub fn block_on<'gc>(cx: Cx<'gc>, job: impl Job) -> Result<'gc, Step<'gc>> {
    let mut job = Box::new(job);
    if !is_in_task(cx) {
        let waited = wait_until(cx, None, |patience| job.advance(patience).then_some(()));
        waited.inspect_err(|_| job.abort())?;
        return job.finish(cx).map(Step::value);
    }
    let mut scheduler = Scheduler::of(cx);
    let number = scheduler.wake_for_job(Wakeup::ending_wait(cx, cx.running_thread()));
    let sender = scheduler.mailbox.sender.clone();
    let work = move || {
        while !job.advance(PATIENCE) {}
        let _the_vm_may_be_gone = sender.send((number, job));
    };
    if thread::Builder::new().spawn(work).is_err() {
        Record::of(cx, cx.running_thread()).end_wait();
        return Err(Fault::out_of_memory());
    }
    Ok(suspend(cx, Blocked))
}

#[derive(Trace)]
struct Blocked;

impl<'gc> Continuation<'gc> for Blocked {
    fn resume(&mut self, cx: Cx<'gc>, _: Args<'gc>, _: &[Value<'gc>]) -> Result<'gc, Step<'gc>> {
        let record = Record::of(cx, cx.running_thread());
        // A script may resume the task early, but the call has no result until its job is in.
        let Some(job) = record.job.take() else {
            return Ok(cx.call_again(cx.builtin(Builtin::Yield), &[]));
        };
        record.end_wait();
        job.finish(cx).map(Step::value)
    }
}

/// A job that is over, with its number.
type Delivery = (u64, Box<dyn Job>);

/// Where jobs come in.
pub struct Mailbox {
    sender: Sender<Delivery>,
    receiver: Receiver<Delivery>,
}

impl Default for Mailbox {
    fn default() -> Self {
        let (sender, receiver) = mpsc::channel();
        Self { sender, receiver }
    }
}

impl Mailbox {
    pub fn receive(&self, patience: Duration) -> Option<Delivery> {
        self.receiver.recv_timeout(patience).ok()
    }
}
