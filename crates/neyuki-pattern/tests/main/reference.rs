//! A slow matcher that tries everything in the order that the Lua manual gives.
//!
//! Patterns are generated as pieces, so it shares no parsing with the crate.

use std::ops::Range;

use neyuki_pattern::Capture;

pub type Test = fn(u8) -> bool;

#[derive(Clone, Debug)]
pub enum Piece {
    /// A class, what it accepts, and a quantifier or "".
    Class(&'static str, Test, &'static str),
    Frontier(&'static str, Test),
    Balanced(u8, u8),
    Open,
    Close,
    Position,
    /// The first capture again.
    BackReference,
    End,
}

impl Piece {
    pub fn text(&self) -> String {
        match self {
            Self::Class(class, _, quantifier) => format!("{class}{quantifier}"),
            Self::Frontier(class, _) => format!("%f{class}"),
            Self::Balanced(open, close) => format!("%b{}{}", *open as char, *close as char),
            Self::Open => "(".into(),
            Self::Close => ")".into(),
            Self::Position => "()".into(),
            Self::BackReference => "%1".into(),
            Self::End => "$".into(),
        }
    }
}

pub type Found = Option<(Range<usize>, Vec<Capture>)>;

pub fn find(pieces: &[Piece], anchored: bool, subject: &[u8], from: usize) -> Found {
    let last = if anchored { from } else { subject.len() };
    (from..=last).find_map(|start| {
        let (end, captures) = attempt(pieces, subject, start, Vec::new())?;
        Some((start..end, captures))
    })
}

fn attempt(
    pieces: &[Piece],
    subject: &[u8],
    at: usize,
    mut captures: Vec<Capture>,
) -> Option<(usize, Vec<Capture>)> {
    let Some((piece, later)) = pieces.split_first() else { return Some((at, captures)) };
    let rest = &subject[at..];
    let widths = match *piece {
        Piece::Class(_, test, quantifier) => class_widths(rest, test, quantifier),
        Piece::Frontier(_, test) => {
            let (before, after) = (subject[..at].last().unwrap_or(&0), rest.first().unwrap_or(&0));
            Vec::from_iter((!test(*before) && test(*after)).then_some(0))
        }
        Piece::Balanced(open, close) => Vec::from_iter((2..=rest.len()).find(|&width| {
            let count = |wanted| rest[..width].iter().filter(|&&byte| byte == wanted).count();
            rest[0] == open
                && if open == close { count(open) == 2 } else { count(open) == count(close) }
        })),
        Piece::Open | Piece::Position => {
            captures.push(Capture::Position(at));
            vec![0]
        }
        Piece::Close => {
            let Some(Capture::Position(start)) = captures.pop() else { panic!("nothing is open") };
            captures.push(Capture::Text(start..at));
            vec![0]
        }
        Piece::BackReference => match &captures[0] {
            Capture::Text(text) if rest.starts_with(&subject[text.clone()]) => vec![text.len()],
            _ => vec![],
        },
        Piece::End => Vec::from_iter(rest.is_empty().then_some(0)),
    };
    widths.into_iter().find_map(|width| attempt(later, subject, at + width, captures.clone()))
}

fn class_widths(rest: &[u8], test: Test, quantifier: &str) -> Vec<usize> {
    let run = rest.iter().take_while(|&&byte| test(byte)).count();
    match quantifier {
        "*" => (0..=run).rev().collect(),
        "+" => (1..=run).rev().collect(),
        "?" => (0..=run.min(1)).rev().collect(),
        "-" => (0..=run).collect(),
        _ => (1..=run.min(1)).collect(),
    }
}
