//! Hidden classes: the list of field names that similar tables share.
//!
//! Shapes are never freed, so caches and native code can name them without keeping track. Their
//! number and size are capped instead; past the cap, a table with a new layout is a dictionary.

use std::cell::{Cell, Ref, RefCell};

use foldhash::HashMap;
use neyuki_gc::{Gc, Trace, Tracer};

use super::Order;
use crate::runtime::Metamethod;
use crate::{Cx, Str, Value};

/// Bits 0 to 15 are an index, 16 to 23 the number of keys, and each of the rest is set if a
/// [`Metamethod`] may be among them. A dictionary loses such a bit when it is found to lack the
/// metamethod, and gets them all back with any new key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape(u32);

impl Shape {
    pub const EMPTY: Self = Self(0);
    pub const DICTIONARY: Self = Self(0xFF00_0001);
    /// Stands for the values that are not tables, in inline caches.
    pub const NOT_A_TABLE: Self = Self(2);
    pub const MAX_FIELDS: usize = 64;

    #[inline(always)]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    #[inline(always)]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub const fn field_count(self) -> usize {
        (self.0 >> 16 & 0xFF) as usize
    }

    #[inline(always)]
    pub fn is_dictionary(self) -> bool {
        self.index() == Self::DICTIONARY.index()
    }

    #[inline(always)]
    pub fn without(self, metamethod: Metamethod) -> Self {
        Self(self.0 & !Self::bit_of(metamethod))
    }

    /// False only if a table of this shape certainly lacks `metamethod`.
    #[inline(always)]
    pub fn may_have(self, metamethod: Metamethod) -> bool {
        let bit = Self::bit_of(metamethod);
        bit == 0 || self.0 & bit != 0
    }

    #[inline(always)]
    pub const fn bit_of(metamethod: Metamethod) -> u32 {
        if (metamethod as u32) < 8 { 1 << (24 + metamethod as u32) } else { 0 }
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        (self.0 & 0xFFFF) as usize
    }
}

const MAX_SHAPES: usize = 1 << 16;
const MAX_TOTAL_KEYS: usize = 1 << 19;
pub(crate) const LOOKUPS: usize = 1024;
pub(crate) const SHAPE_STRIDE: usize = 37;
const ABSENT: u32 = u32::MAX;

pub(crate) struct Shapes<'gc> {
    /// Recent answers of `slot_of`. Shapes never change and keep their keys alive, so an answer
    /// holds even for a new string at a dead one's address.
    lookups: Box<[Cell<Lookup>; LOOKUPS]>,
    records: RefCell<Vec<Record<'gc>>>,
    /// For native code: the address of each record's keys, and the address of that list.
    key_lists: (RefCell<Vec<usize>>, Cell<usize>),
    transitions: RefCell<HashMap<(Shape, u64), Shape>>,
    total_keys: Cell<usize>,
    /// The records from here on have not been through a collection.
    first_young: Cell<usize>,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Lookup {
    key: u64,
    shape: u32,
    slot: u32,
}

#[derive(Default)]
struct Record<'gc> {
    keys: Box<[Str<'gc>]>,
    order: Option<Gc<'gc, Order<'gc>>>,
}

impl Default for Shapes<'_> {
    fn default() -> Self {
        Self {
            lookups: Box::new(std::array::from_fn(|_| Cell::default())),
            records: RefCell::new((0..3).map(|_| Record::default()).collect()),
            key_lists: (RefCell::new(vec![0; 3]), Cell::new(0)),
            transitions: RefCell::default(),
            total_keys: Cell::new(0),
            first_young: Cell::new(0),
        }
    }
}

impl<'gc> Shapes<'gc> {
    /// The slot of `key` in tables of `shape`.
    #[inline(always)]
    pub fn slot_of(&self, shape: Shape, key: Str<'gc>) -> Option<usize> {
        self.recent_slot(shape, key).unwrap_or_else(|| self.search(shape, key))
    }

    #[inline(always)]
    fn lookup(&self, shape: Shape, key: Str<'gc>) -> &Cell<Lookup> {
        &self.lookups[((key.to_bits() >> 4) as usize
            ^ (shape.0 as usize).wrapping_mul(SHAPE_STRIDE))
            % LOOKUPS]
    }

