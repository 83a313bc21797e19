//! An observer whose findings can be read from outside the VM.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use neyuki_vm::Vm;
use neyuki_vm::introspect::{
    Event, Events, Inspector, Introspect, Observer, Probe, ProbeId, Resume,
};

/// Hears of a VM's events until it is dropped.
pub struct Listener<State> {
    vm: Vm,
    probe: ProbeId,
    state: Rc<RefCell<State>>,
}

/// What a [`Listener`] does with an event.
pub trait Listen: 'static {
    fn hear<'gc>(&mut self, vm: Inspector<'gc>, event: Event<Inspector<'gc>>);
}

impl<State: Listen> Listener<State> {
    pub fn attach(vm: &Vm, events: Events, state: State) -> Self {
        let state = Rc::new(RefCell::new(state));
        let observer = Box::new(Shared(state.clone()));
        let probe = vm.enter(|cx| cx.inspect().attach(Probe::Events(events), observer));
        Self { vm: vm.clone(), probe, state }
    }

    pub fn state(&self) -> RefMut<'_, State> {
        self.state.borrow_mut()
    }
}

impl<State> Drop for Listener<State> {
    fn drop(&mut self) {
        self.vm.enter(|cx| cx.inspect().detach(self.probe));
    }
}

struct Shared<State>(Rc<RefCell<State>>);

impl<'gc, State: Listen> Observer<Inspector<'gc>> for Shared<State> {
    fn observe(
        &mut self,
        vm: Inspector<'gc>,
        event: Event<Inspector<'gc>>,
    ) -> Resume<Inspector<'gc>> {
        self.0.borrow_mut().hear(vm, event);
        Resume::Continue
    }
}
