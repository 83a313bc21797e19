//! `cargo xtask scripts`: the project's own scripts pass its linter and its formatter.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::cargo;

/// Where scripts lie, apart from the tests' inputs, which are often wrong on purpose.
const FOLDERS: [&str; 3] = ["benches", "fuzz/src", "xtask/src"];

pub fn check() -> Result<()> {
    let neyuki = cargo::neyuki()?;
    let lint = Command::new(&neyuki).arg("lint").args(FOLDERS).output()?;
    // A warning alone leaves the status at 0.
    let is_clean = lint.status.success() && lint.stderr.is_empty();
    ensure!(is_clean, "`neyuki lint` has findings:\n{}", String::from_utf8_lossy(&lint.stderr));
    let fmt = Command::new(&neyuki).args(["fmt", "--check"]).args(FOLDERS).status()?;
    ensure!(fmt.success(), "some scripts need `neyuki fmt`");
    Ok(())
}
