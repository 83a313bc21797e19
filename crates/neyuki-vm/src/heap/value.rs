//! The encoding of a value in one word.

use std::fmt;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use neyuki_gc::raw::Object;
use neyuki_gc::{Trace, Tracer};
use neyuki_number::Number;

use super::{Brand, Buffer, Closure, Kind, Native, Str, Table, Thread, UserData};

/// Any script value, in one word.
///
/// A float is its own bits. The patterns above the one NaN that arithmetic produces hold seven
/// tags with a 47-bit payload each, and above those the integers of 50 bits, biased by 2^49 so
/// that they order as their bits do. Wider integers are objects, and never hold what would fit.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Value<'gc>(u64, Brand<'gc>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Tag {
    Primitive = 0x1FFF1,
    ShortString,
    LongString,
    Table,
    Closure,
    Native,
    /// The object's header tells.
    Other,
}

impl Tag {
    #[inline(always)]
    pub const fn bits(self) -> u64 {
        (self as u64) << bits::TAG_SHIFT
    }
}

/// The encoding of values.
pub(crate) mod bits {
    use super::Tag;

    pub const TAG_SHIFT: u32 = 47;
    pub const PAYLOAD: u64 = (1 << TAG_SHIFT) - 1;
    pub const NIL: u64 = Tag::Primitive.bits();
    pub const FALSE: u64 = NIL + 1;
    pub const TRUE: u64 = NIL + 2;
    /// The first of the patterns that are no value, and can serve as markers.
    pub const MARKER: u64 = NIL + 3;
    pub const FIRST_OBJECT: u64 = Tag::ShortString.bits();
    pub const FIRST_INTEGER: u64 = 0xFFFC << 48;
    pub const INTEGER_BIAS: u64 = 1 << 49;
}

