//! Functions written in Rust.
//!
//! `#[native]` keeps a function as it is and adds a [`NativeInfo`] with the upper-case name. That
//! one declaration gives the argument checks, the reference entry and the checker's signature.
//!
//! ```
//! use neyuki_vm::native::Result;
//! use neyuki_vm::{Cx, Dialect, Native, Str, Vm, native};
//!
//! /// Returns the first `count` bytes of `s`.
//! #[native(returns = "string")]
//! fn head<'gc>(cx: Cx<'gc>, s: Str<'gc>, count: Option<i64>) -> Result<'gc, Str<'gc>> {
//!     cx.string(&s[..count.unwrap_or(1).clamp(0, s.len() as i64) as usize])
//! }
//!
//! let call = Vm::new().run(
//!     |cx| Ok(cx.call(Native::new(cx, &HEAD, "text", Dialect::Neyuki), &[7.into()])),
//!     |_, _| (),
//! );
//! assert_eq!(call.unwrap_err().to_string(), "s must be a string, got number");
//! ```
//!
//! The lifetime must be called `'gc`. A parameter is a [`Parameter`] and the result is
//! [`Results`]. The options are `name`, for a name that Rust does not allow; `returns`, the
//! result's annotation; `raises`, for the entries of `neyuki-messages` that it raises; and
//! `intrinsic`, which lets the VM run the function without calling it.
//!
//! A native never runs a script itself. It returns a [`Step`] that asks for the call, with a
//! [`Continuation`] to take the results, so a coroutine can yield across it.

mod args;
mod builtin;
mod convert;
mod fault;
mod info;
mod step;

pub use args::{Args, Rest};
pub use builtin::{Builtin, WarningSink, refuse_resume, refuse_yield};
pub use convert::{Argument, Function, IntoValue, Parameter, Results};
pub(crate) use fault::FaultKind;
pub use fault::{Fault, Result};
pub use info::{Intrinsic, NativeFn, NativeInfo, ParameterInfo, Presence};
pub use step::{Continuation, Step};
pub(crate) use step::{Outgoing, Request, resume_continuation};
