//! Reads the entries of an interactive session.
//!
//! Lines are read on a thread of their own, so that the VM's thread can run tasks while the user
//! types. That thread reads only when it is asked to, which leaves the standard input to scripts
//! in between, and it asks the VM's thread for completions.

mod completion;
mod reader;

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};

use neyuki_compiler::{CompileError, Options, Program, compile_chunk};
use neyuki_syntax::{Arena, TokenKind, parse, tokens};
use neyuki_vm::Dialect;

use crate::exit::Result;
use crate::machine::Machine;
use reader::{Event, Input};

/// One compiled entry.
pub struct Entry {
    pub program: Program,
    /// Whether the text is an expression other than a call, so that even nil is an answer.
    pub asks_for_value: bool,
}

/// An entry, or its syntax errors.
pub type Compiled = std::result::Result<Entry, CompileError>;

pub struct Console<'a> {
    machine: &'a Machine,
    dialect: Dialect,
    options: Options,
    requests: Sender<reader::Request>,
    events: Receiver<Event>,
}

impl<'a> Console<'a> {
    pub fn open(machine: &'a Machine, dialect: Dialect, options: Options) -> Self {
        let (requests, events) = reader::spawn();
        Self { machine, dialect, options, requests, events }
    }

    /// Reads lines until they make up an entry. `None` is the end of the input.
    pub fn read(&self, [prompt, continuation_prompt]: [&str; 2]) -> Result<Option<Compiled>> {
        let mut text = Vec::new();
        loop {
            let prompt = if text.is_empty() { prompt } else { continuation_prompt };
            let line = match self.read_line(prompt, &text)? {
                Input::Line(line) => line,
                Input::Cancelled => {
                    text.clear();
                    continue;
                }
                Input::Failed(exit) => return Err(exit),
                Input::End if text.is_empty() => return Ok(None),
                Input::End => return Ok(Some(self.compile(&text).0)),
            };
            text.extend(line);
            if let (compiled, false) = self.compile(&text) {
                return Ok(Some(compiled));
            }
            text.push(b'\n');
        }
    }

    fn read_line(&self, prompt: &str, unfinished: &[u8]) -> Result<Input> {
        let mut pause = self.machine.run_due_tasks()?;
        let request = reader::Request { prompt: prompt.into(), continues: !unfinished.is_empty() };
        if self.requests.send(request).is_err() {
            return Ok(Input::End);
        }
        loop {
            match self.events.recv_timeout(pause) {
                Ok(Event::Input(input)) => return Ok(input),
                Ok(Event::Complete { path, answer }) => {
                    let find = |cx: neyuki_vm::Cx| completion::candidates(cx, self.dialect, &path);
                    // The reader waits for this, unless it has died; the next receive tells.
                    let _ = answer.send(self.machine.vm.enter(find));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(Input::End),
            }
            pause = self.machine.run_due_tasks()?;
        }
    }

    /// Compiles `text` as a list of expressions, or else as statements. Also tells whether more
    /// lines could mend it.
    fn compile(&self, text: &[u8]) -> (Compiled, bool) {
        let (arena, returning) = (Arena::new(), [b"return ", text].concat());
        let [expression, statements] = [&returning, text].map(|it| parse(&arena, it, self.dialect));
        // Neyuki allows statements after a `return`, which would never run.
        let is_expression = expression.errors.is_empty() && expression.block.statements.len() == 1;
        let chunk = if is_expression { &expression } else { &statements };
        let asks_for_value = is_expression && !self.may_be_call(text);
        let compiled = compile_chunk(chunk, "=stdin", self.options);
        let mut first_errors =
            [&expression, &statements].into_iter().flat_map(|it| it.errors.first());
        let wants_more = compiled.is_err() && first_errors.any(|error| error.is_unfinished);
        (compiled.map(|program| Entry { program, asks_for_value }), wants_more)
    }

    fn may_be_call(&self, expression: &[u8]) -> bool {
        use TokenKind::{CloseBrace, CloseParen, Comment, EndOfInput, String};

        let kinds = tokens(expression, self.dialect).map(|token| token.kind);
        let last = kinds.filter(|kind| !matches!(kind, Comment | EndOfInput)).last();
        last.is_none_or(|kind| matches!(kind, CloseParen | CloseBrace | String))
    }
}
