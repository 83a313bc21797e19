//! The breakpoints that a client has asked for, and the places in the code that they have found.

use std::collections::HashMap;
use std::mem;
use std::path::{Path, PathBuf};

use neyuki_messages::{Message, debugger};
use neyuki_vm::introspect::ProtoId;

use super::code::{Code, canonical};
use crate::protocol::{
    Answer, BreakpointStatus, ErrorFilter, Notice, Reason, Reply, Request, Rule, Source,
};

pub struct Breakpoints {
    all: Vec<Breakpoint>,
    last_id: usize,
    /// The indices of the breakpoints at each place.
    sites: HashMap<Site, Vec<usize>>,
    /// The errors to stop at.
    pub filters: Vec<ErrorFilter>,
}

/// A place in the code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Site {
    Line(ProtoId, u32),
    Entry(ProtoId),
}

pub struct Breakpoint {
    pub status: BreakpointStatus,
    pub rule: Rule,
    target: Target,
    /// How often it has been reached with its condition true.
    hits: u64,
}

#[derive(PartialEq)]
enum Target {
    /// A canonical path, and a line.
    Line(PathBuf, u32),
    Function(String),
}

impl Default for Breakpoints {
    fn default() -> Self {
        let filters = vec![ErrorFilter::Uncaught];
        Self { all: Vec::new(), last_id: 0, sites: HashMap::new(), filters }
    }
}

impl Breakpoints {
    /// Carries out a request that sets breakpoints, and hands any other back.
    pub fn set(&mut self, code: &Code, request: Request) -> Result<Reply, Request> {
        let (file, source, wanted): (_, _, Vec<_>) = match request {
            Request::SetBreakpoints { source, breakpoints, lines } => {
                let file = canonical(source.path.as_ref().unwrap_or(&source.name).as_ref());
                let at = |line, rule| (Target::Line(file.clone(), line), rule);
                let wanted = match breakpoints {
                    Some(all) => all.into_iter().map(|it| at(it.line, it.rule)).collect(),
                    None => lines.into_iter().map(|line| at(line, Rule::default())).collect(),
                };
                (Some(file), Some(source), wanted)
            }
            Request::SetFunctionBreakpoints { breakpoints } => {
                let wanted = breakpoints.into_iter().map(|it| (Target::Function(it.name), it.rule));
                (None, None, wanted.collect())
            }
            Request::SetExceptionBreakpoints { filters } => {
                self.filters = filters;
                return Ok(Reply::Done);
            }
            other => return Err(other),
        };
        let first = self.replace(file.as_deref(), source, wanted);
        self.place(code);
        let breakpoints = self.all[first..].iter().map(|it| it.status.clone()).collect();
        Ok(Reply::Breakpoints { breakpoints })
    }

    /// Replaces those of `file`, or those of functions, and gives the index of the first new one.
    /// One that is asked for again keeps its id and its count of hits.
    fn replace(
        &mut self,
        file: Option<&Path>,
        source: Option<Source>,
        wanted: Vec<(Target, Rule)>,
    ) -> usize {
        let mut old: Vec<_> = self.all.extract_if(.., |it| it.target.file() == file).collect();
        let first = self.all.len();
        for (target, rule) in wanted {
            let rule = without_blanks(rule);
            let same = old.extract_if(.., |it| it.target == target && it.rule == rule).next();
            self.all.push(same.unwrap_or_else(|| {
                self.last_id += 1;
                let (id, source) = (self.last_id, source.clone());
                let status =
                    BreakpointStatus { id, verified: false, message: None, source, line: None };
                Breakpoint { status, rule, target, hits: 0 }
            }));
        }
        first
    }

    /// Finds every breakpoint's places in `code`, and gives a notice for each that has moved.
    pub fn place(&mut self, code: &Code) -> Vec<Notice> {
        self.sites.clear();
        let mut notices = Vec::new();
        for (index, breakpoint) in self.all.iter_mut().enumerate() {
            let (before, found) = (breakpoint.status.clone(), breakpoint.find(code));
            let status = &mut breakpoint.status;
            status.verified = found.is_ok();
            status.message = found.as_ref().err().map(Message::to_string);
            if *status != before {
                notices.push(Notice::Breakpoint { reason: "changed", breakpoint: status.clone() });
            }
            for site in found.unwrap_or_default() {
                self.sites.entry(site).or_default().push(index);
            }
        }
        notices
    }

    pub fn sites(&self) -> impl Iterator<Item = Site> {
        self.sites.keys().copied()
    }

    /// The indices of the breakpoints at `site`. They hold until breakpoints are next set.
    pub fn at(&self, site: Site) -> &[usize] {
        self.sites.get(&site).map_or(&[], Vec::as_slice)
    }

    pub fn get(&mut self, index: usize) -> &mut Breakpoint {
        &mut self.all[index]
    }

