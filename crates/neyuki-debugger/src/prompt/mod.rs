//! A client of the engine for people at a terminal.

mod command;
mod marks;

use std::fmt::Display;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use bstr::ByteSlice;
use neyuki_messages::debugger;

use crate::Remote;
use crate::protocol::{
    Answer, Contents, MAIN_THREAD, Notice, Outgoing, Page, Reason, Reply, Request, Source,
    StackFrame, Thread, Ticket,
};
use command::Command;
use marks::Mark;

/// How many lines `list` shows on each side of the current one.
const CONTEXT: u32 = 5;
/// How many frames or variables one command shows.
const MOST_ROWS: usize = 100;

/// Commands such as `break`, `next` and `print`, on a thread other than the VM's.
pub struct Prompt {
    remote: Remote,
    news: Receiver<Outgoing>,
    print: Arc<dyn Fn(&str) + Send + Sync>,
    marks: Vec<Mark>,
    /// The thread and the frame that commands look at.
    thread: usize,
    level: usize,
    is_running: bool,
}

impl Prompt {
    /// Opens a session, which stops at the next line that runs. `print` shows text to the user.
    pub fn open(remote: Remote, print: impl Fn(&str) + Send + Sync + 'static) -> Self {
        let (print, (inbox, news)) = (Arc::new(print), mpsc::channel());
        let print_output = print.clone();
        remote.open(true, move |message| match message {
            // On the VM's thread, it keeps its place among what the program prints.
            Outgoing::Notice(Notice::Output { output, .. }) => print_output(&output),
            message => drop(inbox.send(message)),
        });
        remote.ask(Ticket::default(), Request::ConfigurationDone {});
        Self { remote, news, print, marks: vec![], thread: MAIN_THREAD, level: 0, is_running: true }
    }

    /// Obeys the lines that `read` gives while the program is stopped. An empty one repeats the
    /// last step. Returns whether the user has quit, which leaves the program stopped.
    pub fn run(&mut self, mut read: impl FnMut() -> Option<String>) -> bool {
        let mut last_step = None;
        while !self.is_running || self.wait_for_stop() {
            let Some(line) = read() else { return true };
            let Some(line) = Some(line).filter(|it| !it.trim().is_empty()).or(last_step.take())
            else {
                continue;
            };
            match Command::parse(&line) {
                Ok(Command::Quit) => return true,
                command => {
                    let refusal = command.and_then(|command| self.obey(command)).err();
                    self.say_all(refusal);
                }
            }
            last_step = self.is_running.then_some(line);
        }
        false
    }

    fn obey(&mut self, command: Command) -> Answer<()> {
        let thread_id = self.thread;
        match command {
            Command::Break(place, rule) => self.add_mark(place, rule)?,
            Command::Delete(id) => self.delete_mark(id)?,
            Command::Breakpoints => self.say_all(self.marks.iter().map(Mark::describe)),
            Command::Catch(filters) => {
                drop(self.ask(Request::SetExceptionBreakpoints { filters })?)
            }
            Command::Continue => self.resume(Request::Continue {})?,
            Command::Step => self.resume(Request::StepIn {})?,
            Command::Next => self.resume(Request::Next { thread_id })?,
            Command::Out => self.resume(Request::StepOut { thread_id })?,
            Command::Backtrace => self.backtrace()?,
            Command::Frame(level) => self.select(thread_id, level, "frame")?,
            Command::Thread(id) => self.select(id, 0, "thread")?,
            Command::Threads => self.list_threads()?,
            Command::List => self.list_source(&self.frame()?, CONTEXT),
            Command::Scope(name) => self.list_variables(self.scope(name)?)?,
            Command::Print(code) => {
                self.say_all(Some(self.evaluate(code)?.0).filter(|it| !it.is_empty()))
            }
            Command::Expand(expression) => match self.evaluate(expression)? {
                (text, contents) if contents.variables_reference == 0 => self.say(text),
                (_, contents) => self.list_variables(contents)?,
            },
            Command::Set(name, value) => self.set(name, value)?,
            Command::Help => self.say_all(command::help()),
            Command::Quit => {}
        }
        Ok(())
    }

    /// Returns false if the program has ended.
    fn wait_for_stop(&mut self) -> bool {
        while let Ok(message) = self.news.recv() {
            match message {
                Outgoing::Notice(Notice::Breakpoint { breakpoint, .. }) => {
                    let mark = self.marks.iter_mut().find(|it| it.id() == Some(breakpoint.id));
                    mark.into_iter().for_each(|mark| mark.status = Some(breakpoint.clone()));
                }
                Outgoing::Notice(Notice::Stopped { reason, thread_id, text, .. }) => {
                    self.is_running = false;
                    self.say_all(text);
                    let refusal = self.select(thread_id, 0, title(reason)).err();
                    self.say_all(refusal);
                    return true;
                }
                _ => {}
            }
        }
        false
    }

    fn resume(&mut self, request: Request) -> Answer<()> {
        self.ask(request).map(|_| self.is_running = true)
    }

    /// Turns to another frame, and shows where it stands.
    fn select(&mut self, thread: usize, level: usize, title: &str) -> Answer<()> {
        let frame = self.frame_at(thread, level)?;
        (self.thread, self.level) = (thread, level);
        self.say(format_args!("{title}: {}", describe(&frame)));
        self.list_source(&frame, 0);
        Ok(())
    }

