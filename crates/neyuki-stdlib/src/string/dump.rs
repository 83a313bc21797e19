use neyuki_messages::string as errors;
use neyuki_vm::native::{Function, Result};
use neyuki_vm::{Cx, Str, Value, native};

/// Returns the bytecode of `f`, which `load` turns into a copy of it with fresh upvalues. `strip`
/// leaves out names and lines.
///
/// ```nyk
/// local double = load(string.dump(function(n) return n * 2 end))
/// assert(double(21) == 42)
/// ```
#[native(returns = "string")]
pub(super) fn dump<'gc>(
    cx: Cx<'gc>,
    f: Function<'gc>,
    strip: Option<Value<'gc>>,
) -> Result<'gc, Str<'gc>> {
    let proto = f.0.as_closure().map(|closure| closure.proto());
    let proto = proto.filter(|proto| !proto.chunk().is_sealed).ok_or_else(errors::cannot_dump)?;
    let program = proto.chunk().program.with_main(proto.function())?;
    cx.string(program.to_bytes(strip.is_some_and(Value::is_truthy)))
}
