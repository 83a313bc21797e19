//! A small client of the Debug Adapter Protocol.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

/// A test that would hang fails after this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub folder: TempDir,
    pub adapter: Child,
    messages: Receiver<Json>,
    /// Those that have come, and that the test has not asked for yet.
    events: Vec<Json>,
    last_seq: i64,
    program: String,
    /// The thread of the latest stop.
    pub thread: Json,
}

/// Runs `check` on a script's name in each dialect.
pub fn in_both_dialects(check: impl Fn(&str)) {
    ["main.nyk", "main.lua"].into_iter().for_each(check);
}

impl Editor {
    /// An adapter that has heard nothing yet.
    pub fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_neyuki"));
        let command = command.arg("dap").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut adapter = command.spawn().unwrap();
        let mut output = BufReader::new(adapter.stdout.take().unwrap());
        let (inbox, messages) = mpsc::channel();
        thread::spawn(move || {
            let all = std::iter::from_fn(|| read_message(&mut output));
            for (seq, message) in (1..).zip(all) {
                assert_eq!(message["seq"], seq);
                inbox.send(message).ok();
            }
        });
        let (folder, events, program) = (TempDir::new().unwrap(), Vec::new(), String::new());
        Self { folder, adapter, messages, events, last_seq: 0, program, thread: json!(1) }
    }

    /// An initialized adapter, and a script that has not been launched.
    pub fn with_script(name: &str, source: &str) -> Self {
        let mut editor = Self::start();
        editor.program = editor.write(name, source);
        editor.ask("initialize", json!({ "adapterID": "neyuki" }));
        editor.event("initialized");
        editor
    }

    /// A launched script that waits for its breakpoints.
    pub fn launch(name: &str, source: &str) -> Self {
        let mut editor = Self::with_script(name, source);
        editor.launch_with(json!({}));
        editor
    }

    /// A script that has stopped at its only breakpoint.
    pub fn stopped_at(name: &str, source: &str, line: u32) -> Self {
        let mut editor = Self::launch(name, source);
        editor.set_breakpoints(json!([{ "line": line }]));
        assert_eq!(editor.run("configurationDone"), format!("breakpoint {line}"));
        editor.set_breakpoints(json!([]));
        editor
    }

    pub fn launch_with(&mut self, mut arguments: Json) {
        arguments["program"] = json!(self.program);
        self.ask("launch", arguments);
    }

    /// Writes a file, and gives its path.
    pub fn write(&self, name: &str, source: &str) -> String {
        let path = self.folder.path().join(name);
        fs::write(&path, source).unwrap();
        path.display().to_string()
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.adapter.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn next_response(&mut self) -> Json {
        loop {
            match self.messages.recv_timeout(PATIENCE).unwrap() {
                response if response["type"] == "response" => return response,
                event => self.events.push(event),
            }
        }
    }

    fn request(&mut self, command: &str, arguments: Json, succeeds: bool) -> Json {
        self.last_seq += 1;
        let seq = self.last_seq;
        let request =
            json!({ "seq": seq, "type": "request", "command": command, "arguments": arguments });
        self.send_body(&request.to_string());
        let response = self.next_response();
        assert!(response["request_seq"] == seq && response["command"] == command, "{response}");
        assert_eq!(response["success"], succeeds, "{response}");
        response
    }

    /// The body of the response to a request that must succeed.
    pub fn ask(&mut self, command: &str, arguments: Json) -> Json {
        self.request(command, arguments, true)["body"].take()
    }

    /// The message of the response to a request that must fail.
    pub fn refusal(&mut self, command: &str, arguments: Json) -> String {
        text(&self.request(command, arguments, false)["message"])
    }

    /// The body of the first event of that name.
    pub fn event(&mut self, name: &str) -> Json {
        loop {
            if let Some(mut event) = self.events.extract_if(.., |it| it["event"] == name).next() {
                return event["body"].take();
            }
            let has_ended = self.events.iter().any(|event| event["event"] == "terminated");
            assert!(!has_ended, "no {name} among {:?}", self.events);
            self.events.push(self.messages.recv_timeout(PATIENCE).unwrap());
        }
    }

    /// Takes the output of one category that has come so far.
    pub fn output(&mut self, category: &str) -> String {
        let events = self.events.extract_if(.., |event| event["body"]["category"] == category);
        events.map(|event| text(&event["body"]["output"])).collect()
    }

    pub fn set_breakpoints(&mut self, breakpoints: Json) -> Json {
        let arguments = json!({ "source": { "path": self.program }, "breakpoints": breakpoints });
        self.ask("setBreakpoints", arguments)["breakpoints"].take()
    }

    /// Sends a request that leads to a stop, and gives the reason and the line of that.
    pub fn run(&mut self, command: &str) -> String {
        self.ask(command, json!({ "threadId": self.thread }));
        let stop = self.event("stopped");
        self.thread = stop["threadId"].clone();
        format!("{} {}", text(&stop["reason"]), self.frames()[0]["line"])
    }

    /// Sends a request after which the program runs to its end, and gives its exit status.
    pub fn finish(&mut self, command: &str) -> Json {
        self.ask(command, json!({ "threadId": self.thread }));
        let status = self.event("exited")["exitCode"].take();
        self.event("terminated");
        status
    }

    pub fn frames(&mut self) -> Json {
        self.ask("stackTrace", json!({ "threadId": self.thread }))["stackFrames"].take()
    }

    /// The result of `expression` in the innermost frame.
    pub fn evaluate(&mut self, expression: &str) -> String {
        let arguments = json!({ "expression": expression, "frameId": self.frames()[0]["id"] });
        text(&self.ask("evaluate", arguments)["result"])
    }

    /// The reference of a scope of the innermost frame.
    pub fn scope(&mut self, name: &str) -> Json {
        let frame = json!({ "frameId": self.frames()[0]["id"] });
        let scopes = self.ask("scopes", frame)["scopes"].take();
        let scope = scopes.as_array().unwrap().iter().find(|scope| scope["name"] == name);
        scope.unwrap()["variablesReference"].clone()
    }

    /// The answer to a `variables` request, as `name=value` each.
    pub fn variables(&mut self, arguments: Json) -> Vec<String> {
        let variables = self.ask("variables", arguments)["variables"].take();
        let row = |it: &Json| format!("{}={}", text(&it["name"]), text(&it["value"]));
        variables.as_array().unwrap().iter().map(row).collect()
    }

    pub fn list(&mut self, scope: &str) -> Vec<String> {
        let reference = self.scope(scope);
        self.variables(json!({ "variablesReference": reference }))
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.adapter.stdin.take());
        self.adapter.wait().ok();
    }
}

pub fn text(json: &Json) -> String {
    json.as_str().unwrap().into()
}

/// One field of each item of a list.
pub fn column(list: &Json, field: &str) -> Json {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn read_message(output: &mut impl BufRead) -> Option<Json> {
    let mut header = String::new();
    output.read_line(&mut header).ok().filter(|length| *length > 0)?;
    output.read_line(&mut header).unwrap();
    let length = header.strip_prefix("Content-Length: ").and_then(|it| it.strip_suffix("\r\n\r\n"));
    serde_json::from_reader(output.take(length.unwrap().parse().unwrap())).unwrap()
}
