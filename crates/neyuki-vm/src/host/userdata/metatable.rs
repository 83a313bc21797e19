//! The metatable that the values of one type share.

use std::any::TypeId;
use std::rc::Rc;

use foldhash::HashMap;
use neyuki_messages::{Dialect, host};

use super::registry::{Member, Role};
use super::{UserData, UserDataRegistry, short_type_name};
use crate::heap::{HostCell, Root};
use crate::host::{Raw, Result};
use crate::native::{Args, Builtin, NativeInfo, Step};
use crate::{Cx, Metamethod, Native, Table, native};

/// The types that a VM has seen.
pub(in crate::host) type Types = HashMap<TypeId, Rc<HostType>>;

pub(in crate::host) struct HostType {
    pub name: &'static str,
    pub members: Vec<Member>,
    pub metatable: Root,
    functions: Root,
}

impl<'gc> Cx<'gc> {
    pub(in crate::host) fn instantiate<T: UserData>(
        self,
        cell: Rc<HostCell<T>>,
    ) -> Result<Raw<'gc>> {
        let metatable = self.host_type::<T>()?.metatable.raw(self)?.as_table();
        let userdata = cell.into_userdata(self);
        userdata.set_metatable(self, metatable);
        Ok(userdata.into())
    }

    /// A copy of the table of the functions and methods of `T`.
    pub(super) fn functions_of<T: UserData>(self) -> Result<Table<'gc>> {
        let functions = self.host_type::<T>()?.functions.raw(self)?;
        Ok(crate::host::Table::check(functions)?.shallow_copy(self)?)
    }

    fn host_type<T: UserData>(self) -> Result<Rc<HostType>> {
        if let Some(known) = self.host.types.borrow().get(&TypeId::of::<T>()) {
            return Ok(known.clone());
        }
        let mut registry = UserDataRegistry::new();
        T::register(&mut registry);
        let built = Rc::new(self.build_type(short_type_name::<T>(), registry.members)?);
        self.host.types.borrow_mut().insert(TypeId::of::<T>(), built.clone());
        Ok(built)
    }

    fn build_type(self, name: &'static str, members: Vec<Member>) -> native::Result<'gc, HostType> {
        let table = || Table::dictionary(self, 0);
        let (metatable, functions, getters, setters) = (table()?, table()?, table()?, table()?);
        for member in &members {
            let home = match member.role {
                Role::Getter => getters,
                Role::Setter => setters,
                _ if member.is_metamethod() => metatable,
                _ => functions,
            };
            home.set(
                self,
                self.string(&member.name)?,
                self.host_function(member.callback.clone()),
            )?;
        }
        let type_name = self.string(name)?.into();
        let own = |metamethod| metatable.metamethod(self, metamethod);
        let dispatcher = |info: &'static NativeInfo, bound: [Raw<'gc>; 3]| -> Raw<'gc> {
            Native::new(self, info, Builtin::LIBRARY, Dialect::Neyuki).bind(self, &bound).into()
        };
        // Inline caches see through a table, but not through a function.
        let index = match getters.entries(self).next().is_none() && own(Metamethod::Index).is_nil()
        {
            true => functions.into(),
            false => dispatcher(&INDEX, [functions.into(), getters.into(), own(Metamethod::Index)]),
        };
        let assign = dispatcher(&ASSIGN, [type_name, setters.into(), own(Metamethod::NewIndex)]);
        for (metamethod, value) in [
            (Metamethod::Index, index),
            (Metamethod::NewIndex, assign),
            (Metamethod::Name, type_name),
            // One script must not change a type under the feet of another.
            (Metamethod::Metatable, type_name),
        ] {
            metatable.set(self, self.metamethod_name(metamethod), value)?;
        }
        let (metatable, functions) = (Root::new(self, metatable), Root::new(self, functions));
        Ok(HostType { name, members, metatable, functions })
    }
}

/// The value at `key` in the table that the native has as bound value `slot`.
#[inline]
fn member<'gc>(cx: Cx<'gc>, args: Args<'gc>, slot: usize, key: Raw<'gc>) -> Option<Raw<'gc>> {
    Some(args.callee().bound(slot).as_table()?.get(cx, key)).filter(|member| !member.is_nil())
}

/// Its bound values are the functions, the getters and the type's own `__index`.
#[native]
fn index<'gc>(cx: Cx<'gc>, args: Args<'gc>, object: Raw<'gc>, key: Raw<'gc>) -> Step<'gc> {
    if let Some(function) = member(cx, args, 0, key) {
        return Step::value(function);
    }
    match (member(cx, args, 1, key), args.callee().bound(2)) {
        (Some(getter), _) => cx.call(getter, &[object]),
        (None, own) if own.is_nil() => Step::value(own),
        (None, own) => cx.call(own, &[object, key]),
    }
}

/// Its bound values are the type's name, the setters and the type's own `__newindex`.
#[native]
fn assign<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    object: Raw<'gc>,
    key: Raw<'gc>,
    value: Raw<'gc>,
) -> native::Result<'gc, Step<'gc>> {
    let text = |value| cx.raw_tostring(Dialect::Neyuki, value).map(|text| text.to_text());
    match (member(cx, args, 1, key), args.callee().bound(2)) {
        (Some(setter), _) => Ok(cx.call(setter, &[object, value])),
        (None, own) if own.is_nil() => {
            Err(host::no_setter(text(key)?, text(args.callee().bound(0))?).into())
        }
        (None, own) => Ok(cx.call(own, &[object, key, value])),
    }
}
