//! What the checker reports, and what it lets pass.

use neyuki_check::{Arity, Globals, Scrutiny};
use neyuki_syntax::{Arena, Diagnostic, Dialect, Severity, parse};

fn findings(source: &str, dialect: Dialect, scrutiny: Scrutiny) -> Vec<Diagnostic> {
    let mut globals: Globals = ["host", "print", "string"].into_iter().collect();
    globals.set_arity("string.rep", Arity { required: 2, limit: Some(3) });
    globals.set_arity("host", Arity { required: 1, limit: None });
    neyuki_check::check(&parse(&Arena::new(), source.as_bytes(), dialect), &globals, scrutiny)
}

/// Compares each finding's code and the text that it marks with `expect`.
#[track_caller]
fn check(dialect: Dialect, scrutiny: Scrutiny, input: &str, expect: &str) {
    let found = findings(input, dialect, scrutiny);
    let show = |finding: &Diagnostic| format!("{} {}", finding.code, &input[finding.span.range()]);
    assert_eq!(found.iter().map(show).collect::<Vec<_>>().join(", "), expect, "in {input}");
}

#[track_caller]
fn errors(input: &str, expect: &str) {
    check(Dialect::Neyuki, Scrutiny::Errors, input, expect);
}

#[track_caller]
fn lints(input: &str, expect: &str) {
    check(Dialect::Neyuki, Scrutiny::Lints, input, expect);
}

#[test]
fn unknown_names() {
    errors("print(a) b = 1 c += 1 function d.e() end", "E0001 a, E0001 b, E0001 c, E0001 d");
    errors("match 1 case A.B: case C.D(x): print(x) end", "E0001 A");
    errors("host(__any, getinfo) local x = x", "");
    errors("print(g) g = 2 do global g end", "");
    errors("function a() b() end function b() end local f = function() f() end", "");
    errors("print(later) local later = 1", "E0001 later");
}

#[test]
fn nothing_after_a_jump_is_rejected() {
    errors("for i = 1, 2 do continue; do a() end end return; const c = 1 c = 2", "");
    errors("do return end a()", "E0001 a");
}

#[test]
fn writes_to_consts() {
    errors("const a = 1 a = 2 a++ enum E end E ??= 1", "E0002 a, E0002 a, E0002 E");
    errors("function f() G = 2 end global const G = 1 G = 3", "E0002 G, E0002 G");
    errors("local f f = 1 const function f() end f = 2", "E0002 f");
    errors("const t = {} t.x = 1 const t.y = 2 function t() end t = 1", "");
    errors("global const G = 1 local G G = 2", "");
}

#[test]
fn duplicates() {
    errors("const a = 1 local a enum E end const E = 1", "E0005 a, E0005 E");
    errors("global const G = 1 do global G end global function G() end", "E0005 G, E0005 G");
    errors("local a local a const a = 1 do local a end global g global g", "");
}

#[test]
fn annotated_variables() {
    errors("local a: float, b: INT? = 1, -0x.8", "E0003 1, E0003 -0x.8");
    errors("local a: {int} | str a = {} a = 1 < 2 a ..= 1", "E0003 1 < 2");
    errors("global g: int = 1 g = 1 / 2 g = 1 / 2 * 2 g = 0xe", "E0003 1 / 2");
    errors("function f(p: int -> int) p = #p end", "E0003 #p");
    errors("local a: Point, b: function, c: int, d: List<int>, e: int = 1, 1, `s`, 1, ('s')", "");
    errors("local a: int = 1 local a = 2 a = 's'", "");
}

#[test]
fn kinds_flow_through_unchanged_variables() {
    errors("local a = 's' local b = a local c: int = b", "E0003 b");
    errors("function f(p: string?) local n: num = p end", "E0003 p");
    errors("local a = 's' local n: int = a a = 1", "");
    errors("local a, b = 's', 's' local n: int = a", "");
    errors("local a = 's' local n: int = a global a", "");
}

#[test]
fn return_types() {
    errors("function f(): (int, string) return 1, 2 end", "E0003 2");
    errors("function f(): int return end function g(): () return 1 end", "E0003 return, E0003 1");
    errors("function f(): int? return end function g(): int return 1, 's' end", "");
    errors("function f(): int local g = function(): int return 's' end end", "");
}

