//! Pairs of instructions that run as one handler.
//!
//! Only the first instruction's handler changes. The second keeps its own, and its operands, so a
//! fused handler can leave from either half just as the separate ones would.

use std::ptr::fn_addr_eq;

use neyuki_compiler::bytecode::{BinaryOp, Comparison, Test};

use super::handlers::*;
use super::{Base, Cx, Exit, Handler, Pc, Value};

const ADD: u8 = BinaryOp::Add as u8;
const SUB: u8 = BinaryOp::Sub as u8;
const MUL: u8 = BinaryOp::Mul as u8;
const EQUAL: u8 = Comparison::Equal as u8;
const LESS: u8 = Comparison::Less as u8;
const TRUTHY: u8 = Test::Truthy as u8;

/// Defines `fused` for every pair of a first handler, whose last type argument is left out, and
/// a second one.
macro_rules! pairs {
    ($([$($first:tt)*] then $seconds:tt)*) => {
        /// The handler that does the work of `first` and then of `second`, if there is one.
        pub(super) fn fused(first: Handler, second: Handler) -> Option<Handler> {
            $(pairs!(@firsts first second [$($first)*] $seconds);)*
            None
        }
    };
    (@firsts $a:ident $b:ident [$($name:ident($($argument:tt),*))*] $seconds:tt) => {$(
        if fn_addr_eq($a, $name::<$($argument,)* Dispatch> as Handler) {
            pairs!(@seconds $b ($name $($argument)*) $seconds);
        }
    )*};
    (@seconds $b:ident $first:tt [$($second:expr),* $(,)?]) => {$(
        if fn_addr_eq($b, $second as Handler) {
            struct Then;
            impl Next for Then {
                #[inline(always)]
                unsafe fn run(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
                    $second(pc, base, cx, last)
                }
            }
            return Some(pairs!(@join $first));
        }
    )*};
    (@join ($name:ident $($argument:tt)*)) => {
        $name::<$($argument,)* Then>
    };
}

pairs! {
    [get_upvalue() get_cell() copy(Register) copy(Constant)] then [
        copy::<Register, Dispatch>,
        copy::<Constant, Dispatch>,
        get_upvalue::<Dispatch>,
        get_own_field::<Register, false, Dispatch>,
        arithmetic::<ADD, Integers, Register, Constant, Dispatch>,
        arithmetic::<SUB, Integers, Register, Constant, Dispatch>,
        call_closure::<false, true>,
        call_closure::<false, false>,
        call_intrinsic::<false>,
        tail_call::<false, true, false>,
    ]
    [get_upvalue() get_cell() get_own_field(Register, false) get_own_field(Last, false)] then [
        get_own_field::<Last, false, Dispatch>,
        get_item::<Last, Register, Dispatch>,
        length::<Last, Dispatch>,
        arithmetic::<ADD, Integers, Last, Constant, Dispatch>,
        arithmetic::<MUL, Integers, Last, Constant, Dispatch>,
        jump_if::<Last, TRUTHY, false>,
    ]
    [get_own_field(Register, false) get_item(Register, Register) get_item(Last, Register)] then [
        get_own_field::<Register, false, Dispatch>,
        get_item::<Register, Register, Dispatch>,
        get_item::<Last, Register, Dispatch>,
        set_item::<Register, Last, Dispatch>,
        arithmetic::<ADD, Floats, Register, Last, Dispatch>,
        arithmetic::<SUB, Floats, Register, Last, Dispatch>,
        arithmetic::<MUL, Floats, Register, Last, Dispatch>,
        arithmetic::<MUL, Floats, Last, Register, Dispatch>,
        compare::<LESS, Integers, Last, Register, Branch<false>>,
    ]
    [
        arithmetic(ADD, Integers, Register, Constant) arithmetic(SUB, Integers, Register, Constant)
        arithmetic(ADD, Integers, Last, Constant) arithmetic(SUB, Integers, Register, Register)
        arithmetic(ADD, Integers, Register, Last) arithmetic(ADD, Integers, Last, Register)
        arithmetic(MUL, Integers, Last, Constant)
    ] then [
        copy::<Register, Dispatch>,
        get_upvalue::<Dispatch>,
        get_item::<Register, Last, Dispatch>,
        divide_by_constant::<true, Last, Dispatch>,
        call_closure::<false, true>,
        return_operand::<Last, false>,
    ]
    [
        arithmetic(MUL, Floats, Register, Register) arithmetic(MUL, Floats, Register, Last)
        arithmetic(MUL, Floats, Last, Register)
    ] then [
        arithmetic::<MUL, Floats, Register, Register, Dispatch>,
        arithmetic::<ADD, Floats, Register, Last, Dispatch>,
        arithmetic::<SUB, Floats, Register, Last, Dispatch>,
        arithmetic::<ADD, Floats, Last, Register, Dispatch>,
    ]
    [length(Register) length(Last)] then [
        arithmetic::<ADD, Integers, Last, Constant, Dispatch>,
        compare::<EQUAL, Integers, Last, Constant, Branch<false>>,
    ]
    [
        set_item(Register, Register) set_item(Register, Last) set_item(Register, StoredConstant)
        arithmetic(ADD, Floats, Register, Last)
    ] then [
        count::<true>,
    ]
}
