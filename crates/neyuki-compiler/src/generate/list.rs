//! Lists of expressions.

use neyuki_syntax::ast::Expr;

use super::Generator;
use super::pool::Literal;
use crate::bytecode::{Count, Op, Reg};

/// The longest list that is built in registers. Lists nested as deeply as the parser allows still
/// fit in a frame.
pub(super) const MAX_IN_REGISTERS: usize = 200;

impl<'a> Generator<'a, '_> {
    /// Puts all the values of `exprs` in the next registers, to end a list that starts at `first`.
    /// The instruction that takes the list must be the next one.
    pub(super) fn push_list(&mut self, first: Reg, exprs: &[Expr<'a>], close_at: u32) -> Count {
        if let [leading @ .., last] = exprs {
            if exprs.len() > MAX_IN_REGISTERS {
                return if last.is_multiple() {
                    self.prepend(leading, last, close_at)
                } else {
                    self.spread(exprs)
                };
            }
            for expr in leading {
                self.push_expression(expr);
            }
            if self.push_last(last, close_at) {
                return Count::Open;
            }
        }
        Count::Fixed(self.top().0.saturating_sub(first.0))
    }

    /// Pushes the end of a list that closes at `close_at`, and says whether it is open.
    pub(super) fn push_last(&mut self, expr: &Expr<'a>, close_at: u32) -> bool {
        let value = self.expression(expr);
        if expr.is_multiple() {
            self.push_results(value, Count::Open);
        } else {
            self.cursor = close_at;
            self.push(value);
        }
        expr.is_multiple()
    }

    fn spread(&mut self, exprs: &[Expr<'a>]) -> Count {
        let table = self.push_array(exprs.iter(), exprs.len(), Self::push_expression);
        let length = self.unlisted(Literal::Small(exprs.len() as i64));
        let count = self.push(length);
        self.emit(Op::Spread { dst: table, table, count });
        Count::Open
    }

    fn prepend(&mut self, leading: &[Expr<'a>], open: &Expr<'a>, close_at: u32) -> Count {
        let table = self.push_array(leading.iter(), leading.len(), Self::push_expression);
        self.push_last(open, close_at);
        self.emit_trailing(Op::Prepend { table, count: leading.len() as u32 });
        Count::Open
    }

    /// Puts exactly `count` values in the next registers, and gives the first.
    pub(super) fn push_adjusted(&mut self, exprs: &[Expr<'a>], count: usize) -> Reg {
        let first = self.top();
        let mut missing = count;
        for (index, expr) in exprs.iter().enumerate() {
            if missing == 0 {
                self.discard(expr);
            } else if index + 1 == exprs.len() && expr.is_multiple() {
                let value = self.expression(expr);
                self.push_results(value, Count::Fixed(missing as u16));
                self.reserve_many(std::mem::take(&mut missing));
            } else {
                self.push_expression(expr);
                missing -= 1;
            }
        }
        for _ in 0..missing {
            let nil = self.nil();
            self.push(nil);
        }
        first
    }

    /// Evaluates `expr` and drops its values.
    pub(super) fn discard(&mut self, expr: &Expr<'a>) {
        let mark = self.top();
        let value = self.expression(expr);
        if expr.is_call() {
            self.push_results(value, Count::Fixed(0));
        } else {
            self.push(value);
        }
        self.free_from(mark);
    }
}
