//! The VM's own functions, which natives call to get at control flow.

use std::cell::RefCell;

use neyuki_gc::Trace;
use neyuki_messages::{Dialect, Message, runtime};

use super::{Args, Continuation, Fault, NativeInfo, Rest, Result, Step};
use crate::{Cx, Metamethod, Native, Status, Thread, Value, native};

/// A function for natives to [`call`](Cx::call). None of them counts as a level of the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `(f, ...)`, as `pcall`.
    ProtectedCall,
    /// `(f, handler, ...)`, as `xpcall`.
    HandledCall,
    /// `(thread, ...)`, as `coroutine.resume`.
    Resume,
    /// `(...)`, as `coroutine.yield`.
    Yield,
    /// `(thread)`: closes a coroutine, and gives `true`, or `false` and its error.
    CloseThread,
    /// Collects fully and runs the finalizers that are due.
    Collect,
    /// Advances a major cycle, runs the finalizers that are due, and gives whether it ended.
    CollectStep,
    /// Runs the finalizers that are due.
    Finalize,
    /// Runs every finalizer, as a Lua program's end does.
    FinalizeAll,
}

impl Builtin {
    pub(crate) const COUNT: usize = Self::FinalizeAll as usize + 1;
    /// The library name that marks a native as one of these.
    pub(crate) const LIBRARY: &str = "(vm)";

    /// Whether `native`, which is one of these, is one that calls finalizers.
    pub(crate) fn runs_finalizers(native: Native) -> bool {
        let finalizing = [Self::Collect, Self::CollectStep, Self::Finalize, Self::FinalizeAll];
        finalizing.iter().any(|builtin| std::ptr::eq(builtin.info(), native.info()))
    }

    fn info(self) -> &'static NativeInfo {
        [
            &PROTECTED_CALL,
            &HANDLED_CALL,
            &RESUME,
            &YIELD,
            &CLOSE_THREAD,
            &COLLECT,
            &COLLECT_STEP,
            &FINALIZE,
            &FINALIZE_ALL,
        ][self as usize]
    }
}

impl<'gc> Cx<'gc> {
    /// The function for `builtin`.
    pub fn builtin(self, builtin: Builtin) -> Native<'gc> {
        let slot = &self.builtins[builtin as usize];
        let native = slot.get().unwrap_or_else(|| {
            Native::new(self, builtin.info(), Builtin::LIBRARY, Dialect::Neyuki)
        });
        slot.set(Some(native));
        native
    }

    /// Whether a finalizer is running.
    #[inline(always)]
    pub fn is_finalizing(self) -> bool {
        self.machine.is_finalizing.get()
    }
}

impl Status {
    /// The name that `coroutine.status` gives.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fresh | Self::Suspended => "suspended",
            Self::Running => "running",
            Self::Normal => "normal",
            Self::Finished | Self::Failed => "dead",
        }
    }
}

/// Why the VM would not resume `thread`.
pub fn refuse_resume(dialect: Dialect, thread: Thread) -> Message {
    match thread.status() {
        Status::Fresh | Status::Suspended => runtime::resume_overflow(),
        Status::Running | Status::Normal if dialect.is_lua() => {
            runtime::cannot_resume("non-suspended")
        }
        status => runtime::cannot_resume(status.name()),
    }
}

/// Why the VM would not yield.
pub fn refuse_yield(cx: Cx) -> Fault {
    Fault::unplaced(match cx.running_thread() == cx.main_thread() {
        true => runtime::yield_outside_coroutine(),
        false => runtime::yield_across_barrier(),
    })
}

#[native(intrinsic = ProtectedCall)]
fn protected_call<'gc>() -> Result<'gc, ()> {
    Err(runtime::missing_value("f").into())
}

#[native(intrinsic = HandledCall)]
fn handled_call<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, ()> {
    Err(args.mismatch(cx, 1, "handler", "function"))
}

#[native(intrinsic = Resume)]
fn resume<'gc>(cx: Cx<'gc>, co: Thread<'gc>) -> Result<'gc, (bool, crate::Str<'gc>)> {
    Ok((false, cx.string(refuse_resume(Dialect::Neyuki, co).to_string())?))
}

#[native(intrinsic = Yield)]
fn r#yield<'gc>(cx: Cx<'gc>) -> Result<'gc, ()> {
    Err(refuse_yield(cx))
}

#[native(intrinsic = CloseThread)]
fn close_thread<'gc>(co: Thread<'gc>) -> Result<'gc, ()> {
    Err(match co.status() {
        Status::Running | Status::Normal => runtime::cannot_close(co.status().name()).into(),
        _ => runtime::resume_overflow().into(),
    })
}

#[native(intrinsic = Collect)]
fn collect<'gc>(cx: Cx<'gc>, results: Rest<'gc>) -> Step<'gc> {
    finalize(cx, results)
}

#[native(intrinsic = CollectStep)]
fn collect_step<'gc>(cx: Cx<'gc>, results: Rest<'gc>) -> Step<'gc> {
    finalize(cx, results)
}

#[native]
fn finalize_all<'gc>(cx: Cx<'gc>, results: Rest<'gc>) -> Step<'gc> {
    cx.collector.finalize_all();
    finalize(cx, results)
}

/// Runs the finalizers that are due, unless one is running already, and returns its arguments.
#[native]
fn finalize<'gc>(cx: Cx<'gc>, results: Rest<'gc>) -> Step<'gc> {
    let Some(call) = (!cx.is_finalizing()).then(|| next_finalizer(cx)).flatten() else {
        return cx.return_values(results.iter().copied());
    };
    cx.machine.is_finalizing.set(true);
    cx.running_thread().0.barriers.update(|barriers| barriers + 1);
    cx.call_then(cx.builtin(Builtin::ProtectedCall), &call, Finalizing)
}

fn next_finalizer<'gc>(cx: Cx<'gc>) -> Option<[Value<'gc>; 2]> {
    std::iter::from_fn(|| cx.take_finalizable())
        .map(|object| [cx.metamethod(Dialect::Lua, object, Metamethod::Gc), object])
        .find(|[finalizer, _]| !finalizer.is_nil())
}

/// Where the errors of finalizers are reported. It is one of a VM's [`data`](Cx::data).
#[derive(Default)]
pub struct WarningSink(pub RefCell<Option<Warn>>);

type Warn = Box<dyn for<'gc> Fn(Cx<'gc>, &str)>;

#[derive(Trace)]
struct Finalizing;

impl<'gc> Continuation<'gc> for Finalizing {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        if let ([succeeded, error], Some(warn)) = (results, &*cx.data::<WarningSink>().0.borrow())
            && !succeeded.is_truthy()
        {
            warn(cx, &runtime::finalizer_failed(cx.error_text(*error)).to_string());
        }
        if let Some(call) = next_finalizer(cx) {
            return Ok(cx.call_again(cx.builtin(Builtin::ProtectedCall), &call));
        }
        cx.machine.is_finalizing.set(false);
        cx.running_thread().0.barriers.update(|barriers| barriers - 1);
        Ok(cx.return_values(args.iter().copied()))
    }
}