    fn list_source(&self, frame: &StackFrame, context: u32) {
        let path = frame.source.as_ref().and_then(|source| source.path.as_ref());
        let text = path.and_then(|path| neyuki_syntax::read_source(path).ok()).unwrap_or_default();
        let shown = frame.line.saturating_sub(context)..=frame.line + context;
        for (number, line) in (1..).zip(text.lines()).filter(|(number, _)| shown.contains(number)) {
            let arrow = pointer(number == frame.line);
            self.say(format_args!("{arrow}{number:>4}  {}", line.as_bstr()));
        }
    }

    fn backtrace(&self) -> Answer<()> {
        let (frames, total) = self.frames(self.thread, 0, MOST_ROWS)?;
        for (level, frame) in frames.iter().enumerate() {
            self.say(format_args!(
                "{}{level:>4}  {}",
                pointer(level == self.level),
                describe(frame)
            ));
        }
        self.say_rest(total);
        Ok(())
    }

    fn list_threads(&self) -> Answer<()> {
        if let Reply::Threads { threads } = self.ask(Request::Threads {})? {
            for Thread { id, name } in threads {
                self.say(format_args!("{}{id:>4}  {name}", pointer(id == self.thread)));
            }
        }
        Ok(())
    }

    fn list_variables(&self, contents: Contents) -> Answer<()> {
        let Contents { variables_reference, indexed_variables, named_variables } = contents;
        let page = Page { count: Some(MOST_ROWS), ..Page::default() };
        if let Reply::Variables { variables } =
            self.ask(Request::Variables { variables_reference, page })?
        {
            self.say_all(variables.iter().map(|it| format!("{} = {}", it.name, it.shown.value)));
        }
        self.say_rest(indexed_variables + named_variables);
        Ok(())
    }

    fn scope(&self, name: &str) -> Answer<Contents> {
        let scopes = match self.ask(Request::Scopes { frame_id: self.frame()?.id })? {
            Reply::Scopes { scopes } => scopes,
            _ => Vec::new(),
        };
        let scope = scopes.iter().find(|scope| scope.name.eq_ignore_ascii_case(name));
        scope.map(|scope| scope.contents).ok_or_else(|| debugger::unknown_id("scope", name))
    }

    /// Source text can assign to anything but a constant.
    fn set(&self, name: &str, value: &str) -> Answer<()> {
        if !name.starts_with('[') {
            return self.evaluate(&format!("{name} = {value}")).map(drop);
        }
        let variables_reference = self.scope("constants")?.variables_reference;
        let (name, value) = (name.into(), value.into());
        self.ask(Request::SetVariable { variables_reference, name, value }).map(drop)
    }

    fn evaluate(&self, code: &str) -> Answer<(String, Contents)> {
        let frame_id = Some(self.frame()?.id);
        Ok(match self.ask(Request::Evaluate { expression: code.into(), frame_id })? {
            Reply::Evaluated { result, contents, .. } => (result, contents),
            _ => Default::default(),
        })
    }

    fn frame(&self) -> Answer<StackFrame> {
        self.frame_at(self.thread, self.level)
    }

    fn frame_at(&self, thread: usize, level: usize) -> Answer<StackFrame> {
        self.frames(thread, level, 1)?.0.pop().ok_or_else(|| debugger::unknown_id("frame", level))
    }

    /// Some frames of a thread, and how many it has.
    fn frames(
        &self,
        thread_id: usize,
        first: usize,
        count: usize,
    ) -> Answer<(Vec<StackFrame>, usize)> {
        let (start_frame, levels) = (Some(first), Some(count));
        Ok(match self.ask(Request::StackTrace { thread_id, start_frame, levels })? {
            Reply::StackTrace { stack_frames, total_frames } => (stack_frames, total_frames),
            _ => Default::default(),
        })
    }

    /// Waits for the answer, which comes before any stop that the request leads to.
    fn ask(&self, request: Request) -> Answer {
        self.remote.ask(Ticket::default(), request);
        let answer = self.news.iter().find_map(|message| match message {
            Outgoing::Answer(_, answer) => Some(answer),
            Outgoing::Notice(_) => None,
        });
        answer.unwrap_or_else(|| Err(debugger::no_program()))
    }

    fn say(&self, line: impl Display) {
        (self.print)(&format!("{line}\n"));
    }

    fn say_all(&self, lines: impl IntoIterator<Item: Display>) {
        lines.into_iter().for_each(|line| self.say(line));
    }

    fn say_rest(&self, rows: usize) {
        self.say_all((rows > MOST_ROWS).then(|| format!("... and {} more", rows - MOST_ROWS)));
    }
}

/// A program that is left without a prompt runs on.
impl Drop for Prompt {
    fn drop(&mut self) {
        self.remote.close();
    }
}

fn title(reason: Reason) -> &'static str {
    match reason {
        Reason::Entry => "entry",
        Reason::Step => "step",
        Reason::Pause => "paused",
        Reason::Breakpoint | Reason::FunctionBreakpoint => "breakpoint",
        Reason::Exception => "error",
    }
}

fn describe(frame: &StackFrame) -> String {
    format!("{} at {}", frame.name, place(frame.source.as_ref(), frame.line))
}

fn place(source: Option<&Source>, line: u32) -> String {
    source.map_or("[native]".into(), |source| format!("{}:{line}", source.name))
}

fn pointer(is_current: bool) -> char {
    if is_current { '>' } else { ' ' }
}
