//! Where cases come from.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::case::{Case, Expectation};
use crate::cargo::Build;
use crate::manual::Page;

const SCRIPTS: &str = "crates/neyuki-cli/tests/cases";
/// The options that choose each tier.
const TIERS: [&[&str]; 3] = [&["run"], &["run", "--no-jit"], &["run", "--jit-eager"]];

/// Each script outside a `modules` folder, with the output in the `.out` file beside it.
pub fn scripts(build: &Build) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    let walk = WalkDir::new(SCRIPTS).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.file_name() != "modules") {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "nyk" || extension == "lua") {
            let stdout = fs::read(path.with_extension("out")).ok();
            let expectation = Expectation::of_script(&fs::read(&path)?, stdout);
            let name = path.strip_prefix(SCRIPTS)?.display().to_string();
            cases.extend(TIERS.map(|tier| script_case(build, &name, tier, &path, &expectation)));
        }
    }
    Ok(cases)
}

/// Each `nyk` or `lua` block of the manual, with the output in an `output` block after it. One that
/// is also tagged `no_run` is only compiled. Each gets an empty folder under `scratch`.
pub fn examples(build: &Build, pages: &[Page], scratch: &Path) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for page in pages {
        let blocks = page.blocks();
        for (index, block) in blocks.iter().enumerate() {
            let (extension, commands): (_, &[&[&str]]) = match block.tag.split_once(',') {
                None if block.tag == "nyk" || block.tag == "lua" => (&*block.tag, &TIERS),
                Some((extension @ ("nyk" | "lua"), "no_run")) => (extension, &[&["disasm"]]),
                _ => continue,
            };
            let output = blocks.get(index + 1).filter(|next| next.tag == "output");
            let stdout = output.map(|output| output.text.clone().into());
            let expectation = Expectation::of_script(block.text.as_bytes(), stdout);
            let name = format!("{}:{}", page.path.display(), block.line);
            for command in commands {
                let folder = scratch.join(cases.len().to_string());
                let path = folder.join("example").with_extension(extension);
                fs::create_dir(folder)?;
                fs::write(&path, &block.text)?;
                cases.push(script_case(build, &name, command, &path, &expectation));
            }
        }
    }
    Ok(cases)
}

/// Each Rust test, which can set up what a script cannot.
pub fn rust_tests(build: &Build) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for program in &build.test_programs {
        let listing = Command::new(&program.path).args(["--list", "--format=terse"]).output()?;
        ensure!(listing.status.success(), "{} lists no tests", program.path.display());
        let package = program.folder.file_name().unwrap_or_default().display();
        let listing = String::from_utf8(listing.stdout)?;
        cases.extend(listing.lines().filter_map(|it| it.strip_suffix(": test")).map(|test| Case {
            name: format!("{package}::{test}"),
            program: program.path.clone(),
            arguments: ["--exact", "--nocapture", test].map(Into::into).into(),
            folder: program.folder.clone(),
            expectation: Expectation::Success(None),
        }));
    }
    Ok(cases)
}

fn script_case(
    build: &Build,
    name: &str,
    command: &[&str],
    script: &Path,
    expectation: &Expectation,
) -> Case {
    let file = script.file_name().unwrap_or_default().display().to_string();
    Case {
        name: [&[name], &command[1..]].concat().join(" "),
        program: build.neyuki.clone(),
        arguments: command.iter().map(|&word| word.into()).chain([file]).collect(),
        folder: script.with_file_name(""),
        expectation: expectation.clone(),
    }
}
