//! Rust's collections as tables. A conversion copies, and ignores metatables.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use super::convert::{from_raw, into_raw};
use super::{FromLua, IntoLua, Raw, Result, Table};
use crate::Cx;

from_raw! {
    [T: FromLua] Vec<T>, list(T::annotation()), |value, cx| {
        let table = Table::check(value)?;
        let indices = 1..=table.raw_len() as i64;
        indices.map(|index| T::from_raw(table.get_index(cx, index), cx)).collect()
    };
    [K: FromLua + Eq + Hash, V: FromLua, S: BuildHasher + Default] HashMap<K, V, S>,
        map(K::annotation(), V::annotation()), |value, cx| read_entries(value, cx);
    [K: FromLua + Ord, V: FromLua] BTreeMap<K, V>,
        map(K::annotation(), V::annotation()), |value, cx| read_entries(value, cx);
}

into_raw! {
    [T: IntoLua] Vec<T>, list(T::annotation()), |it, cx| sequence(cx, it);
    [T: IntoLua, const N: usize] [T; N], list(T::annotation()), |it, cx| sequence(cx, it);
    [T: IntoLua + Clone] &[T], list(T::annotation()), |it, cx| sequence(cx, it.iter().cloned());
    [K: IntoLua, V: IntoLua, S] HashMap<K, V, S>,
        map(K::annotation(), V::annotation()), |it, cx| dictionary(cx, it);
    [K: IntoLua, V: IntoLua] BTreeMap<K, V>,
        map(K::annotation(), V::annotation()), |it, cx| dictionary(cx, it);
}

fn list(item: String) -> String {
    format!("{{{item}}}")
}

fn map(key: String, value: String) -> String {
    format!("{{[{key}]: {value}}}")
}

pub(super) fn read_entries<'gc, K: FromLua, V: FromLua, C: FromIterator<(K, V)>>(
    table: Raw<'gc>,
    cx: Cx<'gc>,
) -> Result<C> {
    let entries = Table::check(table)?.entries(cx);
    entries.map(|(key, value)| Ok((K::from_raw(key, cx)?, V::from_raw(value, cx)?))).collect()
}

pub(super) fn sequence<'gc>(
    cx: Cx<'gc>,
    items: impl IntoIterator<Item = impl IntoLua>,
) -> Result<Raw<'gc>> {
    let items = items.into_iter();
    let table = crate::Table::with_capacity(cx, items.size_hint().0, 0)?;
    for (index, item) in (1..).zip(items) {
        table.set_index(cx, index, item.into_raw(cx)?)?;
    }
    Ok(table.into())
}

pub(super) fn dictionary<'gc>(
    cx: Cx<'gc>,
    entries: impl IntoIterator<Item = (impl IntoLua, impl IntoLua)>,
) -> Result<Raw<'gc>> {
    let entries = entries.into_iter();
    let table = crate::Table::dictionary(cx, entries.size_hint().0)?;
    for (key, value) in entries {
        table.set(cx, key.into_raw(cx)?, value.into_raw(cx)?)?;
    }
    Ok(table.into())
}
