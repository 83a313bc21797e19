//! Indexing by a name that the program spells out, and making records.

use neyuki_gc::raw::SizeClass;

use super::super::Table;
use super::super::cache::Entry;
use super::super::execute::{produce, store};
use super::*;
use crate::Metamethod;
use crate::heap::TableFlags;
use crate::table::Shape;

/// The flags that send any store to the general path.
pub(super) const GUARDS: u8 = TableFlags::FROZEN | TableFlags::WATCHED | TableFlags::ORDERED;

/// Where the indexed value comes from.
pub trait Receiver {
    unsafe fn get(pc: Pc, base: Base, cx: Cx, last: Value) -> Value;
}

/// Neyuki's globals.
pub struct Globals;
/// The upvalue `b`.
pub struct Environment;

impl<O: Operand> Receiver for O {
    #[inline(always)]
    unsafe fn get(pc: Pc, base: Base, _: Cx, last: Value) -> Value {
        <O as Operand>::get(pc, pc.b(), base, last)
    }
}

impl Receiver for Globals {
    #[inline(always)]
    unsafe fn get(_: Pc, _: Base, cx: Cx, _: Value) -> Value {
        cx.existing_globals(Dialect::Neyuki).into()
    }
}

impl Receiver for Environment {
    #[inline(always)]
    unsafe fn get(pc: Pc, base: Base, _: Cx, _: Value) -> Value {
        upvalue(base, pc.b()).get()
    }
}

#[inline(always)]
unsafe fn found<const IS_METHOD: bool, N: Next>(
    pc: Pc,
    base: Base,
    cx: Cx,
    object: Value,
    value: Value,
) -> Exit {
    if IS_METHOD {
        base.set(pc.a() + 2, object);
    }
    N::produce(pc, base, cx, value)
}

#[inline(always)]
pub unsafe fn get_own_field<T: Receiver, const IS_METHOD: bool, N: Next>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let (object, (shape, slot)) = (T::get(pc, base, cx, last), pc.own_field());
    if let Some(table) = object.as_table().filter(|table| table.shape() == shape) {
        let value = table.field_unchecked(slot).read();
        if !value.is_nil() {
            return found::<IS_METHOD, N>(pc, base, cx, object, value);
        }
    }
    miss(pc, base, cx, last)
}

#[inline(always)]
pub unsafe fn get_cached_field<T: Receiver, const IS_METHOD: bool, N: Next>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let object = T::get(pc, base, cx, last);
    let Some(table) = object.as_table() else {
        return get_field_of_other::<T, IS_METHOD>(pc, base, cx, last);
    };
    let mut entry = pc.cache().entries.as_ptr().cast::<Entry>();
    loop {
        if (*entry).shape == table.shape() {
            if (*entry).slot != Entry::NO_SLOT {
                let value = table.field_unchecked((*entry).slot as usize).read();
                if !value.is_nil() {
                    return found::<IS_METHOD, N>(pc, base, cx, object, value);
                }
            }
            if (*entry).lineage.is_some_and(|it| it.includes(table.metatable())) {
                return found::<IS_METHOD, N>(pc, base, cx, object, (*entry).inherited);
            }
        } else if (*entry).shape == Entry::UNUSED {
            return miss(pc, base, cx, last);
        }
        entry = entry.add(1);
    }
}

#[inline(never)]
unsafe fn get_field_of_other<T: Receiver, const IS_METHOD: bool>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let (object, cache) = (T::get(pc, base, cx, last), pc.cache());
    let metatable = match object.as_string() {
        Some(_) => cx.realms.string_metatables[cache.dialect as usize].get(),
        None => cx.metatable(cache.dialect, object),
    };
    let mut entry = cache.entries.as_ptr().cast::<Entry>();
    while (*entry).shape != Entry::UNUSED {
        if (*entry).shape == Shape::NOT_A_TABLE
            && (*entry).lineage.is_some_and(|it| it.includes(metatable))
        {
            return found::<IS_METHOD, Dispatch>(pc, base, cx, object, (*entry).inherited);
        }
        entry = entry.add(1);
    }
    miss(pc, base, cx, last)
}

