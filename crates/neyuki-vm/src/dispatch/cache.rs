//! Inline caches for fields.
//!
//! An entry for an inherited field holds the value itself, guarded by the receiver's shape and
//! [`Lineage`] alone. That is sound because every table that the lookup passed through is *watched*:
//! a write that could change the answer empties the caches. A name or a table that keeps causing
//! that is no longer cached, so the emptying stays rare. Caches keep nothing alive.

use std::cell::Cell;

use neyuki_gc::raw::{Liveness, Object};
use neyuki_messages::Dialect;

use super::tier::{Assumption, TableShape};
use crate::heap::TableFlags;
use crate::runtime::Metamethod;
use crate::table::Shape;
use crate::{Cx, Str, Table, Value};

pub(super) const CACHE_ENTRIES: usize = 8;
/// A site that has had to fill its cache this often gives up on it.
const MAX_FILLS: u8 = 64;
const MAX_INHERITANCE: usize = 32;
/// In a name's notes: some cache holds an inherited value of it. The other bits count changes.
pub(super) const IS_CACHED: u8 = 0x80;
const MAX_CHANGES: u8 = 16;

#[repr(C)]
pub(crate) struct FieldCache<'gc> {
    /// The entries in use come first. The last one never is, which ends every search.
    pub(super) entries: [Cell<Entry<'gc>>; CACHE_ENTRIES + 1],
    pub(super) name: Str<'gc>,
    pub(super) dialect: Dialect,
    fills: Cell<u8>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'gc> {
    pub shape: Shape,
    /// For a load, the own slot or [`Entry::NO_SLOT`]. For a store, the slot.
    pub slot: u32,
    /// For a load, whom `inherited` holds for.
    pub lineage: Option<Lineage<'gc>>,
    pub inherited: Value<'gc>,
    /// For a store, the shape afterwards.
    pub next_shape: Shape,
}

/// How to recognise the objects that inherit from the same tables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lineage<'gc> {
    /// By their metatable.
    Metatable(Option<Table<'gc>>),
    /// By the shape of their metatable and its first field, which is `__index`. This serves objects
    /// that each have a metatable of their own.
    Parent(TableShape, Table<'gc>),
}

impl Entry<'_> {
    pub const NO_SLOT: u32 = u32::MAX;
    pub const UNUSED: Shape = Shape::from_bits(u32::MAX);

    pub const fn new(shape: Shape, slot: u32) -> Self {
        Self { shape, slot, lineage: None, inherited: Value::NIL, next_shape: shape }
    }
}

impl<'gc> Lineage<'gc> {
    /// The lineage by parent of the objects that have `metatable`, if there is one.
    pub(super) fn by_parent(cx: Cx<'gc>, metatable: Table<'gc>) -> Option<Self> {
        let index = cx.metamethod_name(Metamethod::Index);
        cx.shapes.slot_of(metatable.shape(), index).filter(|slot| *slot == 0)?;
        let parent = metatable.field(0).as_table().filter(|parent| *parent != metatable)?;
        Some(Self::Parent(TableShape(metatable.shape()), parent))
    }

    #[inline(always)]
    pub(super) fn includes(self, metatable: Option<Table<'gc>>) -> bool {
        match (self, metatable) {
            (Self::Metatable(expected), _) => expected == metatable,
            (Self::Parent(TableShape(shape), parent), Some(metatable)) => {
                // SAFETY: this shape has a first field.
                metatable.shape() == shape
                    && unsafe { metatable.field_unchecked(0).read() }.is(parent.into())
            }
            _ => false,
        }
    }

    /// The table that it names.
    pub fn table(self) -> Option<Table<'gc>> {
        match self {
            Self::Metatable(metatable) => metatable,
            Self::Parent(_, parent) => Some(parent),
        }
    }
}

impl<'gc> Entry<'gc> {
    fn objects(&self) -> impl Iterator<Item = Object> + use<'gc> {
        let named = self.lineage.and_then(Lineage::table).into();
        [named, self.inherited].into_iter().filter_map(Value::object)
    }
}

impl<'gc> FieldCache<'gc> {
    pub(super) fn new(name: Str<'gc>, dialect: Dialect) -> Self {
        let entries = std::array::from_fn(|_| Cell::new(Entry::new(Entry::UNUSED, 0)));
        Self { entries, name, dialect, fills: Cell::new(0) }
    }

