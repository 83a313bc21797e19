//! Tests of the built command.

mod files;
mod lua;
mod messages;
mod project;
mod repl;
mod run;
