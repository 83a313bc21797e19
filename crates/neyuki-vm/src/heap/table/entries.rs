//! The entries: a table's access to its hash part.

use neyuki_gc::Gc;

use super::{Flags, HashPart, Table};
use crate::native::Result;
use crate::table::{Order, Shape};
use crate::{Cx, Value};

impl<'gc> Table<'gc> {
    #[inline(always)]
    fn hash(self) -> HashPart<'gc> {
        self.data().hash.get()
    }

    /// The number of entries, removed ones included.
    #[inline(always)]
    pub(crate) fn entry_count(self) -> usize {
        self.hash().entries().len()
    }

    #[inline(always)]
    pub(crate) fn may_have_hashed_indices(self) -> bool {
        self.hash().head().has_indices.get()
    }

    /// The key and value at `position`, unless that entry is removed or past the end.
    #[inline(always)]
    pub(crate) fn entry(self, position: usize) -> Option<(Value<'gc>, Value<'gc>)> {
        let entry = self.hash().entries().get(position)?;
        (!entry.value.get().is_nil()).then(|| (entry.key.get(), entry.value.get()))
    }

    /// The position and value of the entry whose key has the bits of `key`.
    #[inline(always)]
    pub(crate) fn find_identical(self, hash: u64, key: Value<'gc>) -> Option<(usize, Value<'gc>)> {
        let position = self.hash().find(hash, |entry| entry.key.get().is(key))?;
        Some((position, self.hash().entries()[position].value.get()))
    }

    /// As `find_identical`, for keys that are compared by content.
    pub(crate) fn find_equal(self, hash: u64, key: Value<'gc>) -> Option<(usize, Value<'gc>)> {
        let position = self.hash().find(hash, |entry| {
            let other = entry.key.get();
            let may_be_freed = entry.value.get().is_nil() && !other.is_kept_as_dead_key();
            !may_be_freed && other.raw_equals(key)
        })?;
        Some((position, self.hash().entries()[position].value.get()))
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
        let entry = &self.hash().entries()[position];
        self.barrier(cx, value);
        if entry.value.replace(value).is_nil() {
            self.admit_key(cx, key);
            entry.key.set(key);
        }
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
        self.hash().entries()[position].value.set(value);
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
        let (old, new) = (self.hash(), HashPart::allocate(cx, capacity)?);
        for (key, value) in (0..self.entry_count()).filter_map(|position| self.entry(position)) {
            assert!(new.push(key.key_hash(cx), key, value));
        }
        if new.entries().len() < old.entries().len() {
            self.announce_move(cx);
        }
        new.head().order.set(old.head().order.get());
        self.data().hash.set(new);
        self.replace_blob(cx, old.blob(), new.blob());
        Ok(())
    }

    pub(crate) fn drop_entries(self, cx: Cx<'gc>) {
        let old = self.data().hash.replace(HashPart::empty());
        self.set_flag(Flags::ORDERED, false);
        self.replace_blob(cx, old.blob(), None);
    }

    /// The sorted keys, if the table keeps them.
    #[inline]
    pub(crate) fn order(self) -> Option<Gc<'gc, Order<'gc>>> {
        self.hash().head().order.get()
    }

    pub(crate) fn drop_order(self) {
        if self.order().is_some() {
            self.hash().head().order.set(None);
        }
        self.set_flag(Flags::ORDERED, false);
    }

    pub(crate) fn store_order(self, cx: Cx<'gc>, order: Gc<'gc, Order<'gc>>) -> Result<'gc, ()> {
        if self.hash().blob().is_none() {
            self.rebuild_entries(cx, 1)?;
        }
        cx.collector.remember(self.object());
        self.hash().head().order.set(Some(order));
        self.set_flag(Flags::ORDERED, true);
        Ok(())
    }
}
