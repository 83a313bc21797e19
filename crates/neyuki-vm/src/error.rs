//! Errors as the host sees them.

use std::fmt;
use std::sync::Arc;

use neyuki_messages::{Dialect, runtime};

/// Why code did not run to its end.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An error was raised and not caught.
    #[error(transparent)]
    Runtime(Arc<RuntimeError>),
    /// The program was stopped, in a way that no `pcall` can catch.
    #[error("{reason}")]
    Stopped {
        /// What stopped it.
        reason: Stop,
        /// Where it was.
        traceback: Arc<Traceback>,
    },
}

/// An uncaught error. [`Cx::last_error`](crate::Cx::last_error) has the value that was raised.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct RuntimeError {
    /// The error as text.
    pub message: String,
    /// The calls that were in progress.
    pub traceback: Traceback,
}

/// A reason to end a program at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The script asked to exit with this status.
    Exit(i32),
    /// The fuel is used up.
    OutOfFuel,
    /// More than the memory limit is alive.
    MemoryLimit,
    /// An [`InterruptHandle`](crate::InterruptHandle) was used.
    Interrupted,
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(status) => write!(out, "exit status {status}"),
            Self::OutOfFuel => runtime::out_of_fuel().fmt(out),
            Self::MemoryLimit => runtime::out_of_memory().fmt(out),
            Self::Interrupted => runtime::interrupted().fmt(out),
        }
    }
}

/// The calls in progress at some moment, innermost first.
#[derive(Clone, Debug, Default)]
pub struct Traceback {
    /// The innermost and the outermost frames.
    pub entries: Vec<TraceEntry>,
}

/// One frame of a [`Traceback`].
#[derive(Clone, Debug)]
pub struct TraceEntry {
    /// The frame's level, from 0. A very deep stack leaves out the levels in its middle.
    pub level: usize,
    /// The function's name, `main chunk` or `anonymous`.
    pub name: String,
    /// The chunk's name, or `None` for a native function.
    pub chunk: Option<String>,
    /// The function's dialect.
    pub dialect: Dialect,
    /// The line, from 1, or 0 if it is not known.
    pub line: u32,
    /// The column in bytes, from 1, or 0 if it is not known.
    pub column: u32,
}
