//! Making short strings, of which there is one for each content.
//!
//! The bytes of one that fits a [`Packed`] are followed by zeros up to the end of their word.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hasher};

use neyuki_gc::Tracer;
use neyuki_gc::raw::{Collector, Header, Liveness, Object, SizeClass};

use super::bytes::copy;
use super::string::{MAX_SHORT_LENGTH, short_bytes};
use super::string_set::StringSet;
use super::{Kind, Packed, Str, Value};
use crate::Cx;
use crate::table::HASH_MULTIPLIER;

const RECENT_STRINGS: usize = 512;

pub(crate) struct Interner {
    /// The string of each byte, then the empty string. These skip hashing and never die.
    tiny: [Cell<Option<Object>>; 257],
    /// Packed strings that were asked for since the last collection, by a cheap hash. Programs ask
    /// for the same few words again and again, and the set takes three dependent loads to answer.
    recent: Box<[Cell<Recent>; RECENT_STRINGS]>,
    set: RefCell<StringSet>,
}

#[derive(Clone, Copy)]
struct Recent {
    words: [u64; 2],
    length: usize,
    object: Option<Object>,
}

impl Recent {
    const NONE: Self = Self { words: [0; 2], length: 0, object: None };
}

impl Default for Interner {
    fn default() -> Self {
        Self {
            tiny: [const { Cell::new(None) }; 257],
            recent: Box::new([const { Cell::new(Recent::NONE) }; RECENT_STRINGS]),
            set: RefCell::default(),
        }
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
        let object = allocate_packed(
            &self.collector,
            Packed::of_bytes(u8::try_from(index).ok().as_slice()).unwrap_or_default(),
        );
        self.strings.tiny[index].set(Some(object));
        object
    }

    #[inline(always)]
    pub(super) fn intern(self, bytes: &[u8]) -> Str<'gc> {
        Packed::of_bytes(bytes)
            .map_or_else(|| self.intern_longer(bytes), |it| self.intern_packed(it))
    }

    #[inline(always)]
    pub(crate) fn intern_packed(self, text: Packed) -> Str<'gc> {
        match text.length {
            0 => self.empty_string(),
            1 => self.byte_string(text.bits as u8),
            length => self.intern_bits(text.bits, length),
        }
    }

    #[inline(never)]
    fn intern_bits(self, bits: u128, length: usize) -> Str<'gc> {
        let words = [bits as u64, (bits >> 64) as u64];
        let spread = words[0].wrapping_add(words[1]).wrapping_mul(HASH_MULTIPLIER);
        let slot = &self.strings.recent[(spread >> (64 - RECENT_STRINGS.ilog2())) as usize];
        let known = slot.get();
        let difference =
            known.words[0] ^ words[0] | known.words[1] ^ words[1] | (known.length ^ length) as u64;
        match known.object {
            // SAFETY: it is a short string, and no collection has come since it was noted.
            Some(object) if difference == 0 => unsafe { Str::from_short(object) },
            _ => self.intern_in_set(bits, length, slot),
        }
    }

    #[inline(never)]
    fn intern_in_set(self, bits: u128, length: usize, slot: &Cell<Recent>) -> Str<'gc> {
        let (text, hash) = (Packed { bits, length }, self.hasher.hash_one(bits) as u32);
        // SAFETY: the set holds short strings.
        let is_same = |object| unsafe { packed(object) } == Some(text);
        let string = self.find_or_add(hash, is_same, || allocate_packed(&self.collector, text));
        let words = [bits as u64, (bits >> 64) as u64];
        slot.set(Recent { words, length, object: Value::from(string).object() });
        string
    }

    #[inline(never)]
    fn intern_longer(self, bytes: &[u8]) -> Str<'gc> {
        assert!(bytes.len() <= MAX_SHORT_LENGTH);
        let mut hasher = self.hasher.build_hasher();
        hasher.write(bytes);
        let hash = hasher.finish() as u32;
        // SAFETY: the set holds short strings, and a new one has room for the bytes.
        unsafe {
            self.find_or_add(
                hash,
                |object| short_bytes(object) == bytes,
                || {
                    let object = allocate(&self.collector, bytes.len());
                    copy(bytes, object.cast::<Header>().add(1).cast().as_ptr());
                    object
                },
            )
        }
    }

    #[inline(always)]
    fn find_or_add(
        self,
        hash: u32,
        is_same: impl Fn(Object) -> bool,
        make: impl FnOnce() -> Object,
    ) -> Str<'gc> {
        let object =
            self.strings.set.borrow_mut().find_or_add(&self.collector, hash, is_same, make);
        // SAFETY: the set holds short strings.
        unsafe { Str::from_short(object) }
    }
}

/// # Safety
/// `object` is a short string.
#[inline(always)]
pub(super) unsafe fn packed(object: Object) -> Option<Packed> {
    let length = usize::from(object.header().bytes[0].get());
    // SAFETY: every string has one word, and one of more than eight bytes has two.
    let word = |index: usize| u64::from_le(unsafe { object.cast::<u64>().add(1 + index).read() });
    (length <= Packed::CAPACITY).then(|| {
        let second = word(usize::from(length > 8)) * u64::from(length > 8);
        Packed { bits: u128::from(second) << 64 | u128::from(word(0)), length }
    })
}

/// A string whose bytes are still to be written.
#[inline(always)]
fn allocate(collector: &Collector, length: usize) -> Object {
    let class = SizeClass::of(size_of::<Header>() + length).expect("a short string is small");
    let cell = collector.allocate_small(class).cast::<Header>();
    // SAFETY: the cell is new and has room for the header.
    unsafe {
        cell.write(Header::new(Kind::ShortString as u8, 0, [length as u8, 0], 0));
        Object::new(cell)
    }
}

#[inline(always)]
fn allocate_packed(collector: &Collector, Packed { bits, length }: Packed) -> Object {
    let object = allocate(collector, length);
    // SAFETY: as in `packed`. A string of one word has it written twice.
    unsafe {
        let words = object.cast::<u64>().add(1);
        words.add(usize::from(length > 8)).write(((bits >> 64) as u64).to_le());
        words.write((bits as u64).to_le());
    }
    object
}

impl Interner {
    pub const TINY_OFFSET: usize = std::mem::offset_of!(Self, tiny);

    pub(super) fn trace(&self, tracer: &mut Tracer) {
        self.tiny.iter().filter_map(Cell::get).for_each(|object| tracer.mark_leaf(object));
    }

    pub(super) fn forget_dead(&self, collector: &Collector, liveness: Liveness) {
        self.recent.iter().for_each(|slot| slot.set(Recent::NONE));
        self.set.borrow_mut().forget_dead(collector, liveness);
    }

    pub(super) fn forget_more(&self, liveness: Liveness) -> bool {
        self.set.borrow_mut().forget_more(liveness)
    }
}
