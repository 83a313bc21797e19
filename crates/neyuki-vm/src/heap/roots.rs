//! The values that a host holds, with no brand.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use neyuki_gc::raw::Liveness;
use neyuki_gc::{Trace, Tracer};

use super::Value;
use crate::Cx;
use crate::dispatch::Engine;

/// One VM's table of roots. It outlives the VM for as long as a [`Root`] does, but its values are
/// then never read, as that takes a `Cx` of the same VM.
#[derive(Default)]
pub(crate) struct Roots {
    /// Weak, so that a root inside a host function does not keep its own VM alive.
    pub engine: OnceCell<Weak<Engine>>,
    slots: RefCell<Slots>,
    has_weak_slots: Cell<bool>,
}

#[derive(Default)]
struct Slots {
    all: Vec<Slot>,
    free: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Alive: a strong slot is traced by every step, and a weak one is cleared when its value dies.
    value: Value<'static>,
    is_weak: bool,
}

/// Keeps one value alive until it is dropped.
pub(crate) struct Root {
    roots: Rc<Roots>,
    index: usize,
}

impl Root {
    #[inline]
    pub fn new<'gc>(cx: Cx<'gc>, value: impl Into<Value<'gc>>) -> Self {
        // SAFETY: the value is alive now, and its slot keeps it so.
        cx.roots.insert(unsafe { Value::from_bits(value.into().to_bits()) })
    }

    /// The value, unless it belongs to another VM.
    #[inline]
    pub fn get<'gc>(&self, cx: Cx<'gc>) -> Option<Value<'gc>> {
        // SAFETY: a slot's value is alive, and these are the slots of the heap that `'gc` brands.
        Rc::ptr_eq(&self.roots, &cx.roots).then(|| unsafe { Value::from_bits(self.bits()) })
    }

    /// The value's encoding, which identifies an object.
    #[inline]
    pub fn bits(&self) -> u64 {
        self.roots.slots.borrow().all[self.index].value.to_bits()
    }

    /// The VM, unless it has been dropped.
    #[inline]
    pub fn engine(&self) -> Option<Rc<Engine>> {
        self.roots.engine()
    }

    /// Reports the value as a pointer of the object being scanned, and stops being a root. If that
    /// object belongs to another heap than `roots` does, nothing happens.
    pub fn become_edge(&self, roots: &Rc<Roots>, tracer: &mut Tracer) {
        if Rc::ptr_eq(&self.roots, roots) {
            let slot = &mut roots.slots.borrow_mut().all[self.index];
            slot.value.trace(tracer);
            // A survey keeps nothing alive.
            slot.is_weak |= !tracer.is_survey();
            roots.has_weak_slots.set(true);
        }
    }

    /// Undoes [`become_edge`](Self::become_edge).
    pub fn become_root(&self) {
        self.roots.slots.borrow_mut().all[self.index].is_weak = false;
    }
}

impl Clone for Root {
    fn clone(&self) -> Self {
        let value = self.roots.slots.borrow().all[self.index].value;
        self.roots.insert(value)
    }
}

impl Drop for Root {
    #[inline]
    fn drop(&mut self) {
        let slots = &mut *self.roots.slots.borrow_mut();
        slots.all[self.index] = Slot::default();
        slots.free.push(self.index);
    }
}

impl Roots {
    #[inline]
    pub fn engine(&self) -> Option<Rc<Engine>> {
        self.engine.get()?.upgrade()
    }

    #[inline]
    fn insert(self: &Rc<Self>, value: Value<'static>) -> Root {
        let Slots { all, free } = &mut *self.slots.borrow_mut();
        let index = free.pop().unwrap_or_else(|| {
            all.push(Slot::default());
            all.len() - 1
        });
        all[index].value = value;
        Root { roots: self.clone(), index }
    }

    pub(super) fn trace(&self, tracer: &mut Tracer) {
        for slot in self.slots.borrow().all.iter().filter(|slot| !slot.is_weak) {
            tracer.charge(1);
            slot.value.trace(tracer);
        }
    }

    pub(super) fn forget_dead(&self, liveness: Liveness) {
        if self.has_weak_slots.get() {
            for slot in self.slots.borrow_mut().all.iter_mut().filter(|slot| slot.is_weak) {
                if slot.value.object().is_some_and(|object| liveness.is_dead(object)) {
                    slot.value = Value::NIL;
                }
            }
        }
    }
}
