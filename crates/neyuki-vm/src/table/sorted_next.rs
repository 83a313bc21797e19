//! Neyuki's `next`, which has only the last key to tell where its walk is.
//!
//! A table that it walks keeps its [`Order`] when it gains a key, and files that on the side. So
//! alternating stores and `next` calls do not sort again and again.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::ops::Bound;

use neyuki_gc::{Gc, GcRefCell, Trace};

use super::order::{Order, SHORT_SCAN, is_object_key};
use super::ranking::Ranked;
use crate::native::Result;
use crate::{Cx, Table, Value};

/// What a table has gained since its keys were listed.
#[derive(Default, Trace)]
pub(super) struct Amendments<'gc> {
    /// New keys, and listed ones that were removed and came back.
    added: GcRefCell<BTreeSet<Ranked<'gc>>>,
    /// The holes below the order's first item that have been filled.
    #[trace(skip)]
    refilled: RefCell<BTreeSet<usize>>,
}

/// What `next` last gave for a few tables, if that was an index: the table's bits, the index, and
/// whether it was an item. Once the index is removed, nothing else tells which step its walk is in.
#[derive(Default)]
pub(crate) struct RecentIndices([Cell<(u64, usize, bool)>; 16]);

impl<'gc> Table<'gc> {
    /// Neyuki's `next`: the key and value that follow `key` in sorted order, or the first for nil.
    pub fn next_sorted(
        self,
        cx: Cx<'gc>,
        key: Value<'gc>,
    ) -> Result<'gc, Option<(Value<'gc>, Value<'gc>)>> {
        let key = key.to_key(cx);
        let index = if key.is_nil() { 0 } else { key.unbiased() as usize };
        let is_among_items = key.is_nil() || self.is_within_border(key);
        if is_among_items && let Some((index, item)) = self.next_item_for_next(cx, index + 1)? {
            cx.recent_indices.note(self, index, true);
            return Ok(Some((Value::from(index as u32), item)));
        }
        let order = self.current_order().map_or_else(|| self.list_keys(cx), Ok)?;
        order.hints.serves_next.set(true);
        // A removed index that the order never listed was an item, and the border has fallen.
        let was_item = (1..=u32::MAX as usize).contains(&index)
            && self.get(cx, key).is_nil()
            && cx.recent_indices.was_item(self, index).unwrap_or_else(|| !order.lists(key));
        let next = self.next_listed(cx, &order, (!is_among_items && !was_item).then_some(key));
        if let Some(index) = next.and_then(|(key, _)| key.as_small_integer()) {
            cx.recent_indices.note(self, index as usize, false);
        }
        Ok(next)
    }

    fn next_item_for_next(
        self,
        cx: Cx<'gc>,
        start: usize,
    ) -> Result<'gc, Option<(usize, Value<'gc>)>> {
        if let Some(amendments) = self.order().and_then(|order| order.amendments.get()) {
            let refilled = &mut *amendments.refilled.borrow_mut();
            while let Some(&index) = refilled.range(start..).next() {
                match self.get(cx, index as u32) {
                    item if item.is_nil() || index > self.raw_len() => refilled.remove(&index),
                    item => return Ok(Some((index, item))),
                };
            }
        }
        let known_holes = self.order().map_or(0, |order| order.hints.first_item.get());
        let found = self.next_item(cx, start.max(known_holes));
        if let Some((index, _)) = found.filter(|(index, _)| start == 1 && *index > SHORT_SCAN) {
            let order = self.order().map_or_else(|| self.list_own_keys(cx), Ok)?;
            order.hints.serves_next.set(true);
            order.hints.first_item.set(index);
        }
        Ok(found)
    }

    fn next_listed(
        self,
        cx: Cx<'gc>,
        order: &Order<'gc>,
        after: Option<Value<'gc>>,
    ) -> Option<(Value<'gc>, Value<'gc>)> {
        let hints = &order.hints;
        let start = after.map_or(0, |key| order.search(key).map_or_else(|gap| gap, |at| at + 1));
        let is_own = self.order().is_some();
        let listed = self.listed_from(cx, order.list, start.max(hints.first_live.get()));
        let position = listed.map_or(order.list.keys().len(), |(position, ..)| position);
        hints.last_found.set(position);
        if is_own && start <= hints.first_live.get() {
            hints.first_live.set(position);
        }
        let listed = listed.map(|(_, key, value)| (key, value));
        let Some(amendments) = order.amendments.get() else { return listed };
        let lower = after.map_or(Bound::Unbounded, |key| Bound::Excluded(Ranked(key)));
        loop {
            let added = amendments.added.borrow().range((lower, Bound::Unbounded)).next().copied();
            let comes_first = |key: &Ranked<'gc>| listed.is_none_or(|(it, _)| *key < Ranked(it));
            let Some(key) = added.filter(comes_first) else { return listed };
            let value = self.get(cx, key.0);
            if !value.is_nil() {
                return Some((key.0, value));
            }
            amendments.borrow_mut(cx.mutation(), &amendments.value().added).remove(&key);
        }
    }

    /// Called before `key`, which is absent, gets a value.
    pub(super) fn note_new_key(self, cx: Cx<'gc>, key: Value<'gc>) {
        let Some(order) = self.order().filter(|order| order.hints.serves_next.get()) else {
            return self.drop_order();
        };
        let (hints, index) = (&order.hints, key.unbiased() as usize);
        if (1..=self.raw_len() + 1).contains(&index) {
            if order.lists(key) || order.lists(cx.integer(index as i64 + 1)) {
                return self.drop_order();
            } else if index > self.raw_len() {
                hints.first_item.update(|first| first.min(index));
                if let Some(amendments) = order.amendments.get() {
                    amendments.refilled.borrow_mut().split_off(&hints.first_item.get());
                }
            } else if index < hints.first_item.get() {
                amend(cx, order).refilled.borrow_mut().insert(index);
            }
            hints.border.update(|border| border.min(self.raw_len()));
        } else if key.is_nil() || order.added_count() > order.list.keys().len() + SHORT_SCAN {
            self.drop_order();
        } else if !key.as_float().is_some_and(f64::is_nan) {
            hints.has_objects.update(|has| has || is_object_key(key));
            let amendments = amend(cx, order);
            amendments.borrow_mut(cx.mutation(), &amendments.value().added).insert(Ranked(key));
        }
    }
}

