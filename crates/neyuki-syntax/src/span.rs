//! Places in source text.

use std::ops::Range;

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

/// How many lines are tried one by one, before a binary search.
const NEAR_LINES: usize = 16;

/// Finds the line of an offset. As in Lua, each of LF, CR, CRLF and LFCR is one line break.
#[derive(Clone, Debug)]
pub struct LineIndex {
    starts: Vec<u32>,
}

impl LineIndex {
    /// Indexes `source`.
    pub fn new(source: &[u8]) -> Self {
        let mut starts = vec![0];
        let mut line_start = 0;
        for at in memchr::memchr2_iter(b'\n', b'\r', source) {
            if at >= line_start {
                line_start = at + line_break_length(&source[at..]);
                starts.push(line_start as u32);
            }
        }
        Self { starts }
    }

    /// The line that holds `offset`.
    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The line and column of `offset`.
    pub fn position(&self, offset: u32) -> Position {
        self.position_near(offset, 0)
    }

    /// As [`position`](Self::position), in constant time if the line is near `hint`.
    #[inline]
    pub fn position_near(&self, offset: u32, hint: u32) -> Position {
        let line = self.line_near(offset, hint as usize).unwrap_or_else(|| self.line(offset));
        Position { line, column: offset - self.starts[line as usize - 1] + 1 }
    }

    #[inline]
    fn line_near(&self, offset: u32, hint: usize) -> Option<u32> {
        let (earlier, later) = self.starts.split_at_checked(hint)?;
        let line = match earlier.last() {
            Some(start) if *start > offset => {
                hint - earlier.iter().rev().take(NEAR_LINES).position(|start| *start <= offset)?
            }
            _ => hint + later.iter().take(NEAR_LINES).position(|start| *start > offset)?,
        };
        Some(line as u32)
    }

    /// The offsets on `line`, which must exist. The last line has no end.
    #[inline]
    pub fn extent(&self, line: u32) -> Range<u32> {
        self.starts[line as usize - 1]..self.starts.get(line as usize).copied().unwrap_or(u32::MAX)
    }

    /// The offset at which `line` starts, if the source has such a line.
    pub fn line_start(&self, line: u32) -> Option<u32> {
        self.starts.get(line.checked_sub(1)? as usize).copied()
    }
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
