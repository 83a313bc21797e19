//! The instructions that each construct compiles to.

use neyuki_compiler::Dialect::{self, Lua, Neyuki};
use neyuki_compiler::{Options, Program, compile, compile_chunk};
use neyuki_syntax::{Arena, parse};

use crate::program;

/// The instructions of the function listed at `index`, without the final return.
fn instructions(program: &Program, index: usize) -> String {
    let listing = program.to_string();
    let function = listing.split("\n\n").nth(index).unwrap();
    let mut ops: Vec<_> = function.lines().filter_map(|line| line.split_once("] ")).collect();
    ops.pop();
    ops.iter().map(|(_, op)| *op).collect::<Vec<_>>().join("; ")
}

/// Compiles `body` with the parameters `a`, `b` and `t`, and the upvalue `f`.
#[track_caller]
fn check(dialect: Dialect, body: &str, expected: &str) {
    let program = program(&format!("local f; return function(a, b, t) {body} end"), dialect);
    assert_eq!(instructions(&program, 1), expected, "{body}");
}

#[track_caller]
fn check_both(body: &str, expected: &str) {
    check(Neyuki, body, expected);
    check(Lua, body, expected);
}

#[test]
fn results_go_straight_to_their_destination() {
    check_both("a = b * 2 + a", "Binary Mul r3 r1 2; Binary Add r0 r3 r0");
    check_both("t.x = a", r#"SetIndex r2 "x" r0"#);
    check_both("a = b > 1", "Compare Less true r0 1 r1");
    check_both("a = a or 1", "JumpIf Truthy true r0 @2; Move r0 1");
    check_both("a = b and t", "JumpIf Truthy true r1 @3; Move r0 r1; Jump @4; Move r0 r2");
    check_both("return t[a]", "GetIndex r3 r2 r0; ReturnOne r3");
    check_both(
        "return t:m(a)",
        r#"GetMethod r3 r2 "m"; Move r6 r0; TailCall r3 2; Return r3 open"#,
    );
}

#[test]
fn only_arithmetic_on_literals_folds() {
    check_both("a = 60 * (59 + 1) - -1", "Move r0 3601");
    check_both("a = 1 + 2 + b + 3", "Binary Add r3 3 r1; Binary Add r0 r3 3");
    check_both("a = 1 // 0", "Binary FloorDiv r0 1 0");
    check_both("a = 1 | 2", "Binary BitOr r0 1 2");
    check(Neyuki, "a = b ^ 2 ^ 3", "Binary Pow r0 r1 8");
    check(Lua, "a = 2 ^ 3", "Move r0 8.0");
}

#[test]
fn neyuki_copies_an_operand_only_before_a_call() {
    let call = "GetUpvalue r4 u0; Call r4 0 1";
    check(Neyuki, "a = b + f()", &format!("Move r3 r1; {call}; Binary Add r0 r3 r4"));
    check(
        Neyuki,
        "t[f()] = 1",
        "Move r3 1; Move r4 r2; GetUpvalue r5 u0; Call r5 0 1; SetIndex r4 r5 r3",
    );
    check(Neyuki, "a = b + t[1]", "GetIndex r3 r2 1; Binary Add r0 r1 r3");
    check(Lua, "a = b + f()", "GetUpvalue r3 u0; Call r3 0 1; Binary Add r0 r1 r3");
}

#[test]
fn multiple_assignment_takes_the_fewest_moves() {
    check_both("a, b = b, a", "Move r3 r1; Move r1 r0; Move r0 r3");
    check_both("a, b = 1, t", "Move r1 r2; Move r0 1");
    check(Neyuki, "a, t[a] = 2, b", "Move r0 2; SetIndex r2 r0 r1");
    check(Lua, "t[a], a = b, 2", "Move r3 r0; Move r0 2; SetIndex r2 r3 r1");
}

#[test]
fn conditions_are_fused_and_threaded() {
    check_both(
        "if a ~= nil and not (b < 1) then a = 1 end",
        "JumpIf Nil true r0 @3; JumpCompare Less true r1 1 @3; Move r0 1",
    );
    check_both(
        "while a do if b then break end end",
        "JumpIf Truthy false r0 @3; JumpIf Truthy true r1 @3; Jump @0",
    );
    check_both(
        "while true do if a then b = 1 else b = 2 end end",
        "JumpIf Truthy false r0 @3; Move r1 1; Jump @0; Move r1 2; Jump @0",
    );
}

#[test]
fn constructors_start_with_one_instruction() {
    check_both("t = { x = a, y = 1 }", r#"Move r3 r0; Move r4 1; NewRecord r2 r3 {"x", "y"}"#);
    check_both(
        "t = { a, f() }",
        "Move r3 r0; GetUpvalue r4 u0; Call r4 0 open; NewArray r2 r3 open 2",
    );
    check_both(
        "local r = { x = 1, x = 2 }",
        r#"Move r3 1; NewRecord r3 r3 {"x"}; InitIndex r3 "x" 2"#,
    );
}

#[test]
fn a_key_beats_an_earlier_item_only_in_neyuki() {
    let source = "local r = { a, [1] = b }";
    check(Neyuki, source, "Move r3 r0; NewArray r3 r3 1 1; InitIndex r3 1 r1");
    check(Lua, source, "NewArray r3 r3 0 1; Move r4 r0; InitIndex r3 1 r1; InitList r3 r4 1 1");
}

#[test]
fn compound_assignment_evaluates_its_target_once() {
    check(Neyuki, "a--", "Binary Add r0 r0 -1");
    check(
        Neyuki,
        "t[#t] *= 2",
        "Length r3 r2; GetIndex r4 r2 r3; Binary Mul r4 r4 2; SetIndex r2 r3 r4",
    );
    check(Neyuki, "a ??= b", "JumpIf Nil false r0 @2; Move r0 r1");
    check(Neyuki, "a ..= b .. t", "Move r3 r0; Move r4 r1; Move r5 r2; Concat r0 r3 3");
}

#[test]
fn continue_in_repeat_clears_the_locals_it_skips() {
    check(
        Neyuki,
        "repeat if a then continue end local c = 1 until c",
        "JumpIf Truthy true r0 @3; Move r3 1; Jump @4; Move r3 nil; \
         JumpIf Truthy true r3 @6; Jump @0",
    );
}

#[test]
fn the_last_default_runs_after_every_case() {
    check(
        Neyuki,
        "match a default: b = 1 case 5: b = 2 default: b = 3 end",
        "Move r3 r0; JumpCompare Equal false r3 5 @4; Move r1 2; Jump @7; \
         Move r1 3; Jump @7; Move r1 1",
    );
}

#[test]
fn every_way_out_of_a_marked_scope_closes_it() {
    check(
        Lua,
        "local c <close> = a return f()",
        "Move r3 r0; MarkClose r3; GetUpvalue r4 u0; Call r4 0 open; Close r0; Return r4 open; \
         Close r0",
    );
    check(
        Lua,
        "::top:: do local c <close> = a if b then goto out end goto top end ::out:: a = 1",
        "Move r3 r0; MarkClose r3; JumpIf Truthy true r1 @6; Close r3; Jump @0; Close r3; \
         Close r3; Move r0 1",
    );
}

#[test]
fn a_local_environment_holds_the_globals() {
    check(Lua, "local _ENV = t x = y", r#"Move r3 r2; GetIndex r4 r3 "y"; SetIndex r3 "x" r4"#);
}

#[test]
fn top_level_declarations_can_become_globals() {
    let arena = Arena::new();
    let source = b"local x = 1 function f() return g(x) end function g() end do local y = x end";
    let options = Options { top_level_globals: true };
    let program = compile_chunk(&parse(&arena, source, Neyuki), "repl", options).unwrap();
    assert_eq!(
        instructions(&program, 0),
        r#"SetGlobal "x" 1; Closure r0 f0; SetGlobal "f" r0; Closure r0 f1; SetGlobal "g" r0; GetGlobal r0 "x""#
    );
    assert!(program.main().children[0].upvalues.is_empty());
}

#[test]
fn a_const_cannot_be_assigned() {
    for declaration in
        ["const c = 1", "enum c end", "global const c", "local c const function c() end"]
    {
        let error = compile(format!("{declaration}\nc += 1").as_bytes(), "x", Neyuki).unwrap_err();
        assert_eq!(error.to_string(), "x:2: cannot assign to const variable 'c'");
    }
    program("local c c = 1 const function c() end", Neyuki);
    program("const c = 1 return; c = 2", Neyuki);
}

#[test]
fn a_syntax_error_reads_as_in_lua() {
    let error = compile(b"x = 1\ny = = 2", "@file.lua", Lua).unwrap_err();
    assert_eq!(error.one_line("file.lua"), "file.lua:2: unexpected symbol near '='");
    assert_eq!(error.diagnostics()[0].span.range(), 10..11);
}
