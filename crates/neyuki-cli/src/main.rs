//! The `neyuki` command.
#![forbid(unsafe_code)]

use neyuki_vm::{Dialect, Vm};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().next_back().unwrap_or_default();
    let dialect = Dialect::of_path(&path).unwrap_or_default();
    let program = neyuki_compiler::compile(&std::fs::read(&path)?, &format!("@{path}"), dialect)?;
    Ok(Vm::new().run(
        |cx| {
            cx.set_gc_stress(std::env::args().any(|argument| argument == "--gc-stress"));
            cx.add_library(neyuki_stdlib::full(Default::default()))?;
            Ok(cx.call(cx.load(&program)?, &[]))
        },
        |_, _| (),
    )?)
}
