//! Jumps whose targets are not known yet.
//!
//! Jumps are threaded as they are emitted: those that arrive at a `Jump` go straight to where it
//! leads. Lua 5.4 does the same, so the skipped jump's line is not reported by either.

use std::mem;

use neyuki_syntax::Position;

use super::Generator;
use crate::bytecode::{Op, Site, Target};

/// Stands in a jump for a target that is not known yet.
pub(super) const UNKNOWN: Target = Target(u32::MAX);

/// A list of jumps, linked through their targets.
#[derive(Clone, Copy)]
#[must_use]
pub(super) struct Jumps {
    first: Target,
    last: Target,
}

impl Jumps {
    pub const NONE: Self = Self { first: UNKNOWN, last: UNKNOWN };

    #[inline]
    pub fn is_empty(self) -> bool {
        self.first == UNKNOWN
    }
}

impl Generator<'_, '_> {
    /// Emits a conditional jump to [`UNKNOWN`], near the offset `at`.
    pub(super) fn jump_if(&mut self, op: Op, at: u32) -> Jumps {
        let pc = self.pc();
        self.emit_near(op, at);
        Jumps { first: pc, last: pc }
    }

    /// Emits a forward jump, unless control cannot get here.
    pub(super) fn jump(&mut self) -> Jumps {
        let threaded = mem::replace(&mut self.arriving, Jumps::NONE);
        if !self.is_reachable() {
            return threaded;
        }
        let own = self.jump_if(Op::Jump { to: UNKNOWN }, self.cursor);
        self.join(threaded, own)
    }

    /// Emits a jump to an earlier [`label`](Self::label).
    pub(super) fn jump_back(&mut self, to: Target) {
        let mut threaded = mem::replace(&mut self.arriving, Jumps::NONE);
        let shared = self.pc();
        self.emit(Op::Jump { to });
        let line = self.line(self.cursor);
        while let Some(from) = self.pop_jump(&mut threaded) {
            let Site { line: own_line, column, .. } = self.sites[from.0 as usize];
            if from.0 < to.0 || matches!(self.code[from.0 as usize], Op::Jump { .. }) {
                self.retarget(from, to);
            } else if own_line == line {
                self.retarget(from, shared);
            } else {
                // A conditional jump may not lead backward, so it gets a `Jump` on its own line.
                self.retarget(from, self.pc());
                self.emit_with(Op::Jump { to }, Position { line: own_line, column });
            }
        }
    }

    /// The place of the next instruction, for backward jumps.
    pub(super) fn label(&mut self) -> Target {
        self.last_label = self.code.len();
        self.pc()
    }

    /// Makes `jumps` lead to the next instruction.
    pub(super) fn land(&mut self, jumps: Jumps) {
        self.arriving = self.join(self.arriving, jumps);
    }

    pub(super) fn join(&mut self, front: Jumps, back: Jumps) -> Jumps {
        if front.is_empty() {
            back
        } else if back.is_empty() {
            front
        } else {
            self.retarget(front.last, back.first);
            Jumps { first: front.first, last: back.last }
        }
    }

    /// Whether control can get to the next instruction.
    pub(super) fn is_reachable(&self) -> bool {
        self.is_jumped_to() || self.code.last().is_some_and(Op::falls_through)
    }

    /// Whether a jump may lead to the next instruction.
    pub(super) fn is_jumped_to(&self) -> bool {
        !self.arriving.is_empty() || self.last_label == self.code.len()
    }

    /// Fixes the jumps that lead to the instruction about to be emitted.
    #[inline(never)]
    pub(super) fn settle_arrivals(&mut self) {
        let mut arriving = mem::replace(&mut self.arriving, Jumps::NONE);
        while let Some(from) = self.pop_jump(&mut arriving) {
            self.retarget(from, self.pc());
        }
    }

    pub(super) fn retarget(&mut self, from: Target, to: Target) {
        if let Some(target) = self.code[from.0 as usize].jump_target_mut() {
            *target = to;
        }
    }

    #[inline]
    fn pop_jump(&self, jumps: &mut Jumps) -> Option<Target> {
        let from = jumps.first;
        jumps.first = self.code.get(from.0 as usize)?.jump_target()?;
        Some(from)
    }
}
