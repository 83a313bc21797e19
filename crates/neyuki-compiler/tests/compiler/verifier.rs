//! Each rule of the verifier, broken in a function that is otherwise sound.

use std::sync::Arc;

use neyuki_compiler::Dialect;
use neyuki_compiler::bytecode::Count::{Fixed, Open};
use neyuki_compiler::bytecode::*;

use crate::{find, lua, program};

#[track_caller]
fn check(source: &str, damage: impl FnOnce(&mut Function), fault: &str) {
    let mut main = lua(source);
    damage(Arc::get_mut(&mut main).unwrap());
    let refusal = program("", Dialect::Lua).with_main(&main).unwrap_err().to_string();
    assert!(refusal.contains(fault), "{refusal}");
}

/// Replaces the last instruction called `name`.
#[track_caller]
fn check_op(source: &str, name: &str, op: Op, fault: &str) {
    check(source, |main| main.code[find(main, name)] = op, fault);
}

const R0: Reg = Reg(0);
const FILLER: Op = Op::Not { dst: R0, src: R0 };

#[test]
fn indices_must_be_in_range() {
    let ops = [
        Op::Move { dst: Reg(1), src: Src::Reg(R0) },
        Op::Move { dst: R0, src: Src::Const(Const(1)) },
        Op::GetUpvalue { dst: R0, upvalue: Upvalue(1) },
        Op::Closure { dst: R0, child: Child(0) },
        Op::NewRecord { dst: R0, first: R0, keys: KeyList(0) },
        Op::Jump { to: Target(2) },
    ];
    for op in ops {
        check_op("local a = 1", "Move", op, "an operand is out of range");
    }
}

#[test]
fn implied_registers_must_be_in_the_frame() {
    let ops = [
        Op::GetMethod { func: R0, object: R0, name: Const(0) },
        Op::Call { func: R0, args: Fixed(0), results: Fixed(0) },
        Op::TailCall { func: R0, args: Fixed(0) },
        Op::Concat { dst: R0, first: R0, count: 3 },
        Op::NewArray { dst: R0, first: R0, count: Fixed(3), capacity: 0 },
        Op::NewRecord { dst: R0, first: Reg(1), keys: KeyList(0) },
        Op::Vararg { dst: R0, count: Fixed(3) },
        Op::Return { first: R0, count: Fixed(3) },
        Op::ForPrep { state: R0, exit: Target(3) },
        Op::IterCall { state: R0, vars: 1 },
    ];
    for op in ops {
        check_op("x = { a = 1, b = 2 }", "NewRecord", op, "it passes the frame's end");
    }
    check("for k in t do end", |main| main.frame_size -= 1, "it passes the frame's end");
    check("for i = 1, 2 do end", |main| main.frame_size -= 1, "wrong debug tables");
}

#[test]
fn tables_must_agree_with_the_function() {
    let capture = |main: &mut Function| {
        Arc::get_mut(&mut main.children[0]).unwrap().upvalues[0].from = Capture::Local(Reg(9));
    };
    check("local a; return function() return a end", capture, "wrong captures");
    check("", |main| main.params = 2, "wrong parameters");
    check("", |main| main.code[0] = FILLER, "wrong last instruction");
    check("x = 1", |main| main.listed_constants[0] = Const(9), "wrong listed constants");
    check("x = { a = 1 }", |main| main.key_lists[0][0] = Const(9), "wrong key lists");
    check("x = 1", |main| main.code = main.code[1..].into(), "wrong debug tables");
}

#[test]
fn a_call_must_lie_above_the_variables() {
    let call = Op::Call { func: R0, args: Fixed(0), results: Fixed(0) };
    check_op("local a, b = 1, 2 f()", "Call", call, "its call overlaps a variable");
}

#[test]
fn open_lists_must_be_taken_at_once() {
    check_op("return ...", "Vararg", FILLER, "no open list is given");
    check_op("f(...)", "Call", FILLER, "its open list is not taken");
    check_op("f(...)", "Vararg", Op::Vararg { dst: R0, count: Open }, "starts above");
    check_op("x = 1 return ...", "SetEnv", Op::Jump { to: Target(2) }, "it leads into a pair");
}

#[test]
fn control_must_keep_its_structure() {
    let backward = Op::JumpIf { test: Test::Nil, expect: true, src: R0, to: Target(0) };
    check_op("if a then end", "JumpIf", backward, "it leads backward");
    for name in ["ForPrep", "ForLoop", "IterPrep", "IterCall", "IterLoop"] {
        check_op("for i = 1, 2 do end for k in t do end", name, FILLER, "its partner is missing");
    }
    let taker = Op::NewArray { dst: R0, first: R0, count: Open, capacity: 0 };
    check("return f()", |main| main.code[2] = taker, "its partner is missing");
}

#[test]
fn counts_must_make_sense() {
    check("x = ...", |main| main.is_variadic = false, "not variadic");
    check_op("x = a .. b", "Concat", Op::Concat { dst: R0, first: R0, count: 0 }, "count is zero");
    let array = Op::NewArray { dst: R0, first: R0, count: Fixed(0), capacity: 1 << 30 };
    check_op("x = { 1 }", "NewArray", array, "capacity is out of range");
    let items = Op::InitList { table: R0, first: R0, count: Fixed(1), index: 0 };
    check_op("x = { 1 }", "NewArray", items, "index is out of range");
}
