//! Each tool, attached to a VM as a host would.

mod coverage;
mod heap;
mod profile;

use neyuki_vm::prelude::*;

/// One file name for each dialect.
const FILES: [&str; 2] = ["game.nyk", "game.lua"];
const MARKUP: &str = "</svg><img src=x onerror=alert(1)>";

fn new_vm() -> Vm {
    Vm::builder().library(neyuki_stdlib::pure()).build().unwrap()
}

fn run(vm: &Vm, file: &str, source: &str) -> Result<()> {
    vm.load(source).set_name(format!("@{file}")).exec()
}

#[track_caller]
fn assert_has(report: &str, parts: &[&str]) {
    for part in parts {
        assert!(report.contains(part), "no {part:?} in:\n{report}");
    }
}
