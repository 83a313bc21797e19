//! What every function that calls the operating system needs: its failures, its strings, and
//! waits that a host can interrupt.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use bstr::{ByteSlice, ByteVec};
use neyuki_messages::{Message, system};
use neyuki_vm::native::{Argument, Fault, Result, Step};
use neyuki_vm::{Cx, Dialect, Str, Value};

use crate::streams::Streams;

/// The longest that a wait goes without looking for an interrupt.
pub const PATIENCE: Duration = Duration::from_millis(20);

/// The result of an operation that the system may refuse.
pub type Attempt<'gc, T> = std::result::Result<T, Failure<'gc>>;

/// Why an operation failed.
pub enum Failure<'gc> {
    /// The system refused. Neyuki raises this, and Lua returns it.
    System(io::Error),
    /// Anything else, which is always raised.
    Fault(Fault<'gc>),
}

impl<'gc> Failure<'gc> {
    /// The error to raise. `word` makes a message of the system's reason.
    #[cold]
    pub fn into_fault(self, word: impl FnOnce(String) -> Message) -> Fault<'gc> {
        match self {
            Self::System(error) => word(reason(&error)).into(),
            Self::Fault(fault) => fault,
        }
    }
}

impl From<io::Error> for Failure<'_> {
    fn from(error: io::Error) -> Self {
        Self::System(error)
    }
}

impl<'gc> From<Fault<'gc>> for Failure<'gc> {
    fn from(fault: Fault<'gc>) -> Self {
        Self::Fault(fault)
    }
}

/// The system's own words for `error`, without the number that Rust adds.
pub fn reason(error: &io::Error) -> String {
    error.to_string().split(" (os error ").next().unwrap_or_default().to_owned()
}

/// Lua's convention for a refusal: nil, a message that names `path`, and the system's number.
#[inline]
pub fn lua_results<'gc>(
    cx: Cx<'gc>,
    path: Option<Str<'gc>>,
    attempt: Attempt<'gc, Step<'gc>>,
) -> Result<'gc, Step<'gc>> {
    attempt.or_else(|failure| match failure {
        Failure::Fault(fault) => Err(fault),
        Failure::System(error) => {
            let named = |path: Str| system::file_failed(path.to_text(), reason(&error)).to_string();
            let message = cx.string(path.map_or_else(|| reason(&error), named))?;
            let number = error.raw_os_error().unwrap_or_default();
            Ok(cx.return_values([Value::NIL, message.into(), number.into()]))
        }
    })
}

/// Raises a refusal in Neyuki, as `word` puts it, and returns it in Lua.
pub fn conclude<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    path: Option<Str<'gc>>,
    attempt: Attempt<'gc, Step<'gc>>,
    word: impl FnOnce(String) -> Message,
) -> Result<'gc, Step<'gc>> {
    match dialect {
        Dialect::Lua => lua_results(cx, path, attempt),
        Dialect::Neyuki => attempt.map_err(|failure| failure.into_fault(word)),
    }
}

/// A script's string as a path.
pub fn to_path(text: Str<'_>) -> Cow<'_, Path> {
    text.as_bytes().to_path_lossy()
}

/// A script's string as an argument or a name for the system.
pub fn to_os_str(text: Str<'_>) -> Cow<'_, OsStr> {
    text.as_bytes().to_os_str_lossy()
}

/// A path or other text of the system as a script's string.
pub fn from_os_str<'gc>(cx: Cx<'gc>, text: impl AsRef<OsStr>) -> Result<'gc, Str<'gc>> {
    cx.string(Vec::from_os_str_lossy(text.as_ref()))
}

/// A time to wait. One too long for the clock, such as infinity, becomes a century.
#[derive(Clone, Copy, Default)]
pub struct Seconds(pub Duration);

impl Seconds {
    const CENTURY: f64 = 100.0 * 365.25 * 86_400.0;

    /// The moment that lies this long from now.
    pub fn deadline(self) -> Instant {
        Instant::now() + self.0
    }
}

impl<'gc> Argument<'gc> for Seconds {
    const ANNOTATION: &'static str = "number";
    const DESCRIPTION: Option<&'static str> = Some("a non-negative number");

    fn exact(value: Value<'gc>) -> Option<Self> {
        let seconds = value.to_float().filter(|seconds| *seconds >= 0.0)?;
        // Rounding up keeps a wait from ending early.
        Some(Self(Duration::from_nanos((seconds.min(Self::CENTURY) * 1e9).ceil() as u64)))
    }
}

/// Calls `wait` with the time that it may take, until it gives a value or `deadline` passes.
pub fn wait_until<'gc, T>(
    cx: Cx<'gc>,
    deadline: Option<Instant>,
    mut wait: impl FnMut(Duration) -> Option<T>,
) -> Result<'gc, Option<T>> {
    loop {
        let left = deadline.map_or(PATIENCE, |it| it.saturating_duration_since(Instant::now()));
        if left.is_zero() {
            return Ok(None);
        }
        Streams::of(cx).publish_stdout();
        if let Some(value) = wait(left.min(PATIENCE)) {
            return Ok(Some(value));
        }
        cx.check_limits()?;
    }
}