/// `c` is where the entry was last found.
#[inline(always)]
pub unsafe fn get_hashed_field<T: Receiver, const IS_METHOD: bool, N: Next>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let object = T::get(pc, base, cx, last);
    match object.as_table().and_then(|table| table.entry(pc.c())) {
        Some((key, value)) if key.is(pc.constant()) => {
            found::<IS_METHOD, N>(pc, base, cx, object, value)
        }
        _ => get_any_field::<T, IS_METHOD>(pc, base, cx, last),
    }
}

#[inline(never)]
pub unsafe fn get_any_field<T: Receiver, const IS_METHOD: bool>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    look_up(cx, pc, base, T::get(pc, base, cx, last), IS_METHOD).run(cx)
}

#[inline(never)]
unsafe fn look_up(cx: Cx, pc: Pc, base: Base, object: Value, is_method: bool) -> Goto {
    note_position(cx, object, pc.constant(), &pc.c);
    if let Some(value) = object.as_table().and_then(|it| it.get_inherited(cx, pc.constant())) {
        if is_method {
            base.set(pc.a() + 2, object);
        }
        return Goto::result(cx, pc, base, value);
    }
    let outcome = cx.index(dialect(pc), object, pc.constant());
    if is_method && outcome.is_ok() {
        base.set(pc.a() + 2, object);
    }
    produce(cx, pc, base, outcome)
}

#[inline(always)]
fn note_position(cx: Cx, object: Value, name: Value, hint: &std::cell::Cell<u16>) {
    let dictionary = object.as_table().filter(|table| table.shape().is_dictionary());
    if let Some((position, _)) =
        dictionary.and_then(|table| table.find_identical(name.bits_hash(cx), name))
    {
        hint.set(position as u16);
    }
}

/// Overwrites a field, unless that takes a check or a metamethod.
#[inline(always)]
unsafe fn try_overwrite(cx: Cx, table: Table, slot: usize, value: Value) -> bool {
    let field = table.field_unchecked(slot);
    let is_plain = !table.is_guarded(cx, GUARDS, value)
        && (!field.read().is_nil() || table.lacks(Metamethod::NewIndex));
    if is_plain {
        field.write(value);
    }
    is_plain
}

#[inline(always)]
pub unsafe fn set_own_field<T: Receiver, V: Operand, N: Next>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let (shape, slot) = pc.own_field();
    match T::get(pc, base, cx, last).as_table().filter(|table| table.shape() == shape) {
        Some(table) if try_overwrite(cx, table, slot, V::get(pc, pc.c(), base, last)) => {
            N::run(pc.next(), base, cx, last)
        }
        Some(_) => set_guarded_field::<T, V>(pc, base, cx, last),
        None => miss(pc, base, cx, last),
    }
}

pub unsafe fn set_cached_field<T: Receiver, V: Operand>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let Some(table) = T::get(pc, base, cx, last).as_table() else {
        return miss(pc, base, cx, last);
    };
    let mut entry = pc.cache().entries.as_ptr().cast::<Entry>();
    while (*entry).shape != table.shape() {
        if (*entry).shape == Entry::UNUSED {
            return miss(pc, base, cx, last);
        }
        entry = entry.add(1);
    }
    let (slot, value) = ((*entry).slot as usize, V::get(pc, pc.c(), base, last));
    if (*entry).next_shape == table.shape() {
        if !try_overwrite(cx, table, slot, value) {
            return set_guarded_field::<T, V>(pc, base, cx, last);
        }
    } else if slot < table.field_capacity()
        && !table.is_guarded(cx, GUARDS, value)
        && table.lacks(Metamethod::NewIndex)
    {
        table.field_unchecked(slot).write(value);
        table.set_shape_unchecked((*entry).next_shape);
    } else {
        return add_field::<T, V>(pc, base, cx, last);
    }
    dispatch(pc.next(), base, cx, last)
}

