//! `neyuki lua`, which is also what the binary does under the name `lua`.

mod options;
mod session;

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};

use neyuki_vm::Dialect;

use crate::arguments::VmOptions;
use crate::exit::{Exit, Result};
use crate::machine::{Invocation, Machine};
use crate::{files, report};
use options::{Action, Options, USAGE};
use session::Session;

/// Build scripts look for the language's version at the start.
const VERSION: &str = concat!("Lua 5.4 (neyuki ", env!("CARGO_PKG_VERSION"), ")\n");

pub fn lua(words: &[OsString], first_option: usize) -> Result {
    let name = words[first_option - 1].display();
    let mut options = Options::parse(words, first_option).map_err(|problem| {
        report::line(format_args!("{name}: {problem}\nusage: {name} {USAGE}"));
        Exit::Reported
    })?;
    if options.is_idle() && io::stdin().is_terminal() {
        (options.is_interactive, options.shows_version) = (true, true);
    }
    let invocation = Invocation {
        words: words.into(),
        script: options.script.unwrap_or(first_option - 1),
        ignores_environment: options.ignores_environment,
    };
    let script = options.script.map(|index| words[index].as_ref());
    let machine = Machine::new(&VmOptions::default(), invocation, script)?.leak();
    let outcome = follow(&options, words, &Session { machine, prefix: format!("{name}: ") });
    machine.conclude(outcome, Dialect::Lua)
}

fn follow(options: &Options, words: &[OsString], session: &Session) -> Result {
    if options.shows_version {
        files::print(VERSION)?;
    }
    if !options.ignores_environment {
        initialize(session)?;
    }
    for action in &options.actions {
        match action {
            Action::Execute(code) => session.execute(code, "(command line)"),
            Action::Require { global, module } => session.require(global, module),
            Action::TurnWarningsOn => session.turn_warnings_on(),
        }?;
    }
    if let Some(index) = options.script {
        let is_stdin = words[index] == "-" && words[index - 1] != "--";
        session.run_file((!is_stdin).then_some(&words[index]), true)?;
    } else if options.is_idle() {
        session.run_file(None, false)?;
    }
    if options.is_interactive { session.interact() } else { Ok(()) }
}

/// Runs the code, or the `@file`, that `LUA_INIT` holds.
fn initialize(session: &Session) -> Result {
    let mut variables = ["LUA_INIT_5_4", "LUA_INIT"].into_iter();
    let Some((name, value)) = variables.find_map(|name| Some((name, env::var_os(name)?))) else {
        return Ok(());
    };
    match value.to_str().and_then(|text| text.strip_prefix('@')) {
        Some(path) => session.run_file(Some(path.as_ref()), false),
        None => session.execute(value.as_encoded_bytes(), name),
    }
}
