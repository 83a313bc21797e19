//! The handle of a coroutine.

use super::handle::handle;
use super::multi::Place;
use super::{FromLuaMulti, Function, IntoLua, IntoLuaMulti, Raw, Result};
use crate::heap::Root;
use crate::native::Builtin;
use crate::{Cx, Status, Vm};

handle! {
    /// A coroutine.
    Thread, Thread, "thread", crate::Thread<'gc>, Raw::as_thread
}

impl Vm {
    /// A coroutine that will call `function`.
    pub fn create_thread(&self, function: Function) -> Result<Thread> {
        self.with(|cx| Ok(Thread(Root::new(cx, crate::Thread::new(cx, function.into_raw(cx)?)))))
    }
}

impl Thread {
    /// Runs the coroutine until it yields or returns, and gives the values.
    pub fn resume<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<R> {
        self.control(Builtin::Resume, arguments, |cx, results| {
            R::from_raw_list(cx.outcome_of(self, results)?, cx, Place::Result)
        })
    }

    /// Ends a coroutine that is suspended or has failed, and closes its pending variables. The
    /// error is the one that it failed with, or one raised while closing.
    pub fn close(&self) -> Result<()> {
        self.control(Builtin::CloseThread, (), |cx, results| cx.outcome_of(self, results).map(drop))
    }

    /// What the coroutine is doing.
    pub fn status(&self) -> Result<Status> {
        self.with(|_, thread| Ok(thread.status()))
    }

    pub(super) fn control<R>(
        &self,
        operation: Builtin,
        arguments: impl IntoLuaMulti,
        finish: impl for<'gc> FnOnce(Cx<'gc>, &[Raw<'gc>]) -> Result<R>,
    ) -> Result<R> {
        self.0.vm()?.0.run(
            |cx| {
                let step = cx.call_with(|values| {
                    values.push(cx.builtin(operation).into());
                    (self, arguments).push_raw(cx, values)
                });
                step.map(Ok)
            },
            finish,
        )?
    }
}

impl<'gc> Cx<'gc> {
    /// Takes apart results that are `true` and values, or `false` and an error.
    pub(super) fn outcome_of<'a>(
        self,
        thread: &Thread,
        results: &'a [Raw<'gc>],
    ) -> Result<&'a [Raw<'gc>]> {
        match results {
            [succeeded, error] if !succeeded.is_truthy() => {
                Err(self.uncaught(*error, Thread::check(thread.0.raw(self)?)?))
            }
            _ => Ok(results.get(1..).unwrap_or_default()),
        }
    }
}
