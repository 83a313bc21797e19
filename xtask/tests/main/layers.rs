//! What each crate may know. `docs/architecture.md` gives the reasons.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use neyuki_syntax::NEYUKI_GLOBALS;
use neyuki_vm::{Dialect, Vm};
use regex_lite::Regex;
use serde_json::Value;
use walkdir::WalkDir;

use crate::workspace;

/// From the bottom up. A crate may depend only on those of lower layers.
const LAYERS: &[&[&str]] = &[
    &["neyuki-messages", "neyuki-macros", "neyuki-generator"],
    &["neyuki-number", "neyuki-pattern", "neyuki-syntax", "neyuki-gc"],
    &["neyuki-check", "neyuki-fmt", "neyuki-compiler"],
    &["neyuki-vm"],
    &["neyuki-stdlib", "neyuki-jit"],
    &["neyuki-debug", "neyuki-debugger"],
    &["neyuki-tools"],
    &["neyuki-cli"],
];

#[test]
fn crates_depend_only_downward() {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let layer = |item: &Value| {
        let name = item["name"].as_str().unwrap();
        LAYERS
            .iter()
            .position(|layer| layer.contains(&name))
            .unwrap_or_else(|| panic!("place {name}"))
    };
    for package in
        metadata["packages"].as_array().unwrap().iter().filter(|it| it["publish"].is_null())
    {
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for dependency in dependencies.filter(|it| it["path"].is_string() && it["kind"] != "dev") {
            let (upper, lower) = (&package["name"], &dependency["name"]);
            assert!(layer(dependency) < layer(package), "{upper} must not depend on {lower}");
        }
    }
}

#[test]
fn the_debug_library_sees_code_and_frames_only_through_introspect() {
    let insides = Regex::new(
        r"neyuki_vm::(\{[^}]*)?\b(Cell|Chunk|Closure|Proto|Frames?)\b|neyuki_compiler|neyuki_gc::raw|\.(as_closure|proto|frames)\(\)|Unpacked::Closure\([a-z]",
    )
    .unwrap();
    let mut sources = 0;
    for entry in WalkDir::new(workspace().join("crates/neyuki-debug/src")) {
        let path = entry.unwrap().into_path();
        let Ok(text) = fs::read_to_string(&path) else { continue };
        sources += 1;
        assert_eq!(insides.find(&text).map(|it| it.as_str()), None, "in {}", path.display());
    }
    assert!(sources > 0);
}

#[test]
fn the_resolver_knows_exactly_the_standard_globals() {
    let real: BTreeSet<String> = Vm::new().enter(|cx| {
        cx.add_library(neyuki_stdlib::full(Default::default())).unwrap();
        cx.add_library(neyuki_debug::library(Default::default())).unwrap();
        let entries = cx.globals(Dialect::Neyuki).unwrap().entries(cx);
        entries.map(|(name, _)| name.as_string().unwrap().to_text().into()).collect()
    });
    assert_eq!(real, NEYUKI_GLOBALS.iter().map(|&name| name.into()).collect());
}
