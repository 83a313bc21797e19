//! `neyuki repl`.

use neyuki_compiler::Options;
use neyuki_vm::native::{self, Args, Continuation, Step};
use neyuki_vm::{Cx, Dialect, Trace, Value};

use crate::arguments::Repl;
use crate::console::{Console, Entry};
use crate::exit::Result;
use crate::machine::{Invocation, Machine};
use crate::{pretty, report};

pub fn repl(arguments: &Repl) -> Result {
    let dialect = arguments.language.dialect.unwrap_or_default();
    let machine = Machine::new(&arguments.vm, Invocation::default(), None)?.leak();
    let console = Console::open(machine, dialect, Options { top_level_globals: true });
    while let Some(entry) = console.read(["> ", ">> "])? {
        match entry {
            Ok(entry) => evaluate(machine, &entry)?,
            Err(error) => report::line(format_args!("Error: {}", error.diagnostics()[0].message)),
        }
    }
    machine.conclude(Ok(()), dialect)
}

fn evaluate(machine: &Machine, Entry { program, asks_for_value }: &Entry) -> Result {
    let echo = Echo { dialect: program.dialect(), asks_for_value: *asks_for_value };
    let outcome = machine.perform(|cx| Ok(cx.call_then(cx.load(program)?, &[], echo)))?;
    outcome.or_else(|error| machine.survive(&error))
}

/// Prints the results of an entry.
#[derive(Trace)]
struct Echo {
    #[trace(skip)]
    dialect: Dialect,
    asks_for_value: bool,
}

impl<'gc> Continuation<'gc> for Echo {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        _: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> native::Result<'gc, Step<'gc>> {
        // A Neyuki function that returns nothing gives one nil.
        let gives_nil = !self.asks_for_value && !self.dialect.is_lua();
        if results.is_empty() || gives_nil && matches!(results, [only] if only.is_nil()) {
            return Ok(Step::NOTHING);
        }
        let shown = results.iter().map(|&value| pretty::readable(cx, self.dialect, value));
        let shown: Vec<_> = shown.collect::<native::Result<_>>()?;
        Ok(cx.call(cx.globals(self.dialect)?.get_field(cx, "print"), &shown))
    }
}
