//! The ways out of a scope: its end, `break`, `continue` and `goto`.
//!
//! A forward jump closes what it leaves where it lands, since only there is the level known.

use neyuki_syntax::ast::{Block, Label, Statement, StatementKind};

use super::Generator;
use super::frame::{Duties, Level};
use super::jump::Jumps;
use crate::bytecode::{Op, Reg, Target};

/// Jumps to one place, with the duties of the scopes that they start in.
#[derive(Clone, Copy)]
pub(super) struct Exits {
    pub jumps: Jumps,
    duties: Duties,
}

impl Default for Exits {
    fn default() -> Self {
        Self { jumps: Jumps::NONE, duties: Duties::default() }
    }
}

/// A loop that is being compiled.
#[derive(Default)]
pub(super) struct Loop {
    pub breaks: Exits,
    pub continues: Exits,
}

#[derive(Clone, Copy)]
pub(super) enum LabelState {
    Awaited(Exits),
    /// Its place, and the first register that was free there.
    Defined(Target, Reg),
}

impl Generator<'_, '_> {
    /// Ends the scopes opened since `level`.
    pub(super) fn leave(&mut self, level: Level) {
        self.leave_with(level, Exits::default());
    }

    /// As [`leave`](Self::leave), and makes `exits` lead here.
    pub(super) fn leave_with(&mut self, level: Level, exits: Exits) {
        let duties = self.restore(level).union(exits.duties);
        self.land(exits.jumps);
        if duties.close > level.count {
            self.emit(Op::Close { from: Reg(level.count) });
        } else if duties.report > level.count {
            self.report_line();
        }
    }

    /// Compiles a `break`, `continue` or `goto`.
    pub(super) fn exit_statement(&mut self, statement: &Statement<'_>) {
        if let Some((to, from)) = self.backward_label(statement) {
            if self.frame.level.duties.close > from.0 {
                self.emit(Op::Close { from });
            }
            return self.jump_back(to);
        }
        let jumps = self.jump();
        self.add_exit(statement, jumps);
    }

    /// Whether the condition of `block` can jump straight to where its only `statement` leads. Lua
    /// reports the line of a `goto`, but never that of such a `break`.
    pub(super) fn can_fuse_exit(&mut self, statement: &Statement<'_>, block: &Block<'_>) -> bool {
        match statement.kind {
            StatementKind::Break => true,
            StatementKind::Continue | StatementKind::Goto(_) => {
                self.backward_label(statement).is_none()
                    && self.line(block.span.start) == self.line(block.span.end)
            }
            _ => false,
        }
    }

    /// Makes `jumps` lead to where a `break`, `continue` or forward `goto` does.
    pub(super) fn add_exit(&mut self, statement: &Statement<'_>, jumps: Jumps) {
        if let StatementKind::Goto(label) = statement.kind {
            let exits = self.with_exit(self.gotos_to(label), jumps);
            self.labels.insert(label.id(), LabelState::Awaited(exits));
        } else if let Some(mut innermost) = self.loops.pop() {
            let is_break = matches!(statement.kind, StatementKind::Break);
            let exits = if is_break { &mut innermost.breaks } else { &mut innermost.continues };
            *exits = self.with_exit(*exits, jumps);
            self.loops.push(innermost);
        }
    }

    /// `exits` and `jumps`, which start in the current scope.
    pub(super) fn with_exit(&mut self, exits: Exits, jumps: Jumps) -> Exits {
        let duties = exits.duties.union(self.frame.level.duties);
        Exits { jumps: self.join(exits.jumps, jumps), duties }
    }

    pub(super) fn define_label(&mut self, label: &Label, block_level: Level) {
        let level = if label.ends_block() { block_level } else { self.frame.level };
        self.leave_with(level, self.gotos_to(label));
        let state = LabelState::Defined(self.label(), self.top());
        self.labels.insert(label.id(), state);
    }

    fn gotos_to(&self, label: &Label) -> Exits {
        match self.labels.get(&label.id()) {
            Some(LabelState::Awaited(exits)) => *exits,
            _ => Exits::default(),
        }
    }

    fn backward_label(&self, statement: &Statement<'_>) -> Option<(Target, Reg)> {
        let StatementKind::Goto(label) = statement.kind else { return None };
        match *self.labels.get(&label.id())? {
            LabelState::Defined(to, top) => Some((to, top)),
            LabelState::Awaited(_) => None,
        }
    }
}
