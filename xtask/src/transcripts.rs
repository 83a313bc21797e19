//! `cargo xtask transcripts`: the commands in the manual do what it shows.
//!
//! A `console` block is a session in an empty folder. Each `$` line is run by `sh`, and must print
//! the lines after it, on either stream. `$ cat FILE` makes that file instead, and what follows a
//! prompt is typed. Times, sizes and shares may differ.
//!
//! An `sh` block must succeed in the checkout, unless it calls Cargo: see [`cargo_lines`].

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::{env, iter};

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;

use crate::{cargo, cargo_lines, manual};

const PROMPT: &str = "(debug) ";

pub fn check() -> Result<()> {
    let (neyuki, packages, mut passed) = (cargo::neyuki()?, cargo::packages()?, 0);
    for page in manual::pages()? {
        for line in page.cargo_lines()? {
            cargo_lines::check(&line, &packages)
                .with_context(|| format!("{}: `{line}`", page.path.display()))?;
            passed += 1;
        }
        for block in page.blocks() {
            let shell = Shell { neyuki: &neyuki, home: tempfile::tempdir()? };
            let outcome = match &*block.tag {
                "console" => shell.replay(&block.text),
                "sh" if !block.text.contains("cargo ") => shell.succeed(&block.text),
                _ => continue,
            };
            outcome.with_context(|| format!("{}:{}", page.path.display(), block.line))?;
            passed += 1;
        }
    }
    println!("transcripts: {passed} passed");
    Ok(())
}

/// Runs commands with our binary first on the PATH, and an empty home folder.
struct Shell<'a> {
    neyuki: &'a Path,
    home: tempfile::TempDir,
}

impl Shell<'_> {
    fn succeed(&self, script: &str) -> Result<()> {
        ensure!(self.command(script)?.status()?.success(), "the commands failed");
        Ok(())
    }

    fn replay(&self, transcript: &str) -> Result<()> {
        let starts = Regex::new(r"(?m)^\$ ")?;
        for step in starts.split(transcript).skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            match command.strip_prefix("cat ") {
                Some(name) => self.create(name, shown)?,
                None => self.expect(command, shown)?,
            }
        }
        Ok(())
    }

    fn create(&self, name: &str, text: &str) -> Result<()> {
        let path = self.home.path().join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        Ok(fs::write(path, text)?)
    }

    fn expect(&self, command: &str, shown: &str) -> Result<()> {
        let (typed, expected) = separate_input(shown);
        self.create(".typed", &typed)?;
        let mut shell = self.command(&format!("exec 2>&1; {command}"))?;
        shell.current_dir(&self.home).stdin(File::open(self.home.path().join(".typed"))?);
        let printed = String::from_utf8(shell.output()?.stdout)?;
        let measures = Regex::new(r" *[\d.]+(m?s\b| [KM]iB|%)")?;
        let [actual, expected] = [&printed, &expected].map(|it| measures.replace_all(it, ""));
        ensure!(actual == expected, "`{command}` printed something else:\n{printed}");
        Ok(())
    }

    fn command(&self, script: &str) -> Result<Command> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = iter::once(self.neyuki.with_file_name("")).chain(env::split_paths(&inherited));
        let mut command = Command::new("sh");
        command.args(["-ec", script]).env("PATH", env::join_paths(path)?);
        command.env("HOME", self.home.path()).env("NO_COLOR", "1");
        Ok(command)
    }
}

/// Splits what a terminal shows into what was typed and what was printed.
fn separate_input(shown: &str) -> (String, String) {
    let (mut typed, mut printed) = (String::new(), String::new());
    for line in shown.split_inclusive('\n') {
        let input = line.strip_prefix(PROMPT);
        typed.extend(input);
        printed += if input.is_some() { PROMPT } else { line };
    }
    (typed, printed)
}
