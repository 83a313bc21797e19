//! The fields: the values of the keys that the shape lists.

use std::cell::Cell;
use std::ptr::NonNull;
use std::slice;

use neyuki_gc::raw::SizeClass;

use super::{FIELDS_ARE_BLOB, Table};
use crate::table::Shape;
use crate::{Cx, Value};

impl<'gc> Table<'gc> {
    #[inline(always)]
    pub(crate) fn shape(self) -> Shape {
        Shape::from_bits(self.data().header.word.get())
    }

    #[inline(always)]
    pub(crate) fn field_capacity(self) -> usize {
        self.data().header.bytes[0].get().into()
    }

    #[inline(always)]
    pub(in crate::heap) fn fields(self) -> &'gc [Cell<Value<'gc>>] {
        // SAFETY: the shape's fields are initialised.
        unsafe {
            slice::from_raw_parts(self.data().fields.get().cast(), self.shape().field_count())
        }
    }

    #[inline(always)]
    pub(crate) fn field(self, slot: usize) -> Value<'gc> {
        self.fields()[slot].get()
    }

    #[inline(always)]
    pub(crate) fn store_field(self, cx: Cx<'gc>, slot: usize, value: Value<'gc>) {
        self.barrier(cx, value);
        self.fields()[slot].set(value);
    }

    /// # Safety
    /// `slot` is below the capacity, and is read only if the shape has it. A store needs a barrier.
    #[inline(always)]
    pub(crate) unsafe fn field_unchecked(self, slot: usize) -> *mut Value<'gc> {
        // SAFETY: passed on to the caller.
        unsafe { self.data().fields.get().add(slot) }
    }

    /// # Safety
    /// All the fields of `shape` are initialised.
    #[inline(always)]
    pub(crate) unsafe fn set_shape_unchecked(self, shape: Shape) {
        self.data().header.word.set(shape.to_bits());
    }

    /// Moves to `shape`, which has one more key, and maps that to `value`.
    #[inline]
    pub(crate) fn push_field(self, cx: Cx<'gc>, shape: Shape, value: Value<'gc>) {
        let count = self.shape().field_count();
        assert!(shape.field_count() == count + 1 && count < Shape::MAX_FIELDS);
        self.barrier(cx, value);
        if count == self.field_capacity() {
            self.grow_fields(cx);
        }
        // SAFETY: slot `count` is within the capacity.
        unsafe {
            self.field_unchecked(count).write(value);
            self.set_shape_unchecked(shape);
        }
    }

    /// Moves the fields to a blob with room for more.
    #[inline]
    pub(crate) fn grow_fields(self, cx: Cx<'gc>) {
        let count = self.shape().field_count();
        let class = SizeClass::of((count * 2).max(6) * 8).expect("shapes are small");
        let blob = cx.collector.allocate_small(class).cast::<Value<'gc>>().as_ptr();
        // SAFETY: the blob is new, and larger than the fields.
        unsafe { blob.copy_from_nonoverlapping(self.data().fields.get(), count) };
        self.data().fields.set(blob);
        self.data().header.bytes[0].set((class.size() / 8) as u8);
        self.mark_blob(FIELDS_ARE_BLOB);
        // SAFETY: the blob is new.
        unsafe { self.replace_blob(cx, None, NonNull::new(blob.cast()).zip(Some(class.size()))) };
    }

    /// Drops every field and moves to `shape`, which has none.
    #[inline(always)]
    pub(crate) fn drop_fields(self, shape: Shape) {
        assert_eq!(shape.field_count(), 0);
        // SAFETY: there is no field to initialise.
        unsafe { self.set_shape_unchecked(shape) };
    }
}
