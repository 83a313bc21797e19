use neyuki_messages::Dialect;
use neyuki_number::BinaryOp;

use crate::{Cx, Str, Value};

macro_rules! metamethods {
    ($($variant:ident $name:literal,)*) => {
        /// A field of a metatable that has a meaning. A shape tells whether it has the first eight.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Metamethod {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Metamethod {
            pub(crate) const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            /// The field's name.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

metamethods! {
    Index "__index", NewIndex "__newindex", Eq "__eq", Len "__len", Gc "__gc", Mode "__mode",
    Metatable "__metatable", Pairs "__pairs", Call "__call", Add "__add", Sub "__sub", Mul "__mul",
    Div "__div", FloorDiv "__idiv", Mod "__mod", Pow "__pow", BitAnd "__band", BitOr "__bor",
    BitXor "__bxor", Shl "__shl", Shr "__shr", Neg "__unm", BitNot "__bnot", Concat "__concat",
    Less "__lt", LessOrEqual "__le", ToString "__tostring", Name "__name", Close "__close",
}

impl Metamethod {
    /// The metamethod that overloads `op`, if any does.
    #[inline]
    pub fn of_operator(op: BinaryOp) -> Option<Self> {
        Some(match op {
            BinaryOp::Add => Self::Add,
            BinaryOp::Sub => Self::Sub,
            BinaryOp::Mul => Self::Mul,
            BinaryOp::Div => Self::Div,
            BinaryOp::FloorDiv => Self::FloorDiv,
            BinaryOp::Mod => Self::Mod,
            BinaryOp::Pow => Self::Pow,
            BinaryOp::BitAnd => Self::BitAnd,
            BinaryOp::BitOr => Self::BitOr,
            BinaryOp::BitXor => Self::BitXor,
            BinaryOp::Shl => Self::Shl,
            BinaryOp::Shr => Self::Shr,
            BinaryOp::LogicalShl | BinaryOp::LogicalShr => return None,
        })
    }
}

/// An operation's result, or the call whose first result that is.
#[derive(Clone, Copy, Debug)]
pub enum Outcome<'gc> {
    /// The result; nil for a store.
    Value(Value<'gc>),
    /// A metamethod must run. For a comparison, the result is whether its value is true.
    Call(MetaCall<'gc>),
}

/// A metamethod and its arguments.
#[derive(Clone, Copy, Debug)]
pub struct MetaCall<'gc> {
    /// What to call.
    pub function: Value<'gc>,
    arguments: [Value<'gc>; 3],
    count: usize,
}

impl<'gc> MetaCall<'gc> {
    /// The arguments.
    #[inline]
    pub fn arguments(&self) -> &[Value<'gc>] {
        &self.arguments[..self.count]
    }
}

impl<'gc> Outcome<'gc> {
    #[inline(always)]
    pub(crate) fn call<const N: usize>(function: Value<'gc>, given: [Value<'gc>; N]) -> Self {
        let arguments = std::array::from_fn(|index| given.get(index).copied().unwrap_or_default());
        Self::Call(MetaCall { function, arguments, count: N })
    }
}

impl<'gc> Cx<'gc> {
    /// The field `metamethod` of the metatable of `value`, or nil.
    #[inline(always)]
    pub fn metamethod(
        self,
        dialect: Dialect,
        value: Value<'gc>,
        metamethod: Metamethod,
    ) -> Value<'gc> {
        match self.metatable(dialect, value) {
            Some(metatable) if metatable.shape().may_have(metamethod) => {
                self.look_up(metatable, metamethod)
            }
            _ => Value::NIL,
        }
    }

    #[inline(never)]
    fn look_up(self, metatable: crate::Table<'gc>, metamethod: Metamethod) -> Value<'gc> {
        metatable.metamethod(self, metamethod)
    }

    /// The metamethod of the left operand, or else of the right, as a call on both.
    #[inline]
    pub(super) fn binary_metamethod(
        self,
        dialect: Dialect,
        metamethod: Metamethod,
        operands: [Value<'gc>; 2],
    ) -> Option<Outcome<'gc>> {
        let mut function = self.metamethod(dialect, operands[0], metamethod);
        if function.is_nil() {
            function = self.metamethod(dialect, operands[1], metamethod);
        }
        (!function.is_nil()).then(|| Outcome::call(function, operands))
    }

    #[inline(always)]
    pub(crate) fn metamethod_name(self, metamethod: Metamethod) -> Str<'gc> {
        self.metamethod_names[metamethod as usize].get().expect("the names are made with the VM")
    }
}
