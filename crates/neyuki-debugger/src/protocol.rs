//! What clients and the engine say to each other.
//!
//! The types follow the Debug Adapter Protocol, so serde alone turns them into its messages. Lines
//! and columns start at 1.

use std::path::PathBuf;

use neyuki_messages::Message;
use serde::{Deserialize, Serialize};

/// The id of the main program among the threads.
pub const MAIN_THREAD: usize = 1;

#[derive(Debug, Deserialize)]
#[serde(tag = "command", content = "arguments")]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    SetBreakpoints {
        source: Source,
        breakpoints: Option<Vec<LineBreakpoint>>,
        /// The older form of `breakpoints`.
        #[serde(default)]
        lines: Vec<u32>,
    },
    SetFunctionBreakpoints {
        breakpoints: Vec<FunctionBreakpoint>,
    },
    SetExceptionBreakpoints {
        filters: Vec<ErrorFilter>,
    },
    ConfigurationDone {},
    Continue {},
    Next {
        thread_id: usize,
    },
    StepIn {},
    StepOut {
        thread_id: usize,
    },
    Pause {},
    Threads {},
    StackTrace {
        thread_id: usize,
        start_frame: Option<usize>,
        levels: Option<usize>,
    },
    Scopes {
        frame_id: usize,
    },
    Variables {
        variables_reference: usize,
        #[serde(flatten)]
        page: Page,
    },
    SetVariable {
        variables_reference: usize,
        name: String,
        value: String,
    },
    Evaluate {
        expression: String,
        frame_id: Option<usize>,
    },
    ExceptionInfo {},
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct LineBreakpoint {
    pub line: u32,
    #[serde(flatten)]
    pub rule: Rule,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct FunctionBreakpoint {
    pub name: String,
    #[serde(flatten)]
    pub rule: Rule,
}

/// What a breakpoint does when it is reached. With no part given, it stops every time.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub condition: Option<String>,
    pub hit_condition: Option<String>,
    pub log_message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ErrorFilter {
    Caught,
    Uncaught,
}

/// A part of a list of variables. A count of 0 means all that are left.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Page {
    pub filter: Option<Filter>,
    pub start: Option<usize>,
    pub count: Option<usize>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Filter {
    Indexed,
    Named,
}

/// What the engine sends, in the order in which it happened.
#[derive(Debug)]
pub enum Outgoing {
    Answer(Ticket, Answer),
    Notice(Notice),
}

/// What a client knows a request by. The answer brings it back.
#[derive(Clone, Debug, Default)]
pub struct Ticket {
    pub seq: i32,
    pub command: String,
}

pub type Answer<T = Reply> = Result<T, Message>;

#[derive(Debug, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Reply {
    /// It has no body, since Helix takes even an empty one for a failure.
    Done,
    Breakpoints {
        breakpoints: Vec<BreakpointStatus>,
    },
    Continued {
        all_threads_continued: bool,
    },
    Threads {
        threads: Vec<Thread>,
    },
    StackTrace {
        stack_frames: Vec<StackFrame>,
        total_frames: usize,
    },
    Scopes {
        scopes: Vec<Scope>,
    },
    Variables {
        variables: Vec<Variable>,
    },
    Assigned(Shown),
    Evaluated {
        result: String,
        #[serde(rename = "type")]
        kind: &'static str,
        #[serde(flatten)]
        contents: Contents,
    },
    Error {
        exception_id: &'static str,
        description: String,
        break_mode: &'static str,
    },
}

#[derive(Debug, Serialize)]
#[serde(tag = "event", content = "body")]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Notice {
    Initialized,
    Stopped {
        reason: Reason,
        thread_id: usize,
        all_threads_stopped: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        hit_breakpoint_ids: Vec<usize>,
    },
    Breakpoint {
        reason: &'static str,
        breakpoint: BreakpointStatus,
    },
    Output {
        category: Category,
        output: String,
    },
    Exited {
        exit_code: i32,
    },
    Terminated,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Reason {
    Entry,
    Step,
    Pause,
    Breakpoint,
    #[serde(rename = "function breakpoint")]
    FunctionBreakpoint,
    Exception,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Category {
    Console,
    Stdout,
    Stderr,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BreakpointStatus {
    pub id: usize,
    pub verified: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Source {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let name = path.file_name().unwrap_or_default().display().to_string();
        Self { name, path: Some(path.display().to_string()) }
    }
}

#[derive(Debug, Serialize)]
pub struct Thread {
    pub id: usize,
    pub name: String,
}

impl Thread {
    pub fn main() -> Self {
        Self { id: MAIN_THREAD, name: "main".into() }
    }
}

/// A native or sealed function has no source, and its line and column are 0.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StackFrame {
    pub id: usize,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    pub line: u32,
    pub column: u32,
    pub presentation_hint: &'static str,
}

#[derive(Debug, Serialize)]
pub struct Scope {
    pub name: &'static str,
    pub expensive: bool,
    #[serde(flatten)]
    pub contents: Contents,
}

#[derive(Debug, Serialize)]
pub struct Variable {
    pub name: String,
    #[serde(flatten)]
    pub shown: Shown,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    pub value: String,
    #[serde(rename = "type")]
    pub kind: &'static str,
    #[serde(flatten)]
    pub contents: Contents,
}

/// How to ask for the variables inside something. The reference is 0 if there are none.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Contents {
    pub variables_reference: usize,
    pub indexed_variables: usize,
    pub named_variables: usize,
}
