//! The protocol's envelope: headers, sequence numbers, and where a client counts lines from.

use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use neyuki_messages::{Message, debugger};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::protocol::{Answer, Notice, Request, Ticket};

const LONGEST_HEADER: u64 = 1024;
const LONGEST_REQUEST: u64 = 16 << 20;
/// Stands for a message's missing number. A response must name one, and it must be positive.
const NO_SEQ: i32 = i32::MAX;
const LENGTH_HEADER: &str = "content-length:";

/// Reads one message of at most `limit` bytes. `None` is the end of the input.
pub fn read_message(input: &mut impl BufRead, limit: u64) -> Option<Answer<Json>> {
    let (mut length, mut has_headers) = (None, false);
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        // After a body of unknown length, the next header starts in the middle of a line.
        if let Some((_, digits)) = line.rsplit_once(LENGTH_HEADER) {
            length = digits.trim().parse::<u64>().ok();
        } else if line.is_empty() && has_headers {
            break;
        }
        has_headers |= !line.is_empty();
    }
    let Some(length) = length.filter(|length| *length <= limit) else {
        let reason = format!("it needs a Content-Length of at most {limit}");
        return Some(Err(debugger::malformed_message(reason)));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(serde_json::from_slice(&body).map_err(debugger::malformed_message))
}

/// A request whose arguments have not been looked at.
#[derive(Clone)]
pub struct Call {
    pub ticket: Ticket,
    pub arguments: Json,
}

impl Call {
    pub fn arguments<T: DeserializeOwned>(&self) -> Answer<T> {
        T::deserialize(&self.arguments).map_err(|error| self.refusal(error))
    }

    /// The request in the form that the engine takes.
    pub fn request(&self) -> Answer<Request> {
        Request::deserialize(self.to_json()).map_err(|error| self.refusal(error))
    }

    pub fn to_json(&self) -> Json {
        let Ticket { seq, command } = &self.ticket;
        json!({ "seq": seq, "type": "request", "command": command, "arguments": self.arguments })
    }

    fn refusal(&self, reason: impl std::fmt::Display) -> Message {
        debugger::bad_request(&self.ticket.command, reason)
    }
}

/// The other end of a connection, which any thread may write to.
#[derive(Clone)]
pub struct Peer(Arc<Mutex<Writer>>);

struct Writer {
    output: Box<dyn Write + Send>,
    last_seq: u32,
    /// The keys whose numbers the client counts from 0.
    from_zero: Vec<&'static str>,
}

impl Peer {
    pub fn new(output: impl Write + Send + 'static) -> Self {
        let writer = Writer { output: Box::new(output), last_seq: 0, from_zero: Vec::new() };
        Self(Arc::new(Mutex::new(writer)))
    }

    /// Reads up to the next request, and refuses whatever else comes before it.
    pub fn read_call(&self, input: &mut impl BufRead) -> Option<Call> {
        loop {
            let (mut message, refusal) = match read_message(input, LONGEST_REQUEST)? {
                Ok(message) => (message, debugger::malformed_message("it is not a request")),
                Err(refusal) => (Json::Null, refusal),
            };
            let seq = message["seq"].as_i64().and_then(|seq| i32::try_from(seq).ok());
            let command = message["command"].as_str();
            let is_request = message["type"] == "request" && seq.is_some() && command.is_some();
            let ticket =
                Ticket { seq: seq.unwrap_or(NO_SEQ), command: command.unwrap_or("").into() };
            if !is_request {
                self.refuse(&ticket, &refusal);
                continue;
            }
            let mut arguments = message["arguments"].take();
            if arguments.is_null() {
                arguments = json!({});
            }
            renumber(&mut arguments, &self.writer().from_zero, 1);
            return Some(Call { ticket, arguments });
        }
    }

    /// Answers `initialize`, and adopts the client's way of counting. Tells whether it can be served.
    pub fn initialize(&self, call: &Call, capabilities: Json) -> bool {
        if call.arguments["pathFormat"].as_str().is_some_and(|format| format != "path") {
            self.refuse(&call.ticket, &call.refusal("the pathFormat must be 'path'"));
            return false;
        }
        let keys =
            [("linesStartAt1", "line"), ("linesStartAt1", "lines"), ("columnsStartAt1", "column")];
        let from_zero = keys.into_iter().filter(|(option, _)| call.arguments[option] == false);
        self.writer().from_zero = from_zero.map(|(_, key)| key).collect();
        self.respond(&call.ticket, Ok(capabilities));
        true
    }

    pub fn respond(&self, ticket: &Ticket, answer: Answer<impl Serialize>) {
        match answer {
            Ok(body) => self.send(response(ticket, true, json!(body))),
            Err(refusal) => self.refuse(ticket, &refusal),
        }
    }

    pub fn refuse(&self, ticket: &Ticket, refusal: &Message) {
        let mut response = response(ticket, false, json!({}));
        response["message"] = refusal.to_string().into();
        self.send(response);
    }

    pub fn notify(&self, notice: Notice) {
        let mut event = json!(notice);
        event["type"] = "event".into();
        self.send(event);
    }

    /// Gives `message` the next number, and sends it. If the peer has gone, its reader finds out.
    pub fn send(&self, mut message: Json) {
        let writer = &mut *self.writer();
        writer.last_seq += 1;
        message["seq"] = writer.last_seq.into();
        renumber(&mut message, &writer.from_zero, -1);
        write_message(&mut writer.output, &message).ok();
    }

    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn write_message(output: &mut impl Write, message: &Json) -> io::Result<()> {
    let body = message.to_string();
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}

fn response(Ticket { seq, command }: &Ticket, success: bool, body: Json) -> Json {
    let mut response =
        json!({ "type": "response", "request_seq": seq, "command": command, "success": success });
    if !body.is_null() {
        response["body"] = body;
    }
    response
}

/// Adds `shift` to every number under one of `keys`. The parser has bounded the depth of `json`.
fn renumber(json: &mut Json, keys: &[&str], shift: i64) {
    let shift_number = |number: &mut Json| {
        if let Some(old) = number.as_u64() {
            *number = old.saturating_add_signed(shift).into();
        }
    };
    match json {
        _ if keys.is_empty() => {}
        Json::Array(items) => items.iter_mut().for_each(|item| renumber(item, keys, shift)),
        Json::Object(fields) => {
            for (key, value) in fields {
                match value {
                    _ if !keys.contains(&key.as_str()) => renumber(value, keys, shift),
                    Json::Array(numbers) => numbers.iter_mut().for_each(shift_number),
                    number => shift_number(number),
                }
            }
        }
        _ => {}
    }
}
