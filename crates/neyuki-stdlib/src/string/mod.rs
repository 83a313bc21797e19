//! The `string` library.

use neyuki_vm::{Str, Table, native};

use crate::Module;

pub static MODULE: Module = Module {
    name: "string",
    shared: &[&LEN],
    neyuki: &[],
    lua: &[],
    complete: |cx, dialect, string| {
        let metatable = Table::new(cx);
        metatable.set_field(cx, "__index", string)?;
        cx.set_metatable(dialect, cx.empty_string().into(), Some(metatable))
    },
};

/// Returns the number of bytes in `s`.
///
/// ```nyk
/// assert(string.len("né") == 3)
/// ```
#[native(returns = "int")]
fn len<'gc>(s: Str<'gc>) -> usize {
    s.len()
}
