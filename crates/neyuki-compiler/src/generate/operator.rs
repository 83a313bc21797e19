//! Arithmetic, bitwise and comparison operators.

use neyuki_syntax::ast::{BinaryOperator, Chain, Expr, Link, UnaryOperator};

use super::call::{count_before_last_call, has_call};
use super::expression::operands;
use super::fold::may_fold;
use super::jump::UNKNOWN;
use super::pool::Literal;
use super::value::Value;
use super::{Generator, UNDECIDED, last};
use crate::bytecode::{BinaryOp, Comparison, Op, Reg, Src, UnaryOp};

impl<'a> Generator<'a, '_> {
    pub(super) fn unary(
        &mut self,
        whole: &Expr<'a>,
        operator: UnaryOperator,
        operand: &Expr<'a>,
    ) -> Value {
        if let Some(number) = self.folded(whole) {
            return number;
        }
        let at = whole.span.start;
        self.cursor = at;
        let value = self.expression(operand);
        let (dst, src) = (UNDECIDED, self.register(value));
        let op = match operator {
            UnaryOperator::Not => return self.computed(Op::Not { dst, src }, self.cursor),
            UnaryOperator::Length => Op::Length { dst, src },
            UnaryOperator::Negate => Op::Unary { op: UnaryOp::Neg, dst, src },
            UnaryOperator::BitNot => Op::Unary { op: UnaryOp::BitNot, dst, src },
        };
        self.computed(op, at)
    }

    /// Compiles operators that group to the left.
    pub(super) fn left_chain(&mut self, first: &Expr<'a>, links: &[Link<'a>]) -> Value {
        let (mut value, links) = self.start_chain(first, links);
        for link in links {
            let (lhs, rhs) = self.operand_pair(value, link.operator_at, &link.operand);
            value = match rhs {
                Src::Const(_) if self.subtracts_zero(link) => self.minus_zero(link, lhs, rhs),
                _ => self.operation(link.operator, link.operator_at, lhs, rhs),
            };
        }
        value
    }

    fn subtracts_zero(&self, link: &Link<'a>) -> bool {
        link.operator == BinaryOperator::Subtract
            && self.fold(&link.operand).is_some_and(|rhs| self.adds_zero(BinaryOp::Sub, &rhs))
    }

    /// A subtraction, for the sake of `__sub` and `setconstant`, and then the sign that
    /// [`adds_zero`](Self::adds_zero) calls for if both `lhs` and the result are zero.
    #[cold]
    fn minus_zero(&mut self, link: &Link<'a>, lhs: Src, rhs: Src) -> Value {
        let (at, first) = (link.operator_at, self.top());
        self.frame.cover(first, 2);
        let (dst, zero) = (Reg(first.0 + 1), Src::Const(self.pool.unlisted(Literal::Small(0))));
        self.emit_at(Op::Binary { op: BinaryOp::Sub, dst, lhs, rhs }, at);
        let cursor = std::mem::replace(&mut self.cursor, at);
        let [operand, result] = [lhs, Src::Reg(dst)].map(|lhs| {
            let comparison = Comparison::Equal;
            self.jump_if(
                Op::JumpCompare { comparison, expect: false, lhs, rhs: zero, to: UNKNOWN },
                at,
            )
        });
        self.emit(Op::Binary { op: BinaryOp::Add, dst, lhs: Src::Reg(dst), rhs: zero });
        self.land(operand);
        self.land(result);
        self.cursor = cursor;
        self.computed(Op::Move { dst: UNDECIDED, src: Src::Reg(dst) }, at)
    }

    fn start_chain<'l>(
        &mut self,
        first: &Expr<'a>,
        links: &'l [Link<'a>],
    ) -> (Value, &'l [Link<'a>]) {
        if may_fold(first)
            && let Some((number, rest)) = self.fold_prefix(first, links)
        {
            return (self.number(number, first), rest);
        }
        (self.expression(first), links)
    }

    /// Compiles the right operand of the operator at `at`. Both operands are left in free registers.
    #[inline]
    pub(super) fn operand_pair(&mut self, lhs: Value, at: u32, operand: &Expr<'a>) -> (Src, Src) {
        let mark = self.top();
        self.cursor = at;
        let lhs = self.hold(lhs, || has_call(operand));
        let rhs = self.expression(operand);
        let rhs = self.source(rhs);
        let lhs = self.source(lhs);
        self.free_from(mark);
        (lhs, rhs)
    }

    pub(super) fn operation(
        &mut self,
        operator: BinaryOperator,
        at: u32,
        lhs: Src,
        rhs: Src,
    ) -> Value {
        let dst = UNDECIDED;
        if let Some(op) = arithmetic(operator) {
            return self.computed(Op::Binary { op, dst, lhs, rhs }, at);
        }
        let (comparison, expect, lhs, rhs) = relation(operator, lhs, rhs);
        self.loaded(Op::Compare { comparison, expect, dst, lhs, rhs }, at)
    }

    /// Compiles a chain of `^`, which groups to the right.
    pub(super) fn powers(&mut self, chain: &Chain<'a>) -> Value {
        let folded = self.fold_suffix(chain);
        let base_count = folded.as_ref().map_or(chain.links.len(), |(_, unfolded)| *unfolded);
        let before_call = count_before_last_call(operands(chain));
        let mut bases = Vec::with_capacity(base_count);
        for (base, link) in operands(chain).zip(&chain.links[..base_count]) {
            let (mark, value) = (self.top(), self.expression(base));
            self.cursor = link.operator_at;
            bases.push((mark, self.hold(value, || bases.len() < before_call), link.operator_at));
        }
        let exponent = operands(chain).nth(base_count).unwrap_or(&chain.first);
        let mut value = match folded {
            Some((number, _)) => self.number(number, exponent),
            None => self.expression(exponent),
        };
        self.cursor = last(exponent.span);
        for (mark, base, at) in bases.into_iter().rev() {
            let rhs = self.source(value);
            let lhs = self.source(base);
            self.free_from(mark);
            value = self.operation(BinaryOperator::Power, at, lhs, rhs);
        }
        value
    }
}

