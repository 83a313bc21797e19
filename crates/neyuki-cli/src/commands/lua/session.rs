//! Runs code the way the `lua` command does: by Lua's own functions, and with Lua's reports.

use std::ffi::OsStr;

use neyuki_compiler::{Program, compile};
use neyuki_messages::runtime;
use neyuki_vm::native::{Args, Builtin, Continuation, Fault, Rest, Step};
use neyuki_vm::{Cx, Dialect, Error, Metamethod, Native, Stop, Trace, Type, Value, native};

use crate::console::Console;
use crate::exit::{Exit, Result};
use crate::machine::Machine;
use crate::report;

const LUA: Dialect = Dialect::Lua;

pub struct Session<'a> {
    pub machine: &'a Machine,
    /// What starts each report, such as `lua: `.
    pub prefix: String,
}

impl Session<'_> {
    /// Runs `code` as the chunk `name`.
    pub fn execute(&self, code: &[u8], name: &str) -> Result {
        let program = compile(code, &format!("={name}"), LUA);
        self.run(&program.map_err(|error| self.fail(&error.one_line(name)))?, Then::Return)
    }

    /// Runs the file at `path`, or else the standard input. A script gets the items of `arg`.
    pub fn run_file(&self, path: Option<&OsStr>, is_script: bool) -> Result {
        self.attempt(|cx| {
            let path = path.map(|path| cx.string(path.as_encoded_bytes())).transpose()?;
            protected(cx, global(cx, "loadfile")?, &[path.into()], Then::RunLoaded { is_script })
        })
    }

    /// Sets the global `name` to what `require(module)` gives.
    pub fn require(&self, name: &[u8], module: &[u8]) -> Result {
        self.attempt(|cx| {
            let then = Then::SetGlobal(name.into());
            protected(cx, global(cx, "require")?, &[cx.string(module)?.into()], then)
        })
    }

    pub fn turn_warnings_on(&self) -> Result {
        self.attempt(|cx| {
            protected(cx, global(cx, "warn")?, &[cx.name("@on").into()], Then::Return)
        })
    }

    /// Reads, evaluates and prints until the input ends.
    pub fn interact(&self) -> Result {
        let session = Self { machine: self.machine, prefix: String::new() };
        let console = Console::open(self.machine, LUA, Default::default());
        loop {
            let prompts = [self.prompt("_PROMPT", "> "), self.prompt("_PROMPT2", ">> ")];
            match console.read(prompts.each_ref().map(String::as_str))? {
                Some(Ok(entry)) => match session.run(&entry.program, Then::Print) {
                    Ok(()) | Err(Exit::Reported) => {}
                    Err(exit) => return Err(exit),
                },
                Some(Err(error)) => report::line(error.one_line("stdin")),
                None => return Ok(()),
            }
        }
    }

    fn prompt(&self, name: &'static str, default: &str) -> String {
        let chosen = self.machine.vm.enter(|cx| {
            let value = global(cx, name).ok().filter(|value| !value.is_nil())?;
            Some(cx.raw_tostring(LUA, value).ok()?.to_text().into_owned())
        });
        chosen.unwrap_or_else(|| default.into())
    }

    fn run(&self, program: &Program, then: Then) -> Result {
        self.attempt(|cx| protected(cx, cx.load(program)?.into(), &[], then))
    }

    fn attempt(
        &self,
        start: impl for<'gc> FnOnce(Cx<'gc>) -> native::Result<'gc, Step<'gc>>,
    ) -> Result {
        self.machine.perform(start)?.map_err(|error| match &error {
            Error::Stopped { reason: Stop::Exit(status), .. } => Exit::Status(*status),
            Error::Stopped { traceback, .. } => {
                let exit = self.fail(&format!("{error}!"));
                report::backtrace(traceback);
                exit
            }
            _ => self.fail(&error.to_string()),
        })
    }

    fn fail(&self, message: &str) -> Exit {
        report::line(format_args!("{}{message}", self.prefix));
        Exit::Reported
    }
}

fn global<'gc>(cx: Cx<'gc>, name: &'static str) -> native::Result<'gc, Value<'gc>> {
    Ok(cx.globals(LUA)?.get_field(cx, name))
}

/// Calls `function` so that an error gains a traceback before it reaches the host.
fn protected<'gc>(
    cx: Cx<'gc>,
    function: Value<'gc>,
    arguments: &[Value<'gc>],
    then: Then,
) -> native::Result<'gc, Step<'gc>> {
    let [outermost, handler] = [&OUTERMOST, &EXPLAIN].map(|info| Native::new(cx, info, "", LUA));
    let debug = global(cx, "debug")?.as_table();
    handler.set_bound(cx, 0, debug.map(|debug| debug.get_field(cx, "traceback")).into());
    let call = [&[outermost.into(), handler.into(), function], arguments].concat();
    Ok(cx.call_then(cx.builtin(Builtin::HandledCall), &call, Pending(then)))
}

/// Lua programs expect one native level below the main chunk.
#[native(name = "?")]
fn outermost<'gc>(cx: Cx<'gc>, function: Value<'gc>, arguments: Rest<'gc>) -> Step<'gc> {
    cx.call(function, arguments.values())
}

/// The message handler. It carries `debug.traceback`.
#[native]
fn explain<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> native::Result<'gc, Step<'gc>> {
    let (error, traceback) = (args.at(0), args.callee().bound(0));
    let to_string = cx.metamethod(LUA, error, Metamethod::ToString);
    let message = match error.type_of() {
        Type::String | Type::Number => cx.raw_tostring(LUA, error)?,
        _ if !to_string.is_nil() => return Ok(cx.call(to_string, &[error])),
        _ => cx.string(runtime::error_object(error.type_name()).text(LUA))?,
    };
    // Level 1 is this handler.
    let call = || cx.call(traceback, &[message.into(), 2.into()]);
    Ok(if traceback.is_function() { call() } else { Step::value(message) })
}

/// What becomes of the results of a [`protected`] call.
enum Then {
    Return,
    Print,
    SetGlobal(Vec<u8>),
    /// They are those of `loadfile`.
    RunLoaded {
        is_script: bool,
    },
}

#[derive(Trace)]
struct Pending(#[trace(skip)] Then);

impl<'gc> Continuation<'gc> for Pending {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        _: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> native::Result<'gc, Step<'gc>> {
        let result = |index| results.get(index).copied().unwrap_or_default();
        match &self.0 {
            _ if !result(0).is_truthy() => Err(Fault::value(result(1))),
            Then::Print if results.len() > 1 => Ok(cx.call(global(cx, "print")?, &results[1..])),
            Then::Print | Then::Return => Ok(Step::NOTHING),
            Then::SetGlobal(name) => {
                cx.globals(LUA)?.set(cx, cx.string(name)?, result(1))?;
                Ok(Step::NOTHING)
            }
            Then::RunLoaded { .. } if result(1).is_nil() => Err(Fault::value(result(2))),
            Then::RunLoaded { is_script } => {
                let arg = global(cx, "arg")?.as_table().filter(|_| *is_script);
                let items = arg.iter().flat_map(|arg| {
                    (1..=arg.raw_len()).map(|index| arg.get_index(cx, index as i64))
                });
                protected(cx, result(1), &items.collect::<Vec<_>>(), Then::Return)
            }
        }
    }
}