/// A value taken apart, for matching.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant is the type of its name")]
pub enum Unpacked<'gc> {
    Nil,
    Bool(bool),
    Number(Number),
    String(Str<'gc>),
    Table(Table<'gc>),
    Closure(Closure<'gc>),
    Native(Native<'gc>),
    Thread(Thread<'gc>),
    UserData(UserData<'gc>),
    Buffer(Buffer<'gc>),
}

impl<'gc> Value<'gc> {
    /// `nil`.
    pub const NIL: Self = Self(bits::NIL, PhantomData);
    /// `false`.
    pub const FALSE: Self = Self(bits::FALSE, PhantomData);
    /// `true`.
    pub const TRUE: Self = Self(bits::TRUE, PhantomData);

    /// # Safety
    /// `bits` is a float, an integer, or the bits of a value of this heap that is still alive.
    #[inline(always)]
    pub(crate) const unsafe fn from_bits(bits: u64) -> Self {
        Self(bits, PhantomData)
    }

    /// # Safety
    /// `object` belongs to this heap and has the layout that `tag` and its kind name.
    #[inline(always)]
    pub(crate) unsafe fn from_object(tag: Tag, object: Object) -> Self {
        Self(tag.bits() | object.cast::<u8>().as_ptr().expose_provenance() as u64, PhantomData)
    }

    /// The encoding. Two values with the same bits are the same value, NaN apart. An object's
    /// bits stay the same for its life, and may be reused afterwards.
    #[inline(always)]
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// Whether both have the same bits.
    #[inline(always)]
    pub fn is(self, other: Self) -> bool {
        self.0 == other.0
    }

    /// An integer that needs no allocation, if `integer` is one.
    #[inline(always)]
    pub fn small_integer(integer: i64) -> Option<Self> {
        let value = Self((integer as u64).wrapping_sub(bits::INTEGER_BIAS), PhantomData);
        value.is_small_integer().then_some(value)
    }

    /// The result of arithmetic on values, whose NaNs are all of the canonical sort.
    #[inline(always)]
    pub(crate) fn computed_float(float: f64) -> Self {
        debug_assert!(float.to_bits() < bits::NIL);
        Self(float.to_bits(), PhantomData)
    }

    /// Whether this is nil.
    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self.0 == bits::NIL
    }

    /// Whether this is neither nil nor false.
    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        self.0.wrapping_sub(bits::NIL) > 1
    }

    /// The value as a boolean, if it is one.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        matches!(self.0, bits::FALSE | bits::TRUE).then_some(self.0 == bits::TRUE)
    }

    #[inline(always)]
    pub(crate) fn is_small_integer(self) -> bool {
        self.0 >= bits::FIRST_INTEGER
    }

    /// The integer, given that this is a small one. For any other value the result lies outside
    /// their range, and is no valid array index.
    #[inline(always)]
    pub(crate) fn unbiased(self) -> i64 {
        self.0.wrapping_add(bits::INTEGER_BIAS) as i64
    }

    /// The value as an integer, if it is one of 50 bits or fewer.
    #[inline(always)]
    pub fn as_small_integer(self) -> Option<i64> {
        self.is_small_integer().then(|| self.unbiased())
    }

    /// The value as a float, if it is one. An integer is not.
    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        (self.0 < bits::NIL).then(|| f64::from_bits(self.0))
    }

    /// A float or a small integer, as the float that equals it.
    #[inline(always)]
    pub(crate) fn as_inline_number(self) -> Option<f64> {
        self.as_float().or_else(|| self.as_small_integer().map(|integer| integer as f64))
    }

    /// Whether this is a script or native function.
    #[inline(always)]
    pub fn is_function(self) -> bool {
        self.has_tag(Tag::Closure) || self.has_tag(Tag::Native)
    }

    #[inline(always)]
    pub(crate) fn has_tag(self, tag: Tag) -> bool {
        self.0 >> bits::TAG_SHIFT == tag as u64
    }

    #[inline(always)]
    pub(crate) fn is_object(self) -> bool {
        self.0.wrapping_sub(bits::FIRST_OBJECT) < bits::FIRST_INTEGER - bits::FIRST_OBJECT
    }

    /// Whether storing this in an old object calls for a barrier.
    #[inline(always)]
    pub(crate) fn is_unmarked(self, cx: crate::Cx<'gc>) -> bool {
        self.object().is_some_and(|object| cx.collector.is_unmarked(object))
    }

    #[inline(always)]
    pub(crate) fn object(self) -> Option<Object> {
        // SAFETY: every tag in this range carries an object.
        self.is_object().then(|| unsafe { self.object_unchecked() })
    }

    #[inline(always)]
    pub(crate) fn object_tagged(self, tag: Tag) -> Option<Object> {
        let address = self.0 ^ tag.bits();
        // SAFETY: every other tag carries an object, and this value has the tag.
        (tag != Tag::Primitive && address >> bits::TAG_SHIFT == 0)
            .then(|| unsafe { object_at(address) })
    }

    #[inline(always)]
    pub(crate) fn object_of_kind(self, kind: Kind) -> Option<Object> {
        self.object_tagged(Tag::Other).filter(|object| object.header().kind() == kind as u8)
    }

    /// # Safety
    /// This is an object.
    #[inline(always)]
    pub(crate) unsafe fn object_unchecked(self) -> Object {
        // SAFETY: an object's payload is its address.
        unsafe { object_at(self.0 & bits::PAYLOAD) }
    }

    /// The address of an object, as Lua shows it.
    pub fn address(self) -> Option<usize> {
        self.is_object().then_some((self.0 & bits::PAYLOAD) as usize)
    }

    /// The value taken apart.
    pub fn unpack(self) -> Unpacked<'gc> {
        None.or_else(|| self.as_string().map(Unpacked::String))
            .or_else(|| self.as_table().map(Unpacked::Table))
            .or_else(|| self.as_number().map(Unpacked::Number))
            .or_else(|| self.as_bool().map(Unpacked::Bool))
            .or_else(|| self.as_closure().map(Unpacked::Closure))
            .or_else(|| self.as_native().map(Unpacked::Native))
            .or_else(|| self.as_thread().map(Unpacked::Thread))
            .or_else(|| self.as_userdata().map(Unpacked::UserData))
            .or_else(|| self.as_buffer().map(Unpacked::Buffer))
            .unwrap_or(Unpacked::Nil)
    }
}

/// # Safety
/// `address` is that of a live object.
#[inline(always)]
unsafe fn object_at(address: u64) -> Object {
    // SAFETY: the caller passes the address of a live object, which `from_object` exposed.
    unsafe {
        Object::new(NonNull::<u8>::new_unchecked(ptr::with_exposed_provenance_mut(
            address as usize,
        )))
    }
}

// SAFETY: an object is reported; nothing else points anywhere.
unsafe impl Trace for Value<'_> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        match self.object() {
            Some(object) if self.has_tag(Tag::ShortString) => tracer.mark_leaf(object),
            Some(object) => tracer.mark(object),
            None => {}
        }
    }
}

impl Default for Value<'_> {
    #[inline(always)]
    fn default() -> Self {
        Self::NIL
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.unpack().fmt(out)
    }
}

impl From<bool> for Value<'_> {
    #[inline(always)]
    fn from(flag: bool) -> Self {
        Self(bits::FALSE + u64::from(flag), PhantomData)
    }
}

impl From<f64> for Value<'_> {
    #[inline(always)]
    fn from(float: f64) -> Self {
        // Any other NaN could pass for an object, at once or after its sign is flipped.
        Self::computed_float(if float.is_nan() { f64::NAN.copysign(float) } else { float })
    }
}

macro_rules! from_narrow_integers {
    ($($type:ty),*) => {$(
        impl From<$type> for Value<'_> {
            #[inline(always)]
            fn from(integer: $type) -> Self {
                Self((i64::from(integer) as u64).wrapping_sub(bits::INTEGER_BIAS), PhantomData)
            }
        }
    )*};
}

from_narrow_integers!(u8, u16, i32, u32);

impl<'gc, T: Into<Value<'gc>>> From<Option<T>> for Value<'gc> {
    #[inline(always)]
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::NIL, T::into)
    }
}
