//! Neyuki's sorted walk: items 1 to `#t`, then the other keys by an [`Order`].
//!
//! An order lists keys, not places, so it survives any change to the table; a key whose value has
//! gone is skipped. Tables that hold only fields share their shape's order. Any other table keeps
//! its own until it gains a key. One that `next` is walking files new keys on the side instead, so
//! that alternating stores and `next` calls do not sort again and again.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::Bound;

use neyuki_gc::{Gc, GcCell, GcRefCell, Rootable, Trace};
use neyuki_number::compare;

use crate::heap::Packed;
use crate::native::Result;
use crate::{Cx, Str, Table, UserData, Value};

/// Holes that `next` may cross before it starts to remember where the items begin.
const SHORT_SCAN: usize = 32;

/// A position in an order, its key, and the key's value.
pub(crate) type Listed<'gc> = (usize, Value<'gc>, Value<'gc>);

#[derive(Trace)]
pub(crate) struct Order<'gc> {
    keys: Box<[Value<'gc>]>,
    /// Keys added since, and keys of `keys` that were removed and came back.
    added: GcRefCell<BTreeSet<Key<'gc>>>,
    /// The value in which loops hold it, once one has.
    handle: GcCell<Value<'gc>>,
    #[trace(skip)]
    hints: Hints,
}

#[derive(Default)]
struct Hints {
    has_objects: Cell<bool>,
    serves_next: Cell<bool>,
    /// The keys before this one have been seen removed.
    first_live: Cell<usize>,
    /// Where `next` last found a key.
    last_found: Cell<usize>,
    /// The items below this one are holes.
    first_item: Cell<usize>,
    /// The holes below `first_item` that have been filled since.
    refilled: RefCell<BTreeSet<usize>>,
    /// How often a key outside the border has been removed.
    removals: Cell<usize>,
    /// `#t` when the keys were listed. While it is no higher, they all lie outside the border.
    border: Cell<usize>,
}

/// What `next` last gave for a few tables, if that was an index: the table's bits, the index, and
/// whether it was an item. Once the index is removed, nothing else tells which step its walk is in.
#[derive(Default)]
pub(crate) struct RecentIndices([Cell<(u64, usize, bool)>; 16]);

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

/// Names an order's type, for a loop to keep one in a register.
pub(crate) struct OrderRoot;

impl Rootable for OrderRoot {
    type Root<'gc> = Gc<'gc, Order<'gc>>;
}

#[derive(Clone, Copy, Trace)]
struct Key<'gc>(Value<'gc>);

impl Key<'_> {
    /// The key's class, and a number that orders it within that as far as a number can.
    #[inline(always)]
    fn rank(self) -> (u8, u64) {
        if let Some(string) = self.0.as_string() {
            let prefix = Packed::of_bytes(&string[..string.len().min(8)]).unwrap_or_default();
            (1, prefix.first_word().swap_bytes())
        } else if let Some(float) = self.0.to_float() {
            let bits = float.to_bits();
            (0, if float < 0.0 { !bits } else { bits | 1 << 63 })
        } else {
            (2, self.0.to_bits())
        }
    }

    fn break_tie(self, other: Self) -> Ordering {
        match (self.0.as_string(), other.0.as_string()) {
            (Some(a), Some(b)) => a.as_bytes().cmp(&b),
            _ => self
                .0
                .as_number()
                .zip(other.0.as_number())
                .and_then(|(a, b)| compare(&a, &b))
                .unwrap_or(Ordering::Equal),
        }
    }
}

impl Ord for Key<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank()).then_with(|| self.break_tie(*other))
    }
}

impl PartialOrd for Key<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.raw_equals(other.0)
    }
}

impl Eq for Key<'_> {}

