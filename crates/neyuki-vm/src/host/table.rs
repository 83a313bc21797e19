//! The handle of a table.

use super::collections::{dictionary, sequence};
use super::handle::handle;
use super::{FromLua, FromLuaMulti, Function, IntoLua, IntoLuaMulti, Raw, Result, Value};
use crate::heap::Root;
use crate::{Cx, Vm};

handle! {
    /// A table. The methods whose names start with `raw_` ignore metamethods.
    Table, Table, "table", crate::Table<'gc>, Raw::as_table
}

impl Vm {
    /// An empty table.
    pub fn create_table(&self) -> Result<Table> {
        self.create_table_with_capacity(0, 0)
    }

    /// An empty table with room for a sequence of `items`, and for other `entries`.
    pub fn create_table_with_capacity(&self, items: usize, entries: usize) -> Result<Table> {
        self.with(|cx| Ok(Table(Root::new(cx, crate::Table::with_capacity(cx, items, entries)?))))
    }

    /// A table of keys and values.
    pub fn create_table_from(
        &self,
        entries: impl IntoIterator<Item = (impl IntoLua, impl IntoLua)>,
    ) -> Result<Table> {
        self.with(|cx| Table::from_raw(dictionary(cx, entries)?, cx))
    }

    /// A table of `items`, from index 1.
    pub fn create_sequence_from(
        &self,
        items: impl IntoIterator<Item = impl IntoLua>,
    ) -> Result<Table> {
        self.with(|cx| Table::from_raw(sequence(cx, items)?, cx))
    }
}

/// Indexing, which tables and userdata share.
impl Root {
    #[inline]
    pub(super) fn index<V: FromLua>(&self, key: impl IntoLua) -> Result<V> {
        self.vm()?
            .operate(|cx| Ok(cx.index(cx.host.dialect.get(), self.raw(cx)?, key.into_raw(cx)?)?))
    }

    #[inline]
    pub(super) fn assign(&self, key: impl IntoLua, value: impl IntoLua) -> Result<()> {
        let stored = self.vm()?.operate::<bool>(|cx| {
            let (key, value) = (key.into_raw(cx)?, value.into_raw(cx)?);
            Ok(cx.assign(cx.host.dialect.get(), self.raw(cx)?, key, value)?)
        });
        stored.map(drop)
    }
}

impl Table {
    /// `table[key]`.
    #[inline]
    pub fn get<V: FromLua>(&self, key: impl IntoLua) -> Result<V> {
        self.0.index(key)
    }

    /// `table[key] = value`.
    #[inline]
    pub fn set(&self, key: impl IntoLua, value: impl IntoLua) -> Result<()> {
        self.0.assign(key, value)
    }

    /// Whether `table[key]` is not nil.
    pub fn contains_key(&self, key: impl IntoLua) -> Result<bool> {
        Ok(!self.get::<Value>(key)?.is_nil())
    }

    /// `#table`.
    pub fn len(&self) -> Result<i64> {
        self.0.vm()?.operate(|cx| Ok(cx.length(cx.host.dialect.get(), self.0.raw(cx)?)?))
    }

    /// Whether the table has no key of its own.
    pub fn is_empty(&self) -> Result<bool> {
        self.with(|cx, table| Ok(table.entries(cx).next().is_none()))
    }

    /// `table[#table + 1] = value`.
    pub fn push(&self, value: impl IntoLua) -> Result<()> {
        self.set(self.len()?.wrapping_add(1), value)
    }

    /// `table:name(arguments)`.
    pub fn call_method<R: FromLuaMulti>(
        &self,
        name: &str,
        arguments: impl IntoLuaMulti,
    ) -> Result<R> {
        self.get::<Function>(name)?.call((self, arguments))
    }

    /// The table's own value at `key`.
    #[inline]
    pub fn raw_get<V: FromLua>(&self, key: impl IntoLua) -> Result<V> {
        self.with(|cx, table| V::from_raw(table.get(cx, key.into_raw(cx)?), cx))
    }

    /// Stores `value` at `key`.
    #[inline]
    pub fn raw_set(&self, key: impl IntoLua, value: impl IntoLua) -> Result<()> {
        self.with(|cx, table| Ok(table.set(cx, key.into_raw(cx)?, value.into_raw(cx)?)?))
    }

    /// Stores `value` after the sequence's end.
    pub fn raw_push(&self, value: impl IntoLua) -> Result<()> {
        self.with(|cx, table| Ok(table.push(cx, value.into_raw(cx)?)?))
    }

    /// The length of the sequence.
    pub fn raw_len(&self) -> Result<usize> {
        self.with(|_, table| Ok(table.raw_len()))
    }

    /// Removes every key.
    pub fn clear(&self) -> Result<()> {
        self.with(|cx, table| Ok(table.clear(cx)?))
    }

    /// Makes every write fail, for good.
    pub fn freeze(&self) -> Result<()> {
        self.with(|_, table| {
            table.freeze();
            Ok(())
        })
    }

    /// The metatable, whatever its `__metatable` field says.
    pub fn metatable(&self) -> Result<Option<Self>> {
        self.with(|cx, table| FromLua::from_raw(table.metatable().into(), cx))
    }

    /// Sets or removes the metatable.
    pub fn set_metatable(&self, metatable: Option<Self>) -> Result<()> {
        self.with(|cx, table| Ok(table.set_metatable(cx, metatable.into_raw(cx)?.as_table())?))
    }

    /// The table's own keys and values, in no promised order. As with `next`, keys may be changed
    /// or removed on the way, but not added.
    pub fn pairs<K: FromLua, V: FromLua>(&self) -> impl Iterator<Item = Result<(K, V)>> {
        self.walk(|cx, table, cursor| {
            let (position, key, value) = table.entry_from(cx, *cursor)?;
            *cursor = position + 1;
            Some(K::from_raw(key, cx).and_then(|key| Ok((key, V::from_raw(value, cx)?))))
        })
    }

    /// The table's own values from index 1 up to the first nil.
    pub fn sequence_values<V: FromLua>(&self) -> impl Iterator<Item = Result<V>> {
        self.walk(|cx, table, cursor| {
            *cursor += 1;
            let value = table.get_index(cx, *cursor as i64);
            (!value.is_nil()).then(|| V::from_raw(value, cx))
        })
    }

    /// Calls `visit` with each of the [`pairs`](Self::pairs).
    pub fn for_each<K: FromLua, V: FromLua>(
        &self,
        mut visit: impl FnMut(K, V) -> Result<()>,
    ) -> Result<()> {
        self.pairs().try_for_each(|pair| pair.and_then(|(key, value)| visit(key, value)))
    }

    /// What `next` gives as it moves a cursor on from 0. The walk ends if the VM cannot be used.
    fn walk<T>(
        &self,
        next: impl for<'gc> Fn(Cx<'gc>, crate::Table<'gc>, &mut usize) -> Option<Result<T>>,
    ) -> impl Iterator<Item = Result<T>> {
        let mut cursor = Some(0);
        std::iter::from_fn(move || {
            let position = cursor.as_mut()?;
            self.with(|cx, table| Ok(next(cx, table, position))).unwrap_or_else(|error| {
                cursor = None;
                Some(Err(error))
            })
        })
    }
}
