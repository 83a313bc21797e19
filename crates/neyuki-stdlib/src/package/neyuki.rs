//! Neyuki's `require`, and the searcher that lends its modules to Lua.
//!
//! A file is known by its canonical path, so it runs once under all its names. Each name is also
//! entered in `package.loaded`, and a name that has gone from there asks for a fresh run.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use neyuki_messages::{base, compiler};
use neyuki_vm::native::{Args, Fault, Result, Step};
use neyuki_vm::{Closure, Cx, Dialect, Native, Rootable, Status, Str, Table, Trace, Value, native};

use super::lua::remember;
use super::{origin_of_host, path, preloaded};
use crate::job::{nth, then};
use crate::load::{Loader, Refusal};
use crate::module::{library_table, loaded_modules};
use crate::{Options, system};

const BUNDLE_PREFIX: &[u8] = b"@neyuki/";

/// What goes before and after a name whose dots have become `/`.
const DOTTED_PLACES: [(&str, &str); 9] = [
    ("", ".nyk"),
    ("", "/init.nyk"),
    ("", "/mod.nyk"),
    ("modules/", ".nyk"),
    ("modules/", "/init.nyk"),
    ("packages/", ".nyk"),
    ("packages/", "/init.nyk"),
    ("neyuki_packages/", "/init.nyk"),
    ("neyuki_packages/", "/main.nyk"),
];

/// What goes after a name as it is written.
const LITERAL_ENDINGS: [&str; 5] = [".nyk", ".nykb", "/init.nyk", "/mod.nyk", "/index.nyk"];

/// Returns the result of the module `name`, which runs only once. That is a library, a `.nyk` file
/// under the entry script's folder or the working directory, or a Lua module.
///
/// ```nyk
/// assert(require("@neyuki/math") == math)
/// ```
#[native(returns = "any", raises(base::module_not_found, base::path_traversal))]
pub fn require<'gc>(cx: Cx<'gc>, args: Args<'gc>, name: Str<'gc>) -> Result<'gc, Step<'gc>> {
    if let Some(library) = library(cx, name.strip_prefix(BUNDLE_PREFIX).unwrap_or(&name))? {
        return Ok(Step::value(library));
    } else if may_escape(&name) {
        return Err(base::path_traversal(name.to_text()).into());
    }
    let (entry, runs) = (loaded_modules(cx)?.get(cx, name), Runs::of(cx));
    if !entry.is_nil() {
        let had_no_result = runs.result(cx, runs.keys.get(cx, name)).is_some_and(Value::is_nil);
        return Ok(Step::value((!(had_no_result && entry.is(Value::TRUE))).then_some(entry)));
    }
    let Some(host) = cx.module_loader() else { return search_and_run(cx, args, name) };
    let run_answer = then(|cx, args, results| {
        let (name, module) = (args.check(cx, 0, "name")?, nth(results, 0));
        match module.is_nil() {
            true => search_and_run(cx, args, name),
            false => run_once(cx, name, name.into(), || Ok((module, Some(origin_of_host(cx))))),
        }
    });
    Ok(cx.call_then(host, &[name.into()], run_answer))
}

fn search_and_run<'gc>(cx: Cx<'gc>, args: Args<'gc>, name: Str<'gc>) -> Result<'gc, Step<'gc>> {
    if let Some(file) = find(cx, &name) {
        return run_file(cx, name, &file);
    }
    let loader = preloaded(cx)?.get(cx, name);
    if !loader.is_nil() {
        let origin = cx.name(":preload:").into();
        return run_once(cx, name, loader, || Ok((loader, Some(origin))));
    }
    match path::find(cx, args, name, "path")? {
        Some(Ok(file)) => run_file(cx, name, &system::to_path(file)),
        _ => Err(base::module_not_found(name.to_text(), "").into()),
    }
}

/// Lua's searcher of `@neyuki/` modules and `.nyk` files. It says nothing of what it tried.
#[native(name = "searcher")]
pub fn search<'gc>(cx: Cx<'gc>, name: Str<'gc>) -> Result<'gc, Step<'gc>> {
    let origin = match name.strip_prefix(BUNDLE_PREFIX) {
        Some(bare) => library(cx, bare)?.map(|_| name),
        None if may_escape(&name) => None,
        None => find(cx, &name).map(|file| system::from_os_str(cx, &file)).transpose()?,
    };
    let loader = Native::new(cx, &LOAD_FOR_LUA, "", Dialect::Neyuki).bind(cx, &[origin.into()]);
    Ok(origin.map_or(Step::NOTHING, |origin| cx.return_values([loader.into(), origin.into()])))
}

/// The loader of what [`search`] found, which is its bound value.
#[native(name = "require")]
fn load_for_lua<'gc>(cx: Cx<'gc>, args: Args<'gc>, name: Str<'gc>) -> Result<'gc, Step<'gc>> {
    let origin = args.callee().bound(0).as_string().expect("`search` binds the origin");
    match origin.strip_prefix(BUNDLE_PREFIX) {
        Some(bare) => library(cx, bare).map(Step::value),
        None => run_file(cx, name, &system::to_path(origin)),
    }
}

fn library<'gc>(cx: Cx<'gc>, name: &[u8]) -> Result<'gc, Option<Table<'gc>>> {
    library_table(cx, Dialect::Neyuki, if name == b"bit32" { b"bit" } else { name })
}

