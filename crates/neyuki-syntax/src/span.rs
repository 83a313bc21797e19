//! Places in source text.

use std::ops::Range;

use crate::window::{Window, padded};

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The span from `start` up to `end`.
    #[inline]
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// The span as a range, for slicing the source.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A line and a column, both counted from 1. Columns count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// How many lines are tried one by one; further away, a binary search is quicker.
const NEAR_LINES: u32 = 16;
/// How many bytes are searched for line breaks at once.
const BLOCK: usize = u64::BITS as usize;

/// Finds the line of an offset. As in Lua, each of LF, CR, CRLF and LFCR is one line break.
#[derive(Clone, Debug)]
pub struct LineIndex {
    starts: Vec<u32>,
}

impl LineIndex {
    /// Indexes `source`.
    pub fn new(source: &[u8]) -> Self {
        let mut starts = vec![0];
        let (mut first, mut line_start) = (0, 0);
        while first < source.len() {
            let mut breaks = line_breaks(&source[first..]);
            while breaks != 0 {
                let at = first + breaks.trailing_zeros() as usize;
                breaks &= breaks - 1;
                if at >= line_start {
                    line_start = at + line_break_length(&source[at..]);
                    starts.push(line_start as u32);
                }
            }
            first += BLOCK;
        }
        Self { starts }
    }

    /// The line that holds `offset`.
    #[inline(never)]
    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The line and column of `offset`.
    pub fn position(&self, offset: u32) -> Position {
        let line = self.line(offset);
        Position { line, column: offset - self.starts[line as usize - 1] + 1 }
    }

    /// The line that holds `offset`, and the offsets on that line, of which the last has no end.
    /// It takes constant time if the line is near `hint`.
    #[inline]
    pub fn line_near(&self, offset: u32, hint: u32) -> (u32, Range<u32>) {
        let has_begun =
            |line: u32| self.starts.get(line as usize - 1).is_some_and(|it| *it <= offset);
        let mut line = hint.max(1);
        if has_begun(line.saturating_add(NEAR_LINES))
            || !has_begun(line.saturating_sub(NEAR_LINES).max(1))
        {
            line = self.line(offset);
        }
        while has_begun(line + 1) {
            line += 1;
        }
        while !has_begun(line) {
            line -= 1;
        }
        let end = self.starts.get(line as usize).copied().unwrap_or(u32::MAX);
        (line, self.starts[line as usize - 1]..end)
    }

    /// The offset at which `line` starts, if the source has such a line.
    pub fn line_start(&self, line: u32) -> Option<u32> {
        self.starts.get(line.checked_sub(1)? as usize).copied()
    }
}

/// A bit for each CR and LF in the first block of `text`.
#[inline(always)]
fn line_breaks(text: &[u8]) -> u64 {
    let mut breaks = 0;
    for (index, bytes) in padded::<BLOCK>(text).as_chunks().0.iter().enumerate() {
        breaks |= u64::from(Window(*bytes).any_of(*b"\n\r")) << (index * Window::SIZE);
    }
    breaks
}

/// How many bytes the line break at the start of `text` takes; 0 if there is none.
#[inline]
pub fn line_break_length(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] | [b'\n', b'\r', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}
