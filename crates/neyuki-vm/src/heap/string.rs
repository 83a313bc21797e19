//! Strings. A short one is interned, so its bits identify its content. A long one points at its
//! bytes, which follow it, or are most of another string's, or are a prefix of a shared buffer that
//! `..` appends to in place.

use std::cell::Cell;
use std::fmt;
use std::hash::BuildHasher;
use std::ops::{Deref, Range};
use std::ptr::{self, NonNull};
use std::slice;

use neyuki_gc::raw::{Header, Object, SizeClass};
use neyuki_gc::{Trace, Tracer};
use neyuki_messages::runtime;

use super::{Kind, Packed, Tag, Value, bits};
use crate::Cx;
use crate::native::{Fault, Result};

/// The most bytes in a string.
pub const MAX_STRING_LENGTH: usize = 1 << 31;
pub(crate) const MAX_SHORT_LENGTH: usize = 40;
/// Below this length, copying beats keeping room to append.
const MIN_BUFFERED_LENGTH: usize = 128;
/// Below this length, a part of a string is a copy.
const MIN_SHARED_LENGTH: usize = 256;

/// An immutable string of bytes.
#[derive(Clone, Copy, Trace)]
#[repr(transparent)]
pub struct Str<'gc>(Value<'gc>);

/// The header's `word` is the length, and its first byte says whether `..` made the string.
#[repr(C)]
pub(super) struct LongString {
    header: Header,
    data: NonNull<u8>,
    /// The object that holds the bytes, if this does not: a [`StringBuffer`] for a string that `..`
    /// made, and otherwise that or a string with bytes of its own. Its header's `word` counts them.
    owner: Option<Object>,
    /// Zero until it is needed.
    hash: Cell<u64>,
}

/// The header's `word` counts the bytes in use, which never change. They follow the struct.
#[repr(C)]
struct StringBuffer {
    header: Header,
    capacity: usize,
}

impl<'gc> Str<'gc> {
    /// Where a short string has its bytes, and a long one their address.
    pub(crate) const BYTES_OFFSET: usize = std::mem::offset_of!(LongString, data);

    /// The content.
    #[inline(always)]
    pub fn as_bytes(self) -> &'gc [u8] {
        // SAFETY: the tag names the layout, and the bytes are initialised and never change.
        unsafe {
            let object = self.0.object_unchecked();
            if self.is_short() {
                short_bytes(object)
            } else {
                let long = object.cast::<LongString>().as_ref();
                slice::from_raw_parts(long.data.as_ptr(), long.header.word.get() as usize)
            }
        }
    }

    /// The content as text, with U+FFFD for what is not UTF-8.
    pub fn to_text(self) -> std::borrow::Cow<'gc, str> {
        String::from_utf8_lossy(self.as_bytes())
    }

    #[inline(always)]
    pub(crate) fn is_short(self) -> bool {
        self.0.to_bits() < Tag::LongString.bits()
    }

    #[inline(always)]
    pub(crate) fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    /// # Safety
    /// `object` is a short string of this heap.
    #[inline(always)]
    pub(super) unsafe fn from_short(object: Object) -> Self {
        // SAFETY: passed on to the caller.
        Self(unsafe { Value::from_object(Tag::ShortString, object) })
    }

    /// The content, if it is that short.
    #[inline(always)]
    pub(crate) fn packed(self) -> Option<Packed> {
        // SAFETY: the tag names the layout.
        self.0
            .object_tagged(Tag::ShortString)
            .and_then(|object| unsafe { super::intern::packed(object) })
    }

    /// A byte of the header in which inline caches keep notes on a short string as a field name.
    #[inline(always)]
    pub(crate) fn cache_notes(self) -> &'gc Cell<u8> {
        // SAFETY: a string is an object, alive during `'gc`.
        unsafe { &self.0.object_unchecked().cast::<Header>().as_ref().bytes[1] }
    }

    fn long(self) -> Option<&'gc LongString> {
        // SAFETY: the tag names the layout.
        self.0.object_tagged(Tag::LongString).map(|object| unsafe { object.cast().as_ref() })
    }

    /// A hash of a long string's content.
    pub(crate) fn content_hash(self, cx: Cx<'gc>) -> u64 {
        let Some(long) = self.long() else { return self.to_bits() };
        if long.hash.get() == 0 {
            long.hash.set(cx.hasher.hash_one(self.as_bytes()) | 1);
        }
        long.hash.get()
    }
}

/// # Safety
/// `object` is a short string: its length is the header's first byte, and its bytes follow.
#[inline(always)]
pub(super) unsafe fn short_bytes<'a>(object: Object) -> &'a [u8] {
    let length = usize::from(object.header().bytes[0].get());
    // SAFETY: passed on to the caller.
    unsafe { slice::from_raw_parts(object.cast::<Header>().add(1).cast().as_ptr(), length) }
}

