//! The thread that reads lines: with a line editor from a terminal, and plainly from anything else.

use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::{env, thread};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Editor, Helper};

use crate::exit::Exit;
use crate::files;

const HISTORY_LENGTH: usize = 1000;

/// Asks for one line.
pub struct Request {
    pub prompt: String,
    /// Whether the line belongs to the same entry as the one before.
    pub continues: bool,
}

/// What the reader tells the VM's thread.
pub enum Event {
    /// The answer to a [`Request`].
    Input(Input),
    /// Tab was pressed after `path`.
    Complete { path: String, answer: Sender<Vec<String>> },
}

pub enum Input {
    Line(Vec<u8>),
    /// Ctrl-C, which drops the entry.
    Cancelled,
    /// The prompt could not be written.
    Failed(Exit),
    End,
}

/// Starts the thread, which ends when its requests do.
pub fn spawn() -> (Sender<Request>, Receiver<Event>) {
    let ((requests, inbox), (outbox, events)) = (mpsc::channel::<Request>(), mpsc::channel());
    thread::spawn(move || {
        let mut editor = io::stdin().is_terminal().then(|| LineEditor::new(&outbox)).flatten();
        inbox.iter().try_for_each(|request| {
            let input = match &mut editor {
                Some(editor) => editor.read(&request),
                None => read_plainly(&request.prompt),
            };
            outbox.send(Event::Input(input))
        })
    });
    (requests, events)
}

fn read_plainly(prompt: &str) -> Input {
    if let Err(exit) = files::print(prompt) {
        return Input::Failed(exit);
    }
    if let Some(Ok(line)) = io::stdin().lock().split(b'\n').next() {
        return Input::Line(line.strip_suffix(b"\r").unwrap_or(&line).into());
    }
    // The session ends whether or not this can be written.
    let _ = files::print("\n");
    Input::End
}

struct LineEditor {
    editor: Editor<Names, FileHistory>,
    history_file: Option<PathBuf>,
    /// The lines of the latest entry. History keeps them together, to be edited as one.
    entry: Vec<String>,
}

impl LineEditor {
    fn new(outbox: &Sender<Event>) -> Option<Self> {
        let config = Config::builder().completion_type(CompletionType::List).tab_stop(4);
        let mut editor =
            Editor::with_config(config.max_history_size(HISTORY_LENGTH).ok()?.build()).ok()?;
        editor.set_helper(Some(Names(outbox.clone())));
        let history_file = env::var_os("NEYUKI_HISTORY")
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".neyuki_history")));
        if let Some(path) = &history_file {
            // A first session has no history, and one in a read-only home still works.
            let _ = editor.load_history(path);
        }
        Some(Self { editor, history_file, entry: Vec::new() })
    }

    fn read(&mut self, request: &Request) -> Input {
        if !request.continues {
            self.remember_entry();
        }
        match self.editor.readline(&request.prompt) {
            Ok(line) => {
                self.entry.push(line.clone());
                Input::Line(line.into())
            }
            Err(ReadlineError::Interrupted) => Input::Cancelled,
            Err(_) => Input::End,
        }
    }

    fn remember_entry(&mut self) {
        let entry = std::mem::take(&mut self.entry).join("\n");
        if let (Ok(true), Some(path)) = (self.editor.add_history_entry(entry), &self.history_file) {
            let _ = self.editor.append_history(path);
        }
    }
}

/// Completes names by asking the VM's thread.
struct Names(Sender<Event>);

impl Completer for Names {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let before = &line[..at];
        if before.rsplit('\n').next().is_some_and(|start| start.trim().is_empty()) {
            return Ok((at, vec!["    ".into()]));
        }
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let start = before.trim_end_matches(|it| is_in_name(it) || it == '.' || it == ':').len();
        let path = before[start..].rsplit("..").next().unwrap_or_default().into();
        let (answer, names) = mpsc::channel();
        let names = self.0.send(Event::Complete { path, answer }).ok().and(names.recv().ok());
        Ok((before.trim_end_matches(is_in_name).len(), names.unwrap_or_default()))
    }
}

impl Hinter for Names {
    type Hint = String;
}

impl Highlighter for Names {}
impl Validator for Names {}
impl Helper for Names {}
