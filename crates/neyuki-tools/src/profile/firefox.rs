//! The Firefox Profiler's processed format.

use std::time::SystemTime;

use fxprof_processed_profile::{
    self as firefox, CategoryColor, CpuDelta, Frame, FrameFlags, FrameInfo, SamplingInterval,
    Timestamp, WeightType,
};

use super::{Measure, Profile};

impl Profile {
    /// JSON that the Firefox Profiler opens, with the samples in their order.
    pub fn firefox(&self) -> String {
        let started = self.started.unwrap_or(SystemTime::UNIX_EPOCH).into();
        let mut out = firefox::Profile::new("neyuki", started, SamplingInterval::from_millis(1));
        let zero = Timestamp::from_nanos_since_reference(0);
        let process = out.add_process("neyuki", 1, zero);
        let thread = out.add_thread(process, 1, zero, true);
        let (weight_type, unit) = match self.measure {
            Measure::Time => (WeightType::Samples, self.measure.interval()),
            Measure::Allocation => (WeightType::Bytes, 1),
        };
        out.set_thread_samples_weight_type(thread, weight_type);
        out.set_symbolicated(true);

        let script = out.add_category("Script", CategoryColor::Yellow);
        let runtime = out.add_category("Runtime", CategoryColor::Blue);
        let mut frames = Vec::new();
        for function in &self.functions {
            let category_pair = if function.file.is_some() { script } else { runtime }.into();
            let frame = Frame::Label(out.intern_string(&function.label()));
            let info = FrameInfo { frame, category_pair, flags: FrameFlags::empty() };
            frames.push(out.intern_frame(thread, info));
        }
        let mut stacks = Vec::new();
        for stack in &self.stacks {
            let caller = stack.caller.map(|caller| stacks[caller]);
            stacks.push(out.intern_stack(thread, caller, frames[stack.top.function]));
        }
        for sample in &self.samples {
            let time = Timestamp::from_nanos_since_reference(sample.time.as_nanos() as u64);
            let weight = i32::try_from(sample.weight / unit).unwrap_or(i32::MAX);
            out.add_sample(thread, time, Some(stacks[sample.stack]), CpuDelta::ZERO, weight);
        }
        serde_json::to_string(&out).expect("a profile's keys are strings")
    }
}
