//! Errors as the host sees them.

use std::error::Error as StdError;
use std::fmt;
use std::sync::Arc;

use neyuki_compiler::CompileError;
use neyuki_messages::{Dialect, Message, runtime};

/// Why code did not run to its end, or the VM could not do what the host asked.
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
    /// Source text did not compile.
    #[error(transparent)]
    Syntax(Arc<SyntaxError>),
    /// A value does not fit the type that it was to become.
    #[error(transparent)]
    Conversion(Message),
    /// A handle, a borrow or a task was used in a way that cannot work.
    #[error(transparent)]
    Misuse(Message),
    /// An error of the host's own.
    #[error(transparent)]
    External(Arc<dyn StdError + Send + Sync>),
}

impl Error {
    /// An error that is only a message.
    pub fn runtime(message: impl fmt::Display) -> Self {
        let (message, traceback) = (message.to_string(), Traceback::default());
        Self::Runtime(Arc::new(RuntimeError { message, traceback, cause: None }))
    }

    /// Wraps an error of the host's own. Scripts see its text, and if they let it pass,
    /// [`downcast_ref`](Self::downcast_ref) finds it again. An `Error` stays as it is.
    pub fn external(error: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        error.into().downcast().map_or_else(|error| Self::External(error.into()), |own| *own)
    }

    /// The host's own error behind this one, if it is a `T`.
    pub fn downcast_ref<T: StdError + 'static>(&self) -> Option<&T> {
        match self {
            Self::Runtime(failure) => failure.cause.as_ref()?.downcast_ref(),
            Self::External(error) => error.downcast_ref(),
            _ => None,
        }
    }

    /// The calls that were in progress, if a script was running.
    pub fn traceback(&self) -> Option<&Traceback> {
        match self {
            Self::Runtime(failure) => Some(&failure.traceback),
            Self::Stopped { traceback, .. } => Some(traceback),
            _ => None,
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::external(error)
    }
}

/// Why source text did not compile.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// The first fault, as `name:line: message`.
    pub message: String,
    /// Every fault, with its place.
    pub details: CompileError,
}

/// An uncaught error. [`Cx::last_error`](crate::Cx::last_error) has the value that was raised.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct RuntimeError {
    /// The error as text.
    pub message: String,
    /// The calls that were in progress.
    pub traceback: Traceback,
    /// What a host function returned, if that is what was raised.
    pub cause: Option<Error>,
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

/// One line per frame.
impl fmt::Display for Traceback {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries.iter().try_for_each(
            |TraceEntry { name, chunk, dialect, line, .. }| match chunk {
                Some(chunk) => {
                    writeln!(out, "in {name} at {}:{line}", crate::chunk_label(chunk, *dialect))
                }
                None => writeln!(out, "in {name}"),
            },
        )
    }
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
