//! The part of the debugger that lives on the VM's thread.
//!
//! The engine runs only inside probes. Clients on other threads put requests in its inbox, which it
//! empties whenever the VM polls its limits, and waits on while the program is stopped. To evaluate
//! something it must return to the VM, so it notes why, and goes on when the outcome arrives.
//!
//! A program that nobody steps through has traps only where its breakpoints are.

mod breakpoints;
mod code;
mod control;
mod display;
mod kept;
mod probes;
mod requests;
mod stack;
mod stepping;
mod variables;

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::mpsc::{self, Sender};

use neyuki_vm::Vm;

use crate::protocol::{Category, Notice, Outgoing, Request, Ticket};
pub(crate) use breakpoints::Breakpoints;
pub(crate) use code::{Code, canonical};
use control::Engine;

/// A debugger on one VM. Dropping it takes all its probes away and ends its session.
pub struct Debugger {
    vm: Vm,
    engine: Rc<RefCell<Engine>>,
    remote: Remote,
}

/// How a [`Debugger`] behaves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether the next chunk to be loaded waits until a client has set its breakpoints.
    pub waits_for_client: bool,
    /// Whether the VM's interrupt, such as Ctrl-C, pauses the program where it would end it.
    pub pauses_on_interrupt: bool,
    /// Whether what scripts print goes to the client, and not to the standard output. It is
    /// dropped while there is no client.
    pub captures_output: bool,
}

impl Debugger {
    /// Attaches to `vm`, which must have no other debugger. No script is slowed down until a
    /// client asks for something.
    pub fn attach(vm: &Vm, options: Options) -> Self {
        let (inbox, incoming) = mpsc::channel();
        let outbox = Outbox::default();
        let engine = Engine::new(options, incoming, outbox.clone());
        vm.enter(|cx| {
            if options.captures_output {
                neyuki_stdlib::redirect_stdout(cx, Printed { outbox, unfinished: Vec::new() });
            }
            engine.borrow_mut().update_probes(cx.inspect());
        });
        Self { vm: vm.clone(), engine, remote: Remote(inbox) }
    }

    /// A handle by which a client on another thread reaches this debugger.
    pub fn remote(&self) -> Remote {
        self.remote.clone()
    }

    /// Answers the requests that have come in. A host calls this now and then while no script runs.
    pub fn poll(&self) {
        self.vm.enter(|cx| {
            neyuki_stdlib::flush_stdout(cx);
            self.engine.borrow_mut().poll(cx.inspect());
        });
    }
}

impl Drop for Debugger {
    fn drop(&mut self) {
        self.vm.enter(|cx| self.engine.borrow_mut().shut_down(cx.inspect()));
    }
}

/// The way to a [`Debugger`] from any thread. It serves one client at a time.
#[derive(Clone)]
pub struct Remote(Sender<Incoming>);

impl Remote {
    /// Begins a session, in place of any other. Its answers and notices go to `client`, which is
    /// called on the VM's thread, and dropped when the session ends.
    pub(crate) fn open(&self, stops_on_entry: bool, client: impl FnMut(Outgoing) + Send + 'static) {
        self.send(Incoming::Open { stops_on_entry, client: Box::new(client) });
    }

    pub(crate) fn ask(&self, ticket: Ticket, request: Request) {
        self.send(Incoming::Request(ticket, request));
    }

    /// Ends the session, and lets the program run on without breakpoints.
    pub(crate) fn close(&self) {
        self.send(Incoming::Close);
    }

    /// An engine that has gone has dropped its client, which is how that finds out.
    fn send(&self, message: Incoming) {
        self.0.send(message).ok();
    }
}

type Client = Box<dyn FnMut(Outgoing) + Send>;

enum Incoming {
    Open { stops_on_entry: bool, client: Client },
    Request(Ticket, Request),
    Close,
}

/// The client of the current session, if there is one.
#[derive(Clone, Default)]
struct Outbox(Rc<RefCell<Option<Client>>>);

impl Outbox {
    fn send(&self, message: Outgoing) {
        if let Some(client) = &mut *self.0.borrow_mut() {
            client(message);
        }
    }

    fn notify(&self, notice: Notice) {
        self.send(Outgoing::Notice(notice));
    }

    fn log(&self, line: impl std::fmt::Display) {
        self.notify(Notice::Output { category: Category::Console, output: format!("{line}\n") });
    }
}

/// Turns what scripts print into notices.
struct Printed {
    outbox: Outbox,
    unfinished: Vec<u8>,
}

impl Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unfinished.extend(bytes);
        if let Some(notice) = take_output(&mut self.unfinished, Category::Stdout) {
            self.outbox.notify(notice);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Makes a notice of `bytes`, but leaves in them a last character that is not whole yet.
pub(crate) fn take_output(bytes: &mut Vec<u8>, category: Category) -> Option<Notice> {
    let tail = bytes.utf8_chunks().last()?.invalid();
    let is_unfinished = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    let end = bytes.len() - if is_unfinished { tail.len() } else { 0 };
    let output = String::from_utf8_lossy(bytes.drain(..end).as_slice()).into_owned();
    (end > 0).then_some(Notice::Output { category, output })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_that_is_split_between_writes_stays_whole() {
        let mut bytes = Vec::new();
        let mut write = |more: &[u8]| {
            bytes.extend(more);
            match take_output(&mut bytes, Category::Stdout) {
                Some(Notice::Output { output, .. }) => output,
                _ => String::new(),
            }
        };
        assert_eq!(write(b"1 \xE2"), "1 ");
        assert_eq!(write(b"\x82"), "");
        assert_eq!(write(b"\xAC \xFF"), "€ \u{FFFD}");
    }
}