/// A cached addition that needs more room or a barrier.
#[inline(never)]
unsafe fn add_field<T: Receiver, V: Operand>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    #[inline(never)]
    unsafe fn try_add(cx: Cx, pc: Pc, object: Value, value: Value) -> Option<()> {
        let table = object
            .as_table()
            .filter(|it| !it.has_flag(GUARDS) && it.lacks(Metamethod::NewIndex))?;
        table.push_field(
            cx,
            pc.cache().used().find(|entry| entry.shape == table.shape())?.next_shape,
            value,
        );
        Some(())
    }
    match try_add(cx, pc, T::get(pc, base, cx, last), V::get(pc, pc.c(), base, last)) {
        Some(()) => dispatch(pc.next(), base, cx, last),
        None => set_guarded_field::<T, V>(pc, base, cx, last),
    }
}

/// A store to a table of a known shape that takes a check, a barrier or a metamethod.
#[inline(never)]
unsafe fn set_guarded_field<T: Receiver, V: Operand>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    note_watched(pc, T::get(pc, base, cx, last));
    general(pc, base, cx, last)
}

#[inline(always)]
fn note_watched(pc: Pc, object: Value) {
    if object.as_table().is_some_and(|table| table.has_flag(TableFlags::WATCHED)) {
        pc.note.update(|note| note | Seen::WATCHED);
    }
}

/// `a` is where the entry was last found.
pub unsafe fn set_hashed_field<T: Receiver, V: Operand>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    let value = V::get(pc, pc.c(), base, last);
    // Globals are watched for the sake of their functions, which is nothing to the other names.
    let is_cached = pc.constant().as_short_string().unwrap_unchecked().is_cached();
    let guards = if is_cached { GUARDS } else { GUARDS & !TableFlags::WATCHED };
    let table =
        T::get(pc, base, cx, last).as_table().filter(|table| !table.is_guarded(cx, guards, value));
    match table.filter(|table| table.entry(pc.a()).is_some_and(|(key, _)| key.is(pc.constant()))) {
        Some(table) => {
            table.overwrite_entry_unchecked(pc.a(), value);
            dispatch(pc.next(), base, cx, last)
        }
        None => set_any_field::<T, V>(pc, base, cx, last),
    }
}

#[inline(never)]
pub unsafe fn set_any_field<T: Receiver, V: Operand>(
    pc: Pc,
    base: Base,
    cx: Cx,
    last: Value,
) -> Exit {
    assign_field(cx, pc, base, T::get(pc, base, cx, last), V::get(pc, pc.c(), base, last)).run(cx)
}

#[inline(never)]
unsafe fn assign_field(cx: Cx, pc: Pc, base: Base, object: Value, value: Value) -> Goto {
    note_position(cx, object, pc.constant(), &pc.a);
    store(cx, pc, base, cx.assign_key(dialect(pc), [object, pc.constant(), value], true))
}

/// The size class of the table that an instruction makes. `x` is its header and `y` its size.
#[inline(always)]
pub(super) unsafe fn table_class(pc: Pc) -> SizeClass {
    SizeClass::of(pc.y.get() as usize).unwrap_unchecked()
}

/// Makes a table of `COUNT` fields, or of `c` if that is the maximum.
pub unsafe fn new_record<const COUNT: usize>(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let Some(memory) = cx.collector.try_bump(table_class(pc)) else {
        return refill_and_make(pc, base, cx, last);
    };
    let table = Table::initialise(memory, pc.x.get());
    let (fields, values) = (Base(table.field_unchecked(0)), base.add(pc.b()));
    match COUNT {
        usize::MAX => fields.copy_from(values.0, pc.c()),
        // Word by word, since a wider load would wait for the stores that have just been made.
        _ => (0..COUNT).for_each(|slot| fields.set(slot, values.0.add(slot).read_volatile())),
    }
    Dispatch::produce(pc, base, cx, table.into())
}

#[cold]
#[inline(never)]
unsafe fn refill_and_make(pc: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    let table = Table::initialise(cx.collector.allocate_small(table_class(pc)), pc.x.get());
    Base(table.field_unchecked(0)).copy_from(base.add(pc.b()).0, pc.c());
    Dispatch::produce(pc, base, cx, table.into())
}
