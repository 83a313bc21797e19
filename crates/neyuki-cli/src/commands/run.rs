//! `neyuki run`.

use std::env;
use std::io::{self, IsTerminal};

use neyuki_check::Globals;

use crate::arguments::{self, Run};
use crate::exit::Result;
use crate::machine::{Invocation, Machine};
use crate::source::Source;

pub fn run(arguments: &Run) -> Result {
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
    machine.leak().run(&program, &source)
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
