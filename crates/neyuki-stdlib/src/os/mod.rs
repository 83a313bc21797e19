//! The clock and calendar, which every script may read, and the process and its surroundings.

mod calendar;
mod date_format;
mod pipes;
mod process;
mod run;
mod time;

use std::{env, fs, io, thread};

use neyuki_messages::system;
use neyuki_vm::native::{Args, Builtin, Continuation, Fault, Result, Step};
use neyuki_vm::{Cx, Dialect, Metamethod, Stop, Str, Table, Trace, Value, native};
pub use process::{process_results, shell};
pub use time::MODULE as TIME_MODULE;

use crate::streams::write_stderr;
use crate::system::{
    Attempt, Seconds, conclude, from_os_str, reason, to_os_str, to_path, wait_until,
};
use crate::{Module, Options};

pub static MODULE: Module = Module {
    name: "os",
    shared: &[&GETENV, &EXIT, &process::EXECUTE, &REMOVE, &RENAME, &TMPNAME, &SETLOCALE],
    neyuki: &[&ARGUMENTS, &run::RUN, &SLEEP],
    lua: &[],
    complete: |_, _, _| Ok(()),
};

/// The error for the argument at `index`, which is none of the words that it may be.
pub fn unknown_choice<'gc>(index: usize, word: &[u8]) -> Fault<'gc> {
    Fault::argument(index, system::unknown_choice(String::from_utf8_lossy(word)))
}

/// Returns the environment variable `name`, or nil.
///
/// ```nyk
/// assert(os.getenv("NO_SUCH_VARIABLE") == nil)
/// ```
#[native(returns = "string?")]
fn getenv<'gc>(cx: Cx<'gc>, name: Str<'gc>) -> Result<'gc, Option<Str<'gc>>> {
    let known = *cx.traced_data::<KnownVariables>(|| Table::new(cx));
    if let Some(value) = known.get(cx, name).as_string() {
        return Ok(Some(value));
    }
    let value = env::var_os(to_os_str(name)).map(|value| from_os_str(cx, value)).transpose()?;
    if Options::of(cx).is_some_and(|options| options.has_fixed_environment) {
        known.set(cx, name, value)?;
    }
    Ok(value)
}

/// The environment variables that have been read, and cannot change.
struct KnownVariables;

impl neyuki_vm::Rootable for KnownVariables {
    type Root<'gc> = Table<'gc>;
}

/// Returns a new array of the arguments that follow the script's path.
///
/// ```nyk
/// for position, argument in os.args() do print(position, argument) end
/// ```
#[native(name = "args", returns = "{string}")]
fn arguments<'gc>(cx: Cx<'gc>) -> Result<'gc, Table<'gc>> {
    let array = Table::new(cx);
    for argument in Options::of(cx).into_iter().flat_map(|options| &options.args) {
        array.push(cx, from_os_str(cx, argument)?)?;
    }
    Ok(array)
}

/// Blocks the whole program, tasks included. `task.wait` lets them run.
///
/// ```nyk
/// os.sleep(0.001)
/// ```
#[native(raises(system::endless_sleep))]
fn sleep<'gc>(cx: Cx<'gc>, args: Args<'gc>, seconds: Seconds) -> Result<'gc, ()> {
    if args.at(0).as_float() == Some(f64::INFINITY) {
        return Err(Fault::argument(0, system::endless_sleep()));
    }
    let nap = |length| {
        thread::sleep(length);
        None::<()>
    };
    wait_until(cx, Some(seconds.deadline()), nap).map(drop)
}

/// Ends the program with status `code`: 0 for nil or true, and 1 for false. Output is written out,
/// tasks are abandoned, and nothing can catch it. With `close`, Lua's `<close>` variables are
/// closed and finalizers run first.
///
/// ```nyk
/// if #os.args() > 9 then os.exit(2) end
/// ```
#[native]
fn exit<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    code: Option<Value<'gc>>,
    close: Option<Value<'gc>>,
) -> Result<'gc, Step<'gc>> {
    let status = match code.map_or(Some(true), Value::as_bool) {
        Some(is_success) => i32::from(!is_success),
        None => args.check::<i64>(cx, 0, "code")? as i32,
    };
    if !close.is_some_and(Value::is_truthy) {
        return Err(stop(cx, status));
    }
    let mut closing = Closing { status, has_finalized: false };
    let call = closing.next_call(cx, Value::NIL);
    Ok(cx.call_then(cx.builtin(Builtin::ProtectedCall), &call, closing))
}