#[test]
fn argument_counts() {
    lints(
        "f(1) f(1, 2, 3) f(...) f(1, 2, f(1, 2)) function f(a, b) return a + b end",
        "E0004 f, E0004 f",
    );
    lints("function f(a, b: int?, c) return a, b, c or 1 end f(1) f()", "E0004 f");
    lints("string.rep('a') string.rep('a', 1) host() host(1, 2)", "E0004 string.rep, E0004 host");
    lints("function f(a) return a end f = print f() host = print host()", "");
}

#[test]
fn unused_shadowed_and_unreachable() {
    lints("local a, _b function f(p, _q) end for i = 1, 2 do end", "W0001 a, W0002 p");
    lints("local t = {} function t:m() end do local t print(t) end", "W0003 t");
    lints("while true do break a() b() end", "W0004 a() b()");
    lints("goto x print(1) ::x:: print(2)", "W0004 print(1)");
}

#[test]
fn a_syntax_error_is_reported_alone() {
    lints("local unused = unknown )", "E0050 )");
}

#[test]
fn lua_gets_only_warnings() {
    let source = "local count <const> = 1 local count = 2 print(cuont, count, unpack, g) g = 1";
    check(Dialect::Lua, Scrutiny::Lints, source, "W0001 count, E0001 cuont");
    check(Dialect::Lua, Scrutiny::Errors, source, "");
    let found = findings(source, Dialect::Lua, Scrutiny::Lints);
    assert!(found.iter().all(|finding| finding.severity == Severity::Warning));
    check(Dialect::Lua, Scrutiny::Lints, "local _ENV = {} prnit() host()", "");
}

#[test]
fn wording() {
    let source = "do local totals end prnit(total) x = 1\nconst c: int = 's' c = 1 local c \
                  global const g global g";
    let shown: Vec<_> = findings(source, Dialect::Neyuki, Scrutiny::Errors)
        .into_iter()
        .map(|finding| format!("{} / {}", finding.message, finding.help.unwrap_or_default()))
        .collect();
    let expect = [
        "cannot find variable 'prnit' in this scope / did you mean 'print'?",
        "cannot find variable 'total' in this scope / declare it with 'local total' or 'global total'",
        "variable 'x' is used before declaration / declare it with 'local x' or 'global x'",
        "type mismatch: expected 'int', found string / ",
        "cannot assign to const variable 'c' / 'c' is declared on line 2",
        "duplicate local variable 'c' / 'c' is declared on line 2",
        "duplicate global variable 'g' / 'g' is declared on line 2",
    ];
    assert_eq!(shown, expect);
}

#[test]
fn the_deepest_and_longest_trees_fit_the_stack() {
    errors(&format!("a{}", " + 1".repeat(100_000)), "E0001 a");
    errors(&format!("{}a{}", "print(function() ".repeat(127), " end)".repeat(127)), "E0001 a");
    errors(&format!("{}a{}", "1 or 1 + (".repeat(250), ")".repeat(250)), "E0001 a");
}

#[test]
fn definitions_give_globals_and_their_arities() {
    let definitions = "
        local Till: { cents: int }
        function Till:ring(cents: int) end
        global till: Till
        global function tax(cents: int, rate: number?): int end
        global text: table
        function text.join(separator: string, ...: string): string end";
    let (arena, mut globals) = (Arena::new(), Globals::default());
    globals.add_definitions(&parse(&arena, definitions.as_bytes(), Dialect::Neyuki));
    let input = "till:ring(tax(1)) text.join('', 'a') tax() tax(1, 2, 3) text.join() Till.x = 1";
    let script = parse(&arena, input.as_bytes(), Dialect::Neyuki);
    let found = neyuki_check::check(&script, &globals, Scrutiny::Lints);
    let marked: Vec<_> = found.iter().map(|it| (it.code, &input[it.span.range()])).collect();
    assert_eq!(
        marked,
        [("E0004", "tax"), ("E0004", "tax"), ("E0004", "text.join"), ("E0001", "Till")]
    );
}
