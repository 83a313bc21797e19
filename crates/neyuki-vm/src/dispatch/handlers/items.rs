//! Indexing by a computed key, and making arrays.

use super::super::Table;
use super::super::execute::{produce, store};
use super::*;
use crate::Metamethod;
use crate::heap::{TableFlags, TableLayout};

#[inline(always)]
pub unsafe fn get_item<T: Operand, K: Operand, N: Next>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let index = K::get(pc, pc.c(), base, last).unbiased() as usize;
    if let Some(table) = T::get(pc, pc.b(), base, last).as_table()
        && let Some(item) = table.item(index)
        && (!item.is_nil() || table.lacks(Metamethod::Index))
    {
        return N::produce(pc, base, cx, item);
    }
    miss(pc, base, cx, last)
}

pub unsafe fn get_index<T: Operand, K: Operand>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let (object, key) = (T::get(pc, pc.b(), base, last), K::get(pc, pc.c(), base, last));
    if let Some(table) = object.as_table()
        && let Some(value) = table.get_quickly(cx, key)
        && (!value.is_nil() || table.lacks(Metamethod::Index))
    {
        return Dispatch::produce(pc, base, cx, value);
    }
    get_index_rest::<T, K>(pc, base, cx, last)
}

#[inline(never)]
unsafe fn get_index_rest<T: Operand, K: Operand>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    index(cx, pc, base, T::get(pc, pc.b(), base, last), K::get(pc, pc.c(), base, last)).run(cx)
}

#[inline(never)]
unsafe fn index(cx: Cx, pc: Pc, base: Base, object: Value, key: Value) -> Goto {
    match object.as_table().and_then(|table| table.get_inherited(cx, key)) {
        Some(value) => Goto::result(cx, pc, base, value),
        None => produce(cx, pc, base, cx.index(dialect(pc), object, key)),
    }
}

/// Stores an item, unless that takes a check, a metamethod or a search for the border. `resizes` is
/// called if the store adds or removes the item.
#[inline(always)]
pub unsafe fn try_store_item(
    cx: Cx,
    table: Table,
    index: usize,
    value: Value,
    resizes: impl FnOnce(),
) -> bool {
    let Some(old) = table.item(index) else { return false };
    if table.is_guarded(cx, TableFlags::FROZEN, value) {
        return false;
    } else if old.is_nil() {
        resizes();
        if table.has_flag(TableFlags::ORDERED) || !table.lacks(Metamethod::NewIndex) {
            return false;
        } else if index == table.raw_len() + 1 && !value.is_nil() {
            if !table.can_append(index) {
                return false;
            }
            table.store_border(index as u32);
        }
    } else if value.is_nil() {
        resizes();
        if index == table.raw_len() && index > 0 {
            if index > 1 && table.item(index - 1).is_some_and(Value::is_nil) {
                return false;
            }
            table.store_border(index as u32 - 1);
        }
    }
    table.store_item_unchecked(index, value);
    true
}

#[inline(always)]
pub unsafe fn set_item<K: Operand, V: Operand, N: Next>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let (index, value) =
        (K::get(pc, pc.a(), base, last).unbiased() as usize, V::get(pc, pc.c(), base, last));
    let resizes = || pc.note.update(|note| note | Seen::RESIZE);
    match base.get(pc.b()).as_table() {
        Some(table) if try_store_item(cx, table, index, value, resizes) => {
            N::run(pc.next(), base, cx, last)
        }
        Some(table) if index < table.item_capacity() => set_index_rest::<K, V>(pc, base, cx, last),
        Some(table) if index <= table.item_capacity() + 1 => {
            resizes();
            set_index_rest::<K, V>(pc, base, cx, last)
        }
        _ => miss(pc, base, cx, last),
    }
}

pub unsafe fn set_index<K: Operand, V: Operand>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let (key, value) = (K::get(pc, pc.a(), base, last), V::get(pc, pc.c(), base, last));
    match base.get(pc.b()).as_table() {
        Some(table) if try_store_item(cx, table, key.unbiased() as usize, value, || ()) => {
            dispatch(pc.next(), base, cx, last)
        }
        _ => set_index_rest::<K, V>(pc, base, cx, last),
    }
}

#[inline(never)]
unsafe fn set_index_rest<K: Operand, V: Operand>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    assign(cx, pc, base, K::get(pc, pc.a(), base, last), V::get(pc, pc.c(), base, last)).run(cx)
}

#[inline(never)]
unsafe fn assign(cx: Cx, pc: Pc, base: Base, key: Value, value: Value) -> Goto {
    if base.get(pc.b()).as_table().is_some_and(|table| table.try_set(cx, key, value)) {
        return Goto::after(pc, base);
    }
    store(cx, pc, base, cx.assign(dialect(pc), base.get(pc.b()), key, value))
}

/// Makes a table of the `c` items from `b` on.
pub unsafe fn new_array(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let layout = TableLayout { class: table_class(pc), header: pc.x.get() };
    let Some(memory) = cx.collector.try_bump(layout.class) else {
        return general(pc, base, cx, last);
    };
    Dispatch::produce(
        pc,
        base,
        cx,
        Table::initialise_items(memory, layout, base.add(pc.b()).values(pc.c())).into(),
    )
}
