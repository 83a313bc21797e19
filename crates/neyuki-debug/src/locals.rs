//! `debug.getlocal` and `debug.setlocal`.

use neyuki_messages::debug as errors;
use neyuki_vm::introspect::{Entry, Inspector, Introspect, Scope};
use neyuki_vm::native::{Fault, Rest, Result, Step};
use neyuki_vm::{Cx, Dialect, Str, Value, native};

use crate::arguments::{Frame, OnThread, from_one};

/// Where a local is, and what it holds.
type Local<'gc> = (Scope<Inspector<'gc>>, usize, Entry<Inspector<'gc>>);

/// `getlocal(co?, level, n)` returns the name and value of the `n`th local in scope at a frame, or
/// `nil` if there is none. A negative `n` reads the `-n`th extra argument. `getlocal(f, n)` returns
/// the name of the `n`th parameter of `f`. Lua also counts the state of loops and the temporaries,
/// whose names are in parentheses.
///
/// ```nyk
/// local function first(width: any) return debug.getlocal(1, 1) end
/// local name, value = first(3)
/// assert(name == "width" and value == 3 and debug.getlocal(first, 1) == "width")
/// ```
#[native(returns = "(string?, any)", raises(debug::no_such_level))]
pub fn getlocal<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    arguments: Rest<'gc>,
) -> Result<'gc, Step<'gc>> {
    let (vm, arguments) = (cx.inspect(), OnThread::new(cx, arguments));
    let n = arguments.integer(1, "n")?;
    if arguments.at(0).is_function() {
        let parameter = vm.proto_of(arguments.at(0)).ok().zip(from_one(n));
        let name =
            parameter.and_then(|(proto, n)| vm.get(Scope::Parameters(proto), n).ok()?.name());
        return Ok(Step::value(name.map(|name| cx.cached_string(name)).transpose()?));
    }
    let frame = existing_frame(arguments)?;
    Ok(match find(cx, dialect, frame, n) {
        Some((.., entry)) => cx.return_values([name(cx, frame, n, entry)?.into(), entry.value]),
        None => Step::value(Value::NIL),
    })
}

/// `setlocal(co?, level, n, value)` assigns the `n`th local in scope at a frame and returns its
/// name, or `nil` if there is none. `n` counts as it does for `getlocal`.
///
/// ```nyk
/// local function doubled(width: any) debug.setlocal(1, 1, width * 2) return width end
/// assert(doubled(3) == 6)
/// ```
#[native(returns = "string?", raises(debug::no_such_level))]
pub fn setlocal<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    arguments: Rest<'gc>,
) -> Result<'gc, Option<Str<'gc>>> {
    let arguments = OnThread::new(cx, arguments);
    let (n, frame) = (arguments.integer(1, "n")?, existing_frame(arguments)?);
    let value = arguments.args.any(arguments.start + 2, "value")?;
    let found = find(cx, dialect, frame, n);
    let assigned =
        found.filter(|(scope, index, _)| cx.inspect().set(*scope, *index, value).is_ok());
    assigned.map(|(.., entry)| name(cx, frame, n, entry)).transpose()
}

/// How many of Lua's locals come before the values that `frame` is returning.
pub fn count_before_results<'gc>(cx: Cx<'gc>, frame: Frame<'gc>) -> usize {
    let vm = cx.inspect();
    let is_script = vm.frame_info(frame).proto.is_ok();
    (0..).take_while(|index| is_script && vm.get(Scope::Registers(frame), *index).is_ok()).count()
}

#[inline(always)]
fn existing_frame(arguments: OnThread<'_>) -> Result<'_, Frame<'_>> {
    arguments.frame()?.ok_or_else(|| Fault::argument(arguments.start, errors::no_such_level()))
}

#[inline(always)]
fn find<'gc>(cx: Cx<'gc>, dialect: Dialect, frame: Frame<'gc>, n: i64) -> Option<Local<'gc>> {
    let (vm, index) = (cx.inspect(), from_one(n.saturating_abs())?);
    let scope = match dialect {
        _ if n < 0 => Scope::Varargs(frame),
        Dialect::Lua => Scope::Registers(frame),
        Dialect::Neyuki => Scope::Locals(frame),
    };
    match vm.get(scope, index) {
        Ok(entry) => Some((scope, index, entry)),
        Err(_) if n < 0 || !dialect.is_lua() || vm.frame_info(frame).event.is_empty() => None,
        Err(_) => find_result(cx, frame, index),
    }
}

#[cold]
fn find_result<'gc>(cx: Cx<'gc>, frame: Frame<'gc>, index: usize) -> Option<Local<'gc>> {
    let (scope, index) =
        (Scope::Results(frame), index.checked_sub(count_before_results(cx, frame))?);
    Some((scope, index, cx.inspect().get(scope, index).ok()?))
}

#[inline(always)]
fn name<'gc>(
    cx: Cx<'gc>,
    frame: Frame<'gc>,
    n: i64,
    entry: Entry<Inspector<'gc>>,
) -> Result<'gc, Str<'gc>> {
    cx.cached_string(match entry.name() {
        Some(name) => name,
        None if n < 0 => "(vararg)",
        None if cx.inspect().frame_info(frame).proto.is_ok() => "(temporary)",
        None => "(C temporary)",
    })
}
