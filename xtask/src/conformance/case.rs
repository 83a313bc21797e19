//! One case: a command, and what it must do.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;
use neyuki_messages::Entry;
use wait_timeout::ChildExt;

const TIME_LIMIT: Duration = Duration::from_secs(120);
/// How much of a failing case's output is shown.
const SHOWN_LINES: usize = 8;

pub struct Case {
    pub name: String,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub expectation: Expectation,
}

#[derive(Clone)]
pub enum Expectation {
    /// Status 0, and this standard output if one is given.
    Success(Option<Vec<u8>>),
    /// Status 1, with this text on standard error.
    Error(String),
}

/// What came of running a case.
pub struct Verdict {
    pub failure: Option<String>,
    /// The lines that `neyuki_messages::proof` logged.
    log: BTreeSet<String>,
    pub time: Duration,
}

impl Case {
    /// Runs the case, with the text of the entry `scrambled` made wrong.
    pub fn run(&self, scrambled: Option<&str>) -> Result<Verdict> {
        let scratch = tempfile::tempdir()?;
        let [stdout, stderr, log] = ["stdout", "stderr", "log"].map(|it| scratch.path().join(it));
        File::create(&log)?;
        let started = Instant::now();
        let mut child = Command::new(&self.program)
            .args(&self.arguments)
            .current_dir(&self.folder)
            .env("CARGO_MANIFEST_DIR", std::path::absolute(&self.folder)?)
            .env("NEYUKI_MESSAGE_LOG", &log)
            .env("NEYUKI_SCRAMBLE", scrambled.unwrap_or_default())
            .env("NO_COLOR", "1")
            .stdin(Stdio::null())
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?)
            .spawn()?;
        let failure = match child.wait_timeout(TIME_LIMIT)? {
            Some(status) => self.expectation.judge(status, &fs::read(stdout)?, &fs::read(stderr)?),
            None => {
                child.kill()?;
                child.wait()?;
                Some(format!("no answer in {TIME_LIMIT:?}"))
            }
        };
        let log = fs::read_to_string(log)?.lines().map(Into::into).collect();
        Ok(Verdict { failure, log, time: started.elapsed() })
    }
}

impl Verdict {
    /// Whether `entry` was put into words.
    pub fn has_worded(&self, entry: &Entry) -> bool {
        self.log.contains(&format!("words\t{}", entry.name()))
    }

    /// What was logged of natives: a verb, the function, and a name in the catalogue.
    pub fn deeds(&self) -> impl Iterator<Item = [&str; 3]> {
        self.log.iter().filter_map(|line| line.split('\t').collect::<Vec<_>>().try_into().ok())
    }
}

impl Expectation {
    /// A script whose first line is `-- error: TEXT` must fail with TEXT.
    pub fn of_script(source: &[u8], stdout: Option<Vec<u8>>) -> Self {
        match String::from_utf8_lossy(source)
            .lines()
            .next()
            .and_then(|it| it.strip_prefix("-- error:"))
        {
            Some(text) => Self::Error(text.trim().into()),
            None => Self::Success(stdout),
        }
    }

    fn judge(&self, status: ExitStatus, stdout: &[u8], stderr: &[u8]) -> Option<String> {
        let stderr = String::from_utf8_lossy(stderr);
        let excerpt = || -> String {
            stderr.lines().take(SHOWN_LINES).flat_map(|line| ["\n    ", line]).collect()
        };
        match self {
            Self::Error(text) if status.code() == Some(1) && says(&stderr, text) => None,
            Self::Error(text) => Some(format!("expected {text:?}, got {status}{}", excerpt())),
            Self::Success(_) if !status.success() => Some(format!("{status}{}", excerpt())),
            Self::Success(Some(expected)) if expected != stdout => {
                Some(difference(expected, stdout))
            }
            Self::Success(_) => None,
        }
    }
}

/// A report may quote the script's first line, which does not count as saying what that expects.
fn says(stderr: &str, text: &str) -> bool {
    stderr.lines().any(|line| line.contains(text) && !line.contains("| -- error:"))
}

fn difference(expected: &[u8], actual: &[u8]) -> String {
    let same = expected.iter().zip(actual).take_while(|(left, right)| left == right).count();
    let is_break = |byte: &u8| *byte == b'\n';
    let index = expected[..same].iter().filter(|byte| is_break(byte)).count();
    let [expected, actual] = [expected, actual]
        .map(|text| text.split(is_break).nth(index).unwrap_or_default().escape_ascii());
    format!("line {} of the output is \"{actual}\", not \"{expected}\"", index + 1)
}
