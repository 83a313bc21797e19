//! The `coroutine` library. The VM switches threads itself, so the bodies of `resume`, `yield` and
//! Lua's `close` only see the calls that it refuses.

use neyuki_messages::{Message, runtime};
use neyuki_vm::native::{
    Args, Argument, Builtin, Fault, Function, Rest, Result, Step, refuse_resume, refuse_yield,
};
use neyuki_vm::{Cx, Dialect, Native, Status, Str, Thread, Value, native};

use crate::Module;
use crate::base::with_position;
use crate::job::{nth, then};

pub static MODULE: Module = Module {
    name: "coroutine",
    shared: &[&CREATE, &ISYIELDABLE, &RESUME, &RUNNING, &STATUS, &WRAP, &YIELD],
    neyuki: &[&CLOSE],
    lua: &[&LUA_CLOSE],
    complete: |_, _, _| Ok(()),
};

/// A coroutine argument. Neyuki also takes any table, as a coroutine that is dead.
struct Coroutine<'gc>(Option<Thread<'gc>>);

impl<'gc> Argument<'gc> for Coroutine<'gc> {
    const ANNOTATION: &'static str = "thread";

    #[inline(always)]
    fn exact(value: Value<'gc>) -> Option<Self> {
        value.as_thread().map(|thread| Self(Some(thread)))
    }

    fn coerce(_: Cx<'gc>, dialect: Dialect, value: Value<'gc>) -> Option<Self> {
        (!dialect.is_lua() && value.as_table().is_some()).then_some(Self(None))
    }
}

impl Coroutine<'_> {
    fn status(&self) -> Status {
        self.0.map_or(Status::Finished, Thread::status)
    }

    fn close_refusal(&self) -> Option<Message> {
        let is_active = matches!(self.status(), Status::Running | Status::Normal);
        is_active.then(|| runtime::cannot_close(self.status().name()))
    }
}

/// Returns a suspended coroutine that will run `f`.
///
/// ```nyk
/// assert(coroutine.status(coroutine.create(print)) == "suspended")
/// ```
#[native(returns = "thread")]
fn create<'gc>(cx: Cx<'gc>, f: Function<'gc>) -> Thread<'gc> {
    Thread::new(cx, f.0)
}

/// Runs `co` until it yields or ends. Returns `true` and what it yielded or returned, or `false`
/// and an error. The values become its arguments, or the results of the `yield` it waits in.
///
/// ```nyk
/// local co = coroutine.create(function(n) coroutine.yield(n + 1) end)
/// assert(select(2, coroutine.resume(co, 1)) == 2)
/// ```
#[native(intrinsic = Resume, returns = "(boolean, ...any)")]
fn resume<'gc>(
    cx: Cx<'gc>,
    co: Coroutine<'gc>,
    values: Rest<'gc>,
) -> Result<'gc, (bool, Str<'gc>)> {
    let dialect = values.args.dialect();
    let refusal = co.0.map_or_else(
        || runtime::cannot_resume(co.status().name()),
        |thread| refuse_resume(dialect, thread),
    );
    Ok((false, cx.string(refusal.text(dialect))?))
}

/// Suspends the running coroutine, whose `resume` returns the values. Returns those of the next
/// `resume`.
///
/// ```nyk
/// local echo = coroutine.wrap(function() return coroutine.yield() end)
/// echo()
/// assert(echo("hello") == "hello")
/// ```
#[native(intrinsic = Yield, returns = "...any")]
fn r#yield<'gc>(cx: Cx<'gc>, _values: Rest<'gc>) -> Result<'gc, ()> {
    Err(refuse_yield(cx))
}

/// Returns a function that resumes a new coroutine of `f`, returns what that yields, and raises
/// what it raises.
///
/// ```nyk
/// local count = coroutine.wrap(function() for n = 1, 3 do coroutine.yield(n) end end)
/// assert(count() == 1 and count() == 2)
/// ```
#[native(returns = "function")]
fn wrap<'gc>(cx: Cx<'gc>, dialect: Dialect, f: Function<'gc>) -> Native<'gc> {
    Native::new(cx, &WRAPPED, "coroutine", dialect).bind(cx, &[create(cx, f).into()])
}

