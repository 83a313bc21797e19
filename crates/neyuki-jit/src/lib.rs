#![doc = include_str!("../README.md")]
//!
//! A function is translated on the script's thread, where its feedback can be read, and compiled
//! on another. Nothing about a program changes but its speed: the debug functions, hooks, limits
//! and errors all work as in the interpreter. `neyuki_vm::tier` explains how.
#![allow(unsafe_code, reason = "this is the JIT")]

mod backend;
mod build;
mod detour;

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Instant;

use backend::Backend;
use neyuki_vm::tier::{self, Compiler, Draft, Pending};
use neyuki_vm::{Cx, Vm};

/// A short queue lets feedback mature, and spares functions that their callers come to inline.
const MAX_QUEUED: usize = 2;

/// How the compiler behaves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Compile whatever runs, at once and on the script's thread. This is for tests.
    pub is_eager: bool,
    /// Say on standard error what is compiled, and why code is given up.
    pub logs: bool,
}

/// Has the hot functions of `vm` compiled. On a processor that Cranelift lacks, or where
/// executable memory is refused, they stay interpreted.
pub fn attach(vm: &Vm, options: Options) {
    let jit = Jit { options, backend: OnceCell::new(), queue: RefCell::default() };
    vm.enter(|cx| tier::attach(cx, Rc::new(jit), options.is_eager));
}

struct Jit {
    options: Options,
    /// Made on first use, so that short scripts pay nothing.
    backend: OnceCell<Result<Backend, String>>,
    queue: RefCell<VecDeque<(Pending, String)>>,
}

impl Jit {
    fn log(&self, label: &str, event: std::fmt::Arguments) {
        if self.options.logs {
            use std::io::Write;
            // A log that cannot be written is no reason to stop the program.
            writeln!(std::io::stderr(), "[jit] {label}: {event}").ok();
        }
    }
}

impl Compiler for Jit {
    fn is_ready(&self) -> bool {
        self.queue.borrow().len() < MAX_QUEUED
    }

    fn compile(&self, mut draft: Draft, reason: &str) {
        let (label, start) = (draft.script().label(), Instant::now());
        let backend = self.backend.get_or_init(|| Backend::new(self.options.is_eager));
        let built = backend
            .as_ref()
            .map_err(String::as_str)
            .and_then(|backend| Ok((backend, build::translate(&mut draft, backend.target())?)));
        match built {
            Ok((backend, translation)) => {
                let (instructions, time) = (translation.instructions, start.elapsed());
                self.log(
                    &label,
                    format_args!("{reason}; translated {instructions} instructions in {time:.1?}"),
                );
                self.queue.borrow_mut().push_back((draft.finish(translation.slots), label));
                backend.submit(translation.function);
            }
            Err(why) => self.log(&label, format_args!("left to the interpreter: {why}")),
        }
    }

    fn poll(&self, cx: Cx) {
        let Some(Ok(backend)) = self.backend.get() else { return };
        while let Some(compiled) = backend.take_finished() {
            let Some((pending, label)) = self.queue.borrow_mut().pop_front() else { return };
            match compiled {
                Ok(code) => {
                    let (size, entry, time) = (code.size(), code.entry(), code.time);
                    self.log(
                        &label,
                        format_args!("compiled to {size} bytes at {entry:p} in {time:.1?}"),
                    );
                    // SAFETY: results come in the order of submission, so this is the translation
                    // of the pending draft, and `code` owns the memory that it runs in.
                    unsafe { pending.install(cx, code.entry(), Box::new(code)) };
                }
                Err(why) => self.log(&label, format_args!("left to the interpreter: {why}")),
            }
        }
    }

    fn note_withdrawal(&self, name: &str, reason: &str) {
        self.log(name, format_args!("withdrawn: {reason}"));
    }
}
