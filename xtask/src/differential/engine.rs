//! Runs many programs in one process.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use neyuki_generator::{outputs, script};
use wait_timeout::ChildExt;

/// How long one program may take.
const PATIENCE: Duration = Duration::from_secs(10);

/// A command that runs a script.
pub struct Engine {
    pub program: PathBuf,
    pub arguments: Vec<String>,
}

pub enum Outcome {
    /// What each program printed.
    Finished(Vec<String>),
    /// The process crashed or hung in the program at `index`.
    Stopped { index: usize, reason: String },
}

impl Engine {
    pub fn run(&self, programs: &[String], extension: &str) -> Result<Outcome> {
        let folder = tempfile::tempdir()?;
        let name = format!("batch.{extension}");
        let (stdout, stderr) = (folder.path().join("stdout"), folder.path().join("stderr"));
        fs::write(folder.path().join(&name), script(programs))?;
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg(name).current_dir(&folder).stdin(Stdio::null());
        command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let mut child = command.spawn().with_context(|| format!("cannot start `{self}`"))?;
        let ending = match wait_while_it_advances(&mut child, &stderr)? {
            Some(status) if status.success() => {
                return Ok(Outcome::Finished(outputs(&fs::read(stdout)?)));
            }
            Some(status) => status.to_string(),
            None => {
                child.kill()?;
                child.wait()?;
                format!("no end after {PATIENCE:?}")
            }
        };
        let errors = String::from_utf8_lossy(&fs::read(stderr)?).into_owned();
        let (_, last) = errors
            .rsplit_once("warning: running ")
            .with_context(|| format!("`{self}` ran no program ({ending}): {errors}"))?;
        let (index, message) = last.split_once('\n').unwrap_or((last, ""));
        let reason = format!("`{self}`: {ending}\n{message}");
        Ok(Outcome::Stopped { index: index.parse()?, reason })
    }
}

impl std::fmt::Display for Engine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}", self.program.file_name().unwrap_or_default().display())?;
        self.arguments.iter().try_for_each(|argument| write!(formatter, " {argument}"))
    }
}

/// Waits for as long as the driver keeps announcing programs in `log`.
fn wait_while_it_advances(child: &mut Child, log: &Path) -> Result<Option<ExitStatus>> {
    loop {
        let announced = log.metadata()?.len();
        let status = child.wait_timeout(PATIENCE)?;
        if status.is_some() || log.metadata()?.len() == announced {
            return Ok(status);
        }
    }
}
