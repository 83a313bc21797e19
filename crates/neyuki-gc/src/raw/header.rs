//! The word that starts every object, and a pointer to one.

use std::cell::Cell;
use std::ptr::NonNull;

/// The first eight bytes of every object.
#[repr(C)]
#[derive(Debug)]
pub struct Header {
    /// [`Header::NEEDS_BARRIER`], and seven bits for the runtime, so that one test covers all the
    /// reasons for a store to leave its fast path.
    pub flags: Cell<u8>,
    state: Cell<u8>,
    /// For the runtime's use.
    pub bytes: [Cell<u8>; 2],
    /// For the runtime's use, except in a boxed object.
    pub word: Cell<u32>,
}

pub(crate) const YOUNG: u8 = 0;
const COLOUR: u8 = 0b11;
pub(crate) const LARGE: u8 = 1 << 2;
pub(crate) const BOXED: u8 = 1 << 3;
const KIND_SHIFT: u32 = 4;

impl Header {
    /// Set while the object is old and not remembered.
    pub const NEEDS_BARRIER: u8 = 1;

    /// Where the byte with the colour and the kind is, for generated code.
    pub const STATE_OFFSET: usize = std::mem::offset_of!(Self, state);
    /// The colour's bits in that byte. The kind is its high half.
    pub const COLOUR: u8 = COLOUR;

    /// The header of a new small object. `kind` is below 16 and means what the runtime likes.
    #[inline(always)]
    pub const fn new(kind: u8, flags: u8, bytes: [u8; 2], word: u32) -> Self {
        Self {
            flags: Cell::new(flags),
            state: Cell::new(kind << KIND_SHIFT),
            bytes: [Cell::new(bytes[0]), Cell::new(bytes[1])],
            word: Cell::new(word),
        }
    }

    /// The header as the word that a little-endian processor stores.
    #[inline(always)]
    pub fn to_bits(&self) -> u64 {
        let [a, b, c, d] = self.word.get().to_le_bytes();
        let low = [&self.flags, &self.state, &self.bytes[0], &self.bytes[1]].map(Cell::get);
        u64::from_le_bytes([low[0], low[1], low[2], low[3], a, b, c, d])
    }

    /// The kind that the object was made with.
    #[inline(always)]
    pub fn kind(&self) -> u8 {
        self.state.get() >> KIND_SHIFT
    }

    /// Whether the object has yet to survive a collection.
    #[inline(always)]
    pub fn is_young(&self) -> bool {
        self.colour() == YOUNG
    }

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub fn has(&self, flags: u8) -> bool {
        self.flags.get() & flags != 0
    }

    /// Sets or clears `flags`.
    #[inline(always)]
    pub fn set(&self, flags: u8, on: bool) {
        self.flags.set(if on { self.flags.get() | flags } else { self.flags.get() & !flags });
    }

    #[inline(always)]
    pub(crate) fn colour(&self) -> u8 {
        self.state.get() & COLOUR
    }

    #[inline(always)]
    pub(crate) fn paint(&self, colour: u8) {
        self.state.set(self.state.get() & !COLOUR | colour);
    }

    #[inline(always)]
    pub(crate) fn is(&self, property: u8) -> bool {
        self.state.get() & property != 0
    }

    #[inline(always)]
    pub(crate) fn declare(&self, property: u8) {
        self.state.set(self.state.get() | property);
    }
}

/// The address of an object of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Object(NonNull<Header>);

impl Object {
    /// # Safety
    /// `address` came from a [`Collector`](super::Collector) and starts with a header. The result
    /// is used only while the object has not been freed.
    #[inline(always)]
    pub unsafe fn new<T>(address: NonNull<T>) -> Self {
        Self(address.cast())
    }

    /// The object's header.
    #[inline(always)]
    pub fn header(&self) -> &Header {
        // SAFETY: `new` demands a header that is valid for as long as `self` is used.
        unsafe { self.0.as_ref() }
    }

    /// The object's address.
    #[inline(always)]
    pub fn cast<T>(self) -> NonNull<T> {
        self.0.cast()
    }
}
