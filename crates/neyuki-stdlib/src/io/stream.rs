//! A device with a buffer in each direction.
//!
//! A read grows the input buffer until that holds what is wanted, and then takes it in one piece,
//! so an interrupted read loses nothing. At most one of the two buffers holds anything.

use std::fs::File;
use std::io::{self, ErrorKind, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::process::Child;
use std::time::Duration;

use neyuki_messages::runtime;
use neyuki_number::Number;
use neyuki_vm::native::Fault;
use neyuki_vm::{Cx, Dialect, MAX_STRING_LENGTH, Str};

use super::device::{Device, wrong_direction};
use crate::streams::Streams;
use crate::system::{Attempt, wait_until};

/// The first read is small, as most files are. It is no smaller than the standard input's own
/// buffer, which is therefore bypassed.
const FIRST_READ: usize = 8 << 10;
const BLOCK: usize = 64 << 10;

/// When written bytes reach the device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Buffering {
    Unbuffered,
    Line,
    Full,
}

/// A file, pipe or standard stream.
pub struct Stream {
    device: Device,
    name: String,
    pub can_write: bool,
    /// `None` until the first write has found out whether the device is a terminal.
    pub buffering: Option<Buffering>,
    output: Vec<u8>,
    input: Vec<u8>,
    /// The part of `input` that has been read from the device, and not yet by the script.
    unread: Range<usize>,
}

impl Stream {
    pub fn new(device: Device, name: String) -> Self {
        let can_write =
            !matches!(device, Device::Stdin | Device::Process(Child { stdin: None, .. }));
        let buffering = matches!(device, Device::Stderr).then_some(Buffering::Unbuffered);
        Self { device, name, can_write, buffering, output: vec![], input: vec![], unread: 0..0 }
    }

