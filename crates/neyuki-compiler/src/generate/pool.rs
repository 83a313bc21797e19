//! A function's constants and lists of keys.
//!
//! Most constants are words of the chunk, such as the names of fields. Those need no hashing: a
//! table indexed by symbol says where the innermost function that uses one has put it.

use std::mem;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use neyuki_number::BigInt;
use neyuki_syntax::Symbol;

use super::Generator;
use super::buffers::take_exact;
use crate::bytecode::{Const, Constant, KeyList, Number};

#[derive(Default)]
pub(super) struct Pool<'a> {
    constants: Vec<Constant>,
    /// For each constant, the offset where the source first spells it, or [`UNLISTED`].
    first_uses: Vec<u32>,
    /// The listed integers and floats by their bits. Data files are full of them.
    numbers: [HashMap<u64, Const>; 2],
    /// Nil, false and true.
    keywords: [Option<Const>; 3],
    /// The constants that are none of those and no listed words, by whether they are listed.
    others: HashMap<(Literal<'a>, bool), Const>,
    /// The words in the pool, each with its place in an enclosing function's.
    words: Vec<(Symbol, WordPlace)>,
    key_lists: IndexSet<Box<[Const]>, RandomState>,
}

const UNLISTED: u32 = u32::MAX;

/// What all the functions of a chunk share about one word.
#[derive(Clone, Default)]
pub(super) struct SharedWord {
    text: Option<Arc<str>>,
    place: WordPlace,
}

/// The entry for a word in the pool of the unfinished function at `depth`, which counts from 1.
#[derive(Clone, Copy, Default)]
struct WordPlace {
    depth: u32,
    index: u32,
}

/// A constant in a form that is equal only to itself: `1` is not `1.0`, nor `0.0` `-0.0`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Literal<'a> {
    Nil,
    Bool(bool),
    Small(i64),
    Wide(Box<i128>),
    Big(BigInt),
    Float(u64),
    String(&'a [u8]),
}

impl<'a> Generator<'a, '_> {
    /// The text of `symbol`, of which there is one copy.
    pub(super) fn shared_text(&mut self, symbol: Symbol) -> Arc<str> {
        let (names, text) = (&self.chunk.names, &mut self.shared.words[symbol.index()].text);
        text.get_or_insert_with(|| names.text(symbol).into()).clone()
    }

    /// The entry for a word that the source spells at the offset `at`.
    #[inline]
    pub(super) fn listed_word(&mut self, symbol: Symbol, at: u32) -> Const {
        match self.shared.words[symbol.index()].place {
            WordPlace { depth, index } if depth == self.depth => {
                self.pool.note_use(Const(index), at)
            }
            _ => self.add_word(symbol, at),
        }
    }

    fn add_word(&mut self, symbol: Symbol, at: u32) -> Const {
        let text = self.shared_text(symbol);
        let entry = add(
            &mut self.pool.constants,
            &mut self.pool.first_uses,
            Constant::String(text.into()),
            at,
        );
        let place = WordPlace { depth: self.depth, index: entry.0 };
        self.pool
            .words
            .push((symbol, mem::replace(&mut self.shared.words[symbol.index()].place, place)));
        entry
    }

    /// The entry for a string that the source spells at the offset `at`.
    pub(super) fn listed_string(&mut self, bytes: &'a [u8], at: u32) -> Const {
        match self.chunk.names.find_bytes(bytes) {
            Some(symbol) => self.listed_word(symbol, at),
            None => self.pool.other(Literal::String(bytes), at),
        }
    }

    /// Empties the pool, and gives its constants and the listed ones in source order.
    pub(super) fn take_constants(&mut self) -> (Box<[Constant]>, Box<[Const]>) {
        let Pool { constants, first_uses, numbers, keywords, others, words, .. } = &mut *self.pool;
        for (symbol, outer) in words.drain(..) {
            self.shared.words[symbol.index()].place = outer;
        }
        let mut listed =
            Vec::with_capacity(first_uses.iter().filter(|at| **at != UNLISTED).count());
        listed.extend(
            (0..first_uses.len() as u32)
                .filter(|it| first_uses[*it as usize] != UNLISTED)
                .map(Const),
        );
        listed.sort_unstable_by_key(|entry| (first_uses[entry.0 as usize], entry.0));
        first_uses.clear();
        numbers.iter_mut().for_each(HashMap::clear);
        *keywords = [None; 3];
        others.clear();
        (take_exact(constants), listed.into())
    }
}

