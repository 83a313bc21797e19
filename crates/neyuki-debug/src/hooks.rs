//! `debug.sethook` and `debug.gethook`. Neyuki has one hook for the whole VM, and Lua has one for
//! each coroutine, which also hears of natives and tells tail calls apart.

use neyuki_messages::debug as errors;
use neyuki_vm::introspect::{Events, Hook, Introspect};
use neyuki_vm::native::{Fault, Function, Rest, Result, Step};
use neyuki_vm::{Cx, Dialect, Str, Value, native};

use crate::arguments::OnThread;

const LETTERS: [(u8, Events); 3] = [
    (b'c', Events::CALL.union(Events::NATIVE_CALL)),
    (b'r', Events::RETURN.union(Events::NATIVE_RETURN)),
    (b'l', Events::LINE),
];

/// Calls `hook(event, line)` as the program runs, in every coroutine. `mask` holds `c` for calls,
/// `r` for returns and `l` for each new line. With a `count`, the hook also gets a `"count"` event
/// every `count` instructions. With neither, the mask is `"cr"`. Without `hook`, removes the hook.
/// Hooks do not trigger hooks.
///
/// ```nyk
/// local lines = 0
/// debug.sethook(function() lines += 1 end, "l")
/// debug.sethook()
/// assert(lines == 1)
/// ```
#[native(raises(debug::invalid_mask))]
pub fn sethook<'gc>(
    cx: Cx<'gc>,
    hook: Option<Function<'gc>>,
    mask: Option<Str<'gc>>,
    count: Option<i64>,
) -> Result<'gc, ()> {
    let letters = mask.map_or(if count.is_some() { &[][..] } else { b"cr" }, Str::as_bytes);
    if let Some(stray) = letters.iter().find(|letter| LETTERS.iter().all(|(it, _)| it != *letter)) {
        return Err(Fault::argument(1, errors::invalid_mask(stray.escape_ascii())));
    }
    let hook = hook.and_then(|hook| new_hook(cx, Dialect::Neyuki, hook, letters, count));
    cx.inspect().set_hook(None, hook);
    Ok(())
}

/// Returns the hook function, its mask and its count; or `nil`, `""` and 0.
///
/// ```nyk
/// debug.sethook(function() end, "lc", 100)
/// local _, mask, count = debug.gethook()
/// debug.sethook()
/// assert(mask == "cl" and count == 100)
/// ```
#[native(returns = "(function?, string, number)")]
pub fn gethook<'gc>(cx: Cx<'gc>) -> Result<'gc, Step<'gc>> {
    match cx.inspect().hook(None) {
        Some(hook) => describe(cx, hook),
        None => Ok(cx.return_values([Value::NIL, cx.name("").into(), 0.into()])),
    }
}

/// `sethook(co?, hook, mask, count?)` calls `hook(event, line)` as a coroutine runs. `mask` holds
/// `c` for `"call"` and `"tail call"`, `r` for `"return"` and `l` for `"line"`. With a `count`, the
/// hook also gets a `"count"` event every `count` instructions. Without `hook`, removes the hook.
///
/// ```lua
/// local lines = 0
/// debug.sethook(function() lines = lines + 1 end, "l")
/// debug.sethook()
/// assert(lines == 1)
/// ```
#[native(name = "sethook")]
pub fn lua_sethook<'gc>(cx: Cx<'gc>, arguments: Rest<'gc>) -> Result<'gc, ()> {
    let OnThread { args, thread, start, .. } = OnThread::new(cx, arguments);
    let mut hook = None;
    if !args.at(start).is_nil() {
        let mask: Str = args.check(cx, start + 1, "mask")?;
        let (function, count) =
            (args.check(cx, start, "hook")?, args.optional(cx, start + 2, "count")?);
        hook = new_hook(cx, Dialect::Lua, function, &mask, count);
    }
    cx.inspect().set_hook(Some(thread), hook);
    Ok(())
}

/// `gethook(co?)` returns a coroutine's hook function, its mask and its count, or `nil`.
///
/// ```lua
/// local co = coroutine.create(print)
/// debug.sethook(co, print, "l")
/// assert(debug.gethook(co) == print and debug.gethook() == nil)
/// ```
#[native(name = "gethook", returns = "(function?, string?, number?)")]
pub fn lua_gethook<'gc>(cx: Cx<'gc>, arguments: Rest<'gc>) -> Result<'gc, Step<'gc>> {
    let hook = cx.inspect().hook(Some(OnThread::new(cx, arguments).thread));
    hook.map_or(Ok(Step::value(Value::NIL)), |hook| describe(cx, hook))
}

/// A hook that would never be called is none.
fn new_hook<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    Function(function): Function<'gc>,
    mask: &[u8],
    count: Option<i64>,
) -> Option<Hook<Value<'gc>>> {
    let (tail_call, unheard) = match dialect {
        Dialect::Lua => ("tail call", Events::empty()),
        Dialect::Neyuki => ("call", Events::NATIVE_CALL | Events::NATIVE_RETURN),
    };
    let chosen = LETTERS.iter().filter(|(letter, _)| mask.contains(letter));
    let events = chosen.map(|(_, events)| *events).collect::<Events>() - unheard;
    let count = count.unwrap_or(0).clamp(0, u32::MAX.into()) as u32;
    let names = ["call", tail_call, "count", "line", "return"].map(|name| cx.name(name).into());
    (count > 0 || !events.is_empty()).then_some(Hook { function, events, count, names })
}

fn describe<'gc>(cx: Cx<'gc>, hook: Hook<Value<'gc>>) -> Result<'gc, Step<'gc>> {
    let chosen = LETTERS.iter().filter(|(_, events)| hook.events.intersects(*events));
    let mask = cx.string(chosen.map(|(letter, _)| *letter).collect::<Vec<_>>())?;
    Ok(cx.return_values([hook.function, mask.into(), hook.count.into()]))
}
