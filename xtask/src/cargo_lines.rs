//! The manual's calls of Cargo. Those install things, take hours or run this very check, so they
//! are read instead of run: a task must parse, and each package, target and path must exist.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::task::Task;

/// What the manual's placeholders could stand for.
const SAMPLES: &[(&str, &str)] =
    &[("CRATE", "neyuki-vm"), ("MODE", "tiers"), ("FIRST", "0"), ("END", "1")];

/// A form of command that this does not know is an error, so that none goes unread.
pub fn check(line: &str, packages: &[Value]) -> Result<()> {
    let sample = |word| SAMPLES.iter().find(|(name, _)| *name == word).map_or(word, |it| it.1);
    let words: Vec<_> = line.split_whitespace().map(sample).collect();
    let package = |name: &str| {
        let found = packages.iter().find(|package| package["name"] == name);
        found.with_context(|| format!("there is no package {name}"))
    };
    match words[1..] {
        ["xtask", ref task @ ..] => Task::parse(task).map(drop).context("there is no such task"),
        ["install", "--locked", "--path", folder] => exists(&format!("{folder}/Cargo.toml")),
        // These name nothing of ours.
        ["install"] | ["install", _] => Ok(()),
        ["test" | "bench", "-p", name] => package(name).map(drop),
        ["test", "-p", name, "--lib"] => has_target(package(name)?, "lib", &name.replace('-', "_")),
        ["run", "-p", name, option @ ("--bin" | "--example"), target, ..] => {
            has_target(package(name)?, &option[2..], target)
        }
        ["fuzz", "run", "-s", "none", target, _new_corpus, seeds] => {
            has_target(package("neyuki-fuzz")?, "bin", target).and(exists(seeds))
        }
        _ => bail!("this form of command is unknown"),
    }
}

fn has_target(package: &Value, kind: &str, name: &str) -> Result<()> {
    let mut targets = package["targets"].as_array().into_iter().flatten();
    let is_there = targets.any(|target| target["kind"][0] == kind && target["name"] == name);
    ensure!(is_there, "{} has no {kind} called {name}", package["name"]);
    Ok(())
}

fn exists(path: &str) -> Result<()> {
    ensure!(Path::new(path).exists(), "there is no {path}");
    Ok(())
}

#[test]
fn a_line_fails_if_any_part_of_it_is_wrong() {
    let packages = crate::cargo::packages().unwrap();
    let complaint = |line| check(line, &packages).err().map(|error| error.to_string());
    assert_eq!(complaint("cargo run -p neyuki-gc --example lambda"), None);
    assert_eq!(complaint("cargo xtask differential MODE FIRST END"), None);
    for (line, expected) in [
        ("cargo xtask bench --runs many", "there is no such task"),
        ("cargo test -p neyuki-typo", "there is no package neyuki-typo"),
        ("cargo run -p neyuki-gc --bin lambda", "\"neyuki-gc\" has no bin called lambda"),
        ("cargo install --locked --path gone", "there is no gone/Cargo.toml"),
        ("cargo publish", "this form of command is unknown"),
    ] {
        assert_eq!(complaint(line).as_deref(), Some(expected), "{line}");
    }
}
