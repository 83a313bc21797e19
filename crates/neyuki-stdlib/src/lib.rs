//! The standard libraries of Neyuki and Lua 5.4.
#![forbid(unsafe_code)]

mod base;
mod module;
mod string;
mod utf8;

pub use module::Module;
use neyuki_vm::native::Result;
use neyuki_vm::{Cx, Dialect, Library, Table};

static MODULES: &[&Module] = &[&base::MODULE, &string::MODULE, &utf8::MODULE];

/// The standard library.
pub struct Standard;

impl Library for Standard {
    fn install<'gc>(&self, cx: Cx<'gc>, dialect: Dialect, globals: Table<'gc>) -> Result<'gc, ()> {
        MODULES.iter().try_for_each(|module| module.install(cx, dialect, globals))
    }
}
