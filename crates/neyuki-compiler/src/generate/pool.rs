//! A function's constants and lists of keys.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use neyuki_number::BigInt;

use crate::bytecode::{Const, Constant, KeyList, Number};

#[derive(Default)]
pub(super) struct Pool<'a> {
    /// Each constant and whether the source spells it, with the offset where it first does.
    constants: IndexMap<(Literal<'a>, bool), u32, RandomState>,
    key_lists: IndexSet<Box<[Const]>, RandomState>,
}

/// A constant in a form that is equal only to itself: `1` is not `1.0`, nor `0.0` `-0.0`.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Literal<'a> {
    Nil,
    Bool(bool),
    Small(i64),
    Wide(Box<i128>),
    Big(BigInt),
    Float(u64),
    String(&'a [u8]),
}

impl<'a> Pool<'a> {
    /// The entry for a constant that the source spells at the offset `at`.
    pub fn listed(&mut self, literal: impl Into<Literal<'a>>, at: u32) -> Const {
        let entry = self.constants.entry((literal.into(), true));
        let index = Const(entry.index() as u32);
        let first = entry.or_insert(at);
        *first = at.min(*first);
        index
    }

    /// The entry for a constant that scripts can neither see nor replace.
    pub fn unlisted(&mut self, literal: impl Into<Literal<'a>>) -> Const {
        Const(self.constants.insert_full((literal.into(), false), 0).0 as u32)
    }

    pub fn key_list(&mut self, keys: &[Const]) -> KeyList {
        let known = self.key_lists.get_index_of(keys);
        KeyList(known.unwrap_or_else(|| self.key_lists.insert_full(keys.into()).0) as u32)
    }

    /// The listed entries, in source order.
    pub fn listing(&self) -> Box<[Const]> {
        let indices = (0..).zip(self.constants.keys());
        let mut listed: Vec<_> = indices.filter(|(_, key)| key.1).map(|it| Const(it.0)).collect();
        listed.sort_by_key(|index| self.constants[index.0 as usize]);
        listed.into()
    }

    pub fn take_constants(&mut self) -> Box<[Constant]> {
        self.constants.drain(..).map(|((literal, _), _)| literal.into()).collect()
    }

    pub fn take_key_lists(&mut self) -> Box<[Box<[Const]>]> {
        self.key_lists.drain(..).collect()
    }
}

impl<'a> From<&'a str> for Literal<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text.as_bytes())
    }
}

impl From<Number> for Literal<'_> {
    fn from(number: Number) -> Self {
        match number {
            Number::Int(wide) => {
                i64::try_from(wide).map_or_else(|_| Self::Wide(wide.into()), Self::Small)
            }
            Number::Big(big) => Self::Big(big),
            Number::Float(float) => Self::Float(float.to_bits()),
        }
    }
}

impl From<Literal<'_>> for Constant {
    fn from(literal: Literal<'_>) -> Self {
        match literal {
            Literal::Nil => Self::Nil,
            Literal::Bool(value) => Self::Bool(value),
            Literal::Small(integer) => Self::Number(integer.into()),
            Literal::Wide(integer) => Self::Number(Number::Int(*integer)),
            Literal::Big(big) => Self::Number(Number::Big(big)),
            Literal::Float(bits) => Self::Number(Number::Float(f64::from_bits(bits))),
            Literal::String(bytes) => Self::String(bytes.into()),
        }
    }
}
