//! Saving and loading bytecode.

use neyuki_compiler::bytecode::Function;
use neyuki_compiler::{Program, is_bytecode};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{SAMPLES, program};

/// Files of version 1 with their listings. They must load for as long as that version is read,
/// so they are never regenerated.
const STORED: [(&[u8], &str); 2] = [
    (include_bytes!("fixtures/neyuki-v1.nykb"), include_str!("fixtures/neyuki-v1.txt")),
    (include_bytes!("fixtures/lua-v1.nykb"), include_str!("fixtures/lua-v1.txt")),
];

fn refusal(bytes: &[u8]) -> String {
    Program::from_bytes(bytes).unwrap_err().to_string()
}

#[test]
fn stored_files_keep_their_meaning() {
    for (bytes, listing) in STORED {
        let loaded = Program::from_bytes(bytes).unwrap();
        assert_eq!(loaded.to_string(), listing);
        assert_eq!(loaded.to_bytes(false), bytes);
    }
}

#[test]
fn programs_survive_a_round_trip() {
    for (source, dialect) in SAMPLES {
        let original = program(source, dialect);
        let bytes = original.to_bytes(false);
        assert!(is_bytecode(&bytes) && !is_bytecode(source.as_bytes()));
        assert_eq!(Program::from_bytes(&bytes).unwrap(), original);
    }
}

#[test]
fn stripping_drops_names_and_lines_only() {
    let (source, dialect) = SAMPLES[1];
    let original = program(source, dialect);
    let stripped = Program::from_bytes(&original.to_bytes(true)).unwrap();
    let (before, after) = (&original.main().children[0], &stripped.main().children[0]);
    assert_eq!(after.code, before.code);
    assert!(after.live_at(3).eq(before.live_at(3)));
    assert_eq!((stripped.name(), after.line(0), &*after.upvalues[0].name), ("=?", 0, "(no name)"));
    assert_eq!(after.locals_at(0).next().unwrap().name, "(temporary)");
}

#[test]
fn a_nested_function_can_be_saved_alone() {
    let (source, dialect) = SAMPLES[0];
    let whole = program(source, dialect);
    let nested = whole.main().children.last().unwrap();
    let loaded = Program::from_bytes(&whole.with_main(nested).unwrap().to_bytes(false)).unwrap();
    assert_eq!(loaded.main(), nested);
}

#[test]
fn bad_files_are_refused_with_a_reason() {
    let file = STORED[1].0;
    for length in 1..file.len() {
        assert_eq!(refusal(&file[..length]), "bad binary format (truncated chunk)");
    }
    assert!(refusal(b"\x1bLuaT").contains("not a Neyuki bytecode file"));
    assert!(refusal(b"\x1bNYK\x03").contains("version 3 is newer than version 2"));
    assert!(refusal(&[file, b"\0"].concat()).contains("malformed ending"));
}

#[test]
fn functions_nested_without_end_are_refused() {
    let leaf = program("", neyuki_compiler::Dialect::Lua).to_bytes(true);
    let (header, function) = (&leaf[..7], &leaf[9..]);
    let nested = |count: &[u8], depth: usize| {
        [header, count, &[0], function, &[&[1], function].concat().repeat(depth - 1)].concat()
    };
    assert!(Program::from_bytes(&nested(&[100], 100)).is_ok());
    assert!(refusal(&nested(&[0x80, 0x80, 0x04], 1 << 16)).contains("malformed function"));
}

/// Asks a function everything that a VM or a debugger may ask, and checks the registers named.
fn interrogate(function: &Function) {
    for pc in 0..function.code.len() {
        let mut registers = (function.reads(pc).chain(function.writes(pc)))
            .chain(function.live_at(pc).chain(function.operands_at(pc)))
            .chain(function.locals_at(pc).map(|local| local.register));
        assert!(registers.all(|register| register.0 < function.frame_size));
        function.callee_origin(pc);
    }
    function.children.iter().for_each(|child| interrogate(child));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_refused_or_sound(
        file in 0..STORED.len(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..48u8), 1..3),
    ) {
        let mut bytes = STORED[file].0.to_vec();
        for (place, value) in edits {
            *place.get_mut(&mut bytes) = if value < 44 { value } else { 0xd0 + value };
        }
        if let Ok(loaded) = Program::from_bytes(&bytes) {
            interrogate(loaded.main());
            prop_assert!(loaded.to_string().starts_with("function "));
        }
    }
}
