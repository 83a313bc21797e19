//! Script values that the engine holds from one event to the next. An evaluation may collect
//! garbage, so they are kept where the collector sees them.

use std::cell::RefMut;

use neyuki_vm::introspect::Inspector;
use neyuki_vm::{GcRefCell, Rootable, Value};

/// A value that stays alive until [`release_all`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kept(usize);

/// The thread that stands still for an evaluation, or nil, and the values of every [`Kept`].
type Held<'gc> = (Value<'gc>, Vec<Value<'gc>>);

impl Rootable for Kept {
    type Root<'gc> = GcRefCell<Held<'gc>>;
}

impl Kept {
    pub fn new<'gc>(vm: Inspector<'gc>, value: Value<'gc>) -> Self {
        let values = &mut held(vm).1;
        values.push(value);
        Self(values.len() - 1)
    }

    pub fn get(self, vm: Inspector) -> Value {
        held(vm).1.get(self.0).copied().unwrap_or_default()
    }
}

pub fn release_all(vm: Inspector) {
    *held(vm) = Held::default();
}

pub fn evaluating_thread(vm: Inspector) -> Value {
    held(vm).0
}

pub fn set_evaluating_thread<'gc>(vm: Inspector<'gc>, thread: Value<'gc>) {
    held(vm).0 = thread;
}

fn held<'gc>(vm: Inspector<'gc>) -> RefMut<'gc, Held<'gc>> {
    let cx = vm.cx();
    let held = cx.traced_data::<Kept>(|| GcRefCell::new(Held::default()));
    held.borrow_mut(cx.mutation(), held.value())
}
