//! Messages that no script can raise and read back.

use std::sync::Arc;

use neyuki_compiler::bytecode::{Op, Reg};
use neyuki_compiler::{Program, compile};
use neyuki_vm::{Dialect, Vm};

use crate::project::Project;

#[test]
fn lint_words_its_warnings() {
    let source = "function f(a, b)\n    do local a = 1 print(a) end\n    return a\n    print(1)\nend\n\
        local idle = f(1, 2, 3) + string.rep('x')";
    let run = Project::new(&[]).feed(&["lint", "--stdin"], source);
    for text in [
        "[W0002]: unused parameter 'b'",
        "[W0003]: declaration of 'a' shadows a variable in an outer scope",
        "[W0004]: unreachable code",
        "[W0001]: unused variable 'idle'",
        "help: if that is intended, name it '_idle'",
        "[E0004]: too many arguments for 'f': it takes 2 but is given 3",
        "[E0004]: too few arguments for 'string.rep': it needs 2 but is given 1",
    ] {
        assert!(run.stderr.contains(text), "{text} is not in {}", run.stderr);
    }
}

#[test]
fn a_failing_finalizer_is_a_warning() {
    let code = "setmetatable({}, { __gc = function() error('late', 0) end }) collectgarbage()";
    let run = Project::new(&[]).run(&["lua", "-W", "-e", code]);
    assert_eq!(run.stderr, "Lua warning: error in __gc (late)\n");
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_source_of_4_gib_is_refused_unread() {
    let refusal = compile(&vec![0; 1 << 32], "big", Dialect::Lua).unwrap_err();
    assert_eq!(refusal.to_string(), "big:1: source is too large (limit is 4 GiB)");
}

#[test]
fn code_cannot_run_from_inside_the_vm() {
    let vm = Vm::new();
    let refusal = vm.enter(|_| vm.run(|cx| Ok(cx.return_values([])), |_, _| ())).unwrap_err();
    assert_eq!(refusal.to_string(), "the VM cannot run code from inside a native function");
}

#[test]
fn altered_bytecode_is_refused_when_it_loads_or_runs() {
    let program = || compile(b"local a, b = 1, 2", "=altered", Dialect::Lua).unwrap();
    let alter = |index: usize, op| -> Result<Program, String> {
        let mut main = program().main().clone();
        Arc::get_mut(&mut main).unwrap().code[index] = op;
        program().with_main(&main).map_err(|refusal| refusal.to_string())
    };
    let read_cell = |cell| Op::GetCell { dst: Reg(1), cell: Reg(cell) };
    assert_eq!(
        alter(1, read_cell(99)).unwrap_err(),
        "invalid bytecode (GetCell at 1 in the function at line 0: an operand is out of range)"
    );
    assert_eq!(
        alter(2, read_cell(0)).unwrap_err(),
        "invalid bytecode (the function at line 0 has wrong last instruction)"
    );
    let verified = alter(1, read_cell(0)).unwrap();
    let failure = Vm::new().run(|cx| Ok(cx.call(cx.load(&verified)?, &[])), |_, _| ());
    assert_eq!(failure.unwrap_err().to_string(), "altered:1: malformed bytecode");
}
