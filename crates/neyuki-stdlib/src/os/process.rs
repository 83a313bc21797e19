//! Starting processes and waiting for them.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use neyuki_messages::system;
use neyuki_vm::native::{Result, Step};
use neyuki_vm::{Cx, Dialect, Str, Value, native};

use crate::streams::Streams;
use crate::system::{Attempt, conclude, to_os_str, wait_until};

/// A sleep takes about this long at least, by when a process that has closed its pipes has ended.
const SHORTEST_SLEEP: Duration = Duration::from_micros(100);

/// The command that gives `line` to the system's shell.
pub fn shell(line: Str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "/bin/sh" });
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(command.arg("/C"), to_os_str(line));
    #[cfg(not(windows))]
    std::os::unix::process::CommandExt::arg0(&mut command, "sh").arg("-c").arg(to_os_str(line));
    command
}

/// Waits up to `patience` for `child` to end.
pub fn wait_briefly(child: &mut Child, patience: Duration) -> io::Result<Option<ExitStatus>> {
    // The system has no portable wait with a time limit, so this looks again at growing intervals.
    let start = Instant::now();
    loop {
        let (status, waited) = (child.try_wait()?, start.elapsed());
        if status.is_some() || waited >= patience {
            return Ok(status);
        }
        if waited < SHORTEST_SLEEP { thread::yield_now() } else { thread::sleep(waited / 16) }
    }
}

/// Waits for `child`, and gives Lua's account of its end: true or nil, how, and the number.
pub fn process_results(cx: Cx, mut child: Child) -> Attempt<Step> {
    let status = wait_until(cx, None, |patience| wait_briefly(&mut child, patience).transpose());
    let status = status.inspect_err(|_| drop(child.kill().and_then(|()| child.wait())))?;
    let status = status.expect("a wait without a deadline gives a value")?;
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal = None;
    let how = cx.name(if signal.is_some() { "signal" } else { "exit" });
    let is_success = Value::from(status.success().then_some(true));
    Ok(cx.return_values([is_success, how.into(), signal.or(status.code()).into()]))
}

/// Runs a shell command, and returns true if it succeeded or else nil, then `"exit"` and its
/// status, or `"signal"` and the signal's number. Without a command it returns true.
///
/// ```nyk
/// local ok, how, status = os.execute("exit 3")
/// assert(not ok and how == "exit" and status == 3)
/// ```
#[native(returns = "any")]
pub fn execute<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    command: Option<Str<'gc>>,
) -> Result<'gc, Step<'gc>> {
    let Some(line) = command else { return Ok(Step::value(true)) };
    Streams::of(cx).publish();
    let results = shell(line).spawn().map_err(Into::into).and_then(|it| process_results(cx, it));
    conclude(cx, dialect, None, results, |why| system::cannot("run", line.to_text(), why))
}
