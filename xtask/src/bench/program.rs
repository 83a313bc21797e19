//! The benchmark programs, and how far we have tuned on each.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use walkdir::WalkDir;

const FOLDER: &str = "benches/programs";

const TUNED: [&str; 16] = [
    "closures",
    "coroutines",
    "entities",
    "event_bus",
    "float_kernels",
    "hash_maps",
    "heap_churn",
    "int_arrays",
    "interpreter",
    "json_codec",
    "log_patterns",
    "raytrace",
    "recursion",
    "sorting",
    "string_build",
    "widgets",
];

/// Nobody profiles these, so they show whether gains carry over to other code.
const HELD_OUT: [&str; 4] = ["pathfinding", "serializer", "templates", "text_diff"];

/// A script that is valid in both dialects, with its output in a `.out` file beside it.
pub struct Program {
    pub name: String,
    pub path: PathBuf,
}

/// A set of programs that is reported on its own.
#[derive(Clone, Copy)]
pub enum Suite {
    /// Those that the runtime was built against.
    Tuned,
    /// All the others.
    Newer,
    /// The part of the newer ones that is never profiled.
    HeldOut,
}

impl Program {
    pub fn all() -> Result<Vec<Self>> {
        let mut programs = Vec::new();
        for entry in WalkDir::new(FOLDER).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "lua") {
                let name = path.file_stem().unwrap_or_default().display().to_string();
                programs.push(Self { name, path });
            }
        }
        Ok(programs)
    }

    pub fn expected_output(&self) -> Result<String> {
        Ok(fs::read_to_string(self.path.with_extension("out"))?)
    }

    pub fn is_in(&self, suite: Suite) -> bool {
        match suite {
            Suite::Tuned => TUNED.contains(&&*self.name),
            Suite::Newer => !self.is_in(Suite::Tuned),
            Suite::HeldOut => HELD_OUT.contains(&&*self.name),
        }
    }
}

impl Suite {
    pub fn adjective(self) -> &'static str {
        match self {
            Self::Tuned => "tuned",
            Self::Newer => "newer",
            Self::HeldOut => "held-out",
        }
    }
}
