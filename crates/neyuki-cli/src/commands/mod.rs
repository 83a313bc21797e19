//! One module for each subcommand.

mod bytecode;
pub mod debug;
mod fmt;
mod lint;
mod lua;
mod repl;
mod run;
mod test;
pub mod tools;

use clap::CommandFactory;

use crate::arguments::{Command, CommandLine};
use crate::exit::Result;
use crate::files;

/// Does what the command line asks.
pub fn perform(command: Command) -> Result {
    match command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Repl(arguments) => repl::repl(&arguments),
        Command::Test(arguments) => test::test(&arguments),
        Command::Debug(arguments) => debug::debug(&arguments),
        Command::Dap => debug::dap(),
        Command::Profile(arguments) => tools::profile(&arguments),
        Command::Heap(arguments) => tools::heap(&arguments),
        Command::Lint(arguments) => lint::lint(&arguments),
        Command::Fmt(arguments) => fmt::fmt(&arguments),
        Command::Compile(arguments) => bytecode::compile(&arguments),
        Command::Disasm(arguments) => bytecode::disasm(&arguments),
        Command::Lua { words, first_option } => lua::lua(&words, first_option),
        Command::Completions { shell } => completions(shell),
        Command::Version => files::print(CommandLine::command().render_version()),
    }
}

fn completions(shell: clap_complete::Shell) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "neyuki", &mut script);
    files::print(script)
}
