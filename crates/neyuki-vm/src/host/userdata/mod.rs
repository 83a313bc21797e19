//! Rust values in scripts.

mod metatable;
mod registry;
mod traced;

use std::rc::Rc;

pub(super) use metatable::{HostType, Types};
use neyuki_messages::host;
pub(super) use registry::Role;
pub use registry::{UserDataFields, UserDataMethods, UserDataRegistry};
pub use traced::{Traceable, Traced, Visitor};

use super::convert::{from_raw, into_raw};
use super::handle::handle;
use super::{FromLua, FromLuaMulti, Function, IntoLua, IntoLuaMulti, Raw, Result};
use super::{UserDataRef, UserDataRefMut};
use crate::heap::{HostCell, Root};
use crate::{Error, Vm};

/// A Rust type that scripts can hold, with fields and methods. Derive it, or implement it by hand.
///
/// ```
/// use neyuki_vm::prelude::*;
///
/// #[derive(UserData)]
/// struct Till {
///     #[neyuki(get)]
///     cents: i64,
/// }
///
/// #[userdata_impl]
/// impl Till {
///     /// Adds a sale.
///     fn ring(&mut self, cents: i64) {
///         self.cents += cents;
///     }
/// }
///
/// let vm = Vm::new();
/// vm.globals().set("till", Till { cents: 5 })?;
/// assert_eq!(vm.load("till:ring(250) return till.cents").eval::<i64>()?, 255);
/// # Ok::<(), Error>(())
/// ```
///
/// On a field, `#[neyuki(get)]` lets scripts read a clone, `set` lets them write, `name = "..."`
/// renames it, and `trace` marks one that holds [`Traced`] values.
///
/// `#[userdata_impl]` offers every function of one `impl` block but those marked `#[neyuki(skip)]`.
/// A parameter of type `&Vm` gets the VM, a function may return a `Result`, and
/// `#[neyuki(name = "...")]` renames one. A name such as `__add` makes a metamethod.
pub trait UserData: Sized + 'static {
    /// Declares the fields.
    fn add_fields<F: UserDataFields<Self>>(_fields: &mut F) {}

    /// Declares the methods and metamethods.
    fn add_methods<M: UserDataMethods<Self>>(_methods: &mut M) {}

    /// Declares everything, once per VM.
    fn register(registry: &mut UserDataRegistry<Self>) {
        Self::add_fields(registry);
        Self::add_methods(registry);
    }

    /// Shows `visitor` the [`Traced`] fields. This runs inside the collector, so it cannot use the
    /// VM, and a panic here aborts the process.
    fn visit_traced(&self, _visitor: &mut Visitor) {}
}

/// What `#[derive(UserData)]` finds if there is no `#[userdata_impl]`, whose inherent function of
/// the same name would take precedence.
#[doc(hidden)]
pub trait NoMethods: UserData {
    fn register_neyuki_methods(_registry: &mut UserDataRegistry<Self>) {}
}

impl<T: UserData> NoMethods for T {}

handle! {
    /// Userdata of any type.
    AnyUserData, UserData, "userdata", crate::UserData<'gc>, Raw::as_userdata
}

impl Vm {
    /// Moves `value` into the VM, which drops it once no script or handle has it.
    pub fn create_userdata<T: UserData>(&self, value: T) -> Result<AnyUserData> {
        self.convert(value)
    }

    /// A table of the functions of `T`, through which scripts reach those that take no `self`.
    pub fn create_proxy<T: UserData>(&self) -> Result<super::Table> {
        self.with(|cx| FromLua::from_raw(cx.functions_of::<T>()?.into(), cx))
    }
}

impl AnyUserData {
    /// Whether this holds a `T`.
    pub fn is<T: 'static>(&self) -> bool {
        self.cell::<T>().is_ok()
    }

    /// Borrows the `T`. A value that a [`Scope`](super::Scope) has lent needs
    /// [`borrow_scoped`](Self::borrow_scoped).
    pub fn borrow<T: 'static>(&self) -> Result<UserDataRef<T>> {
        self.cell()?.borrow(self.0.clone())
    }

    /// As [`borrow`](Self::borrow), for writing.
    pub fn borrow_mut<T: 'static>(&self) -> Result<UserDataRefMut<T>> {
        self.cell()?.borrow_mut(self.0.clone())
    }

    /// Borrows the `T` while `work` runs.
    pub fn borrow_scoped<T: 'static, R>(&self, work: impl FnOnce(&T) -> R) -> Result<R> {
        self.cell()?.with(work)
    }

    /// As [`borrow_scoped`](Self::borrow_scoped), for writing.
    pub fn borrow_mut_scoped<T: 'static, R>(&self, work: impl FnOnce(&mut T) -> R) -> Result<R> {
        self.cell()?.with_mut(work)
    }

    /// Moves the `T` out. Its methods fail from then on.
    pub fn take<T: 'static>(&self) -> Result<T> {
        self.cell()?.take()
    }

    /// `userdata[key]`.
    pub fn get<V: FromLua>(&self, key: impl IntoLua) -> Result<V> {
        self.0.index(key)
    }

    /// `userdata[key] = value`.
    pub fn set(&self, key: impl IntoLua, value: impl IntoLua) -> Result<()> {
        self.0.assign(key, value)
    }

    /// `userdata:name(arguments)`.
    pub fn call_method<R: FromLuaMulti>(
        &self,
        name: &str,
        arguments: impl IntoLuaMulti,
    ) -> Result<R> {
        self.get::<Function>(name)?.call((self, arguments))
    }

    /// The script value attached to this.
    pub fn user_value<V: FromLua>(&self) -> Result<V> {
        self.with(|cx, userdata| V::from_raw(userdata.user_value(), cx))
    }

    /// Attaches a script value.
    pub fn set_user_value(&self, value: impl IntoLua) -> Result<()> {
        self.with(|cx, userdata| value.into_raw(cx).map(|it| userdata.set_user_value(cx, it)))
    }

    fn cell<T: 'static>(&self) -> Result<Rc<HostCell<T>>> {
        self.with(|_, userdata| cell_of(userdata.into()))
    }
}

#[inline]
fn cell_of<T: 'static>(value: Raw) -> Result<Rc<HostCell<T>>> {
    let cell = value.as_userdata().and_then(HostCell::of_userdata);
    cell.ok_or_else(|| {
        Error::Conversion(host::wrong_type(short_type_name::<T>(), value.type_name()))
    })
}

/// The name of `T` without its path or its parameters.
pub(crate) fn short_type_name<T>() -> &'static str {
    let path = std::any::type_name::<T>().split('<').next().unwrap_or_default();
    path.rsplit("::").next().unwrap_or_default()
}

from_raw! {
    [T: UserData] UserDataRef<T>, short_type_name::<T>().into(), |value, cx| {
        cell_of(value)?.borrow(Root::new(cx, value))
    };
    [T: UserData] UserDataRefMut<T>, short_type_name::<T>().into(), |value, cx| {
        cell_of(value)?.borrow_mut(Root::new(cx, value))
    };
}

into_raw! {
    [T: UserData] T, short_type_name::<T>().into(), |it, cx| {
        cx.instantiate(HostCell::new(it, T::visit_traced))
    };
}
