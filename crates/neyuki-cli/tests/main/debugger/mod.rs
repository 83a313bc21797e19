//! Tests of `neyuki dap`, of `neyuki debug`, and of a debugger inside a host.

mod breakpoints;
mod editor;
mod host;
mod prompt;
mod session;
mod stepping;
mod variables;
