//! Gives closures other code.
//!
//! A closure's upvalues lie in its own object, which cannot grow. If the new ones fit, they and the
//! new prototype overwrite the old. If not, the closure becomes a *forwarder*: a sealed function
//! that tail-calls its model, and that introspection sees through.

use foldhash::HashSet;
use neyuki_gc::raw::Reach;

use super::{Inspector, Refusal, Result};
use crate::{Chunk, Closure, Cx, Dialect, Proto, Value};

const FORWARDER: &[u8] = b"return function(...) return ('model')(...) end";

impl<'gc> Inspector<'gc> {
    pub(super) fn replace(self, changes: &[(Value<'gc>, Value<'gc>)]) -> Result<()> {
        let cx = self.0;
        // Whatever can fail comes before the first change.
        let (mut successors, mut retired) = (Vec::new(), Vec::new());
        for &(function, model) in changes {
            let (old, model) = (self.open(function)?, self.open(model)?);
            let closure = function.as_closure().ok_or(Refusal::Native)?;
            let copy = model.duplicate(cx).or(Err(Refusal::OutOfMemory))?;
            let fits = copy.upvalue_count() <= closure.upvalue_count();
            successors.push((closure, if fits { copy } else { forwarder(cx, copy)? }));
            retired.push(old.proto());
        }
        Closure::overwrite_all(cx, &successors).or(Err(Refusal::OutOfMemory))?;
        retired.into_iter().for_each(|old| old.forget_specialisation(cx, "a constant was changed"));
        Ok(())
    }

    /// The reachable objects that are `is_wanted`, without the models that forwarders stand for.
    pub(super) fn objects(self, is_wanted: impl Fn(Value<'gc>) -> bool) -> Vec<Value<'gc>> {
        let mut found = self.0.reachable(Reach::Strong, is_wanted);
        let model = |value: &Value<'gc>| Some(Value::from(value.as_closure()?.model()?).to_bits());
        let models: HashSet<_> = found.iter().filter_map(model).collect();
        found.retain(|value| !models.contains(&value.to_bits()));
        found
    }
}

impl Closure<'_> {
    /// The closure that this one forwards its calls to.
    pub(crate) fn model(self) -> Option<Self> {
        let proto = Some(self.proto()).filter(|proto| proto.0.is_forwarder.get())?;
        proto.constant(proto.function().listed_constants[0]).as_closure()
    }
}

fn forwarder<'gc>(cx: Cx<'gc>, model: Closure<'gc>) -> Result<Closure<'gc>> {
    let program = neyuki_compiler::compile(FORWARDER, "=reloaded", Dialect::Lua);
    let chunk = Chunk { program: program.expect("the text is valid"), is_sealed: true };
    let proto = Proto::load(cx, chunk).or(Err(Refusal::OutOfMemory))?.children()[0];
    proto.set_constant(cx, proto.function().listed_constants[0], model.into());
    proto.0.is_forwarder.set(true);
    Closure::new(cx, proto).or(Err(Refusal::OutOfMemory))
}
