//! Expressions, by kind.

use neyuki_number::parse_short_integer;
use neyuki_syntax::ast::{BinaryOperator, Chain, Expr, ExprKind};

use super::place::Place;
use super::pool::Literal;
use super::value::Value;
use super::{Generator, UNDECIDED, last};
use crate::bytecode::{Const, Count, Op, Reg};

impl<'a> Generator<'a, '_> {
    /// Compiles `expr` to one value, takes no register, and leaves the cursor at its end.
    pub(super) fn expression(&mut self, expr: &Expr<'a>) -> Value {
        match &expr.kind {
            ExprKind::Name(mention) => self.read(&mention.at(expr.span)),
            ExprKind::String(_) | ExprKind::Number => Value::Constant(self.literal(expr)),
            _ => self.compound(expr),
        }
    }

    #[inline(never)]
    fn literal(&mut self, expr: &Expr<'a>) -> Const {
        self.cursor = last(expr.span);
        if let ExprKind::String(bytes) = expr.kind {
            self.listed_string(bytes, expr.span.start)
        } else if let Some(integer) = parse_short_integer(self.chunk.text(expr.span)) {
            self.pool.listed_integer(integer, expr.span.start)
        } else if let Some(number) = self.fold(expr) {
            self.pool.listed_number(number, expr.span.start)
        } else {
            self.pool.unlisted(Literal::Nil)
        }
    }

    #[inline(never)]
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
                self.computed(Op::Vararg { dst: UNDECIDED, count: Count::Fixed(1) }, self.cursor)
            }
            _ => self.nil(),
        };
        self.free_from(mark);
        self.cursor = last(expr.span);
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
