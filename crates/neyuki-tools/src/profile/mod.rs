//! The profiler.
//!
//! Time and allocation are each a quantity that only grows. Whenever it has passed another multiple
//! of the sampling interval, the stack is recorded with that much weight. The two samplers differ in
//! the events at which they look, and in the stack that they blame.

mod allocation;
mod firefox;
#[cfg(feature = "flame-graph")]
mod flame;
mod folded;
mod recorder;
mod summary;
mod time;

use std::time::{Duration, SystemTime};

use allocation::AllocationSampler;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use neyuki_vm::Vm;
use time::TimeSampler;

use crate::listener::Listener;
use crate::text::{self, FunctionName};

/// What a [`Profiler`] measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Measure {
    /// Elapsed time in microseconds, sampled at 1 kHz. Code runs as it otherwise would.
    #[default]
    Time,
    /// Bytes allocated, sampled about every 4 KiB. Code is interpreted, and several times slower.
    Allocation,
}

/// Samples a VM, which it keeps alive, until it is stopped or dropped.
pub struct Profiler(Sampler);

enum Sampler {
    Time(Listener<TimeSampler>),
    Allocation(Listener<AllocationSampler>),
}

impl Profiler {
    /// Starts to sample whatever `vm` runs.
    pub fn start(vm: &Vm, measure: Measure) -> Self {
        Self(match measure {
            Measure::Time => Sampler::Time(TimeSampler::attach(vm)),
            Measure::Allocation => Sampler::Allocation(AllocationSampler::attach(vm)),
        })
    }

    /// Leaves out the time since a script last ran. A host calls this before it runs one again, or
    /// else its own time counts as that script's.
    pub fn skip_idle_time(&self) {
        if let Sampler::Time(sampler) = &self.0 {
            sampler.state().skip_idle_time();
        }
    }

    /// Ends the sampling.
    pub fn stop(self) -> Profile {
        match &self.0 {
            Sampler::Time(sampler) => sampler.state().recorder.finish(),
            Sampler::Allocation(sampler) => sampler.state().recorder.finish(),
        }
    }
}

/// The samples that a [`Profiler`] has taken.
#[derive(Debug, Default)]
pub struct Profile {
    measure: Measure,
    started: Option<SystemTime>,
    functions: IndexSet<FunctionName, RandomState>,
    /// The call tree. A caller comes before its callees.
    stacks: IndexSet<Stack, RandomState>,
    samples: Vec<Sample>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Stack {
    caller: Option<usize>,
    top: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Location {
    function: usize,
    /// 0 if there is none.
    line: u32,
}

#[derive(Debug)]
struct Sample {
    time: Duration,
    stack: usize,
    weight: u64,
}

impl Profile {
    /// Each stack that was sampled, innermost call first, with its weight.
    fn weighted_stacks(&self) -> impl Iterator<Item = (Vec<Location>, u64)> {
        let mut weights = vec![0; self.stacks.len()];
        self.samples.iter().for_each(|sample| weights[sample.stack] += sample.weight);
        self.stacks.iter().zip(weights).filter(|(_, weight)| *weight > 0).map(|(stack, weight)| {
            let calls = std::iter::successors(Some(stack), |it| Some(&self.stacks[it.caller?]));
            (calls.map(|call| call.top).collect(), weight)
        })
    }

    fn total(&self) -> u64 {
        self.samples.iter().map(|sample| sample.weight).sum()
    }

    fn title(&self) -> String {
        let what = match self.measure {
            Measure::Time => "Time",
            Measure::Allocation => "Allocation",
        };
        format!("{what}: {} in {} samples", self.measure.show(self.total()), self.samples.len())
    }
}

impl Measure {
    /// The weight between samples. That of allocation is prime, so no loop keeps in step with it.
    const fn interval(self) -> u64 {
        match self {
            Self::Time => 1000,
            Self::Allocation => 4093,
        }
    }

    fn show(self, weight: u64) -> String {
        match self {
            Self::Time => format!("{} ms", weight / 1000),
            Self::Allocation => text::bytes(weight),
        }
    }
}
