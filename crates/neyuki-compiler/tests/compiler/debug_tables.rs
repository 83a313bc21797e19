//! What a compiled function says about its source.

use neyuki_compiler::bytecode::{Constant, Function, Number, Op, Reg, Src};

use crate::{find, lua, nyk};

fn listed(function: &Function) -> Vec<String> {
    let show = |constant: &Constant| match constant {
        Constant::String(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        Constant::Number(Number::Int(integer)) => integer.to_string(),
        Constant::Number(Number::Float(float)) => format!("{float:?}"),
        other => panic!("{other:?} is listed"),
    };
    function
        .listed_constants
        .iter()
        .map(|index| show(&function.constants[index.0 as usize]))
        .collect()
}

fn numbers(registers: impl Iterator<Item = Reg>) -> Vec<u16> {
    registers.map(|register| register.0).collect()
}

#[test]
fn constants_are_listed_as_the_source_spells_them() {
    let main =
        nyk("t.key = 60 * 60; for i = 1.0, 2 do i++ end; return `a{nil}`, true, 2, -0.0, 0.0");
    assert_eq!(listed(&main), ["t", "key", "3600", "1.0", "2", "a", "-0.0", "0.0"]);
}

#[test]
fn upvalues_and_children_keep_source_order() {
    let main = nyk("local a, b
        return function()
            a[function() return a end] = function() return b end
            b = 1
        end");
    let outer = &main.children[0];
    let upvalues: Vec<_> = outer.upvalues.iter().map(|it| (&*it.name, it.is_assigned)).collect();
    assert_eq!(upvalues, [("a", false), ("b", true)]);
    for (index, child) in outer.children.iter().enumerate() {
        assert_eq!(child.upvalues[0].name, outer.upvalues[index].name);
        assert_eq!(format!("{:?}", child.upvalues[0].from), format!("Upvalue(Upvalue({index}))"));
    }
    assert!(matches!(outer.code[0], Op::Closure { child, .. } if child.0 == 1));
    assert!(
        matches!(outer.code[find(outer, "SetUpvalue")], Op::SetUpvalue { upvalue, .. } if upvalue.0 == 1)
    );
}

#[test]
fn functions_have_their_declared_names_and_lines() {
    let main = lua("function t.u:m(x)\nend\nlocal f = function(...) end");
    let (method, anonymous) = (&main.children[0], &main.children[1]);
    assert_eq!((method.name.as_deref(), method.params), (Some("t.u.m"), 2));
    assert_eq!((method.first_line, method.last_line), (1, 2));
    assert_eq!((anonymous.name.as_deref(), anonymous.is_variadic), (None, true));
    assert_eq!(&*main.upvalues[0].name, "_ENV");
}

#[test]
fn a_parameter_becomes_a_cell_exactly_when_it_is_wrapped() {
    let function =
        &nyk("return function(a, b, c) return function() return a + c end end").children[0];
    let cells = |pc| function.locals_at(pc).map(|local| local.is_cell).collect::<Vec<_>>();
    assert_eq!(
        [cells(0), cells(1), cells(2)],
        [[false; 3], [true, false, false], [true, false, true]]
    );
}

#[test]
fn a_call_sees_locals_then_operands() {
    let main = nyk("local a; do local gone end; for k in a do local x = g(1, a + h()) end");
    let pc = main.code.iter().position(|op| op.name() == "Call").unwrap();
    let named = main.locals_at(pc).filter(|local| !local.is_hidden);
    assert_eq!(named.map(|local| local.name).collect::<Vec<_>>(), ["a", "k"]);
    assert_eq!(main.locals_at(pc).filter(|local| local.name == "(for state)").count(), 4);
    assert_eq!(numbers(main.operands_at(pc)), [7, 9, 10]);
    assert_eq!(numbers(main.live_at(pc)), [10, 9, 7, 6, 5, 4, 3, 2, 1, 0]);
    assert_eq!(main.operands_at(find(&main, "Call")).count(), 0);
}

#[test]
fn values_are_traced_to_their_origin() {
    let cases = [
        ("f()", "global f"),
        ("local f; f()", "local f"),
        ("local f; local function g() return f end f()", "local f"),
        ("t.a.b()", "field b"),
        ("t[k]()", "field ?"),
        ("t:m()", "method m"),
        ("_ENV.f()", "global f"),
        ("local _ENV = t; f()", "global f"),
        ("('text')()", "constant text"),
        ("(a or b)()", "none"),
    ];
    for (source, expected) in cases {
        let main = lua(source);
        let origin = main.callee_origin(find(&main, "Call"));
        assert_eq!(origin.map_or("none".into(), |it| format!("{} {}", it.kind, it.name)), expected);
    }
    let inner = &lua("local up; return function() return up % 2 end").children[0];
    let pc = find(inner, "Binary");
    assert_eq!(inner.origin(pc, Src::Reg(Reg(0))).unwrap().kind, "upvalue");
    assert_eq!(inner.callee_origin(pc).unwrap().name, "mod");
}

#[test]
fn instructions_name_the_registers_they_use() {
    let main = lua("local a, b <close> = 1; f(a, g()); return function() return a end");
    let call = find(&main, "Call");
    assert_eq!(numbers(main.reads(call)), [2, 4, 5]);
    assert_eq!(numbers(main.writes(call - 1)), [5]);
    assert_eq!(numbers(main.reads(find(&main, "Closure"))), [0]);
    assert_eq!(numbers(main.reads(find(&main, "Close"))), [1]);
}

/// The expected lines are those of `luac -l` for Lua 5.4, with repeats left out.
#[test]
fn lines_follow_lua() {
    let cases: [(&str, &[u32]); 6] = [
        ("if\nf()\nthen\na = 1\nelse\na = 2\nend", &[2, 3, 4, 6, 7]),
        ("f(\n1,\na.b\n)", &[1, 2, 3, 4, 1, 4]),
        ("local t = {\nx = 1,\ny = 2,\n}\nreturn", &[1, 2, 3, 5]),
        ("for k in\np\ndo\nf()\nend", &[2, 3, 4, 2, 5]),
        ("function f()\nend", &[2, 1, 2]),
        ("x = a\n+\nb", &[2, 3, 2, 3]),
    ];
    for (source, expected) in cases {
        for main in [lua(source), nyk(&source.replace("function", "global function"))] {
            let mut lines: Vec<_> = (0..main.code.len()).map(|pc| main.line(pc)).collect();
            lines.dedup();
            assert_eq!(lines, expected, "{source}");
        }
    }
}

#[test]
fn columns_point_at_the_operation() {
    let main = nyk("local x = t.key + 1");
    assert_eq!(
        [find(&main, "GetIndex"), find(&main, "Binary")].map(|pc| main.column(pc)),
        [13, 17]
    );
}
