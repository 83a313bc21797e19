//! Lua's `require` and its searchers.

use std::fmt::Display;

use neyuki_messages::base;
use neyuki_vm::native::{Args, Continuation, Fault, Result, Step};
use neyuki_vm::{Cx, Dialect, Str, Table, Trace, Value, native};

use super::{origin_of_host, path, preloaded, setting};
use crate::job::{nth, then};
use crate::load::Loader;
use crate::module::loaded_modules;
use crate::system;

/// Returns `package.loaded[name]`. If that is not set, asks each of `package.searchers` for a
/// loader, stores what the loader returns, or else `true`, and also returns where it came from.
///
/// ```lua
/// package.preload.answer = function() return 42 end
/// assert(require("answer") == 42)
/// ```
#[native(returns = "(any, any)", raises(base::module_not_found, base::invalid_package_field))]
pub fn require<'gc>(cx: Cx<'gc>, args: Args<'gc>, name: Str<'gc>) -> Result<'gc, Step<'gc>> {
    let module = loaded_modules(cx)?.get(cx, name);
    if module.is_truthy() {
        return Ok(Step::value(module));
    }
    let searchers = setting(cx, args, ("searchers", "table"), Value::as_table)?;
    let mut search = Requiring { name, searchers, asked: 0, attempts: String::new(), origin: None };
    Ok(cx.call_then(search.next_searcher(cx)?, &[name.into()], search))
}

#[derive(Trace)]
struct Requiring<'gc> {
    name: Str<'gc>,
    searchers: Table<'gc>,
    asked: i64,
    attempts: String,
    /// A searcher's second result, once its loader runs.
    origin: Option<Value<'gc>>,
}

impl<'gc> Requiring<'gc> {
    fn next_searcher(&mut self, cx: Cx<'gc>) -> Result<'gc, Value<'gc>> {
        self.asked += 1;
        match self.searchers.get_index(cx, self.asked) {
            searcher if !searcher.is_nil() => Ok(searcher),
            _ => Err(base::module_not_found(self.name.to_text(), &self.attempts).into()),
        }
    }
}

impl<'gc> Continuation<'gc> for Requiring<'gc> {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        _: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        let answer = nth(results, 0);
        if let Some(origin) = self.origin {
            return Ok(cx.return_values([remember(cx, self.name.into(), answer)?, origin]));
        } else if answer.is_function() {
            self.origin = Some(nth(results, 1));
            return Ok(cx.call_again(answer, &[self.name.into(), nth(results, 1)]));
        } else if let Some(attempt) = answer.as_string() {
            self.attempts.extend(["\n\t", &attempt.to_text()]);
        }
        Ok(cx.call_again(self.next_searcher(cx)?, &[self.name.into()]))
    }
}

/// Enters a loader's `result` in `package.loaded`, and returns the entry. For nil, that is what the
/// loader put there itself, or else `true`.
pub fn remember<'gc>(cx: Cx<'gc>, name: Value<'gc>, result: Value<'gc>) -> Result<'gc, Value<'gc>> {
    let loaded = loaded_modules(cx)?;
    let entry = [result, loaded.get(cx, name)].into_iter().find(|it| !it.is_nil());
    let entry = entry.unwrap_or(Value::TRUE);
    loaded.set(cx, name, entry).map(|()| entry)
}

/// The searcher of `package.preload`, and then of the host's modules.
#[native(name = "searcher")]
pub fn search_preload<'gc>(cx: Cx<'gc>, name: Str<'gc>) -> Result<'gc, Step<'gc>> {
    let (loader, host) = (preloaded(cx)?.get(cx, name), cx.module_loader());
    let Some(host) = host.filter(|_| loader.is_nil()) else {
        return offer(cx, name, loader, cx.name(":preload:").into());
    };
    let offer_answer = then(|cx, args, results| {
        offer(cx, args.check(cx, 0, "name")?, nth(results, 0), origin_of_host(cx))
    });
    Ok(cx.call_then(host, &[name.into()], offer_answer))
}

fn offer<'gc>(
    cx: Cx<'gc>,
    name: Str<'gc>,
    loader: Value<'gc>,
    origin: Value<'gc>,
) -> Result<'gc, Step<'gc>> {
    Ok(match loader.is_nil() {
        true => Step::value(cx.string(base::no_preload(name.to_text()).to_string())?),
        false => cx.return_values([loader, origin]),
    })
}

/// The searcher of `package.path`.
#[native(name = "searcher", raises(base::broken_module, base::invalid_package_field))]
pub fn search_lua<'gc>(cx: Cx<'gc>, args: Args<'gc>, name: Str<'gc>) -> Result<'gc, Step<'gc>> {
    let file = match path::find(cx, args, name, "path")? {
        Some(Ok(file)) => file,
        missing => return Ok(Step::value(missing.and_then(|search| search.err()))),
    };
    let loaded = Loader::new(cx, Dialect::Lua).checked().file(Some(&system::to_path(file)))?;
    let loader = loaded.map_err(|refusal| broken(name, file, refusal.text()))?;
    Ok(cx.return_values([loader.into(), file.into()]))
}

/// The searcher of `package.cpath`, which can only explain that what it finds will not load.
#[native(name = "searcher", raises(base::broken_module, base::invalid_package_field))]
pub fn search_c<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    name: Str<'gc>,
) -> Result<'gc, Option<Str<'gc>>> {
    match path::find(cx, args, name, "cpath")? {
        Some(Ok(file)) => Err(broken(name, file, base::c_module())),
        missing => Ok(missing.and_then(|search| search.err())),
    }
}

fn broken<'gc>(name: Str<'gc>, file: Str<'gc>, reason: impl Display) -> Fault<'gc> {
    base::broken_module(name.to_text(), file.to_text(), reason).into()
}

/// Returns nil, a message and `"absent"`, as Lua does where it cannot load C libraries.
///
/// ```lua
/// assert(select(3, package.loadlib("socket.so", "luaopen_socket")) == "absent")
/// ```
#[native(returns = "(nil, string, string)")]
pub fn loadlib<'gc>(
    cx: Cx<'gc>,
    _path: Str<'gc>,
    _function: Str<'gc>,
) -> Result<'gc, (Value<'gc>, Str<'gc>, Str<'gc>)> {
    Ok((Value::NIL, cx.string(base::c_module().to_string())?, cx.name("absent")))
}
