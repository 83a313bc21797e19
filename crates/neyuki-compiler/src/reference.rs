//! Keeps the manual's list of instructions equal to the instruction table.

use std::{env, fs};

use crate::bytecode::for_each_op;

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/bytecode.md");
const HEADER: &str = "| Opcode | Instruction | Operands | Meaning |\n| --- | --- | --- | --- |\n";

macro_rules! define_rows {
    ($($(#[doc = $doc:literal])* $name:ident { $($field:ident: $type:ty),* })*) => {
        const ROWS: &[(&str, &[&str], &str)] = &[$((
            stringify!($name),
            &[$(concat!("`", stringify!($field), ": ", stringify!($type), "`")),*],
            concat!($($doc),*),
        )),*];
    };
}

for_each_op!(define_rows);

#[test]
fn the_manual_lists_every_instruction() {
    let manual = fs::read_to_string(MANUAL).unwrap();
    let (introduction, _) = manual.split_once(HEADER).unwrap();
    let mut expected = [introduction, HEADER].concat();
    for (opcode, (name, operands, meaning)) in ROWS.iter().enumerate() {
        expected += &format!("| {opcode} | `{name}` | {} |{meaning} |\n", operands.join(", "));
    }
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(MANUAL, expected).unwrap();
    } else {
        assert!(manual == expected, "the manual is stale: run this test with UPDATE_DOCS=1");
    }
}
