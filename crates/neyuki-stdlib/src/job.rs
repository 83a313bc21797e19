//! Natives that may run metamethods on their way.
//!
//! A native cannot call a script and wait. One that needs a single call names the function that
//! goes on with [`then`]. One that needs many is a [`Job`]: a state machine that hands out the
//! VM's [`Outcome`]s one at a time, and is moved to the heap only if one of them is a call.

use neyuki_vm::native::{Args, Continuation, Result, Step};
use neyuki_vm::{Cx, Outcome, Trace, Value};

/// Work that goes forward by operations which may call a metamethod.
pub(crate) trait Job<'gc>: Trace + 'gc {
    /// Takes the result of the last operation, which is nil at first, and starts the next.
    fn advance(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        answer: Value<'gc>,
    ) -> Result<'gc, Progress<'gc>>;

    /// Does the job as the rest of the native that was given `args`.
    fn run(mut self, cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Step<'gc>>
    where
        Self: Sized,
    {
        Ok(match until_call(&mut self, cx, args, Value::NIL)? {
            Ok(step) => step,
            Err(call) => cx.call_then(call.function, call.arguments(), Waiting(self)),
        })
    }
}

/// How far a [`Job`] has come.
pub(crate) enum Progress<'gc> {
    /// It needs the result of this operation.
    Needs(Outcome<'gc>),
    /// It is over, and the native goes on like this.
    Done(Step<'gc>),
}

impl<'gc> Progress<'gc> {
    /// Waits for `operation`, whose errors Lua shows with no position when a native causes them.
    #[inline]
    pub fn after(operation: Result<'gc, Outcome<'gc>>) -> Result<'gc, Self> {
        operation.map(Self::Needs).map_err(|fault| fault.without_place())
    }
}

#[inline]
fn until_call<'gc>(
    job: &mut impl Job<'gc>,
    cx: Cx<'gc>,
    args: Args<'gc>,
    mut answer: Value<'gc>,
) -> Result<'gc, std::result::Result<Step<'gc>, neyuki_vm::MetaCall<'gc>>> {
    loop {
        match job.advance(cx, args, answer)? {
            Progress::Needs(Outcome::Value(value)) => answer = value,
            Progress::Needs(Outcome::Call(call)) => return Ok(Err(call)),
            Progress::Done(step) => return Ok(Ok(step)),
        }
        cx.charge(1)?;
    }
}

#[derive(Trace)]
struct Waiting<J: Trace>(J);

impl<'gc, J: Job<'gc>> Continuation<'gc> for Waiting<J> {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        let stop = until_call(&mut self.0, cx, args, nth(results, 0))?;
        Ok(stop.unwrap_or_else(|call| cx.call_again(call.function, call.arguments())))
    }
}

/// The rest of a native, given its own arguments and the results of a call.
pub(crate) type Sequel = for<'gc> fn(Cx<'gc>, Args<'gc>, &[Value<'gc>]) -> Result<'gc, Step<'gc>>;

/// The continuation that runs `sequel`.
pub(crate) fn then<'gc>(sequel: Sequel) -> impl Continuation<'gc> {
    Then(sequel)
}

/// Runs `sequel` on the result of `outcome`, at once if that needs no call.
#[inline(always)]
pub(crate) fn with_outcome<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    outcome: Outcome<'gc>,
    sequel: Sequel,
) -> Result<'gc, Step<'gc>> {
    match outcome {
        Outcome::Value(value) => sequel(cx, args, &[value]),
        Outcome::Call(call) => Ok(cx.call_then(call.function, call.arguments(), then(sequel))),
    }
}

#[derive(Trace)]
struct Then(#[trace(skip)] Sequel);

impl<'gc> Continuation<'gc> for Then {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        self.0(cx, args, results)
    }
}

/// The result at `index`, or nil.
#[inline(always)]
pub(crate) fn nth<'gc>(results: &[Value<'gc>], index: usize) -> Value<'gc> {
    results.get(index).copied().unwrap_or_default()
}
