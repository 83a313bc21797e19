//! A pointer to a collected object, branded with the visit that it is valid for.

use std::cell::{Cell, RefMut};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::{self, NonNull};

use crate::raw::{Boxed, Collector, Object};
use crate::{GcCell, GcRefCell, Trace, Tracer};

/// Makes `'gc` invariant, so that a pointer can neither outlive its scope nor change heaps.
type Brand<'gc> = PhantomData<Cell<&'gc ()>>;

/// The right to allocate and to write. Nothing is collected during `'gc`.
#[derive(Clone, Copy)]
pub struct Mutation<'gc>(&'gc Collector, Brand<'gc>);

impl<'gc> Mutation<'gc> {
    /// # Safety
    /// `'gc` brands this heap alone, and no step runs while a value with that brand is held
    /// anywhere but in the heap or its roots.
    #[inline(always)]
    pub unsafe fn new(collector: &'gc Collector) -> Self {
        Self(collector, PhantomData)
    }

    /// The bytes in use, garbage that has not been found yet included.
    pub fn used_bytes(self) -> usize {
        self.0.used_bytes()
    }
}

/// A pointer to a `T` in the heap.
#[repr(transparent)]
pub struct Gc<'gc, T>(NonNull<Boxed<T>>, Brand<'gc>);

impl<'gc, T: Trace + 'gc> Gc<'gc, T> {
    /// Moves `value` into the heap.
    #[inline]
    pub fn new(mc: Mutation<'gc>, value: T) -> Self {
        // SAFETY: no borrow but this heap's is `Trace`, and the new object holds a `T`.
        unsafe { Self::from_object(mc.0.allocate_boxed(0, value)) }
    }
}

impl<'gc, T: 'gc> Gc<'gc, T> {
    /// # Safety
    /// `object` is a boxed `T` of the heap that `'gc` brands.
    #[inline(always)]
    pub unsafe fn from_object(object: Object) -> Self {
        Self(object.cast(), PhantomData)
    }

    /// The object, for the [`raw`](crate::raw) interface.
    ///
    /// # Safety
    /// The result has no brand, so the caller keeps it from outliving the object, and leaves the
    /// header's barrier flag and word alone.
    #[inline(always)]
    pub unsafe fn object(self) -> Object {
        // SAFETY: a boxed object starts with its header.
        unsafe { Object::new(self.0) }
    }

    /// The value, for as long as nothing is collected.
    #[inline(always)]
    pub fn value(self) -> &'gc T {
        // SAFETY: nothing is freed during `'gc`.
        unsafe { &self.0.as_ref().value }
    }

    /// Stores `value` in `cell` and runs the write barrier.
    ///
    /// # Panics
    /// If `cell` is not a part of this object.
    #[inline(always)]
    pub fn set<V: Copy>(self, mc: Mutation<'gc>, cell: &GcCell<V>, value: V) {
        self.before_write(mc, cell);
        cell.0.set(value);
    }

    /// Borrows `cell` for writing and runs the write barrier.
    ///
    /// # Panics
    /// If `cell` is not a part of this object, or is borrowed.
    #[inline]
    pub fn borrow_mut<V>(self, mc: Mutation<'gc>, cell: &'gc GcRefCell<V>) -> RefMut<'gc, V> {
        self.before_write(mc, cell);
        cell.0.borrow_mut()
    }

    #[inline(always)]
    fn before_write<Part>(self, mc: Mutation<'gc>, part: &Part) {
        // For a field this is a comparison of constants, which the optimizer removes.
        let offset = ptr::from_ref(part).addr().wrapping_sub(ptr::from_ref(self.value()).addr());
        assert!(offset < size_of::<T>(), "the cell belongs to another object");
        // SAFETY: the object is used only here.
        mc.0.remember(unsafe { self.object() });
    }

    /// Counts `bytes` that the value owns outside the heap, in place of the previous count.
    pub fn set_external_size(self, mc: Mutation<'gc>, bytes: usize) {
        if std::mem::needs_drop::<T>() {
            // SAFETY: the object is used only here.
            mc.0.set_external_size(unsafe { self.object() }, bytes);
        }
    }

    /// Whether both point at the same object.
    #[inline(always)]
    pub fn ptr_eq(self, other: Self) -> bool {
        self.0 == other.0
    }
}

// SAFETY: the one pointer is reported.
unsafe impl<'gc, T: 'gc> Trace for Gc<'gc, T> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: the collector is who decides how long the object lives.
        tracer.mark(unsafe { self.object() });
    }
}

impl<T> Clone for Gc<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<'_, T> {}

impl<'gc, T: 'gc> Deref for Gc<'gc, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        Gc::value(*self)
    }
}

impl<T> fmt::Debug for Gc<'_, T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Gc({:p})", self.0)
    }
}