/// The amendments of `order`, which are made on first use.
fn amend<'gc>(cx: Cx<'gc>, order: Gc<'gc, Order<'gc>>) -> Gc<'gc, Amendments<'gc>> {
    order.amendments.get().unwrap_or_else(|| {
        let amendments = Gc::new(cx.mutation(), Amendments::default());
        order.set(cx.mutation(), &order.amendments, Some(amendments));
        amendments
    })
}

impl<'gc> Order<'gc> {
    #[inline(always)]
    pub(super) fn added_count(&self) -> usize {
        self.amendments.get().map_or(0, |it| it.added.borrow().len())
    }

    pub(super) fn lists(&self, key: Value<'gc>) -> bool {
        self.search(key).is_ok()
            || self.amendments.get().is_some_and(|it| it.added.borrow().contains(&Ranked(key)))
    }

    fn search(&self, key: Value<'gc>) -> std::result::Result<usize, usize> {
        let (keys, last) = (self.list.keys(), self.hints.last_found.get());
        if keys.get(last).is_some_and(|known| known.is(key)) {
            return Ok(last);
        }
        keys.binary_search_by(|known| Ranked(*known).cmp(&Ranked(key)))
    }
}

impl RecentIndices {
    fn entry(&self, table: Table) -> (&Cell<(u64, usize, bool)>, u64) {
        let bits = Value::from(table).to_bits();
        (&self.0[(bits >> 4) as usize % self.0.len()], bits)
    }

    fn note(&self, table: Table, index: usize, is_item: bool) {
        let (entry, bits) = self.entry(table);
        entry.set((bits, index, is_item));
    }

    fn was_item(&self, table: Table, index: usize) -> Option<bool> {
        let (entry, bits) = self.entry(table);
        let (known, known_index, is_item) = entry.get();
        (known == bits && known_index == index).then_some(is_item)
    }
}
