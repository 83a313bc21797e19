//! One module for each subcommand.

mod run;

use crate::arguments::Command;
use crate::exit::Result;

/// Does what the command line asks.
pub fn perform(command: Command) -> Result {
    match command {
        Command::Run(arguments) => run::run(&arguments),
    }
}
