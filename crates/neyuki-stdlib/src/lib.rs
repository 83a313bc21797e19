//! The standard libraries of Neyuki and Lua 5.4.
//!
//! A library is a value to add to a VM: [`pure`] for scripts that must not reach the system, and
//! [`full`] for everything.
//!
//! ```
//! use neyuki_vm::{Dialect, Vm};
//!
//! let program = neyuki_compiler::compile(b"return type(1)", "=example", Dialect::Lua)?;
//! let name = Vm::new().run(
//!     |cx| {
//!         cx.add_library(neyuki_stdlib::pure())?;
//!         Ok(cx.call(cx.load(&program)?, &[]))
//!     },
//!     |_, results| results[0].as_string().map(|name| name.to_text().into_owned()),
//! )?;
//! assert_eq!(name.as_deref(), Some("number"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod base;
mod bit;
mod buffer;
mod coroutine;
mod fields;
mod fs;
mod io;
mod job;
mod json;
mod load;
mod math;
mod module;
mod options;
mod os;
mod package;
mod streams;
mod string;
mod system;
mod table;
mod task;
mod utf8;

use std::rc::Rc;

pub use fs::replace::replace as replace_file;
pub use module::{Listing, Module, Place};
use neyuki_vm::native::Result;
use neyuki_vm::{Cx, Dialect, Library, Table};
pub use options::{Checker, Options};
pub use streams::{flush, flush_stdout, redirect_stdout};
pub use task::{finish_tasks, run_due_tasks};

/// The modules that reach nothing outside the VM but the standard output and error.
static PURE: &[Listing] = &[
    // Each is listed with its place in Neyuki, and then in Lua.
    Listing::new(&base::MODULE, Place::Global, Place::Global),
    Listing::new(&load::MODULE, Place::Global, Place::Global),
    Listing::new(&package::MODULE, Place::Absent, Place::Global),
    Listing::new(&package::REQUIRE_MODULE, Place::Global, Place::Global),
    Listing::new(&coroutine::MODULE, Place::Global, Place::Global),
    Listing::new(&math::MODULE, Place::Global, Place::Global),
    Listing::new(&table::MODULE, Place::Global, Place::Global),
    Listing::new(&string::MODULE, Place::Global, Place::Global),
    Listing::new(&utf8::MODULE, Place::Global, Place::Global),
    Listing::new(&bit::MODULE, Place::Global, Place::Bundled),
    Listing::new(&buffer::MODULE, Place::Global, Place::Bundled),
    Listing::new(&json::MODULE, Place::Global, Place::Bundled),
    Listing::new(&os::TIME_MODULE, Place::Global, Place::Global),
];

/// The modules that only [`full`] has. One with the name of an earlier module adds to its table.
static SYSTEM: &[Listing] = &[
    Listing::new(&load::FILE_MODULE, Place::Global, Place::Global),
    Listing::new(&package::FILE_MODULE, Place::Absent, Place::Global),
    Listing::new(&os::MODULE, Place::Global, Place::Global),
    Listing::new(&task::MODULE, Place::Global, Place::Bundled),
    Listing::new(&fs::MODULE, Place::Bundled, Place::Bundled),
    Listing::new(&io::NEYUKI_MODULE, Place::Bundled, Place::Absent),
    Listing::new(&io::LUA_MODULE, Place::Absent, Place::Global),
];

/// The library without files, processes, the environment, bytecode loading or waiting on a clock.
pub fn pure() -> Standard {
    Standard { options: None }
}

/// The whole library.
pub fn full(options: Options) -> Standard {
    Standard { options: Some(Rc::new(options)) }
}

/// The declarations of the whole library. Several may share a name, and then make up one table.
pub fn modules() -> impl Iterator<Item = &'static Listing> {
    PURE.iter().chain(SYSTEM)
}

/// The standard library, as [`pure`] or [`full`] chose it.
#[derive(Clone)]
pub struct Standard {
    options: Option<Rc<Options>>,
}

impl Library for Standard {
    fn install<'gc>(&self, cx: Cx<'gc>, dialect: Dialect, globals: Table<'gc>) -> Result<'gc, ()> {
        let system = self.options.as_ref().map_or(&[][..], |options| {
            options.adopt(cx);
            SYSTEM
        });
        module::install(cx, dialect, globals, PURE.iter().chain(system))
    }
}
