//! What the host tells the checker about the world outside the chunk.

use foldhash::{HashMap, HashSet};

/// The globals that exist before a chunk runs, and the signatures of native functions.
///
/// Neyuki's standard globals are known without being listed here.
///
/// ```
/// use neyuki_check::{Arity, Globals};
///
/// let mut globals: Globals = ["player", "spawn"].into_iter().collect();
/// globals.set_arity("spawn", Arity { required: 1, limit: Some(2) });
/// globals.set_arity("string.rep", Arity { required: 2, limit: Some(3) });
/// ```
#[derive(Clone, Debug, Default)]
pub struct Globals {
    pub(crate) names: HashSet<String>,
    pub(crate) arities: HashMap<String, Arity>,
}

impl Globals {
    /// Records how many arguments the function at `path`, `name` or `library.name`, takes.
    pub fn set_arity(&mut self, path: impl Into<String>, arity: Arity) {
        self.arities.insert(path.into(), arity);
    }
}

impl<S: Into<String>> FromIterator<S> for Globals {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// How many arguments a function takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arity {
    /// The fewest.
    pub required: usize,
    /// The most, unless it is variadic.
    pub limit: Option<usize>,
}