impl<'a> Pool<'a> {
    /// An empty pool without what it could borrow from a source.
    pub fn detached(self) -> Pool<'static> {
        let Self { constants, first_uses, numbers, words, key_lists, .. } = self;
        Pool { constants, first_uses, numbers, words, key_lists, ..Pool::default() }
    }

    /// The entry for a number that the source spells at the offset `at`.
    pub fn listed_number(&mut self, number: Number, at: u32) -> Const {
        match number {
            Number::Int(wide) if let Ok(small) = i64::try_from(wide) => {
                self.listed_integer(small, at)
            }
            Number::Float(float) => self.listed_bits(1, float.to_bits(), at, || number),
            _ => self.other(number.into(), at),
        }
    }

    /// As [`listed_number`](Self::listed_number), for the usual one.
    pub fn listed_integer(&mut self, integer: i64, at: u32) -> Const {
        self.listed_bits(0, integer as u64, at, || integer.into())
    }

    #[inline(always)]
    fn listed_bits(
        &mut self,
        kind: usize,
        bits: u64,
        at: u32,
        number: impl FnOnce() -> Number,
    ) -> Const {
        let new = || add(&mut self.constants, &mut self.first_uses, Constant::Number(number()), at);
        let entry = *self.numbers[kind].entry(bits).or_insert_with(new);
        self.note_use(entry, at)
    }

    /// The entry for a constant that scripts can neither see nor replace.
    pub fn unlisted(&mut self, literal: impl Into<Literal<'a>>) -> Const {
        let literal = literal.into();
        let known = match literal {
            Literal::Nil => &mut self.keywords[0],
            Literal::Bool(flag) => &mut self.keywords[1 + usize::from(flag)],
            _ => return self.other(literal, UNLISTED),
        };
        *known.get_or_insert_with(|| {
            add(&mut self.constants, &mut self.first_uses, literal.into(), UNLISTED)
        })
    }

    fn other(&mut self, literal: Literal<'a>, at: u32) -> Const {
        let new = |(literal, _): &(Literal, bool)| {
            add(&mut self.constants, &mut self.first_uses, literal.clone().into(), at)
        };
        let entry = *self.others.entry((literal, at != UNLISTED)).or_insert_with_key(new);
        self.note_use(entry, at)
    }

    #[inline]
    fn note_use(&mut self, entry: Const, at: u32) -> Const {
        let first = &mut self.first_uses[entry.0 as usize];
        *first = at.min(*first);
        entry
    }

    pub fn key_list(&mut self, keys: &[Const]) -> KeyList {
        let known = self.key_lists.get_index_of(keys);
        KeyList(known.unwrap_or_else(|| self.key_lists.insert_full(keys.into()).0) as u32)
    }

    pub fn take_key_lists(&mut self) -> Box<[Box<[Const]>]> {
        if self.key_lists.is_empty() {
            return Box::default();
        }
        let mut lists = Vec::with_capacity(self.key_lists.len());
        lists.extend(self.key_lists.drain(..));
        lists.into()
    }
}

#[inline]
fn add(
    constants: &mut Vec<Constant>,
    first_uses: &mut Vec<u32>,
    constant: Constant,
    at: u32,
) -> Const {
    constants.push(constant);
    first_uses.push(at);
    Const(first_uses.len() as u32 - 1)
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
