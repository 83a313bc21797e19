//! The VM that the targets run programs on.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use neyuki_compiler::Program;
use neyuki_generator::INTEGER_BITS;
use neyuki_vm::{Error, Vm, native};

const MEMORY_LIMIT: usize = 32 << 20;

/// A VM with the pure library and the debug functions, whose output is kept.
pub struct Sandbox {
    vm: Vm,
    output: Output,
}

/// How a sandbox runs code.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// Whether all that runs is compiled to native code.
    pub is_compiled: bool,
    /// Whether it collects at every chance.
    pub is_stressed: bool,
}

impl Sandbox {
    pub fn new(mode: Mode) -> Self {
        let (vm, output) = (Vm::new(), Output::default());
        if mode.is_compiled {
            neyuki_jit::attach(&vm, neyuki_jit::Options { is_eager: true, logs: false });
        }
        vm.enter(|cx| {
            cx.add_library(neyuki_stdlib::pure()).expect("there is memory");
            cx.add_library(neyuki_debug::library(Default::default())).expect("there is memory");
            neyuki_stdlib::redirect_stdout(cx, output.clone());
            cx.set_memory_limit(MEMORY_LIMIT);
            cx.set_integer_bits(INTEGER_BITS);
            cx.set_gc_stress(mode.is_stressed);
        });
        Self { vm, output }
    }

    pub fn run(&self, program: &Program, arguments: &[&[u8]], fuel: u64) -> Result<(), Error> {
        self.vm.run(
            |cx| {
                cx.set_fuel(Some(fuel));
                // Warnings would drown the fuzzer's own output.
                let globals = cx.globals(program.dialect())?;
                globals.set_field(cx, "warn", globals.get_field(cx, "type"))?;
                let arguments = arguments.iter().map(|bytes| Ok(cx.string(bytes)?.into()));
                Ok(cx.call(cx.load(program)?, &arguments.collect::<native::Result<Vec<_>>>()?))
            },
            |_, _| (),
        )
    }

    /// All that has been printed.
    pub fn into_output(self) -> Vec<u8> {
        self.vm.enter(neyuki_stdlib::flush_stdout);
        self.output.0.take()
    }
}

#[derive(Clone, Default)]
struct Output(Rc<RefCell<Vec<u8>>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
