//! How a type declares its fields and methods.

use std::marker::PhantomData;
use std::rc::Rc;

use neyuki_messages::host;

use super::cell_of;
use crate::dispatch::Callback;
use crate::heap::HostCell;
use crate::host::definitions::Documentation;
use crate::host::function::Typed;
use crate::host::multi::Place;
use crate::host::{FromLua, FromLuaMulti, IntoLua, IntoLuaMulti, Raw, Result};
#[cfg(feature = "async")]
use crate::host::{UserData, UserDataRef, UserDataRefMut, future::Awaiting};
use crate::{Cx, Error, Metamethod, Vm};

/// Collects the members of `T`, through [`UserDataFields`] and [`UserDataMethods`].
pub struct UserDataRegistry<T> {
    pub(super) members: Vec<Member>,
    owner: PhantomData<fn(T)>,
}

pub(in crate::host) struct Member {
    pub name: String,
    pub role: Role,
    pub callback: Rc<dyn Callback>,
    pub documentation: Documentation,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::host) enum Role {
    Getter,
    Setter,
    Method,
    Function,
}

impl Member {
    pub fn is_metamethod(&self) -> bool {
        matches!(self.role, Role::Method | Role::Function) && self.name.starts_with("__")
    }
}

impl<T> UserDataRegistry<T> {
    pub(super) fn new() -> Self {
        Self { members: Vec::new(), owner: PhantomData }
    }

    /// Describes the member that was added last, for [`Vm::definitions`].
    pub fn document(&mut self, doc: &'static str, parameter_names: &'static [&'static str]) {
        if let Some(member) = self.members.last_mut() {
            member.documentation = Documentation { doc, parameter_names };
        }
    }

    fn add(&mut self, name: String, role: Role, callback: Rc<dyn Callback>) {
        self.members.push(Member { name, role, callback, documentation: Documentation::default() });
    }

    fn add_reader<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        &mut self,
        name: String,
        role: Role,
        read: impl Fn(&Vm, &T, A) -> Result<R> + 'static,
    ) where
        T: 'static,
    {
        let call =
            move |vm: &Vm, WithSelf(Shared(cell), rest)| cell.with(|this| read(vm, this, rest))?;
        self.add(name, role, Rc::new(Typed::new(call)));
    }

    fn add_writer<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        &mut self,
        name: String,
        role: Role,
        write: impl Fn(&Vm, &mut T, A) -> Result<R> + 'static,
    ) where
        T: 'static,
    {
        let call = move |vm: &Vm, WithSelf(Shared(cell), rest)| {
            cell.with_mut(|this| write(vm, this, rest))?
        };
        self.add(name, role, Rc::new(Typed::new(call)));
    }

    /// `This` is how the method borrows its object.
    #[cfg(feature = "async")]
    fn add_waiter<This, A, R, Wait>(
        &mut self,
        name: String,
        method: impl Fn(Vm, This, A) -> Wait + 'static,
    ) where
        This: FromLua + 'static,
        A: FromLuaMulti + 'static,
        R: IntoLuaMulti + 'static,
        Wait: Future<Output = Result<R>> + 'static,
    {
        let call = Awaiting::new(move |vm, WithSelf(this, rest)| method(vm, this, rest));
        self.add(name, Role::Method, Rc::new(call));
    }
}

/// Declares the fields of `T`.
pub trait UserDataFields<T: 'static> {
    #[doc(hidden)]
    fn field_registry(&mut self) -> &mut UserDataRegistry<T>;

    /// Lets scripts read the field `name`.
    fn add_field_method_get<R: IntoLua + 'static>(
        &mut self,
        name: impl Into<String>,
        get: impl Fn(&Vm, &T) -> Result<R> + 'static,
    ) {
        self.field_registry()
            .add_reader(name.into(), Role::Getter, move |vm, this, ()| get(vm, this));
    }

    /// Lets scripts assign to the field `name`.
    fn add_field_method_set<A: FromLua + 'static>(
        &mut self,
        name: impl Into<String>,
        set: impl Fn(&Vm, &mut T, A) -> Result<()> + 'static,
    ) {
        self.field_registry().add_writer(name.into(), Role::Setter, set);
    }
}

