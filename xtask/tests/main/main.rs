//! Tests of the project as a whole.

mod layers;
mod links;
mod reference;

use std::path::{Path, PathBuf};

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}