    /// Where the recent answers are, for as long as the VM lives.
    pub fn lookups_address(&self) -> u64 {
        self.lookups.as_ptr().expose_provenance() as u64
    }

    /// Where the address of the list of each shape's keys is, once any shape has a key.
    pub fn key_lists_address(&self) -> u64 {
        self.key_lists.1.as_ptr().expose_provenance() as u64
    }

    /// The answer of `slot_of`, if that is at hand.
    #[inline(always)]
    pub fn recent_slot(&self, shape: Shape, key: Str<'gc>) -> Option<Option<usize>> {
        let lookup = self.lookup(shape, key).get();
        (lookup.key == key.to_bits() && lookup.shape == shape.0)
            .then_some((lookup.slot != ABSENT).then_some(lookup.slot as usize))
    }

    #[inline(never)]
    fn search(&self, shape: Shape, key: Str<'gc>) -> Option<usize> {
        let position = self.keys(shape).iter().position(|known| known.to_bits() == key.to_bits());
        let slot = position.map_or(ABSENT, |slot| slot as u32);
        self.lookup(shape, key).set(Lookup { key: key.to_bits(), shape: shape.0, slot });
        position
    }

    #[inline]
    pub fn keys(&self, shape: Shape) -> Ref<'_, [Str<'gc>]> {
        Ref::map(self.records.borrow(), |records| &*records[shape.index()].keys)
    }

    /// The shape with the keys of `shape` and then `key`, unless that would pass a cap.
    pub fn extend(&self, cx: Cx<'gc>, shape: Shape, key: Str<'gc>) -> Option<Shape> {
        let transitions = &mut *self.transitions.borrow_mut();
        if let Some(known) = transitions.get(&(shape, key.to_bits())) {
            return Some(*known);
        }
        let records = &mut *self.records.borrow_mut();
        let count = shape.field_count() + 1;
        let is_capped = records.len() == MAX_SHAPES || self.total_keys.get() > MAX_TOTAL_KEYS;
        if is_capped || count > Shape::MAX_FIELDS || shape.is_dictionary() {
            return None;
        }
        let metamethod = Metamethod::ALL.into_iter().find(|it| cx.metamethod_name(*it) == key);
        let metamethods = shape.0 & 0xFF00_0000 | metamethod.map_or(0, Shape::bit_of);
        let extended = Shape(metamethods | (count as u32) << 16 | records.len() as u32);
        let keys = records[shape.index()].keys.iter().copied().chain([key]).collect();
        records.push(Record { keys, order: None });
        let key_lists = &mut *self.key_lists.0.borrow_mut();
        key_lists.push(records[extended.index()].keys.as_ptr().expose_provenance());
        self.key_lists.1.set(key_lists.as_ptr().expose_provenance());
        self.total_keys.update(|total| total + count);
        transitions.insert((shape, key.to_bits()), extended);
        Some(extended)
    }

    /// Whether shapes can be spared for keys that come from data, not from a program's text.
    pub fn can_spare(&self) -> bool {
        self.records.borrow().len() < MAX_SHAPES / 4 && self.total_keys.get() < MAX_TOTAL_KEYS / 4
    }

    /// The keys of `shape`, sorted.
    #[inline]
    pub fn order(&self, cx: Cx<'gc>, shape: Shape) -> Gc<'gc, Order<'gc>> {
        let record = &mut self.records.borrow_mut()[shape.index()];
        *record.order.get_or_insert_with(|| {
            self.first_young.update(|first| first.min(shape.index()));
            let keys = record.keys.iter().map(|key| Value::from(*key));
            Order::of(cx, keys.len(), keys).expect("a small cell is never refused")
        })
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        if tracer.is_survey() {
            return;
        }
        let records = self.records.borrow();
        let first_young = self.first_young.replace(records.len());
        for record in &records[if tracer.is_major() { 0 } else { first_young }..] {
            // The earlier keys are the last keys of earlier shapes.
            (record.keys.last().copied(), record.order).trace(tracer);
        }
    }
}
