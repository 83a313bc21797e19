//! Where a function that is new to the top level would have been stored, had the chunk run.

use neyuki_messages::debug as errors;
use neyuki_vm::introspect::{Introspect, Scope};
use neyuki_vm::{Cx, Str, Table, Value};

use super::{Result, out_of_memory};
use crate::arguments::Proto;

/// The table and key of `function t.m` or of a global function. A local function has none.
pub fn home<'gc>(
    cx: Cx<'gc>,
    proto: Proto<'gc>,
    objects: &[Value<'gc>],
) -> Result<Option<(Table<'gc>, Str<'gc>)>> {
    let info = cx.inspect().proto_info(proto);
    let Some(name) = info.name else { return Ok(None) };
    let (table, key) = match name.rsplit_once('.') {
        Some((owner, key)) => (holder(cx, info.chunk, owner, objects), key),
        None if is_global(cx, proto, name) => (cx.existing_globals(info.dialect), name),
        None => return Ok(None),
    };
    let table = table
        .filter(|table| !table.is_frozen())
        .ok_or_else(|| errors::homeless_after_reload(name))?;
    Ok(Some((table, cx.string(key).map_err(out_of_memory)?)))
}

/// Only a global's name is a constant of the chunk that declares it.
fn is_global<'gc>(cx: Cx<'gc>, proto: Proto<'gc>, name: &str) -> bool {
    let vm = cx.inspect();
    let constants =
        vm.parent(proto).and_then(|main| vm.list(Scope::Constants(main), 0..usize::MAX).ok());
    constants
        .into_iter()
        .flatten()
        .any(|it| it.value.as_string().is_some_and(|it| *it == *name.as_bytes()))
}

/// The one table that holds the most of the functions which `chunk` declares as fields of `owner`.
fn holder<'gc>(
    cx: Cx<'gc>,
    chunk: &str,
    owner: &str,
    objects: &[Value<'gc>],
) -> Option<Table<'gc>> {
    let vm = cx.inspect();
    let is_declared = |(key, value): &(Value<'gc>, Value<'gc>)| {
        let info = vm.proto_of(*value).ok().map(|proto| vm.proto_info(proto));
        let name =
            info.filter(|info| info.chunk == chunk).and_then(|info| info.name?.rsplit_once('.'));
        name.zip(key.as_string())
            .is_some_and(|((table, field), key)| table == owner && *key == *field.as_bytes())
    };
    let tables = objects.iter().filter_map(|object| object.as_table());
    let counted: Vec<_> =
        tables.map(|table| (table.entries(cx).filter(is_declared).count(), table)).collect();
    let most = counted.iter().map(|(count, _)| *count).max().filter(|most| *most > 0)?;
    let mut best = counted.into_iter().filter(|(count, _)| *count == most).map(|(_, table)| table);
    best.next().filter(|_| best.next().is_none())
}
