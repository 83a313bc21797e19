#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

pub mod bytecode;
mod compile;
mod disassemble;
mod file;
mod generate;
mod program;
#[cfg(test)]
mod reference;
mod verify;

pub use compile::{CompileError, Options, compile, compile_chunk};
pub use file::is_bytecode;
pub use neyuki_messages::Dialect;
pub use program::Program;
