use std::panic::{AssertUnwindSafe, catch_unwind};

use neyuki_vm::{Native, native};

use super::*;

#[test]
fn host_functions_convert_their_arguments_and_results() -> Result<()> {
    let vm = stressed(Dialect::Lua);
    let describe =
        vm.create_function(|_, (name, factor, rest): (String, Option<i64>, Variadic<i64>)| {
            Ok((name, Variadic::from_iter(rest.iter().map(|n| n * factor.unwrap_or(1)))))
        })?;
    vm.globals().set("scale", describe)?;
    assert_eq!(vm.load("table.concat({scale('n', 3, 1, 2)}, ' ')").eval::<String>()?, "n 3 6");
    assert_eq!(vm.load("select('#', scale('n'))").eval::<i64>()?, 1);
    assert_eq!(message(vm.load("scale()").exec()), "bad argument #1: expected string, got nil");
    assert_eq!(
        message(vm.load("scale('', 1, 2, {})").exec()),
        "bad argument #4: expected int, got table"
    );
    Ok(())
}

/// Defines `through(f, ...)`, a host function that calls back.
pub fn add_through(vm: &Vm) -> Result<()> {
    let through = |_: &Vm, (f, rest): (Function, MultiValue)| f.call::<MultiValue>(rest);
    vm.globals().set("through", vm.create_function(through)?)
}

#[test]
fn a_host_function_survives_a_callback_that_moves_the_stack() -> Result<()> {
    let vm = plain(Dialect::Lua);
    vm.globals()
        .set("next_of", vm.create_function(|_, f: Function| Ok(f.call::<i64>(())? + 1))?)?;
    let script = "
        local function deep(n) if n == 0 then collectgarbage() return 0 end return 1 + deep(n - 1) end
        local before, result, after = {1}, next_of(function() return deep(20000) end), {2}
        return before[1] + after[1], result";
    assert_eq!(vm.load(script).eval::<(i64, i64)>()?, (3, 20_001));
    Ok(())
}

#[test]
fn recursion_through_the_host_ends_in_an_error() -> Result<()> {
    let vm = plain(Dialect::Lua);
    add_through(&vm)?;
    let script = "local function f() return through(f) end return pcall(f)";
    assert_eq!(vm.load(script).eval::<(bool, String)>()?, (false, "stack overflow".into()));
    Ok(())
}

#[test]
fn a_mutable_closure_is_not_entered_twice() -> Result<()> {
    let vm = plain(Dialect::Lua);
    let mut calls = 0;
    let count = vm.create_function_mut(move |_, again: Option<Function>| {
        calls += 1;
        again.map_or(Ok(calls), |again| again.call(()))
    })?;
    assert_eq!((count.call(())?, count.call(())?), (1, 2));
    assert_eq!(message(count.call::<()>(&count)), "the function is already borrowed");
    Ok(())
}

#[native]
fn faulty() {
    panic!("a bug in the host")
}

#[test]
fn a_panic_reaches_the_host_and_leaves_the_vm_usable() -> Result<()> {
    let vm = stressed(Dialect::Lua);
    add_through(&vm)?;
    let typed = vm.create_function(|_, ()| -> Result<()> { panic!("a bug in the host") })?;
    let raw = vm.enter(|cx| Value::of(cx, Native::new(cx, &FAULTY, "", Dialect::Lua).into()));
    let script = "
        local bug = ...
        local guard <close> = setmetatable({}, {__close = function() end})
        co = coroutine.create(function() pcall(through, function() pcall(coroutine.wrap(bug)) end) end)
        coroutine.resume(co)
        went_on = true";
    for bug in [typed.into(), raw] {
        let panic = catch_unwind(AssertUnwindSafe(|| vm.load(script).call::<()>(bug))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"a bug in the host"));
        let state = vm.load("went_on, coroutine.status(co), through(math.abs, -1)").eval()?;
        assert_eq!((Nil, "dead".to_owned(), 1), state);
    }
    Ok(())
}

#[test]
fn the_host_drives_coroutines() -> Result<()> {
    let vm = stressed(Dialect::Lua);
    let thread =
        vm.create_thread(vm.load("error(coroutine.yield(... + 1), 0)").into_function()?)?;
    assert_eq!((thread.resume(1)?, thread.status()?), (2, ThreadStatus::Suspended));
    assert_eq!(message(thread.resume::<()>("late")), "late");
    assert_eq!(message(thread.resume::<()>(())), "cannot resume dead coroutine");
    Ok(())
}

#[test]
fn a_scope_lends_a_closure_until_it_ends() -> Result<()> {
    let (vm, mut total) = (stressed(Dialect::Lua), 0);
    vm.scope(|scope| {
        let add = scope.create_function_mut(|_, n: i64| {
            total += n;
            Ok(())
        })?;
        vm.load("kept = ... kept(2) kept(3)").call::<()>(add)
    })?;
    assert_eq!(message(vm.load("kept(1)").exec()), "the function is no longer available");
    assert_eq!(total, 5);
    Ok(())
}
