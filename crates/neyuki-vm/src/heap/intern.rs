//! The set of short strings, which does not keep them alive.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;
use neyuki_gc::Tracer;
use neyuki_gc::raw::{Collector, Header, Liveness, Object, SizeClass};

use super::bytes::{are_equal, copy};
use super::string::{MAX_SHORT_LENGTH, short_bytes};
use super::{Kind, Str};
use crate::Cx;

pub(crate) struct Interner {
    /// The string of each byte, then the empty string. These skip hashing and never die.
    tiny: [Cell<Option<Object>>; 257],
    sets: RefCell<Sets>,
}

/// Most strings die young. Keeping those apart lets a minor collection empty their set at once.
#[derive(Default)]
struct Sets {
    young: HashTable<Object>,
    old: HashTable<Object>,
}

impl Default for Interner {
    fn default() -> Self {
        Self { tiny: [const { Cell::new(None) }; 257], sets: RefCell::default() }
    }
}

impl<'gc> Cx<'gc> {
    /// The string of one byte.
    #[inline(always)]
    pub fn byte_string(self, byte: u8) -> Str<'gc> {
        self.tiny_string(byte.into())
    }

    /// The empty string.
    #[inline(always)]
    pub fn empty_string(self) -> Str<'gc> {
        self.tiny_string(256)
    }

    #[inline(always)]
    fn tiny_string(self, index: usize) -> Str<'gc> {
        let object = self.strings.tiny[index].get().unwrap_or_else(|| self.new_tiny_string(index));
        // SAFETY: the list holds short strings, and is a root.
        unsafe { Str::from_short(object) }
    }

    #[cold]
    #[inline(never)]
    fn new_tiny_string(self, index: usize) -> Object {
        let object = allocate(&self.collector, u8::try_from(index).ok().as_slice(), 0);
        self.strings.tiny[index].set(Some(object));
        object
    }

    #[inline(always)]
    pub(super) fn intern(self, bytes: &[u8]) -> Str<'gc> {
        match bytes {
            [] => self.empty_string(),
            [byte] => self.byte_string(*byte),
            _ => self.intern_hashed(bytes),
        }
    }

    fn intern_hashed(self, bytes: &[u8]) -> Str<'gc> {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(bytes);
        let hash = hasher.finish() as u32;
        let Sets { young, old } = &mut *self.strings.sets.borrow_mut();
        let object = match find(old, hash, bytes) {
            Some(object) => object,
            None if let Some(object) = find(young, hash, bytes) => object,
            None => add(&self.collector, young, hash, bytes),
        };
        // SAFETY: the sets hold short strings.
        unsafe { Str::from_short(object) }
    }
}

#[inline(always)]
fn find(set: &HashTable<Object>, hash: u32, bytes: &[u8]) -> Option<Object> {
    let found = set.find(
        spread(hash),
        #[inline(always)]
        |object| {
            // SAFETY: the sets hold short strings, and lose them before they are freed.
            object.header().word.get() == hash && are_equal(unsafe { short_bytes(*object) }, bytes)
        },
    );
    found.copied()
}

#[inline(never)]
fn add(collector: &Collector, set: &mut HashTable<Object>, hash: u32, bytes: &[u8]) -> Object {
    *set.insert_unique(spread(hash), allocate(collector, bytes, hash), stored_hash).get()
}

#[inline(always)]
fn allocate(collector: &Collector, bytes: &[u8], hash: u32) -> Object {
    assert!(bytes.len() <= MAX_SHORT_LENGTH);
    let class = SizeClass::of(size_of::<Header>() + bytes.len()).expect("a short string is small");
    let cell = collector.allocate_small(class).cast::<Header>();
    // SAFETY: the cell is new and has room for the header and the bytes.
    unsafe {
        cell.write(Header::new(Kind::ShortString as u8, 0, [bytes.len() as u8, 0], hash));
        copy(bytes, cell.add(1).cast().as_ptr());
        Object::new(cell)
    }
}

/// The table takes its position from the low bits and its tag from the high ones.
#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn stored_hash(object: &Object) -> u64 {
    spread(object.header().word.get())
}

impl Interner {
    pub const TINY_OFFSET: usize = std::mem::offset_of!(Self, tiny);

    pub(super) fn trace(&self, tracer: &mut Tracer) {
        self.tiny.iter().filter_map(Cell::get).for_each(|object| tracer.mark_leaf(object));
    }

    pub(super) fn forget_dead(&self, collector: &Collector, liveness: Liveness) {
        let Sets { young, old } = &mut *self.sets.borrow_mut();
        if liveness.is_major {
            old.retain(|object| !liveness.is_dead(*object));
            if old.len() < old.capacity() / 8 {
                old.shrink_to(old.len() * 2, stored_hash);
            }
        }
        let made = young.len();
        if old.try_reserve(made, stored_hash).is_err() {
            young.retain(|object| !liveness.is_dead(*object));
            return collector.note_refusal();
        }
        for object in young.drain().filter(|object| !liveness.is_dead(*object)) {
            old.insert_unique(stored_hash(&object), object, stored_hash);
        }
        if made < young.capacity() / 8 {
            young.shrink_to(made * 2, stored_hash);
        }
    }
}
