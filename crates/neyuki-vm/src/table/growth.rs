//! Where a new key goes, and when the parts are resized.

use neyuki_messages::runtime;

use super::Shape;
use crate::native::Result;
use crate::{Cx, Table, Value};

/// The most items in a table, and the most other keys.
pub const MAX_TABLE_ENTRIES: usize = 1 << 30;
pub(super) const MIN_ITEM_CAPACITY: usize = 5;
const MIN_ENTRY_CAPACITY: usize = 4;
/// An array is worth its memory while one slot in this many is used.
const MAX_SPARSENESS: usize = 4;
/// Smaller arrays grow without a look at how full they are.
const SPILL_CAPACITY: usize = 1024;

impl<'gc> Table<'gc> {
    /// Adds a key that is absent and outside the array part.
    #[inline]
    pub(super) fn insert(
        self,
        cx: Cx<'gc>,
        hash: u64,
        key: Value<'gc>,
        value: Value<'gc>,
    ) -> Result<'gc, ()> {
        let (index, capacity) = (key.unbiased() as usize, self.item_capacity());
        let follows_last =
            index == capacity && self.item(index.wrapping_sub(1)).is_some_and(|it| !it.is_nil());
        if index < MIN_ITEM_CAPACITY || follows_last {
            self.extend_items(cx)?;
        }
        while index >= self.item_capacity() {
            if self.push_entry(cx, hash, key, value) {
                return Ok(());
            }
            self.make_room(cx)?;
        }
        self.store_item(cx, index, value);
        Ok(())
    }

    /// Stores `value` at `#t + 1`, growing the array part if need be, unless other keys might be in
    /// the way.
    #[inline(never)]
    pub(super) fn try_append(self, cx: Cx<'gc>, value: Value<'gc>) -> bool {
        let index = self.raw_len() + 1;
        if value.is_nil() || self.may_have_hashed_indices() {
            return false;
        }
        let has_room = index < self.item_capacity() || self.extend_items(cx).is_ok();
        let can_append = has_room && self.can_append(index);
        if can_append {
            self.store_item(cx, index, value);
            self.store_border(index as u32);
        }
        can_append
    }

    /// Doubles the array part. One that is mostly holes, as a queue leaves behind, moves to the
    /// hash part instead.
    fn extend_items(self, cx: Cx<'gc>) -> Result<'gc, ()> {
        let capacity = self.item_capacity();
        let items = || {
            (0..capacity)
                .filter_map(|index| Some((index, self.item(index).filter(|it| !it.is_nil())?)))
        };
        let is_hole = |index| self.item(index).is_some_and(Value::is_nil);
        if capacity >= SPILL_CAPACITY
            && is_hole(capacity / 2)
            && items().count() < capacity / MAX_SPARSENESS
        {
            let kept = 2 * MIN_ITEM_CAPACITY;
            self.reserve_entries(cx, items().count())?;
            for (index, value) in items().filter(|(index, _)| *index >= kept) {
                let key = Value::from(index as u32);
                assert!(self.push_entry(cx, key.bits_hash(cx), key, value));
                self.store_item(cx, index, Value::NIL);
            }
            self.resize_items(cx, kept)?;
            self.adopt_indices(cx, kept);
            return Ok(());
        }
        let doubled = (2 * capacity + 1).min(MAX_TABLE_ENTRIES + 1);
        self.grow_items(cx, doubled.max(capacity + 1).max(MIN_ITEM_CAPACITY))
    }

    /// Makes room for items 1 to `count`.
    #[inline]
    pub fn reserve_items(self, cx: Cx<'gc>, count: usize) -> Result<'gc, ()> {
        if count > 0 && count >= self.item_capacity() {
            self.grow_items(cx, count.saturating_add(1))
        } else {
            Ok(())
        }
    }

    pub(super) fn grow_items(self, cx: Cx<'gc>, capacity: usize) -> Result<'gc, ()> {
        if capacity > MAX_TABLE_ENTRIES + 1 {
            return Err(runtime::table_too_large().into());
        }
        let old_capacity = self.item_capacity();
        self.resize_items(cx, capacity)?;
        if self.may_have_hashed_indices() {
            self.adopt_indices(cx, old_capacity);
        }
        Ok(())
    }

    /// Moves the entries that belong in the array part, from slot `first` on, into it.
    fn adopt_indices(self, cx: Cx<'gc>, first: usize) {
        let slots = first..self.item_capacity();
        let adopt = |position| {
            let entry =
                self.entry(position).filter(|(key, _)| slots.contains(&(key.unbiased() as usize)));
            if let Some((key, value)) = entry {
                self.store_item(cx, key.unbiased() as usize, value);
                self.store_entry(cx, position, key, Value::NIL);
            }
        };
        if slots.len() * 4 < self.entry_count() {
            let keys = slots.clone().map(|index| Value::from(index as u32));
            keys.filter_map(|key| self.find_identical(key.bits_hash(cx), key))
                .for_each(|(at, _)| adopt(at));
        } else {
            (0..self.entry_count()).for_each(adopt);
        }
    }

    /// Deals with a full hash part: dense indices move to the array part, and the rest is rebuilt.
    #[cold]
    fn make_room(self, cx: Cx<'gc>) -> Result<'gc, ()> {
        if self.may_have_hashed_indices()
            && let Some(capacity) = self.capacity_for_hashed_indices()
        {
            self.grow_items(cx, capacity)?;
        }
        // Room for half as many again keeps the rebuilds of a table with steady churn rare.
        let live = self.live_entries();
        self.rebuild_for(cx, live + live / 2 + 1)
    }

    /// The largest array part whose added slots the hashed indices would fill densely enough.
    fn capacity_for_hashed_indices(self) -> Option<usize> {
        let mut by_bit_length = [0; 31];
        for (key, _) in (0..self.entry_count()).filter_map(|position| self.entry(position)) {
            let bits = u64::BITS - key.unbiased().leading_zeros();
            if let Some(count) = by_bit_length.get_mut(bits as usize) {
                *count += 1;
            }
        }
        let (mut below, mut best) = (0, None);
        for (bits, count) in by_bit_length.into_iter().enumerate() {
            below += count;
            let added = (1_usize << bits).saturating_sub(self.item_capacity());
            if count > 0 && added <= below * MAX_SPARSENESS {
                best = Some(1 << bits);
            }
        }
        best
    }

    fn live_entries(self) -> usize {
        (0..self.entry_count()).filter(|position| self.entry(*position).is_some()).count()
    }

    /// Rebuilds the hash part with room for `extra` more keys.
    pub(super) fn reserve_entries(self, cx: Cx<'gc>, extra: usize) -> Result<'gc, ()> {
        self.rebuild_for(cx, self.live_entries().saturating_add(extra))
    }

    fn rebuild_for(self, cx: Cx<'gc>, entries: usize) -> Result<'gc, ()> {
        if entries > MAX_TABLE_ENTRIES {
            return Err(runtime::table_too_large().into());
        }
        self.rebuild_entries(cx, entries.next_power_of_two().max(MIN_ENTRY_CAPACITY))
    }

    /// Moves the fields to the hash part.
    #[inline]
    pub(super) fn become_dictionary(self, cx: Cx<'gc>) -> Result<'gc, ()> {
        let shape = self.shape();
        if shape != Shape::EMPTY {
            self.reserve_entries(cx, shape.field_count() + 1)?;
            for (slot, name) in cx.shapes.keys(shape).iter().enumerate() {
                let (key, value) = (Value::from(*name), self.field(slot));
                assert!(value.is_nil() || self.push_entry(cx, key.bits_hash(cx), key, value));
            }
        }
        self.drop_fields(Shape::DICTIONARY);
        Ok(())
    }
}
