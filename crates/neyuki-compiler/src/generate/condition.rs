//! Expressions compiled as jumps: conditions, and the operators that may skip an operand.

use neyuki_syntax::ast::{BinaryOperator, Chain, Expr, ExprKind, Link, UnaryOperator};

use super::jump::{Jumps, UNKNOWN};
use super::operator::{is_comparison, relation};
use super::place::Place;
use super::value::Value;
use super::{Generator, UNDECIDED, last};
use crate::bytecode::{Op, Reg, Test};

/// When to jump on a value, and what to do with the value then.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    /// The truth on which to jump. On the other, control falls through.
    pub when: bool,
    /// Where the value must be after the jump: a variable, or the first free register.
    pub result: Option<Reg>,
    /// The offset at which Lua 5.4 would emit the test.
    pub at: u32,
    /// Whether Lua reads the value where it ends, as it does after `and`, `or` or a bracket.
    pub reads_early: bool,
}

impl Branch {
    pub fn on(when: bool, at: u32) -> Self {
        Self { when, result: None, at, reads_early: false }
    }
}

impl<'a> Generator<'a, '_> {
    /// Compiles a chain of `and`, `or` or `??` into `dst`, which is a variable that is written last
    /// of all, or the first free register.
    pub(super) fn logical(&mut self, chain: &Chain<'a>, dst: Reg) {
        let mut exits = Jumps::NONE;
        let mut operand = &chain.first;
        self.frame.cover(dst, 1);
        for (index, link) in chain.links.iter().enumerate() {
            let when = link.operator == BinaryOperator::Or;
            let branch =
                Branch { when, result: Some(dst), at: link.operator_at, reads_early: index > 0 };
            let jumps = match link.operator {
                BinaryOperator::Coalesce => self.branch_on_value(operand, Test::Nil, branch),
                _ => self.branch(operand, branch),
            };
            exits = self.join(exits, jumps);
            operand = &link.operand;
        }
        self.store_expression(Place::Register(dst), operand);
        self.land(exits);
    }

    pub(super) fn branch(&mut self, expr: &Expr<'a>, branch: Branch) -> Jumps {
        let needs_value = branch.result.is_some();
        match expr.kind {
            ExprKind::Parenthesized(inner) => {
                self.branch(inner, Branch { reads_early: true, ..branch })
            }
            ExprKind::Nil | ExprKind::Boolean(_) => self.branch_on_keyword(expr, branch),
            ExprKind::Unary(UnaryOperator::Not, operand) if !needs_value => {
                self.branch(operand, Branch { when: !branch.when, reads_early: true, ..branch })
            }
            ExprKind::Binary(chain) => match chain.links {
                [Link { operator: BinaryOperator::And | BinaryOperator::Or, .. }, ..] => {
                    self.branch_on_logical(chain, branch)
                }
                [links @ .., link] if is_comparison(link.operator) && !needs_value => {
                    let lhs = self.left_chain(&chain.first, links);
                    self.branch_on_comparison(lhs, link, branch.when)
                }
                _ => self.branch_on_value(expr, Test::Truthy, branch),
            },
            _ => self.branch_on_value(expr, Test::Truthy, branch),
        }
    }

    /// Only `nil`, `true` and `false` have a known truth: a script can replace any other constant.
    fn branch_on_keyword(&mut self, keyword: &Expr<'a>, branch: Branch) -> Jumps {
        self.cursor = branch.at;
        if matches!(keyword.kind, ExprKind::Boolean(true)) != branch.when {
            return Jumps::NONE;
        }
        if let Some(dst) = branch.result {
            self.store_expression(Place::Register(dst), keyword);
        }
        // Lua tests the keyword, so no jump may be threaded past its line.
        self.jump_if(Op::Jump { to: UNKNOWN }, self.cursor)
    }

    fn branch_on_logical(&mut self, chain: &Chain<'a>, branch: Branch) -> Jumps {
        // The truth with which an operand decides the whole chain.
        let decisive = chain.links[0].operator == BinaryOperator::Or;
        let result = branch.result.filter(|_| decisive == branch.when);
        let mut decided = Jumps::NONE;
        let mut operand = &chain.first;
        for (index, link) in chain.links.iter().enumerate() {
            let jumps = self.branch(
                operand,
                Branch { when: decisive, result, at: link.operator_at, reads_early: index > 0 },
            );
            decided = self.join(decided, jumps);
            operand = &link.operand;
        }
        let jumps = self.branch(operand, Branch { reads_early: true, ..branch });
        if decisive == branch.when {
            return self.join(decided, jumps);
        }
        self.land(decided);
        jumps
    }

    fn branch_on_comparison(&mut self, lhs: Value, link: &Link<'a>, when: bool) -> Jumps {
        let Link { operator, operator_at: at, ref operand } = *link;
        let is_equal = operator == BinaryOperator::Equal;
        if matches!(operand.kind, ExprKind::Nil)
            && (is_equal || operator == BinaryOperator::NotEqual)
        {
            let src = self.last_use(lhs);
            self.cursor = last(operand.span);
            return self.jump_if_test(Test::Nil, is_equal == when, src);
        }
        let (lhs, rhs) = self.operand_pair(lhs, at, operand);
        let (comparison, holds, lhs, rhs) = relation(operator, lhs, rhs);
        self.jump_if(
            Op::JumpCompare { comparison, expect: holds == when, lhs, rhs, to: UNKNOWN },
            at,
        )
    }

    fn branch_on_value(&mut self, expr: &Expr<'a>, test: Test, branch: Branch) -> Jumps {
        let value = match self.expression(expr) {
            Value::Loaded(at) if branch.reads_early => Value::Computed(self.near(at)),
            Value::Upvalue(upvalue) if branch.reads_early => {
                self.computed(Op::GetUpvalue { dst: UNDECIDED, upvalue }, self.cursor)
            }
            value => value,
        };
        self.cursor = branch.at;
        match branch.result {
            Some(dst) if dst == self.top() => {
                self.move_to(value, dst);
                self.jump_if_test(test, branch.when, dst)
            }
            Some(dst) if value != Value::Register(dst) => {
                let src = self.last_use(value);
                let skip = self.jump_if_test(test, !branch.when, src);
                self.move_to(Value::Register(src), dst);
                let exit = self.jump();
                self.land(skip);
                exit
            }
            _ => {
                let src = self.last_use(value);
                self.jump_if_test(test, branch.when, src)
            }
        }
    }

    /// Puts `value` in a register that is left free, for the very next instruction to read.
    pub(super) fn last_use(&mut self, value: Value) -> Reg {
        let mark = self.top();
        let register = self.register(value);
        self.free_from(mark);
        register
    }

    pub(super) fn jump_if_test(&mut self, test: Test, expect: bool, src: Reg) -> Jumps {
        self.jump_if(Op::JumpIf { test, expect, src, to: UNKNOWN }, self.cursor)
    }
}
