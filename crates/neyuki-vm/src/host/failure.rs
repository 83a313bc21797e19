//! Errors that cross between a host and its scripts, and back.
//!
//! An [`Error`] is `Send`, so it cannot hold a script value, and scripts expect errors to be
//! strings, which cannot hold a Rust error. So the VM remembers the other half of each.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use neyuki_messages::runtime;

use super::{IntoLuaMulti, Raw, Result, Value};
use crate::heap::Root;
use crate::native::{self, Fault, FaultKind, Step};
use crate::{Cx, Error, RuntimeError, Thread, Vm};

/// How many of the host's errors a script can catch, and still raise the first with its cause.
const REMEMBERED_ERRORS: usize = 16;

#[derive(Default)]
pub(crate) struct Failures {
    /// The value behind each error that the host still holds, unless that is its message.
    values: RefCell<HashMap<*const RuntimeError, (Weak<RuntimeError>, Root)>>,
    /// What host functions have raised during the outermost call, latest first.
    raised: RefCell<VecDeque<(Root, Error)>>,
}

impl Failures {
    /// Called when the host's outermost call has ended.
    #[inline]
    pub fn forget_raised(&self) {
        if !self.raised.borrow().is_empty() {
            self.raised.take();
        }
    }

    pub(super) fn forget_dropped(&self) {
        self.values.borrow_mut().retain(|_, (error, _)| error.strong_count() > 0);
    }
}

impl<'gc> Cx<'gc> {
    /// What a host function's `result` asks of the VM.
    #[inline(always)]
    pub(super) fn conclude(
        self,
        result: Result<impl IntoLuaMulti>,
    ) -> native::Result<'gc, Step<'gc>> {
        result.and_then(|values| values.into_step(self)).map_err(|error| self.raise(error))
    }

    /// Raises a host's error in the script. One that came from a script is raised as it was.
    #[cold]
    pub fn raise(self, error: Error) -> Fault<'gc> {
        if let Error::Stopped { reason, .. } = error {
            return reason.into();
        }
        let value = self.error_value(&error);
        let raised = &mut *self.host.failures.raised.borrow_mut();
        raised.truncate(REMEMBERED_ERRORS - 1);
        raised.push_front((Root::new(self, value), error));
        Fault::value(value)
    }

    fn error_value(self, error: &Error) -> Raw<'gc> {
        let known = match error {
            Error::Runtime(failure) => {
                let values = self.host.failures.values.borrow();
                values.get(&Arc::as_ptr(failure)).and_then(|(_, value)| value.get(self))
            }
            _ => None,
        };
        known.unwrap_or_else(|| self.text_or_out_of_memory(&error.to_string()))
    }

    /// The error that the host gets when `value`, raised in `thread`, is not caught.
    pub(crate) fn uncaught(self, value: Raw<'gc>, thread: Thread<'gc>) -> Error {
        let (failures, message) = (&self.host.failures, self.error_text(value));
        let mut cause = None;
        for (raised, error) in failures.raised.borrow().iter() {
            let is_same = raised.bits() == value.to_bits();
            if is_same && matches!(error, Error::Runtime(_)) {
                // It has only passed through a host function, and its own traceback goes deeper.
                return error.clone();
            } else if is_same || message.ends_with(&format!(": {error}")) {
                // Lua puts a position before an error that is raised again.
                cause = Some(error.clone());
                break;
            }
        }
        let is_message = value.as_string().is_some_and(|text| *text == *message.as_bytes());
        let failure = Arc::new(RuntimeError { message, traceback: thread.traceback(), cause });
        if !is_message {
            if failures.values.borrow().len().is_power_of_two() {
                failures.forget_dropped();
            }
            let entry = (Arc::downgrade(&failure), Root::new(self, value));
            failures.values.borrow_mut().insert(Arc::as_ptr(&failure), entry);
        }
        Error::Runtime(failure)
    }
}

impl Vm {
    /// The value that a script of this VM raised, such as a table. For any other error, its text.
    pub fn error_value(&self, error: &Error) -> Result<Value> {
        self.with(|cx| Ok(Value::of(cx, cx.error_value(error))))
    }

    /// An error that raises `value` in the script, when a host function returns it.
    pub fn create_error(&self, value: impl super::IntoLua) -> Error {
        let error = self.with(|cx| Ok(cx.uncaught(value.into_raw(cx)?, cx.running_thread())));
        error.unwrap_or_else(|refusal| refusal)
    }
}

/// A fault of an operation that the host itself asked for.
impl From<Fault<'_>> for Error {
    #[cold]
    fn from(fault: Fault<'_>) -> Self {
        Self::runtime(match fault.into_kind() {
            FaultKind::Stop(reason) => return Self::Stopped { reason, traceback: Arc::default() },
            FaultKind::Value(value) => match value.as_string() {
                Some(text) => return Self::runtime(text.to_text()),
                None => runtime::error_object(value.type_name()),
            },
            FaultKind::Message(message)
            | FaultKind::Unplaced(message)
            | FaultKind::Argument(_, message) => message,
            FaultKind::Operand(word, culprit) => word(culprit.type_name().into(), String::new()),
            FaultKind::NotCallable(callee) => {
                runtime::not_callable(callee.type_name(), callee.type_name(), "")
            }
        })
    }
}
