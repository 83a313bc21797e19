//! `neyuki run`.

use std::env;
use std::io::{self, IsTerminal};

use neyuki_check::Globals;
use neyuki_vm::Vm;

use crate::arguments::{self, Run};
use crate::exit::Result;
use crate::machine::{Invocation, Machine};
use crate::source::Source;

pub fn run(arguments: &Run) -> Result {
    run_within(arguments, |_, run| run())
}

/// Gives `tool` the VM once that is ready, and a function that runs the script on it.
pub fn run_within(
    arguments: &Run,
    tool: impl FnOnce(&Vm, &dyn Fn() -> Result) -> Result,
) -> Result {
    let source = read_script(arguments)?;
    let program = source.compile(Some(&Globals::default()))?;
    let interpreter = env::args_os().next().unwrap_or_default();
    let words = [&[interpreter], &arguments.words[..]].concat();
    let script = usize::from(arguments.code.is_none() && !arguments.words.is_empty());
    let machine =
        Machine::new(&arguments.vm, Invocation { words, script, ..<_>::default() }, source.path())?;
    if arguments.watch {
        machine.vm.enter(crate::watch::start);
    }
    let machine = machine.leak();
    arguments.coverage.reporting(|meter| {
        meter.measure(&machine.vm, || tool(&machine.vm, &|| machine.run(&program, &source)))
    })
}

fn read_script(arguments: &Run) -> Result<Source> {
    let dialect = arguments.language.dialect;
    match (&arguments.code, arguments.words.first()) {
        (Some(code), _) => Ok(Source::inline(code.as_encoded_bytes(), dialect.unwrap_or_default())),
        (None, Some(path)) => Source::read(path.as_ref(), dialect),
        (None, None) if io::stdin().is_terminal() => Err(arguments::usage()),
        (None, None) => {
            let piped = Source::read_stdin(None, dialect)?;
            if piped.bytes.is_empty() { Err(arguments::usage()) } else { Ok(piped) }
        }
    }
}
