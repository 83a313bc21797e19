//! What follows from the names and types of an instruction's operands, so that a plain instruction
//! needs no more than its row.
//!
//! `dst` is written, a [`Target`] is jumped to, and any other [`Reg`] or [`Src`] is read.

use super::*;

/// Each method gives `None` unless the operand's type says otherwise.
trait Role: Copy {
    #[inline(always)]
    fn register(self) -> Option<Reg> {
        None
    }

    #[inline(always)]
    fn target(&mut self) -> Option<&mut Target> {
        None
    }
}

impl Role for Reg {
    #[inline(always)]
    fn register(self) -> Option<Reg> {
        Some(self)
    }
}

impl Role for Src {
    #[inline(always)]
    fn register(self) -> Option<Reg> {
        if let Self::Reg(register) = self { Some(register) } else { None }
    }
}

impl Role for Target {
    #[inline(always)]
    fn target(&mut self) -> Option<&mut Target> {
        Some(self)
    }
}

macro_rules! without_role {
    ($($type:ty),*) => { $(impl Role for $type {})* };
}

without_role!(
    bool, u16, u32, BinaryOp, Child, Comparison, Const, Count, KeyList, Test, UnaryOp, Upvalue
);

/// Chooses by the name of an operand. Those that start a run of registers have a third choice.
macro_rules! by_name {
    (dst, $result:expr, $run:expr, $other:expr) => {
        $result
    };
    (first, $result:expr, $run:expr, $other:expr) => {
        $run
    };
    (func, $result:expr, $run:expr, $other:expr) => {
        $run
    };
    (state, $result:expr, $run:expr, $other:expr) => {
        $run
    };
    ($name:ident, $result:expr, $run:expr, $other:expr) => {
        $other
    };
}

macro_rules! define_roles {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* })*) => {
        #[allow(unused_variables, reason = "every operand is bound, whatever its role")]
        impl Op {
            #[inline(always)]
            pub(crate) fn jump_target_mut(&mut self) -> Option<&mut Target> {
                match self {
                    $(Self::$name { $($field),* } => None$(.or($field.target()))*,)*
                }
            }

            /// The operand `dst`.
            #[inline]
            pub(super) fn dst_mut(&mut self) -> Option<&mut Reg> {
                match self {
                    $(Self::$name { $($field),* } => {
                        None$(.or(by_name!($field, Some($field), None, None)))*
                    })*
                }
            }

            /// Gives `read` each register that an operand names as a source.
            ///
            /// # Panics
            /// If an operand starts a run, whose length only [`Function::reads`] can know.
            #[inline]
            pub(super) fn for_each_source(self, mut read: impl FnMut(Reg)) {
                let run = || -> Option<Reg> { panic!("say which run {} reads", self.name()) };
                match self {
                    $(Self::$name { $($field),* } => {
                        let sources = [$(by_name!($field, None, run(), $field.register())),*];
                        sources.into_iter().flatten().for_each(&mut read);
                    })*
                }
            }
        }
    };
}

for_each_op!(define_roles);