impl<'gc> Order<'gc> {
    pub fn of(cx: Cx<'gc>, mut keys: Vec<Value<'gc>>) -> Gc<'gc, Self> {
        cx.spend(keys.len());
        let hints = Hints::default();
        hints.has_objects.set(keys.iter().any(|key| is_object_key(*key)));
        if keys.len() > 1 {
            let mut ranked: Vec<_> = keys.iter().map(|key| (Key(*key).rank(), Key(*key))).collect();
            ranked.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.break_tie(b.1)));
            keys.iter_mut().zip(ranked).for_each(|(place, (_, key))| *place = key.0);
        }
        let size = size_of_val(&*keys);
        let order = Gc::new(
            cx.mutation(),
            Self {
                keys: keys.into(),
                added: GcRefCell::default(),
                handle: GcCell::default(),
                hints,
            },
        );
        order.set_external_size(cx.mutation(), size);
        order
    }

    /// A value that holds `order` as an [`OrderRoot`].
    #[inline]
    pub fn handle(cx: Cx<'gc>, order: Gc<'gc, Self>) -> Value<'gc> {
        if order.handle.get().is_nil() {
            order.set(
                cx.mutation(),
                &order.handle,
                UserData::traced::<OrderRoot>(cx, order).into(),
            );
        }
        order.handle.get()
    }

    pub fn has_objects(&self) -> bool {
        self.hints.has_objects.get()
    }

    /// The first listed key from `start` on that `table` still has.
    #[inline(always)]
    pub fn entry_from(&self, cx: Cx<'gc>, table: Table<'gc>, start: usize) -> Option<Listed<'gc>> {
        for (position, key) in (start..).zip(self.keys.get(start..)?) {
            let value = table.get(cx, *key);
            if !value.is_nil() {
                return Some((position, *key, value));
            }
        }
        None
    }

    fn lists(&self, key: Value<'gc>) -> bool {
        self.search(key).is_ok() || self.added.borrow().contains(&Key(key))
    }

    fn search(&self, key: Value<'gc>) -> std::result::Result<usize, usize> {
        let last = self.hints.last_found.get();
        if self.keys.get(last).is_some_and(|known| known.is(key)) {
            return Ok(last);
        }
        self.keys.binary_search_by(|known| Key(*known).cmp(&Key(key)))
    }
}

fn is_object_key(key: Value) -> bool {
    key.is_object() && key.as_short_string().is_none()
}

