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

use super::{Brand, Value};
use crate::Cx;
use crate::native::{Fault, Result};
use crate::table::Order;

/// Valid until its table replaces it, which is why it stays inside this module's parent.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct HashPart<'gc>(NonNull<Head<'gc>>, Brand<'gc>);

/// Followed by `capacity` entries, then by the index, whose slots hold an entry's number from 1.
#[repr(C)]
pub(super) struct Head<'gc> {
    pub capacity: u32,
    pub used: Cell<u32>,
    pub mask: u32,
    /// Whether a key might belong in the array part, were that to grow.
    pub has_indices: Cell<bool>,
    pub order: Cell<Option<Gc<'gc, Order<'gc>>>>,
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
        Self(NonNull::from(&EMPTY).cast(), PhantomData)
    }

    /// `capacity` is a power of two, no more than 2^30.
    pub fn allocate(cx: Cx<'gc>, capacity: usize) -> Result<'gc, Self> {
        assert!(capacity.is_power_of_two() && capacity <= 1 << 30);
        let blob = cx.collector.allocate(size_for(capacity)).ok_or_else(Fault::out_of_memory)?;
        let part = Self(blob.cast(), PhantomData);
        // SAFETY: the blob is new and has room for the head, the entries and the index.
        unsafe {
            part.0.write(Head {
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

    /// The blob and its size, unless this is the shared empty part.
    #[inline(always)]
    pub fn blob(self) -> Option<(NonNull<u8>, usize)> {
        let capacity = self.head().capacity as usize;
        (capacity > 0).then(|| (self.0.cast(), size_for(capacity)))
    }

    /// The cells of the shared empty part, whose capacity is zero, must not be written.
    #[inline(always)]
    pub fn head(self) -> &'gc Head<'gc> {
        // SAFETY: the head is initialised.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn entries(self) -> &'gc [Entry<'gc>] {
        // SAFETY: the first `used` entries are initialised.
        unsafe { slice::from_raw_parts(self.first_entry(), self.head().used.get() as usize) }
    }

    #[inline(always)]
    fn first_entry(self) -> *mut Entry<'gc> {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    #[inline(always)]
    fn index(self) -> *mut u32 {
        self.first_entry().wrapping_add(self.head().capacity as usize).cast()
    }

    /// The position of the entry that `is_key` accepts.
    #[inline(always)]
    pub fn find(self, hash: u64, is_key: impl Fn(&Entry<'gc>) -> bool) -> Option<usize> {
        let mask = self.head().mask as usize;
        let mut slot = hash as usize & mask;
        loop {
            // SAFETY: the mask keeps the slot in the index, whose numbers name used entries.
            unsafe {
                let position = (self.index().add(slot).read() as usize).checked_sub(1)?;
                if is_key(&*self.first_entry().add(position)) {
                    std::hint::assert_unchecked(position < self.entries().len());
                    return Some(position);
                }
            }
            slot = (slot + 1) & mask;
        }
    }

    /// Adds an entry, or returns false if the part is full.
    #[inline(always)]
    pub fn push(self, hash: u64, key: Value<'gc>, value: Value<'gc>) -> bool {
        let head = self.head();
        let position = head.used.get();
        if position == head.capacity {
            return false;
        }
        let mut slot = hash as usize & head.mask as usize;
        // SAFETY: the entry is within the capacity, and the index is at most half full.
        unsafe {
            let entry = Entry { key: Cell::new(key), value: Cell::new(value) };
            self.first_entry().add(position as usize).write(entry);
            while self.index().add(slot).read() != 0 {
                slot = (slot + 1) & head.mask as usize;
            }
            self.index().add(slot).write(position + 1);
        }
        head.used.set(position + 1);
        if key.unbiased() as u64 >> 32 == 0 {
            head.has_indices.set(true);
        }
        true
    }
}

fn size_for(capacity: usize) -> usize {
    size_of::<Head>() + capacity * size_of::<Entry>() + index_slots(capacity) * size_of::<u32>()
}

/// A second probe is a mispredicted branch, which a few more bytes make rare in a small table.
fn index_slots(capacity: usize) -> usize {
    if capacity <= 1024 { 4 * capacity } else { 2 * capacity }
}
