//! Functions and userdata that borrow from the host for a while.

use std::rc::Rc;

use super::function::{Typed, exclusive};
use super::{AnyUserData, FromLuaMulti, Function, IntoLuaMulti, Result, Signature, UserData};
use crate::Vm;
use crate::dispatch::{Answer, Callback, HostCall};
use crate::heap::{HostCell, Lender};

/// Lends scripts what the host has borrowed for `'env`. See [`Vm::scope`].
pub struct Scope<'scope, 'env> {
    vm: &'scope Vm,
    lender: &'scope Lender<'env>,
}

impl Vm {
    /// Runs `work`, which can give scripts functions and userdata that borrow from the caller.
    /// A script may keep those, but using them after the scope has ended raises an error.
    ///
    /// ```
    /// use neyuki_vm::prelude::*;
    ///
    /// let (vm, mut lines) = (Vm::new(), Vec::new());
    /// vm.scope(|scope| {
    ///     let log = scope.create_function_mut(|_, line: String| Ok(lines.push(line)))?;
    ///     vm.load("local log = ... log('ready')").call::<()>(log)
    /// })?;
    /// assert_eq!(lines, ["ready"]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// What is lent must outlive the scope:
    ///
    /// ```compile_fail,E0373
    /// # use neyuki_vm::prelude::*;
    /// Vm::new().scope(|scope| {
    ///     let short_lived = String::new();
    ///     scope.create_function(|_, ()| Ok(short_lived.len()))
    /// });
    /// ```
    pub fn scope<'env, R>(&self, work: impl FnOnce(&Scope<'_, 'env>) -> Result<R>) -> Result<R> {
        Lender::during(|lender| work(&Scope { vm: self, lender }))
    }
}

impl<'env> Scope<'_, 'env> {
    /// As [`Vm::create_function`], for a closure that borrows.
    pub fn create_function<F, A, R>(&self, function: F) -> Result<Function>
    where
        F: Fn(&Vm, A) -> Result<R> + 'env,
        A: FromLuaMulti + 'env,
        R: IntoLuaMulti + 'env,
    {
        self.vm.create_callback(self.lender.lend_callback(Box::new(Typed::new(function))))
    }

    /// As [`Vm::create_function_mut`], for a closure that borrows.
    pub fn create_function_mut<F, A, R>(&self, function: F) -> Result<Function>
    where
        F: FnMut(&Vm, A) -> Result<R> + 'env,
        A: FromLuaMulti + 'env,
        R: IntoLuaMulti + 'env,
    {
        self.create_function(exclusive(function))
    }

    /// Userdata for `value`, whose methods that take `&mut self` fail.
    pub fn create_userdata_ref<T: UserData>(&self, value: &'env T) -> Result<AnyUserData> {
        self.lend(self.lender.lend(value))
    }

    /// Userdata for `value`.
    pub fn create_userdata_ref_mut<T: UserData>(&self, value: &'env mut T) -> Result<AnyUserData> {
        self.lend(self.lender.lend_mut(value))
    }

    fn lend<T: UserData>(&self, cell: Rc<HostCell<T>>) -> Result<AnyUserData> {
        self.vm.with(|cx| super::FromLua::from_raw(cx.instantiate(cell)?, cx))
    }
}

impl Callback for HostCell<Box<dyn Callback>> {
    fn call(&self, call: &HostCall) -> Answer {
        self.with(|callback| callback.call(call)).unwrap_or_else(|_| {
            call.answer(|_| Err(neyuki_messages::host::gone("the function").into()))
        })
    }

    fn signature(&self) -> Signature {
        self.with(|callback| callback.signature()).unwrap_or_default()
    }
}
