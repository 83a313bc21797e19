//! The global functions.

use neyuki_vm::{Cx, Str, Value, native};

use crate::Module;

pub static MODULE: Module = Module {
    name: "",
    shared: &[&TYPE],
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
