//! Runs a compiled pattern.
//!
//! The program is a straight line, so each repetition has at most one open choice, and resuming a
//! choice runs every later item again. Captures therefore never need restoring, and the stack of
//! choices is bounded by the pattern, whatever the subject.

use std::ops::{ControlFlow, Range};

use memchr::memchr2_iter;
use neyuki_messages::{Message, pattern as errors};

use crate::parse::CaptureKind;
use crate::pattern::{Item, MAX_CAPTURES, Pattern, Start};

const MAX_CHOICES: usize = 200;

/// How many steps pass between two calls of the meter.
const STEPS_PER_REPORT: usize = 1 << 12;

/// Is told from time to time how many steps matching took, and may stop it. A step is about one
/// byte examined.
pub type Meter<'a> = dyn FnMut(usize) -> ControlFlow<()> + 'a;

/// Why matching ended without an answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The pattern is malformed or too complex.
    #[error(transparent)]
    Pattern(#[from] Message),
    /// The meter said to stop.
    #[error("the match was stopped")]
    Stopped,
}

/// What a capture holds, as offsets from the start of the subject.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Capture {
    /// The bytes between its parentheses.
    Text(Range<usize>),
    /// The place of a `()`.
    Position(usize),
}

/// Working memory for matching, and the captures of the latest match. Keep one and reuse it.
#[derive(Debug)]
pub struct Matcher {
    slots: [usize; 2 * MAX_CAPTURES],
    choices: [Choice; MAX_CHOICES],
    unreported_steps: usize,
}

/// A repetition that could have ended elsewhere.
#[derive(Clone, Copy, Debug, Default)]
struct Choice {
    item: usize,
    /// The earliest place where it may end.
    earliest: usize,
    /// Where it ends now.
    end: usize,
}

impl Default for Matcher {
    fn default() -> Self {
        Self {
            slots: [0; 2 * MAX_CAPTURES],
            choices: [Choice::default(); MAX_CHOICES],
            unreported_steps: 0,
        }
    }
}

