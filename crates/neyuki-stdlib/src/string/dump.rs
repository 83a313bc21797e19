use neyuki_messages::string as errors;
use neyuki_vm::native::{Function, Result};
use neyuki_vm::{Closure, Cx, Str, Value, native};

/// Returns the bytecode of `f`, which `load` turns into a copy of it with fresh upvalues. `strip`
/// leaves out names and lines. The copy has the constants that `setconstant` has given `f`, which
/// must be nil, booleans, numbers or strings.
///
/// ```nyk
/// local double = load(string.dump(function(n) return n * 2 end))
/// assert(double(21) == 42)
/// ```
#[native(returns = "string", raises(string::cannot_dump))]
pub(super) fn dump<'gc>(
    cx: Cx<'gc>,
    f: Function<'gc>,
    strip: Option<Value<'gc>>,
) -> Result<'gc, Str<'gc>> {
    let program = f.0.as_closure().and_then(Closure::program).ok_or_else(errors::cannot_dump)?;
    cx.string(program.to_bytes(strip.is_some_and(Value::is_truthy)))
}
