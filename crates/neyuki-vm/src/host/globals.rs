//! The globals of both dialects, as one.

use std::cell::OnceCell;

use super::{FromLua, IntoLua, Raw, Result, Table, Value};
use crate::heap::Root;
use crate::{Cx, Dialect, Vm, native};

/// A VM's global variables. Each dialect has a table of its own, since their libraries differ;
/// this writes to both and reads from either. Metatables are ignored.
#[derive(Clone, Debug)]
pub struct Globals(Table);

/// What the host has set, kept for a realm that is built later.
#[derive(Default)]
pub(super) struct Shared(OnceCell<Root>);

/// Stands for nil in the shared table, where a removed global must be remembered too.
fn removed<'gc>(shared: crate::Table<'gc>) -> Raw<'gc> {
    shared.into()
}

impl Vm {
    /// The global variables.
    pub fn globals(&self) -> Globals {
        self.enter(|cx| {
            let shared = cx.host.globals.0.get_or_init(|| Root::new(cx, crate::Table::new(cx)));
            Globals(Table(shared.clone()))
        })
    }

    /// The table that holds the globals of one dialect.
    pub fn globals_of(&self, dialect: Dialect) -> Result<Table> {
        self.with(|cx| Ok(Table(Root::new(cx, cx.globals(dialect)?))))
    }
}

impl Globals {
    /// Sets a global for scripts of both dialects.
    pub fn set(&self, name: impl IntoLua, value: impl IntoLua) -> Result<()> {
        self.0.with(|cx, shared| {
            let (name, value) = (name.into_raw(cx)?, value.into_raw(cx)?);
            shared.set(cx, name, if value.is_nil() { removed(shared) } else { value })?;
            Ok(cx.existing_realms().try_for_each(|globals| globals.set(cx, name, value))?)
        })
    }

    /// Reads a global, whichever dialect has set it. If both have, the dialect of the chunk that
    /// was loaded last wins.
    pub fn get<V: FromLua>(&self, name: impl IntoLua) -> Result<V> {
        self.0.with(|cx, shared| {
            cx.globals(cx.leading_dialect())?;
            let name = name.into_raw(cx)?;
            let given = Some(shared.get(cx, name)).filter(|it| !it.is(removed(shared))).into();
            let mut values = cx.existing_realms().map(|globals| globals.get(cx, name));
            V::from_raw(values.find(|value| !value.is(given)).unwrap_or(given), cx)
        })
    }

    /// Whether the global is not nil.
    pub fn contains_key(&self, name: impl IntoLua) -> Result<bool> {
        Ok(!self.get::<Value>(name)?.is_nil())
    }
}

impl<'gc> Cx<'gc> {
    /// The globals that the host has set, with nil for those that it has removed.
    pub(super) fn host_globals(self) -> impl Iterator<Item = (Raw<'gc>, Raw<'gc>)> {
        let shared = self.host.globals.0.get().and_then(|root| root.get(self)?.as_table());
        shared.into_iter().flat_map(move |shared| {
            let restore = move |value: Raw<'gc>| Some(value).filter(|it| !it.is(removed(shared)));
            shared.entries(self).map(move |(name, value)| (name, restore(value).into()))
        })
    }

    /// Gives a new realm the host's globals, over those of the libraries.
    pub(crate) fn add_host_globals(self, globals: crate::Table<'gc>) -> native::Result<'gc, ()> {
        self.host_globals().try_for_each(|(name, value)| globals.set(self, name, value))
    }

    fn leading_dialect(self) -> Dialect {
        self.host.last_loaded.get().unwrap_or(self.host.dialect.get())
    }

    fn existing_realms(self) -> impl Iterator<Item = crate::Table<'gc>> {
        let mut dialects = [Dialect::Neyuki, Dialect::Lua];
        dialects.rotate_left(self.leading_dialect() as usize);
        dialects.into_iter().filter_map(move |dialect| self.existing_globals(dialect))
    }
}
