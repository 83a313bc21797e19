//! The adapter that an editor starts. It launches or attaches to a program, and relays.

use std::collections::HashMap;
use std::io::{self, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::process::Command;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use neyuki_messages::debugger;
use serde_json::{Value as Json, json};

use super::capabilities;
use super::launch::{Address, Launch, Process};
use super::wire::{Call, Peer, read_message, write_message};
use crate::engine::{Breakpoints, Code};
use crate::protocol::{Answer, Notice, Reply, Request, Thread, Ticket};

/// How often the adapter looks whether the program has ended.
const TICK: Duration = Duration::from_millis(25);
/// How long a host may take to let the adapter in.
const PATIENCE: Duration = Duration::from_secs(10);

/// Speaks the Debug Adapter Protocol on `input` and `output` until the editor leaves.
///
/// `launcher` gives the command that runs a program. Unless that is [not to be
/// debugged](Launch::no_debug), the process must write the
/// [announcement](super::Listener::announcement) of a listener to its standard error.
pub fn serve_adapter(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
    launcher: impl Fn(&Launch) -> io::Result<Command>,
) {
    let (editor, (inbox, news)) = (Peer::new(output), mpsc::channel());
    let mut adapter = Adapter::new(editor.clone(), inbox.clone());
    let (is_served, served) = mpsc::channel();
    thread::spawn(move || {
        let mut input = BufReader::new(input);
        // Each request is dealt with before the next is read, as it may change how lines count.
        while let Some(call) = editor.read_call(&mut input)
            && inbox.send(News::Call(call)).is_ok()
            && served.recv().is_ok()
        {}
        inbox.send(News::EditorLeft)
    });
    loop {
        match news.recv_timeout(TICK) {
            Ok(News::Call(call)) if call.ticket.command == "disconnect" => {
                return adapter.disconnect(&call.ticket);
            }
            Ok(News::Call(call)) => {
                adapter.serve(call, &launcher);
                is_served.send(()).ok();
            }
            Ok(News::FromHost(message)) => adapter.relay(message),
            Ok(News::HostLeft) => adapter.forget_host(),
            Ok(News::EditorLeft) => return,
            Err(_) => {}
        }
        adapter.report_end();
    }
}

enum News {
    Call(Call),
    EditorLeft,
    FromHost(Json),
    HostLeft,
}

struct Adapter {
    editor: Peer,
    inbox: Sender<News>,
    phase: Phase,
    process: Option<Process>,
    host: Option<Host>,
    /// Answers for breakpoints while there is no host. It numbers them just as a host will.
    breakpoints: Breakpoints,
}

enum Phase {
    /// There is no program yet. It will be given the configuration that has come so far.
    Early(Vec<Call>),
    Running,
    Ended,
}

struct Host {
    stream: TcpStream,
    last_seq: i32,
    /// The requests that it owes an answer, with the editor's ticket unless that has had one.
    pending: HashMap<i64, Option<Ticket>>,
}

impl Adapter {
    fn new(editor: Peer, inbox: Sender<News>) -> Self {
        let (phase, breakpoints) = (Phase::Early(Vec::new()), Breakpoints::default());
        Self { editor, inbox, phase, process: None, host: None, breakpoints }
    }

    fn serve(&mut self, call: Call, launcher: impl Fn(&Launch) -> io::Result<Command>) {
        let answer = match (call.ticket.command.as_str(), &self.phase) {
            ("initialize", _) => {
                let mut capabilities = capabilities();
                capabilities["supportsTerminateRequest"] = true.into();
                if self.editor.initialize(&call, capabilities) {
                    self.editor.notify(Notice::Initialized);
                }
                return;
            }
            ("launch", Phase::Early(_)) => self.launch(&call, launcher),
            ("attach", Phase::Early(_)) => call
                .arguments()
                .and_then(|address| self.connect(&address, call.arguments["stopOnEntry"] == true)),
            ("launch" | "attach", _) => Err(debugger::already_debugging()),
            ("terminate", _) => Ok(self.terminate()),
            _ => match &mut self.host {
                Some(host) => return host.forward(call, true),
                None => self.answer_alone(&call),
            },
        };
        self.editor.respond(&call.ticket, answer);
    }

    fn launch(&mut self, call: &Call, launcher: impl Fn(&Launch) -> io::Result<Command>) -> Answer {
        let launch: Launch = call.arguments()?;
        let command = launcher(&launch).map_err(debugger::cannot_launch)?;
        let (process, address) = launch.start(command, &self.editor)?;
        if let Some(address) = address {
            self.connect(&address, launch.stop_on_entry)?;
        }
        (self.process, self.phase) = (Some(process), Phase::Running);
        Ok(Reply::Done)
    }

    fn connect(&mut self, address: &Address, stops_on_entry: bool) -> Answer {
        let mut host = Host::connect(address, stops_on_entry, self.inbox.clone())
            .map_err(|reason| debugger::cannot_attach(address.port, reason))?;
        if let Phase::Early(calls) = std::mem::replace(&mut self.phase, Phase::Running) {
            calls.into_iter().for_each(|call| host.forward(call, false));
        }
        self.host = Some(host);
        Ok(Reply::Done)
    }

    fn answer_alone(&mut self, call: &Call) -> Answer {
        let reply = match self.breakpoints.set(&Code::default(), call.request()?) {
            Ok(reply) => reply,
            Err(Request::ConfigurationDone {}) => Reply::Done,
            Err(Request::Threads {}) => {
                let threads = (!matches!(self.phase, Phase::Ended)).then(Thread::main);
                return Ok(Reply::Threads { threads: threads.into_iter().collect() });
            }
            Err(_) => return Err(debugger::no_program()),
        };
        if let Phase::Early(calls) = &mut self.phase {
            calls.push(call.clone());
        }
        Ok(reply)
    }

    fn relay(&mut self, mut message: Json) {
        let Some(seq) = message["request_seq"].as_i64() else {
            // The session's start and end are the adapter's to tell.
            let event = message["event"].as_str();
            if event.is_some_and(|event| !["initialized", "terminated"].contains(&event)) {
                self.editor.send(message);
            }
            return;
        };
        if let Some(ticket) = self.host.as_mut().and_then(|it| it.pending.remove(&seq)).flatten() {
            message["request_seq"] = ticket.seq.into();
            return self.editor.send(message);
        }
        for breakpoint in message["body"]["breakpoints"].as_array().into_iter().flatten() {
            let body = json!({ "reason": "changed", "breakpoint": breakpoint });
            self.editor.send(json!({ "type": "event", "event": "breakpoint", "body": body }));
        }
    }

    fn forget_host(&mut self) {
        let Some(mut host) = self.host.take() else { return };
        for ticket in host.pending.drain().filter_map(|(_, ticket)| ticket) {
            match ticket.command.as_str() {
                // Editors ask this unbidden, also of a program that is just ending.
                "threads" => self.editor.respond(&ticket, Ok(Reply::Threads { threads: vec![] })),
                _ => self.editor.refuse(&ticket, &debugger::no_program()),
            }
        }
    }

    /// Kills a program that was launched, and lets go of one that was attached to.
    fn terminate(&mut self) -> Reply {
        self.process.iter_mut().for_each(Process::kill);
        self.forget_host();
        Reply::Done
    }

    fn disconnect(mut self, ticket: &Ticket) {
        let reply = self.terminate();
        self.report_end();
        self.editor.respond(ticket, Ok(reply));
    }

    /// Tells the editor once that the program is over, after all that it has sent and written.
    fn report_end(&mut self) {
        if !matches!(self.phase, Phase::Running) || self.host.is_some() {
            return;
        }
        if let Some(process) = &mut self.process {
            let Some(exit_code) = process.exit_code() else { return };
            self.editor.notify(Notice::Exited { exit_code });
        }
        self.editor.notify(Notice::Terminated);
        self.phase = Phase::Ended;
    }
}

impl Host {
    /// Attaches, and from then on puts whatever the host sends in `inbox`.
    fn connect(address: &Address, stops_on_entry: bool, inbox: Sender<News>) -> io::Result<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, address.port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let mut input = BufReader::new(stream.try_clone()?);
        let mut read = move || read_message(&mut input, u64::MAX)?.ok();

        let mut host = Self { stream, last_seq: 0, pending: HashMap::new() };
        let ticket = Ticket { seq: 0, command: "attach".into() };
        let arguments = json!({ "token": address.token, "stopOnEntry": stops_on_entry });
        host.forward(Call { ticket, arguments }, false);
        let response = read().ok_or(io::ErrorKind::UnexpectedEof)?;
        if response["success"] != true {
            return Err(io::Error::other(response["message"].as_str().unwrap_or_default()));
        }

        host.stream.set_read_timeout(None)?;
        thread::spawn(move || {
            std::iter::from_fn(read).try_for_each(|message| inbox.send(News::FromHost(message)))?;
            inbox.send(News::HostLeft)
        });
        Ok(host)
    }

    /// If the host has gone, its reader finds out, and the request is refused then.
    fn forward(&mut self, mut call: Call, editor_waits: bool) {
        self.last_seq += 1;
        self.pending.insert(self.last_seq.into(), editor_waits.then(|| call.ticket.clone()));
        call.ticket.seq = self.last_seq;
        write_message(&mut self.stream, &call.to_json()).ok();
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.stream.shutdown(Shutdown::Both).ok();
    }
}
