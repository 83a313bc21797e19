//! The keys that a sorted walk visits, laid out so that native code can step through them.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use neyuki_gc::raw::{Header, Object};
use neyuki_gc::{Trace, Tracer};

use super::{Brand, Kind, Tag, Value};
use crate::Cx;
use crate::native::{Fault, Result};

/// Values that never change. The header's `word` counts them, and they follow it. A loop keeps one
/// in a register that no script can name.
#[derive(Clone, Copy)]
pub(crate) struct SortedKeys<'gc>(NonNull<Header>, Brand<'gc>);

impl<'gc> SortedKeys<'gc> {
    /// A list of the `key` of each of `items`.
    #[inline]
    pub fn new<T>(cx: Cx<'gc>, items: &[T], key: impl Fn(&T) -> Value<'gc>) -> Result<'gc, Self> {
        let count = u32::try_from(items.len()).map_err(|_| Fault::out_of_memory())?;
        let size = size_of::<Header>() + items.len() * size_of::<Value>();
        let header = Header::new(Kind::SortedKeys as u8, 0, [0; 2], count);
        let object = cx.collector.allocate_object(size, header).ok_or_else(Fault::out_of_memory)?;
        let list = Self(object.cast(), PhantomData);
        for (index, item) in items.iter().enumerate() {
            // SAFETY: the object has room for one value for each item.
            unsafe { list.first().add(index).write(key(item)) };
        }
        Ok(list)
    }

    #[inline(always)]
    fn first(self) -> *mut Value<'gc> {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    #[inline(always)]
    pub fn keys(self) -> &'gc [Value<'gc>] {
        // SAFETY: `new` has written that many, and nothing is freed during `'gc`.
        unsafe { slice::from_raw_parts(self.first(), self.0.as_ref().word.get() as usize) }
    }

    /// # Safety
    /// `object` is a key list of this heap.
    #[inline(always)]
    pub(super) unsafe fn from_object(object: Object) -> Self {
        Self(object.cast(), PhantomData)
    }

    /// The list as the content of a loop's cursor register.
    #[inline(always)]
    pub fn to_register(self) -> Value<'gc> {
        // SAFETY: a list is an object, whose layout the tag and the kind name.
        unsafe { Value::from_object(Tag::Other, Object::new(self.0)) }
    }

    pub(super) fn trace_content(self, tracer: &mut Tracer) {
        let portion = tracer.portion(self.keys().len());
        self.keys()[portion].iter().for_each(|key| key.trace(tracer));
    }
}

impl<'gc> Value<'gc> {
    #[inline(always)]
    pub(crate) fn as_sorted_keys(self) -> Option<SortedKeys<'gc>> {
        // SAFETY: the kind names the layout.
        self.object_of_kind(Kind::SortedKeys)
            .map(|object| unsafe { SortedKeys::from_object(object) })
    }
}

// SAFETY: the one pointer is reported.
unsafe impl Trace for SortedKeys<'_> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        self.to_register().trace(tracer);
    }
}
