//! Large and deep sources, on the 2 MiB stack of a test thread.

use neyuki_compiler::Dialect::{Lua, Neyuki};
use neyuki_compiler::{Program, compile};

use crate::{find, lua, nyk, program};

fn numbered(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

fn refusal(source: &str) -> String {
    compile(source.as_bytes(), "big", Lua).unwrap_err().to_string()
}

#[test]
fn the_deepest_nesting_that_parses_compiles() {
    const LONG_LISTS: &str = "a or a or a or a and a and a and function() a() a() a() \
        match a case 1: case 2: case 3: case 4 if ";
    let shapes = [
        ("x = ", "function() return ", " end"),
        ("x = ", "{ a, k = ", " }"),
        ("x = ", "f(a, ", ")"),
        ("x = ", "t[", "]"),
        ("x = ", "a or b and c == d .. e + -(", ")"),
        ("x = ", "a or b and c == d | e ~ f & g << h .. i + j * k ^ (", ")"),
        ("x = ", "`{", "}`"),
        ("x = ", "a ^ function() a, b = 1, a ^ ", " end"),
        ("x = ", "a .. function() for k in a, a ^ ", " do end end"),
        ("x = ", "a or a or a or a and a and a and a.b.c:d { 1, 2, 3, ", " }"),
        ("x = ", LONG_LISTS, " : end end"),
        ("", "if a then ", " end"),
        ("", "for k in t do ", " end"),
        ("", "repeat ", " until a"),
        ("", "match a case V(b): ", " end"),
        ("", "function t.f() ", " end"),
        ("", "local function f() enum E V(a) end ", " end"),
    ];
    for (start, open, close) in shapes {
        let source = |depth| format!("{start}{}a{}", open.repeat(depth), close.repeat(depth));
        let parses = |&depth: &usize| {
            let (arena, source) = (neyuki_syntax::Arena::new(), source(depth));
            neyuki_syntax::parse(&arena, source.as_bytes(), Neyuki).errors.is_empty()
        };
        let deepest = Vec::from_iter(1..1000).partition_point(parses);
        assert!(deepest >= 50, "{open}");
        let compiled = program(&source(deepest), Neyuki);
        assert!(Program::from_bytes(&compiled.to_bytes(false)).is_ok());
    }
}

#[test]
fn flat_chains_need_few_registers() {
    for link in [" + a", " .. a", " or a", " ?? a", " == a", ".a", ":a()", "[a]"] {
        let main = nyk(&format!("x = a{}", link.repeat(100_000)));
        assert!(main.code.len() > 100_000 && main.frame_size < 5000, "{link}");
    }
    let main = lua(&format!("if a then {} end", "f() elseif a then ".repeat(100_000)));
    assert_eq!(main.frame_size, 3);
}

#[test]
fn long_lists_go_through_a_table() {
    let main = lua(&format!("f({}1)", "1,".repeat(249_999)));
    assert_eq!(find(&main, "Spread") + 1, find(&main, "Call"));
    assert!(main.frame_size < 100);
    let main = lua(&format!("f({}g())", "1,".repeat(249_999)));
    assert_eq!(find(&main, "Prepend") + 1, find(&main, "Call"));
    assert!(main.frame_size < 100);
}

#[test]
fn a_long_function_keeps_its_lines_and_constants() {
    let main = lua(&numbered(100_000, "\n", |n| format!("x = {n}")));
    assert_eq!((main.line(99_999), main.listed_constants.len()), (100_000, 100_001));
}

#[test]
fn thousands_of_locals_and_upvalues_fit() {
    let names = numbered(2000, ", ", |n| format!("v{n}"));
    let main = lua(&format!("local {names}; return function() {names} = {names} end"));
    assert_eq!(main.children[0].upvalues.len(), 2000);
}

#[test]
fn passing_a_limit_names_it() {
    let names = |prefix, count| numbered(count, ", ", |n| format!("{prefix}{n}"));
    assert_eq!(
        refusal(&format!("local {}", names("v", 10_001))),
        "big:1: too many local variables (limit is 10000) in main function"
    );
    let (a, b) = (names("a", 6000), names("b", 6000));
    assert_eq!(
        refusal(&format!(
            "local {a} function f() local {b}\nreturn function() return {a}, {b} end end"
        )),
        "big:2: too many upvalues (limit is 10000) in function at line 2"
    );
    assert_eq!(
        refusal(&format!("{} = f()", names("g", 70_000))),
        "big:1: too many registers (limit is 65000) in main function"
    );
}
