//! Calls in both directions: of scripts by the host, and of the host by scripts.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;

use neyuki_messages::host;

use super::definitions::Documentation;
use super::handle::handle;
use super::multi::Place;
use super::{FromLuaMulti, IntoLuaMulti, Raw, Result, Signature};
use crate::dispatch::{Answer, Callback, HostCall};
use crate::heap::Root;
use crate::{Cx, Dialect, Error, Native, UserData, Vm, native};

handle! {
    /// A script's or a host's function.
    Function, Function, "function", Raw<'gc>, |value: Raw<'gc>| value.is_function().then_some(value)
}

impl Function {
    /// Calls the function and waits for it to return.
    #[inline]
    pub fn call<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<R> {
        self.0.vm()?.0.run(
            |cx| cx.call_with(|values| (self, arguments).push_raw(cx, values)).map(Ok),
            |cx, results| R::from_raw_list(results, cx, Place::Result),
        )?
    }

    /// Describes a host function and names its parameters, for [`Vm::definitions`].
    pub fn document(
        self,
        doc: &'static str,
        parameter_names: &'static [&'static str],
    ) -> Result<Self> {
        self.with(|cx, function| {
            if let Some(native) = function.as_native().filter(|it| it.callback().is_some()) {
                native.set_bound(
                    cx,
                    1,
                    UserData::new(cx, Documentation { doc, parameter_names }).into(),
                );
            }
            Ok(())
        })?;
        Ok(self)
    }
}

impl Vm {
    /// A function for scripts to call. It may use the VM freely, calls back into scripts included.
    ///
    /// An error that it returns is raised in the script. If it panics, the script stops, and the
    /// panic goes on from the host's call that ran the script. The VM stays usable.
    ///
    /// A closure that holds a clone of its own `Vm` keeps that alive for ever: use the argument.
    pub fn create_function<F, A, R>(&self, function: F) -> Result<Function>
    where
        F: Fn(&Vm, A) -> Result<R> + 'static,
        A: FromLuaMulti + 'static,
        R: IntoLuaMulti + 'static,
    {
        self.create_callback(Rc::new(Typed::new(function)))
    }

    /// As [`create_function`](Self::create_function), for a closure that changes what it has
    /// captured. A call that comes while it is running fails.
    pub fn create_function_mut<F, A, R>(&self, function: F) -> Result<Function>
    where
        F: FnMut(&Vm, A) -> Result<R> + 'static,
        A: FromLuaMulti + 'static,
        R: IntoLuaMulti + 'static,
    {
        self.create_function(exclusive(function))
    }

    pub(super) fn create_callback(&self, callback: Rc<dyn Callback>) -> Result<Function> {
        self.with(|cx| Ok(Function(Root::new(cx, cx.host_function(callback)))))
    }
}

impl<'gc> Cx<'gc> {
    pub(super) fn host_function(self, callback: Rc<dyn Callback>) -> Native<'gc> {
        let callback = UserData::new(self, callback).into();
        Native::new(self, &HOST_FUNCTION, "", Dialect::Neyuki).bind(self, &[callback])
    }
}

#[native(name = "host function", raises(host), intrinsic = Host)]
fn host_function<'gc>() -> native::Result<'gc, ()> {
    Err(host::gone("the function").into())
}

/// Makes an `FnMut` an `Fn` that refuses to be entered twice.
pub(super) fn exclusive<A, R>(
    function: impl FnMut(&Vm, A) -> Result<R>,
) -> impl Fn(&Vm, A) -> Result<R> {
    let function = RefCell::new(function);
    move |vm, arguments| match function.try_borrow_mut() {
        Ok(mut function) => function(vm, arguments),
        Err(_) => Err(Error::Misuse(host::borrowed("the function"))),
    }
}

/// A closure with the conversions of its arguments and results.
pub(super) struct Typed<F, A, R>(F, PhantomData<fn(A) -> R>);

impl<F: Fn(&Vm, A) -> Result<R>, A, R> Typed<F, A, R> {
    pub fn new(function: F) -> Self {
        Self(function, PhantomData)
    }
}

impl<F: Fn(&Vm, A) -> Result<R>, A: FromLuaMulti, R: IntoLuaMulti> Callback for Typed<F, A, R> {
    fn call(&self, call: &HostCall) -> Answer {
        let result = call.arguments().and_then(|arguments| self.0(call.vm(), arguments));
        call.answer(|cx| cx.conclude(result))
    }

    fn signature(&self) -> Signature {
        Signature::of::<A, R>()
    }
}

impl HostCall {
    #[inline(always)]
    pub(super) fn arguments<A: FromLuaMulti>(&self) -> Result<A> {
        self.read(|cx, arguments| A::from_raw_list(arguments, cx, Place::Argument(1)))
    }
}
