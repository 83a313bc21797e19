//! Handles inside userdata, which the collector sees through.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::marker::PhantomData;

use crate::Vm;
use crate::heap::Root;
use crate::host::convert::{from_raw, into_raw};
use crate::host::{FromLua, IntoLua, Result};

/// A script value that userdata holds, such as a callback.
///
/// A plain handle there would be a root, so a callback that mentions its own userdata would keep
/// both alive until the VM is dropped. In a field marked `#[neyuki(trace)]`, this keeps its value
/// alive only as long as the userdata is. Anywhere else it is a root.
///
/// ```
/// use neyuki_vm::prelude::*;
///
/// #[derive(UserData)]
/// struct Button {
///     #[neyuki(get, set, trace)]
///     on_click: Option<Traced<Function>>,
/// }
///
/// let vm = Vm::new();
/// let button = vm.create_userdata(Button { on_click: None })?;
/// vm.load("local b = ... b.on_click = function() return b end").call::<()>(&button)?;
/// let on_click = button.borrow::<Button>()?.on_click.as_ref().unwrap().get()?;
/// assert_eq!(on_click.call::<AnyUserData>(())?, button);
/// # Ok::<(), Error>(())
/// ```
pub struct Traced<T>(Root, PhantomData<T>);

impl<T: FromLua> Traced<T> {
    /// Holds `value`.
    pub fn new(vm: &Vm, value: T) -> Result<Self>
    where
        T: IntoLua,
    {
        vm.convert(value)
    }

    /// The value.
    pub fn get(&self) -> Result<T> {
        self.0.vm()?.convert(self)
    }
}

impl<T> Clone for Traced<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

from_raw! {
    [T: FromLua] Traced<T>, T::annotation(), |value, cx| {
        T::from_raw(value, cx).map(|_| Self(Root::new(cx, value), PhantomData))
    };
}

into_raw! {
    [T: FromLua] Traced<T>, T::annotation(), |it, cx| it.0.raw(cx);
    [T: FromLua] &Traced<T>, T::annotation(), |it, cx| it.0.raw(cx);
}

/// Is shown the [`Traced`] values of userdata.
pub struct Visitor<'a>(pub(crate) &'a mut dyn FnMut(&Root));

/// A type that owns [`Traced`] values, which can be moved out only through `&mut self`. One that
/// leaves some other way may turn to nil when its userdata is collected.
pub trait Traceable {
    /// Shows each of them to `visitor`.
    fn visit(&self, visitor: &mut Visitor);
}

impl<T> Traceable for Traced<T> {
    fn visit(&self, visitor: &mut Visitor) {
        visitor.0(&self.0);
    }
}

macro_rules! containers {
    ($([$($generics:tt)*] $type:ty, $items:ident;)*) => {$(
        impl<T: Traceable, $($generics)*> Traceable for $type {
            fn visit(&self, visitor: &mut Visitor) {
                self.$items().for_each(|item| item.visit(visitor));
            }
        }
    )*};
}

containers! {
    [] Option<T>, iter;
    [] Vec<T>, iter;
    [] VecDeque<T>, iter;
    [K, S] HashMap<K, T, S>, values;
    [K] BTreeMap<K, T>, values;
}
