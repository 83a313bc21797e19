//! The interface for Rust programs that run scripts. Where mlua has a name for something, this
//! uses it. [`prelude`](crate::prelude) exports all of it.
//!
//! A handle, such as a [`Table`] or a [`Function`], has no lifetime. It keeps its value alive
//! until it is dropped, but not its VM. Using one after the VM has gone, or with another VM, is an
//! [`Error::Misuse`].
//!
//! ```
//! use neyuki_vm::prelude::*;
//!
//! let vm = Vm::builder().fuel(10_000).build()?;
//! vm.globals().set("double", vm.create_function(|_, n: i64| Ok(n * 2))?)?;
//! assert_eq!(vm.load("double(21)").eval::<i64>()?, 42);
//! # Ok::<(), Error>(())
//! ```

mod builder;
mod bytes;
mod chunk;
mod collections;
mod convert;
mod definitions;
mod failure;
mod function;
#[cfg(feature = "async")]
mod future;
mod globals;
mod handle;
mod modules;
mod multi;
mod scope;
#[cfg(feature = "serde")]
mod serde;
mod table;
mod task;
mod thread;
mod userdata;
mod value;
#[cfg(feature = "async")]
mod worker;

use std::cell::{Cell, RefCell};

pub use builder::Builder;
pub use bytes::{Buffer, LuaString};
pub use chunk::{Chunk, Source};
pub use convert::{FromLua, IntoLua};
pub(crate) use definitions::Signature;
pub use function::Function;
pub use globals::Globals;
pub use multi::{FromLuaMulti, IntoLuaMulti, MultiValue, Variadic};
pub use neyuki_compiler::Program;
pub use neyuki_macros::{UserData, userdata_impl};
pub use scope::Scope;
pub use table::Table;
pub use task::Task;
pub use thread::Thread;
pub(crate) use userdata::short_type_name;
pub use userdata::{
    AnyUserData, NoMethods, Traceable, Traced, UserData, UserDataFields, UserDataMethods,
    UserDataRegistry, Visitor,
};
pub use value::Value;
pub use value::Value::Nil;
#[cfg(feature = "async")]
pub use worker::Worker;

pub use crate::heap::{UserDataRef, UserDataRefMut};
pub use crate::{
    Dialect, Error, InterruptHandle, Metamethod as MetaMethod, Status as ThreadStatus, Stop, Vm,
};

/// The result of anything that a host asks of a VM.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A value under a brand, as opposed to an owned [`Value`].
type Raw<'gc> = crate::Value<'gc>;

/// What this interface keeps in each VM.
#[derive(Default)]
pub(crate) struct HostState {
    /// For chunks whose names do not tell, and for the host's own operations on values.
    dialect: Cell<Dialect>,
    last_loaded: Cell<Option<Dialect>>,
    globals: globals::Shared,
    pub failures: failure::Failures,
    module_loader: RefCell<Option<Function>>,
    tasks: task::Tasks,
    types: RefCell<userdata::Types>,
}
