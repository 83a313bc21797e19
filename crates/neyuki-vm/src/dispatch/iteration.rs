//! The generic `for`. A loop over `ipairs`, `next` or a table itself calls nothing: it keeps a
//! cursor in its state instead.

use neyuki_compiler::bytecode::Reg;
use neyuki_messages::runtime;

use super::call::invoke;
use super::execute::Operands;
use super::{Base, Cx, Form, Goto, Result, Table, Value, unwind};
use crate::Metamethod;
use crate::heap::SortedKeys;
use crate::native::Intrinsic;

/// The registers of a loop's state.
pub(super) const ITERATOR: usize = 0;
pub(super) const SUBJECT: usize = 1;
pub(super) const CONTROL: usize = 2;
/// Lua's closing value. Neyuki has none, and keeps a sorted walk's position here.
pub(super) const POSITION: usize = 3;
pub(super) const CURSOR: usize = 4;
pub(super) const VARIABLES: usize = 5;

/// What the cursor register says. A debugger can write anything to a loop's state, so every use
/// checks it.
#[derive(Clone, Copy)]
pub(super) enum Cursor {
    /// Nil: call the iterator.
    None,
    /// `true`: `ipairs`, at the control value.
    Indices,
    /// An integer: Lua's `next`, at this position.
    Entries(usize),
    /// `false`: a sorted walk among the items, at this index.
    SortedItems(usize),
    /// A list of keys: a sorted walk past the items, at this position.
    SortedKeys(SortedKeys<'static>, usize),
}

impl Cursor {
    #[inline(always)]
    pub unsafe fn of(state: Base) -> Self {
        let (cursor, position) =
            (state.get(CURSOR), state.get(POSITION).unbiased() as u32 as usize);
        match cursor.as_bool() {
            Some(true) => Self::Indices,
            Some(false) => Self::SortedItems(position),
            None if cursor.is_small_integer() => Self::Entries(cursor.unbiased() as u32 as usize),
            None => {
                cursor.as_sorted_keys().map_or(Self::None, |list| Self::SortedKeys(list, position))
            }
        }
    }

    pub fn form(self) -> Option<Form> {
        match self {
            Self::None => None,
            Self::Indices => Some(Form::Indices),
            Self::Entries(_) => Some(Form::Entries),
            Self::SortedItems(_) => Some(Form::SortedItems),
            Self::SortedKeys(..) => Some(Form::SortedKeys),
        }
    }
}

/// Sets the cursor of a loop over a function or a plain table. Returns false for any other.
#[inline(always)]
pub(super) unsafe fn try_prepare(state: Base, is_lua: bool) -> bool {
    let iterator = state.get(ITERATOR);
    let is_fresh_walk = state.get(SUBJECT).as_table().is_some() && state.get(CONTROL).is_nil();
    let cursor = match iterator.as_native().map(|native| native.0.intrinsic) {
        _ if is_lua && !state.get(POSITION).is_nil() => return false,
        Some(Intrinsic::NextIndex) => Value::TRUE,
        Some(Intrinsic::Next) if is_fresh_walk => 0.into(),
        Some(Intrinsic::NextSorted) if is_fresh_walk && !is_lua => Value::FALSE,
        _ if is_lua || iterator.is_function() => Value::NIL,
        _ if iterator.as_table().is_some_and(|table| table.metatable().is_none()) => {
            state.set(SUBJECT, iterator);
            Value::FALSE
        }
        _ => return false,
    };
    state.set(CURSOR, cursor);
    if !is_lua {
        state.set(POSITION, 1.into());
    }
    true
}

pub(super) unsafe fn prepare(at: Operands, register: Reg) -> Result<()> {
    let (state, dialect) = (at.base.add(register.0.into()), at.proto.dialect());
    if try_prepare(state, dialect.is_lua()) {
        return Ok(());
    }
    state.set(CURSOR, Value::NIL);
    if dialect.is_lua() {
        return unwind::mark_to_close(at, Reg(register.0 + POSITION as u16));
    }
    state.set(POSITION, 1.into());
    let iterator = state.get(ITERATOR);
    if at.cx.metamethod(dialect, iterator, Metamethod::Call).is_nil() {
        state.set(SUBJECT, iterator.as_table().ok_or_else(runtime::not_iterable)?.into());
        state.set(CURSOR, Value::FALSE);
    }
    Ok(())
}

/// Sets the loop's variables, or calls the iterator to.
pub(super) unsafe fn fetch(
    Operands { cx, pc, base, .. }: Operands,
    state: Reg,
    vars: usize,
) -> Result<Goto> {
    let state = base.add(state.0.into());
    let variables = state.add(VARIABLES);
    if advance(cx, state, vars)? {
        variables.fill_nil(2..vars);
        return Ok(Goto::after(pc, base));
    }
    set_up_call(state);
    variables.add(2).set_link(pc);
    Ok(invoke(cx, variables.add(2), 2))
}

#[inline(always)]
pub(super) unsafe fn set_up_call(state: Base) {
    state.set(VARIABLES, state.get(ITERATOR));
    state.set(VARIABLES + 2, state.get(SUBJECT));
    state.set(VARIABLES + 3, state.get(CONTROL));
}

/// Sets the first two variables from the cursor. Returns false if the iterator must be called.
#[inline(always)]
pub(super) unsafe fn advance(cx: Cx, state: Base, vars: usize) -> Result<bool> {
    let Some(table) = state.get(SUBJECT).as_table() else { return Ok(false) };
    let step = |register, found: Option<(usize, Value, Value)>| {
        found.map(|(position, key, value)| {
            state.set(register, Value::from(position as u32 + 1));
            (key, value)
        })
    };
    let entry = match Cursor::of(state) {
        Cursor::None => return Ok(false),
        Cursor::Indices => {
            let Some(last) = state.get(CONTROL).as_small_integer() else { return Ok(false) };
            let value = table.get_index(cx, last + 1);
            if value.is_nil() && !table.lacks(Metamethod::Index) {
                return Ok(false);
            }
            (!value.is_nil()).then(|| (cx.integer(last + 1), value))
        }
        Cursor::Entries(position) => step(CURSOR, table.entry_from(cx, position)),
        Cursor::SortedItems(index) => match table.next_item(cx, index) {
            Some((index, item)) => step(POSITION, Some((index, Value::from(index as u32), item))),
            None => step(POSITION, leave_items(cx, state, table)?),
        },
        Cursor::SortedKeys(list, position) => step(POSITION, table.listed_from(cx, list, position)),
    };
    let (key, value) = entry.unwrap_or_default();
    set_variables(state, vars, key, value);
    Ok(true)
}

/// A walk of the table itself gives a lone variable the value.
#[inline(always)]
pub(super) unsafe fn set_variables(state: Base, vars: usize, key: Value, value: Value) {
    let wants_value = vars == 1 && state.get(ITERATOR).as_table().is_some();
    state.set(VARIABLES, if wants_value { value } else { key });
    state.set(VARIABLES + 1, value);
}

#[inline(never)]
unsafe fn leave_items(cx: Cx, state: Base, table: Table) -> Result<Option<(usize, Value, Value)>> {
    let Some((list, start)) = table.keys_for_loop(cx)? else { return Ok(None) };
    state.set(CURSOR, list.to_register());
    Ok(table.listed_from(cx, list, start))
}
