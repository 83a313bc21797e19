#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod arguments;
mod console;
mod hooks;
mod info;
mod locals;
mod metatables;
mod profile;
mod reflection;
mod reload;
mod traceback;
mod upvalues;

use neyuki_stdlib::{Listing, Module, Place};
use neyuki_vm::native::{NativeInfo, Result};
use neyuki_vm::{Cx, Dialect, Library, Table};
pub use reload::reload;

/// How the library is installed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether `debug.getinfo`, `debug.getupvalue` and `debug.setupvalue` are the same functions
    /// as the globals of those names, rather than the dialect's own.
    pub aliases: bool,
}

/// The `debug` table, the reflection globals, `@neyuki/profile` and `@neyuki/reload`.
pub fn library(options: Options) -> impl Library {
    Listing::library(if options.aliases { &LISTINGS } else { modules() })
}

/// The declarations of the library's functions.
pub fn modules() -> &'static [Listing] {
    &LISTINGS[..LISTINGS.len() - 1]
}

static LISTINGS: [Listing; 5] = [
    Listing::new(&REFLECTION, Place::Global, Place::Global),
    Listing::new(&DEBUG, Place::Global, Place::Global),
    Listing::new(&profile::MODULE, Place::Bundled, Place::Bundled),
    Listing::new(&reload::MODULE, Place::Bundled, Place::Bundled),
    Listing::new(&ALIASES, Place::Global, Place::Global),
];

static REFLECTION: Module = Module {
    name: "",
    shared: &[
        &reflection::constants::GETCONSTANT,
        &reflection::constants::GETCONSTANTS,
        &reflection::constants::SETCONSTANT,
        &reflection::prototypes::GETPROTO,
        &reflection::prototypes::GETPROTOS,
        &reflection::stack::GETSTACK,
        &reflection::stack::SETSTACK,
        &reflection::upvalues::GETUPVALUE,
        &reflection::upvalues::GETUPVALUES,
        &reflection::upvalues::SETUPVALUE,
        &info::REFLECT,
        &reflection::registry::GETREG,
        &reflection::stack::ISVALIDLEVEL,
        &reflection::stack::VALIDLEVEL,
    ],
    neyuki: &[],
    lua: &[],
    complete: |cx, _, globals| {
        globals.set_field(cx, "validlevel", globals.get_field(cx, "isvalidlevel"))
    },
};

/// The reflection functions whose names mean something else in each dialect's `debug` table.
static CONTESTED: [&NativeInfo; 3] =
    [&info::REFLECT, &reflection::upvalues::GETUPVALUE, &reflection::upvalues::SETUPVALUE];

static DEBUG: Module = Module {
    name: "debug",
    shared: &[
        &traceback::TRACEBACK,
        &locals::GETLOCAL,
        &locals::SETLOCAL,
        &upvalues::GETUPVALUE,
        &upvalues::SETUPVALUE,
        &upvalues::UPVALUEJOIN,
        &metatables::GETMETATABLE,
        &metatables::SETMETATABLE,
        &reflection::registry::GETREGISTRY,
    ],
    neyuki: &[&info::GETINFO, &upvalues::UPVALUEID, &hooks::SETHOOK, &hooks::GETHOOK],
    lua: &[
        &info::LUA_GETINFO,
        &upvalues::LUA_UPVALUEID,
        &hooks::LUA_SETHOOK,
        &hooks::LUA_GETHOOK,
        &metatables::GETUSERVALUE,
        &metatables::SETUSERVALUE,
        &console::DEBUG,
    ],
    complete: |cx, dialect, table| {
        let is_agreed = |info: &&NativeInfo| CONTESTED.iter().all(|it| it.name != info.name);
        share_globals(cx, dialect, table, REFLECTION.functions(dialect).filter(is_agreed))
    },
};

static ALIASES: Module = Module {
    name: "debug",
    shared: &[],
    neyuki: &[],
    lua: &[],
    complete: |cx, dialect, table| share_globals(cx, dialect, table, CONTESTED.into_iter()),
};

/// Puts the very functions that the globals hold into `table` too.
fn share_globals<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    table: Table<'gc>,
    mut functions: impl Iterator<Item = &'static NativeInfo>,
) -> Result<'gc, ()> {
    let globals = cx.globals(dialect)?;
    functions.try_for_each(|it| table.set_field(cx, it.name, globals.get_field(cx, it.name)))
}
