//! A VM on a thread of its own.

use std::panic::AssertUnwindSafe;
use std::sync::mpsc::sync_channel;

use futures_channel::{mpsc, oneshot};
use futures_util::future::{self, LocalBoxFuture};
use futures_util::{FutureExt, StreamExt};
use neyuki_messages::host;

use super::Result;
use crate::{Error, InterruptHandle, Vm};

type Job = Box<dyn FnOnce(Vm) -> LocalBoxFuture<'static, ()> + Send>;

/// A VM on a thread of its own, for hosts whose futures must be `Send`.
///
/// Clones share the thread. It ends when they have all been dropped and its jobs are done. It
/// belongs to no executor, so a job spawns what needs one, such as a timer, on the host's.
///
/// ```
/// use neyuki_vm::prelude::*;
///
/// let worker = Worker::spawn(|| Vm::builder().fuel(1_000).build())?;
/// let answer = worker.run(async |vm| vm.load("6 * 7").eval_async::<i64>().await);
/// let elsewhere = std::thread::spawn(|| futures_executor::block_on(answer));
/// assert_eq!(elsewhere.join().unwrap()?, 42);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Worker {
    jobs: mpsc::UnboundedSender<Job>,
    interrupt: InterruptHandle,
}

impl Worker {
    /// Starts the thread, and waits for `build` to make the VM there.
    pub fn spawn(build: impl FnOnce() -> Result<Vm> + Send + 'static) -> Result<Self> {
        let ((jobs, queue), (report, outcome)) = (mpsc::unbounded::<Job>(), sync_channel(1));
        std::thread::Builder::new().name("neyuki worker".into()).spawn(move || {
            let built = build();
            let interrupt = built.as_ref().map(Vm::interrupt_handle).map_err(Error::clone);
            if let (Ok(vm), Ok(())) = (built, report.send(interrupt)) {
                futures_executor::block_on(queue.for_each_concurrent(None, |job| {
                    // A job that panics drops its answer's sender, and fails alone.
                    AssertUnwindSafe(async { job(vm.clone()).await }).catch_unwind().map(drop)
                }));
            }
        })?;
        Ok(Self { jobs, interrupt: outcome.recv().map_err(|_| failed())?? })
    }

    /// Starts `job` on the worker's thread. Jobs take turns whenever one waits, and dropping the
    /// returned future cancels the job there.
    pub fn run<F, R>(&self, job: F) -> impl Future<Output = Result<R>> + Send + use<F, R>
    where
        F: AsyncFnOnce(Vm) -> Result<R> + Send + 'static,
        R: Send + 'static,
    {
        let (mut reply, answer) = oneshot::channel();
        let job = async move |vm| {
            let first = future::select(reply.cancellation(), Box::pin(job(vm))).await;
            if let future::Either::Right((result, _)) = first {
                reply.send(result).ok();
            }
        };
        // If the thread has gone, the job is dropped here, and the answer says so.
        self.jobs.unbounded_send(Box::new(|vm| job(vm).boxed_local())).ok();
        answer.map(|result| result.unwrap_or_else(|_| Err(failed())))
    }

    /// A handle that stops the script that is running.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        self.interrupt.clone()
    }
}

fn failed() -> Error {
    Error::Misuse(host::worker_failed())
}
