//! Samples allocation by reading the heap's size at every line, call and return.
//!
//! Polls would be cheaper, but are so far apart that the growth between two could be any
//! function's. An event tells where the program is going, so the growth is blamed on where it was.

use neyuki_vm::Vm;
use neyuki_vm::introspect::{Event, Events, Inspector, Introspect};

use super::recorder::Recorder;
use super::{Location, Measure};
use crate::listener::{Listen, Listener};

pub struct AllocationSampler {
    pub recorder: Recorder,
    /// The bytes that no sample has accounted for.
    unsampled: u64,
    /// The heap's size at the last event.
    used: usize,
    /// The line of script that has been running since then.
    location: Option<Location>,
}

impl AllocationSampler {
    pub fn attach(vm: &Vm) -> Listener<Self> {
        let recorder = Recorder::new(Measure::Allocation);
        let used = vm.enter(|cx| cx.inspect().used_memory());
        let calls = Events::CALL | Events::RETURN | Events::NATIVE_CALL | Events::NATIVE_RETURN;
        let sampler = Self { recorder, unsampled: 0, used, location: None };
        Listener::attach(vm, calls | Events::LINE | Events::COLLECT, sampler)
    }
}

impl Listen for AllocationSampler {
    fn hear<'gc>(&mut self, vm: Inspector<'gc>, event: Event<Inspector<'gc>>) {
        let before = std::mem::replace(&mut self.used, vm.used_memory());
        if matches!(event, Event::Collect) {
            return;
        }
        self.unsampled += self.used.saturating_sub(before) as u64;
        let mut frames = vm.frames(vm.running_thread());
        let Some(frame) = frames.next() else { return };
        let (skipped, top, next) = match event {
            Event::Call if !vm.frame_info(frame).is_tail_call => (1, None, Some(frame)),
            Event::Call | Event::Line(_) => (1, self.location, Some(frame)),
            Event::Return => (0, None, frames.next()),
            _ => return,
        };
        let weight = self.unsampled - self.unsampled % Measure::Allocation.interval();
        if weight > 0 {
            self.unsampled -= weight;
            self.recorder.record(vm, skipped, top, weight);
        }
        if let Some(script) = next.filter(|frame| vm.frame_info(*frame).proto.is_ok()) {
            self.location = Some(self.recorder.locate(vm, script));
        }
    }
}
