//! The grammar of the command line. The doc comments are the text of `--help`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use neyuki_vm::Dialect;

use crate::exit::{Exit, Result};

/// Reads the process's arguments. A usage error, `--help` and `--version` end here.
pub fn parse() -> Result<Command> {
    match CommandLine::try_parse() {
        Ok(line) => Ok(line.command.unwrap_or(Command::Run(line.run))),
        Err(error) => {
            // If the terminal is gone, there is nobody to tell.
            let _ = error.print();
            Err(Exit::Status(error.use_stderr().into()))
        }
    }
}

/// Runs Neyuki and Lua 5.4 programs.
#[derive(Parser)]
#[command(name = "neyuki", version, args_conflicts_with_subcommands = true)]
pub struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: Run,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check a script and run it
    Run(Run),
}

#[derive(Args)]
pub struct Run {
    /// Run CODE instead of a file
    #[arg(short = 'e', value_name = "CODE", allow_hyphen_values = true)]
    pub code: Option<OsString>,
    #[command(flatten)]
    pub language: Language,
    /// The script (`-` is standard input), and the arguments that it gets
    #[arg(value_names = ["FILE", "ARGS"], num_args = 1.., trailing_var_arg = true)]
    pub words: Vec<OsString>,
    #[command(flatten)]
    pub vm: VmOptions,
}

#[derive(Args, Clone, Copy)]
pub struct Language {
    /// The language of the source [default: by its extension or `#!` line, else neyuki]
    #[arg(long, value_parser = dialect_parser())]
    pub dialect: Option<Dialect>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Runtime options")]
pub struct VmOptions {
    /// Allow no files, processes, environment, bytecode or debug functions
    #[arg(long)]
    pub sandbox: bool,
    /// Stop after N steps; a step is about one call or loop iteration
    #[arg(long, value_name = "N")]
    pub fuel: Option<u64>,
    /// Stop after this much time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Stop when more than SIZE is alive, such as 64M or 1GiB
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory_limit: Option<u64>,
    /// Allow integers of up to N bits [default: 1048576]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(64..))]
    pub integer_bits: Option<u32>,
    /// Hide the functions of FILE from the debug library; may be repeated
    #[arg(long, value_name = "FILE")]
    pub seal: Vec<PathBuf>,
    /// Make debug.getinfo, getupvalue and setupvalue the same as the globals of those names
    #[arg(long, conflicts_with = "sandbox")]
    pub debug_aliases: bool,
    /// Collect garbage at every chance and check the heap (very slow)
    #[arg(long)]
    pub gc_stress: bool,
    #[command(flatten)]
    pub jit: JitOptions,
}

#[derive(Args, Clone, Copy, Default)]
pub struct JitOptions {
    /// Only interpret
    #[arg(long)]
    pub no_jit: bool,
    /// Compile code to native code without waiting for it to get hot
    #[arg(long, conflicts_with = "no_jit")]
    pub jit_eager: bool,
    /// Describe on standard error what is compiled, and what is not
    #[arg(long)]
    pub jit_log: bool,
}

fn dialect_parser() -> impl TypedValueParser<Value = Dialect> {
    let neyuki = clap::builder::PossibleValue::new("neyuki").alias("nyk");
    PossibleValuesParser::new([neyuki, "lua".into()])
        .map(|name| if name == "lua" { Dialect::Lua } else { Dialect::Neyuki })
}

fn seconds(text: &str) -> std::result::Result<Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn size(text: &str) -> std::result::Result<u64, parse_size::Error> {
    parse_size::Config::new().with_binary().parse_size(text)
}