fn may_escape(name: &[u8]) -> bool {
    matches!(name, [b'/' | b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', ..])
        || name.contains(&0)
        || name.windows(2).any(|pair| pair == b"..")
}

fn find(cx: Cx, name: &[u8]) -> Option<PathBuf> {
    let folders = Options::of(cx)?.script_folder.as_deref().into_iter().chain([Path::new("")]);
    let mut candidates = Vec::new();
    if !name.starts_with(b"./") {
        let nested: Vec<_> =
            name.iter().map(|&byte| if byte == b'.' { b'/' } else { byte }).collect();
        let place =
            |(before, after): (&str, &str)| [before.as_bytes(), &nested, after.as_bytes()].concat();
        candidates.extend(DOTTED_PLACES.map(place));
    }
    let is_whole = name.ends_with(b".nyk") || name.ends_with(b".nykb");
    let endings: &[&str] = if is_whole { &[""] } else { &LITERAL_ENDINGS };
    let written = name.strip_prefix(b"./").unwrap_or(name);
    candidates.extend(endings.iter().map(|ending| [written, ending.as_bytes()].concat()));
    // A leading dot has become a separator, which must not lead to the root.
    candidates.retain(|candidate| !may_escape(candidate));
    let in_folder = |folder: &Path, candidate: &[u8]| folder.join(candidate.to_path_lossy());
    folders
        .flat_map(|folder| candidates.iter().map(move |candidate| in_folder(folder, candidate)))
        .find(|file| file.is_file())
}

fn run_file<'gc>(cx: Cx<'gc>, name: Str<'gc>, file: &Path) -> Result<'gc, Step<'gc>> {
    let key = system::from_os_str(cx, file.canonicalize().as_deref().unwrap_or(file))?;
    run_once(cx, name, key.into(), || {
        let function = load_module(cx, file)?;
        let origin = function.dialect().is_lua().then(|| system::from_os_str(cx, file));
        Ok((function.into(), origin.transpose()?.map(Value::from)))
    })
}

/// Bytecode from a newer release gives way to the source beside it.
fn load_module<'gc>(cx: Cx<'gc>, file: &Path) -> Result<'gc, Closure<'gc>> {
    let source = file.with_extension("nyk");
    match Loader::new(cx, Dialect::Lua).checked().file(Some(file))? {
        Ok(function) => Ok(function),
        Err(Refusal::Message(message))
            if message.entry() == compiler::newer_bytecode(0, 0).entry()
                && source != file
                && source.is_file() =>
        {
            load_module(cx, &source)
        }
        Err(refusal) => Err(Fault::value(cx.string(refusal.text())?)),
    }
}

/// Gives the result of the module that `key` identifies. If it has yet to run, `load` gives its
/// function, and for a Lua module the origin to pass after the name.
fn run_once<'gc>(
    cx: Cx<'gc>,
    name: Str<'gc>,
    key: Value<'gc>,
    load: impl FnOnce() -> Result<'gc, (Value<'gc>, Option<Value<'gc>>)>,
) -> Result<'gc, Step<'gc>> {
    let runs = Runs::of(cx);
    if runs.is_running(cx, key) {
        return Ok(Step::value(Table::new(cx)));
    } else if let Some(result) = runs.result(cx, key).filter(|_| runs.keys.get(cx, name).is_nil()) {
        return runs.finish(cx, name.into(), key, result);
    }
    let (function, origin) = load()?;
    let runner = Native::new(cx, &RUN, "", Dialect::Neyuki);
    runs.states.set(cx, key, runner.bind(cx, &[function, key, cx.running_thread().into()]))?;
    Ok(cx.call(runner, &[name.into(), origin.into()]))
}

/// One run of a module. It carries the module's function and key, and the thread that it runs in.
#[native(name = "require")]
fn run<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Step<'gc> {
    let finish = then(|cx, args, results| {
        let (name, result) = (args.at(0), nth(results, 0));
        let result = if result.is_nil() { loaded_modules(cx)?.get(cx, name) } else { result };
        Runs::of(cx).finish(cx, name, args.callee().bound(1), result)
    });
    cx.call_then(args.callee().bound(0), if args.at(1).is_nil() { &[] } else { &args }, finish)
}

/// The modules that have been started.
#[derive(Clone, Copy, Trace)]
struct Runs<'gc> {
    /// By a module's key: its latest [`run`], or once that has ended a table of its one result.
    states: Table<'gc>,
    /// By name: the key of the module that it has given.
    keys: Table<'gc>,
}

struct RunsRoot;

impl Rootable for RunsRoot {
    type Root<'gc> = Runs<'gc>;
}

impl<'gc> Runs<'gc> {
    fn of(cx: Cx<'gc>) -> Self {
        *cx.traced_data::<RunsRoot>(|| Runs { states: Table::new(cx), keys: Table::new(cx) })
    }

    fn result(self, cx: Cx<'gc>, key: Value<'gc>) -> Option<Value<'gc>> {
        self.states.get(cx, key).as_table().map(|ended| ended.get(cx, 1))
    }

    /// A run that raised has left its thread's stack, so errors need not be caught to forget it.
    fn is_running(self, cx: Cx<'gc>, key: Value<'gc>) -> bool {
        let runner = self.states.get(cx, key);
        let thread = runner.as_native().and_then(|runner| runner.bound(2).as_thread());
        thread.is_some_and(|thread| thread.status() != Status::Failed && thread.is_calling(runner))
    }

    fn finish(
        self,
        cx: Cx<'gc>,
        name: Value<'gc>,
        key: Value<'gc>,
        result: Value<'gc>,
    ) -> Result<'gc, Step<'gc>> {
        self.states.set(cx, key, Table::from_items(cx, &[result])?)?;
        self.keys.set(cx, name, key)?;
        remember(cx, name, result).map(|_| Step::value(result))
    }
}
