#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod dap;
mod engine;
mod prompt;
mod protocol;

pub use dap::{Launch, Listener, serve_adapter};
pub use engine::{Debugger, Options, Remote};
pub use prompt::Prompt;
