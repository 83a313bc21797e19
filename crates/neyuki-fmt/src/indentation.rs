//! Decides how deep each line is indented.
//!
//! A line goes one level past the line on which its innermost region is anchored. Regions that
//! open on one line, as in `spawn(function()`, therefore share a single level.

use std::iter::Peekable;
use std::vec;

use crate::regions::Region;

pub(crate) struct Indentation {
    ahead: Peekable<vec::IntoIter<Region>>,
    open: Vec<Region>,
    /// The offset and level of each line so far.
    lines: Vec<(u32, usize)>,
}

impl Indentation {
    pub(crate) fn new(regions: Vec<Region>) -> Self {
        Self { ahead: regions.into_iter().peekable(), open: Vec::new(), lines: Vec::new() }
    }

    /// The level of the line whose first token is at `offset`. Lines must come in order.
    pub(crate) fn start_line(&mut self, offset: u32) -> usize {
        while let Some(region) = self.ahead.next_if(|region| region.inside.start <= offset) {
            self.open.push(region);
        }
        let has_ended = |region: &mut Region| {
            region.inside.end < offset || region.inside.end == offset && !region.has_closer
        };
        while self.open.pop_if(has_ended).is_some() {}
        let level = self.open.last().map_or(0, |region| {
            self.level_at(region.anchor) + usize::from(offset < region.inside.end)
        });
        self.lines.push((offset, level));
        level
    }

    fn level_at(&self, offset: u32) -> usize {
        let earlier = self.lines.partition_point(|&(start, _)| start <= offset);
        self.lines[..earlier].last().map_or(0, |&(_, level)| level)
    }
}
