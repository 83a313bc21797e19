//! The functions that native code calls. Every argument and result is one word, and the first
//! argument is the VM.
//!
//! Those in this file look at no frame and run no script, and give [`REFUSED`] rather than fail.
#![allow(improper_ctypes_definitions, reason = "each type is one word")]

use neyuki_compiler::bytecode::{BinaryOp, Comparison};
use neyuki_gc::raw::SizeClass;

use super::super::execute::new_array;
use super::super::handlers::{on_integers, try_store_item};
use super::super::{Base, Cx, Goto, Table, Value, iteration};
use super::calls::{
    call, call_interpreted, call_native, give, leave, resume, step, suspend, tail_call, take,
};
use super::layout::REFUSED;
use super::{Trust, Unit};
use crate::heap::TableFlags;
use crate::runtime::{Outcome, is_text};
use crate::{Cell, Dialect};

macro_rules! addresses {
    ($($name:ident),*) => {
        /// The address of each routine.
        pub mod address {
            $(
                #[doc = concat!("The address of `", stringify!($name), "`.")]
                pub fn $name() -> u64 {
                    super::$name as *const () as u64
                }
            )*
        }
    };
}

addresses! {
    call_interpreted, call, call_native, tail_call, resume, suspend, give, take, step,
    exit, allocate, refill, box_integer, unbox_integer, array, index, raw_index, metamethod, assign,
    barrier, grow_fields, remove, set_variable, binary, float_remainder, float_power, compare,
    concat, stringify, to_string, length, substring, byte_string, type_name, prepare_iteration, advance,
    keys_for_loop, sin, cos, exp, ln
}

/// What objects that were never allocated count as at each safepoint: about a byte for each step.
const VIRTUAL_BYTES: usize = 32 << 10;

fn dialect(is_lua: u64) -> Dialect {
    if is_lua == 0 { Dialect::Neyuki } else { Dialect::Lua }
}

fn value_or_refusal<E>(outcome: Result<Outcome<'static>, E>) -> u64 {
    match outcome {
        Ok(Outcome::Value(value)) => value.to_bits(),
        _ => REFUSED,
    }
}

/// Takes the way out that the draft at `unit` gave the index `guard`. Gives a status.
unsafe extern "C" fn exit(cx: Cx, base: Base, unit: &Unit, guard: usize) -> u64 {
    let exit = &unit.plan().exits[guard];
    if let Some(top) = exit.top {
        cx.machine.top.set(Base(base.0.wrapping_offset(top)));
    }
    let base = base.add(exit.base);
    let goto = match exit.blame.2 {
        Trust::Probe => Goto::arrive(cx, exit.pc, base),
        Trust::Safepoint => {
            // A loop may be waiting for an object to be collected. The interpreter would overwrite
            // the temporary that last held it, and would make the garbage that drives the collector.
            base.fill_nil(exit.dead.clone());
            if unit.plan().has_virtual_objects {
                cx.collector.add_debt(VIRTUAL_BYTES);
            }
            Goto::pending_poll(cx, exit.pc, base)
        }
        _ => {
            cx.note_exit(unit, exit);
            Goto::resume(cx, exit.pc, base)
        }
    };
    leave(cx, goto)
}

/// A new cell of `size` bytes.
unsafe extern "C" fn allocate(cx: Cx, size: usize) -> *mut u8 {
    cx.collector.allocate_small(SizeClass::of(size).unwrap_unchecked()).as_ptr()
}

/// As [`allocate`], for code that has found the run empty and has spoilt it.
unsafe extern "C" fn refill(cx: Cx, size: usize) -> *mut u8 {
    cx.collector.refill(SizeClass::of(size).unwrap_unchecked()).as_ptr()
}

/// The value of any 64-bit integer.
extern "C" fn box_integer(cx: Cx, integer: i64) -> Value {
    cx.integer(integer)
}

/// The 64-bit integer that `value` is, or the lowest one if it is none.
extern "C" fn unbox_integer(_: Cx, value: Value) -> i64 {
    value.as_integer().unwrap_or(i64::MIN)
}

