//! The one place where the command builds a VM and runs programs on it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use neyuki_compiler::Program;
use neyuki_messages::{command, runtime};
use neyuki_stdlib::{Listing, Options, finish_tasks, run_due_tasks};
use neyuki_vm::native::{self, Builtin, Step};
use neyuki_vm::{Chunk, Cx, Dialect, Error, Library, Metamethod, Stop, Table, Traceback, Vm};

use crate::arguments::VmOptions;
use crate::checking::check_module;
use crate::exit::{Exit, Result};
use crate::report;
use crate::source::Source;
use crate::stopper::Stopper;
use crate::termination;

/// How script code ended.
pub type Outcome<T = ()> = std::result::Result<T, Error>;

/// A VM with the libraries and limits that the command line asks for.
pub struct Machine {
    pub vm: Vm,
    invocation: Invocation,
    stopper: Stopper,
}

/// The command line as a script sees it.
#[derive(Clone, Default)]
pub struct Invocation {
    pub words: Vec<OsString>,
    /// The index of the script's name. The words after it are the script's arguments.
    pub script: usize,
    pub ignores_environment: bool,
}

/// The declarations of every library that a [`Machine`] has.
pub fn listings() -> impl Iterator<Item = &'static Listing> {
    neyuki_stdlib::modules().chain(neyuki_debug::modules())
}

impl Machine {
    /// `require` looks first in the folder of `script`.
    pub fn new(options: &VmOptions, invocation: Invocation, script: Option<&Path>) -> Result<Self> {
        let canonical = |path: &PathBuf| {
            fs::canonicalize(path).map_err(|error| command::cannot_read(path.display(), error))
        };
        let sealed_files = options.seal.iter().map(|path| Ok(canonical(path)?));
        let library = Options {
            args: invocation.arguments().into(),
            script_folder: script.and_then(Path::parent).map(Into::into),
            ignores_environment: invocation.ignores_environment,
            has_fixed_environment: true,
            sealed_files: sealed_files.collect::<Result<_>>()?,
            checker: Some(Rc::new(check_module)),
            ..Options::default()
        };
        let vm = Vm::new();
        #[cfg(feature = "jit")]
        if !options.jit.no_jit {
            let (is_eager, logs) = (options.jit.jit_eager, options.jit.jit_log);
            neyuki_jit::attach(&vm, neyuki_jit::Options { is_eager, logs });
        }
        let interrupt = vm.enter(|cx| {
            let installed = install_libraries(cx, options, library, &invocation);
            set_limits(cx, options);
            installed.map(|()| cx.interrupt_handle()).map_err(|_| runtime::out_of_memory())
        })?;
        termination::aim_at(&interrupt);
        let stopper = Stopper::new(&interrupt, options.timeout);
        Ok(Self { vm, invocation, stopper })
    }

