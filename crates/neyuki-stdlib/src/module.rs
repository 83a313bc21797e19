use neyuki_vm::native::{NativeInfo, Result};
use neyuki_vm::{Cx, Dialect, Native, Table};

/// The declaration of one library table.
pub struct Module {
    /// The table's name, or the empty string for the globals.
    pub name: &'static str,
    /// The functions of both dialects.
    pub shared: &'static [&'static NativeInfo],
    /// The functions that only Neyuki has, or has its own variant of.
    pub neyuki: &'static [&'static NativeInfo],
    /// The functions that only Lua has, or has its own variant of.
    pub lua: &'static [&'static NativeInfo],
    /// Adds whatever else belongs to the table, which has its functions and is not yet frozen.
    pub complete: for<'gc> fn(Cx<'gc>, Dialect, Table<'gc>) -> Result<'gc, ()>,
}

impl Module {
    /// The functions that `dialect` has.
    pub fn functions(&self, dialect: Dialect) -> impl Iterator<Item = &'static NativeInfo> {
        self.shared.iter().chain(if dialect.is_lua() { self.lua } else { self.neyuki }).copied()
    }

    pub(crate) fn install<'gc>(
        &self,
        cx: Cx<'gc>,
        dialect: Dialect,
        globals: Table<'gc>,
    ) -> Result<'gc, ()> {
        let is_global = self.name.is_empty();
        let table = if is_global {
            globals
        } else {
            Table::dictionary(cx, self.functions(dialect).count())?
        };
        for info in self.functions(dialect) {
            table.set(cx, cx.name(info.name), Native::new(cx, info, self.name, dialect))?;
        }
        (self.complete)(cx, dialect, table)?;
        if !is_global {
            globals.set(cx, cx.name(self.name), table)?;
            if !dialect.is_lua() {
                table.freeze();
            }
        }
        Ok(())
    }
}
