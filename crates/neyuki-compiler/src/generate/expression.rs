//! Expressions, by kind.

use neyuki_number::parse_short_integer;
use neyuki_syntax::ast::{BinaryOperator, Chain, Expr, ExprKind};

use super::place::Place;
use super::pool::Literal;
use super::value::Value;
use super::{Generator, UNDECIDED, last};
use crate::bytecode::{Count, Op, Reg};

impl<'a> Generator<'a, '_> {
    /// Compiles `expr` to one value, takes no register, and leaves the cursor at its end.
    pub(super) fn expression(&mut self, expr: &Expr<'a>) -> Value {
        let value = match &expr.kind {
            ExprKind::Name(name) => {
                let place = self.name(name);
                self.load(place)
            }
            ExprKind::String(bytes) => Value::Constant(self.listed_string(bytes, expr.span.start)),
            ExprKind::Number(text) if let Some(integer) = parse_short_integer(text) => {
                Value::Constant(self.pool.listed_integer(integer, expr.span.start))
            }
            ExprKind::Number(_) => self.folded(expr).unwrap_or_else(|| self.nil()),
            _ => self.compound(expr),
        };
        self.cursor = last(expr.span);
        value
    }

    /// As [`expression`](Self::expression), but for the cursor.
    fn compound(&mut self, expr: &Expr<'a>) -> Value {
        let mark = self.top();
        let value = match &expr.kind {
            ExprKind::Suffixed(suffixed) => self.suffixed(&suffixed.base, suffixed.suffixes),
            ExprKind::Binary(chain) => self.chain(chain),
            ExprKind::Parenthesized(inner) => self.expression(inner),
            ExprKind::Unary(operator, operand) => self.unary(expr, *operator, operand),
            ExprKind::Table(fields) => self.table(fields, expr.span),
            ExprKind::Function(function) => self.closure(function, None),
            ExprKind::Interpolated(pieces) => self.interpolation(pieces, expr.span),
            ExprKind::Boolean(value) => self.unlisted(Literal::Bool(*value)),
            ExprKind::Varargs => {
                Value::Computed(Op::Vararg { dst: UNDECIDED, count: Count::Fixed(1) }, self.cursor)
            }
            _ => self.nil(),
        };
        self.free_from(mark);
        value
    }

    fn chain(&mut self, chain: &Chain<'a>) -> Value {
        match chain.links[0].operator {
            _ if is_logical(chain) => {
                let dst = self.top();
                self.logical(chain, dst);
                Value::Register(dst)
            }
            BinaryOperator::Concat => self.concatenation(chain),
            BinaryOperator::Power => self.powers(chain),
            _ => self.left_chain(&chain.first, chain.links),
        }
    }

    /// Compiles `expr` into the next register and takes that.
    pub(super) fn push_expression(&mut self, expr: &Expr<'a>) -> Reg {
        let value = self.expression(expr);
        self.push(value)
    }

    pub(super) fn store_expression(&mut self, place: Place, expr: &Expr<'a>) {
        match (place, &expr.kind) {
            (Place::Register(dst), ExprKind::Binary(chain)) if is_logical(chain) => {
                self.logical(chain, dst);
            }
            _ => {
                let value = self.expression(expr);
                self.store(place, value);
            }
        }
    }
}

fn is_logical(chain: &Chain<'_>) -> bool {
    use BinaryOperator::{And, Coalesce, Or};
    matches!(chain.links[0].operator, And | Or | Coalesce)
}

/// The operands of a chain, from the left.
pub(super) fn operands<'c, 'a>(
    chain: &'c Chain<'a>,
) -> impl DoubleEndedIterator<Item = &'c Expr<'a>> + Clone {
    std::iter::once(&chain.first).chain(chain.links.iter().map(|link| &link.operand))
}
