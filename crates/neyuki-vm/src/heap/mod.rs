//! The collector's half of the VM: how each kind of value is laid out, allocated and traced.
//!
//! Every type here is a `Copy` pointer branded with `'gc`. Nothing is collected while such a
//! brand is in use, and every store runs its own barrier, so the interface is safe. Reads check
//! their bounds; the `_unchecked` forms exist for dispatch.
#![allow(unsafe_code, reason = "this is the collector's knowledge of object layouts")]

mod bytes;
mod closure;
mod hash_part;
mod host_cell;
mod integer;
mod intern;
mod native;
mod packed;
mod prototype;
mod roots;
mod sorted_keys;
mod string;
mod string_set;
mod table;
mod thread;
mod trace;
mod userdata;
mod value;

pub(crate) use bytes::try_append;
pub(crate) use closure::Cell;
pub use closure::Closure;
pub(crate) use host_cell::{HostCell, Lender};
pub use host_cell::{UserDataRef, UserDataRefMut};
pub(crate) use intern::Interner;
pub use native::Native;
pub(crate) use native::NativeData;
pub(crate) use packed::Packed;
pub(crate) use prototype::Prototype;
pub use prototype::{Chunk, Proto};
pub(crate) use roots::{Root, Roots};
pub(crate) use sorted_keys::SortedKeys;
pub(crate) use string::check_length;
pub use string::{MAX_STRING_LENGTH, Str};
pub use table::Table;
pub(crate) use table::{Flags as TableFlags, Layout as TableLayout};
pub(crate) use thread::ThreadData;
pub use thread::{Status, Thread};
pub(crate) use userdata::Plain;
pub use userdata::{Buffer, UserData};
pub(crate) use value::{Tag, bits};
pub use value::{Unpacked, Value};

/// What an object's header says it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Kind {
    /// Kind 0 is a plain `Gc`, which is never a value.
    Table = 1,
    Closure,
    Cell,
    ShortString,
    LongString,
    StringBuffer,
    Wide,
    Big,
    Native,
    Thread,
    UserData,
    Buffer,
    SortedKeys,
}

/// A cell without a header, and its size.
type Blob = (std::ptr::NonNull<u8>, usize);

/// Makes `'gc` invariant.
type Brand<'gc> = std::marker::PhantomData<std::cell::Cell<&'gc ()>>;

/// Declares a value type that is a `Gc` to a Rust struct, with identity for equality.
macro_rules! boxed_value {
    ($(#[$doc:meta])* $name:ident($data:ty), $tag:ident, $as_name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, neyuki_gc::Trace)]
        pub struct $name<'gc>(pub(crate) neyuki_gc::Gc<'gc, $data>);

        impl<'gc> $name<'gc> {
            #[inline]
            fn allocate(collector: &neyuki_gc::raw::Collector, data: $data) -> Self {
                // SAFETY: the data borrows only this heap, and the new object holds it.
                unsafe {
                    let object = collector.allocate_boxed(super::Kind::$name as u8, data);
                    Self(neyuki_gc::Gc::from_object(object))
                }
            }
        }

        impl PartialEq for $name<'_> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.0.ptr_eq(other.0)
            }
        }

        impl<'gc> From<$name<'gc>> for super::Value<'gc> {
            #[inline(always)]
            fn from(it: $name<'gc>) -> Self {
                // SAFETY: the tag and the header's kind name the object's type.
                unsafe { Self::from_object(super::Tag::$tag, it.0.object()) }
            }
        }

        impl<'gc> super::Value<'gc> {
            #[doc = concat!("The value as a [`", stringify!($name), "`], if it is one.")]
            #[inline(always)]
            pub fn $as_name(self) -> Option<$name<'gc>> {
                let object = self.object_tagged(super::Tag::$tag)?;
                let is_kind = super::Tag::$tag != super::Tag::Other
                    || object.header().kind() == super::Kind::$name as u8;
                // SAFETY: only `allocate` makes objects with this tag and kind.
                is_kind.then(|| $name(unsafe { neyuki_gc::Gc::from_object(object) }))
            }
        }
    };
}
use boxed_value;
