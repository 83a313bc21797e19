//! The global functions.

mod collector;
mod convert;
mod errors;
mod iteration;
mod output;
mod raw;
mod types;

pub(crate) use errors::with_position;
use neyuki_vm::native::Result;
use neyuki_vm::{Cx, Dialect, Table};

use crate::Module;

pub static MODULE: Module = Module {
    name: "",
    shared: &[
        &collector::COLLECTGARBAGE,
        &convert::TONUMBER,
        &convert::TOSTRING,
        &errors::ASSERT,
        &errors::PCALL,
        &errors::XPCALL,
        &iteration::IPAIRS,
        &iteration::PAIRS,
        &iteration::SELECT,
        &output::PRINT,
        &raw::GETMETATABLE,
        &raw::RAWEQUAL,
        &raw::RAWGET,
        &raw::RAWLEN,
        &raw::RAWSET,
        &raw::SETMETATABLE,
        &types::TYPE,
    ],
    neyuki: &[
        &convert::FLOAT,
        &convert::INT,
        &errors::ERROR,
        &errors::TRY,
        &iteration::NEXT,
        &output::WARN,
        &types::ASSERTTYPE,
        &types::ASSERT_TYPE,
        &types::CHECKTYPE,
        &types::TYPEOF,
    ],
    lua: &[&errors::LUA_ERROR, &iteration::LUA_NEXT, &output::LUA_WARN],
    complete,
};

fn complete<'gc>(cx: Cx<'gc>, dialect: Dialect, globals: Table<'gc>) -> Result<'gc, ()> {
    iteration::bind_iterators(cx, dialect, globals);
    output::report_finalizer_errors(cx);
    let version = match dialect {
        Dialect::Neyuki => concat!("Neyuki ", env!("CARGO_PKG_VERSION")),
        Dialect::Lua => "Lua 5.4",
    };
    if dialect.is_lua() {
        crate::module::loaded_modules(cx)?.set(cx, cx.name("_G"), globals)?;
    }
    globals.set(cx, cx.name("_VERSION"), cx.name(version))?;
    globals.set(cx, cx.name("_G"), globals)
}
