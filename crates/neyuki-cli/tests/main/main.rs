//! Tests of the built command.

mod debugger;
mod files;
mod lua;
mod messages;
mod project;
mod repl;
mod run;
mod tools;
