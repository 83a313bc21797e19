//! Tests of the compiler through its public interface.

mod debug_tables;
mod file_format;
mod limits;
mod listings;
mod verifier;

use std::sync::Arc;

use neyuki_compiler::bytecode::Function;
use neyuki_compiler::{Dialect, Program, compile};

/// Between them, these use every instruction but `Spread` and `Prepend`.
const SAMPLES: [(&str, Dialect); 2] = [
    (include_str!("fixtures/sample.nyk"), Dialect::Neyuki),
    (include_str!("fixtures/sample.lua"), Dialect::Lua),
];

fn program(source: &str, dialect: Dialect) -> Program {
    compile(source.as_bytes(), "test", dialect).unwrap_or_else(|error| panic!("{error}"))
}

fn nyk(source: &str) -> Arc<Function> {
    program(source, Dialect::Neyuki).main().clone()
}

fn lua(source: &str) -> Arc<Function> {
    program(source, Dialect::Lua).main().clone()
}

/// The place of the last instruction called `name`.
fn find(function: &Function, name: &str) -> usize {
    function.code.iter().rposition(|op| op.name() == name).expect(name)
}
