//! The part of a table that holds computed keys.
//!
//! Entries lie in order of insertion, and an open-addressed index at least twice as long finds them. So the
//! hash can be seeded secretly without iteration order depending on the seed. Removing a key only
//! sets its value to nil; the entry goes at the next rebuild. Such a dead key keeps nothing alive.
//! If finding it would read its content, the collector replaces it when it dies; any other is only
//! ever compared as bits.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use neyuki_gc::Gc;

use super::{Blob, Brand, Value};
use crate::Cx;
use crate::native::{Fault, Result};
use crate::table::Order;

/// The only pointer to a part. It cannot be copied and its safe methods lend nothing, so a blob can
/// be freed as soon as it has been replaced. Stores need their table's barrier.
#[repr(transparent)]
pub(super) struct HashPart<'gc>(Cell<NonNull<Head<'gc>>>, Brand<'gc>);

/// Followed by `capacity` entries, then by the index, whose slots hold an entry's number from 1.
#[repr(C)]
pub(super) struct Head<'gc> {
    pub capacity: u32,
    pub used: Cell<u32>,
    pub mask: u32,
    /// Whether a key might belong in the array part, were that to grow.
    has_indices: Cell<bool>,
    order: Cell<Option<Gc<'gc, Order<'gc>>>>,
}

#[repr(C)]
pub(super) struct Entry<'gc> {
    pub key: Cell<Value<'gc>>,
    pub value: Cell<Value<'gc>>,
}

/// What every table without a hash part points at: a head of zeros and one empty index slot.
static EMPTY: [u64; 4] = [0; 4];

impl<'gc> HashPart<'gc> {
    #[inline(always)]
    pub fn empty() -> Self {
        Self(Cell::new(NonNull::from(&EMPTY).cast()), PhantomData)
    }

    /// The address that a table without a hash part holds.
    pub fn empty_address() -> usize {
        (&raw const EMPTY).expose_provenance()
    }

    /// `capacity` is a power of two, no more than 2^30.
    pub fn allocate(cx: Cx<'gc>, capacity: usize) -> Result<'gc, Self> {
        assert!(capacity.is_power_of_two() && capacity <= 1 << 30);
        let blob = cx.collector.allocate(size_for(capacity)).ok_or_else(Fault::out_of_memory)?;
        let part = Self(Cell::new(blob.cast()), PhantomData);
        // SAFETY: the blob is new and has room for the head, the entries and the index.
        unsafe {
            part.0.get().write(Head {
                capacity: capacity as u32,
                used: Cell::new(0),
                mask: (index_slots(capacity) - 1) as u32,
                has_indices: Cell::new(false),
                order: Cell::new(None),
            });
            part.index().write_bytes(0, index_slots(capacity));
        }
        Ok(part)
    }

    /// Takes over the content of `new`, and gives up the old blob.
    pub fn replace(&self, new: Self) -> Option<Blob> {
        let old = self.blob();
        self.0.set(new.0.get());
        old
    }

    /// The blob and its size, unless this is the shared empty part.
    #[inline(always)]
    pub fn blob(&self) -> Option<Blob> {
        let capacity = self.head().capacity as usize;
        (capacity > 0).then(|| (self.0.get().cast(), size_for(capacity)))
    }

    /// The number of entries, removed ones included.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.head().used.get() as usize
    }

    #[inline(always)]
    pub fn has_indices(&self) -> bool {
        self.head().has_indices.get()
    }

    #[inline(always)]
    pub fn order(&self) -> Option<Gc<'gc, Order<'gc>>> {
        self.head().order.get()
    }

    /// The shared empty part is left as it is.
    #[inline]
    pub fn set_order(&self, order: Option<Gc<'gc, Order<'gc>>>) {
        if self.head().capacity > 0 {
            self.head().order.set(order);
        }
    }

    /// The key and value at `position`, be they removed or not.
    #[inline(always)]
    pub fn get(&self, position: usize) -> Option<(Value<'gc>, Value<'gc>)> {
        // SAFETY: the slice is used only here.
        unsafe { self.entries() }.get(position).map(|entry| (entry.key.get(), entry.value.get()))
    }

