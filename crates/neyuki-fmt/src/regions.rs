//! Finds the stretches of source that are indented. Blocks come from the tree, because only the
//! parser knows whether an `end` or a `case` is a keyword.

use std::cmp::Reverse;

use neyuki_syntax::ast::{Block, Function, Statement, StatementKind};
use neyuki_syntax::{Chunk, Span, Visitor, tokens};

/// The inside of a block, a pair of brackets, an `enum`, a `match` or one of its arms.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    /// Where the construct starts. The region is indented one level past that line.
    pub(crate) anchor: u32,
    pub(crate) inside: Span,
    /// Whether the token at the end of `inside` lines up with the anchor.
    pub(crate) has_closer: bool,
}

/// The regions of `chunk`, each before those within it.
pub(crate) fn of(chunk: &Chunk<'_>) -> Vec<Region> {
    let mut finder = Finder { regions: Vec::new(), anchor: 0 };
    chunk.block.statements.iter().for_each(|statement| finder.statement(statement));
    let mut openers = Vec::new();
    for token in tokens(chunk.source, chunk.dialect) {
        if token.kind.opens_bracket() {
            openers.push(token.span);
        } else if token.kind.closes_bracket()
            && let Some(opener) = openers.pop()
        {
            finder.add(opener.start, Span::new(opener.end, token.span.start), true);
        }
    }
    finder.regions.sort_by_key(|region| (region.inside.start, Reverse(region.inside.end)));
    finder.regions
}

struct Finder {
    regions: Vec<Region>,
    /// The start of the innermost statement or function.
    anchor: u32,
}

impl Finder {
    fn add(&mut self, anchor: u32, inside: Span, has_closer: bool) {
        self.regions.push(Region { anchor, inside, has_closer });
    }

    /// Adds the region from `start` to the `end` that closes `statement`.
    fn add_until_end(&mut self, statement: &Statement<'_>, start: u32) {
        let end = statement.span.end - "end".len() as u32;
        self.add(statement.span.start, Span::new(start, end), true);
    }

    fn anchored(&mut self, anchor: u32, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.anchor, anchor);
        walk(self);
        self.anchor = outer;
    }
}

impl<'a> Visitor<'a> for Finder {
    fn block(&mut self, block: &'a Block<'a>) {
        self.add(self.anchor, block.span, true);
        block.statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a Statement<'a>) {
        match statement.kind {
            StatementKind::Enum(enumeration) => {
                self.add_until_end(statement, enumeration.name.span.end)
            }
            StatementKind::Match(matching) => {
                self.expression(&matching.subject);
                self.add_until_end(statement, matching.subject.span.end);
                for arm in matching.arms {
                    arm.pattern.iter().for_each(|pattern| self.pattern(pattern));
                    arm.guard.iter().for_each(|guard| self.expression(guard));
                    self.add(arm.header.start, arm.block.span, false);
                    arm.block.statements.iter().for_each(|statement| self.statement(statement));
                }
            }
            _ => self.anchored(statement.span.start, |finder| statement.walk(finder)),
        }
    }

    fn function(&mut self, function: &'a Function<'a>) {
        self.anchored(function.span.start, |finder| finder.block(&function.body));
    }
}
