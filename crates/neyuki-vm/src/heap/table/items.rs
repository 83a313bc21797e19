//! The array part: the values of the integer keys from 0 up to its capacity.

use std::cell::Cell;
use std::ops::{Range, RangeInclusive};
use std::slice;

use neyuki_gc::raw::{MAX_SMALL_SIZE, SizeClass};

use super::{ArrayHead, ITEMS_ARE_BLOB, Table};
use crate::native::{Fault, Result};
use crate::{Cx, Value};

impl<'gc> Table<'gc> {
    #[inline(always)]
    pub(super) fn array_head(self) -> *mut ArrayHead {
        self.data().items.get().cast::<ArrayHead>().wrapping_sub(1)
    }

    #[inline(always)]
    pub(crate) fn item_capacity(self) -> usize {
        // SAFETY: a head always precedes the items.
        unsafe { (*self.array_head()).capacity as usize }
    }

    /// The length that `#` gives without `__len`.
    #[inline(always)]
    pub fn raw_len(self) -> usize {
        // SAFETY: a head always precedes the items.
        unsafe { (*self.array_head()).border as usize }
    }

    /// # Panics
    /// If the array part has no capacity.
    #[inline(always)]
    pub(crate) fn store_border(self, border: u32) {
        assert!(self.item_capacity() > 0);
        // SAFETY: a head with capacity is this table's own.
        unsafe { (*self.array_head()).border = border };
    }

    /// # Safety
    /// The slice is not used after [`resize_items`](Self::resize_items), which may free it.
    #[inline(always)]
    pub(in crate::heap) unsafe fn items(self) -> &'gc [Cell<Value<'gc>>] {
        // SAFETY: every slot within the capacity is initialised.
        unsafe { slice::from_raw_parts(self.data().items.get().cast(), self.item_capacity()) }
    }

    /// The item at `index`, if the array part reaches it.
    #[inline(always)]
    pub(crate) fn item(self, index: usize) -> Option<Value<'gc>> {
        // SAFETY: the slice is used only here.
        unsafe { self.items() }.get(index).map(Cell::get)
    }

    #[inline(always)]
    pub(crate) fn store_item(self, cx: Cx<'gc>, index: usize, value: Value<'gc>) {
        self.barrier(cx, value);
        // SAFETY: the slice is used only here.
        unsafe { self.items()[index].set(value) };
    }

    /// # Safety
    /// `index` is below the capacity, and the caller takes care of the barrier.
    #[inline(always)]
    pub(crate) unsafe fn store_item_unchecked(self, index: usize, value: Value<'gc>) {
        // SAFETY: passed on to the caller.
        unsafe { self.data().items.get().add(index).write(value) };
    }

    /// Moves the items at `from` so that they start at `to`.
    #[inline(always)]
    pub(crate) fn shift_items(self, cx: Cx<'gc>, from: Range<usize>, to: usize) {
        self.announce_move(cx);
        assert!(to + from.len() <= self.item_capacity());
        // SAFETY: both ranges are in bounds, and the table gains no value, so it needs no barrier.
        unsafe {
            let source = &self.items()[from];
            self.data().items.get().add(to).copy_from(source.as_ptr().cast(), source.len());
        }
    }

    /// Sets the items in `range` to `value`.
    #[inline]
    pub(crate) fn fill_items(self, cx: Cx<'gc>, range: Range<usize>, value: Value<'gc>) {
        self.barrier(cx, value);
        // SAFETY: the slice is used only here.
        unsafe { &self.items()[range] }.iter().for_each(|slot| slot.set(value));
    }

    /// Stores the items at `from` in `target`, which is another table, from index `to` on.
    #[inline]
    pub(crate) fn store_items_in(self, cx: Cx<'gc>, from: Range<usize>, target: Self, to: usize) {
        // SAFETY: a barrier resizes nothing.
        for (from, to) in unsafe { self.items()[from].iter().zip(&target.items()[to..]) } {
            target.barrier(cx, from.get());
            to.set(from.get());
        }
    }

    /// Appends the items in `range` to `out` if the array part holds them all, and tells whether it does.
    #[inline]
    pub(crate) fn try_read_items(self, range: Range<usize>, out: &mut Vec<Value<'gc>>) -> bool {
        // SAFETY: the slice is used only here.
        let items = unsafe { self.items() }.get(range);
        items.map(|items| out.extend(items.iter().map(Cell::get))).is_some()
    }

    /// Whether the array part has a value at every index in `range`.
    #[inline]
    pub(crate) fn has_all_items(self, range: RangeInclusive<usize>) -> bool {
        // SAFETY: the slice is used only here.
        let items = unsafe { self.items() }.get(range);
        items.is_some_and(|items| !items.iter().any(|item| item.get().is_nil()))
    }

    /// The first index in `range` whose item is raw-equal to `value`.
    #[inline]
    pub(crate) fn search_items(self, range: Range<usize>, value: Value<'gc>) -> Option<usize> {
        // SAFETY: a comparison resizes nothing.
        let mut items = unsafe { &self.items()[range.clone()] }.iter().map(Cell::get);
        // A small integer has one other form, as a float.
        let twin = value.as_small_integer().map_or(value, |integer| (integer as f64).into());
        let offset = match value.is_identified_by_bits() && !value.is(0.into()) {
            true => items.position(|item| item.is(value) || item.is(twin)),
            false => items.position(|item| item.raw_equals(value)),
        };
        offset.map(|offset| range.start + offset)
    }

    /// How many items are not nil.
    pub(crate) fn count_items(self) -> usize {
        // SAFETY: the slice is used only here.
        unsafe { self.items() }.iter().filter(|item| !item.get().is_nil()).count()
    }

    /// Gives the array part at least `capacity` slots. Items past the new end are dropped.
    pub(crate) fn resize_items(self, cx: Cx<'gc>, capacity: usize) -> Result<'gc, ()> {
        assert!((1..1 << 31).contains(&capacity));
        let size = SizeClass::round_up((capacity + 1) * 8);
        let (capacity, border) = (size / 8 - 1, self.raw_len() as u32);
        let (kept, [_, old, _]) = (self.item_capacity().min(capacity), self.blobs());
        let growing = old.filter(|(_, old_size)| (MAX_SMALL_SIZE + 1..size).contains(old_size));
        // SAFETY: the blob has room for the head and `capacity` slots, and all are written. No
        // caller of `items` holds on to the old ones.
        unsafe {
            let blob = match growing {
                Some((blob, old_size)) => cx.collector.grow_blob(blob, old_size, size),
                None => cx.collector.allocate(size),
            };
            let head = blob.ok_or_else(Fault::out_of_memory)?.cast::<ArrayHead>();
            head.write(ArrayHead { capacity: capacity as u32, border });
            let items = head.add(1).cast::<Value<'gc>>().as_ptr();
            (kept..capacity).for_each(|index| items.add(index).write(Value::NIL));
            let old_items = self.data().items.replace(items);
            if growing.is_none() {
                items.copy_from_nonoverlapping(old_items, kept);
                self.mark_blob(ITEMS_ARE_BLOB);
                self.replace_blob(cx, old, Some((head.cast(), size)));
            }
        }
        Ok(())
    }
}
