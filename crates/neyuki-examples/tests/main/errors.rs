use std::io::ErrorKind;

use super::calls::add_through;
use super::*;

#[test]
fn an_error_keeps_its_traceback_across_threads() {
    let script = "local function inner()\n  error('deep')\nend\ninner()";
    let run = move || plain(Dialect::Neyuki).load(script).set_name("plug.lua").exec();
    let error = std::thread::spawn(run).join().unwrap().unwrap_err();
    assert_eq!(error.to_string(), "plug.lua:2: deep");
    let expected = "in error\nin inner at plug.lua:2\nin main chunk at plug.lua:4\n";
    assert_eq!(error.traceback().unwrap().to_string(), expected);
}

#[test]
fn a_syntax_error_names_its_place_and_text_is_never_bytecode() -> Result<()> {
    let vm = Vm::new();
    let error = vm.load("\nx = = 1").set_name("bad.lua").exec();
    assert_eq!(message(error), "bad.lua:2: unexpected symbol near '='");
    let bytecode = vm.load("return 1").into_program()?.to_bytes(false);
    assert!(matches!(vm.load(&bytecode).exec(), Err(Error::Syntax(_))));
    Ok(())
}

#[test]
fn the_error_of_the_host_is_text_to_scripts_and_itself_to_the_host() -> Result<()> {
    let vm = stressed(Dialect::Lua);
    add_through(&vm)?;
    let fail =
        |_: &Vm, ()| Err::<(), _>(std::io::Error::new(ErrorKind::NotFound, "no file").into());
    vm.globals().set("fail", vm.create_function(fail)?)?;
    assert_eq!(vm.load("'got ' .. select(2, pcall(fail))").eval::<String>()?, "got no file");
    let kind =
        |script| vm.load(script).exec().unwrap_err().downcast_ref().map(std::io::Error::kind);
    for script in
        ["fail()", "through(fail)", "coroutine.wrap(fail)()", "error(select(2, pcall(fail)))"]
    {
        assert_eq!(kind(script), Some(ErrorKind::NotFound), "{script}");
    }
    assert_eq!(kind("pcall(fail) error('another')"), None);
    assert_eq!(kind("error('no file', 0)"), None);
    Ok(())
}

#[test]
fn an_error_value_passes_through_the_host() -> Result<()> {
    let vm = stressed(Dialect::Lua);
    add_through(&vm)?;
    for value in ["{}", "42", "nil", "'\\xff'", "'text'"] {
        let script =
            format!("local e = {value} return select(2, pcall(through, error, e, 0)) == e");
        assert!(vm.load(script).eval::<bool>()?, "{value}");
    }
    let error = vm.load("through(error, {code = 7})").exec().unwrap_err();
    vm.gc_collect()?;
    assert_eq!(vm.unpack::<Table>(vm.error_value(&error)?)?.get::<i64>("code")?, 7);

    let raise = vm.create_function(|vm, value: Value| Err::<(), _>(vm.create_error(value)))?;
    assert_eq!(vm.load("return select(2, pcall(..., {9}))[1]").call::<i64>(raise)?, 9);
    Ok(())
}

#[test]
fn a_stop_passes_through_the_host_and_every_pcall() -> Result<()> {
    let vm = plain(Dialect::Lua);
    add_through(&vm)?;
    let interrupt = vm.interrupt_handle();
    let stop = vm.create_function(move |_, ()| {
        interrupt.interrupt();
        Ok(())
    })?;
    let script = "pcall(through, function(stop) stop() while true do end end, ...)";
    assert_eq!(stop_of(vm.load(script).call::<()>(stop)), Some(Stop::Interrupted));
    Ok(())
}
