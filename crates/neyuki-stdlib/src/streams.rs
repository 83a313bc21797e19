//! A VM's standard streams, whose buffers all functions share, and the files that it is writing.

use std::cell::RefCell;
use std::io::{self, ErrorKind};
use std::process::Child;
use std::rc::{Rc, Weak};

use neyuki_messages::{Message, system};
use neyuki_vm::native::Result;
use neyuki_vm::{Cx, Stop};

use crate::io::{Device, Stream};
use crate::system::{Attempt, Failure, reason};

/// A stream that several script values may refer to.
pub(crate) type Shared = Rc<RefCell<Stream>>;

/// The streams of one VM.
pub(crate) struct Streams {
    pub stdin: Shared,
    pub stdout: Shared,
    pub stderr: Shared,
    files: RefCell<Vec<Weak<RefCell<Stream>>>>,
    /// Why a file that the collector closed could not be written out.
    lost: RefCell<Option<Message>>,
}

impl Default for Streams {
    fn default() -> Self {
        let standard = |device, name: &str| Rc::new(RefCell::new(Stream::new(device, name.into())));
        Self {
            stdin: standard(Device::Stdin, "stdin"),
            stdout: standard(Device::Stdout, "stdout"),
            stderr: standard(Device::Stderr, "stderr"),
            files: RefCell::default(),
            lost: RefCell::default(),
        }
    }
}

impl Streams {
    pub fn of(cx: Cx<'_>) -> &Self {
        cx.data()
    }

    /// Shares `stream`, and sees to it that [`flush`] reaches it.
    pub fn adopt(&self, stream: Stream) -> Shared {
        let (stream, mut files) = (Rc::new(RefCell::new(stream)), self.files.borrow_mut());
        if files.len() == files.capacity() {
            files.retain(is_open);
            let live = files.len();
            files.reserve(live);
        }
        files.push(Rc::downgrade(&stream));
        stream
    }

    /// Tells whether the stream that was adopted last is closed, and if so forgets it.
    pub fn forget_latest_if_closed(&self) -> bool {
        self.files.borrow_mut().pop_if(|file| !is_open(file)).is_some()
    }

    /// Closes a stream on nobody's behalf, and keeps a failure for [`flush`] to report. A process
    /// is handed back, to be waited for.
    pub fn abandon(&self, stream: &mut Stream) -> Option<Child> {
        self.write_out(stream);
        stream.close().ok()?
    }

    /// Writes out every buffer, as another process is about to see the files. What cannot be
    /// written stays buffered, so the failure comes up again.
    pub fn publish(&self) {
        self.each_writer(|stream| drop(stream.flush()));
    }

    /// As [`publish`](Self::publish) for the standard output alone, which must be up to date
    /// before the program waits or writes to the standard error.
    pub fn publish_stdout(&self) {
        let _comes_up_again = self.stdout.borrow_mut().flush();
    }

    fn each_writer(&self, mut visit: impl FnMut(&mut Stream)) {
        let files = self.files.borrow();
        let standard = [self.stdout.clone(), self.stderr.clone()];
        for stream in standard.into_iter().chain(files.iter().filter_map(Weak::upgrade)) {
            visit(&mut stream.borrow_mut());
        }
    }

    /// A failure is reported once, so what could not be written is given up.
    fn write_out(&self, stream: &mut Stream) {
        let Err(error) = stream.flush() else { return };
        stream.discard_output();
        if error.kind() != ErrorKind::BrokenPipe {
            let message = system::stream_failed("write", stream.name(), reason(&error));
            self.lost.borrow_mut().get_or_insert(message);
        }
    }
}

fn is_open(file: &Weak<RefCell<Stream>>) -> bool {
    file.upgrade().is_some_and(|file| !file.borrow().is_closed())
}

/// Writes out what scripts have printed, and every file that they left open. A host calls this
/// before it prints or exits.
///
/// The error names the stream and the reason, such as a full disk. A closed pipe is no error.
pub fn flush(cx: Cx) -> io::Result<()> {
    let streams = Streams::of(cx);
    streams.each_writer(|stream| streams.write_out(stream));
    streams.lost.take().map_or(Ok(()), |message| Err(io::Error::other(message)))
}

/// Writes out what scripts have printed, unless they are in the middle of printing, so a probe may
/// call this at any moment. What cannot be written stays buffered.
pub fn flush_stdout(cx: Cx) {
    if let Ok(mut stdout) = Streams::of(cx).stdout.try_borrow_mut() {
        let _comes_up_again = stdout.flush();
    }
}

/// Sends what scripts print to `writer`, in place of the process's standard output.
pub fn redirect_stdout(cx: Cx, writer: impl io::Write + 'static) {
    *Streams::of(cx).stdout.borrow_mut() =
        Stream::new(Device::Host(Box::new(writer)), "stdout".into());
}

/// Adds `bytes` to the standard output. A terminal shows whole lines at once.
pub(crate) fn write_stdout<'gc>(cx: Cx<'gc>, bytes: &[u8]) -> Result<'gc, ()> {
    let stdout = &mut *Streams::of(cx).stdout.borrow_mut();
    let written = stdout.write(bytes).map_err(|error| write_failure(stdout, error));
    raise_for(stdout, "write", written)
}

/// Writes `bytes` to the standard error, where a failure has nowhere to be reported.
pub(crate) fn write_stderr(cx: Cx, bytes: &[u8]) {
    let streams = Streams::of(cx);
    streams.publish_stdout();
    let _unreportable = streams.stderr.borrow_mut().write(bytes);
}

/// A reader that has gone away wants no more output, so a standard stream's closed pipe ends the
/// program quietly.
#[cold]
pub(crate) fn write_failure<'gc>(stream: &Stream, error: io::Error) -> Failure<'gc> {
    match error.kind() {
        ErrorKind::BrokenPipe if stream.is_standard() => Failure::Fault(Stop::Exit(0).into()),
        _ => error.into(),
    }
}

/// Raises the failure of an operation on `stream`, naming both in either dialect.
#[inline]
pub(crate) fn raise_for<'gc, T>(
    stream: &Stream,
    verb: &str,
    attempt: Attempt<'gc, T>,
) -> Result<'gc, T> {
    attempt.map_err(|failure| {
        failure.into_fault(|reason| system::stream_failed(verb, stream.name(), reason))
    })
}
