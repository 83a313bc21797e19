//! The metamethods through which Lua's arithmetic turns strings into numbers.

use neyuki_messages::string as errors;
use neyuki_number::{BinaryOp, UnaryOp, binary, unary};
use neyuki_vm::native::{Args, Argument, Fault, NativeInfo, Result, Step};
use neyuki_vm::{Cx, Dialect, Metamethod, Number, Value, native};

macro_rules! operators {
    ($($function:ident $declaration:ident $name:literal $op:ident,)*) => {
        /// The arithmetic fields of Lua's string metatable.
        pub(super) static METAMETHODS: &[&NativeInfo] = &[$(&$declaration,)* &NEGATE];

        $(
            /// Applies the operator to numbers and to strings that read as numbers.
            #[native(name = $name, raises(string::cannot_coerce))]
            fn $function<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Step<'gc>> {
                apply(cx, args, BinaryOp::$op, Metamethod::$op)
            }
        )*
    };
}

operators! {
    add ADD "__add" Add,
    subtract SUBTRACT "__sub" Sub,
    multiply MULTIPLY "__mul" Mul,
    divide DIVIDE "__div" Div,
    floor_divide FLOOR_DIVIDE "__idiv" FloorDiv,
    modulo MODULO "__mod" Mod,
    power POWER "__pow" Pow,
}

/// Negates a string that reads as a number.
#[native(name = "__unm", raises(string::cannot_coerce))]
fn negate<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Step<'gc>> {
    let Some(operand) = number(cx, args.at(0)) else { return defer(cx, args, Metamethod::Neg) };
    Ok(Step::value(cx.number(unary(UnaryOp::Neg, &operand, cx.number_rules(Dialect::Lua))?)))
}

fn apply<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    op: BinaryOp,
    metamethod: Metamethod,
) -> Result<'gc, Step<'gc>> {
    let Some((left, right)) = number(cx, args.at(0)).zip(number(cx, args.at(1))) else {
        return defer(cx, args, metamethod);
    };
    let result = binary(op, &left, &right, cx.number_rules(Dialect::Lua));
    Ok(Step::value(cx.number(result.map_err(Fault::unplaced)?)))
}

fn number<'gc>(cx: Cx<'gc>, operand: Value<'gc>) -> Option<Number> {
    Number::coerce(cx, Dialect::Lua, operand)
}

/// A string on the left came first, so the right operand's own metamethod has had no turn yet.
fn defer<'gc>(cx: Cx<'gc>, args: Args<'gc>, metamethod: Metamethod) -> Result<'gc, Step<'gc>> {
    let (left, right) = (args.at(0), args.at(1));
    let function = cx.metamethod(Dialect::Lua, right, metamethod);
    if right.as_string().is_some() || function.is_nil() {
        let operation = metamethod.name().trim_start_matches('_');
        return Err(errors::cannot_coerce(operation, left.type_name(), right.type_name()).into());
    }
    Ok(cx.call(function, &[left, right]))
}
