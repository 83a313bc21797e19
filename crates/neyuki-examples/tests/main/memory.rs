//! What VMs take from the system's allocator, and what happens when that has no more.

use super::*;

/// A VM with cycles of every kind, a failed call and a suspended task.
fn use_a_vm(vm: Vm, program: &Program) -> Result<()> {
    let captured = vm.create_table()?;
    vm.globals().set("captured", vm.create_function(move |_, ()| Ok(captured.clone()))?)?;
    vm.globals().set("counter", super::userdata::Counter::default())?;
    let function = vm.load(program.clone()).into_function()?;
    assert!(function.call::<()>(()).is_err());
    assert_eq!(function.start::<()>(true)?.resume(20)?, None);
    Ok(())
}

#[test]
fn ten_thousand_vms_leak_nothing() -> Result<()> {
    let script = "
        captured().own = captured
        counter:listen(function() return counter end)
        if print then kept = {coroutine.wrap(print), ('x'):rep(5000), setmetatable({}, {__gc = print})} end
        while ... do end
        return nil + 1";
    let program = Vm::new().load(script).set_name("cycles.lua").into_program()?;
    // Installing the library takes a debug build far longer than all the rest.
    let vm = |index| if index % 100 == 0 { plain(Dialect::Lua) } else { Vm::new() };
    use_a_vm(vm(0), &program)?;
    let change = allocation_counter::measure(|| {
        (0..10_000).for_each(|index| use_a_vm(vm(index), &program).unwrap())
    });
    assert!(change.count_total > 10_000);
    assert_eq!((change.count_current, change.bytes_current), (0, 0));
    Ok(())
}

#[test]
fn crossing_between_host_and_script_allocates_nothing() -> Result<()> {
    let vm = Vm::new();
    let add = vm.create_function(|_, (a, b): (i64, i64)| Ok(a + b))?;
    let (counter, table) =
        (vm.create_userdata(super::userdata::Counter::default())?, vm.create_table()?);
    let script =
        vm.load("local add, counter, t = ... return add(counter:add(), t.n)").into_function()?;
    let cross = || {
        table.set("n", 1).unwrap();
        script.call::<i64>((&add, &counter, &table)).unwrap();
    };
    (0..10).for_each(|_| cross());
    assert_eq!(allocation_counter::measure(|| (0..100).for_each(|_| cross())).count_total, 0);
    Ok(())
}

/// Runs itself again in a child process whose data segment is limited.
#[test]
#[cfg(target_os = "linux")]
fn running_out_of_system_memory_is_an_error() {
    const BOMB: &str = "NEYUKI_TEST_BOMB";
    if let Ok(bomb) = std::env::var(BOMB) {
        let vm = plain(Dialect::Lua);
        assert_eq!(message(vm.load(&bomb).exec()), "not enough memory");
        vm.gc_collect().unwrap();
        return println!("{}", vm.load("('alive'):upper()").eval::<String>().unwrap());
    }
    for bomb in [
        "local list while true do list = {list, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} end",
        "local s = 'x' while true do s = s .. s end",
        "local t = {} while true do t[#t + 1] = ('x'):rep(50000) end",
        "local t = {} while true do t[#t + 1] = coroutine.create(print) end",
        "local t = {} for i = 1, 1e9 do t[i] = 'a string that is just short, no. ' .. i end",
        "local t, list = {} pcall(function() while true do t[#t + 1] = ('x'):rep(50000) end end)
         while true do list = {list} end",
        "local list while true do
             pcall(function() while true do list = {list, ('x'):rep(2000)} end end)
         end",
    ] {
        let output = std::process::Command::new("sh")
            .args([
                "-c",
                r#"ulimit -d 45000 && exec "$0" --nocapture running_out_of_system_memory"#,
            ])
            .arg(std::env::current_exe().unwrap())
            .env(BOMB, bomb)
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("ALIVE"), "{bomb}: {output:?}");
    }
}
