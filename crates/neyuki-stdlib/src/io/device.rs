//! What a stream reads from and writes to, without any buffer.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Read, Seek, SeekFrom, Write};
use std::process::Child;
use std::time::Duration;

/// One end of a stream.
pub enum Device {
    File(File),
    /// A process with a pipe to its input or from its output.
    Process(Child),
    Stdin,
    Stdout,
    Stderr,
    /// Where a host has sent the standard output.
    Host(Box<dyn Write>),
    Closed,
}

impl Device {
    pub fn is_terminal(&self) -> bool {
        match self {
            Self::File(file) => file.is_terminal(),
            Self::Stdin => io::stdin().is_terminal(),
            Self::Stdout => io::stdout().is_terminal(),
            Self::Stderr => io::stderr().is_terminal(),
            _ => false,
        }
    }

    /// The size, if this is a regular file.
    pub fn size(&self) -> Option<u64> {
        let Self::File(file) = self else { return None };
        file.metadata().ok().filter(|it| it.is_file()).map(|it| it.len())
    }

    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.read(buffer),
            Self::Process(Child { stdout: Some(pipe), .. }) => pipe.read(buffer),
            Self::Stdin => io::stdin().read(buffer),
            _ => Err(wrong_direction()),
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.write(bytes),
            Self::Process(Child { stdin: Some(pipe), .. }) => pipe.write(bytes),
            Self::Stdout => write_through(&mut io::stdout().lock(), bytes),
            Self::Stderr => io::stderr().write(bytes),
            Self::Host(writer) => write_through(writer, bytes),
            _ => Err(wrong_direction()),
        }
    }

    pub fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        match self {
            Self::File(file) => file.seek(position),
            #[cfg(unix)]
            _ => {
                let copy = self.with_descriptor(|descriptor| descriptor.try_clone_to_owned());
                File::from(copy.ok_or(ErrorKind::NotSeekable)??).seek(position)
            }
            #[cfg(not(unix))]
            _ => Err(ErrorKind::NotSeekable.into()),
        }
    }

    /// Waits up to `patience` for a read to be possible without blocking.
    #[cfg(unix)]
    pub fn is_readable(&self, patience: Duration) -> bool {
        use rustix::event::{PollFd, PollFlags, poll};
        let is_ready = self.with_descriptor(|descriptor| {
            let watched = &mut [PollFd::from_borrowed_fd(descriptor, PollFlags::IN)];
            !matches!(
                poll(watched, patience.try_into().ok().as_ref()),
                Ok(0) | Err(rustix::io::Errno::INTR)
            )
        });
        is_ready.unwrap_or(true)
    }

    /// Only Unix can tell, so elsewhere the read itself blocks.
    #[cfg(not(unix))]
    pub fn is_readable(&self, _: Duration) -> bool {
        true
    }

    #[cfg(unix)]
    fn with_descriptor<T>(&self, work: impl FnOnce(std::os::fd::BorrowedFd) -> T) -> Option<T> {
        use std::os::fd::AsFd;
        Some(match self {
            Self::File(file) => work(file.as_fd()),
            Self::Process(Child { stdout: Some(pipe), .. }) => work(pipe.as_fd()),
            Self::Process(Child { stdin: Some(pipe), .. }) => work(pipe.as_fd()),
            Self::Stdin => work(io::stdin().as_fd()),
            Self::Stdout => work(io::stdout().as_fd()),
            Self::Stderr => work(io::stderr().as_fd()),
            _ => return None,
        })
    }
}

/// Writes to something that has a buffer of its own.
fn write_through(writer: &mut impl Write, bytes: &[u8]) -> io::Result<usize> {
    writer.write_all(bytes).and_then(|()| writer.flush()).map(|()| bytes.len())
}

/// The error for reading what is open for writing, or the reverse.
pub fn wrong_direction() -> io::Error {
    #[cfg(unix)]
    return rustix::io::Errno::BADF.into();
    #[cfg(not(unix))]
    return ErrorKind::PermissionDenied.into();
}
