//! Neyuki's sorted walk: items 1 to `#t`, then the other keys by an [`Order`].
//!
//! An order lists keys, not places, so it survives any change to the table; a key whose value has
//! gone is skipped. Tables that hold only fields share their shape's order. Any other table keeps
//! its own until it gains a key, unless [`next`](super::sorted_next) is walking it.

use std::cell::Cell;

use neyuki_gc::{Gc, GcCell, Trace};

use super::ranking::sort_keys;
use super::sorted_next::Amendments;
use crate::heap::SortedKeys;
use crate::native::Result;
use crate::{Cx, Str, Table, Value};

/// So many holes are quicker to cross than to keep track of.
pub(super) const SHORT_SCAN: usize = 32;

/// A position in a list of keys, the key there, and the key's value.
pub(crate) type Listed<'gc> = (usize, Value<'gc>, Value<'gc>);

/// It has no destructor, so that the order of a small table costs no more than the table.
#[derive(Trace)]
pub(crate) struct Order<'gc> {
    pub(super) list: SortedKeys<'gc>,
    pub(super) amendments: GcCell<Option<Gc<'gc, Amendments<'gc>>>>,
    #[trace(skip)]
    pub(super) hints: Hints,
}

#[derive(Default)]
pub(super) struct Hints {
    pub has_objects: Cell<bool>,
    pub serves_next: Cell<bool>,
    /// The keys before this one have been seen removed.
    pub first_live: Cell<usize>,
    /// Where `next` last found a key.
    pub last_found: Cell<usize>,
    /// The items below this one are holes, but for those that the amendments name.
    pub first_item: Cell<usize>,
    /// How often a key outside the border has been removed.
    removals: Cell<usize>,
    /// `#t` when the keys were listed. While it is no higher, they all lie outside the border.
    pub border: Cell<usize>,
}

impl<'gc> Order<'gc> {
    #[inline]
    pub fn of(
        cx: Cx<'gc>,
        room: usize,
        keys: impl Iterator<Item = Value<'gc>>,
    ) -> Result<'gc, Gc<'gc, Self>> {
        let (list, hints) = (sort_keys(cx, room, keys)?, Hints::default());
        hints.has_objects.set(list.keys().iter().any(|key| is_object_key(*key)));
        Ok(Gc::new(cx.mutation(), Self { list, amendments: GcCell::default(), hints }))
    }

    pub fn has_objects(&self) -> bool {
        self.hints.has_objects.get()
    }
}

pub(super) fn is_object_key(key: Value) -> bool {
    key.is_object() && key.as_short_string().is_none()
}

