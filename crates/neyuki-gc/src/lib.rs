#![doc = include_str!("../README.md")]
#![allow(unsafe_code, reason = "this is the collector")]

extern crate self as neyuki_gc;

mod cell;
mod gc;
mod heap;
pub mod raw;
mod trace;
mod weak;

pub use cell::{GcCell, GcRefCell};
pub use gc::{Gc, Mutation};
pub use heap::{Heap, Rootable};
pub use neyuki_macros::Trace;
pub use raw::{Clearing, Tracer};
pub use trace::{MustNotImplementDrop, Static, Trace};
pub use weak::{Ephemeron, Weak};
