//! Calls that can be set aside and continued: when a slice of fuel is used up, or to wait for an
//! async function.
//!
//! A task runs in a coroutine of its own, its *root*, and the script may have resumed others from
//! there. To *park*, the innermost one takes the root's resumer as its own and yields, so control
//! goes straight to the host and no script sees it. Once resumed, it puts the chain back together.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, Waker, ready};

use neyuki_gc::Trace;
use neyuki_messages::{Dialect, host};

use super::multi::Place;
use super::{FromLuaMulti, Function, IntoLuaMulti, MultiValue, Raw, Result, Thread};
use crate::heap::Root;
use crate::native::{Args, Builtin, Continuation, Step};
use crate::{Cx, Error, Native, Status, Vm, native};

/// The fuel that continuing a task uses before the script makes any progress.
const ENTRY_FUEL: u64 = 2;

/// What an async host function has yet to give.
pub(super) type Awaited = Pin<Box<dyn Future<Output = Result<MultiValue>>>>;

/// How the running task and its script talk to each other.
#[derive(Default)]
pub(super) struct Tasks {
    root: RefCell<Option<Thread>>,
    /// The coroutine that has just parked, and what it waits for.
    parked: Cell<Option<(Thread, Option<Awaited>)>>,
    /// What it has waited for.
    answer: Cell<Option<Result<MultiValue>>>,
    /// The slice of a task that runs as a future.
    #[cfg(feature = "async")]
    pub async_slice: Cell<Option<u64>>,
}

/// A call that runs a slice at a time, and ends with an `R`. Dropping it abandons the call.
///
/// ```
/// use neyuki_vm::prelude::*;
///
/// let vm = Vm::new();
/// let sum = vm.load("local sum = 0 for i = 1, 10000 do sum += i end return sum");
/// let mut task = sum.into_function()?.start::<i64>(())?;
/// assert_eq!(task.resume(6_000)?, None);
/// assert_eq!(task.resume(6_000)?, Some(50_005_000));
/// # Ok::<(), Error>(())
/// ```
#[must_use = "a task does nothing until it is resumed"]
pub struct Task<R> {
    pub(super) root: Thread,
    /// `None` once the task has ended.
    next: Option<Next>,
    result: PhantomData<fn() -> R>,
}

/// How a task goes on.
struct Next {
    thread: Thread,
    arguments: MultiValue,
    is_parked: bool,
    awaited: Option<Awaited>,
}

impl Function {
    /// Prepares a call that suspends, rather than fails, when the fuel that it is given runs out.
    pub fn start<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<Task<R>> {
        let vm = self.0.vm()?;
        let (root, arguments) = (vm.create_thread(self.clone())?, vm.pack_multi(arguments)?);
        let next = Next { thread: root.clone(), arguments, is_parked: false, awaited: None };
        Ok(Task { root, next: Some(next), result: PhantomData })
    }
}

impl Vm {
    /// Converts Rust values to a list of script values.
    pub fn pack_multi(&self, values: impl IntoLuaMulti) -> Result<MultiValue> {
        self.with(|cx| {
            let mut raw = Vec::new();
            values.push_raw(cx, &mut raw)?;
            MultiValue::from_raw_list(&raw, cx, Place::Result)
        })
    }
}

impl<R: FromLuaMulti> Task<R> {
    /// Runs until the call returns or has used about `fuel`, which gives `None`. So does a yield
    /// from the call's own coroutine.
    ///
    /// A library function, a finalizer or a host's blocking call is never suspended halfway, so it
    /// can overrun the slice. The VM's own [fuel](Vm::set_fuel) is used up too, and still stops it.
    pub fn resume(&mut self, fuel: u64) -> Result<Option<R>> {
        match self.advance(&mut Context::from_waker(Waker::noop()), Some(fuel)) {
            Poll::Ready(result) => result.map(Some),
            Poll::Pending => Ok(None),
        }
    }

    pub(super) fn advance(&mut self, context: &mut Context, fuel: Option<u64>) -> Poll<Result<R>> {
        let vm = self.root.0.vm()?;
        let end =
            vm.with(|cx| Ok(fuel.map(|fuel| (cx.spent_fuel() + ENTRY_FUEL).saturating_add(fuel))))?;
        loop {
            let answer = match self.next.as_mut().and_then(|next| next.awaited.as_mut()) {
                Some(awaited) => Some(ready!(awaited.as_mut().poll(context))),
                None => None,
            };
            let next = self.next.take().ok_or_else(|| Error::Misuse(host::task_is_over()))?;
            if let Some(result) = self.run_slice(&vm, next, answer, end)? {
                return Poll::Ready(Ok(result));
            }
            let is_waiting = self.next.as_ref().is_some_and(|next| next.awaited.is_some());
            if !is_waiting || end.is_some_and(|end| vm.enter(|cx| cx.spent_fuel()) >= end) {
                context.waker().wake_by_ref();
                return Poll::Pending;
            }
        }
    }

