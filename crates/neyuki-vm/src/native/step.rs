//! What a native asks the VM to do next.

use std::cell::{Cell, RefCell};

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
    /// A value's bits, or else a kind plus a count, which is [`LISTED`] for more than [`FEW`].
    pub code: u64,
    brand: std::marker::PhantomData<Value<'gc>>,
}

/// The most outgoing values that need no vector. They fit in a stack's slack.
const FEW: usize = 8;
const LISTED: u64 = FEW as u64 + 1;

impl Request<'_> {
    pub const NOTHING: u64 = Self::RETURN;
    /// The kind that returns the outgoing values.
    const RETURN: u64 = bits::MARKER;
    /// The kind that calls the first outgoing value with the others, then the continuation.
    const CALL: u64 = Self::RETURN + LISTED + 1;

    #[inline(always)]
    pub fn is_value(self) -> bool {
        !(Self::RETURN..=Self::CALL + LISTED).contains(&self.code)
    }

    #[inline(always)]
    pub fn is_call(self) -> bool {
        (Self::CALL..=Self::CALL + LISTED).contains(&self.code)
    }

    /// How many values to return, if they are among [`Outgoing::few`].
    #[inline(always)]
    pub fn few_results(self) -> Option<usize> {
        self.few(Self::RETURN)
    }

    /// How many arguments to pass, if they follow their function in [`Outgoing::few`].
    #[inline(always)]
    pub fn few_arguments(self) -> Option<usize> {
        self.few(Self::CALL)?.checked_sub(1)
    }

    #[inline(always)]
    fn few(self, kind: u64) -> Option<usize> {
        let count = self.code.wrapping_sub(kind);
        (count < LISTED).then_some(count as usize)
    }
}

/// The values that a native returns, or the function and arguments that it wants called. No
/// safepoint comes between the native and the dispatcher's copying them, so they are no roots.
#[derive(Default)]
pub(crate) struct Outgoing<'gc> {
    pub few: [Cell<Value<'gc>>; FEW],
    listed: RefCell<Vec<Value<'gc>>>,
}

impl<'gc> Outgoing<'gc> {
    /// Where the values of `request` lie, until the next request is made.
    #[inline(always)]
    pub fn of(&self, request: Request<'gc>) -> *const [Value<'gc>] {
        match request.few_results().or(request.few(Request::CALL)) {
            Some(count) => std::ptr::slice_from_raw_parts(self.few.as_ptr().cast(), count),
            None => self.listed.borrow().as_slice(),
        }
    }

    #[inline(always)]
    fn send(&self, kind: u64, values: impl Iterator<Item = Value<'gc>>) -> Step<'gc> {
        if values.size_hint().1.is_none_or(|most| most > FEW) {
            return self.send_listed(kind, values);
        }
        let mut count = 0;
        for value in values {
            self.few[count % FEW].set(value);
            count += 1;
        }
        // Were the size hint wrong, a higher count would name the values of an earlier request.
        Step::of(kind + count.min(FEW) as u64)
    }

    #[inline(never)]
    fn send_listed(&self, kind: u64, values: impl Iterator<Item = Value<'gc>>) -> Step<'gc> {
        let listed = &mut *self.listed.borrow_mut();
        listed.clear();
        listed.extend(values);
        Step::of(kind + LISTED)
    }

    #[inline]
    fn send_with<E>(
        &self,
        kind: u64,
        push: impl FnOnce(&mut Vec<Value<'gc>>) -> std::result::Result<(), E>,
    ) -> std::result::Result<Step<'gc>, E> {
        let mut values = self.listed.take();
        values.clear();
        let pushed = push(&mut values);
        self.listed.replace(values);
        pushed.map(|()| Step::of(kind + LISTED))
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

    #[inline(always)]
    const fn of(code: u64) -> Self {
        Self(Request { code, brand: std::marker::PhantomData })
    }

    /// Returns one value.
    #[inline(always)]
    pub fn value(value: impl Into<Value<'gc>>) -> Self {
        Self::of(value.into().to_bits())
    }

    /// Hands the results of the call that this step asks for to `continuation`.
    pub fn then(self, cx: Cx<'gc>, continuation: impl Continuation<'gc>) -> Self {
        let state = GcRefCell::new(Box::new(continuation) as Box<dyn Continuation>);
        cx.continuation.set(UserData::traced::<Suspended>(cx, state).into());
        self
    }

    #[inline(always)]
    pub(crate) fn request(self) -> Request<'gc> {
        self.0
    }
}

impl<'gc> Cx<'gc> {
    /// Returns `values`.
    #[inline(always)]
    pub fn return_values(self, values: impl IntoIterator<Item = Value<'gc>>) -> Step<'gc> {
        self.outgoing.send(Request::RETURN, values.into_iter())
    }

    /// Returns the values that `push` adds to an empty vector, which is reused from call to call.
    #[inline]
    pub fn return_with(
        self,
        push: impl FnOnce(&mut Vec<Value<'gc>>) -> Result<'gc, ()>,
    ) -> Result<'gc, Step<'gc>> {
        self.try_return_with(push)
    }

    /// As [`return_with`](Self::return_with), with any error.
    #[inline]
    pub(crate) fn try_return_with<E>(
        self,
        push: impl FnOnce(&mut Vec<Value<'gc>>) -> std::result::Result<(), E>,
    ) -> std::result::Result<Step<'gc>, E> {
        self.outgoing.send_with(Request::RETURN, push)
    }

    /// Calls the first value that `push` adds with the others.
    #[inline]
    pub(crate) fn call_with<E>(
        self,
        push: impl FnOnce(&mut Vec<Value<'gc>>) -> std::result::Result<(), E>,
    ) -> std::result::Result<Step<'gc>, E> {
        self.outgoing.send_with(Request::CALL, push).inspect(|_| self.continuation.set(Value::NIL))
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
        self.call_again(function, arguments).then(self, then)
    }

    /// From inside a [`Continuation`]: calls `function`, and resumes that same continuation.
    /// Elsewhere, [`Step::then`] must name one.
    #[inline(always)]
    pub fn call_again(
        self,
        function: impl Into<Value<'gc>>,
        arguments: &[Value<'gc>],
    ) -> Step<'gc> {
        let [first, others @ ..] = &self.outgoing.few;
        if arguments.len() > others.len() {
            let values = [function.into()].into_iter().chain(arguments.iter().copied());
            return self.outgoing.send_listed(Request::CALL, values);
        }
        first.set(function.into());
        for (index, argument) in arguments.iter().enumerate() {
            others[index].set(*argument);
        }
        Step::of(Request::CALL + 1 + arguments.len() as u64)
    }
}

/// Gives `results` to `continuation`, or returns them if that is nil.
#[inline(always)]
pub(crate) fn resume_continuation<'gc>(
    cx: Cx<'gc>,
    continuation: Value<'gc>,
    args: Args<'gc>,
    results: &'gc [Value<'gc>],
) -> Result<'gc, Step<'gc>> {
    let Some(state) = continuation.as_userdata().and_then(|it| it.downcast_traced::<Suspended>())
    else {
        std::hint::cold_path();
        return Ok(cx.return_values(results.iter().copied()));
    };
    cx.continuation.set(continuation);
    state.borrow_mut(cx.mutation(), state.value()).resume(cx, args, results)
}
