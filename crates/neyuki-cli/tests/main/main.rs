//! Tests of the built command.

mod debugger;
mod faults;
mod files;
mod lua;
mod messages;
mod project;
mod repl;
mod run;
mod tools;
