use std::rc::Rc;
use std::time::Duration;

use super::calls::add_through;
use super::*;

/// Runs `script` a slice at a time, and gives its result and the number of slices.
fn run_in_slices(vm: &Vm, script: &str, fuel: u64) -> Result<(i64, usize)> {
    let mut task = vm.load(script).into_function()?.start(())?;
    (1..)
        .find_map(|slices| Some(task.resume(fuel).transpose()?.map(|result| (result, slices))))
        .unwrap()
}

#[test]
fn a_script_is_suspended_anywhere_and_never_notices() -> Result<()> {
    let script = "
        local doubled = setmetatable({}, {__index = function(_, n) return n * 2 end})
        local function numbers(...) for i = 1, 20 do coroutine.yield(doubled[i], ...) end end
        local function spread(...) return select('#', ...) end
        local outer = coroutine.wrap(function()
            local sum, list = 0, {}
            for n in coroutine.wrap(function() pcall(numbers, 1) end) do
                sum = sum + n + spread(table.unpack(list))
                list[#list + 1] = -n
            end
            table.sort(list, function(a, b) return a < b end)
            coroutine.yield(sum + list[1])
        end)
        return outer()";
    for fuel in [0, 1, 2, 3, 10] {
        let (result, slices) = run_in_slices(&stressed(Dialect::Lua), script, fuel)?;
        assert_eq!(result, 420 + 190 - 40);
        assert!(slices > 10);
    }
    Ok(())
}

#[test]
fn a_slice_uses_about_its_fuel_and_the_limit_still_holds() -> Result<()> {
    let vm = plain(Dialect::Lua);
    assert_eq!(run_in_slices(&vm, "for i = 1, 95000 do end return 1", 10_000)?, (1, 10));
    vm.set_fuel(Some(50_000));
    assert_eq!(stop_of(run_in_slices(&vm, "while true do end", 1_000)), Some(Stop::OutOfFuel));
    Ok(())
}

#[test]
fn no_script_can_take_over_a_suspended_task() -> Result<()> {
    let vm = stressed(Dialect::Lua);
    let script = "co = coroutine.running() for i = 1, 100 do end return 1";
    let mut task = vm.load(script).into_function()?.start::<i64>(())?;
    assert_eq!(task.resume(20)?, None);
    assert_eq!(
        vm.load("coroutine.resume(co), (pcall(coroutine.close, co))").eval::<(bool, bool)>()?,
        (false, false)
    );
    assert_eq!(task.resume(1_000)?, Some(1));
    assert_eq!(message(task.resume(1_000)), "the task has already ended");
    Ok(())
}

fn add_later(vm: &Vm) -> Result<()> {
    let later = vm.create_async_function(async |_, value: Option<i64>| {
        tokio::task::yield_now().await;
        value.ok_or_else(|| Error::external(std::fmt::Error))
    })?;
    vm.globals().set("later", later)
}

#[test]
fn an_async_function_waits_inside_metamethods_coroutines_and_libraries() -> Result<()> {
    let vm = stressed(Dialect::Lua);
    add_later(&vm)?;
    let script = "
        local t = setmetatable({}, {__index = function(_, n) return later(n) end})
        local next_value = coroutine.wrap(function() coroutine.yield(later(10)) end)
        local digits = ('12'):gsub('.', function(digit) return later(digit + 1) end)
        return t[1] + next_value(), digits, (pcall(later))";
    assert_eq!((11, "23".to_owned(), false), block_on(vm.load(script).eval_async())?);
    Ok(())
}

#[test]
fn a_failed_async_call_keeps_its_cause_and_closes_its_variables() -> Result<()> {
    let vm = stressed(Dialect::Lua);
    add_later(&vm)?;
    let script =
        "local x <close> = setmetatable({}, {__close = function() closed = true end})\nlater()";
    let error = block_on(vm.load(script).exec_async()).unwrap_err();
    assert!(error.downcast_ref::<std::fmt::Error>().is_some());
    assert_eq!(error.traceback().unwrap().entries[1].line, 2);
    assert!(vm.globals().get::<bool>("closed")?);
    Ok(())
}

#[test]
fn a_blocking_call_cannot_wait() -> Result<()> {
    let vm = plain(Dialect::Lua);
    add_later(&vm)?;
    add_through(&vm)?;
    for result in [vm.load("later(1)").exec(), block_on(vm.load("through(later, 1)").exec_async())]
    {
        assert!(
            message(result)
                .starts_with("an async function cannot wait here: run the script with call_async")
        );
    }
    Ok(())
}

#[test]
fn a_timeout_ends_a_busy_script_and_drops_what_one_waits_for() -> Result<()> {
    let (vm, witness) = (Vm::builder().yield_every(1_000).build()?, Rc::new(()));
    let held = Rc::downgrade(&witness);
    let hang = vm.create_async_function(move |_, ()| {
        let held = held.upgrade();
        async move {
            let _held = held;
            std::future::pending::<Result<()>>().await
        }
    })?;
    let ready = vm.create_async_function(async |_, ()| Ok(()))?;
    for (script, argument) in
        [("while true do end", &hang), ("(...)()", &hang), ("while true do (...)() end", &ready)]
    {
        let call = vm.load(script).call_async::<()>(argument);
        assert!(
            block_on(async { tokio::time::timeout(Duration::from_millis(5), call).await }).is_err()
        );
        assert_eq!(Rc::strong_count(&witness), 1);
    }
    Ok(())
}

#[test]
fn a_worker_interleaves_its_jobs_and_outlives_a_panic() -> Result<()> {
    let worker = Worker::spawn(|| Vm::builder().dialect(Dialect::Lua).yield_every(100).build())?;
    let waiting =
        worker.run(async |vm| vm.load("repeat until go return go").eval_async::<i64>().await);
    let faulty = worker.run(async |_| -> Result<()> { panic!("a bug in the job") });
    let release = worker.run(async |vm| vm.globals().set("go", 7));
    block_on(async {
        assert_eq!(message(faulty.await), "the worker did not finish the job");
        release.await?;
        assert_eq!(tokio::spawn(waiting).await.unwrap()?, 7);
        Ok(())
    })
}
