//! A generational, incremental, non-moving garbage collector.
//!
//! The safe interface is [`Heap`], [`Gc`] and `#[derive(Trace)]`. Nothing is collected inside
//! [`Heap::enter`] and no pointer can leave it, so a root cannot be forgotten. A [`GcCell`] is
//! written only through [`Gc::set`], so a barrier cannot be forgotten.
//!
//! ```
//! use neyuki_gc::{Gc, GcCell, Heap, Rootable, Trace};
//!
//! #[derive(Trace)]
//! struct Node<'gc> {
//!     label: u32,
//!     next: GcCell<Option<Gc<'gc, Node<'gc>>>>,
//! }
//! struct List;
//! impl Rootable for List {
//!     type Root<'gc> = Gc<'gc, Node<'gc>>;
//! }
//!
//! let mut heap = Heap::<List>::new(|mc| Gc::new(mc, Node { label: 1, next: GcCell::new(None) }));
//! heap.enter(|mc, head| {
//!     let second = Gc::new(mc, Node { label: 2, next: GcCell::new(Some(*head)) });
//!     head.set(mc, &head.next, Some(second));
//! });
//! heap.collect();
//! assert_eq!(heap.enter(|_, head| head.next.get().map(|next| next.label)), Some(2));
//! ```
//!
//! A language runtime that lays out its own objects builds on [`raw`], which explains the design.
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
