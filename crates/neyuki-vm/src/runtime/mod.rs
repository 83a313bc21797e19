//! What the language's operations mean, in full. Instruction handlers and native code are fast
//! paths in front of these, and natives call them too.
//!
//! Nothing here runs a script: an operation that needs a metamethod returns the call to make.

mod describe;
mod index;
mod metamethod;
mod numeric_loop;
mod operators;
mod text;
mod types;

pub use describe::chunk_label;
pub(crate) use describe::{Raised, Site};
pub(crate) use index::MAX_CHAIN;
pub use metamethod::{MetaCall, Metamethod, Outcome};
pub(crate) use numeric_loop::{NumericLoop, loop_continues};
pub(crate) use text::{Joined, is_text};
pub use types::Type;
