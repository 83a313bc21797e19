//! `..` and interpolated strings.

use neyuki_syntax::Span;
use neyuki_syntax::ast::{BinaryOperator, Chain, Expr, ExprKind};

use super::expression::operands;
use super::list::MAX_IN_REGISTERS;
use super::pool::Literal;
use super::value::Value;
use super::{Generator, UNDECIDED};
use crate::bytecode::{Op, Reg, Src};

/// How many operands of a long chain one instruction joins. Each batch copies the result so far.
const BATCH: usize = 4096;

impl<'a> Generator<'a, '_> {
    pub(super) fn concatenation(&mut self, chain: &Chain<'a>) -> Value {
        let at = chain.links.last().map_or(self.cursor, |link| link.operator_at);
        let operators = chain.links.iter().map(|link| Some(link.operator_at)).chain([None]);
        let terms = operands(chain).zip(operators);
        self.concat(terms, chain.links.len() + 1, at, |this, (operand, operator_at)| {
            let value = this.expression(operand);
            this.cursor = operator_at.unwrap_or(this.cursor);
            this.push(value)
        })
    }

    /// `head .. tail`, for `..=`.
    pub(super) fn append_to(&mut self, head: Value, tail: &Expr<'a>, at: u32) -> Value {
        let first = self.push(head);
        match tail.kind {
            ExprKind::Binary(chain)
                if chain.links[0].operator == BinaryOperator::Concat
                    && chain.links.len() < MAX_IN_REGISTERS =>
            {
                operands(chain).for_each(|operand| _ = self.push_expression(operand));
            }
            _ => _ = self.push_expression(tail),
        }
        self.join_from(first, at)
    }

    pub(super) fn interpolation(&mut self, pieces: &[Expr<'a>], span: Span) -> Value {
        match pieces {
            [] => Value::Constant(self.listed_string(b"", span.start)),
            [text @ Expr { kind: ExprKind::String(_), .. }] => self.expression(text),
            _ => self.concat(pieces.iter(), pieces.len(), span.start, Self::push_piece),
        }
    }

    fn push_piece(&mut self, piece: &Expr<'a>) -> Reg {
        let mut value = self.expression(piece);
        if !matches!(piece.kind, ExprKind::String(_)) {
            let src = self.last_use(value);
            value = self.loaded(Op::Stringify { dst: UNDECIDED, src }, piece.span.start);
        }
        self.push(value)
    }

    fn concat<T>(
        &mut self,
        terms: impl Iterator<Item = T>,
        count: usize,
        at: u32,
        push_term: impl Fn(&mut Self, T) -> Reg,
    ) -> Value {
        if count > MAX_IN_REGISTERS {
            let table = self.push_array(terms, count, push_term);
            return self.join_items(table, count, at);
        }
        let first = self.top();
        terms.for_each(|term| _ = push_term(self, term));
        self.join_from(first, at)
    }

    /// Joins the registers from `first` on, and frees them.
    fn join_from(&mut self, first: Reg, at: u32) -> Value {
        let count = self.top().0.saturating_sub(first.0);
        self.free_from(first);
        self.computed(Op::Concat { dst: UNDECIDED, first, count }, at)
    }

    /// Joins the `count` items of `table` a batch at a time, from the right as `..` groups.
    fn join_items(&mut self, table: Reg, count: usize, at: u32) -> Value {
        self.cursor = at;
        let result = self.push_item(table, count);
        for start in (1..count).step_by(BATCH).rev() {
            let first = self.top();
            for index in start..count.min(start + BATCH) {
                self.push_item(table, index);
            }
            self.push(Value::Register(result));
            let joined = self.join_from(first, at);
            self.move_to(joined, result);
        }
        self.move_to(Value::Register(result), table);
        Value::Register(table)
    }

    pub(super) fn push_item(&mut self, table: Reg, index: usize) -> Reg {
        let key = Src::Const(self.pool.unlisted(Literal::Small(index as i64)));
        let item = self.loaded(Op::GetIndex { dst: UNDECIDED, table, key }, self.cursor);
        self.push(item)
    }
}