    /// Keeps the machine until the process ends, which frees a heap faster than a sweep can.
    pub fn leak(self) -> &'static Self {
        Box::leak(Box::new(self))
    }

    /// Runs `program`, which `source` gave, to its very end, and reports any failure.
    pub fn run(&self, program: &Program, source: &Source) -> Result {
        let outcome = self.perform(|cx| {
            // The library takes on its options when the first realm is built.
            cx.globals(program.dialect())?;
            let is_sealed =
                Options::of(cx).zip(source.path()).is_some_and(|(it, path)| it.seals(path));
            let main = cx.load_chunk(Chunk { program: program.clone(), is_sealed })?;
            let words = self.invocation.arguments().iter();
            let arguments = words.map(|word| Ok(cx.string(word.as_encoded_bytes())?.into()));
            Ok(cx.call(main, &arguments.collect::<native::Result<Vec<_>>>()?))
        })?;
        let has_failed_task = self.flushing(outcome.and_then(|()| finish_tasks(&self.vm)))?;
        let result = match has_failed_task {
            Ok(false) => Ok(()),
            Ok(true) => Err(Exit::Reported),
            Err(error) => Err(self.report(&error, source)),
        };
        self.conclude(result, program.dialect())
    }

    /// Takes the step that `start` gives, and then writes out what was printed.
    pub fn perform(
        &self,
        start: impl for<'gc> FnOnce(Cx<'gc>) -> native::Result<'gc, Step<'gc>>,
    ) -> Result<Outcome> {
        self.flushing(self.vm.run(start, |_, _| ()))
    }

    /// Runs the tasks that are ready, and tells how long it is until one may be again.
    pub fn run_due_tasks(&self) -> Result<Duration> {
        match self.flushing(run_due_tasks(&self.vm))? {
            Ok(pause) => Ok(pause.unwrap_or(Duration::MAX)),
            Err(error) => self.survive(&error).map(|()| Duration::ZERO),
        }
    }

    /// Reports `error` in an interactive session, which only `os.exit` and the limits end.
    pub fn survive(&self, error: &Error) -> Result {
        if let Error::Stopped { reason: Stop::Exit(status), .. } = error {
            return Err(Exit::Status(*status));
        }
        report::line(format_args!("Error: {}", self.describe(error)));
        let is_spent = matches!(error, Error::Stopped { reason: Stop::OutOfFuel, .. })
            || self.stopper.timed_out().is_some();
        if is_spent { Err(Exit::Status(1)) } else { Ok(()) }
    }

    /// Output that is lost fails the command, unless a script's own error is about to.
    fn flushing<T>(&self, outcome: Outcome<T>) -> Result<Outcome<T>> {
        let Err(error) = self.vm.enter(neyuki_stdlib::flush) else { return Ok(outcome) };
        report::error(error);
        if matches!(outcome, Err(Error::Runtime(_))) { Ok(outcome) } else { Err(Exit::Reported) }
    }

    /// Ends a program that came to `result`. Lua runs its finalizers now, unless it was stopped.
    pub fn conclude(&self, result: Result, dialect: Dialect) -> Result {
        if dialect.is_lua() && !matches!(result, Err(Exit::Status(_))) {
            let outcome = self.perform(|cx| {
                // As in Lua, nothing more is collected: the process is about to free it all.
                cx.set_collector_running(false);
                Ok(cx.call(cx.builtin(Builtin::FinalizeAll), &[]))
            })?;
            if let Err(error) = outcome {
                return Err(self.report(&error, &Source::inline(b"", dialect)));
            }
        }
        result
    }

    /// The message of `error`, which must be the latest one.
    fn describe(&self, error: &Error) -> String {
        let special = match error {
            Error::Runtime(_) => self.own_text_of_last_error(),
            Error::Stopped { reason: Stop::Interrupted, .. } => {
                self.stopper.timed_out().map(|message| message.to_string())
            }
            _ => None,
        };
        special.unwrap_or_else(|| error.to_string())
    }

    /// What the `__tostring` of the latest error gives.
    fn own_text_of_last_error(&self) -> Option<String> {
        let text = self.vm.run(
            |cx| {
                let error = cx.last_error();
                let to_string = cx.metamethod(Dialect::Lua, error, Metamethod::ToString);
                Ok(if to_string.is_nil() { Step::NOTHING } else { cx.call(to_string, &[error]) })
            },
            |_, results| Some(results.first()?.as_string()?.to_text().into_owned()),
        );
        text.ok()?
    }

    fn report(&self, error: &Error, source: &Source) -> Exit {
        let (traceback, exit) = match error {
            Error::Stopped { reason, traceback } => match reason {
                Stop::Exit(status) => return Exit::Status(*status),
                Stop::Interrupted if self.stopper.timed_out().is_none() => {
                    (&**traceback, Exit::Status(termination::interrupted_status()))
                }
                _ => (&**traceback, Exit::Status(1)),
            },
            Error::Runtime(failure) => (&failure.traceback, Exit::Reported),
            _ => (&Traceback::default(), Exit::Reported),
        };
        report::runtime_error(&self.describe(error), traceback, source);
        exit
    }
}

fn install_libraries<'gc>(
    cx: Cx<'gc>,
    options: &VmOptions,
    library: Options,
    invocation: &Invocation,
) -> native::Result<'gc, ()> {
    cx.add_library(invocation.clone())?;
    if options.sandbox {
        return cx.add_library(neyuki_stdlib::pure());
    }
    cx.add_library(neyuki_stdlib::full(library))?;
    cx.add_library(neyuki_debug::library(neyuki_debug::Options { aliases: options.debug_aliases }))
}

fn set_limits(cx: Cx, options: &VmOptions) {
    cx.set_gc_stress(options.gc_stress);
    cx.set_fuel(options.fuel);
    if let Some(bytes) = options.memory_limit {
        cx.set_memory_limit(bytes.try_into().unwrap_or(usize::MAX));
    }
    if let Some(bits) = options.integer_bits {
        cx.set_integer_bits(bits as usize);
    }
}

impl Invocation {
    fn arguments(&self) -> &[OsString] {
        self.words.get(self.script + 1..).unwrap_or_default()
    }
}

/// Gives Lua its `arg` table, in which the script's name has the index 0.
impl Library for Invocation {
    fn install<'gc>(
        &self,
        cx: Cx<'gc>,
        dialect: Dialect,
        globals: Table<'gc>,
    ) -> native::Result<'gc, ()> {
        if !dialect.is_lua() {
            return Ok(());
        }
        let arg = Table::new(cx);
        for (index, word) in (-(self.script as i64)..).zip(&self.words) {
            arg.set_index(cx, index, cx.string(word.as_encoded_bytes())?)?;
        }
        globals.set_field(cx, "arg", arg)
    }
}
