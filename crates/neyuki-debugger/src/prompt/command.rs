//! The grammar of the prompt.

use neyuki_messages::debugger;

use crate::protocol::{Answer, ErrorFilter, Rule};

/// Each command's short name, its form, which starts with its name, and what it does.
const COMMANDS: &[(&str, &str, &str)] = &[
    ("b", "break PLACE [hit COUNT] [if CONDITION]", "stop at LINE, FILE:LINE or FUNCTION"),
    ("", "log PLACE MESSAGE", "print MESSAGE there, with its {expressions} filled in"),
    ("d", "delete ID", "remove a breakpoint"),
    ("", "breakpoints", "list the breakpoints"),
    ("", "catch all|uncaught|none", "choose the errors to stop at"),
    ("c", "continue", "run until the next stop; Ctrl-C pauses"),
    ("s", "step", "run to the next line, into calls"),
    ("n", "next", "run to the next line, over calls and yields"),
    ("o", "out", "run until the function has returned"),
    ("bt", "backtrace", "list the calls in progress"),
    ("f", "frame NUMBER", "look at another call"),
    ("", "threads", "list the coroutines"),
    ("t", "thread ID", "look at another coroutine"),
    ("l", "list", "show the source around the current line"),
    ("", "locals", "show the local variables"),
    ("", "upvalues", "show the upvalues"),
    ("", "constants", "show the constants"),
    ("", "globals", "show the globals"),
    ("p", "print CODE", "evaluate an expression or run a statement"),
    ("x", "expand EXPRESSION", "show the fields of a value"),
    ("", "set NAME = EXPRESSION", "change a variable, a field or a constant such as [1]"),
    ("h", "help", "show this list"),
    ("q", "quit", "end the program"),
];

pub enum Command<'a> {
    Break(&'a str, Rule),
    Delete(usize),
    Breakpoints,
    Catch(Vec<ErrorFilter>),
    Continue,
    Step,
    Next,
    Out,
    Backtrace,
    Frame(usize),
    Threads,
    Thread(usize),
    List,
    /// The name of a scope, in lower case.
    Scope(&'static str),
    Print(&'a str),
    Expand(&'a str),
    Set(&'a str, &'a str),
    Help,
    Quit,
}

impl<'a> Command<'a> {
    pub fn parse(line: &'a str) -> Answer<Self> {
        let (word, rest) = first_word(line);
        let mut forms = COMMANDS.iter().map(|(short, form, _)| (*short, first_word(form).0, form));
        let (_, name, form) = forms
            .find(|(short, name, _)| [*short, *name].contains(&word))
            .ok_or_else(|| debugger::unknown_command(word))?;
        let takes_arguments = name != *form;
        let command =
            Self::with_arguments(name, rest).filter(|_| takes_arguments != rest.is_empty());
        command.ok_or_else(|| debugger::usage(form))
    }

    fn with_arguments(name: &'static str, rest: &'a str) -> Option<Self> {
        let (place, after_place) = first_word(rest);
        Some(match name {
            "break" => Self::Break(place, rule(after_place)?),
            "log" if after_place.is_empty() => return None,
            "log" => Self::Break(
                place,
                Rule { log_message: Some(after_place.into()), ..Rule::default() },
            ),
            "delete" => Self::Delete(rest.parse().ok()?),
            "breakpoints" => Self::Breakpoints,
            "catch" => Self::Catch(match rest {
                "all" => vec![ErrorFilter::Caught, ErrorFilter::Uncaught],
                "uncaught" => vec![ErrorFilter::Uncaught],
                "none" => Vec::new(),
                _ => return None,
            }),
            "continue" => Self::Continue,
            "step" => Self::Step,
            "next" => Self::Next,
            "out" => Self::Out,
            "backtrace" => Self::Backtrace,
            "frame" => Self::Frame(rest.parse().ok()?),
            "threads" => Self::Threads,
            "thread" => Self::Thread(rest.parse().ok()?),
            "list" => Self::List,
            "print" => Self::Print(rest),
            "expand" => Self::Expand(rest),
            "set" => rest.split_once('=').map(|(name, value)| Self::Set(name.trim(), value))?,
            "help" => Self::Help,
            "quit" => Self::Quit,
            scope => Self::Scope(scope),
        })
    }
}

/// What follows the place of a `break`.
fn rule(mut text: &str) -> Option<Rule> {
    let mut rule = Rule::default();
    if let ("hit", rest) = first_word(text) {
        let (count, rest) = first_word(rest);
        (rule.hit_condition, text) = (Some(count.into()), rest);
    }
    match first_word(text) {
        ("", _) => {}
        ("if", condition) if !condition.is_empty() => rule.condition = Some(condition.into()),
        _ => return None,
    }
    Some(rule)
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

pub fn help() -> impl Iterator<Item = String> {
    COMMANDS.iter().map(|(short, form, meaning)| format!("{short:>2}  {form:<39} {meaning}"))
}
