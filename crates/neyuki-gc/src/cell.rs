//! Mutable places inside objects, whose stores go through the write barrier.

use std::cell::{Cell, Ref, RefCell};

use crate::{Clearing, Trace, Tracer};

/// A field that anyone can read, and only [`Gc::set`](crate::Gc::set) can write.
#[derive(Default)]
#[repr(transparent)]
pub struct GcCell<T>(pub(crate) Cell<T>);

impl<T: Copy> GcCell<T> {
    /// A cell that holds `value`.
    #[inline(always)]
    pub fn new(value: T) -> Self {
        Self(Cell::new(value))
    }

    /// The content.
    #[inline(always)]
    pub fn get(&self) -> T {
        self.0.get()
    }
}

// SAFETY: the content is reported, and changes only under the barrier in `Gc::set`. It is `Copy`,
// so it has no weak reference to clear.
unsafe impl<T: Trace + Copy> Trace for GcCell<T> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        self.get().trace(tracer);
    }
}

/// A field that anyone can borrow, and only [`Gc::borrow_mut`](crate::Gc::borrow_mut) can change.
#[derive(Default)]
pub struct GcRefCell<T>(pub(crate) RefCell<T>);

impl<T> GcRefCell<T> {
    /// A cell that holds `value`.
    pub fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    /// Borrows the content.
    ///
    /// # Panics
    /// If it is borrowed for writing.
    #[inline]
    pub fn borrow(&self) -> Ref<'_, T> {
        self.0.borrow()
    }

    fn during_collection(&self) -> &T {
        // SAFETY: a borrow lasts at most `'gc`, and no step runs during that. Reading past the
        // flag keeps a leaked guard from failing the collection.
        unsafe { &*self.0.as_ptr() }
    }
}

// SAFETY: the content is reported, and changes only under the barrier in `Gc::borrow_mut`.
unsafe impl<T: Trace> Trace for GcRefCell<T> {
    fn trace(&self, tracer: &mut Tracer) {
        // A survey can come while the content is being written.
        if !tracer.is_survey() || self.0.try_borrow().is_ok() {
            self.during_collection().trace(tracer);
        }
    }

    fn clear_dead(&self, clearing: Clearing) {
        self.during_collection().clear_dead(clearing);
    }
}
