//! `neyuki debug` and `neyuki dap`.

use std::ffi::OsString;
use std::io::{self, BufRead, IsTerminal};
use std::path::Path;
use std::process::{self, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, thread};

use clap::Args;
use neyuki_check::Globals;
use neyuki_debugger::{Debugger, Launch, Listener, Options, Prompt, Remote};
use neyuki_messages::debugger;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use crate::arguments::{Language, VmOptions};
use crate::exit::Result;
use crate::machine::{Invocation, Machine};
use crate::source::Source;
use crate::{files, report};

const PROMPT: &str = "(debug) ";

/// Whether the process ends when its editor leaves. A program that is over has a status of its own.
static ENDS_WITH_EDITOR: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
pub struct Debug {
    /// In place of the prompt, wait for an editor to attach to this loopback port (0 picks one)
    #[arg(long, value_name = "PORT")]
    listen: Option<u16>,
    /// Send the output to the editor, and end when that leaves
    #[arg(long, requires = "listen", hide = true)]
    launched: bool,
    #[command(flatten)]
    language: Language,
    /// The script, and the arguments that it gets
    #[arg(value_names = ["FILE", "ARGS"], num_args = 1.., trailing_var_arg = true, required = true)]
    words: Vec<OsString>,
    #[command(flatten)]
    vm: VmOptions,
}

pub fn debug(arguments: &Debug) -> Result {
    let source = Source::read(Path::new(&arguments.words[0]), arguments.language.dialect)?;
    let program = source.compile(Some(&Globals::default()))?;
    let words = env::args_os().take(1).chain(arguments.words.iter().cloned()).collect();
    let invocation = Invocation { words, script: 1, ..Invocation::default() };
    let machine = Machine::new(&arguments.vm, invocation, source.path())?.leak();

    let options = Options {
        waits_for_client: true,
        // A timeout is an interrupt too.
        pauses_on_interrupt: arguments.listen.is_none() && arguments.vm.timeout.is_none(),
        captures_output: arguments.launched,
    };
    let debugger = Debugger::attach(&machine.vm, options);
    ENDS_WITH_EDITOR.store(arguments.launched, Ordering::SeqCst);
    match arguments.listen {
        Some(port) => listen(port, debugger.remote())?,
        None => open_prompt(debugger.remote()),
    }
    let result = machine.run(&program, &source);
    ENDS_WITH_EDITOR.store(false, Ordering::SeqCst);
    result
}

fn listen(port: u16, remote: Remote) -> Result {
    let failure = move |reason| debugger::cannot_listen(port, reason);
    let listener = Listener::bind(port).map_err(failure)?;
    report::line(listener.announcement());
    thread::spawn(move || {
        let served =
            listener.serve_once(&remote).map_err(failure).inspect_err(|it| report::error(it));
        if ENDS_WITH_EDITOR.load(Ordering::SeqCst) || served.is_err() {
            process::exit(1);
        }
    });
    Ok(())
}

fn open_prompt(remote: Remote) {
    // If the standard output is gone, the program finds out when it prints.
    let mut prompt = Prompt::open(remote, |text| drop(files::print(text)));
    thread::spawn(move || {
        let mut editor = io::stdin().is_terminal().then(DefaultEditor::new).and_then(|it| it.ok());
        if prompt.run(|| editor.as_mut().map_or_else(read_plainly, read_edited)) {
            process::exit(0);
        }
    });
}

fn read_edited(editor: &mut DefaultEditor) -> Option<String> {
    loop {
        match editor.readline(PROMPT) {
            Err(ReadlineError::Interrupted) => {}
            line => return line.ok().inspect(|line| drop(editor.add_history_entry(line))),
        }
    }
}

fn read_plainly() -> Option<String> {
    files::print(PROMPT).ok()?;
    let line = io::stdin().lock().split(b'\n').next()?.ok()?;
    Some(String::from_utf8_lossy(&line).into_owned())
}

pub fn dap() -> Result {
    neyuki_debugger::serve_adapter(io::stdin(), io::stdout(), command_for);
    Ok(())
}

fn command_for(launch: &Launch) -> io::Result<Command> {
    let how: &[_] = if launch.no_debug { &["run"] } else { &["debug", "--listen=0", "--launched"] };
    let mut command = Command::new(env::current_exe()?);
    command.args(how).arg("--").arg(&launch.program).args(&launch.args);
    Ok(command)
}
