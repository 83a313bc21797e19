//! `os.run`.

use std::io::{self, ErrorKind, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use neyuki_messages::system;
use neyuki_vm::native::{Args, Fault, Result, Step};
use neyuki_vm::{Cx, MAX_STRING_LENGTH, Str, Table, Value, native};

use super::pipes::{Arrival, Pipes};
use super::process::{shell, wait_briefly};
use crate::fields::{checked, option};
use crate::streams::Streams;
use crate::system::{Seconds, reason, to_os_str, to_path};
use crate::task::{Job, block_on};

/// Runs a command, waits for it, and returns `{ok, code, stdout, stderr}`. A string goes to the
/// shell, and an array of strings is a program and its arguments. `code` is nil after a signal.
/// In a task, only that task waits.
///
/// The options are `cwd`; `env`, variables to add; `stdin`, the text to feed it; `capture = false`,
/// to let it write to this program's output; and `timeout`, the seconds after which it is killed
/// with all that it started. With a timeout, the result also has the boolean `timedOut`.
///
/// ```nyk
/// local result = os.run("sort", { stdin = "b\na\n", timeout = 10 })
/// assert(result.ok and result.stdout:sub(1, 1) == "a")
/// ```
#[native(returns = "table", raises(system::cannot, system::empty_command, system::wrong_field))]
pub fn run<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    command: Value<'gc>,
    options: Option<Table<'gc>>,
) -> Result<'gc, Step<'gc>> {
    let (mut command, name) = match command.as_table() {
        Some(words) => program(cx, words)?,
        None => args.check(cx, 0, "command").map(|line| (shell(line), line))?,
    };
    let input = option::<Str>(cx, options, "stdin")?.map(|text| text.to_vec());
    let timeout = option::<Seconds>(cx, options, "timeout")?;
    configure(cx, &mut command, options)?;
    if input.is_some() {
        command.stdin(Stdio::piped());
    }
    #[cfg(unix)]
    if timeout.is_some() {
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    Streams::of(cx).publish();
    let name = name.to_text().into_owned();
    let running = command.spawn().and_then(|child| Running::watch(child, &name, input, timeout));
    block_on(cx, running.map_err(|error| system::cannot("run", &name, reason(&error)))?)
}

fn program<'gc>(cx: Cx<'gc>, words: Table<'gc>) -> Result<'gc, (Command, Str<'gc>)> {
    let mut words = (1..=words.raw_len() as i64)
        .map(|index| checked::<Str>(cx, words.get_index(cx, index), "each word of command"));
    let name = words.next().ok_or_else(|| Fault::argument(0, system::empty_command()))??;
    let mut command = Command::new(to_os_str(name));
    for word in words {
        command.arg(to_os_str(word?));
    }
    Ok((command, name))
}

fn configure<'gc>(
    cx: Cx<'gc>,
    command: &mut Command,
    options: Option<Table<'gc>>,
) -> Result<'gc, ()> {
    if let Some(folder) = option(cx, options, "cwd")? {
        command.current_dir(to_path(folder));
    }
    for (name, value) in option::<Table>(cx, options, "env")?.iter().flat_map(|it| it.entries(cx)) {
        let name = checked(cx, name, "each name in env")?;
        command.env(to_os_str(name), to_os_str(checked(cx, value, "each value in env")?));
    }
    if option(cx, options, "capture")?.unwrap_or(true) {
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
    }
    Ok(())
}

/// A process, whose input a thread writes while its output is read.
struct Running {
    child: Child,
    name: String,
    deadline: Option<Instant>,
    pipes: Pipes,
    /// What has come from its standard output and error.
    outputs: [Vec<u8>; 2],
    has_timed_out: bool,
    ending: Option<io::Result<ExitStatus>>,
}

impl Running {
    fn watch(
        mut child: Child,
        name: &str,
        input: Option<Vec<u8>>,
        timeout: Option<Seconds>,
    ) -> io::Result<Self> {
        if let Some((mut pipe, input)) = child.stdin.take().zip(input) {
            // A process need not read all its input, so this failing is no error.
            thread::Builder::new().spawn(move || pipe.write_all(&input))?;
        }
        let pipes = Pipes::of(&mut child)?;
        let (name, deadline) = (name.to_owned(), timeout.map(Seconds::deadline));
        let (outputs, has_timed_out, ending) = Default::default();
        Ok(Self { child, name, deadline, pipes, outputs, has_timed_out, ending })
    }

    fn make_progress(&mut self, patience: Duration) -> io::Result<Option<ExitStatus>> {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            self.has_timed_out = true;
            self.abort();
            return self.child.wait().map(Some);
        }
        match self.pipes.receive(patience) {
            Arrival::Chunk(index, chunk) => {
                let output = &mut self.outputs[index];
                if output.len() > MAX_STRING_LENGTH || output.try_reserve(chunk.len()).is_err() {
                    self.abort();
                    return Err(ErrorKind::OutOfMemory.into());
                }
                output.extend(chunk);
                Ok(None)
            }
            Arrival::Nothing => Ok(None),
            Arrival::End => wait_briefly(&mut self.child, patience),
        }
    }
}

impl Job for Running {
    fn advance(&mut self, patience: Duration) -> bool {
        self.ending = self.make_progress(patience).transpose();
        self.ending.is_some()
    }

    /// Killing fails only for what has ended already.
    fn abort(&mut self) {
        #[cfg(unix)]
        if self.deadline.is_some() {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }

    fn finish<'gc>(self: Box<Self>, cx: Cx<'gc>) -> Result<'gc, Value<'gc>> {
        let ending = self.ending.unwrap_or_else(|| Err(ErrorKind::Interrupted.into()));
        let status = ending.map_err(|error| system::cannot("run", &self.name, reason(&error)))?;
        let code = status.code().filter(|_| !self.has_timed_out);
        let result = Table::new(cx);
        result.set_field(cx, "ok", code == Some(0))?;
        result.set_field(cx, "code", code)?;
        result.set_field(cx, "stdout", cx.string(&self.outputs[0])?)?;
        result.set_field(cx, "stderr", cx.string(&self.outputs[1])?)?;
        result.set_field(cx, "timedOut", self.deadline.map(|_| self.has_timed_out))?;
        Ok(result.into())
    }
}
