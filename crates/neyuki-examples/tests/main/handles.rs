use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::*;

#[test]
fn a_handle_keeps_its_value_until_it_is_dropped() -> Result<()> {
    let vm = stressed(Dialect::Lua);
    let weak: Table = vm.load("setmetatable({}, {__mode = 'v'})").eval()?;
    let held = vm.create_sequence_from(["a".repeat(100)])?;
    weak.set(1, held.clone())?;
    vm.gc_collect()?;
    assert_eq!(weak.get::<Vec<String>>(1)?, ["a".repeat(100)]);
    drop(held);
    vm.gc_collect()?;
    assert_eq!(weak.get::<Value>(1)?, Nil);
    Ok(())
}

#[test]
fn a_buffer_is_shared_with_scripts() -> Result<()> {
    let vm = stressed(Dialect::Neyuki);
    let buffer = vm.create_buffer([1, 2, 3])?;
    buffer.with_bytes_mut(|bytes| bytes[0] = 7)?;
    vm.load("local b = ... buffer.writeu8(b, 2, buffer.readu8(b, 0))").call::<()>(&buffer)?;
    assert_eq!(buffer.to_vec()?, [7, 2, 7]);
    Ok(())
}

#[test]
fn a_handle_works_only_with_its_own_living_vm() -> Result<()> {
    let (first, second) = (Vm::new(), Vm::new());
    let table = first.create_table()?;
    assert_eq!(message(second.globals().set("t", &table)), "the value belongs to another VM");
    assert_ne!(table, second.create_table()?);
    drop(first);
    assert_eq!(message(table.clone().raw_len()), "the VM has been dropped");
    assert_eq!(table.pairs::<Value, Value>().count(), 1);
    Ok(())
}

#[test]
fn a_captured_handle_does_not_keep_its_vm_alive() -> Result<()> {
    let (vm, witness) = (Vm::new(), Rc::new(()));
    let captured = (vm.create_table()?, witness.clone());
    vm.globals().set("f", vm.create_function(move |_, ()| Ok(captured.clone().0))?)?;
    assert_eq!(Rc::strong_count(&witness), 2);
    drop(vm);
    assert_eq!(Rc::strong_count(&witness), 1);
    Ok(())
}

#[test]
fn a_host_that_runs_no_script_does_not_fill_the_heap() -> Result<()> {
    let vm = Vm::new();
    for _ in 0..2_000 {
        vm.create_string([b'x'; 50_000])?;
    }
    assert!(vm.used_memory() < 10 << 20);
    Ok(())
}

#[test]
fn tables_follow_metamethods_unless_raw() -> Result<()> {
    let vm = stressed(Dialect::Lua);
    let table: Table = vm
        .load(
            "setmetatable({10, 20}, {
                __index = function(_, key) return key .. '!' end,
                __newindex = function(t, key, value) rawset(t, key, value * 2) end,
                __len = function() return 7 end,
                __tostring = function() return 'pair' end,
            })",
        )
        .eval()?;
    table.set("x", 4)?;
    table.raw_set("y", 4)?;
    assert_eq!((table.get("x")?, table.get("y")?), (8, 4));
    assert_eq!((table.get("z")?, table.raw_get("z")?), ("z!".to_owned(), Nil));
    assert_eq!((table.len()?, table.raw_len()?), (7, 2));
    assert_eq!(table.sequence_values().collect::<Result<Vec<i64>>>()?, [10, 20]);
    assert_eq!(table.pairs::<Value, i64>().map(|pair| pair.unwrap().1).sum::<i64>(), 42);
    assert_eq!(vm.to_string(&table)?, "pair");
    table.freeze()?;
    assert_eq!(message(table.raw_push(1)), "attempted to mutate a frozen table");
    Ok(())
}

#[test]
fn conversions_keep_values_or_say_why_not() -> Result<()> {
    let vm = stressed(Dialect::Neyuki);
    assert_eq!(vm.convert::<u64>(u64::MAX)?, u64::MAX);
    assert_eq!(vm.convert::<i128>(i128::MIN)?, i128::MIN);
    assert_eq!(vm.convert::<u8>(3.0)?, 3);
    assert_eq!(vm.convert::<Option<f64>>(Nil)?, None);
    let map = HashMap::from([("a".to_owned(), vec![1, 2])]);
    assert_eq!(vm.convert::<BTreeMap<String, Vec<u8>>>(map)?["a"], [1, 2]);
    let big: Value = vm.load("1 << 200").eval()?;
    assert_eq!(vm.load("return ... >> 199").call::<i64>(&big)?, 2);

    assert_eq!(message(vm.convert::<u8>(256)), "256 is out of range for u8");
    assert_eq!(message(vm.convert::<i64>(big)), "the integer is out of range for i64");
    assert_eq!(message(vm.convert::<i64>(1.5)), "expected int, got 1.5");
    assert_eq!(message(vm.convert::<i64>(f64::NAN)), "expected int, got NaN");
    assert_eq!(message(vm.convert::<Table>("1")), "expected table, got string");
    assert_eq!(
        message(vm.create_string(b"\xff")?.to_str()),
        "expected UTF-8 text, got other bytes"
    );
    Ok(())
}

#[test]
fn a_global_of_the_host_is_seen_by_both_dialects() -> Result<()> {
    let vm = stressed(Dialect::Neyuki);
    let globals = vm.globals();
    globals.set("early", 1)?;
    globals.set("print", Nil)?;
    assert_eq!(vm.load("early").eval::<i64>()?, 1);
    globals.set("late", 2)?;
    for name in ["a.lua", "a.nyk"] {
        assert_eq!(vm.load("early + late, print").set_name(name).eval::<(i64, Value)>()?, (3, Nil));
    }
    vm.load("early, late, fresh = 10, nil, 30").set_name("b.lua").exec()?;
    vm.load("").exec()?;
    assert_eq!((globals.get("early")?, globals.get("late")?, globals.get("fresh")?), (10, Nil, 30));
    assert_eq!(vm.globals_of(Dialect::Neyuki)?.get::<i64>("early")?, 1);
    assert!(globals.contains_key("tostring")?);
    Ok(())
}

#[test]
fn a_program_is_shared_between_vms_and_threads() -> Result<()> {
    let program = Vm::new()
        .load("count = (count or 0) + ... return count")
        .set_name("a.lua")
        .into_program()?;
    let run = |step: i64| {
        let program = program.clone();
        std::thread::spawn(move || Vm::new().load(program).call::<i64>(step))
    };
    assert_eq!([run(1), run(2)].map(|thread| thread.join().unwrap().unwrap()), [1, 2]);
    Ok(())
}

#[test]
fn a_lua_chunk_can_have_its_own_environment() -> Result<()> {
    let vm = plain(Dialect::Lua);
    let environment = vm.create_table_from([("x", 5)])?;
    let chunk = || vm.load("x, print").set_environment(environment.clone());
    assert_eq!(chunk().eval::<(i64, Value)>()?, (5, Nil));
    let refused = chunk().set_dialect(Dialect::Neyuki).eval::<()>();
    assert_eq!(message(refused), "only a Lua chunk can have its own environment");
    Ok(())
}
