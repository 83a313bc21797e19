//! Calls of a host's functions.
//!
//! Unlike a native, a host function holds no branded value, so the VM is idle while it runs. It may
//! call back in, which can collect and move the stack.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use super::stack::position;
use super::{Cx, Result};
use crate::host::Signature;
use crate::native::{self, Step};
use crate::{Native, Stop, Vm};

/// A host function with its types erased. A native holds it as its bound value 0.
pub(crate) trait Callback {
    fn call(&self, call: &HostCall) -> Answer;

    fn signature(&self) -> Signature;
}

/// A call in progress, whose frame is the running thread's innermost.
pub(crate) struct HostCall {
    vm: Vm,
    cx: Cx,
    is_answered: Cell<bool>,
}

/// How a call goes on. Nothing is collected between its making and its use.
pub(crate) struct Answer(Result<Step<'static>>);

impl HostCall {
    #[inline(always)]
    pub fn vm(&self) -> &Vm {
        &self.vm
    }

    /// Shows the arguments to `read`, and lets the VM go idle afterwards.
    #[inline(always)]
    pub fn read<R>(
        &self,
        read: impl for<'gc> FnOnce(crate::Cx<'gc>, &[crate::Value<'gc>]) -> R,
    ) -> R {
        let at = position(self.cx);
        self.cx.machine.is_idle.set(false);
        // SAFETY: the position is this call's frame, which stays put while the VM is busy.
        let result = read(self.cx, unsafe { at.base.values(at.base.until(at.top)) });
        self.cx.machine.is_idle.set(!self.is_answered.get());
        result
    }

    /// Ends the call. The VM is busy from here on.
    #[inline(always)]
    pub fn answer(
        &self,
        step: impl for<'gc> FnOnce(crate::Cx<'gc>) -> native::Result<'gc, Step<'gc>>,
    ) -> Answer {
        self.is_answered.set(true);
        self.cx.machine.is_idle.set(false);
        Answer(step(self.cx))
    }
}

impl<'gc> Native<'gc> {
    /// The host function that this stands for, if any.
    #[inline(always)]
    pub(crate) fn callback(self) -> Option<&'gc Rc<dyn Callback>> {
        self.bound(0).as_userdata()?.downcast()
    }
}

/// Runs the host function at the thread's position, which may move. A panic stops the script, and
/// goes on from the host's call, so that it unwinds through no frame of the VM's.
#[inline(never)]
pub(super) unsafe fn call_host(cx: Cx) -> Result<Step<'static>> {
    let native = position(cx).base.function().as_native().and_then(Native::callback);
    // The clone keeps the function alive, whatever happens to the frame meanwhile.
    let Some(callback) = native.cloned() else {
        return Err(neyuki_messages::host::gone("the function").into());
    };
    let call = HostCall { vm: cx.vm(), cx, is_answered: Cell::new(false) };
    let run = || cx.time(|| callback.call(&call).0);
    panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|payload| {
        cx.machine.is_idle.set(false);
        cx.machine.panic.set(Some(payload));
        Err(Stop::Interrupted.into())
    })
}