impl<'gc> Table<'gc> {
    /// Neyuki's `next`: the key and value that follow `key` in sorted order, or the first for nil.
    pub fn next_sorted(
        self,
        cx: Cx<'gc>,
        key: Value<'gc>,
    ) -> Result<'gc, Option<(Value<'gc>, Value<'gc>)>> {
        let key = key.to_key(cx);
        let index = if key.is_nil() { 0 } else { key.unbiased() as usize };
        let is_among_items = key.is_nil() || (1..=self.raw_len()).contains(&index);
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
        let next = self.next_listed(cx, order, (!is_among_items && !was_item).then_some(key));
        if let Some(index) = next.and_then(|(key, _)| key.as_small_integer()) {
            cx.recent_indices.note(self, index as usize, false);
        }
        Ok(next)
    }

    /// The table's own order, unless it lists what has become an item.
    fn current_order(self) -> Option<Gc<'gc, Order<'gc>>> {
        let order = self.order()?;
        if order.hints.border.get() < self.raw_len() && self.has_listed_index(&order) {
            self.drop_order();
            return None;
        }
        Some(order)
    }

    /// Whether the border has risen over a key that `order` lists.
    fn has_listed_index(self, order: &Order<'gc>) -> bool {
        let risen = order.hints.border.replace(self.raw_len()) + 1..=self.raw_len();
        let mut keys = risen.map(|index| Value::from(index as u32));
        keys.any(|key| order.lists(key))
    }

    fn next_item_for_next(
        self,
        cx: Cx<'gc>,
        start: usize,
    ) -> Result<'gc, Option<(usize, Value<'gc>)>> {
        if let Some(order) = self.order() {
            let refilled = &mut *order.hints.refilled.borrow_mut();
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
        order: Gc<'gc, Order<'gc>>,
        after: Option<Value<'gc>>,
    ) -> Option<(Value<'gc>, Value<'gc>)> {
        let hints = &order.hints;
        let start = after.map_or(0, |key| order.search(key).map_or_else(|gap| gap, |at| at + 1));
        let is_own = self.order().is_some();
        let listed = order.entry_from(cx, self, start.max(hints.first_live.get()));
        let position = listed.map_or(order.keys.len(), |(position, ..)| position);
        hints.last_found.set(position);
        if is_own && start <= hints.first_live.get() {
            hints.first_live.set(position);
        }
        let listed = listed.map(|(_, key, value)| (key, value));
        let lower = after.map_or(Bound::Unbounded, |key| Bound::Excluded(Key(key)));
        loop {
            let added = order.added.borrow().range((lower, Bound::Unbounded)).next().copied();
            let Some(key) = added.filter(|key| listed.is_none_or(|(other, _)| *key < Key(other)))
            else {
                return listed;
            };
            let value = self.get(cx, key.0);
            if !value.is_nil() {
                return Some((key.0, value));
            }
            order.borrow_mut(cx.mutation(), &order.value().added).remove(&key);
        }
    }

    /// The keys outside 1 to `#t`, for a loop that has finished those, and the first of them as
    /// [`Order::entry_from`] gives it. `None` if there are none.
    #[inline]
    pub(crate) fn order_for_loop(
        self,
        cx: Cx<'gc>,
    ) -> Result<'gc, Option<(Gc<'gc, Order<'gc>>, Listed<'gc>)>> {
        if let Some(order) = self.current_order().filter(|order| order.added.borrow().is_empty()) {
            let first = order.entry_from(cx, self, order.hints.first_live.get());
            // A removed key that is still listed would be visited if the loop brought it back.
            if first.is_none_or(|(position, ..)| order.hints.removals.get() <= position) {
                first.inspect(|(position, ..)| order.hints.first_live.set(*position));
                return Ok(first.map(|first| (order, first)));
            }
        }
        if self.shape().field_count() == 0 && self.has_only_fields_outside_border() {
            return Ok(None);
        }
        let order = self.list_keys(cx)?;
        Ok(order.entry_from(cx, self, 0).map(|first| (order, first)))
    }

    /// The keys in the order of their bytes, with their values, some of which may be nil. `None`
    /// unless the table is a record, whose layout has that order ready.
    #[inline]
    pub fn sorted_fields(
        self,
        cx: Cx<'gc>,
    ) -> Option<impl DoubleEndedIterator<Item = (Str<'gc>, Value<'gc>)> + ExactSizeIterator> {
        let is_record = self.raw_len() == 0 && self.has_only_fields_outside_border();
        let keys = is_record.then(|| cx.shapes.order(cx, self.shape()).value().keys.iter())?;
        Some(keys.map(move |key| {
            let name = key.as_short_string().expect("a shape's keys are short strings");
            (name, self.get_name(cx, name))
        }))
    }

    /// Whether every key is an integer from 1 to `#t`.
    #[inline]
    pub fn has_only_items(self, cx: Cx<'gc>) -> bool {
        let is_item = |key: Value| (1..=self.raw_len()).contains(&(key.unbiased() as usize));
        self.shape().field_count() == 0 && self.has_only_fields_outside_border()
            || self.entries(cx).all(|(key, _)| is_item(key))
    }

    /// A quick test, which may say no although it is so.
    #[inline]
    fn has_only_fields_outside_border(self) -> bool {
        let spare = self.raw_len() + 1..self.item_capacity();
        self.entry_count() == 0
            && spare.len() <= 2 * self.raw_len() + SHORT_SCAN
            && spare.chain([0]).all(|index| self.item(index).is_none_or(Value::is_nil))
    }

    fn list_keys(self, cx: Cx<'gc>) -> Result<'gc, Gc<'gc, Order<'gc>>> {
        let is_full = (0..self.shape().field_count()).all(|slot| !self.field(slot).is_nil());
        if is_full && self.has_only_fields_outside_border() {
            self.drop_order();
            return Ok(cx.shapes.order(cx, self.shape()));
        }
        self.list_own_keys(cx)
    }

    fn list_own_keys(self, cx: Cx<'gc>) -> Result<'gc, Gc<'gc, Order<'gc>>> {
        let border = self.raw_len();
        let mut keys = Vec::with_capacity(self.entry_count() + self.shape().field_count());
        let mut cursor = border.min(self.item_capacity().saturating_sub(1));
        while let Some((position, key, _)) = self.entry_from(cx, cursor) {
            keys.extend((!(1..=border).contains(&(key.unbiased() as usize))).then_some(key));
            cursor = position + 1;
        }
        let order = Order::of(cx, keys);
        order.hints.border.set(border);
        self.store_order(cx, order)?;
        Ok(order)
    }

    /// Called before `key`, which is present, is removed.
    pub(super) fn note_removal(self, key: Value<'gc>) {
        let is_item = (1..=self.raw_len()).contains(&(key.unbiased() as usize));
        if let Some(order) = self.order().filter(|_| !is_item) {
            order.hints.removals.update(|count| count + 1);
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
                hints.refilled.borrow_mut().split_off(&hints.first_item.get());
            } else if index < hints.first_item.get() {
                hints.refilled.borrow_mut().insert(index);
            }
            hints.border.update(|border| border.min(self.raw_len()));
        } else if key.is_nil() || order.added.borrow().len() > order.keys.len() + SHORT_SCAN {
            self.drop_order();
        } else if !key.as_float().is_some_and(f64::is_nan) {
            hints.has_objects.update(|has| has || is_object_key(key));
            order.borrow_mut(cx.mutation(), &order.value().added).insert(Key(key));
        }
    }
}
