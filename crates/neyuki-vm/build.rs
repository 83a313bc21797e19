//! Chooses how one instruction's handler reaches the next.

use std::env;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name, values: &[&str]| env::var(name).is_ok_and(|it| values.contains(&it.as_str()));
    // Stable Rust does not promise tail calls, so they are used only where they have been checked.
    let is_checked = is("OPT_LEVEL", &["2", "3"])
        && is("CARGO_CFG_TARGET_ARCH", &["x86_64"])
        && is("CARGO_CFG_TARGET_FAMILY", &["unix"])
        && ["DEBUG_ASSERTIONS", "MIRI", "SANITIZE", "FUZZING"]
            .iter()
            .all(|flag| env::var_os(format!("CARGO_CFG_{flag}")).is_none());
    if is_checked {
        println!("cargo::rustc-cfg=tail_calls");
    }
}