impl LongString {
    pub(super) fn trace(&self, tracer: &mut Tracer) {
        if let Some(owner) = self.owner {
            tracer.mark_leaf(owner);
        }
    }
}

impl<'gc> Cx<'gc> {
    /// A string with a copy of `bytes`.
    #[inline(always)]
    pub fn string(self, bytes: impl AsRef<[u8]>) -> Result<'gc, Str<'gc>> {
        let bytes = bytes.as_ref();
        if bytes.len() <= MAX_SHORT_LENGTH {
            return Ok(self.intern(bytes));
        }
        self.flat_string([bytes, &[]], false)
    }

    /// The bytes of `string` from `first` to `last`, which count from 1 or, if negative, from the
    /// end, and are clipped to it.
    #[inline]
    pub fn substring(self, string: Str<'gc>, first: i64, last: i64) -> Result<'gc, Str<'gc>> {
        let length = string.len() as i64;
        let absolute = |position: i64| if position < 0 { position + length + 1 } else { position };
        match (absolute(first).max(1) - 1, absolute(last).min(length)) {
            (start, end) if start < end => self.slice(string, start as usize..end as usize),
            _ => Ok(self.empty_string()),
        }
    }

    /// The bytes of `string` in `range`. Cutting a little off again and again takes linear time.
    ///
    /// # Panics
    /// If `range` is out of bounds.
    #[inline(always)]
    pub fn slice(self, string: Str<'gc>, range: Range<usize>) -> Result<'gc, Str<'gc>> {
        let whole = string.as_bytes();
        match &whole[range] {
            part if part.len() == whole.len() => Ok(string),
            part if part.len() < MIN_SHARED_LENGTH => self.string(part),
            part => self.long_slice(string, part),
        }
    }

    /// A part shares the bytes of `string` only if it keeps no more than twice its length alive.
    fn long_slice(self, string: Str<'gc>, part: &[u8]) -> Result<'gc, Str<'gc>> {
        let owner = string.long().and_then(|long| long.owner).or(string.0.object());
        match owner.filter(|owner| owner.header().word.get() as usize / 2 <= part.len()) {
            // SAFETY: `part` lies among the bytes of `string`, which `owner` holds.
            Some(owner) => Ok(unsafe { self.view(owner, NonNull::from(part), false) }),
            None => self.string(part),
        }
    }

