//! Compiles Neyuki and Lua 5.4 source to verified, portable register bytecode.
#![forbid(unsafe_code)]

pub mod bytecode;
