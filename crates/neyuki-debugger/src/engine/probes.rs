//! Keeps the VM's probes equal to those that the engine wants.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Weak;

use neyuki_vm::introspect::{
    Event, Events, Inspector, Introspect, Observer, Probe, ProbeId, ProtoId, Resume,
};

use super::breakpoints::Site;
use super::control::Engine;

/// What a probe is for. New probes are attached in this order, which is also how they hear events.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Polls and loads, which need no traps.
    Upkeep,
    Errors,
    Breakpoint(Site),
    /// Every line and call.
    Step,
    /// A probe that is attached during a stop still hears of the line that the program stopped at.
    /// This one comes after all of them, and so marks where that line's event ends.
    Fence(ProtoId, u32),
}

pub struct Probes {
    engine: Weak<RefCell<Engine>>,
    attached: BTreeMap<Role, ProbeId>,
}

impl Probes {
    pub fn new(engine: Weak<RefCell<Engine>>) -> Self {
        Self { engine, attached: BTreeMap::new() }
    }

    pub fn update(&mut self, vm: Inspector, wanted: BTreeSet<Role>) {
        for (_, probe) in self.attached.extract_if(.., |role, _| !wanted.contains(role)) {
            vm.detach(probe);
        }
        for role in wanted {
            let attach = || vm.attach(role.probe(), Box::new(Relay(role, self.engine.clone())));
            self.attached.entry(role).or_insert_with(attach);
        }
    }
}

impl Role {
    fn probe(self) -> Probe {
        match self {
            Self::Upkeep => Probe::Events(Events::POLL | Events::LOAD),
            Self::Errors => Probe::Events(Events::ERROR),
            Self::Step => Probe::Events(Events::LINE | Events::CALL),
            Self::Breakpoint(Site::Entry(function)) => Probe::Call(function),
            Self::Breakpoint(Site::Line(function, line)) | Self::Fence(function, line) => {
                Probe::Line(function, line)
            }
        }
    }
}

/// Passes the events of one probe to the engine.
struct Relay(Role, Weak<RefCell<Engine>>);

impl<'gc> Observer<Inspector<'gc>> for Relay {
    fn observe(
        &mut self,
        vm: Inspector<'gc>,
        event: Event<Inspector<'gc>>,
    ) -> Resume<Inspector<'gc>> {
        let engine = self.1.upgrade();
        // A busy engine has caused the event itself.
        let engine = engine.as_ref().and_then(|engine| engine.try_borrow_mut().ok());
        engine.map_or(Resume::Continue, |mut engine| engine.observe(vm, self.0, event))
    }
}
