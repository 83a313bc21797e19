//! What a native asks the VM to do next.

use neyuki_gc::{GcRefCell, Rootable, Trace};

use super::{Args, Result};
use crate::heap::bits;
use crate::{Cx, UserData, Value};

/// How a native goes on. Make it last, and return it at once: the values that go with it wait in
/// one place per VM.
#[derive(Clone, Copy)]
#[must_use]
pub struct Step<'gc>(Request<'gc>);

#[derive(Clone, Copy)]
pub(crate) struct Request<'gc> {
    /// A value's bits, or one of the markers.
    pub code: u64,
    brand: std::marker::PhantomData<Value<'gc>>,
}

impl Request<'_> {
    pub const NOTHING: u64 = bits::MARKER;
    /// Return the outgoing values.
    pub const RETURN: u64 = bits::MARKER + 1;
    /// Call the first outgoing value with the others, then the pending continuation.
    pub const CALL: u64 = bits::MARKER + 2;

    #[inline(always)]
    pub fn is_value(self) -> bool {
        !(Self::NOTHING..=Self::CALL).contains(&self.code)
    }
}

/// The rest of a native that has asked for a call.
pub trait Continuation<'gc>: Trace + 'gc {
    /// Takes the call's `results`. `args` are still the native's own arguments.
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> Result<'gc, Step<'gc>>;
}

struct Suspended;

impl Rootable for Suspended {
    type Root<'gc> = GcRefCell<Box<dyn Continuation<'gc>>>;
}

impl<'gc> Step<'gc> {
    /// Returns no value.
    pub const NOTHING: Self = Self::of(Request::NOTHING);

    const fn of(code: u64) -> Self {
        Self(Request { code, brand: std::marker::PhantomData })
    }

    /// Returns one value.
    #[inline(always)]
    pub fn value(value: impl Into<Value<'gc>>) -> Self {
        Self::of(value.into().to_bits())
    }

    #[inline(always)]
    pub(crate) fn request(self) -> Request<'gc> {
        self.0
    }
}

impl<'gc> Cx<'gc> {
    /// Returns `values`.
    #[inline]
    pub fn return_values(self, values: impl IntoIterator<Item = Value<'gc>>) -> Step<'gc> {
        let outgoing = &mut *self.outgoing.borrow_mut();
        outgoing.clear();
        outgoing.extend(values);
        Step::of(Request::RETURN)
    }

    /// Returns the values that `push` adds to an empty vector, which is reused from call to call.
    #[inline]
    pub fn return_with(
        self,
        push: impl FnOnce(&mut Vec<Value<'gc>>) -> Result<'gc, ()>,
    ) -> Result<'gc, Step<'gc>> {
        self.request_with(Request::RETURN, push)
    }

    /// Calls the first value that `push` adds with the others.
    #[inline]
    pub(crate) fn call_with<E>(
        self,
        push: impl FnOnce(&mut Vec<Value<'gc>>) -> std::result::Result<(), E>,
    ) -> std::result::Result<Step<'gc>, E> {
        self.request_with(Request::CALL, push).inspect(|_| self.continuation.set(Value::NIL))
    }

    #[inline]
    pub(crate) fn request_with<E>(
        self,
        request: u64,
        push: impl FnOnce(&mut Vec<Value<'gc>>) -> std::result::Result<(), E>,
    ) -> std::result::Result<Step<'gc>, E> {
        let mut values = self.outgoing.take();
        values.clear();
        let pushed = push(&mut values);
        self.outgoing.replace(values);
        pushed.map(|()| Step::of(request))
    }

    /// Calls `function`, and returns what it returns. The native stays on the stack meanwhile.
    #[inline]
    pub fn call(self, function: impl Into<Value<'gc>>, arguments: &[Value<'gc>]) -> Step<'gc> {
        self.continuation.take();
        self.call_again(function, arguments)
    }

    /// Calls `function`, and hands its results to `then`. An error passes through the native,
    /// unless the call goes by [`Builtin::ProtectedCall`](super::Builtin).
    pub fn call_then(
        self,
        function: impl Into<Value<'gc>>,
        arguments: &[Value<'gc>],
        then: impl Continuation<'gc>,
    ) -> Step<'gc> {
        self.continuation
            .set(UserData::traced::<Suspended>(self, GcRefCell::new(Box::new(then))).into());
        self.call_again(function, arguments)
    }

    /// From inside a [`Continuation`]: calls `function`, and resumes that same continuation.
    #[inline]
    pub fn call_again(
        self,
        function: impl Into<Value<'gc>>,
        arguments: &[Value<'gc>],
    ) -> Step<'gc> {
        let outgoing = &mut *self.outgoing.borrow_mut();
        outgoing.clear();
        outgoing.push(function.into());
        outgoing.extend_from_slice(arguments);
        Step::of(Request::CALL)
    }
}

/// Gives `results` to `continuation`, or returns them if that is nil.
#[inline]
pub(crate) fn resume_continuation<'gc>(
    cx: Cx<'gc>,
    continuation: Value<'gc>,
    args: Args<'gc>,
    results: &'gc [Value<'gc>],
) -> Result<'gc, Step<'gc>> {
    let Some(state) = continuation.as_userdata().and_then(|it| it.downcast_traced::<Suspended>())
    else {
        return Ok(cx.return_values(results.iter().copied()));
    };
    cx.continuation.set(continuation);
    state.borrow_mut(cx.mutation(), state.value()).resume(cx, args, results)
}
