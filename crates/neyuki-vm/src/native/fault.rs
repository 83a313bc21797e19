//! Errors as natives raise them.

use neyuki_messages::{Message, runtime};

use crate::{Stop, Value};

/// The result of anything that can raise an error.
pub type Result<'gc, T> = std::result::Result<T, Fault<'gc>>;

/// An error being raised. It gets its dialect's wording, and in Lua its position, from the
/// function that returns it. Make one from a [`Message`] or a [`Stop`], or with [`Fault::value`].
#[derive(Debug)]
pub struct Fault<'gc>(Box<FaultKind<'gc>>);

#[derive(Debug)]
pub(crate) enum FaultKind<'gc> {
    Value(Value<'gc>),
    Stop(Stop),
    Message(Message),
    Unplaced(Message),
    /// The message takes the operand's type and origin.
    Operand(fn(String, String) -> Message, Value<'gc>),
    NotCallable(Value<'gc>),
    Argument(usize, Message),
}

impl<'gc> Fault<'gc> {
    #[cold]
    pub(crate) fn new(kind: FaultKind<'gc>) -> Self {
        Self(Box::new(kind))
    }

    /// Raises `value` as it is.
    pub fn value(value: impl Into<Value<'gc>>) -> Self {
        Self::new(FaultKind::Value(value.into()))
    }

    /// Raises `message` with no position, in Lua too.
    pub fn unplaced(message: Message) -> Self {
        Self::new(FaultKind::Unplaced(message))
    }

    /// The same error with no position, which is how Lua shows an operation that fails in a native.
    #[cold]
    pub fn without_place(self) -> Self {
        match *self.0 {
            FaultKind::Message(message) => Self::unplaced(message),
            _ => self,
        }
    }

    /// Blames the argument at `index`, from 0. Neyuki shows `problem` alone, and Lua shows
    /// `bad argument #1 to 'f' (problem)`.
    pub fn argument(index: usize, problem: Message) -> Self {
        Self::new(FaultKind::Argument(index, problem))
    }

    /// `not enough memory`. Under a memory limit it stops the program, and cannot be caught.
    #[cold]
    pub fn out_of_memory() -> Self {
        Self::unplaced(runtime::out_of_memory())
    }

    pub(crate) fn operand(word: fn(String, String) -> Message, culprit: Value<'gc>) -> Self {
        Self::new(FaultKind::Operand(word, culprit))
    }

    pub(crate) fn into_kind(self) -> FaultKind<'gc> {
        *self.0
    }
}

impl From<Message> for Fault<'_> {
    fn from(message: Message) -> Self {
        Self::new(FaultKind::Message(message))
    }
}

impl From<Stop> for Fault<'_> {
    fn from(stop: Stop) -> Self {
        Self::new(FaultKind::Stop(stop))
    }
}
