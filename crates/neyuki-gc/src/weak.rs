//! A pointer that does not keep its object alive.

use std::cell::Cell;

use crate::{Clearing, Gc, Trace, Tracer};

/// A pointer that does not keep its target alive.
pub struct Weak<'gc, T>(Cell<Option<Gc<'gc, T>>>);

impl<'gc, T> Weak<'gc, T> {
    /// A weak pointer to `target`.
    pub fn new(target: Gc<'gc, T>) -> Self {
        Self(Cell::new(Some(target)))
    }

    /// The target, unless it has been collected.
    pub fn upgrade(&self) -> Option<Gc<'gc, T>> {
        self.0.get()
    }
}

// SAFETY: the pointer is reported as weak, and cleared before its target is freed.
unsafe impl<'gc, T: 'gc> Trace for Weak<'gc, T> {
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(target) = self.0.get() {
            tracer.holds_weak_references();
            // SAFETY: the collector is who decides how long the object lives.
            tracer.weak(unsafe { target.object() });
        }
    }

    fn clear_dead(&self, clearing: Clearing) {
        // SAFETY: dead objects are freed only after this pass.
        self.0.update(|it| it.filter(|it| !clearing.liveness.is_dead(unsafe { it.object() })));
    }
}

/// An entry of a weak table: the value lives only as long as something else holds the key.
pub struct Ephemeron<'gc, K, V>(Cell<Option<(Gc<'gc, K>, Gc<'gc, V>)>>);

impl<'gc, K, V> Ephemeron<'gc, K, V> {
    /// An entry that maps `key` to `value`.
    pub fn new(key: Gc<'gc, K>, value: Gc<'gc, V>) -> Self {
        Self(Cell::new(Some((key, value))))
    }

    /// The key and the value, unless the key has been collected.
    pub fn get(&self) -> Option<(Gc<'gc, K>, Gc<'gc, V>)> {
        self.0.get()
    }
}

// SAFETY: the pair is reported as an ephemeron, and cleared before its key is freed.
unsafe impl<'gc, K: 'gc, V: 'gc> Trace for Ephemeron<'gc, K, V> {
    fn trace(&self, tracer: &mut Tracer) {
        if let Some((key, value)) = self.0.get() {
            tracer.holds_weak_references();
            // SAFETY: the collector is who decides how long the objects live.
            unsafe { tracer.ephemeron(key.object(), value.object()) };
        }
    }

    fn clear_dead(&self, clearing: Clearing) {
        // SAFETY: dead objects are freed only after this pass.
        let is_dead = |key: Gc<'gc, K>| clearing.liveness.is_dead(unsafe { key.object() });
        if clearing.includes_keys {
            self.0.update(|entry| entry.filter(|&(key, _)| !is_dead(key)));
        }
    }
}
