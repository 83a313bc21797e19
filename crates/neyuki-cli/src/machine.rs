//! The one place where the command builds a VM and runs programs on it.

use std::rc::Rc;

use neyuki_compiler::Program;
use neyuki_messages::runtime;
use neyuki_stdlib::Options;
use neyuki_vm::native::Step;
use neyuki_vm::{Cx, Error, Stop, Vm};

use crate::arguments::VmOptions;
use crate::checking::check_module;
use crate::exit::{Exit, Result};
use crate::report;
use crate::source::Source;
use crate::stopper::Stopper;

/// A VM with the libraries and limits that the command line asks for.
pub struct Machine {
    pub vm: Vm,
    stopper: Stopper,
}

impl Machine {
    pub fn new(options: &VmOptions, library: Options) -> Result<Self> {
        let library = Options { checker: Some(Rc::new(check_module)), ..library };
        let vm = Vm::new();
        let interrupt = vm
            .run(
                |cx| {
                    cx.add_library(if options.sandbox {
                        neyuki_stdlib::pure()
                    } else {
                        neyuki_stdlib::full(library)
                    })?;
                    if !options.sandbox {
                        let aliases = options.debug_aliases;
                        cx.add_library(neyuki_debug::library(neyuki_debug::Options { aliases }))?;
                    }
                    set_limits(cx, options);
                    Ok(Step::NOTHING)
                },
                |cx, _| cx.interrupt_handle(),
            )
            .map_err(|_| runtime::out_of_memory())?;
        Ok(Self { vm, stopper: Stopper::new(&interrupt, options.timeout) })
    }

    /// Runs `program`, which `source` gave, and reports how it failed if it does.
    pub fn run(&self, program: &Program, source: &Source) -> Result {
        let outcome = self.vm.run(|cx| Ok(cx.call(cx.load(program)?, &[])), |_, _| ());
        let flushed = self.vm.enter(neyuki_stdlib::flush);
        outcome.map_err(|error| self.report(&error, source))?;
        flushed.map_err(|_| Exit::FAILED)
    }

    fn report(&self, error: &Error, source: &Source) -> Exit {
        let (traceback, message, exit) = match error {
            Error::Stopped { reason: Stop::Exit(status), .. } => return Exit::Status(*status),
            Error::Stopped { reason: Stop::Interrupted, traceback } => {
                match self.stopper.timed_out() {
                    Some(message) => (&**traceback, message.to_string(), Exit::FAILED),
                    None => (&**traceback, error.to_string(), Exit::Status(Exit::INTERRUPTED)),
                }
            }
            Error::Stopped { traceback, .. } => (&**traceback, error.to_string(), Exit::FAILED),
            Error::Runtime(failure) => (&failure.traceback, error.to_string(), Exit::FAILED),
            _ => (&Default::default(), error.to_string(), Exit::FAILED),
        };
        report::runtime_error(&message, traceback, source);
        exit
    }
}

fn set_limits(cx: Cx, options: &VmOptions) {
    cx.set_gc_stress(options.gc_stress);
    cx.set_fuel(options.fuel);
    if let Some(bytes) = options.memory_limit {
        cx.set_memory_limit(bytes.try_into().unwrap_or(usize::MAX));
    }
    if let Some(bits) = options.integer_bits {
        cx.set_integer_bits(bits as usize);
    }
}
