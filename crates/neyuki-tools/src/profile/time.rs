//! Samples time at the VM's own polls, which need no traps and so leave native code in place.
//!
//! A poll comes just before a call or a jump back. One before a call is blamed on the callee:
//! otherwise a function without calls or loops of its own would never be seen.

use std::time::Duration;

use neyuki_vm::Vm;
use neyuki_vm::introspect::{Event, Events, Inspector, Introspect};

use super::Measure;
use super::recorder::Recorder;
use crate::listener::{Listen, Listener};

pub struct TimeSampler {
    pub recorder: Recorder,
    /// When the last event came, and how much of the time until then does not count.
    last_event: Duration,
    idle: Duration,
}

impl TimeSampler {
    pub fn attach(vm: &Vm) -> Listener<Self> {
        let recorder = Recorder::new(Measure::Time);
        let sampler = Self { recorder, last_event: Duration::ZERO, idle: Duration::ZERO };
        Listener::attach(vm, Events::POLL | Events::COLLECT, sampler)
    }

    pub fn skip_idle_time(&mut self) {
        let now = self.recorder.started.elapsed();
        self.idle += now - std::mem::replace(&mut self.last_event, now);
    }
}

impl Listen for TimeSampler {
    fn hear<'gc>(&mut self, vm: Inspector<'gc>, event: Event<Inspector<'gc>>) {
        let recorder = &mut self.recorder;
        self.last_event = recorder.started.elapsed();
        let busy = self.last_event - self.idle;
        let Some(weight) = recorder.advance(busy.as_micros() as u64) else { return };
        let top = if matches!(event, Event::Collect) {
            Some(recorder.named("[collector]"))
        } else {
            let callee = vm.frames(vm.running_thread()).next().and_then(|frame| vm.callee(frame));
            callee.map(|callee| recorder.start_of(vm, callee, vm.proto_of(callee)))
        };
        recorder.record(vm, 0, top, weight);
    }
}
