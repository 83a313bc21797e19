//! The interpreter's private form of an instruction.

use std::cell::Cell;
use std::ops::Deref;
use std::ptr::NonNull;

use super::{Handler, Value, handlers};

/// What the operand fields mean is agreed between [`select`](super::select) and each handler.
/// Throughout, `a` is the register of the result, or of a call's function.
#[repr(C, align(32))]
pub(crate) struct Instr {
    pub handler: Cell<Handler>,
    pub a: Cell<u16>,
    pub b: Cell<u16>,
    pub c: Cell<u16>,
    pub form: Cell<Form>,
    /// For a call, its [`Link`]; otherwise the [`Seen`](super::feedback::Seen) bits.
    pub note: Cell<u8>,
    pub x: Cell<u64>,
    pub y: Cell<u64>,
}

/// What an instruction has been specialised for. A form only ever widens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Form {
    /// Not run yet.
    Unseen,
    /// Anything.
    Any,
    /// Small integers, or a key that is one and lies in the array part.
    Integers,
    /// Floats.
    Floats,
    /// A field that tables of one shape have.
    OwnField,
    /// A field that an inline cache finds.
    CachedField,
    /// A field of a dictionary.
    HashedField,
    /// Closures of one prototype.
    OneFunction,
    /// Closures.
    Closures,
    /// Natives that are the same intrinsic, or none.
    OneIntrinsic,
    /// A numeric loop that counts up, in small integers.
    Upward,
    /// One that counts down.
    Downward,
    /// A loop over `ipairs`.
    Indices,
    /// A loop over Lua's `next`.
    Entries,
    /// Neyuki's sorted walk, of tables that have only items.
    SortedItems,
    /// That walk of any table.
    SortedKeys,
}

/// What happens when a frame returns. The first three are kinds of `Call`; each of the others is
/// a fixed instruction, and its frame has a saved word and a distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(crate) enum Link {
    /// The caller wants one result, or none.
    One,
    /// The caller wants `c` results.
    Fixed,
    /// The caller wants all results.
    Open,
    /// The first result is that of the saved instruction.
    Result,
    /// The saved instruction called a metamethod, and has more to do with its result.
    Metamethod,
    /// The saved instruction has not run yet.
    Interrupt,
    /// A hook or an evaluation. The saved word is the instruction that the caller stands at, if any.
    Hook,
    /// The caller is a native, and the saved value is its continuation, or nil.
    Continuation,
    /// The caller is `pcall`, and the saved value is the message handler, or nil.
    Protected,
    /// A message handler. The saved word is the instruction that failed, if any.
    Handler,
    /// A `__close` that runs while the saved error is on its way to the frame below.
    Unwinding,
    /// The same call as the frame below, above its extra arguments.
    Variadic,
    /// The host made the call.
    Host,
    /// The first frame of a coroutine.
    Coroutine,
    /// The first frame of a coroutine that is being closed.
    Closing,
    /// Below the first frame.
    Root,
}

/// An instruction that belongs to no function. Nothing writes to one.
pub(super) struct Fixed(pub Instr);

// SAFETY: the cells of a fixed instruction are only read.
unsafe impl Sync for Fixed {}

macro_rules! fixed_instructions {
    ($($link:ident => $handler:ident,)*) => {
        impl Link {
            /// The instruction that a frame with this link returns to.
            #[inline(always)]
            pub fn pc(self) -> Pc {
                match self {
                    $(Self::$link => fixed!(handlers::$handler, $link),)*
                    _ => unreachable!("a call is its own link"),
                }
            }
        }
    };
}

fixed_instructions! {
    Result => return_to_result,
    Metamethod => return_to_link,
    Interrupt => return_to_link,
    Hook => return_to_pause,
    Continuation => return_to_continuation,
    Protected => return_to_protected,
    Handler => return_to_link,
    Unwinding => return_to_link,
    Variadic => return_to_link,
    Host => return_to_host,
    Coroutine => return_to_link,
    Closing => return_to_link,
    Root => return_to_link,
}

impl Instr {
    pub const fn new(handler: Handler, link: Link) -> Self {
        Self {
            handler: Cell::new(handler),
            a: Cell::new(0),
            b: Cell::new(0),
            c: Cell::new(0),
            form: Cell::new(Form::Unseen),
            note: Cell::new(link as u8),
            x: Cell::new(0),
            y: Cell::new(0),
        }
    }
}

/// The address of an instruction, valid while its function is alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Pc(pub(super) NonNull<Instr>);

impl Pc {
    /// For a whole function's instructions, take the address of the slice instead.
    #[inline(always)]
    pub(super) fn of(instr: &Instr) -> Self {
        Self(instr.into())
    }

    /// The entry of a function that has not run yet.
    pub fn unprepared() -> Self {
        fixed!(handlers::prepare_code)
    }

    /// The entry of the native in the frame.
    #[inline(always)]
    pub(super) fn native_entry() -> Self {
        fixed!(handlers::enter_native)
    }

    /// As [`native_entry`](Self::native_entry), with no call event.
    pub(super) fn unwatched_native_entry() -> Self {
        fixed!(handlers::enter_unwatched_native)
    }

    /// Runs the machine's trapped instruction.
    #[inline(always)]
    pub(super) fn past_trap() -> Self {
        fixed!(super::trapped::pass_trap)
    }

    #[inline(always)]
    pub(super) unsafe fn next(self) -> Self {
        Self(self.0.add(1))
    }

    #[inline(always)]
    pub(super) fn to_bits(self) -> u64 {
        self.0.as_ptr().expose_provenance() as u64
    }

    #[inline(always)]
    pub(super) unsafe fn from_bits(bits: u64) -> Self {
        Self(NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(bits as usize)))
    }

    #[inline(always)]
    pub(super) fn a(self) -> usize {
        self.a.get().into()
    }

    #[inline(always)]
    pub(super) fn b(self) -> usize {
        self.b.get().into()
    }

    #[inline(always)]
    pub(super) fn c(self) -> usize {
        self.c.get().into()
    }

    /// The constant in `x`.
    #[inline(always)]
    pub(super) unsafe fn constant(self) -> Value {
        Value::from_bits(self.x.get())
    }

    /// The jump target in `y`.
    #[inline(always)]
    pub(super) unsafe fn target(self) -> Self {
        Self::from_bits(self.y.get())
    }

    /// What kind of link this call or fixed instruction is.
    #[inline(always)]
    pub(super) unsafe fn link(self) -> Link {
        std::mem::transmute::<u8, Link>(self.note.get())
    }
}

impl Deref for Pc {
    type Target = Instr;

    #[inline(always)]
    fn deref(&self) -> &Instr {
        // SAFETY: a `Pc` is used only while a frame or a prototype keeps its code alive.
        unsafe { self.0.as_ref() }
    }
}
