//! The prompt's breakpoints. The engine takes those of a file all at once, so they are kept here.

use neyuki_messages::debugger;

use super::Prompt;
use crate::engine::canonical;
use crate::protocol::{
    Answer, BreakpointStatus, FunctionBreakpoint, LineBreakpoint, Reply, Request, Rule, Source,
};

pub struct Mark {
    place: Place,
    rule: Rule,
    /// What the engine has last said of it.
    pub status: Option<BreakpointStatus>,
}

enum Place {
    /// A canonical path, and a line.
    Line(String, u32),
    Function(String),
}

impl Place {
    fn file(&self) -> Option<&str> {
        match self {
            Self::Line(file, _) => Some(file),
            Self::Function(_) => None,
        }
    }
}

impl Prompt {
    pub(super) fn add_mark(&mut self, place: &str, rule: Rule) -> Answer<()> {
        let current = self.frame().ok().and_then(|frame| frame.source?.path);
        let (file, line) =
            place.rsplit_once(':').unwrap_or((current.as_deref().unwrap_or(""), place));
        let place = match line.parse() {
            Ok(line) => Place::Line(canonical(file.as_ref()).display().to_string(), line),
            Err(_) => Place::Function(place.into()),
        };
        let file = place.file().map(str::to_owned);
        self.marks.push(Mark { place, rule, status: None });
        self.send_marks(file.as_deref())?;
        self.say_all(self.marks.last().map(Mark::describe));
        Ok(())
    }

    pub(super) fn delete_mark(&mut self, id: usize) -> Answer<()> {
        let mark = self.marks.extract_if(.., |mark| mark.id() == Some(id)).next();
        self.send_marks(mark.ok_or_else(|| debugger::unknown_id("breakpoint", id))?.place.file())
    }

    /// Sends those of `file`, or those of functions.
    fn send_marks(&mut self, file: Option<&str>) -> Answer<()> {
        let (mut lines, mut functions) = (Vec::new(), Vec::new());
        for Mark { place, rule, .. } in self.marks.iter().filter(|it| it.place.file() == file) {
            let rule = rule.clone();
            match place {
                Place::Line(_, line) => lines.push(LineBreakpoint { line: *line, rule }),
                Place::Function(name) => {
                    functions.push(FunctionBreakpoint { name: name.clone(), rule })
                }
            }
        }
        let request = match file.map(Source::file) {
            Some(source) => {
                Request::SetBreakpoints { source, breakpoints: Some(lines), lines: vec![] }
            }
            None => Request::SetFunctionBreakpoints { breakpoints: functions },
        };
        if let Reply::Breakpoints { breakpoints } = self.ask(request)? {
            let sent = self.marks.iter_mut().filter(|mark| mark.place.file() == file);
            sent.zip(breakpoints).for_each(|(mark, status)| mark.status = Some(status));
        }
        Ok(())
    }
}

impl Mark {
    pub fn id(&self) -> Option<usize> {
        self.status.as_ref().map(|status| status.id)
    }

    pub fn describe(&self) -> String {
        let Some(BreakpointStatus { id, source, line, message, .. }) = &self.status else {
            return String::new();
        };
        let place = match &self.place {
            Place::Line(..) => super::place(source.as_ref(), line.unwrap_or(0)),
            Place::Function(name) => name.clone(),
        };
        let Rule { condition, hit_condition, log_message } = &self.rule;
        let parts = [
            (" hit ", hit_condition),
            (" if ", condition),
            (" logs ", log_message),
            (": ", message),
        ];
        let parts =
            parts.iter().filter_map(|(label, part)| Some(format!("{label}{}", part.as_ref()?)));
        format!("breakpoint {id} at {place}{}", parts.collect::<String>())
    }
}