/// Declares the methods of `T`. One whose name starts with `__` is a metamethod.
pub trait UserDataMethods<T: 'static> {
    #[doc(hidden)]
    fn method_registry(&mut self) -> &mut UserDataRegistry<T>;

    /// Adds a method that reads its object.
    fn add_method<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        &mut self,
        name: impl Into<String>,
        method: impl Fn(&Vm, &T, A) -> Result<R> + 'static,
    ) {
        self.method_registry().add_reader(name.into(), Role::Method, method);
    }

    /// Adds a method that changes its object. Nothing else can borrow that while it runs.
    fn add_method_mut<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        &mut self,
        name: impl Into<String>,
        method: impl Fn(&Vm, &mut T, A) -> Result<R> + 'static,
    ) {
        self.method_registry().add_writer(name.into(), Role::Method, method);
    }

    /// Adds a function that takes all its arguments itself, such as a constructor, or an operator
    /// whose object may be on the right.
    fn add_function<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        &mut self,
        name: impl Into<String>,
        function: impl Fn(&Vm, A) -> Result<R> + 'static,
    ) {
        self.method_registry().add(name.into(), Role::Function, Rc::new(Typed::new(function)));
    }

    /// As [`add_method`](Self::add_method), for a method that [waits](Vm::create_async_function).
    #[cfg(feature = "async")]
    fn add_async_method<A, R, Wait>(
        &mut self,
        name: impl Into<String>,
        method: impl Fn(Vm, UserDataRef<T>, A) -> Wait + 'static,
    ) where
        T: UserData,
        A: FromLuaMulti + 'static,
        R: IntoLuaMulti + 'static,
        Wait: Future<Output = Result<R>> + 'static,
    {
        self.method_registry().add_waiter(name.into(), method);
    }

    /// As [`add_method_mut`](Self::add_method_mut). The object stays borrowed while it waits.
    #[cfg(feature = "async")]
    fn add_async_method_mut<A, R, Wait>(
        &mut self,
        name: impl Into<String>,
        method: impl Fn(Vm, UserDataRefMut<T>, A) -> Wait + 'static,
    ) where
        T: UserData,
        A: FromLuaMulti + 'static,
        R: IntoLuaMulti + 'static,
        Wait: Future<Output = Result<R>> + 'static,
    {
        self.method_registry().add_waiter(name.into(), method);
    }

    /// As [`add_function`](Self::add_function), for a function that waits.
    #[cfg(feature = "async")]
    fn add_async_function<A, R, Wait>(
        &mut self,
        name: impl Into<String>,
        function: impl Fn(Vm, A) -> Wait + 'static,
    ) where
        A: FromLuaMulti + 'static,
        R: IntoLuaMulti + 'static,
        Wait: Future<Output = Result<R>> + 'static,
    {
        self.method_registry().add(name.into(), Role::Function, Rc::new(Awaiting::new(function)));
    }

    /// As [`add_method`](Self::add_method), for a [`MetaMethod`](crate::host::MetaMethod).
    fn add_meta_method<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        &mut self,
        name: Metamethod,
        method: impl Fn(&Vm, &T, A) -> Result<R> + 'static,
    ) {
        self.add_method(name.name(), method);
    }

    /// As [`add_method_mut`](Self::add_method_mut), for a metamethod.
    fn add_meta_method_mut<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        &mut self,
        name: Metamethod,
        method: impl Fn(&Vm, &mut T, A) -> Result<R> + 'static,
    ) {
        self.add_method_mut(name.name(), method);
    }

    /// As [`add_function`](Self::add_function), for a metamethod.
    fn add_meta_function<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        &mut self,
        name: Metamethod,
        function: impl Fn(&Vm, A) -> Result<R> + 'static,
    ) {
        self.add_function(name.name(), function);
    }
}

impl<T: 'static> UserDataFields<T> for UserDataRegistry<T> {
    fn field_registry(&mut self) -> &mut Self {
        self
    }
}

impl<T: 'static> UserDataMethods<T> for UserDataRegistry<T> {
    fn method_registry(&mut self) -> &mut Self {
        self
    }
}

/// A method's object, which does not count as an argument, and its arguments.
struct WithSelf<This, A>(This, A);

impl<This: FromLua, A: FromLuaMulti> FromLuaMulti for WithSelf<This, A> {
    #[inline]
    fn from_raw_list<'gc>(values: &[Raw<'gc>], cx: Cx<'gc>, place: Place) -> Result<Self> {
        let (this, rest) = values.split_first().unwrap_or((&Raw::NIL, &[]));
        let this = This::from_raw(*this, cx).map_err(|error| match error {
            Error::Conversion(problem) => Error::Conversion(host::bad_receiver(problem)),
            other => other,
        })?;
        Ok(Self(this, A::from_raw_list(rest, cx, place)?))
    }

    fn annotate(annotations: &mut Vec<String>) {
        A::annotate(annotations);
    }
}

/// An object that is not borrowed yet. The call's frame keeps its userdata alive.
struct Shared<T>(Rc<HostCell<T>>);

crate::host::convert::from_raw! {
    [T: 'static] Shared<T>, String::new(), |value, _| cell_of(value).map(Self);
}
