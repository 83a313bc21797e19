//! Turns the VM's frames into the samples of a [`Profile`].

use std::iter;
use std::time::{Instant, SystemTime};

use foldhash::HashMap;
use neyuki_vm::introspect::{self, Inspector, Introspect, ProtoId, Refusal};
use neyuki_vm::{Frame, Proto, Value};

use super::{Location, Measure, Profile, Sample, Stack};
use crate::text::FunctionName;

/// Calls further out are left off, so that deep recursion does not make a sample slow.
const MAX_DEPTH: usize = 256;

pub struct Recorder {
    profile: Profile,
    started: Instant,
    functions: HashMap<ProtoId, usize>,
}

impl Recorder {
    pub fn new(measure: Measure) -> Self {
        let profile = Profile { measure, started: Some(SystemTime::now()), ..Profile::default() };
        Self { profile, started: Instant::now(), functions: HashMap::default() }
    }

    /// Adds a sample of the running stack, with its `skipped` innermost frames replaced by `top`.
    pub fn record(&mut self, vm: Inspector, skipped: usize, top: Option<Location>, weight: u64) {
        let threads = iter::successors(Some(vm.running_thread()), |thread| vm.resumer(*thread));
        let mut frames = threads.flat_map(|thread| vm.frames(thread)).skip(skipped);
        let mut calls = Vec::from_iter(top);
        calls.extend(frames.by_ref().take(MAX_DEPTH).map(|frame| self.locate(vm, frame)));
        if frames.next().is_some() {
            calls.push(self.named("[outer calls]"));
        }
        let stack = calls.into_iter().rev().fold(None, |caller, top| {
            Some(self.profile.stacks.insert_full(Stack { caller, top }).0)
        });
        let time = self.started.elapsed();
        self.profile.samples.extend(stack.map(|stack| Sample { time, stack, weight }));
    }

    pub fn locate<'gc>(&mut self, vm: Inspector<'gc>, frame: Frame<'gc>) -> Location {
        let info = vm.frame_info(frame);
        let start = self.start_of(vm, info.function, info.proto);
        Location { line: info.line.unwrap_or(start.line), ..start }
    }

    /// The first line of `function`, whose code is `proto`.
    pub fn start_of<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        function: Value<'gc>,
        proto: introspect::Result<Proto<'gc>>,
    ) -> Location {
        match proto {
            Ok(proto) => {
                let info = vm.proto_info(proto);
                let function = *self.functions.entry(info.id).or_insert_with(|| {
                    self.profile.functions.insert_full(FunctionName::of_script(vm, proto)).0
                });
                Location { function, line: info.first_line }
            }
            Err(Refusal::Sealed) => self.named("[sealed]"),
            Err(_) => self.named(&format!("{} [native]", vm.describe(function).text)),
        }
    }

    /// A place that is in no script.
    pub fn named(&mut self, name: &str) -> Location {
        let (function, _) = self.profile.functions.insert_full(FunctionName::without_source(name));
        Location { function, line: 0 }
    }

    pub fn finish(&mut self) -> Profile {
        std::mem::take(&mut self.profile)
    }
}