impl Matcher {
    /// Finds the first match that begins at `from` or later.
    #[inline(always)]
    pub fn find(
        &mut self,
        pattern: &Pattern,
        subject: &[u8],
        from: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Range<usize>>, Error> {
        // Lexers ask for one class, often in a tiny subject, where setting out would cost the most.
        let (class, is_run) = match *pattern.items {
            [Item::One(class)] => (pattern.class(class), false),
            [Item::Run { class, least: 1 }] => (pattern.class(class), true),
            _ => return self.search(pattern, subject, from, meter),
        };
        let start = match pattern.start {
            Start::Outside(others) => pattern.class(others).skip(subject, from),
            _ => from,
        };
        let width = || if is_run { class.skip(subject, start) - start } else { 1 };
        let end = start + if class.matches(subject, start) { width() } else { 0 };
        self.spend(1 + end - from, meter)?;
        Ok((end > start).then_some(start..end))
    }

    fn search(
        &mut self,
        pattern: &Pattern,
        subject: &[u8],
        mut from: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Range<usize>>, Error> {
        while from <= subject.len() {
            let start = match &pattern.start {
                Start::Anchored | Start::Anywhere => from,
                Start::Outside(class) => pattern.class(*class).skip(subject, from),
                Start::Prefix(finder) => {
                    finder.find(&subject[from..]).map_or(subject.len(), |offset| from + offset)
                }
            };
            self.spend(start - from, meter)?;
            if let Some(end) = self.attempt(pattern, subject, start, meter)? {
                return Ok(Some(start..end));
            }
            if pattern.is_anchored() {
                break;
            }
            let run = pattern.leading_run.map(|class| pattern.class(class));
            from = run.map_or(start, |class| class.skip(subject, start)) + 1;
        }
        Ok(None)
    }

    /// Capture `index`, from 0, of the latest match, which must have been one of `pattern`.
    #[inline]
    pub fn capture(&self, pattern: &Pattern, index: usize) -> Result<Capture, Message> {
        match pattern.captures.get(index) {
            Some(CaptureKind::Text) => Ok(Capture::Text(self.captured(index))),
            Some(CaptureKind::Position) => Ok(Capture::Position(self.slots[2 * index])),
            Some(CaptureKind::Unfinished) => Err(errors::unfinished_capture()),
            None => Err(errors::invalid_capture_index(index + 1)),
        }
    }

    #[inline]
    fn captured(&self, index: usize) -> Range<usize> {
        self.slots[2 * index]..self.slots[2 * index + 1]
    }

    #[inline]
    fn spend(&mut self, steps: usize, meter: &mut Meter<'_>) -> Result<(), Error> {
        self.unreported_steps += steps;
        if self.unreported_steps >= STEPS_PER_REPORT
            && meter(std::mem::take(&mut self.unreported_steps)).is_break()
        {
            return Err(Error::Stopped);
        }
        Ok(())
    }

    /// The end of the match that begins exactly at `at`, if there is one.
    #[inline(always)]
    fn attempt(
        &mut self,
        pattern: &Pattern,
        subject: &[u8],
        at: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<usize>, Error> {
        let mut cursor = Cursor { item: 0, at, choices: 0 };
        loop {
            let Cursor { item: first_item, at: first_byte, .. } = cursor;
            let matched = self.advance(pattern, subject, &mut cursor)?;
            self.spend(1 + cursor.item - first_item + cursor.at - first_byte, meter)?;
            if matched {
                return Ok(Some(cursor.at));
            }
            if !self.backtrack(pattern, subject, &mut cursor) {
                return Ok(None);
            }
        }
    }

    /// Runs items until one fails or none is left, and says whether none is.
    #[inline(always)]
    fn advance(
        &mut self,
        pattern: &Pattern,
        subject: &[u8],
        cursor: &mut Cursor,
    ) -> Result<bool, Message> {
        while let Some(item) = pattern.items.get(cursor.item) {
            let at = cursor.at;
            let one = |class| usize::from(pattern.class(class).matches(subject, at));
            let width = match *item {
                Item::Byte(byte) if subject.get(at) == Some(&byte) => 1,
                Item::One(class) if one(class) == 1 => 1,
                Item::End if at == subject.len() => 0,
                Item::Byte(_) | Item::One(_) | Item::End => return Ok(false),
                Item::Maybe(class) => one(class),
                Item::Save(slot) => {
                    self.slots[usize::from(slot) % self.slots.len()] = at;
                    0
                }
                Item::Run { class, least } => match pattern.class(class).skip(subject, at) - at {
                    0 if least > 0 => return Ok(false),
                    width => width,
                },
                Item::Optional(class) | Item::Lazy { class, .. } if one(class) == 0 => 0,
                Item::Optional(_) => self.choose(cursor, 0, 1)?,
                Item::Greedy { class, least, .. } => {
                    match pattern.class(class).skip(subject, at) - at {
                        0 if least > 0 => return Ok(false),
                        0 => 0,
                        width => self.choose(cursor, least.into(), width)?,
                    }
                }
                Item::Lazy { unfollowable, .. } => {
                    self.choose(cursor, 0, pattern.class(unfollowable).skip(subject, at) - at)?
                }
                _ => match self.uncommon_item(pattern, item, subject, at)? {
                    Some(width) => width,
                    None => return Ok(false),
                },
            };
            cursor.at += width;
            cursor.item += 1;
        }
        Ok(true)
    }

    /// The width of an item that is worth no room in the main loop, if it matches at `at`.
    #[inline(never)]
    fn uncommon_item(
        &mut self,
        pattern: &Pattern,
        item: &Item,
        subject: &[u8],
        at: usize,
    ) -> Result<Option<usize>, Message> {
        let rest = &subject[at..];
        let prefix = |text: &[u8]| (rest.starts_with(text).then_some(text.len()), text.len());
        let (width, examined) = match *item {
            Item::Literal(ref text) => prefix(text),
            Item::BackReference(index) => prefix(&subject[self.captured(index.into())]),
            Item::Balanced(open, close) if rest.first() == Some(&open) => {
                (balanced_width(rest, open, close), rest.len())
            }
            Item::Frontier(class) => {
                // Both ends of the subject count as a zero byte.
                let inside = |at| pattern.class(class).contains(*subject.get(at).unwrap_or(&0));
                ((inside(at) && !inside(at.wrapping_sub(1))).then_some(0), 0)
            }
            Item::UpToTrailing(class) => {
                let last = rest.iter().rposition(|&byte| !pattern.class(class).contains(byte));
                (Some(last.map_or(0, |last| last + 1)), 0)
            }
            Item::Malformed(ref fault) => return Err(fault.clone()),
            _ => (None, 0),
        };
        if width.is_none() {
            self.unreported_steps += examined;
        }
        Ok(width)
    }

    /// Notes that the current item, which takes `width` bytes, may take as few as `least`.
    #[inline(always)]
    fn choose(
        &mut self,
        cursor: &mut Cursor,
        least: usize,
        width: usize,
    ) -> Result<usize, Message> {
        let choice = self.choices.get_mut(cursor.choices).ok_or_else(errors::too_complex)?;
        *choice = Choice { item: cursor.item, earliest: cursor.at + least, end: cursor.at + width };
        cursor.choices += 1;
        Ok(width)
    }

    /// Moves the latest choice that has another end to it, and says whether there was one.
    #[inline(always)]
    fn backtrack(&mut self, pattern: &Pattern, subject: &[u8], cursor: &mut Cursor) -> bool {
        while let Some(choice) = self.choices[..cursor.choices].last_mut() {
            if let Some(end) = choice.next_end(pattern, subject) {
                self.unreported_steps += end.abs_diff(choice.end);
                choice.end = end;
                (cursor.item, cursor.at) = (choice.item + 1, end);
                return true;
            }
            cursor.choices -= 1;
        }
        false
    }
}

/// How far an attempt has come.
#[derive(Clone, Copy)]
struct Cursor {
    item: usize,
    at: usize,
    /// How many choices are open.
    choices: usize,
}

impl Choice {
    #[inline(always)]
    fn next_end(&self, pattern: &Pattern, subject: &[u8]) -> Option<usize> {
        match pattern.items[self.item] {
            Item::Lazy { class, unfollowable } => pattern
                .class(class)
                .matches(subject, self.end)
                .then(|| pattern.class(unfollowable).skip(subject, self.end + 1)),
            Item::Greedy { follow, .. } => {
                let (taken, follow) = (&subject[self.earliest..self.end], pattern.class(follow));
                Some(self.earliest + taken.iter().rposition(|&byte| follow.contains(byte))?)
            }
            _ => (self.end > self.earliest).then_some(self.earliest),
        }
    }
}

/// The length of `text` up to the `close` that pairs with its first byte.
fn balanced_width(text: &[u8], open: u8, close: u8) -> Option<usize> {
    let inner = &text[1..];
    let mut depth = 1usize;
    let last = memchr2_iter(open, close, inner).find(|&index| {
        depth = if inner[index] == close { depth - 1 } else { depth + 1 };
        depth == 0
    })?;
    Some(last + 2)
}
