//! How a command ends.

use std::process::ExitCode;

use neyuki_messages::Message;

use crate::report;

/// The result of a command, or of a step of one.
pub type Result<T = ()> = std::result::Result<T, Exit>;

/// Why a command stops short of success.
#[derive(Debug)]
pub enum Exit {
    /// A failure that the user has yet to hear of.
    Error(Message),
    /// A failure about which there is nothing more to say.
    Reported,
    /// The program must end at once, with this status.
    Status(i32),
}

impl Exit {
    /// The status that shells give a program that Ctrl-C ended.
    pub const INTERRUPTED: i32 = 130;
    /// The same for SIGTERM.
    pub const TERMINATED: i32 = 143;

    /// Says whatever is left to say, and gives the exit status.
    pub fn report(self) -> i32 {
        match self {
            Self::Error(message) => {
                report::error(&message);
                1
            }
            Self::Reported => 1,
            Self::Status(status) => status,
        }
    }
}

/// Does `work` on every item, even after it has failed on one.
pub fn each<T>(items: impl IntoIterator<Item = T>, mut work: impl FnMut(T) -> Result) -> Result {
    let failures = items.into_iter().filter_map(|item| work(item).err()).map(Exit::report);
    failures.max().map_or(Ok(()), |status| Err(Exit::Status(status)))
}

impl From<Message> for Exit {
    fn from(message: Message) -> Self {
        Self::Error(message)
    }
}

/// The process's exit code. As in C, only a status's low byte counts.
pub fn code(result: Result) -> ExitCode {
    ExitCode::from(result.err().map_or(0, Exit::report) as u8)
}
