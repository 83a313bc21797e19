#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod coverage;
mod heap;
mod listener;
mod page;
mod profile;
mod text;

pub use coverage::Coverage;
pub use heap::Snapshot;
pub use profile::{Measure, Profile, Profiler};
