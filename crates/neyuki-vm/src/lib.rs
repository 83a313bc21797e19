//! A stackless virtual machine for Neyuki and Lua 5.4.
//!
//! A [`Vm`] owns a heap and runs code. Programs that embed one start at [`host`].
//!
//! Libraries use the types at the crate's root. Inside [`Vm::enter`] and in a
//! [`native`](macro@native) function, a [`Cx`] gives direct access to [`Value`]s, which cost
//! nothing to hold because nothing is collected until the scope ends.
//!
//! ```
//! use neyuki_vm::{Dialect, Vm};
//!
//! let program = neyuki_compiler::compile(b"return 6 * ...", "answer.nyk", Dialect::Neyuki)?;
//! let answer = Vm::new().run(
//!     |cx| Ok(cx.call(cx.load(&program)?, &[7.into()])),
//!     |_, results| results[0].as_integer(),
//! )?;
//! assert_eq!(answer, Some(42));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

extern crate self as neyuki_vm;

mod dispatch;
mod error;
mod heap;
pub mod host;
pub mod introspect;
mod limits;
pub mod native;
mod realm;
mod runtime;
mod state;
mod table;
mod vm;

pub use dispatch::Frame;
use dispatch::Frames;
#[doc(hidden)]
pub use dispatch::tier;
pub use error::{Error, RuntimeError, Stop, SyntaxError, TraceEntry, Traceback};
use heap::Cell;
pub use heap::{
    Buffer, Chunk, Closure, MAX_STRING_LENGTH, Native, Proto, Status, Str, Table, Thread, Unpacked,
    UserData, Value,
};
pub use limits::{InterruptHandle, MAX_VALUES};
pub use neyuki_gc::{Gc, GcCell, GcRefCell, Rootable, Trace};
pub use neyuki_macros::native;
pub use neyuki_messages::Dialect;
pub use neyuki_number::Number;
pub use realm::Library;
pub use runtime::{MetaCall, Metamethod, Outcome, Type, chunk_label};
pub use state::Cx;
pub use table::{Entries, MAX_TABLE_ENTRIES};
pub use vm::Vm;

/// Everything that a host needs: `use neyuki_vm::prelude::*`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::host::*;
}