/// The instruction's operator for an arithmetic or bitwise one of the source.
pub(super) fn arithmetic(operator: BinaryOperator) -> Option<BinaryOp> {
    Some(match operator {
        BinaryOperator::Add => BinaryOp::Add,
        BinaryOperator::Subtract => BinaryOp::Sub,
        BinaryOperator::Multiply => BinaryOp::Mul,
        BinaryOperator::Divide => BinaryOp::Div,
        BinaryOperator::FloorDivide => BinaryOp::FloorDiv,
        BinaryOperator::Modulo => BinaryOp::Mod,
        BinaryOperator::Power => BinaryOp::Pow,
        BinaryOperator::BitAnd => BinaryOp::BitAnd,
        BinaryOperator::BitOr => BinaryOp::BitOr,
        BinaryOperator::BitXor => BinaryOp::BitXor,
        BinaryOperator::ShiftLeft => BinaryOp::Shl,
        BinaryOperator::ShiftRight => BinaryOp::Shr,
        BinaryOperator::UnsignedShiftLeft => BinaryOp::LogicalShl,
        BinaryOperator::UnsignedShiftRight => BinaryOp::LogicalShr,
        _ => return None,
    })
}

pub(super) fn is_comparison(operator: BinaryOperator) -> bool {
    use BinaryOperator::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
    matches!(operator, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
}

/// A comparison of the source as a relation, the outcome that makes it true, and its operands.
pub(super) fn relation(operator: BinaryOperator, a: Src, b: Src) -> (Comparison, bool, Src, Src) {
    match operator {
        BinaryOperator::Less => (Comparison::Less, true, a, b),
        BinaryOperator::LessEqual => (Comparison::LessOrEqual, true, a, b),
        BinaryOperator::Greater => (Comparison::Less, true, b, a),
        BinaryOperator::GreaterEqual => (Comparison::LessOrEqual, true, b, a),
        _ => (Comparison::Equal, operator == BinaryOperator::Equal, a, b),
    }
}
