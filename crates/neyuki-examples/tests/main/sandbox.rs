//! What scripts can reach.

use super::*;

#[test]
fn a_new_vm_has_no_globals() -> Result<()> {
    for dialect in [Dialect::Neyuki, Dialect::Lua] {
        assert!(Vm::new().globals_of(dialect)?.is_empty()?);
    }
    Ok(())
}

#[test]
fn the_pure_library_reaches_neither_the_system_nor_bytecode() -> Result<()> {
    for dialect in [Dialect::Neyuki, Dialect::Lua] {
        let vm = plain(dialect);
        let names = "io, fs, debug, dofile, loadfile, getupvalue, os.getenv, os.execute, os.exit, os.remove, package.loadlib";
        assert_eq!(*vm.load(names).eval::<MultiValue>()?, vec![Nil; 11]);
        for module in ["io", "@neyuki/fs", "@neyuki/io", "debug", "tests.main.definitions"] {
            assert!(vm.load("require(...)").call::<()>(module).is_err(), "{module}");
        }
        let bytecode = vm.create_string(vm.load("return 1").into_program()?.to_bytes(false))?;
        assert_eq!(vm.load("return (load(..., 'x', 'b'))").call::<Value>(bytecode)?, Nil);
    }
    Ok(())
}

#[test]
fn the_loader_of_the_host_serves_both_dialects_and_may_wait() -> Result<()> {
    let vm = stressed(Dialect::Neyuki);
    vm.set_module_loader(vm.create_async_function(async |vm, name: String| {
        tokio::task::yield_now().await;
        let module = vm.load("runs = (runs or 0) + 1 return {name = ...}").set_name("module.lua");
        name.starts_with("app.").then(|| module.into_function()).transpose()
    })?)?;
    for (name, script) in [
        ("a.lua", "require('app.one').name, require('app.one').name"),
        ("b.nyk", "require('app.two').name, require('app.one').name"),
    ] {
        let (_, second): (String, String) = block_on(vm.load(script).set_name(name).eval_async())?;
        assert_eq!(second, "app.one");
        let missing = block_on(vm.load("require('other')").set_name(name).exec_async());
        assert!(message(missing).contains("'other'"));
    }
    assert_eq!(vm.globals().get::<i64>("runs")?, 2);
    Ok(())
}

#[test]
fn a_sealed_chunk_hides_its_upvalues() -> Result<()> {
    let vm = Vm::builder()
        .library(neyuki_stdlib::pure())
        .library(neyuki_debug::library(Default::default()))
        .dialect(Dialect::Lua)
        .build()?;
    let peek = vm.load("return debug.getupvalue(..., 1)").into_function()?;
    for (is_sealed, expected) in [(false, Some("secret".to_owned())), (true, None)] {
        let chunk = vm.load("local secret = {} return function() return secret end");
        assert_eq!(
            peek.call::<Option<String>>(chunk.set_sealed(is_sealed).eval::<Function>()?)?,
            expected
        );
    }
    Ok(())
}
