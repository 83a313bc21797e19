//! Appends instructions, each with the line that Lua 5.4 would give it.
//!
//! A line hook reports each change of line, so the sequence of lines must be Lua's even where the
//! instructions are not. An instruction that Lua lacks borrows a neighbour's line, and where only
//! Lua has an instruction on some line, a harmless one stands in.

use neyuki_syntax::Position;

use super::Generator;
use super::buffers::MAX_RECYCLED;
use super::pool::Literal;
use crate::bytecode::{Op, Site, Src, Target};

impl Generator<'_, '_> {
    /// The place of the next instruction.
    pub(super) fn pc(&self) -> Target {
        Target(self.code.len() as u32)
    }

    /// Makes room for `count` more instructions, if those are many.
    #[inline]
    pub(super) fn expect_instructions(&mut self, count: usize) {
        if count > 4 * MAX_RECYCLED {
            self.code.reserve(count);
            self.sites.reserve(count);
        }
    }

    /// Emits `op` at the cursor.
    #[inline]
    pub(super) fn emit(&mut self, op: Op) {
        self.emit_at(op, self.cursor);
    }

    /// An instruction is written straight into the code, since copying one that has just been put
    /// together stalls the processor. All the rest is done out of line.
    #[inline]
    pub(super) fn emit_at(&mut self, op: Op, offset: u32) {
        self.add_site_at(offset);
        self.push_op(op);
    }

    #[inline(never)]
    fn add_site_at(&mut self, offset: u32) {
        let position = self.position(offset);
        self.add_site(position);
    }

    /// Emits `op` on the cursor's line, in the column of the earlier `offset` if that is on it.
    #[inline]
    pub(super) fn emit_near(&mut self, op: Op, offset: u32) {
        let offset = self.near(offset);
        self.emit_at(op, offset);
    }

    /// The earlier `offset` if that is on the cursor's line, and otherwise the cursor.
    #[inline]
    pub(super) fn near(&mut self, offset: u32) -> u32 {
        self.move_to_line_of(self.cursor);
        if (self.line_extent.start..self.cursor).contains(&offset) { offset } else { self.cursor }
    }

    /// Emits `op` with the position of the instruction that will follow it.
    pub(super) fn emit_leading(&mut self, op: Op) {
        self.push_site(Position { line: 0, column: 0 });
        self.push_op(op);
        self.unplaced += 1;
    }

    /// Emits `op` with the position of the instruction before it.
    pub(super) fn emit_trailing(&mut self, op: Op) {
        match self.sites.last() {
            Some(&Site { line, column, .. }) if line > 0 => {
                self.emit_with(op, Position { line, column });
            }
            _ => self.emit(op),
        }
    }

    pub(super) fn emit_with(&mut self, op: Op, position: Position) {
        self.add_site(position);
        self.push_op(op);
    }

    #[inline(always)]
    fn add_site(&mut self, position: Position) {
        if self.unplaced > 0 {
            self.place_leading(position);
        }
        self.push_site(position);
    }

    #[inline(never)]
    fn place_leading(&mut self, position: Position) {
        let placed = self.sites.len() - std::mem::take(&mut self.unplaced);
        for site in &mut self.sites[placed..] {
            (site.line, site.column) = (position.line, position.column);
        }
    }

    #[inline(always)]
    fn push_site(&mut self, Position { line, column }: Position) {
        if !self.arriving.is_empty() {
            self.settle_arrivals();
        }
        self.sites.push(Site { line, column, scope: self.frame.level.scope });
    }

    /// Adds the instruction for the latest site.
    #[inline(always)]
    fn push_op(&mut self, op: Op) {
        if let Op::Call { func, .. } | Op::TailCall { func, .. } = op {
            self.sites[self.code.len()].scope = self.frame.scope_of_call(func);
        }
        self.code.push(op);
    }

    /// Makes sure that control passes an instruction on the cursor's line here.
    pub(super) fn report_line(&mut self) {
        let is_on_line = self.has_emitted_on_cursor_line();
        if self.is_reachable() && !(is_on_line && self.arriving.is_empty()) {
            let (dst, src) = (self.top(), Src::Const(self.pool.unlisted(Literal::Nil)));
            self.frame.cover(dst, 1);
            self.emit(Op::Move { dst, src });
        }
    }

    /// Whether the latest instruction is on the cursor's line.
    #[inline]
    pub(super) fn has_emitted_on_cursor_line(&mut self) -> bool {
        let line = self.line(self.cursor);
        self.sites.last().is_some_and(|site| site.line == line)
    }

    /// Whether the later `offset` is on the cursor's line.
    pub(super) fn is_on_cursor_line(&mut self, offset: u32) -> bool {
        offset.saturating_sub(self.cursor) < self.position(offset).column
    }

    pub(super) fn line(&mut self, offset: u32) -> u32 {
        self.position(offset).line
    }

    #[inline(always)]
    fn position(&mut self, offset: u32) -> Position {
        self.move_to_line_of(offset);
        Position { line: self.line_hint, column: offset - self.line_extent.start + 1 }
    }

    #[inline(always)]
    fn move_to_line_of(&mut self, offset: u32) {
        if !self.line_extent.contains(&offset) {
            self.change_line(offset);
        }
    }

    #[inline(never)]
    fn change_line(&mut self, offset: u32) {
        (self.line_hint, self.line_extent) = self.chunk.lines.line_near(offset, self.line_hint);
    }
}
