//! Lets a test suite see which messages its cases raise, and whether they check the text.
//!
//! `NEYUKI_MESSAGE_LOG` names a file that gets the name of each entry that is put into words, and
//! `NEYUKI_SCRAMBLE` names an entry whose words come out wrong.

use std::collections::BTreeSet;
use std::env;
use std::fs::File;
use std::io::Write;
use std::sync::{LazyLock, Mutex};

use crate::Entry;

static LOGGED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
static SCRAMBLED: LazyLock<String> =
    LazyLock::new(|| env::var("NEYUKI_SCRAMBLE").unwrap_or_default());

/// Logs `entry`, and gives the template to use for it in the place of `template`.
pub(crate) fn observe(entry: &'static Entry, template: &str) -> String {
    if LOGGED.lock().is_ok_and(|mut logged| logged.insert(entry.name()))
        && let Some(path) = env::var_os("NEYUKI_MESSAGE_LOG")
    {
        // A line that is lost shows up as an entry that was never raised.
        let line = format!("{}\n", entry.name());
        let _ = File::options()
            .append(true)
            .open(path)
            .and_then(|mut it| it.write_all(line.as_bytes()));
    }
    if *SCRAMBLED == entry.name() { scramble(template) } else { template.into() }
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
