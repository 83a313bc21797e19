//! The entries: a table's access to its hash part.

use neyuki_gc::Gc;

use super::{Flags, HashPart, Table};
use crate::native::Result;
use crate::table::{Order, Shape};
use crate::{Cx, Value};

impl<'gc> Table<'gc> {
    #[inline(always)]
    fn hash(self) -> &'gc HashPart<'gc> {
        &self.data().hash
    }

    /// The number of entries, removed ones included.
    #[inline(always)]
    pub(crate) fn entry_count(self) -> usize {
        self.hash().len()
    }

    #[inline(always)]
    pub(crate) fn may_have_hashed_indices(self) -> bool {
        self.hash().has_indices()
    }

    /// The key and value at `position`, unless that entry is removed or past the end.
    #[inline(always)]
    pub(crate) fn entry(self, position: usize) -> Option<(Value<'gc>, Value<'gc>)> {
        self.hash().get(position).filter(|(_, value)| !value.is_nil())
    }

    /// The position and value of the entry whose key has the bits of `key`.
    #[inline(always)]
    pub(crate) fn find_identical(self, hash: u64, key: Value<'gc>) -> Option<(usize, Value<'gc>)> {
        self.hash().find_identical(hash, key)
    }

    /// As `find_identical`, for keys that are compared by content.
    pub(crate) fn find_equal(self, hash: u64, key: Value<'gc>) -> Option<(usize, Value<'gc>)> {
        self.hash().find_equal(hash, key)
    }

    /// Sets the value of the entry that was found for `key`.
    #[inline(always)]
    pub(crate) fn store_entry(
        self,
        cx: Cx<'gc>,
        position: usize,
        key: Value<'gc>,
        value: Value<'gc>,
    ) {
        if self.hash().replace_value(position, value).is_nil() {
            self.hash().set_key(position, key);
            self.admit_key(cx, key);
        }
        self.barrier(cx, value);
    }

    #[inline(always)]
    fn admit_key(self, cx: Cx<'gc>, key: Value<'gc>) {
        self.barrier(cx, key);
        if self.shape().is_dictionary() {
            self.drop_fields(Shape::DICTIONARY);
        }
    }

    /// # Safety
    /// The entry is not removed, and the caller takes care of the barrier.
    #[inline(always)]
    pub(crate) unsafe fn overwrite_entry_unchecked(self, position: usize, value: Value<'gc>) {
        self.hash().replace_value(position, value);
    }

    /// Adds an entry for an absent key, or returns false if the hash part is full.
    #[inline(always)]
    pub(crate) fn push_entry(
        self,
        cx: Cx<'gc>,
        hash: u64,
        key: Value<'gc>,
        value: Value<'gc>,
    ) -> bool {
        self.admit_key(cx, key);
        self.barrier(cx, value);
        self.hash().push(hash, key, value)
    }

    /// Copies the entries that are not removed to a part of `capacity`, a power of two.
    pub(crate) fn rebuild_entries(self, cx: Cx<'gc>, capacity: usize) -> Result<'gc, ()> {
        let new = HashPart::allocate(cx, capacity)?;
        for (key, value) in (0..self.entry_count()).filter_map(|position| self.entry(position)) {
            assert!(new.push(key.key_hash(cx), key, value));
        }
        if new.len() < self.entry_count() {
            self.announce_move(cx);
        }
        new.set_order(self.order());
        self.replace_hash(cx, new);
        Ok(())
    }

    pub(crate) fn drop_entries(self, cx: Cx<'gc>) {
        self.replace_hash(cx, HashPart::empty());
        self.set_flag(Flags::ORDERED, false);
    }

    fn replace_hash(self, cx: Cx<'gc>, new: HashPart<'gc>) {
        let old = self.hash().replace(new);
        // SAFETY: a part that is no table's yet is new, and the only pointer to the old one is gone.
        unsafe { self.replace_blob(cx, old, self.hash().blob()) };
    }

    /// The sorted keys, if the table keeps them.
    #[inline]
    pub(crate) fn order(self) -> Option<Gc<'gc, Order<'gc>>> {
        self.hash().order()
    }

    pub(crate) fn drop_order(self) {
        self.hash().set_order(None);
        self.set_flag(Flags::ORDERED, false);
    }

    pub(crate) fn store_order(self, cx: Cx<'gc>, order: Gc<'gc, Order<'gc>>) -> Result<'gc, ()> {
        if self.hash().blob().is_none() {
            self.rebuild_entries(cx, 1)?;
        }
        cx.collector.remember(self.object());
        self.hash().set_order(Some(order));
        self.set_flag(Flags::ORDERED, true);
        Ok(())
    }
}
