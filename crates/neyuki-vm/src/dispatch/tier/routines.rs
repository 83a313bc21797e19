//! The functions that native code calls. Every argument and result is one word, and the first
//! argument is the VM.
//!
//! Those that give a status may run natives and raise errors, so all frames are written out first.
//! The others look at no frame and run no script, and give [`REFUSED`] rather than fail.
#![allow(improper_ctypes_definitions, reason = "each type is one word")]

use std::slice;

use neyuki_compiler::bytecode::{BinaryOp, Comparison};
use neyuki_gc::raw::SizeClass;

use super::super::call::{replace_frame, results, take_step};
use super::super::execute::{execute, varargs};
use super::super::handlers::{arguments, on_integers, protect, selected, try_store_item};
use super::super::stack::{FIXED_HEADER, stand_at};
use super::super::{Base, Count, Cx, Goto, Pc, Position, Table, Value, callback, iteration};
use super::layout::{LEAVE, MANY, REFUSED};
use super::{Trust, Unit, entry};
use crate::heap::TableFlags;
use crate::native::{self, Intrinsic, Step};
use crate::runtime::{Joined, Outcome, is_text};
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
    exit, call_interpreted, call, call_native, tail_call, vararg, give, take,
    step, allocate, refill, box_integer, unbox_integer, index, assign, barrier, grow_fields, set_variable,
    binary, compare, concat, stringify, length, substring, type_name, prepare_iteration,
    advance
}

fn leave(cx: Cx, goto: Goto) -> u64 {
    cx.machine.resume.set(goto);
    LEAVE
}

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
    match exit.blame.2 {
        Trust::Safepoint => cx.tier.has_paused.set(true),
        _ => cx.note_exit(unit, exit),
    }
    leave(cx, Goto::resume(cx, exit.pc, base.add(exit.base)))
}

/// The [`NativeCode`](super::NativeCode) of a function that has none, or has no room for it.
pub(crate) unsafe extern "C" fn call_interpreted(
    base: *mut u64,
    cx: *const u8,
    count: i64,
    first: u64,
    second: u64,
    third: u64,
) -> u64 {
    let (base, cx) = (Base(base.cast()), crate::Cx(&*cx.cast()));
    for (register, argument) in [first, second, third].into_iter().enumerate().take(count as usize)
    {
        base.set(register, Value::from_bits(argument));
    }
    cx.warm(base.proto(), if cx.tier.is_eager.get() { u32::from(u8::MAX) } else { 1 });
    leave(cx, Goto::pending_call(cx, base, count as usize))
}

/// Makes the call whose function, link and arguments are in place at `base`. Gives a status.
unsafe extern "C" fn call(cx: Cx, base: Base, count: usize) -> u64 {
    match (base.function().as_native(), base.function().as_closure()) {
        (Some(native), _) => match native.0.intrinsic {
            Intrinsic::ProtectedCall => protected_call(cx, base, count),
            Intrinsic::Select => match selected(base.values(count)) {
                Some(Ok(rest)) => give(cx, base, rest.as_ptr(), rest.len()),
                Some(Err(count)) => count.to_bits(),
                None => call_native(cx, base, count),
            },
            intrinsic if intrinsic.is_control() => {
                leave(cx, Goto::with(cx, Pc::native_entry(), base, Count::pack(count)))
            }
            _ => call_native(cx, base, count),
        },
        (_, Some(closure)) => {
            entry::call(cx, closure.proto().0.native_code.get(), base, count as i64)
        }
        _ => leave(cx, Goto::pending_call(cx, base, count)),
    }
}

/// As [`call`], for `pcall`.
unsafe fn protected_call(cx: Cx, base: Base, count: usize) -> u64 {
    let callee = base.add(FIXED_HEADER);
    if count == 0 || callee.add(count) > cx.tier.limit.get() {
        return leave(cx, Goto::pending_call(cx, base, count));
    }
    protect(base, count - 1, 1);
    let status = call(cx, callee, count - 1);
    if status == LEAVE {
        return status;
    }
    base.results().set(0, Value::TRUE);
    take(cx, callee, status, base.results().add(1), -1);
    MANY
}

/// As [`call`], for a native that is no control intrinsic.
unsafe extern "C" fn call_native(cx: Cx, base: Base, count: usize) -> u64 {
    stand_at(cx, Position::native(base, count));
    let epoch = cx.tier.epoch.get();
    let body = cx.timed(base.function().as_native().unwrap_unchecked().0.call);
    let step = body(cx, arguments(base, count));
    match step {
        Ok(step) if step.request().is_value() && cx.tier.epoch.get() == epoch => {
            step.request().code
        }
        Ok(step) if step.request().is_call() => {
            let last = callback::serve(cx, base, base.add(count + FIXED_HEADER), Ok(step));
            last.map_or(LEAVE, |step| conclude(cx, base, epoch, step))
        }
        step => conclude(cx, base, epoch, step),
    }
}

