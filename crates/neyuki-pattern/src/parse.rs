//! Splits a pattern's text into terms.

use neyuki_messages::{Message, pattern as errors};

use crate::MAX_CAPTURES;
use crate::byte_set::ByteSet;

/// Bounds the memory that a compiled pattern takes. A run of literal bytes is one term.
const MAX_TERMS: usize = 100_000;

/// One step of a pattern, as written.
#[derive(Debug)]
pub(crate) enum Term {
    Literal(Vec<u8>),
    Repeat(ByteSet, Count),
    /// An end of a capture: slot `2n` is the start of capture `n`, and `2n + 1` its end.
    Save(u8),
    BackReference(u8),
    Balanced(u8, u8),
    Frontier(ByteSet),
    End,
    /// Lua reports a fault only when matching reaches it, so a fault is the last term.
    Malformed(Message),
}

/// How many bytes of a set a term takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Count {
    Once,
    /// `?`
    Optional,
    /// `*`
    Any,
    /// `+`
    Many,
    /// `-`
    Fewest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CaptureKind {
    Text,
    Position,
    Unfinished,
}

pub(crate) fn parse(text: &[u8]) -> (Vec<Term>, Vec<CaptureKind>) {
    let mut parser = Parser { rest: text, terms: Vec::new(), captures: Vec::new() };
    if let Err(fault) = parser.all_terms() {
        parser.terms.push(Term::Malformed(fault));
    }
    (parser.terms, parser.captures)
}

struct Parser<'a> {
    rest: &'a [u8],
    terms: Vec<Term>,
    captures: Vec<CaptureKind>,
}

impl Parser<'_> {
    fn all_terms(&mut self) -> Result<(), Message> {
        while let Some(first) = self.next() {
            if self.terms.len() == MAX_TERMS {
                return Err(errors::too_complex());
            }
            let term = match first {
                b'(' => self.open_capture()?,
                b')' => self.close_capture()?,
                b'$' if self.rest.is_empty() => Term::End,
                b'%' if self.eat(b'b') => self.balanced()?,
                b'%' if self.eat(b'f') => self.frontier()?,
                b'%' if self.rest.first().is_some_and(u8::is_ascii_digit) => {
                    self.back_reference()?
                }
                _ => {
                    self.repetition(first)?;
                    continue;
                }
            };
            self.terms.push(term);
        }
        Ok(())
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.next().is_some()
    }

    fn open_capture(&mut self) -> Result<Term, Message> {
        let index = self.captures.len();
        if index == MAX_CAPTURES {
            return Err(errors::too_many_captures());
        }
        let kind = if self.eat(b')') { CaptureKind::Position } else { CaptureKind::Unfinished };
        self.captures.push(kind);
        Ok(Term::Save(2 * index as u8))
    }

    fn close_capture(&mut self) -> Result<Term, Message> {
        let innermost = self.captures.iter().rposition(|&kind| kind == CaptureKind::Unfinished);
        let index = innermost.ok_or_else(errors::unopened_capture)?;
        self.captures[index] = CaptureKind::Text;
        Ok(Term::Save(2 * index as u8 + 1))
    }

    fn balanced(&mut self) -> Result<Term, Message> {
        let (open, close) = self.next().zip(self.next()).ok_or_else(errors::missing_delimiters)?;
        Ok(Term::Balanced(open, close))
    }

    fn frontier(&mut self) -> Result<Term, Message> {
        if !self.eat(b'[') {
            return Err(errors::missing_frontier_set());
        }
        Ok(Term::Frontier(self.bracketed_set()?))
    }

    fn back_reference(&mut self) -> Result<Term, Message> {
        let number = self.next().map_or(0, |digit| digit - b'0');
        match self.captures.get(usize::from(number).wrapping_sub(1)) {
            Some(CaptureKind::Text) => Ok(Term::BackReference(number - 1)),
            // A position has no text, so nothing equals it.
            Some(CaptureKind::Position) => Ok(Term::Repeat(ByteSet::EMPTY, Count::Once)),
            Some(CaptureKind::Unfinished) | None => Err(errors::invalid_capture_index(number)),
        }
    }

    fn repetition(&mut self, first: u8) -> Result<(), Message> {
        let set = match first {
            b'.' => ByteSet::ALL,
            b'[' => self.bracketed_set()?,
            b'%' => escaped(self.next().ok_or_else(errors::ends_with_escape)?),
            byte => ByteSet::single(byte),
        };
        let count = self.count();
        if count != Count::Once || set.len() != 1 {
            self.terms.push(Term::Repeat(set, count));
        } else if let Some(Term::Literal(bytes)) = self.terms.last_mut() {
            bytes.extend(set.members());
        } else {
            self.terms.push(Term::Literal(set.members().collect()));
        }
        Ok(())
    }

    fn count(&mut self) -> Count {
        let count = match self.rest.first() {
            Some(b'?') => Count::Optional,
            Some(b'*') => Count::Any,
            Some(b'+') => Count::Many,
            Some(b'-') => Count::Fewest,
            _ => return Count::Once,
        };
        self.next();
        count
    }

    /// Reads what follows a `[`. The first byte is a member even if it is `]`.
    fn bracketed_set(&mut self) -> Result<ByteSet, Message> {
        let negated = self.eat(b'^');
        let start = self.rest;
        loop {
            if self.next().ok_or_else(errors::missing_bracket)? == b'%' {
                self.next();
            }
            if self.eat(b']') {
                let set = members(&start[..start.len() - self.rest.len()]);
                return Ok(if negated { !set } else { set });
            }
        }
    }
}

/// The set that `body` lists. It ends with its closing bracket.
fn members(mut body: &[u8]) -> ByteSet {
    let mut set = ByteSet::EMPTY;
    loop {
        let (more, width) = match *body {
            [] | [_] => return set,
            [b'%', letter, ..] => (escaped(letter), 2),
            [low, b'-', high, _, ..] => (ByteSet::range(low, high), 3),
            [byte, ..] => (ByteSet::single(byte), 1),
        };
        set = set | more;
        body = &body[width..];
    }
}

fn escaped(letter: u8) -> ByteSet {
    ByteSet::named(letter).unwrap_or_else(|| ByteSet::single(letter))
}
