//! Closures of the new code, tied to the variables of the running program.

use foldhash::HashMap;
use neyuki_messages::debug as errors;
use neyuki_vm::Value;
use neyuki_vm::introspect::{Inspector, Introspect, Scope};

use super::matching::children_called;
use super::{Result, out_of_memory};
use crate::arguments::Proto;

/// A variable, as a closure that has it and the upvalue's index.
type Variable<'gc> = (Value<'gc>, usize);

pub struct Models<'gc> {
    vm: Inspector<'gc>,
    /// The new chunk.
    main: Proto<'gc>,
    /// The variables of the top level, by name; `None` if several have the name.
    top_level: HashMap<&'gc str, Option<Variable<'gc>>>,
    /// The upvalues that the old closures did not have, each with its name and function.
    unbound: Vec<(Variable<'gc>, &'gc str, Proto<'gc>)>,
}

impl<'gc> Models<'gc> {
    /// Whatever one of `closures` captures is a variable of the top level, if it was written there.
    pub fn new(
        vm: Inspector<'gc>,
        main: Proto<'gc>,
        closures: &[(Value<'gc>, Proto<'gc>)],
    ) -> Self {
        let mut top_level = HashMap::default();
        let id = |(function, index)| vm.upvalue_id(function, index);
        for (function, _) in
            closures.iter().filter(|(_, proto)| enclosing(vm, *proto).next().is_none())
        {
            for (variable, name) in upvalues(vm, *function) {
                top_level
                    .entry(name)
                    .or_insert(Some(variable))
                    .take_if(|it| id(*it) != id(variable));
            }
        }
        Self { vm, main, top_level, unbound: Vec::new() }
    }

    /// A closure of `proto` that shares those upvalues of `old` which have the same names.
    pub fn make(&mut self, proto: Proto<'gc>, old: Option<Value<'gc>>) -> Result<Value<'gc>> {
        let (vm, model) = (self.vm, self.vm.instantiate(proto).map_err(out_of_memory)?);
        for (variable, name) in upvalues(vm, model) {
            let kept = old.and_then(|old| upvalues(vm, old).find(|(_, it)| *it == name));
            if kept.is_none_or(|(kept, _)| vm.join_upvalues(variable, kept).is_err()) {
                self.unbound.push((variable, name, proto));
            }
        }
        Ok(model)
    }

    /// Finds each upvalue that is new to its function among the variables of the top level.
    pub fn bind_variables(&mut self) -> Result<()> {
        while let Some((upvalue, name, user)) = self.unbound.pop() {
            let is_bound = match self.top_level.get(name).copied() {
                _ if !self.is_top_level(user, name)? => false,
                Some(Some(variable)) => self.vm.join_upvalues(upvalue, variable).is_ok(),
                // A new closure starts with the globals there.
                _ if name == "_ENV" => true,
                Some(None) => false,
                None => self.define_function(name, upvalue)?,
            };
            if !is_bound {
                let user = self.vm.proto_info(user).name.unwrap_or("anonymous");
                return Err(errors::unbound_after_reload(user, name));
            }
        }
        Ok(())
    }

    /// Whether each function around `user` captures `name` too.
    fn is_top_level(&self, user: Proto<'gc>, name: &str) -> Result<bool> {
        enclosing(self.vm, user).try_fold(true, |so_far, proto| {
            let closure = self.vm.instantiate(proto).map_err(out_of_memory)?;
            Ok(so_far && upvalues(self.vm, closure).any(|(_, it)| it == name))
        })
    }

    /// Makes `variable` hold the top level's function `name`, if there is just one.
    fn define_function(&mut self, name: &'gc str, variable: Variable<'gc>) -> Result<bool> {
        let [proto] = children_called(self.vm, self.main, Some(name))[..] else { return Ok(false) };
        let function = self.make(proto, None)?;
        self.top_level.insert(name, Some(variable));
        Ok(self.vm.set(Scope::Upvalues(variable.0), variable.1, function).is_ok())
    }
}

fn upvalues<'gc>(
    vm: Inspector<'gc>,
    function: Value<'gc>,
) -> impl Iterator<Item = (Variable<'gc>, &'gc str)> {
    (0..).map_while(move |index| {
        Some(((function, index), vm.get(Scope::Upvalues(function), index).ok()?.name()?))
    })
}

/// The functions that `proto` is written in, without the main chunk.
fn enclosing<'gc>(vm: Inspector<'gc>, proto: Proto<'gc>) -> impl Iterator<Item = Proto<'gc>> {
    let outer = std::iter::successors(vm.parent(proto), move |proto| vm.parent(*proto));
    outer.filter(move |proto| vm.parent(*proto).is_some())
}
