//! `@neyuki/fs`: files and folders. Relative paths start at the working directory.

mod contents;
mod entries;
mod handle;
mod paths;
pub(crate) mod replace;

use std::path::Path;

pub use entries::remove_entry;
use neyuki_messages::system;
use neyuki_vm::Str;
use neyuki_vm::native::Result;

use self::contents::*;
use self::entries::*;
use self::paths::*;
use crate::Module;
use crate::system::{Attempt, to_path};

#[rustfmt::skip]
pub static MODULE: Module = Module {
    name: "fs",
    shared: &[
        &READ, &WRITE, &APPEND, &LINES, &COPY, &handle::OPEN,
        &EXISTS, &IS_FILE, &IS_DIR, &INFO, &RENAME, &REMOVE, &MKDIR, &TEMPDIR, &LIST, &WALK,
        &JOIN, &BASENAME, &DIRNAME, &EXTENSION, &ABSOLUTE, &CWD,
    ],
    neyuki: &[],
    lua: &[],
    complete: |_, _, _| Ok(()),
};

/// Does `work` on `path`, and raises a refusal as ``cannot VERB `PATH`: REASON``.
fn attempt<'gc, T>(
    verb: &str,
    path: Str<'gc>,
    work: impl FnOnce(&Path) -> Attempt<'gc, T>,
) -> Result<'gc, T> {
    let word = |reason| system::cannot(verb, path.to_text(), reason);
    work(&to_path(path)).map_err(|failure| failure.into_fault(word))
}

/// As [`attempt`], with a source and a target.
fn attempt_move<'gc, T>(
    verb: &str,
    [from, to]: [Str<'gc>; 2],
    work: impl FnOnce(&Path, &Path) -> std::io::Result<T>,
) -> Result<'gc, T> {
    work(&to_path(from), &to_path(to)).map_err(|error| {
        system::cannot_move(verb, from.to_text(), to.to_text(), crate::system::reason(&error))
            .into()
    })
}
