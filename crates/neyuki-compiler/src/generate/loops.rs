//! `while`, `repeat` and `for`.

use std::mem;

use neyuki_syntax::ast::{Block, Conditional, GenericFor, Name, NumericFor};

use super::condition::Branch;
use super::exit::{Exits, Loop};
use super::frame::Level;
use super::jump::{Jumps, UNKNOWN};
use super::pool::Literal;
use super::{Generator, last};
use crate::bytecode::{Op, Reg, Role, Src, Target};

impl<'a> Generator<'a, '_> {
    pub(super) fn while_loop(&mut self, conditional: &Conditional<'a>, end: u32) {
        let Conditional { condition, block } = conditional;
        let start = self.label();
        let done = self.branch(condition, Branch::on(false, last(condition.span)));
        let breaks = self.loop_body(&[], block);
        self.jump_back(start);
        self.cursor = end;
        self.leave_with(self.frame.level, breaks);
        self.land(done);
    }

    pub(super) fn repeat_loop(&mut self, conditional: &Conditional<'a>) {
        let Conditional { condition, block } = conditional;
        let (level, start) = (self.frame.level, self.label());
        let mut continues = Vec::new();
        self.loops.push(Loop::default());
        self.statements(block, |this| {
            let exits = this.loops.last_mut().map(|own| mem::take(&mut own.continues));
            let jumps = exits.map(|exits| exits.jumps).filter(|jumps| !jumps.is_empty());
            continues.extend(jumps.map(|jumps| (jumps, this.frame.level)));
        });
        let Loop { breaks, .. } = self.loops.pop().unwrap_or_default();
        self.land_continues(&continues);
        let done = self.branch(condition, Branch::on(true, last(condition.span)));
        let breaks = self.with_exit(breaks, done);
        self.leave(level);
        self.jump_back(start);
        self.leave_with(level, breaks);
    }

    /// Leads each `continue` to a `repeat`'s condition, which sees the variables it skipped as nil.
    fn land_continues(&mut self, continues: &[(Jumps, Level)]) {
        let Some(&(_, lowest)) = continues.first() else { return };
        let full = self.frame.level;
        let cells = self.frame.cells_since(lowest);
        let past = if cells.is_empty() { Jumps::NONE } else { self.jump() };
        let ends = continues.iter().skip(1).map(|(_, level)| level.count).chain([full.count]);
        for (&(jumps, level), end) in continues.iter().zip(ends) {
            self.restore(level);
            self.land(jumps);
            for dst in (level.count..end).map(Reg) {
                let src = Src::Const(self.pool.unlisted(Literal::Nil));
                let is_cell = cells.get(usize::from(dst.0 - lowest.count)) == Some(&true);
                let op = if is_cell { Op::NewCell { dst, src } } else { Op::Move { dst, src } };
                self.emit_leading(op);
            }
        }
        self.restore(full);
        self.land(past);
    }

    pub(super) fn numeric_for(&mut self, numeric: &NumericFor<'a>, start: u32, end: u32) {
        let level = self.frame.level;
        let state = self.push_expression(&numeric.start);
        self.push_expression(&numeric.limit);
        let step = match &numeric.step {
            Some(step) => self.expression(step),
            None => self.unlisted(Literal::Small(1)),
        };
        self.push(step);
        self.declare_state(3);
        let prep = self.open_loop(Op::ForPrep { state, exit: UNKNOWN }, &numeric.block, start);
        let breaks = self.loop_body(std::slice::from_ref(&numeric.name), &numeric.block);
        self.emit_at(Op::ForLoop { state, body: Target(prep.0 + 1) }, start);
        self.retarget(prep, self.pc());
        self.cursor = end;
        self.leave_with(level, breaks);
    }

    pub(super) fn generic_for(&mut self, generic: &GenericFor<'a>, end: u32) {
        let level = self.frame.level;
        let at = generic.values.first().map_or(self.cursor, |first| first.span.start);
        let state = self.push_adjusted(generic.values, if self.is_lua() { 4 } else { 3 });
        self.declare_iterator_state();
        self.frame.cover(state, 5 + 4);
        let prep = self.open_loop(Op::IterPrep { state, call: UNKNOWN }, &generic.block, at);
        let breaks = self.loop_body(generic.names, &generic.block);
        self.retarget(prep, self.pc());
        self.emit_at(Op::IterCall { state, vars: generic.names.len() as u16 }, at);
        self.emit_at(Op::IterLoop { state, body: Target(prep.0 + 1) }, at);
        self.cursor = end;
        self.leave_with(level, breaks);
    }

    fn declare_state(&mut self, count: usize) {
        for _ in 0..count {
            self.declare(Role::State);
        }
    }

    fn declare_iterator_state(&mut self) {
        self.declare_state(4);
        let level = &mut self.frame.level;
        level.duties.report = level.count;
        if self.chunk.dialect.is_lua() {
            level.duties.close = level.count;
        }
        self.declare(Role::Internal);
    }

    /// Emits the instruction that starts a `for` loop, on the line of its `do`, and gives its place.
    fn open_loop(&mut self, prep: Op, block: &Block<'a>, at: u32) -> Target {
        let place = self.pc();
        self.cursor = block.span.start.saturating_sub(1);
        self.emit_near(prep, at);
        self.label();
        place
    }

    /// Compiles one iteration, with `continue` leading to its end, and gives the `break`s.
    fn loop_body(&mut self, names: &[Name], block: &Block<'a>) -> Exits {
        let level = self.frame.level;
        self.declare_arrivals(names.iter());
        self.loops.push(Loop::default());
        self.statements(block, |_| {});
        let Loop { breaks, continues } = self.loops.pop().unwrap_or_default();
        self.leave_with(level, continues);
        breaks
    }
}
