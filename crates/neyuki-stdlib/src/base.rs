//! The global functions.

use neyuki_vm::native::{Rest, Result};
use neyuki_vm::{Cx, Str, Value, native};

use crate::Module;

pub static MODULE: Module = Module {
    name: "",
    shared: &[&PRINT, &TYPE],
    neyuki: &[],
    lua: &[],
    complete: |cx, _, globals| globals.set(cx, cx.name("_G"), globals),
};

/// Returns the name of the type of `v`.
///
/// ```nyk
/// assert(type(1.5) == "number")
/// ```
#[native(returns = "string", intrinsic = Type)]
fn r#type<'gc>(cx: Cx<'gc>, v: Value<'gc>) -> Str<'gc> {
    cx.type_string(v.type_of())
}

/// Writes its arguments to the standard output.
#[native]
fn print<'gc>(cx: Cx<'gc>, values: Rest<'gc>) -> Result<'gc, ()> {
    let mut line = Vec::new();
    for (index, value) in values.iter().enumerate() {
        line.extend((index > 0).then_some(b'\t'));
        cx.write_value(values.args.dialect(), &mut line, *value)?;
    }
    line.push(b'\n');
    crate::streams::write_stdout(cx, &line)
}
