//! Library tables: how they are declared, and how they are built in a VM.

use std::cell::RefCell;

use neyuki_vm::native::{NativeInfo, Result};
use neyuki_vm::{Cx, Dialect, Library, Native, Rootable, Table};

/// The declaration of one library table.
pub struct Module {
    /// The table's name, or the empty string for the globals.
    pub name: &'static str,
    /// The functions of both dialects.
    pub shared: &'static [&'static NativeInfo],
    /// The functions that only Neyuki has, or has its own variant of.
    pub neyuki: &'static [&'static NativeInfo],
    /// The functions that only Lua has, or has its own variant of.
    pub lua: &'static [&'static NativeInfo],
    /// Adds whatever else belongs to the table, which has its functions and is not yet frozen.
    pub complete: for<'gc> fn(Cx<'gc>, Dialect, Table<'gc>) -> Result<'gc, ()>,
}

impl Module {
    /// The functions that `dialect` has.
    pub fn functions(&self, dialect: Dialect) -> impl Iterator<Item = &'static NativeInfo> {
        self.shared.iter().chain(if dialect.is_lua() { self.lua } else { self.neyuki }).copied()
    }

    fn fill<'gc>(&self, cx: Cx<'gc>, dialect: Dialect, table: Table<'gc>) -> Result<'gc, ()> {
        for info in self.functions(dialect) {
            table.set(cx, cx.name(info.name), Native::new(cx, info, self.name, dialect))?;
        }
        (self.complete)(cx, dialect, table)
    }
}

/// Where a dialect's scripts find a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In a global of its name, and by `require`.
    Global,
    /// By `require` alone, which builds it on first use. Lua must say `@neyuki/name`, and gets
    /// Neyuki's table.
    Bundled,
    /// Nowhere.
    Absent,
}

/// A module and its place in each dialect. A static slice of these is a [`Library`] by way of
/// [`Listing::library`], which is how other crates add to what `require` knows.
pub struct Listing {
    /// The declaration.
    pub module: &'static Module,
    places: [Place; 2],
}

impl Listing {
    /// Lists `module` for both dialects.
    pub const fn new(module: &'static Module, neyuki: Place, lua: Place) -> Self {
        Self { module, places: [neyuki, lua] }
    }

    /// Where scripts of `dialect` find the module.
    pub fn place(&self, dialect: Dialect) -> Place {
        self.places[dialect as usize]
    }

    /// The library that consists of `listings`.
    pub fn library(listings: &'static [Self]) -> impl Library {
        Listed(listings)
    }
}

struct Listed(&'static [Listing]);

impl Library for Listed {
    fn install<'gc>(&self, cx: Cx<'gc>, dialect: Dialect, globals: Table<'gc>) -> Result<'gc, ()> {
        install(cx, dialect, globals, self.0.iter())
    }
}

/// Every listing that has been installed in a VM, in order.
#[derive(Default)]
struct Installed(RefCell<Vec<&'static Listing>>);

/// The tables that have been built for Neyuki, by name.
struct Built;

impl Rootable for Built {
    type Root<'gc> = Table<'gc>;
}

pub(crate) fn install<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    globals: Table<'gc>,
    listings: impl Iterator<Item = &'static Listing> + Clone,
) -> Result<'gc, ()> {
    let mut installed = cx.data::<Installed>().0.borrow_mut();
    if !listings.clone().all(|new| installed.iter().any(|old| std::ptr::eq(*old, new))) {
        installed.extend(listings.clone());
    }
    drop(installed);
    for listing in listings.filter(|listing| listing.place(dialect) == Place::Global) {
        match listing.module.name {
            "" => listing.module.fill(cx, dialect, globals)?,
            name => globals.set(cx, cx.name(name), library_table(cx, dialect, name.as_bytes())?)?,
        }
    }
    Ok(())
}

/// The library table called `name` in `dialect`, built on first use from every module of that name.
pub(crate) fn library_table<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    name: &[u8],
) -> Result<'gc, Option<Table<'gc>>> {
    let built = match dialect {
        Dialect::Neyuki => *cx.traced_data::<Built>(|| Table::new(cx)),
        Dialect::Lua => loaded_modules(cx)?,
    };
    let key = cx.string(name)?;
    if let Some(table) = built.get(cx, key).as_table() {
        return Ok(Some(table));
    }
    let parts: Vec<_> = (cx.data::<Installed>().0.borrow().iter())
        .filter(|it| it.module.name.as_bytes() == name && it.place(dialect) != Place::Absent)
        .map(|listing| listing.module)
        .collect();
    if parts.is_empty() || name.is_empty() {
        return Ok(None);
    }
    let size = parts.iter().map(|part| part.functions(dialect).count()).sum();
    let table = Table::dictionary(cx, size)?;
    parts.iter().try_for_each(|part| part.fill(cx, dialect, table))?;
    if !dialect.is_lua() {
        table.freeze();
    }
    built.set(cx, key, table)?;
    Ok(Some(table))
}

/// The table that `package.loaded` starts as. As in Lua, the registry holds it as `_LOADED`.
pub(crate) fn loaded_modules(cx: Cx<'_>) -> Result<'_, Table<'_>> {
    registry_table(cx, "_LOADED")
}

/// The registry's table called `name`, made if there is none.
pub(crate) fn registry_table<'gc>(cx: Cx<'gc>, name: &'static str) -> Result<'gc, Table<'gc>> {
    if let Some(table) = cx.registry().get(cx, cx.cached_string(name)?).as_table() {
        return Ok(table);
    }
    let table = Table::dictionary(cx, 0)?;
    cx.registry().set_field(cx, name, table)?;
    Ok(table)
}
