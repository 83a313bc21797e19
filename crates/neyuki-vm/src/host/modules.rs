//! The host's own source of modules. A library's `require` asks it.

use super::{Function, Raw, Result};
use crate::{Cx, Vm};

impl Vm {
    /// Has `require` call `loader` with a module's name, after the libraries and before any file.
    /// It returns the function that runs the module, or nil to pass. It may be async.
    pub fn set_module_loader(&self, loader: Function) -> Result<()> {
        self.with(|cx| {
            loader.0.raw(cx)?;
            cx.host.module_loader.replace(Some(loader));
            Ok(())
        })
    }
}

impl<'gc> Cx<'gc> {
    /// What [`Vm::set_module_loader`] was given.
    pub fn module_loader(self) -> Option<Raw<'gc>> {
        self.host.module_loader.borrow().as_ref()?.0.get(self)
    }
}