/// Takes the last step of the native at `base`, which was called in `epoch`. Gives a status.
#[inline(always)]
unsafe fn conclude(
    cx: Cx,
    base: Base,
    epoch: u64,
    step: native::Result<'static, Step<'static>>,
) -> u64 {
    if let Ok(request) = step.as_ref().map(|step| step.request())
        && cx.tier.epoch.get() == epoch
    {
        if let Some(count) = request.few_results() {
            return give(cx, base, cx.outgoing.few.as_ptr().cast(), count);
        } else if request.is_value() {
            return request.code;
        }
        let values = &*cx.outgoing.of(request);
        if !request.is_call() && base.add(values.len()) <= cx.machine.limit.get() {
            return give(cx, base, values.as_ptr(), values.len());
        }
    }
    leave(cx, take_step(cx, step))
}

/// Calls the closure of the call at `callee` in place of the frame at `frame`. Gives a status.
unsafe extern "C" fn tail_call(cx: Cx, frame: Base, callee: Base, count: usize) -> u64 {
    replace_frame(frame, callee, count);
    call(cx, frame, count)
}

/// Puts the extra arguments of the frame at `base` at `first`, as [`take`] puts results.
unsafe extern "C" fn vararg(cx: Cx, base: Base, params: usize, first: Base, wanted: i64) -> u64 {
    let values = varargs(base, params);
    if first.add(values.len()) > cx.machine.limit.get() {
        REFUSED
    } else {
        place(cx, values, first, wanted)
    }
}

/// Returns the `count` values at `first` from the frame at `base`. Gives a status.
unsafe extern "C" fn give(cx: Cx, base: Base, first: *const Value, count: usize) -> u64 {
    if count == 1 {
        return (*first).to_bits();
    }
    base.results().copy_from(first, count);
    cx.machine.top.set(base.results().add(count));
    MANY
}

/// Puts the results of the frame at `base`, which returned `status`, at `first`: `wanted` of them,
/// or an open list if that is negative.
unsafe extern "C" fn take(cx: Cx, base: Base, status: u64, first: Base, wanted: i64) -> u64 {
    let lone = [Value::from_bits(status)];
    place(cx, if status == MANY { results(cx, base) } else { &lone }, first, wanted)
}

#[inline(always)]
unsafe fn place(cx: Cx, values: &[Value], first: Base, wanted: i64) -> u64 {
    let count = usize::try_from(wanted).unwrap_or(values.len());
    first.copy_from(values.as_ptr(), values.len().min(count));
    first.fill_nil(values.len()..count);
    cx.machine.top.set(first.add(count));
    0
}

/// Interprets the instruction at `pc`. Gives 0 if the next one follows, 1 if it jumps, or `LEAVE`.
unsafe extern "C" fn step(cx: Cx, pc: Pc, base: Base) -> u64 {
    let (epoch, proto) = (cx.tier.epoch.get(), base.proto());
    let target = proto.op_at(pc).jump_target().map(|target| proto.target(target));
    match execute(cx, pc, base) {
        goto if goto.base != base || cx.tier.epoch.get() != epoch => leave(cx, goto),
        goto if goto.pc == pc.next() => 0,
        goto if Some(goto.pc) == target => 1,
        goto => leave(cx, goto),
    }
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
    value_or_refusal(cx.compare(
        dialect(is_lua),
        std::mem::transmute::<u8, Comparison>(comparison as u8),
        lhs,
        rhs,
    ))
}

/// Joins the `count` strings and numbers at `first`.
unsafe extern "C" fn concat(cx: Cx, first: *mut Value, count: usize, is_lua: u64) -> u64 {
    let operands = slice::from_raw_parts_mut(first, count);
    match operands
        .iter()
        .all(|operand| is_text(*operand))
        .then(|| cx.concat(dialect(is_lua), operands))
    {
        Some(Ok(Joined::Done(text))) => text.to_bits(),
        _ => REFUSED,
    }
}

/// `value` as an interpolation takes it.
extern "C" fn stringify(cx: Cx, value: Value, is_lua: u64) -> u64 {
    match is_text(value)
        && cx.metamethod(dialect(is_lua), value, crate::Metamethod::ToString).is_nil()
    {
        true => value.to_bits(),
        false => value_or_refusal(cx.tostring(dialect(is_lua), value)),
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
