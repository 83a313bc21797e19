//! Samples time without traps, and so leaves native code in place.
//!
//! A thread advances a clock. The ticks that fall inside a native or the collector are known to be
//! theirs. The others are found at the VM's next poll, which comes before a call or a jump back.
//!
//! That poll's place would be a poor sample: native code polls only at a few places, and never in a
//! function that it has inlined. So the sampler *walks* on for a varying number of instructions,
//! with a poll at every step, and takes the function that it ends in.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use neyuki_vm::introspect::{Event, Events, Inspector, Introspect, ProtoId};
use neyuki_vm::{Proto, Vm};

use super::recorder::Recorder;
use super::{Location, Measure};
use crate::listener::{Listen, Listener};

const TICK: Duration = Duration::from_micros(Measure::Time.interval());
/// Walks are shorter than this many instructions. Each is [`WALK_SHIFT`] longer than the last,
/// around a circle, and that ratio is close to the golden one, which spreads them evenly.
const LONGEST_WALK: usize = 233;
const WALK_SHIFT: usize = 144;
/// So many ticks between two polls were one long instruction, which a walk would only move away from.
const LONG_STEP: u64 = 10;

pub struct TimeSampler {
    pub recorder: Recorder,
    clock: Arc<AtomicU64>,
    _ticker: Arc<()>,
    /// The ticks that have been given to a sample or a walk, or left out.
    accounted: u64,
    walk: Option<Walk>,
    last_walk_length: usize,
    strides: HashMap<ProtoId, usize>,
}

/// A sample that is looking for its place.
struct Walk {
    ticks: u64,
    instructions_left: usize,
}

impl TimeSampler {
    pub fn attach(vm: &Vm) -> Listener<Self> {
        let clock = vm.enter(|cx| cx.inspect().clock());
        let sampler = Self {
            recorder: Recorder::new(Measure::Time),
            accounted: clock.load(Ordering::Relaxed),
            _ticker: start_ticking(clock.clone()),
            clock,
            walk: None,
            last_walk_length: 0,
            strides: HashMap::default(),
        };
        Listener::attach(vm, Events::POLL | Events::COLLECT, sampler)
    }

    pub fn skip_idle_time(&mut self) {
        self.take_ticks(u64::MAX);
    }

    /// Accounts for up to `most` of the ticks that have passed.
    fn take_ticks(&mut self, most: u64) -> u64 {
        let ticks = most.min(self.clock.load(Ordering::Relaxed) - self.accounted);
        self.accounted += ticks;
        ticks
    }

    fn record(&mut self, vm: Inspector, top: Option<Location>, ticks: u64) {
        if ticks > 0 {
            self.recorder.record(vm, 0, top, ticks * Measure::Time.interval());
        }
    }

    fn poll(&mut self, vm: Inspector, ticks: u64) {
        let Some(frame) = vm.frames(vm.running_thread()).next() else { return };
        let caller = vm.frame_info(frame).proto.ok().filter(|_| ticks < LONG_STEP);
        let Some(caller) = caller else { return self.record(vm, None, ticks) };
        let mut walk = self.walk.take().unwrap_or_else(|| self.start_walk());
        walk.ticks += ticks;
        if self.ends_in(&mut walk, vm, caller) {
            return self.record(vm, None, walk.ticks);
        }
        if let Some(callee) = vm.callee(frame)
            && let Ok(proto) = vm.proto_of(callee)
            && self.ends_in(&mut walk, vm, proto)
        {
            let start = self.recorder.start_of(vm, callee, Ok(proto));
            return self.record(vm, Some(start), walk.ticks);
        }
        self.walk = Some(walk);
        vm.poll_again();
    }

    fn start_walk(&mut self) -> Walk {
        self.last_walk_length = (self.last_walk_length + WALK_SHIFT) % LONGEST_WALK;
        Walk { ticks: 0, instructions_left: self.last_walk_length }
    }

    /// Takes one stride through `proto`.
    fn ends_in<'gc>(&mut self, walk: &mut Walk, vm: Inspector<'gc>, proto: Proto<'gc>) -> bool {
        let id = vm.proto_info(proto).id;
        let stride = *self.strides.entry(id).or_insert_with(|| vm.stride(proto));
        let left = walk.instructions_left.checked_sub(stride);
        walk.instructions_left = left.unwrap_or_default();
        left.is_none()
    }
}

impl Listen for TimeSampler {
    fn hear<'gc>(&mut self, vm: Inspector<'gc>, event: Event<Inspector<'gc>>) {
        let ticks =
            self.take_ticks(if let Event::Elapsed(ticks) = event { ticks } else { u64::MAX });
        match event {
            Event::Poll if ticks > 0 || self.walk.is_some() => self.poll(vm, ticks),
            Event::Collect if ticks > 0 => {
                let collector = self.recorder.named("[collector]");
                self.record(vm, Some(collector), ticks);
            }
            _ => self.record(vm, None, ticks),
        }
    }
}

/// Advances `clock` for as long as the result is kept. Two samplers of one VM agree on its time.
fn start_ticking(clock: Arc<AtomicU64>) -> Arc<()> {
    let (ticker, first, started) = (Arc::new(()), clock.load(Ordering::Relaxed), Instant::now());
    let wanted = Arc::downgrade(&ticker);
    thread::spawn(move || {
        while wanted.strong_count() > 0 {
            let (elapsed, tick) = (started.elapsed().as_nanos(), TICK.as_nanos());
            clock.fetch_max(first + (elapsed / tick) as u64, Ordering::Relaxed);
            thread::sleep(Duration::from_nanos((tick - elapsed % tick) as u64));
        }
    });
    ticker
}
