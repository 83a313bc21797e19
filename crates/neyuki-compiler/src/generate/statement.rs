//! Blocks, and statements by kind.

use neyuki_syntax::ast::{Block, Expr, If, Statement, StatementKind};

use super::condition::Branch;
use super::frame::Level;
use super::jump::Jumps;
use super::value::Value;
use super::{Generator, last};
use crate::bytecode::{Count, Op, Reg};

/// More than most statements take, so that the code of a long block is not moved as it grows.
const INSTRUCTIONS_PER_STATEMENT: usize = 4;

impl<'a> Generator<'a, '_> {
    pub(super) fn block(&mut self, block: &Block<'a>) {
        let level = self.frame.level;
        self.statements(block, |_| {});
        self.leave(level);
    }

    /// Compiles a block and leaves its variables in scope. `after_each` follows each statement.
    pub(super) fn statements(&mut self, block: &Block<'a>, mut after_each: impl FnMut(&mut Self)) {
        let (level, was_unreachable) = (self.frame.level, self.shared.is_unreachable);
        self.cursor = block.span.start.saturating_sub(1);
        self.expect_instructions(INSTRUCTIONS_PER_STATEMENT * block.statements.len());
        for statement in block.statements {
            self.declare_forward(statement);
            self.cursor = statement.span.start;
            self.statement(statement, level);
            self.free_temporaries();
            self.cursor = last(statement.span);
            after_each(self);
        }
        self.shared.is_unreachable = was_unreachable;
    }

    /// `block_level` is the level at the start of the statement's block.
    fn statement(&mut self, statement: &Statement<'a>, block_level: Level) {
        use StatementKind as Kind;
        let (start, end) = (statement.span.start, last(statement.span));
        match statement.kind {
            Kind::Local(declaration) => self.local(declaration),
            Kind::Global(declaration) => self.global(declaration),
            Kind::Function(function) => self.function_statement(function),
            Kind::Assign(assignment) => self.assignment(assignment, end),
            Kind::Update(update) => self.update(update),
            Kind::Expression(expr) => self.discard(expr),
            Kind::Do(block) => self.block(block),
            Kind::If(choice) => self.if_statement(choice),
            Kind::While(conditional) => self.while_loop(conditional, end),
            Kind::Repeat(conditional) => self.repeat_loop(conditional),
            Kind::NumericFor(numeric) => self.numeric_for(numeric, start, end),
            Kind::GenericFor(generic) => self.generic_for(generic, end),
            Kind::Enum(enumeration) => self.enumeration(enumeration),
            Kind::Match(choice) => self.match_statement(choice),
            Kind::Return(values) => self.return_statement(values, end),
            Kind::Break | Kind::Continue | Kind::Goto(_) => self.exit_statement(statement),
            Kind::Label(label) => self.define_label(label, block_level),
        }
        if matches!(statement.kind, Kind::Return(_) | Kind::Break | Kind::Continue) {
            self.shared.is_unreachable |= !self.is_lua();
        }
    }

    fn if_statement(&mut self, choice: &If<'a>) {
        let mut done = Jumps::NONE;
        for (index, branch) in choice.branches.iter().enumerate() {
            let then_at = branch.block.span.start.saturating_sub(1);
            if let [only] = branch.block.statements
                && self.can_fuse_exit(only, &branch.block)
            {
                let taken = self.branch(&branch.condition, Branch::on(true, then_at));
                self.add_exit(only, taken);
                self.cursor = branch.block.span.end;
                continue;
            }
            let skip = self.branch(&branch.condition, Branch::on(false, then_at));
            self.block(&branch.block);
            if index + 1 < choice.branches.len() || choice.otherwise.is_some() {
                let jumps = self.jump();
                done = self.join(done, jumps);
            }
            self.land(skip);
            self.cursor = branch.block.span.end;
        }
        if let Some(block) = &choice.otherwise {
            self.block(block);
        }
        self.land(done);
    }

    /// Returns `values`, which end at the offset `end`.
    pub(super) fn return_statement(&mut self, values: &[Expr<'a>], end: u32) {
        let must_close = self.frame.level.duties.close > 0;
        let op = match values {
            [] if self.is_lua() => Op::Return { first: Reg(0), count: Count::Fixed(0) },
            [] => self.return_one(None),
            [call] if call.is_call() && !must_close => self.tail_call(call),
            [only] if !only.is_multiple() => self.return_one(Some(only)),
            _ => {
                let first = self.top();
                Op::Return { first, count: self.push_list(first, values, end) }
            }
        };
        if must_close {
            self.emit(Op::Close { from: Reg(0) });
        }
        self.emit(op);
    }

    fn return_one(&mut self, expr: Option<&Expr<'a>>) -> Op {
        let value = match expr {
            Some(expr) => self.expression(expr),
            None => self.nil(),
        };
        Op::ReturnOne { src: self.source(value) }
    }

    fn tail_call(&mut self, call: &Expr<'a>) -> Op {
        let (Value::Computed(at), Op::Call { func, args, .. }) =
            (self.expression(call), self.pending)
        else {
            unreachable!("a call compiles to a call");
        };
        self.emit_at(Op::TailCall { func, args }, at);
        // Lua leaves from the call's own line, whatever it calls.
        self.cursor = at;
        Op::Return { first: func, count: Count::Open }
    }
}