/// The table that a constructor makes of the `count` values at `first`.
unsafe extern "C" fn array(cx: Cx, first: Base, count: usize, capacity: u64) -> u64 {
    new_array(cx, first.values(count), capacity as u32)
        .map_or(REFUSED, |it| Value::from(it).to_bits())
}

/// `table[key]`, without `__index`.
extern "C" fn raw_index(cx: Cx, table: Table, key: Value) -> Value {
    table.get(cx, key)
}

/// The field of `metatable` for the metamethod with this `number`.
extern "C" fn metamethod(cx: Cx, metatable: Table, number: usize) -> Value {
    metatable.metamethod(cx, crate::Metamethod::ALL[number])
}

/// `table.remove(table, position)`, for a table without a metatable.
extern "C" fn remove(cx: Cx, table: Table, position: usize) -> u64 {
    match table.raw_len() {
        last if (1..=last).contains(&position) && !table.is_frozen() => {
            table.remove_item(cx, position).map_or(REFUSED, Value::to_bits)
        }
        0 if position <= 1 && table.get(cx, position as u32).is_nil() && !table.is_frozen() => {
            Value::NIL.to_bits()
        }
        _ => REFUSED,
    }
}

/// Lua's `%` on the bits of floats.
extern "C" fn float_remainder(_: Cx, a: u64, b: u64) -> Value {
    neyuki_number::float_mod(f64::from_bits(a), f64::from_bits(b), Dialect::Lua).into()
}

/// Lua's `^` on the bits of floats.
extern "C" fn float_power(_: Cx, a: u64, b: u64) -> Value {
    neyuki_number::float_pow(f64::from_bits(a), f64::from_bits(b)).into()
}

macro_rules! float_functions {
    ($($name:ident),*) => {$(
        /// The function of this name, on the bits of a float.
        extern "C" fn $name(_: Cx, bits: u64) -> Value {
            f64::from_bits(bits).$name().into()
        }
    )*};
}

float_functions!(sin, cos, exp, ln);

/// The string of one byte.
extern "C" fn byte_string(cx: Cx, byte: u64) -> Value {
    cx.byte_string(byte as u8).into()
}

/// `tostring(value)`.
extern "C" fn to_string(cx: Cx, value: Value, is_lua: u64) -> u64 {
    let is_plain = cx.metamethod(dialect(is_lua), value, crate::Metamethod::ToString).is_nil();
    let text = is_plain.then(|| cx.raw_tostring(dialect(is_lua), value).ok()).flatten();
    text.map_or(REFUSED, |text| Value::from(text).to_bits())
}

/// `object[key]`.
extern "C" fn index(cx: Cx, object: Value, key: Value, is_lua: u64) -> u64 {
    if let Some(value) = object.as_table().and_then(|table| table.get_inherited(cx, key)) {
        return value.to_bits();
    }
    #[inline(never)]
    fn look_up(cx: Cx, object: Value, key: Value, is_lua: u64) -> u64 {
        value_or_refusal(cx.index(dialect(is_lua), object, key))
    }
    look_up(cx, object, key, is_lua)
}

/// `table[key] = value`, where the key `is_spelled` in the program or not.
unsafe extern "C" fn assign(
    cx: Cx,
    table: Table,
    key: Value,
    value: Value,
    is_spelled: u64,
) -> u64 {
    if try_store_item(cx, table, key.unbiased() as usize, value, || ())
        || table.try_set(cx, key, value)
    {
        return 0;
    }
    let is_assumed = table.has_flag(TableFlags::WATCHED) && cx.is_change_noticed(table, key, value);
    let is_diverted = !table.lacks(crate::Metamethod::NewIndex) && table.get(cx, key).is_nil();
    if is_assumed || is_diverted || table.store(cx, key, value, is_spelled != 0).is_err() {
        REFUSED
    } else {
        0
    }
}

/// Prepares for `value` to be stored in `table`.
extern "C" fn barrier(cx: Cx, table: Table, value: Value) -> u64 {
    table.barrier(cx, value);
    0
}

/// Gives a table that is no dictionary room for another field.
extern "C" fn grow_fields(cx: Cx, table: Table) -> u64 {
    table.grow_fields(cx);
    0
}

