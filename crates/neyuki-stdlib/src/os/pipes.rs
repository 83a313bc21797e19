//! Reads a process's standard output and error side by side, so that neither can fill up and
//! stall it. Unix can wait for both at once, and other systems give each a thread.

use std::io::{self, ErrorKind, Read};
use std::process::Child;
use std::time::Duration;

#[cfg(unix)]
pub use polled::Pipes;
#[cfg(not(unix))]
pub use threaded::Pipes;

const CHUNK: usize = 16 << 10;

/// What a wait for output has come to.
pub enum Arrival {
    /// Bytes from the standard output (0) or error (1).
    Chunk(usize, Vec<u8>),
    Nothing,
    /// Both pipes have ended.
    End,
}

/// The next bytes from `pipe`, or `None` once it has ended or failed.
fn read_chunk(pipe: &mut impl Read) -> Option<Vec<u8>> {
    let mut chunk = [0; CHUNK];
    loop {
        match pipe.read(&mut chunk) {
            Ok(count @ 1..) => return Some(chunk[..count].to_vec()),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            _ => return None,
        }
    }
}

#[cfg(unix)]
mod polled {
    use std::fs::File;
    use std::os::fd::OwnedFd;

    use rustix::event::{PollFd, PollFlags, poll};

    use super::*;

    /// The pipes that have not ended, each with its number.
    pub struct Pipes(Vec<(usize, File)>);

    impl Pipes {
        pub fn of(child: &mut Child) -> io::Result<Self> {
            let ends =
                [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
            Ok(Self(
                (0..).zip(ends).filter_map(|(index, end)| Some((index, end?.into()))).collect(),
            ))
        }

        pub fn receive(&mut self, patience: Duration) -> Arrival {
            if self.0.is_empty() {
                return Arrival::End;
            }
            let mut watched: Vec<_> =
                self.0.iter().map(|(_, pipe)| PollFd::new(pipe, PollFlags::IN)).collect();
            let _reports_no_events = poll(&mut watched, patience.try_into().ok().as_ref());
            let Some(ready) = watched.iter().position(|it| !it.revents().is_empty()) else {
                return Arrival::Nothing;
            };
            // It goes to the back, so that the other has its turn.
            let (index, mut pipe) = self.0.remove(ready);
            let Some(chunk) = read_chunk(&mut pipe) else { return Arrival::Nothing };
            self.0.push((index, pipe));
            Arrival::Chunk(index, chunk)
        }
    }
}

#[cfg(not(unix))]
mod threaded {
    use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};

    use super::*;

    pub struct Pipes(Receiver<Arrival>);

    impl Pipes {
        pub fn of(child: &mut Child) -> io::Result<Self> {
            let (sender, receiver) = mpsc::sync_channel(4);
            if let Some((stdout, stderr)) = child.stdout.take().zip(child.stderr.take()) {
                forward(stdout, 0, sender.clone())?;
                forward(stderr, 1, sender)?;
            }
            Ok(Self(receiver))
        }

        pub fn receive(&mut self, patience: Duration) -> Arrival {
            self.0.recv_timeout(patience).unwrap_or_else(|error| match error {
                RecvTimeoutError::Timeout => Arrival::Nothing,
                RecvTimeoutError::Disconnected => Arrival::End,
            })
        }
    }

    /// Sends what comes from `pipe` until it ends or nobody listens.
    fn forward(
        mut pipe: impl Read + Send + 'static,
        index: usize,
        sender: SyncSender<Arrival>,
    ) -> io::Result<()> {
        let forward = move || {
            std::iter::from_fn(|| read_chunk(&mut pipe))
                .try_for_each(|chunk| sender.send(Arrival::Chunk(index, chunk)))
        };
        std::thread::Builder::new().spawn(forward).map(drop)
    }
}
