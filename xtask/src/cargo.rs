//! The calls to Cargo.
//!
//! Tests and cases share one build, so that nothing is compiled twice: the optimised `quick`
//! profile, with the catalogue's `proof` feature.

use std::env;
use std::path::{self, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Deserializer, Value};

/// What the shared build makes.
pub struct Build {
    pub neyuki: PathBuf,
    pub test_programs: Vec<TestProgram>,
}

/// An executable full of Rust tests.
pub struct TestProgram {
    pub path: PathBuf,
    /// The folder of its package, in which Cargo would run it.
    pub folder: PathBuf,
}

pub fn test() -> Result<()> {
    succeed(shared_build().arg("--no-fail-fast"))
}

pub fn build() -> Result<Build> {
    artifacts(shared_build().arg("--no-run"))
}

/// The binary that `NEYUKI` names, or else that of the shared build.
pub fn neyuki() -> Result<PathBuf> {
    given_neyuki_or(build)
}

/// The binary that `NEYUKI` names, or else one that is built as `cargo install` would build it.
pub fn release_neyuki() -> Result<PathBuf> {
    given_neyuki_or(|| artifacts(cargo().args(["build", "--release", "--package=neyuki-cli"])))
}

fn given_neyuki_or(build: fn() -> Result<Build>) -> Result<PathBuf> {
    match env::var_os("NEYUKI") {
        Some(path) => Ok(path::absolute(path)?),
        None => Ok(build()?.neyuki),
    }
}

fn artifacts(cargo: &mut Command) -> Result<Build> {
    cargo.args(["--quiet", "--message-format=json-render-diagnostics"]);
    let output = cargo.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the build failed");
    let (mut neyuki, mut test_programs) = (None, Vec::new());
    for message in Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
        let message = message?;
        let path_at = |key| message[key].as_str().map(PathBuf::from);
        let Some((path, manifest)) = path_at("executable").zip(path_at("manifest_path")) else {
            continue;
        };
        if message["profile"]["test"] == true {
            test_programs.push(TestProgram { path, folder: manifest.with_file_name("") });
        } else if message["target"]["name"] == "neyuki" {
            neyuki = Some(path);
        }
    }
    Ok(Build { neyuki: neyuki.context("the build made no `neyuki`")?, test_programs })
}

/// The tests that find the pages stale can also rewrite them.
pub fn rewrite_docs() -> Result<()> {
    succeed(shared_build().args(["--tests", "--quiet", "reference::"]).env("UPDATE_DOCS", "1"))
}

/// What `cargo metadata` says of each package of the workspace.
pub fn packages() -> Result<Vec<Value>> {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = cargo().args(arguments).stderr(Stdio::inherit()).output()?;
    let mut metadata: Value = serde_json::from_slice(&output.stdout)?;
    Ok(serde_json::from_value(metadata["packages"].take())?)
}

fn shared_build() -> Command {
    let mut cargo = cargo();
    cargo.args(["test", "--workspace", "--profile=quick", "--all-features"]);
    cargo
}

fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

fn succeed(command: &mut Command) -> Result<()> {
    ensure!(command.status()?.success(), "cargo failed");
    Ok(())
}
