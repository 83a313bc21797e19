//! The collector itself, for runtimes that lay out their own objects.
//!
//! # Memory
//!
//! Small cells live in aligned 32 KiB blocks of one size class each. A block's `live` bitmap marks
//! its old cells, and allocation bumps a pointer through the gaps between them, so a dead cell
//! costs nothing to free. Larger cells come from the system allocator. A cell is an [`Object`],
//! which starts with a [`Header`], or a headerless *blob* that its one owner keeps alive.
//!
//! # Collection
//!
//! An object is young until it survives a collection. An old object is *black* while its colour
//! equals the current epoch, and *white* otherwise.
//!
//! - Every step is a minor collection: it traces the roots and the remembered objects and
//!   promotes the young objects that they reach.
//! - A major cycle starts by flipping the epoch, which whitens every old object. Each step then
//!   also scans a slice of the grey ones. When none is left, the weak references are cleared and
//!   the blocks are swept lazily.
//!
//! One barrier serves both: an old object that gains a pointer to a non-black one is remembered
//! and scanned again by the next step. Roots are scanned by every step, so they need no barrier.
//!
//! Allocation never collects. It zeroes [`Collector::countdown`], and the runtime calls
//! [`Collector::step`] at its next safepoint.

mod block;
mod boxed;
mod chunks;
mod collector;
mod cycle;
mod header;
mod large;
mod space;
mod tracer;

pub use block::{MAX_SMALL_SIZE, SizeClass};
pub(crate) use boxed::Boxed;
pub use boxed::PAYLOAD_OFFSET;
pub use collector::{Collector, Run};
pub use cycle::{Client, Effort};
pub use header::{Header, Object};
pub use tracer::{Clearing, Liveness, Reach, Tracer};
