//! Calls, and the chains of suffixes that they stand in.

use neyuki_syntax::ast::{Expr, ExprKind, Key, MethodCall, Suffix, SuffixKind, Word};

use super::expression::operands;
use super::value::Value;
use super::{Generator, last};
use crate::bytecode::{Count, Op, Reg};

impl<'a> Generator<'a, '_> {
    pub(super) fn suffixed(&mut self, base: &Expr<'a>, suffixes: &[Suffix<'a>]) -> Value {
        let mark = self.top();
        let mut value = self.expression(base);
        for suffix in suffixes {
            value = match suffix.kind {
                SuffixKind::Call(arguments) => {
                    let func = self.push(value);
                    self.reserve_gap();
                    self.call(func, arguments, suffix.span.start, last(suffix.span))
                }
                SuffixKind::Method(call) => {
                    let func = self.push_method(value, call);
                    self.call(func, call.arguments, call.open_at, last(suffix.span))
                }
                SuffixKind::Field(word) => self.read_field(value, word),
                SuffixKind::Index(_) => {
                    let place = self.member(value, suffix, false);
                    self.load(place)
                }
            };
            self.free_from(mark);
        }
        value
    }

    #[inline]
    fn read_field(&mut self, table: Value, word: Word) -> Value {
        let place = self.field(table, word, false);
        self.load(place)
    }

    /// Takes the registers for a method and its receiver.
    fn push_method(&mut self, object: Value, call: &MethodCall<'a>) -> Reg {
        self.cursor = last(call.name.span);
        let (object, name) = (self.last_use(object), self.word(call.name));
        let func = self.reserve();
        self.reserve_gap();
        self.reserve();
        self.emit_at(Op::GetMethod { func, object, name }, call.name.span.start);
        func
    }

    fn call(&mut self, func: Reg, arguments: &[Expr<'a>], open_at: u32, close_at: u32) -> Value {
        self.frame.cover(func, 3);
        self.cursor = open_at;
        let args = self.push_list(Reg(func.0 + 2), arguments, close_at);
        self.computed(Op::Call { func, args, results: Count::Fixed(1) }, open_at)
    }
}

/// Whether evaluating `expr` runs a call expression.
pub(super) fn has_call(expr: &Expr<'_>) -> bool {
    match expr.kind {
        ExprKind::Suffixed(suffixed) => {
            let calls = |suffix: &Suffix<'_>| match suffix.kind {
                SuffixKind::Field(_) => false,
                SuffixKind::Index(key) => has_call(key),
                SuffixKind::Call(_) | SuffixKind::Method(_) => true,
            };
            suffixed.suffixes.iter().any(calls) || has_call(&suffixed.base)
        }
        ExprKind::Binary(chain) => operands(chain).any(has_call),
        ExprKind::Parenthesized(inner) | ExprKind::Unary(_, inner) => has_call(inner),
        ExprKind::Interpolated(pieces) => pieces.iter().any(has_call),
        ExprKind::Table(fields) => fields.iter().any(|field| {
            has_call(&field.value) || matches!(field.key, Key::Computed(key) if has_call(key))
        }),
        _ => false,
    }
}

/// How many of `exprs` have a call in a later one.
pub(super) fn count_before_last_call<'e>(exprs: impl Iterator<Item = &'e Expr<'e>>) -> usize {
    exprs.enumerate().skip(1).filter(|(_, expr)| has_call(expr)).last().map_or(0, |found| found.0)
}
