//! The commands that are timed, and one timed run.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use super::program::Program;

/// One way to run a program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Runtime {
    /// In Markdown.
    pub title: &'static str,
    /// The command of a peer. Ours have none.
    peer: Option<&'static str>,
    options: &'static [&'static str],
    extension: &'static str,
}

impl Runtime {
    pub const LUA: Self = Self::ours("`.lua`", &["run"], "lua");
    pub const NYK: Self = Self::ours("`.nyk`", &["run"], "nyk");
    pub const LUA_NO_JIT: Self = Self::ours("`.lua`, `--no-jit`", &["run", "--no-jit"], "lua");
    pub const NYK_NO_JIT: Self = Self::ours("`.nyk`, `--no-jit`", &["run", "--no-jit"], "nyk");
    pub const LUAJIT: Self = Self::peer("LuaJIT", "luajit", &[]);
    pub const LUAJIT_OFF: Self = Self::peer("`luajit -joff`", "luajit", &["-joff"]);
    pub const LUAU_NATIVE: Self = Self::peer("`luau --codegen`", "luau", &["--codegen"]);
    pub const LUAU: Self = Self::peer("Luau", "luau", &[]);
    pub const LUA_54: Self = Self::peer("Lua 5.4", "lua5.4", &[]);

    pub const OURS: [Self; 4] = [Self::LUA, Self::NYK, Self::LUA_NO_JIT, Self::NYK_NO_JIT];
    pub const PEERS: [Self; 5] =
        [Self::LUAJIT, Self::LUAJIT_OFF, Self::LUAU_NATIVE, Self::LUAU, Self::LUA_54];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::OURS.into_iter().chain(Self::PEERS)
    }

    const fn ours(
        title: &'static str,
        options: &'static [&'static str],
        extension: &'static str,
    ) -> Self {
        Self { title, peer: None, options, extension }
    }

    const fn peer(
        title: &'static str,
        command: &'static str,
        options: &'static [&'static str],
    ) -> Self {
        Self { title, peer: Some(command), options, extension: "lua" }
    }
}

/// A runtime whose executable has been found.
pub struct Installed {
    pub runtime: Runtime,
    executable: PathBuf,
}

/// What one whole process took.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub peak_mib: f64,
}

/// Ours, and each peer that is on the PATH.
pub fn installed(neyuki: &Path) -> Vec<Installed> {
    let find = |runtime: Runtime| {
        let found = runtime.peer.map_or(Ok(neyuki.into()), which::which);
        let found = found.inspect_err(|_| eprintln!("{} is not on the PATH", runtime.title));
        Some(Installed { runtime, executable: found.ok()? })
    };
    Runtime::all().filter_map(find).collect()
}

impl Installed {
    /// Fails unless the program succeeds and prints what it should.
    pub fn run(&self, program: &Program) -> Result<Cost> {
        let Runtime { title, options, extension, .. } = self.runtime;
        let folder = tempfile::tempdir()?;
        let script = folder.path().join(&program.name).with_extension(extension);
        fs::copy(&program.path, &script)?;

        let mut command = Command::new(&self.executable);
        command.args(options).arg(script).stdin(Stdio::null()).stdout(Stdio::piped());
        let started = Instant::now();
        let mut child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
        let output = io::read_to_string(child.stdout.take().context("the output is not piped")?)?;
        let ended = child.wait4()?;
        let seconds = started.elapsed().as_secs_f64();

        let name = &program.name;
        ensure!(ended.status.success(), "{name} on {title}: {}", ended.status);
        let is_right = output.lines().eq(program.expected_output()?.lines());
        ensure!(is_right, "{name} on {title} printed something else:\n{output}");
        Ok(Cost { seconds, peak_mib: ended.rusage.maxrss as f64 / f64::from(1 << 20) })
    }
}
