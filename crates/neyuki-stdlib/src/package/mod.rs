//! `require` and `package`.
//!
//! Each dialect has its own `require`, but a VM has one `package` table, so a module that both
//! ask for runs once.

mod lua;
mod neyuki;
mod path;

use neyuki_messages::base;
use neyuki_vm::native::{Args, Result};
use neyuki_vm::{Cx, Dialect, Native, Table, Value};

use crate::Module;
use crate::module::{library_table, loaded_modules, registry_table};

/// The global `require`, which carries the `package` table as its bound value.
pub static REQUIRE_MODULE: Module = Module {
    name: "",
    shared: &[],
    neyuki: &[&neyuki::REQUIRE],
    lua: &[&lua::REQUIRE],
    complete: |cx, _, globals| {
        let package = library_table(cx, Dialect::Lua, b"package")?;
        if let Some(require) = globals.get_field(cx, "require").as_native() {
            require.set_bound(cx, 0, package.into());
        }
        globals.set(cx, cx.name("package"), package)
    },
};

/// What `package` has without files.
pub static MODULE: Module = Module {
    name: "package",
    shared: &[],
    neyuki: &[],
    lua: &[],
    complete: |cx, _, package| {
        let searchers = [&lua::SEARCH_PRELOAD, &lua::SEARCH_LUA, &lua::SEARCH_C, &neyuki::SEARCH]
            .map(|info| Native::new(cx, info, "", Dialect::Lua).bind(cx, &[package.into()]).into());
        package.set(cx, cx.name("searchers"), Table::from_items(cx, &searchers)?)?;
        package.set(cx, cx.name("loaded"), loaded_modules(cx)?)?;
        package.set(cx, cx.name("preload"), preloaded(cx)?)?;
        path::add_settings(cx, package)
    },
};

/// The functions of `package` that reach files.
pub static FILE_MODULE: Module =
    Module { shared: &[&lua::LOADLIB, &path::SEARCHPATH], complete: |_, _, _| Ok(()), ..MODULE };

/// What a module from the host's loader gets after its name, where a file gets its path.
fn origin_of_host(cx: Cx<'_>) -> Value<'_> {
    cx.name(":host:").into()
}

/// The table that `package.preload` starts as.
fn preloaded(cx: Cx<'_>) -> Result<'_, Table<'_>> {
    registry_table(cx, "_PRELOAD")
}

/// The field `name` of the `package` table that the running function carries, which `read` accepts
/// if it is a `kind`.
fn setting<'gc, T>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    (name, kind): (&'static str, &str),
    read: impl FnOnce(Value<'gc>) -> Option<T>,
) -> Result<'gc, T> {
    let value = args.callee().bound(0).as_table().map(|package| package.get_field(cx, name));
    Ok(value.and_then(read).ok_or_else(|| base::invalid_package_field(name, kind))?)
}