/// The function that `wrap` returns. A coroutine that has failed is closed before its error goes on.
#[native(name = "wrap", intrinsic = ResumeBound)]
fn wrapped<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Step<'gc>> {
    let thread = args.callee().bound(0).as_thread().expect("`wrap` binds the coroutine");
    if !args.callee().bound(1).is_truthy() {
        return Err(refuse_resume(args.dialect(), thread).into());
    }
    args.callee().set_bound(cx, 1, Value::FALSE);
    let pass_on = then(|cx, args, results| {
        Err(Fault::value(with_position(cx, nth(results, 1), args.dialect().is_lua().into())?))
    });
    Ok(cx.call_then(cx.builtin(Builtin::CloseThread), &[thread.into()], pass_on))
}

/// Returns `"suspended"`, `"running"`, `"dead"`, or `"normal"` if `co` waits for a coroutine that
/// it resumed.
///
/// ```nyk
/// local co = coroutine.create(function() end)
/// coroutine.resume(co)
/// assert(coroutine.status(co) == "dead")
/// ```
#[native(returns = "string")]
fn status<'gc>(cx: Cx<'gc>, co: Coroutine<'gc>) -> Result<'gc, Str<'gc>> {
    cx.cached_string(co.status().name())
}

/// Returns whether `co`, by default the running coroutine, can yield.
///
/// ```nyk
/// assert(coroutine.wrap(coroutine.isyieldable)())
/// ```
#[native(returns = "boolean")]
fn isyieldable<'gc>(cx: Cx<'gc>, co: Option<Thread<'gc>>) -> bool {
    co.unwrap_or(cx.running_thread()).is_yieldable(cx)
}

/// Returns the running coroutine and `false`. In the main program it returns nil, or in Lua the
/// main thread, and `true`.
///
/// ```nyk
/// assert(type(coroutine.wrap(coroutine.running)()) == "thread")
/// ```
#[native(returns = "(thread?, boolean)")]
fn running<'gc>(cx: Cx<'gc>, dialect: Dialect) -> (Option<Thread<'gc>>, bool) {
    let is_main = cx.running_thread() == cx.main_thread();
    ((dialect.is_lua() || !is_main).then(|| cx.running_thread()), is_main)
}

/// Makes a suspended or dead coroutine dead and returns `true`. For any other it returns `false`
/// and a message.
///
/// ```nyk
/// local co = coroutine.create(print)
/// assert(coroutine.close(co) and coroutine.status(co) == "dead")
/// ```
#[native(returns = "(boolean, string?)")]
fn close<'gc>(cx: Cx<'gc>, co: Coroutine<'gc>) -> Result<'gc, Step<'gc>> {
    if let Some(refusal) = co.close_refusal() {
        return Ok(cx.return_values([Value::FALSE, cx.string(refusal.to_string())?.into()]));
    }
    let Some(thread) = co.0 else { return Ok(Step::value(true)) };
    let (closer, thread) = (cx.builtin(Builtin::CloseThread), [thread.into()]);
    Ok(match co.status() {
        Status::Failed => cx.call_then(closer, &thread, then(|_, _, _| Ok(Step::value(true)))),
        _ => cx.call(closer, &thread),
    })
}

/// Closes the pending `<close>` variables of a suspended or dead coroutine and makes it dead.
/// Returns `true`, or `false` and the error that stopped it or that closing raised.
///
/// ```lua
/// local co = coroutine.create(error)
/// coroutine.resume(co, "oops")
/// assert(select(2, coroutine.close(co)) == "oops")
/// ```
#[native(name = "close", intrinsic = CloseThread, returns = "(boolean, any)")]
fn lua_close<'gc>(co: Coroutine<'gc>) -> Result<'gc, ()> {
    Err(co.close_refusal().unwrap_or_else(runtime::resume_overflow).into())
}
