//! Which new function takes the place of which old one: that of the same name, at the same place
//! among those of that name, within the match of its parent.

use foldhash::{HashMap, HashSet};
use neyuki_messages::debug as errors;
use neyuki_vm::introspect::{Inspector, Introspect, ProtoId};

use super::Result;
use crate::arguments::Proto;

pub struct Matches<'gc> {
    vm: Inspector<'gc>,
    /// The new chunk.
    main: Proto<'gc>,
    /// The new function, if any, for each old one whose parent has been looked at.
    known: HashMap<ProtoId, Option<Proto<'gc>>>,
    /// The names that the top level has had, in any version that is still in use.
    old_names: HashSet<Option<&'gc str>>,
}

impl<'gc> Matches<'gc> {
    pub fn new(vm: Inspector<'gc>, main: Proto<'gc>) -> Self {
        Self { vm, main, known: HashMap::default(), old_names: HashSet::default() }
    }

    pub fn counterpart(&mut self, old: Proto<'gc>) -> Result<Option<Proto<'gc>>> {
        let (vm, info) = (self.vm, self.vm.proto_info(old));
        let Some(parent) = vm.parent(old) else {
            self.old_names.extend(vm.children(old).map(|child| vm.proto_info(child).name));
            return Ok(Some(self.main));
        };
        if let Some(known) = self.known.get(&info.id) {
            return Ok(*known);
        }
        let new = self.counterpart(parent)?.map(|parent| children_called(vm, parent, info.name));
        let (old, new) = (children_called(vm, parent, info.name), new.unwrap_or_default());
        if !new.is_empty() && new.len() != old.len() {
            return Err(errors::ambiguous_reload(
                info.name.unwrap_or("anonymous"),
                info.first_line,
            ));
        }
        let ids = old.into_iter().map(|proto| vm.proto_info(proto).id);
        self.known.extend(ids.enumerate().map(|(index, id)| (id, new.get(index).copied())));
        Ok(self.known[&info.id])
    }

    /// The functions of the new top level whose names are new.
    pub fn added(&self) -> impl Iterator<Item = Proto<'gc>> {
        self.vm
            .children(self.main)
            .filter(|it| !self.old_names.contains(&self.vm.proto_info(*it).name))
    }
}

pub fn children_called<'gc>(
    vm: Inspector<'gc>,
    parent: Proto<'gc>,
    name: Option<&str>,
) -> Vec<Proto<'gc>> {
    vm.children(parent).filter(|child| vm.proto_info(*child).name == name).collect()
}
