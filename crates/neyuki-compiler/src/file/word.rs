//! The values that a file stores as one unsigned number.

use neyuki_messages::Dialect;

use crate::bytecode::*;

pub(super) trait Word: Copy {
    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Option<Self>;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Word for $integer {
            fn to_word(self) -> u64 {
                self as u64
            }

            fn from_word(word: u64) -> Option<Self> {
                word.try_into().ok()
            }
        }
    )*};
}

integers!(u16, u32, u64, usize);

macro_rules! indices {
    ($($index:ident),*) => {$(
        impl Word for $index {
            fn to_word(self) -> u64 {
                self.0.into()
            }

            fn from_word(word: u64) -> Option<Self> {
                Word::from_word(word).map(Self)
            }
        }
    )*};
}

indices!(Reg, Const, Upvalue, Target, Child, KeyList, Scope);

/// Each choice is stored as its place in the list, so new ones go at the end.
macro_rules! choices {
    ($($type:ident: $($choice:ident)*;)*) => {$(
        impl Word for $type {
            fn to_word(self) -> u64 {
                enum Place { $($choice),* }
                match self { $(Self::$choice => Place::$choice as u64),* }
            }

            fn from_word(word: u64) -> Option<Self> {
                [$(Self::$choice),*].get(usize::from_word(word)?).copied()
            }
        }
    )*};
}

choices! {
    Dialect: Neyuki Lua;
    BinaryOp: Add Sub Mul Div FloorDiv Mod Pow BitAnd BitOr BitXor Shl Shr LogicalShl LogicalShr;
    UnaryOp: Neg BitNot;
    Comparison: Equal Less LessOrEqual;
    Test: Truthy Nil Table;
}

/// The lowest bit tells the two variants apart.
macro_rules! pairs {
    ($($type:ident: $even:ident $odd:ident;)*) => {$(
        impl Word for $type {
            fn to_word(self) -> u64 {
                match self {
                    Self::$even(index) => index.to_word() << 1,
                    Self::$odd(index) => index.to_word() << 1 | 1,
                }
            }

            fn from_word(word: u64) -> Option<Self> {
                match word & 1 {
                    0 => Word::from_word(word >> 1).map(Self::$even),
                    _ => Word::from_word(word >> 1).map(Self::$odd),
                }
            }
        }
    )*};
}

pairs! {
    Src: Reg Const;
    Capture: Local Upvalue;
}

impl Word for bool {
    fn to_word(self) -> u64 {
        self.into()
    }

    fn from_word(word: u64) -> Option<Self> {
        (word <= 1).then_some(word == 1)
    }
}

impl Word for Option<u32> {
    fn to_word(self) -> u64 {
        self.map_or(0, |number| u64::from(number) + 1)
    }

    fn from_word(word: u64) -> Option<Self> {
        word.checked_sub(1).map_or(Some(None), |number| u32::from_word(number).map(Some))
    }
}

impl Word for Count {
    fn to_word(self) -> u64 {
        match self {
            Self::Open => 0,
            Self::Fixed(count) => u64::from(count) + 1,
        }
    }

    fn from_word(word: u64) -> Option<Self> {
        word.checked_sub(1).map_or(Some(Self::Open), |count| u16::from_word(count).map(Self::Fixed))
    }
}

macro_rules! define_codec {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* })*) => {
        enum Opcode { $($name),* }

        /// Hands `put` the opcode and then each operand.
        pub(super) fn encode(op: Op, mut put: impl FnMut(u64)) {
            match op {
                $(Op::$name { $($field),* } => {
                    put(Opcode::$name as u64);
                    $(put($field.to_word());)*
                })*
            }
        }

        pub(super) fn decode(mut next: impl FnMut() -> Option<u64>) -> Option<Op> {
            Some(match [$(Opcode::$name),*].get(usize::from_word(next()?)?)? {
                $(Opcode::$name => Op::$name { $($field: Word::from_word(next()?)?),* },)*
            })
        }
    };
}

for_each_op!(define_codec);
