//! Tables.
//!
//! A key lives in exactly one of three parts:
//!
//! - An integer from 0 up to the array part's capacity is an *item*.
//! - A short string is a *field*, at the slot that the table's [`Shape`] gives it, as long as all
//!   such keys were written out in the source. The first computed one makes the table a
//!   *dictionary*, so maps never grow shapes.
//! - Every other key is an *entry* of the hash part.
//!
//! A nil value means that the key is absent, in every part. Removal therefore moves nothing, which
//! is what lets a walk continue past it. `#t` is a stored *border*: item `#t` is not nil unless
//! `#t` is 0, and item `#t + 1` is nil, whichever part they are in.

mod access;
mod bulk;
mod data;
mod growth;
mod key;
mod order;
mod ranking;
mod record;
mod sequence;
mod shape;
mod sorted_next;
mod walk;

pub use growth::MAX_TABLE_ENTRIES;
pub(crate) use key::HASH_MULTIPLIER;
pub(crate) use order::Order;
pub(crate) use record::Records;
pub(crate) use shape::{LOOKUPS, SHAPE_STRIDE, Shape, Shapes};
pub(crate) use sorted_next::RecentIndices;
pub use walk::Entries;