/// A program whose output is lost has not succeeded, whatever it says.
fn stop(cx: Cx, status: i32) -> Fault {
    let Err(error) = crate::flush(cx) else { return Stop::Exit(status).into() };
    write_stderr(cx, format!("error: {error}\n").as_bytes());
    Stop::Exit(if status == 0 { 1 } else { status }).into()
}

/// An exit that first closes the main program's variables, and then runs every finalizer.
#[derive(Trace)]
struct Closing {
    status: i32,
    has_finalized: bool,
}

impl Closing {
    /// `error` is what an earlier `__close` raised.
    fn next_call<'gc>(&mut self, cx: Cx<'gc>, error: Value<'gc>) -> Vec<Value<'gc>> {
        let Some(value) = cx.take_value_to_close() else {
            self.has_finalized = true;
            return vec![cx.builtin(Builtin::FinalizeAll).into()];
        };
        vec![cx.metamethod(Dialect::Lua, value, Metamethod::Close), value, error]
    }
}

impl<'gc> Continuation<'gc> for Closing {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        _: Args<'gc>,
        results: &[Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        if self.has_finalized {
            return Err(stop(cx, self.status));
        }
        let error = match *results {
            [succeeded, error] if !succeeded.is_truthy() => error,
            _ => Value::NIL,
        };
        let call = self.next_call(cx, error);
        Ok(cx.call_again(cx.builtin(Builtin::ProtectedCall), &call))
    }
}

fn succeeded<'gc>(outcome: io::Result<()>) -> Attempt<'gc, Step<'gc>> {
    Ok(outcome.map(|()| Step::value(true))?)
}

/// Removes a file or an empty folder, and returns true. In Lua a failure is not raised, but gives
/// nil, a message and an error number.
///
/// ```nyk
/// assert(os.remove(os.tmpname()))
/// ```
#[native(returns = "boolean", raises(system::cannot))]
fn remove<'gc>(cx: Cx<'gc>, dialect: Dialect, filename: Str<'gc>) -> Result<'gc, Step<'gc>> {
    let removed = crate::fs::remove_entry(&to_path(filename), false);
    let word = |reason| system::cannot("remove", filename.to_text(), reason);
    conclude(cx, dialect, Some(filename), succeeded(removed), word)
}

/// Renames a file or folder, and returns true. It fails as `os.remove` does.
///
/// ```nyk
/// local old, new = os.tmpname(), os.tmpname()
/// assert(os.rename(old, new) and os.remove(new))
/// ```
#[native(returns = "boolean", raises(system::cannot_move))]
fn rename<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    oldname: Str<'gc>,
    newname: Str<'gc>,
) -> Result<'gc, Step<'gc>> {
    let word = |why| system::cannot_move("rename", oldname.to_text(), newname.to_text(), why);
    conclude(cx, dialect, None, succeeded(fs::rename(to_path(oldname), to_path(newname))), word)
}

/// Creates an empty file in the system's temporary folder, and returns its path.
///
/// ```nyk
/// os.remove(os.tmpname())
/// ```
#[native(returns = "string", raises(system::cannot))]
fn tmpname<'gc>(cx: Cx<'gc>) -> Result<'gc, Str<'gc>> {
    let file = tempfile::Builder::new().prefix("lua_").disable_cleanup(true).tempfile();
    let word =
        |error| system::cannot("create a file in", env::temp_dir().display(), reason(&error));
    from_os_str(cx, file.map_err(word)?.path())
}

/// Returns `"C"`, the only locale, or nil if `locale` names another.
///
/// ```nyk
/// assert(os.setlocale() == "C" and os.setlocale("fr_FR") == nil)
/// ```
#[native(returns = "string?", raises(system::unknown_choice))]
fn setlocale<'gc>(
    cx: Cx<'gc>,
    locale: Option<Str<'gc>>,
    category: Option<Str<'gc>>,
) -> Result<'gc, Option<Str<'gc>>> {
    match category.as_deref().unwrap_or(b"all") {
        b"all" | b"collate" | b"ctype" | b"monetary" | b"numeric" | b"time" => {}
        other => return Err(unknown_choice(1, other)),
    }
    Ok(matches!(locale.as_deref(), None | Some(b"" | b"C" | b"POSIX")).then(|| cx.name("C")))
}
