//! The `neyuki` command.
#![forbid(unsafe_code)]

mod arguments;
mod checking;
mod commands;
mod console;
mod exit;
mod files;
mod machine;
mod pretty;
mod report;
mod source;
mod stopper;
mod termination;
mod watch;

use std::process::ExitCode;

fn main() -> ExitCode {
    files::survive_size_limit();
    exit::code(arguments::parse().and_then(commands::perform))
}