    fn run_slice(
        &mut self,
        vm: &Vm,
        Next { thread, arguments, is_parked, .. }: Next,
        answer: Option<Result<MultiValue>>,
        end: Option<u64>,
    ) -> Result<Option<R>> {
        let slice = Slice::start(vm, &self.root, end);
        thread.with(|cx, thread| {
            cx.host.tasks.answer.set(answer);
            if is_parked {
                thread.0.status.set(Status::Suspended);
            }
            Ok(())
        })?;
        let result =
            thread.control(Builtin::Resume, arguments, |cx, results| self.stand(cx, results));
        drop(slice);
        if result.is_err() {
            // The error to report is the first, which has the traceback.
            self.root.close().ok();
        }
        result
    }

    /// Notes where the task stands, now that control has come back with `results`.
    fn stand<'gc>(&mut self, cx: Cx<'gc>, results: &[Raw<'gc>]) -> Result<Option<R>> {
        let (parked, results) = (cx.host.tasks.parked.take(), cx.outcome_of(&self.root, results)?);
        let is_parked = parked.is_some();
        let (thread, awaited) = parked.unwrap_or_else(|| (self.root.clone(), None));
        let status = &Thread::check(thread.0.raw(cx)?)?.0.value().status;
        if status.get() != Status::Suspended {
            return R::from_raw_list(results, cx, Place::Result).map(Some);
        } else if is_parked {
            // So that no script can resume or close it.
            status.set(Status::Normal);
        }
        self.next = Some(Next { thread, arguments: MultiValue::default(), is_parked, awaited });
        Ok(None)
    }
}

/// Makes a task the running one for as long as this lives. Tasks nest by way of host functions.
struct Slice<'a> {
    vm: &'a Vm,
    outer_root: Option<Thread>,
    outer_end: Option<u64>,
}

impl<'a> Slice<'a> {
    fn start(vm: &'a Vm, root: &Thread, end: Option<u64>) -> Self {
        vm.enter(|cx| {
            let outer_root = cx.host.tasks.root.replace(Some(root.clone()));
            Self { vm, outer_root, outer_end: cx.replace_slice_end(end) }
        })
    }
}

impl Drop for Slice<'_> {
    fn drop(&mut self) {
        self.vm.enter(|cx| {
            cx.host.tasks.root.replace(self.outer_root.take());
            cx.host.tasks.parked.take();
            cx.replace_slice_end(self.outer_end);
        });
    }
}

impl<'gc> Cx<'gc> {
    /// Whether the running task has used its slice, and can park here.
    #[inline]
    pub(crate) fn must_park(self) -> bool {
        self.is_slice_over() && self.parkable_root().is_some()
    }

    /// The function that parks the running task. It is no level of the stack.
    pub(crate) fn parking_function(self) -> Raw<'gc> {
        Native::new(self, &END_SLICE, Builtin::LIBRARY, Dialect::Neyuki).into()
    }

    /// The running task's root, unless something that cannot be suspended stands in between.
    fn parkable_root(self) -> Option<crate::Thread<'gc>> {
        let root = self.host.tasks.root.borrow().as_ref()?.0.get(self)?.as_thread()?;
        std::iter::successors(Some(self.running_thread()), |thread| thread.0.resumer.get())
            .take_while(|thread| thread.is_yieldable(self))
            .find(|thread| *thread == root)
    }

    /// Parks the running task. The calling native then returns what `awaited` gives, if anything.
    pub(super) fn park(self, awaited: Option<Awaited>) -> native::Result<'gc, Step<'gc>> {
        let (root, thread) =
            (self.parkable_root().ok_or_else(host::cannot_wait)?, self.running_thread());
        self.host.tasks.parked.set(Some((Thread(Root::new(self, thread)), awaited)));
        let rejoin = Rejoin { root, resumer: thread.0.resumer.get(), depth: thread.0.depth.get() };
        thread.0.resumer.set(root.0.resumer.take());
        Ok(self.call_then(self.builtin(Builtin::Yield), &[], rejoin))
    }
}

#[native]
fn end_slice<'gc>(cx: Cx<'gc>) -> native::Result<'gc, Step<'gc>> {
    cx.park(None)
}

/// The link that parking took out of the chain of coroutines.
#[derive(Trace)]
struct Rejoin<'gc> {
    root: crate::Thread<'gc>,
    resumer: Option<crate::Thread<'gc>>,
    depth: u32,
}

impl<'gc> Continuation<'gc> for Rejoin<'gc> {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        _: Args<'gc>,
        _: &'gc [Raw<'gc>],
    ) -> native::Result<'gc, Step<'gc>> {
        let thread = cx.running_thread();
        if thread != self.root {
            self.root.0.resumer.set(thread.0.resumer.replace(self.resumer));
            cx.collector.remember(self.root.object());
            thread.0.depth.set(self.depth);
        }
        cx.host.tasks.answer.take().map_or(Ok(Step::NOTHING), |answer| cx.conclude(answer))
    }
}
