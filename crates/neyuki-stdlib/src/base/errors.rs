//! Raising and catching errors. The VM makes protected calls itself, so the bodies of those
//! functions only see calls whose arguments are wrong.

use neyuki_messages::{base, runtime};
use neyuki_vm::native::{Args, Fault, Function, Rest, Result};
use neyuki_vm::{Cx, Value, native};

/// Raises `v` as it is.
///
/// ```nyk
/// local ok, problem = try(error, { code = 7 })
/// assert(not ok and problem.code == 7)
/// ```
#[native(raises(base::bare_error))]
pub fn error<'gc>(args: Args<'gc>, v: Option<Value<'gc>>) -> Result<'gc, ()> {
    Err(if args.is_empty() { base::bare_error().into() } else { Fault::value(v) })
}

/// Raises `message`. A string gets the position of the function at `level`: 1, the default, is
/// the one that called `error`, 2 is its caller, and 0 adds no position.
///
/// ```lua
/// assert(select(2, pcall(error, "plain", 0)) == "plain")
/// ```
#[native(name = "error")]
pub fn lua_error<'gc>(
    cx: Cx<'gc>,
    message: Option<Value<'gc>>,
    level: Option<i64>,
) -> Result<'gc, ()> {
    Err(Fault::value(with_position(cx, message.into(), level.unwrap_or(1))?))
}

/// Puts the position of the function at `level` before `error`, if that is a string.
pub(crate) fn with_position<'gc>(
    cx: Cx<'gc>,
    error: Value<'gc>,
    level: i64,
) -> Result<'gc, Value<'gc>> {
    let Some(text) = error.as_string().filter(|_| level > 0) else { return Ok(error) };
    let place = cx.running_thread().place(usize::try_from(level).unwrap_or(usize::MAX));
    let Some(place) = place else { return Ok(error) };
    let placed = cx.build_string(|out| {
        out.extend_from_slice(place.as_bytes());
        cx.write_bytes(out, &text)
    });
    Ok(placed?.into())
}

/// Returns all its arguments if `v` is true, and otherwise raises `msg`.
///
/// ```nyk
/// assert(select(2, try(assert, false, "no luck")) == "no luck")
/// ```
#[native(intrinsic = Assert, returns = "...any", raises(base::assertion_failed))]
pub fn assert<'gc>(
    cx: Cx<'gc>,
    v: Value<'gc>,
    msg: Option<Value<'gc>>,
    rest: Rest<'gc>,
) -> Result<'gc, &'gc [Value<'gc>]> {
    let is_lua = rest.args.dialect().is_lua();
    if v.is_truthy() {
        Ok(rest.args.values())
    } else if is_lua && rest.args.len() > 1 {
        Err(Fault::value(with_position(cx, msg.into(), 1)?))
    } else {
        Err(msg.map_or_else(|| base::assertion_failed().into(), Fault::value))
    }
}

/// Calls `f` with the other arguments. Returns `true` and its results, or `false` and its error.
///
/// ```nyk
/// local ok, root = pcall(math.sqrt, 4)
/// assert(ok and root == 2)
/// ```
#[native(intrinsic = ProtectedCall, returns = "(boolean, ...any)")]
pub fn pcall<'gc>(_f: Value<'gc>, _arguments: Rest<'gc>) -> Result<'gc, ()> {
    Err(runtime::missing_value("f").into())
}

/// Another name for `pcall`.
///
/// ```nyk
/// local ok, problem = try(error, "oops")
/// assert(not ok and problem == "oops")
/// ```
#[native(intrinsic = ProtectedCall, returns = "(boolean, ...any)")]
pub fn r#try<'gc>(f: Value<'gc>, arguments: Rest<'gc>) -> Result<'gc, ()> {
    pcall(f, arguments)
}

/// As `pcall`, but an error first goes to `handler`, while the calls that led to it are still on
/// the stack, and is replaced by the handler's result.
///
/// ```nyk
/// local _, problem = xpcall(error, string.upper, "oops")
/// assert(problem == "OOPS")
/// ```
#[native(intrinsic = HandledCall, returns = "(boolean, ...any)")]
pub fn xpcall<'gc>(_f: Callee, _handler: Function<'gc>, _arguments: Rest<'gc>) {}

/// What `xpcall` calls. It may be anything, as a failure to call it goes to the handler.
pub struct Callee;

impl native::Argument<'_> for Callee {
    const ANNOTATION: &'static str = "any";

    fn exact(_: Value) -> Option<Self> {
        Some(Self)
    }
}
