//! Raw reads and writes.

use neyuki_messages::runtime;

use super::Shape;
use super::growth::MIN_ITEM_CAPACITY;
use crate::heap::{TableFlags as Flags, TableLayout};
use crate::native::Result;
use crate::runtime::Metamethod;
use crate::{Cx, Str, Table, Value};

const SHORT_CHAIN: usize = 16;

impl<'gc> Table<'gc> {
    /// An empty table.
    #[inline]
    pub fn new(cx: Cx<'gc>) -> Self {
        Self::with_shape(cx, Shape::EMPTY, &[], 0)
    }

    /// An empty table with room for items 1 to `items`, and for `entries` computed keys.
    pub fn with_capacity(cx: Cx<'gc>, items: usize, entries: usize) -> Result<'gc, Self> {
        let table = match items {
            1..=TableLayout::MAX_INLINE_ITEMS => Self::with_inline_items(cx, &[], items),
            _ => Self::new(cx),
        };
        table.reserve_items(cx, items)?;
        if entries > 0 {
            table.reserve_entries(cx, entries)?;
        }
        Ok(table)
    }

    /// An empty table meant for many names, such as a library.
    pub fn dictionary(cx: Cx<'gc>, entries: usize) -> Result<'gc, Self> {
        let table = Self::with_capacity(cx, 0, entries)?;
        table.drop_fields(Shape::DICTIONARY);
        Ok(table)
    }

    /// The value at `key`, without `__index`.
    #[inline(always)]
    pub fn get(self, cx: Cx<'gc>, key: impl Into<Value<'gc>>) -> Value<'gc> {
        let key = key.into();
        if let Some(item) = self.item(key.unbiased() as usize) {
            item
        } else if let Some(name) = key.as_short_string() {
            self.get_name(cx, name)
        } else if key.is_identified_by_bits() {
            self.get_identical(cx, key)
        } else {
            self.get_unusual(cx, key)
        }
    }

    /// As [`get`](Self::get), for the keys that need no call.
    #[inline(always)]
    pub(crate) fn get_quickly(self, cx: Cx<'gc>, key: Value<'gc>) -> Option<Value<'gc>> {
        if let Some(item) = self.item(key.unbiased() as usize) {
            Some(item)
        } else if let Some(name) = key.as_short_string().filter(|_| !self.shape().is_dictionary()) {
            Some(
                cx.shapes
                    .recent_slot(self.shape(), name)?
                    .map_or(Value::NIL, |slot| self.field(slot)),
            )
        } else {
            key.is_identified_by_bits().then(|| self.get_identical(cx, key))
        }
    }

    /// The value at an integer key, without `__index`.
    #[inline(always)]
    pub fn get_index(self, cx: Cx<'gc>, index: i64) -> Value<'gc> {
        self.item(index as usize).unwrap_or_else(|| self.get_unusual(cx, cx.integer(index)))
    }

    /// The value of the field `name`, of at most 40 bytes, without `__index`.
    #[inline]
    pub fn get_field(self, cx: Cx<'gc>, name: &'static str) -> Value<'gc> {
        self.get_name(cx, cx.name(name))
    }

