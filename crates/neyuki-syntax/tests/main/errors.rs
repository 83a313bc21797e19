use neyuki_syntax::Dialect::{self, Lua, Neyuki};
use neyuki_syntax::{Arena, SyntaxError, parse};

fn errors(dialect: Dialect, input: &str) -> Vec<SyntaxError> {
    parse(&Arena::new(), input.as_bytes(), dialect).errors
}

#[track_caller]
fn check(dialect: Dialect, input: &str, expect: &str) {
    let show = |error: &SyntaxError| format!("{}: {}", error.line, error.message);
    assert_eq!(errors(dialect, input).iter().map(show).collect::<Vec<_>>().join("\n"), expect);
}

#[test]
fn lua_grammar() {
    check(Lua, "a, b c", "1: '=' expected near 'c'");
    check(Lua, "x\n\n'a\\65' y = = 1", "3: unexpected symbol near '='");
    check(Lua, "f() = 1", "1: syntax error near '='");
    check(Lua, "function f()\n", "2: 'end' expected (to close 'function' at line 1) near <eof>");
    check(Lua, "return 1 'a\\65'", "1: <eof> expected near ''aA''");
    check(Lua, "for i do end", "1: '=' or 'in' expected near 'do'");
    check(Lua, "a:b.c()", "1: function arguments expected near '.'");
    check(Lua, "function f(a,) end", "1: <name> or '...' expected near ')'");
    check(
        Lua,
        "function f() g(...) end",
        "1: cannot use '...' outside a vararg function near '...'",
    );
    check(Lua, "x += 1", "1: syntax error near '+'");
}

#[test]
fn lua_tokens() {
    check(Lua, "x = 1..2gh", "1: malformed number near '1..2g'");
    check(Lua, "x = 'a\\tb\n", "1: unfinished string near ''a\tb'");
    check(Lua, "x = 'a\\q'", "1: invalid escape sequence near ''a\\q'");
    check(Lua, "x = '\\x4g'", "1: hexadecimal digit expected near ''\\x4g'");
    check(Lua, "x = '\\256'", "1: decimal escape too large near ''\\256''");
    check(Lua, "x = '\\u{80000000}'", "1: UTF-8 value too large near ''\\u{80000000'");
    check(Lua, "x = '\\u1'", "1: missing '{' near ''\\u1'");
    check(Lua, "x = [=a", "1: invalid long string delimiter near '[='");
    check(Lua, "\n--[[\n", "3: unfinished long comment (starting at line 2) near <eof>");
    check(Lua, "\x01", "1: unexpected symbol near '<\\1>'");
}

#[test]
fn lua_attributes_and_jumps() {
    check(Lua, "local a <big>", "1: unknown attribute 'big'");
    check(Lua, "local a <close>, b <close>", "1: multiple to-be-closed variables in local list");
    check(
        Lua,
        "local a <const> function f() a = 1 end",
        "1: attempt to assign to const variable 'a'",
    );
    check(Lua, "while a do f(function() break end) end\n", "1: break outside loop at line 1");
    check(Lua, "goto a\ndo ::a:: end", "2: no visible label 'a' for <goto> at line 1");
    check(Lua, "::a:: do\n::a:: end", "2: label 'a' already defined on line 1");
    let jump = "1: <goto a> at line 1 jumps into the scope of local 'x'";
    check(Lua, "repeat goto a local x ::a:: until x", jump);
    check(Lua, "do ::a:: end goto a local x ::a:: ; ::b::", "");
}

#[test]
fn neyuki_rules() {
    check(Neyuki, "continue\n", "1: continue outside a loop");
    check(Neyuki, "f() end", "1: <eof> expected near 'end'");
    check(Neyuki, "local global", "1: <name> expected near <eof>");
    check(Neyuki, "x = `{}`", "1: unexpected symbol near '}`'");
    check(Neyuki, "x = `{a b}`", "1: '}' expected near 'b'");
    check(Neyuki, "x = 0b12", "1: malformed number near '0b12'");
    check(Neyuki, "x = '\\u{D800}'", "1: not a Unicode scalar value near ''\\u{D800}'");
    check(Neyuki, "(a)++", "1: syntax error near '++'");
    check(Neyuki, "match x\ncase 1:", "2: 'end' expected (to close 'match' at line 1) near <eof>");
}

#[test]
fn a_lookalike_character_is_named() {
    let quote = "1: unexpected symbol near '<\\226>' (the character '“', U+201C typographic quote)";
    check(Neyuki, "print(“hi”)", quote);
    assert!(errors(Lua, "local\u{A0}x")[0].message.contains("U+00A0 no-break space"));
}

#[test]
fn parsing_resumes_at_the_next_statement() {
    let input = "function f()\n  if a = 1 then\n    b()\n  end\n  c = )\nend\nlocal 1\nd()";
    let expect =
        "2: 'then' expected near '='\n5: unexpected symbol near ')'\n7: <name> expected near '1'";
    check(Lua, input, expect);
    assert_eq!(parse(&Arena::new(), input.as_bytes(), Lua).block.statements.len(), 3);
}

#[test]
fn unfinished_input_is_told_from_wrong_input() {
    for input in
        ["if a then", "x = {", "x = 1 +", "x = [[", "x = 'a\n", "x = `{", "local a: {", "match(x"]
    {
        assert!(errors(Neyuki, input)[0].is_unfinished, "{input}");
    }
    for input in ["x = )", "break", "goto a", "x = 0x"] {
        assert!(!errors(Neyuki, input)[0].is_unfinished, "{input}");
    }
}