    /// # Safety
    /// `owner` is as [`LongString::owner`] says, and holds `bytes`, which are too many for a short string.
    unsafe fn view(self, owner: Object, bytes: NonNull<[u8]>, is_joined: bool) -> Str<'gc> {
        let class = const { SizeClass::of(size_of::<LongString>()).unwrap() };
        let cell = self.collector.allocate_small(class).cast::<LongString>();
        let header =
            Header::new(Kind::LongString as u8, 0, [is_joined.into(), 0], bytes.len() as u32);
        // SAFETY: the cell is new and fits the struct, which keeps the owner alive.
        unsafe {
            cell.write(LongString {
                header,
                data: bytes.cast(),
                owner: Some(owner),
                hash: Cell::new(0),
            });
            Str(Value::from_object(Tag::LongString, Object::new(cell)))
        }
    }

    /// A string for a name in the program's own text.
    ///
    /// # Panics
    /// If it is longer than 40 bytes.
    #[inline]
    pub fn name(self, name: &'static str) -> Str<'gc> {
        assert!(name.len() <= MAX_SHORT_LENGTH);
        self.intern(name.as_bytes())
    }

    /// A string of `length` bytes, which start as zeros for `fill` to overwrite.
    #[inline]
    pub fn fill_string(self, length: usize, fill: impl FnOnce(&mut [u8])) -> Result<'gc, Str<'gc>> {
        if length <= MAX_SHORT_LENGTH {
            let bytes = &mut [0; MAX_SHORT_LENGTH][..length];
            fill(bytes);
            return Ok(self.intern(bytes));
        }
        let (string, data) = self.allocate_flat(length, false)?;
        // SAFETY: the string has `length` bytes at `data`, and nobody else has seen it.
        fill(unsafe {
            data.write_bytes(0, length);
            slice::from_raw_parts_mut(data.as_ptr(), length)
        });
        Ok(string)
    }

    /// `head` followed by `tail`. Appending again and again to the result takes linear time.
    pub(crate) fn append(self, head: Str<'gc>, tail: &[u8]) -> Result<'gc, Str<'gc>> {
        let length = head.len() + tail.len();
        let is_growing = |long: &&LongString| {
            long.header.bytes[0].get() != 0 && head.len() >= MIN_BUFFERED_LENGTH.max(tail.len())
        };
        let Some(long) = head.long().filter(is_growing) else {
            return self.flat_string([&head, tail], true);
        };
        check_length(length)?;
        self.spend(tail.len() / 64);
        // SAFETY: bytes are written only past those in use, within the capacity, and `tail` lies
        // among those in use or elsewhere. The new string keeps the buffer alive.
        unsafe {
            let in_use = |buffer: NonNull<StringBuffer>| buffer.as_ref().header.word.get() as usize;
            // Native code that leaves has the interpreter repeat an append, which must not copy.
            let serves = |&buffer: &NonNull<StringBuffer>| {
                let later = buffer.add(1).cast::<u8>().add(head.len());
                match slice::from_raw_parts(later.as_ptr(), in_use(buffer) - head.len()) {
                    [] => length <= buffer.as_ref().capacity,
                    later => later.starts_with(tail),
                }
            };
            let buffer = match long.owner.map(|owner| owner.cast()).filter(serves) {
                Some(buffer) => buffer,
                None => self.string_buffer(&head, (length + length / 2).min(MAX_STRING_LENGTH))?,
            };
            let data = buffer.add(1).cast::<u8>();
            if in_use(buffer) < length {
                ptr::copy_nonoverlapping(tail.as_ptr(), data.add(head.len()).as_ptr(), tail.len());
                buffer.as_ref().header.word.set(length as u32);
            }
            Ok(self.view(Object::new(buffer), NonNull::slice_from_raw_parts(data, length), true))
        }
    }

    fn string_buffer(self, start: &[u8], capacity: usize) -> Result<'gc, NonNull<StringBuffer>> {
        assert!(start.len() <= capacity);
        let header = Header::new(Kind::StringBuffer as u8, 0, [0; 2], start.len() as u32);
        let object = self.collector.allocate_object(size_of::<StringBuffer>() + capacity, header);
        let buffer = object.ok_or_else(Fault::out_of_memory)?.cast::<StringBuffer>();
        // SAFETY: the object is new and has room for the struct and `capacity` bytes.
        unsafe {
            (&raw mut (*buffer.as_ptr()).capacity).write(capacity);
            ptr::copy_nonoverlapping(start.as_ptr(), buffer.add(1).cast().as_ptr(), start.len());
        }
        Ok(buffer)
    }

    fn flat_string(self, [head, tail]: [&[u8]; 2], is_joined: bool) -> Result<'gc, Str<'gc>> {
        let length = head.len() + tail.len();
        if length <= MAX_SHORT_LENGTH {
            return self.fill_string(length, |bytes| {
                bytes[..head.len()].copy_from_slice(head);
                bytes[head.len()..].copy_from_slice(tail);
            });
        }
        let (string, data) = self.allocate_flat(length, is_joined)?;
        // SAFETY: the string is new and has room for both.
        unsafe {
            ptr::copy_nonoverlapping(head.as_ptr(), data.as_ptr(), head.len());
            ptr::copy_nonoverlapping(tail.as_ptr(), data.add(head.len()).as_ptr(), tail.len());
        }
        Ok(string)
    }

    /// A long string and its uninitialised bytes, which the caller fills before anything reads.
    #[inline]
    fn allocate_flat(self, length: usize, is_joined: bool) -> Result<'gc, (Str<'gc>, NonNull<u8>)> {
        check_length(length)?;
        self.spend(length / 64);
        let header = Header::new(Kind::LongString as u8, 0, [is_joined.into(), 0], length as u32);
        let object = self.collector.allocate_object(size_of::<LongString>() + length, header);
        let object = object.ok_or_else(Fault::out_of_memory)?;
        let long = object.cast::<LongString>();
        // SAFETY: the object is new and has room for the struct and `length` bytes.
        unsafe {
            let data = long.add(1).cast::<u8>();
            (&raw mut (*long.as_ptr()).data).write(data);
            (&raw mut (*long.as_ptr()).owner).write(None);
            (&raw mut (*long.as_ptr()).hash).write(Cell::new(0));
            Ok((Str(Value::from_object(Tag::LongString, object)), data))
        }
    }
}

pub(crate) fn check_length<'gc>(length: usize) -> Result<'gc, ()> {
    if length > MAX_STRING_LENGTH { Err(runtime::string_too_large().into()) } else { Ok(()) }
}

impl<'gc> Value<'gc> {
    /// The value as a string, if it is one.
    #[inline(always)]
    pub fn as_string(self) -> Option<Str<'gc>> {
        let is_string = self.to_bits().wrapping_sub(Tag::ShortString.bits()) < 2 << bits::TAG_SHIFT;
        is_string.then_some(Str(self))
    }

    #[inline(always)]
    pub(crate) fn as_short_string(self) -> Option<Str<'gc>> {
        self.has_tag(Tag::ShortString).then_some(Str(self))
    }
}

impl<'gc> From<Str<'gc>> for Value<'gc> {
    #[inline(always)]
    fn from(string: Str<'gc>) -> Self {
        string.0
    }
}

impl Deref for Str<'_> {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl AsRef<[u8]> for Str<'_> {
    #[inline(always)]
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl PartialEq for Str<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.is(other.0) || !self.is_short() && !other.is_short() && **self == **other
    }
}

impl fmt::Debug for Str<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_text().fmt(out)
    }
}