    #[inline(always)]
    pub fn replace_value(&self, position: usize, value: Value<'gc>) -> Value<'gc> {
        // SAFETY: the slice is used only here.
        unsafe { self.entries()[position].value.replace(value) }
    }

    #[inline(always)]
    pub fn set_key(&self, position: usize, key: Value<'gc>) {
        // SAFETY: the slice is used only here.
        unsafe { self.entries()[position].key.set(key) };
    }

    /// # Safety
    /// The slice is not used after [`replace`](Self::replace).
    #[inline(always)]
    pub unsafe fn entries(&self) -> &[Entry<'gc>] {
        // SAFETY: the first `used` entries are initialised.
        unsafe { slice::from_raw_parts(self.first_entry(), self.len()) }
    }

    /// The position and value of the entry whose key has the bits of `key`.
    #[inline(always)]
    pub fn find_identical(&self, hash: u64, key: Value<'gc>) -> Option<(usize, Value<'gc>)> {
        self.find(hash, |entry| entry.key.get().is(key))
    }

    /// As `find_identical`, for keys that are compared by content.
    #[inline(always)]
    pub fn find_equal(&self, hash: u64, key: Value<'gc>) -> Option<(usize, Value<'gc>)> {
        self.find(hash, |entry| {
            let other = entry.key.get();
            let may_be_freed = entry.value.get().is_nil() && !other.is_kept_as_dead_key();
            !may_be_freed && other.raw_equals(key)
        })
    }

    #[inline(always)]
    fn find(&self, hash: u64, is_key: impl Fn(&Entry<'gc>) -> bool) -> Option<(usize, Value<'gc>)> {
        let (mask, entries, index) = (self.head().mask as usize, self.first_entry(), self.index());
        let mut slot = hash as usize & mask;
        loop {
            // SAFETY: the mask keeps the slot in the index, whose numbers name used entries.
            unsafe {
                let position = (index.add(slot).read() as usize).checked_sub(1)?;
                let entry = &*entries.add(position);
                if is_key(entry) {
                    std::hint::assert_unchecked(position < self.len());
                    return Some((position, entry.value.get()));
                }
            }
            slot = (slot + 1) & mask;
        }
    }

    /// Adds an entry, or returns false if the part is full.
    #[inline(always)]
    pub fn push(&self, hash: u64, key: Value<'gc>, value: Value<'gc>) -> bool {
        let (head, entries, index) = (self.head(), self.first_entry(), self.index());
        let position = head.used.get();
        if position == head.capacity {
            return false;
        }
        let mut slot = hash as usize & head.mask as usize;
        // SAFETY: the entry is within the capacity, and the index is at most half full.
        unsafe {
            let entry = Entry { key: Cell::new(key), value: Cell::new(value) };
            entries.add(position as usize).write(entry);
            while index.add(slot).read() != 0 {
                slot = (slot + 1) & head.mask as usize;
            }
            index.add(slot).write(position + 1);
        }
        head.used.set(position + 1);
        if key.unbiased() as u64 >> 32 == 0 {
            head.has_indices.set(true);
        }
        true
    }

    #[inline(always)]
    fn head(&self) -> &Head<'gc> {
        // SAFETY: the head is initialised, and no method keeps it across `replace`. That of the
        // shared empty part, whose capacity is zero, is never written.
        unsafe { self.0.get().as_ref() }
    }

    #[inline(always)]
    fn first_entry(&self) -> *mut Entry<'gc> {
        self.0.get().as_ptr().wrapping_add(1).cast()
    }

    #[inline(always)]
    fn index(&self) -> *mut u32 {
        self.first_entry().wrapping_add(self.head().capacity as usize).cast()
    }
}

fn size_for(capacity: usize) -> usize {
    size_of::<Head>() + capacity * size_of::<Entry>() + index_slots(capacity) * size_of::<u32>()
}

/// A second probe is a mispredicted branch, which a few more bytes make rare in a small table.
fn index_slots(capacity: usize) -> usize {
    if capacity <= 1024 { 4 * capacity } else { 2 * capacity }
}