    #[inline(always)]
    pub(crate) fn get_name(self, cx: Cx<'gc>, name: Str<'gc>) -> Value<'gc> {
        if self.shape().is_dictionary() {
            return self.get_identical(cx, name.into());
        }
        cx.shapes.slot_of(self.shape(), name).map_or(Value::NIL, |slot| self.field(slot))
    }

    #[inline(always)]
    pub(crate) fn get_identical(self, cx: Cx<'gc>, key: Value<'gc>) -> Value<'gc> {
        self.find_identical(key.bits_hash(cx), key).map_or(Value::NIL, |(_, value)| value)
    }

    #[inline(never)]
    fn get_unusual(self, cx: Cx<'gc>, key: Value<'gc>) -> Value<'gc> {
        let key = key.to_key(cx);
        let hashed = || self.find(key.key_hash(cx), key).map(|(_, value)| value);
        self.item(key.unbiased() as usize).or_else(hashed).unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn find(self, hash: u64, key: Value<'gc>) -> Option<(usize, Value<'gc>)> {
        if key.is_found_by_content() {
            self.find_equal(hash, key)
        } else {
            self.find_identical(hash, key)
        }
    }

    /// This table's field for `metamethod`, as a metatable.
    #[inline(always)]
    pub fn metamethod(self, cx: Cx<'gc>, metamethod: Metamethod) -> Value<'gc> {
        if !self.shape().may_have(metamethod) {
            return Value::NIL;
        }
        let value = self.get_name(cx, cx.metamethod_name(metamethod));
        if value.is_nil() && self.shape().is_dictionary() {
            self.drop_fields(self.shape().without(metamethod));
        }
        value
    }

    /// `self[key]`, if a short chain of tables, each the `__index` of the one before, settles it.
    #[inline]
    pub(crate) fn get_inherited(mut self, cx: Cx<'gc>, key: Value<'gc>) -> Option<Value<'gc>> {
        for _ in 0..SHORT_CHAIN {
            let value = self.get(cx, key);
            let Some(metatable) = self.metatable().filter(|_| value.is_nil()) else {
                return Some(value);
            };
            match metatable.metamethod(cx, Metamethod::Index) {
                parent if parent.is_nil() => return Some(value),
                parent => self = parent.as_table()?,
            }
        }
        None
    }

    /// Whether this table's own metatable certainly lacks `metamethod`.
    #[inline(always)]
    pub fn lacks(self, metamethod: Metamethod) -> bool {
        self.metatable().is_none_or(|metatable| !metatable.shape().may_have(metamethod))
    }

    /// Stores `value` at `key`, without `__newindex`.
    #[inline(always)]
    pub fn set(
        self,
        cx: Cx<'gc>,
        key: impl Into<Value<'gc>>,
        value: impl Into<Value<'gc>>,
    ) -> Result<'gc, ()> {
        self.store(cx, key.into(), value.into(), false)
    }

    /// Stores `value` at an integer key, without `__newindex`.
    #[inline]
    pub fn set_index(
        self,
        cx: Cx<'gc>,
        index: i64,
        value: impl Into<Value<'gc>>,
    ) -> Result<'gc, ()> {
        self.set(cx, cx.integer(index), value)
    }

    /// Stores `value` in the field `name`, of at most 40 bytes. Tables that get the same fields in
    /// the same order share a layout, as if a script had made them.
    pub fn set_field(
        self,
        cx: Cx<'gc>,
        name: &'static str,
        value: impl Into<Value<'gc>>,
    ) -> Result<'gc, ()> {
        self.store(cx, cx.name(name).into(), value.into(), true)
    }

    /// Does `table[key] = value` if that is a plain store to the hash part with no need to grow, or
    /// one that appends to a full array part.
    #[inline(always)]
    pub(crate) fn try_set(self, cx: Cx<'gc>, key: Value<'gc>, value: Value<'gc>) -> bool {
        if self.has_flag(Flags::FROZEN | Flags::WATCHED | Flags::ORDERED)
            || !self.lacks(Metamethod::NewIndex)
        {
            return false;
        }
        let is_entry = match key.as_small_integer().map(|index| index as usize) {
            Some(index) if index == self.raw_len() + 1 => return self.try_append(cx, value),
            Some(index) => index > self.item_capacity().max(self.raw_len()).max(MIN_ITEM_CAPACITY),
            None if key.as_short_string().is_some() => self.shape().is_dictionary(),
            None => key.as_table().is_some(),
        };
        if !is_entry {
            return false;
        }
        let hash = key.bits_hash(cx);
        match self.find_identical(hash, key) {
            Some((position, _)) => self.store_entry(cx, position, key, value),
            None => return value.is_nil() || self.push_entry(cx, hash, key, value),
        }
        true
    }

    /// `is_spelled` says that the key stands in a program's text, so it may extend the shape.
    pub(crate) fn store(
        self,
        cx: Cx<'gc>,
        key: Value<'gc>,
        value: Value<'gc>,
        is_spelled: bool,
    ) -> Result<'gc, ()> {
        let key = key.to_key(cx);
        if self.has_flag(Flags::FROZEN | Flags::WATCHED | Flags::ORDERED) {
            self.announce_store(cx, key, value)?;
        }
        let index = key.unbiased() as usize;
        if index < self.item_capacity() {
            self.store_item(cx, index, value);
        } else if let Some(name) = key.as_short_string().filter(|_| !self.shape().is_dictionary()) {
            return self.store_name(cx, name, value, is_spelled);
        } else {
            self.store_hashed(cx, key, value)?;
        }
        if value.is_nil() && index == self.raw_len() {
            self.lower_border(cx);
        } else if !value.is_nil() && index == self.raw_len() + 1 {
            self.raise_border(cx)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn announce_store(self, cx: Cx<'gc>, key: Value<'gc>, value: Value<'gc>) -> Result<'gc, ()> {
        self.check_writable()?;
        let old = self.get(cx, key);
        if self.has_flag(Flags::WATCHED)
            && !old.is(value)
            && let Some(name) = key.as_short_string()
        {
            cx.inherited_field_changed(self, name);
        }
        if old.is_nil() && !value.is_nil() {
            self.note_new_key(cx, key);
        } else if value.is_nil() && !old.is_nil() {
            self.note_removal(key);
        }
        Ok(())
    }

    #[inline]
    fn store_name(
        self,
        cx: Cx<'gc>,
        name: Str<'gc>,
        value: Value<'gc>,
        is_spelled: bool,
    ) -> Result<'gc, ()> {
        if let Some(slot) = cx.shapes.slot_of(self.shape(), name) {
            self.store_field(cx, slot, value);
        } else if let Some(shape) =
            is_spelled.then(|| cx.shapes.extend(cx, self.shape(), name)).flatten()
        {
            // Even a nil takes its slot, so that the objects of one constructor stay alike.
            self.push_field(cx, shape, value);
        } else if !value.is_nil() {
            self.become_dictionary(cx)?;
            self.store_hashed(cx, name.into(), value)?;
        }
        Ok(())
    }

    #[inline]
    fn store_hashed(self, cx: Cx<'gc>, key: Value<'gc>, value: Value<'gc>) -> Result<'gc, ()> {
        if key.is_nil() {
            return Err(runtime::nil_key().into());
        } else if key.as_float().is_some_and(f64::is_nan) {
            return Err(runtime::nan_key().into());
        }
        let hash = key.key_hash(cx);
        match self.find(hash, key) {
            Some((position, _)) => self.store_entry(cx, position, key, value),
            None if value.is_nil() => {}
            None => return self.insert(cx, hash, key, value),
        }
        Ok(())
    }

    /// Fails if the table is frozen.
    #[inline]
    pub fn check_writable(self) -> Result<'gc, ()> {
        if self.is_frozen() { Err(runtime::frozen_table().into()) } else { Ok(()) }
    }

    /// Whether every write raises.
    #[inline(always)]
    pub fn is_frozen(self) -> bool {
        self.has_flag(Flags::FROZEN)
    }

    /// Makes every write raise, for good.
    pub fn freeze(self) {
        self.set_flag(Flags::FROZEN, true);
    }

    /// Whether the table is known to stand for an array, even when it is empty.
    #[inline]
    pub fn is_marked_as_array(self) -> bool {
        self.has_flag(Flags::ARRAY)
    }

    /// Marks the table as an array, for formats that tell an empty array from an empty map.
    #[inline]
    pub fn mark_as_array(self) {
        self.set_flag(Flags::ARRAY, true);
    }

    /// Sets the metatable, whatever the old one's `__metatable` field says.
    pub fn set_metatable(self, cx: Cx<'gc>, metatable: Option<Self>) -> Result<'gc, ()> {
        self.check_writable()?;
        if self.has_flag(Flags::WATCHED) && metatable != self.metatable() {
            cx.inheritance_changed(Some(self));
        }
        self.store_metatable(cx, metatable);
        if metatable.is_some_and(|it| !it.metamethod(cx, Metamethod::Gc).is_nil()) {
            self.finalize_later(cx);
        }
        Ok(())
    }

    /// Removes every key, and keeps the metatable.
    pub fn clear(self, cx: Cx<'gc>) -> Result<'gc, ()> {
        self.check_writable()?;
        if self.has_flag(Flags::WATCHED) {
            cx.inheritance_changed(Some(self));
        }
        self.drop_entries(cx);
        (0..self.shape().field_count()).for_each(|slot| self.store_field(cx, slot, Value::NIL));
        if self.item_capacity() > 0 {
            if self.item_capacity() > 4 * self.raw_len() + 64 {
                self.resize_items(cx, 1)?;
            }
            (0..self.item_capacity()).for_each(|index| self.store_item(cx, index, Value::NIL));
            self.store_border(0);
        }
        Ok(())
    }

    /// A table with the same keys, values, length and metatable, and not frozen.
    pub fn shallow_copy(self, cx: Cx<'gc>) -> Result<'gc, Self> {
        let fields: Vec<_> = (0..self.shape().field_count()).map(|slot| self.field(slot)).collect();
        let copy = Self::with_shape(cx, self.shape(), &fields, 0);
        if self.item_capacity() > 0 {
            copy.resize_items(cx, self.item_capacity())?;
            for index in 0..self.item_capacity() {
                copy.store_item(cx, index, self.item(index).unwrap_or_default());
            }
            copy.store_border(self.raw_len() as u32);
        }
        if self.entry_count() > 0 {
            copy.reserve_entries(cx, self.entry_count())?;
            for (key, value) in (0..self.entry_count()).filter_map(|position| self.entry(position))
            {
                match key.unbiased() as usize {
                    index if index < copy.item_capacity() => copy.store_item(cx, index, value),
                    _ => assert!(copy.push_entry(cx, key.key_hash(cx), key, value)),
                }
            }
        }
        copy.set_flag(Flags::ARRAY, self.is_marked_as_array());
        copy.set_metatable(cx, self.metatable())?;
        Ok(copy)
    }
}
