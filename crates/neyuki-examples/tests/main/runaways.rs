//! Scripts that would never end, or would take all memory.

use std::time::Duration;

use super::*;

const ENDLESS: &[&str] = &[
    "while true do pcall(function() while true do end end) end",
    "while true do xpcall(function() while true do end end, function() while true do end end) end",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "local function again() return again() end pcall(again)",
    "local text = string.rep('a', 300) pcall(string.find, text, string.rep('a-', 12) .. 'b')",
    "local t = {2, 1} pcall(table.sort, t, function() while true do end end)",
];
const ENDLESS_LUA: &[&str] = &[
    "setmetatable({}, {__gc = function() while true do end end}) while true do collectgarbage() end",
    "local x <close> = setmetatable({}, {__close = function() while true do end end}) error()",
    "::again:: goto again",
];
const HUGE_POWER: &str = "local n = 3 while true do pcall(function() return n ^ 600000 end) end";

fn endless_scripts() -> impl Iterator<Item = (Dialect, &'static str)> {
    let lua = ENDLESS.iter().chain(ENDLESS_LUA).map(|script| (Dialect::Lua, *script));
    lua.chain(ENDLESS.iter().chain([&HUGE_POWER]).map(|script| (Dialect::Neyuki, *script)))
}

#[track_caller]
fn assert_stops(vm: &Vm, script: &str, reason: Stop) {
    assert_eq!(stop_of(vm.load(script).exec()), Some(reason), "{script}");
    vm.set_fuel(None);
    let next = "local t = {} for i = 1, 10000 do t[i] = {i} end return #t, pcall(coroutine.wrap(function() return 1 end))";
    assert_eq!(vm.load(next).eval::<(i64, bool)>().unwrap(), (10_000, true), "after {script}");
}

#[test]
fn fuel_stops_every_script() {
    for (dialect, script) in endless_scripts() {
        let vm = plain(dialect);
        vm.set_fuel(Some(50_000));
        assert_stops(&vm, script, Stop::OutOfFuel);
    }
}

#[test]
fn an_interrupt_stops_every_script() {
    for (dialect, script) in endless_scripts() {
        let vm = plain(dialect);
        let handle = vm.interrupt_handle();
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(20));
            handle.interrupt();
        });
        assert_stops(&vm, script, Stop::Interrupted);
    }
}

#[test]
fn the_memory_limit_stops_every_bomb() {
    for bomb in [
        "local list = nil while true do list = {list} end",
        "local t = {} while true do t[#t + 1] = tostring(#t) end",
        "local t = {} while true do t[#t + 1] = coroutine.create(print) end",
        "local s = 'x' while true do s = s .. s end",
        "local t = {} while true do t[#t + 1] = string.rep('x', 100000) end",
    ] {
        let vm = plain(Dialect::Lua);
        vm.set_memory_limit(4 << 20);
        assert_eq!(message(vm.load(bomb).exec()), "not enough memory", "{bomb}");
        assert_eq!(
            vm.load("#string.rep('x', 1000000)").eval::<i64>().unwrap(),
            1_000_000,
            "{bomb}"
        );
    }
}

#[test]
fn pcall_does_not_get_a_script_past_the_memory_limit() {
    for step in ["list = {list}", "list = {list, string.rep('x', 100000)}", "big[#big + 1] = 1"] {
        let vm = plain(Dialect::Lua);
        vm.set_memory_limit(2 << 20);
        vm.set_fuel(Some(2_000_000));
        let bomb = format!(
            "local list, big = nil, {{}} while true do pcall(function() while true do {step} end end) end"
        );
        assert_stops(&vm, &bomb, Stop::MemoryLimit);
    }
}

#[test]
fn the_call_depth_and_the_size_of_integers_are_limited() -> Result<()> {
    let vm = Vm::builder().call_depth(100).integer_bits(128).build()?;
    let recurse = vm
        .load("local function f(n) if n == 0 then return 0 end return 1 + f(n - 1) end return f")
        .eval::<Function>()?;
    assert_eq!(recurse.call::<i64>(100)?, 100);
    assert_eq!(message(recurse.call::<i64>(1_000)), "stack overflow");
    assert_eq!(vm.load("return 1 << ...").call::<i128>(100)?, 1 << 100);
    assert!(matches!(vm.load("return 1 << ...").call::<Value>(200), Err(Error::Runtime(_))));
    Ok(())
}
