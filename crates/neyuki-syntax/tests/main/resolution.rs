use neyuki_syntax::Dialect::{self, Lua, Neyuki};
use neyuki_syntax::ast::*;
use neyuki_syntax::{Arena, Binding, Chunk, Visitor, parse};

/// Lists, in source order, each name in an expression (`x0` is variable 0), each `function`
/// statement (`+` declares, `=` stores), and each variable brought forward (`^`).
#[track_caller]
fn check(dialect: Dialect, input: &str, expect: &str) {
    let arena = Arena::new();
    let chunk = parse(&arena, input.as_bytes(), dialect);
    assert_eq!(chunk.errors, []);
    let mut lister = Lister { chunk: &chunk, found: Vec::new() };
    lister.block(&chunk.block);
    assert_eq!(lister.found.join(" "), expect);
}

struct Lister<'a> {
    chunk: &'a Chunk<'a>,
    found: Vec<String>,
}

impl Lister<'_> {
    fn note(&mut self, prefix: &str, name: &Name) {
        let text = self.chunk.names.text(name.symbol);
        self.found.push(match name.binding() {
            Binding::Variable(id) => format!("{prefix}{text}{}", id.index()),
            Binding::Environment(id) => format!("{prefix}_ENV{}.{text}", id.index()),
            Binding::Global(kind) => format!("{prefix}{text}:{kind:?}"),
        });
    }
}

impl<'a> Visitor<'a> for Lister<'a> {
    fn statement(&mut self, statement: &'a Statement<'a>) {
        let forward = self.chunk.variables.forward_before(statement);
        self.found.extend(forward.map(|id| format!("^{}", id.index())));
        if let StatementKind::Function(function) = statement.kind {
            self.note(if function.declares() { "+" } else { "=" }, &function.name);
        }
        statement.walk(self);
    }

    fn expression(&mut self, expression: &'a Expr<'a>) {
        if let Some(name) = &expression.name() {
            self.note("", name);
        }
        expression.walk(self);
    }
}

#[test]
fn locals_and_globals() {
    check(Neyuki, "local a = a local a = a do local a end f(a)", "a:Redeclared a0 f:Unknown a1");
    check(
        Neyuki,
        "print(g) local g do global g end print(g)",
        "print:Known g:Known print:Known g0",
    );
    check(Neyuki, "repeat local a until a for a = a, 1 do a() end", "a0 a:Unknown a1");
    check(Neyuki, "match 1 case V(a, b) if a: b() default: b() end", "a0 b1 b:Unknown");
}

#[test]
fn function_statements() {
    check(Neyuki, "local f do function f() end local function f() end end", "=f0 +f1");
    check(Neyuki, "local f local function f() function f() end end", "=f0 +f1");
    check(Neyuki, "local f const function f() end function f() end", "=f0 +f1");
    check(Neyuki, "local f global function f() f() end", "=f:Known f0");
    check(Lua, "function f() end local f local function f() end", "=_ENV0.f +f2");
}

#[test]
fn forward_references() {
    check(Neyuki, "1 do a(b) end function b() end function a() end", "^0 ^1 a0 b1 =b1 =a0");
    check(Neyuki, "local f = function() f() end f()", "^0 f0 f0");
    check(Neyuki, "do f() function f() end end function f() end", "^0 f0 =f0 +f1");
    check(Neyuki, "print() function print() end", "print:Known +print0");
    check(Neyuki, "f() local f function f() end", "f:Unknown =f0");
    check(Neyuki, "f() do function f() end end", "f:Unknown +f0");
}

#[test]
fn the_environment_is_a_variable_in_lua_only() {
    check(Lua, "a() local _ENV = _ENV a()", "_ENV0.a _ENV0 _ENV1.a");
    check(Neyuki, "local _ENV a()", "a:Unknown");
}

#[test]
fn variables_know_how_they_are_used() {
    let source = b"local a, b, c = 1 b = a function a:m() c += 1 end";
    let arena = Arena::new();
    let chunk = parse(&arena, source, Neyuki);
    let uses: Vec<_> = (chunk.variables.all().iter())
        .map(|v| (chunk.names.text(v.name), v.function.0, v.is_read, v.is_assigned, v.is_captured))
        .collect();
    let expect = [
        ("a", 0, true, false, false),
        ("b", 0, false, true, false),
        ("c", 0, true, true, true),
        ("self", 1, false, false, false),
    ];
    assert_eq!(uses, expect);
}

#[test]
fn a_goto_shares_the_number_of_its_label() {
    let arena = Arena::new();
    let chunk = parse(&arena, b"::a:: goto b goto a ::b::", Lua);
    let kinds: Vec<_> = chunk.block.statements.iter().map(|statement| &statement.kind).collect();
    use StatementKind::{Goto, Label};
    let [Label(a), Goto(to_b), Goto(to_a), Label(b)] = kinds[..] else { panic!("{kinds:?}") };
    assert_eq!((to_a.id(), to_b.id()), (a.id(), b.id()));
    assert_ne!(a.id(), b.id());
    assert_eq!((a.ends_block(), b.ends_block()), (false, true));
}
