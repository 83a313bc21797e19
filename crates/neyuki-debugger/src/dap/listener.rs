//! A host's side of `attach`.

use std::io::{self, BufRead, BufReader, Read};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::time::Duration;

use neyuki_messages::debugger;
use subtle::ConstantTimeEq;

use super::capabilities;
use super::wire::{Call, Peer};
use crate::Remote;
use crate::protocol::{Notice, Outgoing, Reply};

/// How long, and for how many bytes, a connection is heard before it has shown the token.
const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_GREETING: u64 = 64 << 10;

/// A port on the loopback interface at which an editor can attach, if it knows the token.
///
/// Whoever attaches can run any code in the VM, so show the token only to the user.
pub struct Listener {
    socket: TcpListener,
    port: u16,
    token: String,
}

/// A client that has shown the token.
struct Guest {
    input: BufReader<TcpStream>,
    peer: Peer,
    attach: Call,
}

impl Listener {
    /// Listens on `port`, or with 0 on any that is free, and makes up a random token.
    pub fn bind(port: u16) -> io::Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)?;
        Ok(Self { port: socket.local_addr()?.port(), socket, token: const_hex::encode(secret) })
    }

    /// The port that this listens on.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// What a client must give as the `token` of its `attach` request.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// The line that tells a user, or an adapter, how to attach.
    pub fn announcement(&self) -> String {
        format!("{ANNOUNCEMENT}{}{BEFORE_TOKEN}{}", self.port, self.token)
    }

    /// Waits for a client that has the token, and serves it until it leaves.
    pub fn serve(&self, remote: &Remote) -> io::Result<()> {
        self.accept()?.serve(remote)
    }

    /// As [`serve`](Self::serve), but closes the port as soon as the client is in.
    pub fn serve_once(self, remote: &Remote) -> io::Result<()> {
        let guest = self.accept()?;
        drop(self);
        guest.serve(remote)
    }

    fn accept(&self) -> io::Result<Guest> {
        loop {
            if let Some(guest) = self.greet(self.socket.accept()?.0) {
                return Ok(guest);
            }
        }
    }

    /// Lets in a client that starts with `attach`, or with `initialize` and then `attach`.
    fn greet(&self, stream: TcpStream) -> Option<Guest> {
        stream.set_nodelay(true).ok()?;
        stream.set_read_timeout(Some(PATIENCE)).ok()?;
        let (peer, mut input) = (Peer::new(stream.try_clone().ok()?), BufReader::new(stream));
        let attach = read_attach(&peer, &mut input.by_ref().take(LONGEST_GREETING))?;
        let token = attach.arguments["token"].as_str().unwrap_or_default();
        let is_right = bool::from(token.as_bytes().ct_eq(self.token.as_bytes()));
        if attach.ticket.command != "attach" || !is_right {
            peer.refuse(&attach.ticket, &debugger::wrong_token());
            return None;
        }
        input.get_ref().set_read_timeout(None).ok()?;
        Some(Guest { input, peer, attach })
    }
}

const ANNOUNCEMENT: &str = "waiting for a debugger on port ";
const BEFORE_TOKEN: &str = " with the token ";

/// The port and the token in an [announcement](Listener::announcement).
pub fn parse_announcement(line: &str) -> Option<(u16, &str)> {
    let (port, token) = line.trim_end().strip_prefix(ANNOUNCEMENT)?.split_once(BEFORE_TOKEN)?;
    Some((port.parse().ok()?, token))
}

fn read_attach(peer: &Peer, input: &mut impl BufRead) -> Option<Call> {
    let first = peer.read_call(input)?;
    if first.ticket.command != "initialize" {
        return Some(first);
    }
    peer.initialize(&first, capabilities()).then(|| peer.read_call(input))?
}

impl Guest {
    fn serve(self, remote: &Remote) -> io::Result<()> {
        let Self { mut input, peer, attach } = self;
        let line = Line { peer: peer.clone(), stream: input.get_ref().try_clone()? };
        peer.respond(&attach.ticket, Ok(Reply::Done));
        peer.notify(Notice::Initialized);
        remote.open(attach.arguments["stopOnEntry"] == true, move |message| line.send(message));
        while let Some(call) = peer.read_call(&mut input) {
            if call.ticket.command == "disconnect" {
                peer.respond(&call.ticket, Ok(Reply::Done));
                break;
            }
            match call.request() {
                Ok(request) => remote.ask(call.ticket, request),
                Err(refusal) => peer.refuse(&call.ticket, &refusal),
            }
        }
        remote.close();
        Ok(())
    }
}

/// The engine's end of a connection. It hangs up when the engine lets go of it.
struct Line {
    peer: Peer,
    stream: TcpStream,
}

impl Line {
    fn send(&self, message: Outgoing) {
        match message {
            Outgoing::Answer(ticket, answer) => self.peer.respond(&ticket, answer),
            Outgoing::Notice(notice) => self.peer.notify(notice),
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.peer.notify(Notice::Terminated);
        // The reading half stays open: closing it with requests unread could lose what was sent.
        self.stream.shutdown(Shutdown::Write).ok();
    }
}
