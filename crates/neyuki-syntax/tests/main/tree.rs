use neyuki_syntax::ast::*;
use neyuki_syntax::{Arena, Dialect, Span, Visitor, parse, parse_type};

/// Compares `expect` with `input` after marking its statements `‹so›` and its operations `«so»`.
#[track_caller]
fn check(expect: &str) {
    let input = expect.replace(['‹', '›', '«', '»'], "");
    let arena = Arena::new();
    let chunk = parse(&arena, input.as_bytes(), Dialect::Neyuki);
    assert_eq!(chunk.errors, []);
    let mut marker = Marker { input: &input, copied: 0, out: String::new() };
    marker.block(&chunk.block);
    assert_eq!(marker.out + &input[marker.copied..], expect);
}

struct Marker<'i> {
    input: &'i str,
    copied: usize,
    out: String,
}

impl Marker<'_> {
    fn around(&mut self, span: Span, [open, close]: [char; 2], inside: impl FnOnce(&mut Self)) {
        self.mark(span.start, open);
        inside(self);
        self.mark(span.end, close);
    }

    fn mark(&mut self, offset: u32, mark: char) {
        self.out += &self.input[self.copied..offset as usize];
        self.out.push(mark);
        self.copied = offset as usize;
    }
}

impl<'a> Visitor<'a> for Marker<'_> {
    fn statement(&mut self, statement: &'a Statement<'a>) {
        self.around(statement.span, ['‹', '›'], |marker| statement.walk(marker));
    }

    fn expression(&mut self, expression: &'a Expr<'a>) {
        match expression.kind {
            ExprKind::Unary(..) | ExprKind::Binary(_) => {
                self.around(expression.span, ['«', '»'], |marker| expression.walk(marker));
            }
            _ => expression.walk(self),
        }
    }
}

#[test]
fn precedence() {
    check("‹«a or «b and «c ?? «d == «e | «f ~ «g & «h <<< «i .. «j + «k * «-«l ^ m»»»»»»»»»»»»»›");
    check("‹««««a ^ b» * c» + d - e» < f»›");
    check("‹«2 ^ «-«3 ^ 4»»»›; ‹««not a» == b»›");
}

#[test]
fn line_breaks_end_only_string_and_table_arguments() {
    check("‹f 'a' {} `b`\n(c)›\n‹'d'› ‹g›\n‹{}›");
    check("‹return\nf()› ‹return›; ‹«x ~= 1»›");
}

#[test]
fn contextual_words() {
    check("‹match = 1› ‹match(a, b)› ‹match(a).b = 1› ‹enum.x = 1› ‹goto = 1› ‹case++›");
    check("‹match «(a) + 1» case 1: ‹return› default: ‹return default› end›");
    check("‹enum E A, if(x, y,); B() end› ‹goto x› ‹::x::› ‹t = { end = t.end, f --c\n= 1 }›");
}

#[test]
fn a_colon_in_a_case_header() {
    check("‹match x case n if «n > top»: ‹print(n)› end›");
    check("‹match x case n if n:ok(a:b()): ‹o:m()› end›");
    check("‹match x case n if top:‹print(n)› case «-1»:‹f()›\n‹o:m()› end›");
    check("‹match x case E.V(«1 | 2», W(y), E.U) if `{y:m()}`: end›");
}

#[test]
fn notes_are_skipped() {
    check("‹f()[cite: 1, 2].x = t[cite]› ‹t[cite:get()] = 1›");
}

#[test]
fn where_an_annotation_ends() {
    check("‹local a: List<int>, b: {x: int, y: int}? = 1›");
    check("‹local a: int› ‹f()› ‹local b: [[int]]› ‹g()› ‹local c: function›\n‹(h)()›");
    check("‹local a:\nint |\nnil ->\nint›\n‹f()›");
    check("‹function f(a: (int) -> int, ...: int): (int, ...any) ‹return› end›");
}

fn describe(parsed: &Type<'_>) -> String {
    let join = |types: &mut dyn Iterator<Item = &Type<'_>>| {
        types.map(describe).collect::<Vec<_>>().join(" ")
    };
    match parsed.kind {
        TypeKind::Named(name) => name.to_owned(),
        TypeKind::Optional(inner) => format!("optional({})", describe(inner)),
        TypeKind::Union(members) => format!("union({})", join(&mut members.iter())),
        TypeKind::Array(element) => format!("array({})", describe(element)),
        TypeKind::Record(fields) => {
            format!("record({})", join(&mut fields.iter().map(|field| &field.1)))
        }
        TypeKind::Map(key, value) => format!("map({} {})", describe(key), describe(value)),
        TypeKind::Tuple(members) => format!("tuple({})", join(&mut members.iter())),
        TypeKind::Function(from, to) => format!("function({} {})", describe(from), describe(to)),
        TypeKind::Any => "*".to_owned(),
    }
}

#[test]
fn types() {
    for (text, expect) in [
        (" a?? | [[b]] ", "union(optional(a) array(array(b)))"),
        ("{ [a]: {b}, }", "map(a array(b))"),
        ("{ x: a, -- note\n end: {}, }", "record(a record())"),
        ("(x: a, ...b) -> () | c", "function(tuple(a *) union(tuple() c))"),
        ("List<int>", "*"),
        ("ui.Node", "*"),
        ("'a' | 'b'", "*"),
        ("", "*"),
    ] {
        assert_eq!(describe(&parse_type(&Arena::new(), text.as_bytes()).unwrap()), expect);
    }
}
