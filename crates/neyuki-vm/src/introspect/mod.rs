//! A safe view inside a running program, for the debug library and for tools.
//!
//! [`Introspect`] is the only way to reach frames, prototypes and upvalues. [`Cx::inspect`] gives
//! the VM's implementation; code that is generic over the trait also runs on a mock.
//!
//! - Values, frames and prototypes are handles that cost nothing to hold. The VM's are branded
//!   with `'gc`, so none can go stale. A tool remembers a prototype by its [`ProtoId`], and a frame
//!   by its thread and level.
//! - Indices start at 0 and a failure is a plain [`Refusal`]. Numbering and wording are the
//!   client's.
//! - Sealing, write barriers and the invalidation of specialised code happen below the trait.
//! - Probes, hooks and counters are independent of one another, and only the instructions that one
//!   of them needs are slowed down.
//!
//! ```
//! use neyuki_vm::introspect::{Introspect, Scope};
//! use neyuki_vm::{Dialect, Vm};
//!
//! let answer = Vm::new().run(
//!     |cx| {
//!         let vm = cx.inspect();
//!         let chunk = vm.load(b"return 6 * ...", "=answer", Dialect::Neyuki).unwrap();
//!         vm.set(Scope::Constants(vm.proto_of(chunk).unwrap()), 0, 100.into()).unwrap();
//!         Ok(cx.call(chunk, &[7.into()]))
//!     },
//!     |_, results| results[0].as_integer(),
//! )?;
//! assert_eq!(answer, Some(700));
//! # Ok::<(), neyuki_vm::Error>(())
//! ```
//!
//! [`Cx::inspect`]: crate::Cx::inspect

mod evaluation;
mod events;
mod inspector;
mod probes;
mod replacement;
mod scopes;
mod stopwatch;
mod views;

use std::ops::{Deref, Range};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

pub(crate) use evaluation::Evaluation;
pub use events::{Event, Events, Hook, Observer, Probe, ProbeId, Resume};
pub use inspector::Inspector;
pub(crate) use probes::{Occasion, Probes, Watch};
pub(crate) use scopes::Registers;
pub use views::{
    Branch, CallName, Counts, Description, Entry, FrameInfo, Key, ProtoId, ProtoInfo, Query,
    Refusal, Scope,
};

use crate::Dialect;

/// The result of a request that can be refused.
pub type Result<T> = std::result::Result<T, Refusal>;

/// Reads and changes the inside of a program. No method runs a script.
pub trait Introspect: Copy {
    /// A script value.
    type Value: Copy;
    /// A call in progress.
    type Frame: Copy;
    /// The code that the closures of one function share. That of a sealed chunk is never given out.
    type Proto: Copy;
    /// A name.
    type Text: Copy + Deref<Target = str>;
    /// The form in which [`attach`](Self::attach) takes an [`Observer`].
    type Observer: ?Sized;

    /// The coroutine that is executing, or the main program.
    fn running_thread(self) -> Self::Value;

    /// The calls in progress in `thread`, innermost first. A value that is no thread has none.
    fn frames(self, thread: Self::Value) -> impl Iterator<Item = Self::Frame>;

    /// What a frame runs, and where it stands.
    fn frame_info(self, frame: Self::Frame) -> FrameInfo<Self>;

    /// What the caller of `frame` called the function, if that is known.
    fn call_name(self, frame: Self::Frame) -> Option<CallName<Self>>;

    /// The function that an innermost frame is about to call, if it stands at a call.
    fn callee(self, frame: Self::Frame) -> Option<Self::Value>;

    /// The thread that waits for the coroutine `thread` to yield.
    fn resumer(self, thread: Self::Value) -> Option<Self::Value>;

    /// The bytes in use, garbage that has not been found yet included.
    fn used_memory(self) -> usize;

    /// The code of a script function.
    fn proto_of(self, function: Self::Value) -> Result<Self::Proto>;

    /// What the source says about a function.
    fn proto_info(self, proto: Self::Proto) -> ProtoInfo<Self>;

    /// The functions written directly inside `proto`, in source order.
    fn children(self, proto: Self::Proto) -> impl ExactSizeIterator<Item = Self::Proto>;

    /// The function that `proto` is written directly inside. A main chunk has none.
    fn parent(self, proto: Self::Proto) -> Option<Self::Proto>;

    /// The lines on which `proto` has code of its own, ascending.
    fn lines(self, proto: Self::Proto) -> Vec<u32>;

    /// The mean number of instructions of `proto` from one call, loop or return to the next.
    fn stride(self, proto: Self::Proto) -> usize;

    /// Tells an object from every other that is alive. Other values have no identity.
    fn identity(self, value: Self::Value) -> Option<usize>;

    /// A value's type, size and text.
    fn describe(self, value: Self::Value) -> Description;

    /// The entry at `index`.
    fn get(self, scope: Scope<Self>, index: usize) -> Result<Entry<Self>>;

    /// The entries whose indices lie in `page`.
    fn list(self, scope: Scope<Self>, page: Range<usize>) -> Result<Vec<Entry<Self>>>;

    /// Replaces the value at `index`. It takes effect at once, in running frames too.
    fn set(self, scope: Scope<Self>, index: usize, value: Self::Value) -> Result<()>;

    /// A number for the variable behind an upvalue, which is the same for all its life.
    fn upvalue_id(self, function: Self::Value, index: usize) -> Result<u32>;

    /// Makes the upvalue `target` refer to the variable behind the upvalue `source`. Each is a
    /// function and an index.
    fn join_upvalues(
        self,
        target: (Self::Value, usize),
        source: (Self::Value, usize),
    ) -> Result<()>;

    /// A new closure of `proto`. Its upvalues are its own, and nil but for Lua's `_ENV`.
    fn instantiate(self, proto: Self::Proto) -> Result<Self::Value>;

    /// Gives the first closure of each pair the code and the upvalues of the second, while it keeps
    /// its identity. Calls in progress finish with the old code. All pairs are changed, or none.
    fn replace_code(self, changes: &[(Self::Value, Self::Value)]) -> Result<()>;

    /// Compiles a chunk into a function without running it, or gives the text of its error.
    fn load(
        self,
        source: &[u8],
        name: &str,
        dialect: Dialect,
    ) -> std::result::Result<Self::Value, String>;

    /// The objects that match `query`. None of them is merely waiting to be collected.
    fn find(self, query: Query<Self>) -> Vec<Self::Value>;

    /// The hook of `thread`, or with `None` the one that all threads share.
    fn hook(self, thread: Option<Self::Value>) -> Option<Hook<Self::Value>>;

    /// Replaces or removes a [`hook`](Self::hook), and restarts its count.
    fn set_hook(self, thread: Option<Self::Value>, hook: Option<Hook<Self::Value>>);

    /// Reports the events of `probe` to `observer`, in every thread.
    fn attach(self, probe: Probe, observer: Box<Self::Observer>) -> ProbeId;

    /// Ends a probe. An observer may end its own.
    fn detach(self, probe: ProbeId);

    /// Inside a poll, makes the next one come at the very next call or loop iteration.
    fn poll_again(self);

    /// A counter that stands still unless a sampler's thread raises it. The VM reads it around each
    /// native, which is far cheaper than reading the time, and reports [`Event::Elapsed`].
    fn clock(self) -> Arc<AtomicU64>;

    /// Counts the calls, lines and branches of the chunks that are loaded from now on.
    fn start_counting(self);

    /// Ends the counting, and gives the counts of every function in those chunks.
    fn stop_counting(self) -> Vec<Counts<Self>>;
}
