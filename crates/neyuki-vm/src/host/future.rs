//! Host functions that wait, and calls as futures.
//!
//! An async function parks its [`Task`] and hands it the future, which is then polled outside the
//! VM. So any executor serves, and dropping the task drops the future.

use std::marker::PhantomData;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use super::{Builder, Chunk, FromLuaMulti, Function, IntoLuaMulti, Result, Signature, Task};
use crate::Vm;
use crate::dispatch::{Answer, Callback, HostCall};

impl Vm {
    /// A function that waits for a future. Scripts call it like any other, from any depth of
    /// coroutines, metamethods and library functions, provided that the host started them with
    /// [`Function::call_async`] or its like.
    pub fn create_async_function<F, A, Wait, R>(&self, function: F) -> Result<Function>
    where
        F: Fn(Vm, A) -> Wait + 'static,
        A: FromLuaMulti + 'static,
        Wait: Future<Output = Result<R>> + 'static,
        R: IntoLuaMulti + 'static,
    {
        self.create_callback(Rc::new(Awaiting::new(function)))
    }
}

impl Builder {
    /// Makes an async call give way to the executor whenever it has used this much fuel, so that a
    /// busy script starves no other future, and a timeout can end it.
    pub fn yield_every(self, fuel: u64) -> Self {
        self.set(|cx| cx.host.tasks.async_slice.set(Some(fuel)))
    }
}

impl Function {
    /// As [`call`](Self::call), but the script can wait for async functions. It runs in a
    /// coroutine of its own, so many calls can be in progress in one VM.
    pub async fn call_async<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<R> {
        self.start(arguments)?.await
    }
}

impl Chunk<'_> {
    /// As [`exec`](Self::exec), by way of [`Function::call_async`].
    pub async fn exec_async(self) -> Result<()> {
        self.call_async(()).await
    }

    /// As [`call`](Self::call), by way of [`Function::call_async`].
    pub async fn call_async<R: FromLuaMulti>(self, arguments: impl IntoLuaMulti) -> Result<R> {
        self.into_function()?.start(arguments)?.await
    }

    /// As [`eval`](Self::eval), by way of [`Function::call_async`].
    pub async fn eval_async<R: FromLuaMulti>(self) -> Result<R> {
        self.prefer_expression().call_async(()).await
    }
}

impl<R: FromLuaMulti> Future for Task<R> {
    type Output = Result<R>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<R>> {
        let slice = self.root.with(|cx, _| Ok(cx.host.tasks.async_slice.get()))?;
        self.get_mut().advance(context, slice)
    }
}

/// An async closure with the conversions of its arguments and results.
pub(super) struct Awaiting<F, A>(F, PhantomData<fn(A)>);

impl<F: Fn(Vm, A) -> Wait, A, Wait> Awaiting<F, A> {
    pub fn new(function: F) -> Self {
        Self(function, PhantomData)
    }
}

impl<F, A, Wait, R> Callback for Awaiting<F, A>
where
    F: Fn(Vm, A) -> Wait,
    A: FromLuaMulti,
    Wait: Future<Output = Result<R>> + 'static,
    R: IntoLuaMulti,
{
    fn call(&self, call: &HostCall) -> Answer {
        let vm = call.vm().clone();
        let future = call.arguments().map(|arguments| self.0(vm.clone(), arguments));
        call.answer(|cx| {
            let future = future.map_err(|error| cx.raise(error))?;
            cx.park(Some(Box::pin(async move { vm.pack_multi(future.await?) })))
        })
    }

    fn signature(&self) -> Signature {
        Signature::of::<A, R>()
    }
}