/// Assigns a variable that is not watched.
extern "C" fn set_variable(cx: Cx, cell: Cell<'static>, value: Value) -> u64 {
    cell.set(cx, value);
    0
}

/// `lhs op rhs`.
unsafe extern "C" fn binary(cx: Cx, lhs: Value, rhs: Value, op: u64, is_lua: u64) -> u64 {
    let op = std::mem::transmute::<u8, BinaryOp>(op as u8);
    let quick =
        lhs.as_small_integer().zip(rhs.as_small_integer()).and_then(|(a, b)| on_integers(op, a, b));
    quick
        .or_else(|| cx.wide_binary(dialect(is_lua), op, lhs, rhs))
        .map_or_else(|| value_or_refusal(cx.binary(dialect(is_lua), op, lhs, rhs)), Value::to_bits)
}

/// A comparison, as a boolean value.
unsafe extern "C" fn compare(cx: Cx, lhs: Value, rhs: Value, comparison: u64, is_lua: u64) -> u64 {
    let comparison = std::mem::transmute::<u8, Comparison>(comparison as u8);
    let order = (comparison != Comparison::Equal).then(|| lhs.raw_compare(rhs)).flatten();
    match (comparison, order) {
        (Comparison::Less, Some(Some(order))) => Value::from(order.is_lt()).to_bits(),
        (Comparison::LessOrEqual, Some(Some(order))) => Value::from(order.is_le()).to_bits(),
        _ => value_or_refusal(cx.compare(dialect(is_lua), comparison, lhs, rhs)),
    }
}

/// Joins the `count` strings and numbers at `first`.
unsafe extern "C" fn concat(cx: Cx, first: Base, count: usize, is_lua: u64) -> u64 {
    #[inline(never)]
    fn join(cx: Cx, operands: &[Value], is_lua: u64) -> u64 {
        let is_plain = operands.iter().all(|operand| is_text(*operand));
        let text = is_plain.then(|| cx.join(dialect(is_lua), operands).ok()).flatten();
        text.map_or(REFUSED, |text| Value::from(text).to_bits())
    }
    let operands = first.values(count);
    cx.join_packed(operands)
        .map_or_else(|| join(cx, operands, is_lua), |it| Value::from(it).to_bits())
}

/// `value` as an interpolation takes it.
extern "C" fn stringify(cx: Cx, value: Value, is_lua: u64) -> u64 {
    match is_text(value)
        && cx.metamethod(dialect(is_lua), value, crate::Metamethod::ToString).is_nil()
    {
        true => value.to_bits(),
        false => to_string(cx, value, is_lua),
    }
}

/// `#value`.
extern "C" fn length(cx: Cx, value: Value, is_lua: u64) -> u64 {
    value_or_refusal(cx.length(dialect(is_lua), value))
}

/// `string.sub`.
extern "C" fn substring(cx: Cx, string: Value, first: i64, last: i64) -> u64 {
    let part = string.as_string().and_then(|string| cx.substring(string, first, last).ok());
    part.map_or(REFUSED, |part| Value::from(part).to_bits())
}

/// The name of the type of `value`.
extern "C" fn type_name(cx: Cx, value: Value) -> Value {
    cx.type_string(value.type_of()).into()
}

/// Sets the cursor of the generic loop whose state is at `state`.
unsafe extern "C" fn prepare_iteration(_: Cx, state: Base, is_lua: u64) -> u64 {
    if iteration::try_prepare(state, is_lua != 0) { 0 } else { REFUSED }
}

/// Sets the first two variables of the generic loop at `state` from its cursor.
unsafe extern "C" fn advance(cx: Cx, state: Base, variables: usize) -> u64 {
    if matches!(iteration::advance(cx, state, variables), Ok(true)) { 0 } else { REFUSED }
}

/// The list of keys for a sorted walk that is past the items of `table`, or nil if it has no other.
/// The position to start from goes in the machine's `last`.
extern "C" fn keys_for_loop(cx: Cx, table: Table) -> u64 {
    match table.keys_for_loop(cx) {
        Ok(Some((list, start))) => {
            cx.machine.last.set(start as u64);
            list.to_register().to_bits()
        }
        Ok(None) => Value::NIL.to_bits(),
        Err(_) => REFUSED,
    }
}
