//! `enum`, which compiles as the tables and functions that it stands for.

use neyuki_syntax::ast::{Enum, Variant, Word};

use super::table::RecordKeys;
use super::value::Value;
use super::{Generator, last};
use crate::bytecode::{Const, Count, Op, Reg, Role, Src};

/// The field in which a variant names its enum.
pub(super) const ENUM_KEY: &str = "__enum";
/// The field in which a variant names itself.
pub(super) const VARIANT_KEY: &str = "__variant";

impl<'a> Generator<'a, '_> {
    pub(super) fn enumeration(&mut self, enumeration: &Enum<'a>) {
        let name = Word { symbol: enumeration.name.symbol, span: enumeration.name.span };
        let first = self.top();
        let mut keys = Vec::with_capacity(enumeration.variants.len());
        for variant in enumeration.variants {
            keys.push(self.word(variant.name));
            self.cursor = variant.name.span.start;
            let mark = self.top();
            let value = match variant.fields {
                [] => self.variant_table(name, variant, mark),
                _ => self.variant_constructor(name, variant),
            };
            self.free_from(mark);
            self.push(value);
        }
        let table = self.record_of(first, &keys);
        self.free_from(first);
        self.push(table);
        self.initialize(&enumeration.name, Value::Register(first));
    }

    fn variant_constructor(&mut self, name: Word, variant: &Variant<'a>) -> Value {
        let at = variant.name.span.start;
        let line = self.line(at);
        let full_name = [self.text(name.symbol), self.text(variant.name.symbol)].join(".");
        let mut inner = Generator::new(self.chunk, self.shared, None, line, self.depth + 1);
        inner.cursor = at;
        for field in variant.fields {
            let name = inner.shared_text(field.symbol);
            inner.declare(Role::Variable { name, cell_from: None });
        }
        let params = inner.next_local().0;
        let table = inner.variant_table(name, variant, Reg(0));
        let table = inner.register(table);
        inner.emit(Op::InitList { table, first: Reg(0), count: Count::Fixed(params), index: 1 });
        inner.emit(Op::ReturnOne { src: Src::Reg(table) });
        let last_line = inner.line(variant.fields.last().map_or(at, |field| last(field.span)));
        let (function, _) = inner.finish(Some(full_name.into()), params, false, last_line);
        self.add_child(function, at)
    }

    /// The table of a variant, whose fields are in the registers from `first` up to the top.
    fn variant_table(&mut self, name: Word, variant: &Variant<'a>, first: Reg) -> Value {
        let mut keys: Vec<_> = variant.fields.iter().map(|field| self.word(*field)).collect();
        for (key, tag) in [(ENUM_KEY, name), (VARIANT_KEY, variant.name)] {
            // A field of the same name is overwritten, which one `NewRecord` must not be asked to do.
            let twin = variant.fields.iter().position(|field| self.text(field.symbol) == key);
            keys.push(twin.map_or_else(|| self.pool.unlisted(key), |index| keys[index]));
            let tag = self.word(tag);
            self.push(Value::Constant(tag));
        }
        self.record_of(first, &keys)
    }

    /// A table that maps `keys` to the registers from `first` up to the top.
    fn record_of(&mut self, first: Reg, keys: &[Const]) -> Value {
        let (leading, top) = (RecordKeys::leading(keys.iter().copied()), self.top());
        let record = self.new_record(first, &leading);
        let count = leading.as_slice().len();
        if count == keys.len() {
            return record;
        }
        let table = self.push(record);
        for (&key, src) in keys.iter().zip(first.0..top.0).skip(count) {
            self.emit(Op::InitIndex { table, key: Src::Const(key), src: Src::Reg(Reg(src)) });
        }
        Value::Register(table)
    }
}
