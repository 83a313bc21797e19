//! The grammar of the command line. The doc comments are the text of `--help`.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};
use neyuki_messages::command;
use neyuki_vm::Dialect;

use crate::commands::tools;
use crate::exit::{Exit, Result};
use crate::{files, report};

/// Reads the process's arguments. A usage error, `--help` and `--version` end here.
pub fn parse() -> Result<Command> {
    let words: Vec<OsString> = env::args_os().collect();
    // Lua's options have a grammar of their own, in which order matters.
    if words.first().is_some_and(|name| is_named_lua(name.as_ref())) {
        return Ok(Command::Lua { words, first_option: 1 });
    } else if words.get(1).is_some_and(|word| word == "lua") {
        return Ok(Command::Lua { words, first_option: 2 });
    }
    match CommandLine::try_parse_from(words) {
        Ok(CommandLine { command: Some(command), .. }) => Ok(command),
        Ok(CommandLine { command: None, run }) => check_is_file(&run).map(|()| Command::Run(run)),
        Err(error) => {
            error.print().map_err(files::print_failure)?;
            Err(Exit::Status(error.use_stderr().into()))
        }
    }
}

/// Prints how the command is used, as a failure.
pub fn usage() -> Exit {
    report::line(CommandLine::command().render_help().to_string().trim_end());
    Exit::Reported
}

fn is_named_lua(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"lua"))
}

/// A bare word that names no file is more likely a mistyped command.
fn check_is_file(run: &Run) -> Result {
    let Some(word) = run.words.first().filter(|_| run.code.is_none()).map(Path::new) else {
        return Ok(());
    };
    if word.file_stem() == Some(word.as_os_str()) && word != Path::new("-") && !word.exists() {
        report::error(format_args!("{}\n", command::unknown_command(word.display())));
        return Err(usage());
    }
    Ok(())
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
    /// Check a script and run it; the word `run` may be left out
    Run(Run),
    /// Read, evaluate and print, entry by entry
    Repl(Repl),
    /// Run each script in `tests/` in a fresh VM
    Test(Test),
    /// Run a script under the debugger, at a prompt
    Debug(crate::commands::debug::Debug),
    /// Serve the Debug Adapter Protocol on standard input and output, for editors
    Dap,
    /// Run a script, and show where its time or its allocation goes
    Profile(tools::Profile),
    /// Run a script, and show what holds memory when it ends
    Heap(tools::Heap),
    /// Report mistakes without running anything
    Lint(Lint),
    /// Indent source files
    Fmt(Fmt),
    /// Check a script and write its bytecode
    Compile(Compile),
    /// List a script's constants and instructions
    Disasm(Disasm),
    /// Behave as the `lua` command does, with its options
    Lua {
        /// The whole command line, from the program's name on.
        #[arg(skip)]
        words: Vec<OsString>,
        #[arg(skip)]
        first_option: usize,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that will load it
        shell: clap_complete::Shell,
    },
    /// Print the version
    Version,
}

#[derive(Args)]
pub struct Run {
    /// Run CODE instead of a file
    #[arg(short = 'e', value_name = "CODE", allow_hyphen_values = true)]
    pub code: Option<OsString>,
    #[command(flatten)]
    pub language: Language,
    /// Give the running program the new functions of each file that changes
    #[arg(long)]
    pub watch: bool,
    /// The script (`-` is standard input), and the arguments that it gets
    #[arg(value_names = ["FILE", "ARGS"], num_args = 1.., trailing_var_arg = true)]
    pub words: Vec<OsString>,
    #[command(flatten)]
    pub coverage: tools::CoverageOptions,
    #[command(flatten)]
    pub vm: VmOptions,
}

#[derive(Args)]
pub struct Repl {
    #[command(flatten)]
    pub language: Language,
    #[command(flatten)]
    pub vm: VmOptions,
}

#[derive(Args)]
pub struct Test {
    /// Scripts, or folders whose own scripts are run
    #[arg(value_name = "PATH", default_value = "tests")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub coverage: tools::CoverageOptions,
    #[command(flatten)]
    pub vm: VmOptions,
}

#[derive(Args)]
pub struct Lint {
    /// Print the findings as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Read the source from standard input; PATH is only its label
    #[arg(long)]
    pub stdin: bool,
    /// Also know the globals that FILE declares, such as a host's; may be repeated
    #[arg(long, value_name = "FILE")]
    pub definitions: Vec<PathBuf>,
    #[command(flatten)]
    pub language: Language,
    /// Files, or folders to search for them
    #[arg(value_name = "PATH", required_unless_present = "stdin")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Fmt {
    /// Change nothing, and fail if anything would change
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub language: Language,
    /// Files, or folders to search for them; `-` formats standard input to standard output
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Compile {
    /// Leave out names, lines and columns
    #[arg(long)]
    pub strip: bool,
    #[command(flatten)]
    pub language: Language,
    /// The script
    pub file: PathBuf,
    /// Where the bytecode goes [default: FILE with a `b` added]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub struct Disasm {
    #[command(flatten)]
    pub language: Language,
    /// A script, or bytecode
    pub file: PathBuf,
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
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(128..))]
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