    /// Opens a file for reading.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut stream = Self::new(Device::File(File::open(path)?), path.display().to_string());
        stream.can_write = false;
        Ok(stream)
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// What messages call the stream.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.device, Device::Closed)
    }

    pub fn is_standard(&self) -> bool {
        matches!(self.device, Device::Stdin | Device::Stdout | Device::Stderr | Device::Host(_))
    }

    /// Writes out and closes the stream. A process is handed back, to be waited for.
    pub fn close(&mut self) -> io::Result<Option<Child>> {
        let flushed = self.flush();
        (self.output, self.input, self.unread) = Default::default();
        match std::mem::replace(&mut self.device, Device::Closed) {
            // The exit status tells more than a write that the process did not stay for.
            Device::Process(mut child) => {
                (child.stdin, child.stdout) = (None, None);
                Ok(Some(child))
            }
            _ => flushed.map(|()| None),
        }
    }

    #[inline(always)]
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let buffering = self.prepare_to_write(bytes.len())?;
        if bytes.len() >= BLOCK || buffering == Buffering::Unbuffered {
            return write_out(&mut self.device, &mut &*bytes);
        }
        self.output.extend_from_slice(bytes);
        if buffering == Buffering::Line && bytes.contains(&b'\n') { self.flush() } else { Ok(()) }
    }

    #[inline]
    pub fn write_number(&mut self, number: &Number, dialect: Dialect) -> io::Result<()> {
        let buffering = self.prepare_to_write(0)?;
        let start = self.output.len();
        neyuki_number::write_number(&mut self.output, number, dialect);
        // Lua writes a float as C does, without the `.0` that its `tostring` adds.
        if matches!(number, Number::Float(_)) && self.output[start..].ends_with(b".0") {
            self.output.truncate(self.output.len() - 2);
        }
        if buffering == Buffering::Unbuffered { self.flush() } else { Ok(()) }
    }

    #[inline(always)]
    fn prepare_to_write(&mut self, count: usize) -> io::Result<Buffering> {
        if !self.can_write {
            return Err(wrong_direction());
        } else if !self.unread.is_empty() {
            self.seek(SeekFrom::Current(0))?;
        } else if self.output.len() + count >= BLOCK {
            self.flush()?;
        }
        let usual = || if self.device.is_terminal() { Buffering::Line } else { Buffering::Full };
        Ok(*self.buffering.get_or_insert_with(usual))
    }

    /// Writes out the buffer. What cannot be written stays in it.
    #[inline]
    pub fn flush(&mut self) -> io::Result<()> {
        if self.output.is_empty() {
            return Ok(());
        }
        let mut left = self.output.as_slice();
        let written = write_out(&mut self.device, &mut left);
        self.output.drain(..self.output.len() - left.len());
        written
    }

    pub fn discard_output(&mut self) {
        self.output.clear();
    }

    pub fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.flush()?;
        let read_ahead = self.unread.len() as i64;
        let reached = self.device.seek(match position {
            SeekFrom::Current(offset) => SeekFrom::Current(offset.saturating_sub(read_ahead)),
            _ => position,
        })?;
        self.unread = 0..0;
        Ok(reached)
    }

    /// The next `count` bytes, or all that are left, without consuming them.
    #[inline]
    pub fn peek<'gc>(&mut self, cx: Cx<'gc>, count: usize) -> Attempt<'gc, &[u8]> {
        while self.unread.len() < count && self.read_more(cx)? {}
        Ok(&self.input[self.unread.clone()][..count.min(self.unread.len())])
    }

    /// Consumes `count` bytes that have been peeked at.
    #[inline]
    pub fn take(&mut self, count: usize) -> &[u8] {
        self.unread.start += count;
        &self.input[self.unread.start - count..self.unread.start]
    }

    /// The next line with its ending, which is empty only at the end of the input.
    #[inline]
    pub fn line<'gc>(&mut self, cx: Cx<'gc>) -> Attempt<'gc, &[u8]> {
        let mut searched = 0;
        loop {
            let fresh = &self.input[self.unread.start + searched..self.unread.end];
            if let Some(newline) = memchr::memchr(b'\n', fresh) {
                return Ok(self.take(searched + newline + 1));
            }
            searched = self.unread.len();
            if !self.read_more(cx)? {
                return Ok(self.take(searched));
            }
        }
    }

    /// All that is left.
    pub fn rest<'gc>(&mut self, cx: Cx<'gc>) -> Attempt<'gc, Str<'gc>> {
        let is_short = self.peek(cx, FIRST_READ)?.len() < FIRST_READ;
        let expected = if is_short { cx.empty_string() } else { self.read_expected(cx)? };
        let count = if is_short { self.unread.len() } else { self.peek(cx, usize::MAX)?.len() };
        let rest = match self.take(count) {
            [] => expected,
            more if expected.is_empty() => cx.string(more)?,
            more => cx.string([expected.as_bytes(), more].concat())?,
        };
        if self.input.len() > BLOCK {
            (self.input, self.unread) = Default::default();
        }
        Ok(rest)
    }

    /// Reads as much as a large file says that it has, straight into a string.
    fn read_expected<'gc>(&mut self, cx: Cx<'gc>) -> Attempt<'gc, Str<'gc>> {
        let Some(size) = self.device.size().filter(|size| *size > FIRST_READ as u64) else {
            return Ok(cx.empty_string());
        };
        let left = size.saturating_sub(self.seek(SeekFrom::Current(0))?);
        let mut read = Ok(0);
        let text = cx.fill_string(left.try_into().unwrap_or(usize::MAX), |bytes| {
            read = self.device.read(bytes);
        })?;
        let count = read?;
        Ok(if count == text.len() { text } else { cx.string(&text[..count])? })
    }

    /// Adds to what is unread, and tells whether there was anything more.
    #[inline(never)]
    fn read_more<'gc>(&mut self, cx: Cx<'gc>) -> Attempt<'gc, bool> {
        self.flush()?;
        self.make_room(cx)?;
        if matches!(self.device, Device::Stdin | Device::Process(Child { stdout: Some(_), .. })) {
            if !self.device.is_readable(Duration::ZERO) {
                wait_until(cx, None, |patience| self.device.is_readable(patience).then_some(()))?;
            } else if cfg!(not(unix)) {
                Streams::of(cx).publish_stdout();
            }
        }
        loop {
            match self.device.read(&mut self.input[self.unread.end..]) {
                Ok(count) => {
                    self.unread.end += count;
                    cx.charge(count / 64)?;
                    return Ok(count > 0);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => cx.check_limits()?,
                Err(error) => return Err(error.into()),
            }
        }
    }

    fn make_room<'gc>(&mut self, cx: Cx<'gc>) -> Attempt<'gc, ()> {
        let (count, was_filled) = (self.unread.len(), self.unread.end == self.input.len());
        if count > MAX_STRING_LENGTH {
            return Err(Fault::from(runtime::string_too_large()).into());
        } else if self.unread.start > 0 {
            self.input.copy_within(self.unread.clone(), 0);
            self.unread = 0..count;
        }
        let size = count + if was_filled && !self.input.is_empty() { BLOCK } else { FIRST_READ };
        if let Some(missing @ 1..) = size.checked_sub(self.input.len()) {
            cx.reserve(&mut self.input, missing)?;
            self.input.resize(size, 0);
        }
        Ok(())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let _nobody_is_left_to_tell = self.flush();
    }
}

/// Writes `bytes`, which afterwards is what could not be written.
fn write_out(device: &mut Device, bytes: &mut &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match device.write(bytes) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(count) => *bytes = &bytes[count..],
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