    pub(super) fn used(&self) -> impl Iterator<Item = Entry<'gc>> {
        self.entries.iter().map(Cell::get).take_while(|entry| entry.shape != Entry::UNUSED)
    }

    /// Returns false if the site sees too much variety for a cache.
    pub(super) fn add(&self, cx: Cx<'gc>, entry: Entry<'gc>) -> bool {
        // An entry that knows nothing of inheritance is superseded by one that does.
        self.retain(|old| old.shape != entry.shape || old.lineage.is_some());
        let count = self.used().count();
        self.fills.update(|fills| fills.saturating_add(1));
        if count == CACHE_ENTRIES || self.is_spent() {
            return false;
        }
        entry.objects().for_each(|object| cx.collector.tenure(object));
        self.entries[count].set(entry);
        true
    }

    pub(super) fn is_spent(&self) -> bool {
        self.fills.get() > MAX_FILLS
    }

    fn retain(&self, keep: impl Fn(&Entry<'gc>) -> bool) {
        let mut slots = self.entries.iter();
        self.used().filter(keep).zip(&mut slots).for_each(|(entry, slot)| slot.set(entry));
        slots.for_each(|slot| slot.set(Entry::new(Entry::UNUSED, 0)));
    }

    pub(super) fn forget_dead(&self, liveness: Liveness) {
        self.retain(|entry| !entry.objects().any(|object| liveness.is_dead(object)));
    }
}

impl Str<'_> {
    /// Whether anything relies on a field of this name, in any watched table.
    #[inline(always)]
    pub(super) fn is_cached(self) -> bool {
        self.cache_notes().get() & IS_CACHED != 0
    }
}

impl<'gc> Cx<'gc> {
    /// What an object of `lineage` without the field `name` inherits, if that can be cached. The
    /// tables on the way become watched.
    pub(super) fn watch_inherited(
        self,
        mut lineage: Lineage<'gc>,
        name: Str<'gc>,
    ) -> Option<Value<'gc>> {
        for _ in 0..MAX_INHERITANCE {
            let parent = match lineage {
                Lineage::Parent(_, parent) => parent.into(),
                Lineage::Metatable(None) => Value::NIL,
                Lineage::Metatable(Some(metatable)) => {
                    self.watch_field(metatable, self.metamethod_name(Metamethod::Index))?
                }
            };
            if parent.is_nil() {
                return Some(parent);
            }
            let value = self.watch_field(parent.as_table()?, name)?;
            if !value.is_nil() {
                return Some(value);
            }
            lineage = Lineage::Metatable(parent.as_table()?.metatable());
        }
        None
    }

    /// The raw field `name` of `table`, if a change to it can be relied on to empty the caches.
    pub(super) fn watch_field(self, table: Table<'gc>, name: Str<'gc>) -> Option<Value<'gc>> {
        let is_weak =
            table.metatable().is_some_and(|it| !it.metamethod(self, Metamethod::Mode).is_nil());
        let notes = name.cache_notes();
        if is_weak
            || table.has_flag(TableFlags::UNSTABLE)
            || notes.get() & !IS_CACHED >= MAX_CHANGES
        {
            return None;
        }
        notes.update(|notes| notes | IS_CACHED);
        table.set_flag(TableFlags::WATCHED, true);
        Some(table.get_name(self, name))
    }

    /// Whether storing `value` at `key` in a watched table would empty a cache.
    pub(super) fn is_change_noticed(
        self,
        table: Table<'gc>,
        key: Value<'gc>,
        value: Value<'gc>,
    ) -> bool {
        key.as_short_string().is_some_and(|name| {
            name == self.metamethod_name(Metamethod::Index)
                || name.is_cached() && !table.get(self, key).is(value)
        })
    }

    /// Called before the field `name` of a watched table changes.
    pub(crate) fn inherited_field_changed(self, table: Table<'gc>, name: Str<'gc>) {
        let notes = name.cache_notes();
        if name == self.metamethod_name(Metamethod::Index) {
            self.inheritance_changed(Some(table));
        } else if name.is_cached() {
            notes.update(|notes| (notes & !IS_CACHED) + 1);
            self.empty_caches(Some(name));
        }
    }

    /// Called before anything at all may change in what is inherited through `table`.
    pub(crate) fn inheritance_changed(self, table: Option<Table<'gc>>) {
        if let Some(table) = table {
            table.set_flag(TableFlags::WATCHED, false);
            table.set_flag(TableFlags::UNSTABLE, true);
        }
        self.empty_caches(None);
    }

    fn empty_caches(self, name: Option<Str<'gc>>) {
        match name {
            Some(name) => self.withdraw(Assumption::Name(name.to_bits()), "a field was replaced"),
            None => self.withdraw_all("inheritance changed"),
        }
        for proto in self.live_code.borrow().values() {
            let caches = proto.code().caches.borrow();
            for cache in caches.iter().filter(|cache| name.is_none_or(|name| name == cache.name)) {
                cache.retain(|entry| entry.lineage.and_then(Lineage::table).is_none());
            }
        }
    }
}
