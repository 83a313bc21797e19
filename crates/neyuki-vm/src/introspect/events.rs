//! How a program tells of its progress: to Rust by probes, and to scripts by hooks.

use super::{Introspect, ProtoId};

bitflags::bitflags! {
    /// Kinds of [`Event`]. Sealed code has none, and neither has code that runs inside a hook, an
    /// evaluation or a finalizer.
    //
    // Each kind has three bits, one for each of its audiences, and they lie in the order of
    // delivery. What is still to be done at an instruction is thus a set that empties from its
    // low end.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Events: u32 {
        /// A script function has been entered.
        const CALL = 0o7;
        /// A new line is about to run, or the same one after a jump back.
        const LINE = 0o7 << 6;
        /// A script function is about to return.
        const RETURN = 0o7 << 9;
        /// A native function is about to run.
        const NATIVE_CALL = 0o7 << 12;
        /// A native function is about to return.
        const NATIVE_RETURN = 0o7 << 15;
        /// An error has been raised, and the stack is still intact.
        const ERROR = 0o7 << 18;
        /// A chunk has been loaded.
        const LOAD = 0o7 << 21;
        /// The VM looks at its limits, as it does every few thousand calls and loop iterations,
        /// or it stops the program.
        const POLL = 0o7 << 24;
        /// The collector starts or ends a step.
        const COLLECT = 0o7 << 27;
        const _ = !0;
    }
}

impl Events {
    /// A hook's count of instructions has run out.
    pub(crate) const COUNT: Self = Self::from_bits_retain(0o7 << 3);
    /// No event: instructions count how often they run.
    pub(crate) const HITS: Self = Self::from_bits_retain(1 << 30);
    pub(crate) const NATIVES: Self = Self::NATIVE_CALL.union(Self::NATIVE_RETURN);

    pub(crate) const FOR_OBSERVERS: Self = Self::from_bits_retain(0o1_111_111_111);
    pub(crate) const FOR_SHARED_HOOK: Self = Self::from_bits_retain(0o222_222);
    pub(crate) const FOR_OWN_HOOK: Self = Self::from_bits_retain(0o444_444);

    /// The first delivery that is due.
    #[inline(always)]
    pub(crate) fn first(self) -> Self {
        Self::from_bits_retain(self.bits() & self.bits().wrapping_neg())
    }

    /// The whole kind that `self`, which is one delivery, belongs to.
    pub(crate) fn kind(self) -> Self {
        Self::from_bits_retain(0o7 << (self.bits().trailing_zeros() / 3 * 3))
    }

    /// Those that come no sooner than `delivery`.
    #[inline(always)]
    pub(crate) fn starting_at(self, delivery: Self) -> Self {
        Self::from_bits_retain(self.bits() & delivery.bits().wrapping_neg())
    }
}

/// What an observer wants to hear of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// Every event of these kinds.
    Events(Events),
    /// The line events of one line of one function: a breakpoint. No other code is slowed down.
    Line(ProtoId, u32),
    /// The call events of one function. No other code is slowed down.
    Call(ProtoId),
}

/// Names an attached probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProbeId(pub u64);

/// Something that happened in the innermost frame of the running thread.
#[derive(Clone)]
pub enum Event<I: Introspect> {
    /// See [`Events::CALL`] and [`Events::NATIVE_CALL`].
    Call,
    /// See [`Events::LINE`]. A stripped function is all on line 0.
    Line(u32),
    /// See [`Events::RETURN`] and [`Events::NATIVE_RETURN`].
    Return,
    /// See [`Events::ERROR`].
    Error {
        /// What was raised.
        value: I::Value,
        /// Whether a script's protected call or `resume` will catch it. If not, it goes to the
        /// host, or ends a task.
        is_caught: bool,
    },
    /// The results or the error of the observer's [`Resume::Evaluate`].
    Evaluated(Result<Vec<I::Value>, I::Value>),
    /// See [`Events::LOAD`]. This is the chunk's main function.
    Load(I::Proto),
    /// See [`Events::POLL`]. A sampler looks at its clock here; a debugger that has been asked to
    /// pause attaches a probe for lines.
    Poll,
    /// The [`clock`](Introspect::clock) has advanced by this much inside the native that
    /// is about to return. See [`Events::POLL`].
    Elapsed(u64),
    /// A limit, an interrupt or an exit is about to end the program, whose stack is still intact.
    /// See [`Events::POLL`].
    Stop,
    /// The collector is about to take a step. See [`Events::COLLECT`].
    Collecting,
    /// The collector has taken that step.
    Collect,
}

/// How the program goes on after an event. From `Load` on, events take no answer.
pub enum Resume<I: Introspect> {
    /// As if nothing had happened.
    Continue,
    /// Run an expression or statements with the variables of a frame in scope, and tell this
    /// observer the outcome. The program still stands at the event then.
    Evaluate(I::Frame, String),
    /// Raise an error.
    Raise(I::Value),
}

/// A tool's side of a probe. The program stands still for as long as `observe` takes.
pub trait Observer<I: Introspect> {
    /// Takes note of `event`.
    fn observe(&mut self, vm: I, event: Event<I>) -> Resume<I>;
}

/// A script function to call as the program runs. It gets the event's name and, for a line, the
/// number. It cannot yield.
#[derive(Clone, Copy, Debug)]
pub struct Hook<V> {
    /// What to call.
    pub function: V,
    /// The calls, returns and lines to call it for.
    pub events: Events,
    /// Unless this is 0, it is also called once per so many of the compiler's instructions. Those
    /// are charged on entry to each basic block.
    pub count: u32,
    /// The names of the events: call, tail call, count, line and return.
    pub names: [V; 5],
}
