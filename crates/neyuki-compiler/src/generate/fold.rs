//! Arithmetic on number literals alone. Nothing else is folded, since scripts can replace constants.

use neyuki_number::Rules;
use neyuki_syntax::ast::{BinaryOperator, Chain, Expr, ExprKind, Link, UnaryOperator};

use super::Generator;
use super::expression::operands;
use super::operator::arithmetic;
use super::value::Value;
use crate::bytecode::{BinaryOp, Number, UnaryOp};

impl Generator<'_, '_> {
    /// `expr` as a constant, if all of it folds.
    pub(super) fn folded(&mut self, expr: &Expr<'_>) -> Option<Value> {
        let number = self.fold(expr)?;
        Some(self.number(number, expr))
    }

    /// The constant for `number`, which was folded from `first` on.
    pub(super) fn number(&mut self, number: Number, first: &Expr<'_>) -> Value {
        Value::Constant(self.pool.listed_number(number, first.span.start))
    }

    /// Folds the longest run at the start of a chain that groups to the left, and gives the rest.
    pub(super) fn fold_prefix<'l, 'a>(
        &self,
        first: &Expr<'_>,
        mut links: &'l [Link<'a>],
    ) -> Option<(Number, &'l [Link<'a>])> {
        let mut number = self.fold(first)?;
        while let [link, rest @ ..] = links
            && let Some(op) = arithmetic(link.operator).filter(|op| !op.is_bitwise())
            && let Some(result) = self.fold(&link.operand).and_then(|b| self.apply(op, &number, &b))
        {
            (number, links) = (result, rest);
        }
        Some((number, links))
    }

    /// Folds the longest run at the end of a chain of `^`, and says how many operands precede it.
    pub(super) fn fold_suffix(&self, chain: &Chain<'_>) -> Option<(Number, usize)> {
        let mut bases = operands(chain).rev();
        let mut number = self.fold(bases.next()?)?;
        let mut unfolded = chain.links.len();
        while let Some(base) = bases.next().and_then(|base| self.fold(base))
            && let Some(power) = self.apply(BinaryOp::Pow, &base, &number)
        {
            (number, unfolded) = (power, unfolded - 1);
        }
        Some((number, unfolded))
    }

    pub(super) fn fold(&self, expr: &Expr<'_>) -> Option<Number> {
        match expr.kind {
            ExprKind::Number => {
                neyuki_number::parse_literal(self.chunk.text(expr.span), self.chunk.dialect)
            }
            ExprKind::Parenthesized(inner) => self.fold(inner),
            ExprKind::Unary(UnaryOperator::Negate, operand) => {
                neyuki_number::unary(UnaryOp::Neg, &self.fold(operand)?, self.rules()).ok()
            }
            ExprKind::Binary(chain) if chain.links[0].operator == BinaryOperator::Power => {
                self.fold_suffix(chain).and_then(|(number, rest)| (rest == 0).then_some(number))
            }
            ExprKind::Binary(chain) => {
                let (number, rest) = self.fold_prefix(&chain.first, chain.links)?;
                rest.is_empty().then_some(number)
            }
            _ => None,
        }
    }

    fn apply(&self, op: BinaryOp, lhs: &Number, rhs: &Number) -> Option<Number> {
        let op = if self.adds_zero(op, rhs) { BinaryOp::Add } else { op };
        neyuki_number::binary(op, lhs, rhs, self.rules()).ok()
    }

    /// Whether Lua 5.4 adds the constant `rhs` in place of subtracting it, to the effect that
    /// `-0.0 - 0` is `0.0`.
    pub(super) fn adds_zero(&self, op: BinaryOp, rhs: &Number) -> bool {
        op == BinaryOp::Sub && self.is_lua() && *rhs == Number::Int(0)
    }

    fn rules(&self) -> Rules {
        Rules::new(self.chunk.dialect)
    }
}

/// A cheap test that rules out the commonest operands.
#[inline]
pub(super) fn may_fold(expr: &Expr<'_>) -> bool {
    !matches!(expr.kind, ExprKind::Name(_) | ExprKind::Suffixed(_))
}
