//! Starts the process of a program, and passes on what it writes.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use neyuki_messages::debugger;
use serde::Deserialize;

use super::listener::parse_announcement;
use super::wire::Peer;
use crate::engine::take_output;
use crate::protocol::{Answer, Category};

/// How long the output of an ended program is waited for. Its own children may hold the pipes open.
const LINGER: Duration = Duration::from_secs(1);

/// The arguments of a `launch` request.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    /// The script. A relative path starts at the program's working directory.
    pub program: PathBuf,
    /// The script's arguments.
    #[serde(default)]
    pub args: Vec<String>,
    /// Whether the program is to run without a debugger.
    #[serde(default)]
    pub no_debug: bool,
    #[serde(default)]
    pub(super) stop_on_entry: bool,
    cwd: Option<PathBuf>,
    /// A null removes the variable.
    #[serde(default)]
    env: BTreeMap<String, Option<String>>,
}

/// A launched program, which is killed when this is dropped.
pub struct Process {
    child: Child,
    /// Disconnects once all output has been passed on.
    drained: Receiver<()>,
}

/// The port and the token of a host.
#[derive(Deserialize)]
pub struct Address {
    pub port: u16,
    pub token: String,
}

impl Launch {
    /// Runs `command`, and unless it is not to be debugged, waits until it listens.
    pub(super) fn start(
        &self,
        mut command: Command,
        editor: &Peer,
    ) -> Answer<(Process, Option<Address>)> {
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        if let Some(folder) = self.cwd.as_ref().filter(|it| !it.as_os_str().is_empty()) {
            command.current_dir(folder);
        }
        let (is_open, drained) = mpsc::channel();
        let (child, stdout, mut stderr) = spawn(command).map_err(debugger::cannot_launch)?;
        let process = Process { child, drained };
        let address = (!self.no_debug).then(|| read_address(&mut stderr)).transpose()?;
        pass_on(stdout, Category::Stdout, editor.clone(), is_open.clone());
        pass_on(stderr, Category::Stderr, editor.clone(), is_open);
        Ok((process, address))
    }
}

fn spawn(mut command: Command) -> io::Result<(Child, impl BufRead, impl BufRead)> {
    let ((stdout, to_stdout), (stderr, to_stderr)) = (io::pipe()?, io::pipe()?);
    let child = command.stdin(Stdio::null()).stdout(to_stdout).stderr(to_stderr).spawn()?;
    Ok((child, BufReader::new(stdout), BufReader::new(stderr)))
}

/// A program that does not get as far as listening says why in place of its address.
fn read_address(stderr: &mut impl BufRead) -> Answer<Address> {
    let mut complaint = String::new();
    for line in stderr.by_ref().split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        if let Some((port, token)) = parse_announcement(&line) {
            return Ok(Address { port, token: token.into() });
        }
        complaint.extend([&line, "\n"]);
    }
    Err(debugger::cannot_launch(complaint.trim_end()))
}

fn pass_on(
    mut pipe: impl BufRead + Send + 'static,
    category: Category,
    editor: Peer,
    is_open: Sender<()>,
) {
    thread::spawn(move || {
        let mut unfinished = Vec::new();
        while let Ok(bytes @ [_, ..]) = pipe.fill_buf() {
            let length = bytes.len();
            unfinished.extend(bytes);
            pipe.consume(length);
            take_output(&mut unfinished, category).into_iter().for_each(|it| editor.notify(it));
        }
        drop(is_open);
    });
}

impl Process {
    /// The exit status, once the program has ended and its output has been passed on.
    pub fn exit_code(&mut self) -> Option<i32> {
        let status = self.child.try_wait().ok()??;
        self.drained.recv_timeout(LINGER).ok();
        // A process that a signal has ended has no status of its own.
        Some(status.code().unwrap_or(1))
    }

    /// This fails only if the program has ended already.
    pub fn kill(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
