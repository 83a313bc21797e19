use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use neyuki_syntax::Chunk;
use neyuki_vm::Cx;

/// What the host tells the [`full`](crate::full) library.
#[derive(Clone, Default)]
pub struct Options {
    /// The script's arguments, without its own name.
    pub args: Vec<OsString>,
    /// The entry script's folder, where Neyuki's `require` looks first.
    pub script_folder: Option<PathBuf>,
    /// Whether `LUA_PATH` and its kin are ignored, as with `lua -E`.
    pub ignores_environment: bool,
    /// Whether the host never changes its environment variables, so each need be read only once.
    pub has_fixed_environment: bool,
    /// Whether Lua's `warn` starts switched on, as with `lua -W`.
    pub shows_warnings: bool,
    /// The canonical paths of the files that are sealed against the debug functions when loaded.
    pub sealed_files: Vec<PathBuf>,
    /// Judges each `.nyk` file that `require` finds, before any of it runs.
    pub checker: Option<Checker>,
}

/// Takes a parsed file and its path. An error is the text that `require` raises.
pub type Checker = Rc<dyn Fn(Cx<'_>, &Chunk<'_>, &str) -> Result<(), String>>;

#[derive(Default)]
struct Adopted(OnceCell<Rc<Options>>);

impl Options {
    /// The options of this VM, or `None` if it has only the [`pure`](crate::pure) library.
    #[inline]
    pub fn of(cx: Cx<'_>) -> Option<&Self> {
        cx.data::<Adopted>().0.get().map(Rc::as_ref)
    }

    /// Whether the file at `path` is one of the [`sealed_files`](Self::sealed_files).
    pub fn seals(&self, path: &Path) -> bool {
        !self.sealed_files.is_empty()
            && path.canonicalize().is_ok_and(|path| self.sealed_files.contains(&path))
    }

    pub(crate) fn adopt(self: &Rc<Self>, cx: Cx) {
        cx.data::<Adopted>().0.get_or_init(|| self.clone());
    }
}