    /// How the client writes the path of `file`. An editor opens any other spelling as a new file.
    pub fn spelling(&self, file: &Path) -> Option<Source> {
        let file = canonical(file);
        let breakpoint = self.all.iter().find(|it| it.target.file() == Some(&file))?;
        breakpoint.status.source.as_ref()?.path.as_ref().map(Source::file)
    }
}

impl Breakpoint {
    fn find(&mut self, code: &Code) -> Answer<Vec<Site>> {
        let sites = match &self.target {
            Target::Line(file, line) => {
                let found = code.find_line(file, *line);
                self.status.line = Some(found.as_ref().map_or(*line, |(line, _)| *line));
                let (line, functions) = found.ok_or_else(|| match code.has_file(file) {
                    true => debugger::no_code(),
                    false => debugger::file_not_loaded(),
                })?;
                functions.into_iter().map(|function| Site::Line(function, line)).collect()
            }
            Target::Function(name) => match code.find_functions(name) {
                none if none.is_empty() => return Err(debugger::function_not_loaded(name)),
                functions => functions.into_iter().map(Site::Entry).collect(),
            },
        };
        self.is_due().map(|_| sites)
    }

    /// Counts a hit, and tells whether the hit condition holds.
    pub fn count_hit(&mut self) -> bool {
        self.hits += 1;
        self.is_due() == Ok(true)
    }

    fn is_due(&self) -> Answer<bool> {
        let Some(text) = &self.rule.hit_condition else { return Ok(true) };
        satisfies(self.hits, text).ok_or_else(|| debugger::bad_hit_condition(text))
    }

    pub fn reason(&self) -> Reason {
        match self.target {
            Target::Line(..) => Reason::Breakpoint,
            Target::Function(_) => Reason::FunctionBreakpoint,
        }
    }
}

impl Target {
    fn file(&self) -> Option<&Path> {
        match self {
            Self::Line(file, _) => Some(file),
            Self::Function(_) => None,
        }
    }
}

/// Some editors send a field that the user has left empty.
fn without_blanks(mut rule: Rule) -> Rule {
    for part in [&mut rule.condition, &mut rule.hit_condition, &mut rule.log_message] {
        part.take_if(|text| text.trim().is_empty());
    }
    rule
}

/// Whether `hits` meets a hit condition, unless that is malformed.
fn satisfies(hits: u64, condition: &str) -> Option<bool> {
    let (operator, count) = condition.split_at(condition.find(|it: char| it.is_ascii_digit())?);
    let count: u64 = count.trim().parse().ok()?;
    Some(match operator.trim() {
        "" | "=" | "==" => hits == count,
        ">" => hits > count,
        ">=" => hits >= count,
        "<" => hits < count,
        "<=" => hits <= count,
        "%" => hits.checked_rem(count)? == 0,
        _ => return None,
    })
}

/// A log message, split at its `{expressions}`.
pub struct Template {
    /// One more than there are expressions.
    texts: Vec<String>,
    expressions: Vec<String>,
}

impl Template {
    pub fn parse(message: &str) -> Self {
        let (mut texts, mut expressions) = (Vec::new(), Vec::new());
        let (mut piece, mut depth) = (String::new(), 0_usize);
        for letter in message.chars() {
            match (letter, depth) {
                ('{', 0) => texts.push(mem::take(&mut piece)),
                ('}', 1) => expressions.push(format!("({})", mem::take(&mut piece))),
                _ => piece.push(letter),
            }
            depth = (depth + usize::from(letter == '{')).saturating_sub(usize::from(letter == '}'));
        }
        // A brace that is never closed is text.
        let unclosed = texts.pop_if(|_| depth > 0).map(|text| text + "{");
        texts.push(unclosed.unwrap_or_default() + &piece);
        Self { texts, expressions }
    }

    /// Source text that gives one value for each expression.
    pub fn source(&self) -> String {
        self.expressions.join(", ")
    }

    pub fn fill(&self, mut values: impl Iterator<Item = String>) -> String {
        self.texts.iter().map(|text| text.clone() + &values.next().unwrap_or_default()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hit_conditions_compare_the_count() {
        let due = |text| (1..=6).filter(|hits| satisfies(*hits, text).unwrap()).collect::<Vec<_>>();
        assert_eq!(due("3"), [3]);
        assert_eq!(due(" >= 5 "), [5, 6]);
        assert_eq!(due(">5"), [6]);
        assert_eq!(due("<2"), [1]);
        assert_eq!(due("<=2"), [1, 2]);
        assert_eq!(due("%3"), [3, 6]);
        for malformed in ["often", "%0", "3x", "-1", "99999999999999999999"] {
            assert_eq!(satisfies(1, malformed), None, "{malformed}");
        }
    }

    #[test]
    fn a_log_message_is_split_at_balanced_braces() {
        let template = Template::parse("} {#{1, 2}} and {x} {open");
        assert_eq!(template.source(), "(#{1, 2}), (x)");
        assert_eq!(template.fill(["2", "7"].map(String::from).into_iter()), "} 2 and 7 {open");
    }
}