impl<'gc> Table<'gc> {
    /// The first key of `list` from `start` on that the table still has.
    #[inline(always)]
    pub(crate) fn listed_from(
        self,
        cx: Cx<'gc>,
        list: SortedKeys<'gc>,
        start: usize,
    ) -> Option<Listed<'gc>> {
        for (position, key) in (start..).zip(list.keys().get(start..)?) {
            let value = self.get(cx, *key);
            if !value.is_nil() {
                return Some((position, *key, value));
            }
        }
        None
    }

    /// The keys outside 1 to `#t`, for a loop that has finished those, and the position in that
    /// list to start from. `None` if there are plainly none.
    #[inline(always)]
    pub(crate) fn keys_for_loop(
        self,
        cx: Cx<'gc>,
    ) -> Result<'gc, Option<(SortedKeys<'gc>, usize)>> {
        if let Some(order) = self.current_order().filter(|order| order.added_count() == 0) {
            let hints = &order.hints;
            if hints.removals.get() > hints.first_live.get() {
                let first = self.listed_from(cx, order.list, hints.first_live.get());
                hints.first_live.set(first.map_or(order.list.keys().len(), |(at, ..)| at));
            }
            // A removed key that is still listed would be visited if the loop brought it back.
            if hints.removals.get() <= hints.first_live.get() {
                return Ok(Some((order.list, hints.first_live.get())));
            }
        }
        if self.shape().field_count() == 0 && self.has_only_fields_outside_border() {
            return Ok(None);
        }
        Ok(Some((self.list_keys(cx)?.list, 0)))
    }

    /// The table's own order, unless it lists what has become an item.
    #[inline(always)]
    pub(super) fn current_order(self) -> Option<Gc<'gc, Order<'gc>>> {
        let order = self.order()?;
        if order.hints.border.get() < self.raw_len() && self.has_listed_index(&order) {
            self.drop_order();
            return None;
        }
        Some(order)
    }

    /// Whether the border has risen over a key that `order` lists.
    #[cold]
    fn has_listed_index(self, order: &Order<'gc>) -> bool {
        let risen = order.hints.border.replace(self.raw_len()) + 1..=self.raw_len();
        let mut keys = risen.map(|index| Value::from(index as u32));
        keys.any(|key| order.lists(key))
    }

    /// The keys in the order of their bytes, with their values, some of which may be nil. `None`
    /// unless the table is a record, whose layout has that order ready.
    #[inline]
    pub fn sorted_fields(
        self,
        cx: Cx<'gc>,
    ) -> Option<impl DoubleEndedIterator<Item = (Str<'gc>, Value<'gc>)> + ExactSizeIterator> {
        let is_record = self.raw_len() == 0 && self.has_only_fields_outside_border();
        let keys = is_record.then(|| cx.shapes.order(cx, self.shape()).list.keys().iter())?;
        Some(keys.map(move |key| {
            let name = key.as_short_string().expect("a shape's keys are short strings");
            (name, self.get_name(cx, name))
        }))
    }

    /// Whether every key is an integer from 1 to `#t`.
    #[inline]
    pub fn has_only_items(self, cx: Cx<'gc>) -> bool {
        self.shape().field_count() == 0 && self.has_only_fields_outside_border()
            || self.entries(cx).all(|(key, _)| self.is_within_border(key))
    }

    #[inline(always)]
    pub(super) fn is_within_border(self, key: Value) -> bool {
        (1..=self.raw_len()).contains(&(key.unbiased() as usize))
    }

    /// A quick test, which may say no although it is so.
    #[inline(always)]
    fn has_only_fields_outside_border(self) -> bool {
        // Item `#t + 1` is nil in any table.
        let spare = self.raw_len() + 2..self.item_capacity();
        let is_hole = |index| self.item(index).is_none_or(Value::is_nil);
        self.entry_count() == 0
            && spare.len() <= 2 * self.raw_len() + SHORT_SCAN
            && spare.fold(is_hole(0), |are_holes, index| are_holes & is_hole(index))
    }

    #[inline]
    pub(super) fn list_keys(self, cx: Cx<'gc>) -> Result<'gc, Gc<'gc, Order<'gc>>> {
        let is_full = (0..self.shape().field_count()).all(|slot| !self.field(slot).is_nil());
        if is_full && self.has_only_fields_outside_border() {
            self.drop_order();
            return Ok(cx.shapes.order(cx, self.shape()));
        }
        self.list_own_keys(cx)
    }

    #[inline(never)]
    pub(super) fn list_own_keys(self, cx: Cx<'gc>) -> Result<'gc, Gc<'gc, Order<'gc>>> {
        let past_border = self.raw_len().min(self.item_capacity().saturating_sub(1));
        let keys = self.entries_from(cx, past_border).map(|(key, _)| key);
        let room = self.entry_count() + self.shape().field_count();
        let order = Order::of(cx, room, keys.filter(|key| !self.is_within_border(*key)))?;
        order.hints.border.set(self.raw_len());
        self.store_order(cx, order)?;
        Ok(order)
    }

    /// Called before `key`, which is present, is removed.
    pub(super) fn note_removal(self, key: Value<'gc>) {
        if let Some(order) = self.order().filter(|_| !self.is_within_border(key)) {
            order.hints.removals.update(|count| count + 1);
        }
    }
}
