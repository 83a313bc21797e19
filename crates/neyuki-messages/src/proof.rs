//! Lets a test suite see which messages its cases raise, and whether they check the text. Without
//! the `proof` feature, all of this does nothing.
//!
//! `NEYUKI_SCRAMBLE` names an entry whose words come out wrong. `NEYUKI_MESSAGE_LOG` names a file
//! that gets each of these lines once, with tabs between the words:
//!
//! | Line | When |
//! | --- | --- |
//! | `words ENTRY` | The entry is put into words. |
//! | `declares FUNCTION NAME` | A native is made that declares this entry or section. |
//! | `raises FUNCTION ENTRY` | A native raises an entry that it may raise. |
//! | `strays FUNCTION ENTRY` | A native raises any other. |

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::env;
use std::fs::File;
use std::io::Write;
use std::sync::{LazyLock, Mutex};

use crate::Entry;

const IS_ON: bool = cfg!(feature = "proof");
/// Any native checks its arguments, allocates, indexes and computes, so none declares these.
const COMMON_SECTIONS: [&str; 2] = ["runtime", "number"];

/// Logs that `function` exists, and what it declares.
#[inline]
pub fn note_declarations(function: impl Fn() -> String, declared: &[&str]) {
    declared.iter().for_each(|name| log(|| format!("declares\t{}\t{name}\n", function())));
}

/// Logs that `function` raises `entry`.
#[inline]
pub fn note_raise(function: impl FnOnce() -> String, declared: &[&str], entry: &Entry) {
    log(|| {
        let is_allowed = declared.iter().chain(&COMMON_SECTIONS).any(|it| entry.is_named_by(it));
        let verb = if is_allowed { "raises" } else { "strays" };
        format!("{verb}\t{}\t{}\n", function(), entry.name())
    });
}

/// Logs `entry`, and gives the template to use for it in the place of `template`.
#[inline]
pub(crate) fn observe(entry: &Entry, template: &'static str) -> Cow<'static, str> {
    static SCRAMBLED: LazyLock<String> =
        LazyLock::new(|| env::var("NEYUKI_SCRAMBLE").unwrap_or_default());
    log(|| format!("words\t{}\n", entry.name()));
    if IS_ON && *SCRAMBLED == entry.name() { scramble(template).into() } else { template.into() }
}

#[inline]
fn log(line: impl FnOnce() -> String) {
    static LOGGED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    static LOG: LazyLock<Option<File>> = LazyLock::new(|| {
        File::options().append(true).open(env::var_os("NEYUKI_MESSAGE_LOG")?).ok()
    });
    if IS_ON && let Some(mut file) = LOG.as_ref() {
        let line = line();
        if LOGGED.lock().is_ok_and(|mut logged| logged.insert(line.clone())) {
            // A line that is lost shows up as an entry that was never raised.
            let _ = file.write_all(line.as_bytes());
        }
    }
}

/// Blots out all but the fields, so that a case which checks only their values proves nothing.
fn scramble(template: &str) -> String {
    let mut is_in_field = false;
    let blot = |character| {
        let is_kept = is_in_field || character == '{';
        is_in_field = is_kept && character != '}';
        if is_kept { character } else { '#' }
    };
    template.chars().map(blot).collect()
}
