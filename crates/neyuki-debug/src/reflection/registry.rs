//! The registry.

use neyuki_vm::introspect::{Introspect, Query};
use neyuki_vm::{Cx, Value, native};

/// Returns the registry: an ordinary table with the loaded modules under `_LOADED`, and whatever
/// the host has stored by name.
///
/// ```nyk
/// assert(type(getreg()._LOADED) == "table")
/// ```
#[native(returns = "table")]
pub fn getreg<'gc>(cx: Cx<'gc>) -> Vec<Value<'gc>> {
    cx.inspect().find(Query::Registry)
}

/// Returns the registry, as `getreg` does.
///
/// ```nyk
/// assert(debug.getregistry() == getreg())
/// ```
#[native(returns = "table")]
pub fn getregistry<'gc>(cx: Cx<'gc>) -> Vec<Value<'gc>> {
    getreg(cx)
}
