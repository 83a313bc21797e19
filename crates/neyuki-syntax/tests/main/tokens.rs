use neyuki_syntax::Dialect::{self, Lua, Neyuki};
use neyuki_syntax::ast::{Expr, ExprKind, StatementKind};
use neyuki_syntax::{Arena, LineIndex, parse, tokens};

#[track_caller]
fn check(dialect: Dialect, input: &str, expect: &str) {
    let texts: Vec<_> = tokens(input.as_bytes(), dialect).map(|t| &input[t.span.range()]).collect();
    assert_eq!(texts.join(" · "), expect);
}

#[track_caller]
fn check_string(dialect: Dialect, literal: &[u8], expect: &[u8]) {
    let (arena, source) = (Arena::new(), [b"return ", literal].concat());
    let chunk = parse(&arena, &source, dialect);
    assert_eq!(chunk.errors, []);
    match chunk.block.statements[0].kind {
        StatementKind::Return([Expr { kind: ExprKind::String(value), .. }]) => {
            assert_eq!(**value, expect)
        }
        ref other => panic!("not a string: {other:?}"),
    }
}

#[test]
fn symbols_take_the_longest_match_of_their_dialect() {
    check(
        Neyuki,
        "a>>>=b??=c!=d..=e->f++",
        "a · >>>= · b · ??= · c · != · d · ..= · e · -> · f · ++",
    );
    check(Lua, "a>>>=b..=c", "a · >> · >= · b · .. · = · c");
}

#[test]
fn a_decrement_touches_its_target() {
    check(
        Neyuki,
        "n-- t.end-- t[1]-- n --c",
        "n · -- · t · . · end · -- · t · [ · 1 · ] · -- · n · --c",
    );
    check(Neyuki, "f()--a\nend--b\n[[s]]--c", "f · ( · ) · --a · end · --b · [[s]] · --c");
    check(Lua, "n--c", "n · --c");
}

#[test]
fn a_neyuki_numeral_stops_where_it_cannot_go_on() {
    check(
        Neyuki,
        "1..2 0x_f.8p-1 0B1_0or 5.e 1_0.2_5e+3",
        "1 · .. · 2 · 0x_f.8p-1 · 0B1_0 · or · 5. · e · 1_0.2_5e+3",
    );
}

#[test]
fn holes_nest() {
    check(Neyuki, "`a{ {`{b}`} }}\\{`", "`a{ · { · `{ · b · }` · } · }}\\{`");
}

#[test]
fn comments_and_the_first_line_are_kept() {
    check(Lua, "\u{FEFF}#!lua\r--[=[ ]] ]=] a --[ b", "\u{FEFF}#!lua · --[=[ ]] ]=] · a · --[ b");
}

#[test]
fn escapes() {
    check_string(Lua, br#""\a\0491\x7e\z  \"\u{20AC}""#, "\x0711~\"€".as_bytes());
    check_string(
        Lua,
        br"'\u{7F}\u{80}\u{7FF}\u{800}\u{10000}'",
        "\x7F\u{80}\u{7FF}\u{800}\u{10000}".as_bytes(),
    );
    check_string(Lua, br"'\u{7FFFFFFF}'", b"\xFD\xBF\xBF\xBF\xBF\xBF");
    check_string(Neyuki, b"'\\d\\xe9\xFF'", b"d\xE9\xFF");
}

#[test]
fn each_line_break_reads_as_one_line_feed() {
    check_string(Neyuki, b"'a\r\nb\\\r\nc\rd'", b"a\nb\nc\nd");
    check_string(Lua, b"[=[\r\na\r\n\n\r]]\r]=]", b"a\n\n]]\n");
    let lines = LineIndex::new(b"a\r\nb\rc\n\nde");
    assert_eq!([0, 3, 5, 7].map(|offset| lines.line(offset)), [1, 2, 3, 4]);
    for hint in 0..7 {
        assert_eq!(lines.line_near(5, hint).0, 3);
        assert_eq!(lines.line_near(9, hint), (5, 8..u32::MAX));
    }
}

#[test]
fn lines_are_found_from_any_hint() {
    let source: String = (0..100).map(|length| "x".repeat(length) + "\r\n").collect();
    let lines = LineIndex::new(source.as_bytes());
    for (offset, hint) in (0..source.len()).zip((0..130).cycle()) {
        let (line, extent) = lines.line_near(offset as u32, hint);
        assert_eq!(line as usize, 1 + source[..offset].matches('\n').count());
        assert_eq!(extent.len(), line as usize + 1);
        assert!(extent.contains(&(offset as u32)));
    }
}

#[test]
fn words_spaces_and_strings_may_have_any_length() {
    for length in 1..70 {
        let (word, space) = ("w".repeat(length), " ".repeat(length));
        let source = format!("{word}{space}={space}{word}w{space}{word} = {word}w");
        let arena = Arena::new();
        let chunk = parse(&arena, source.as_bytes(), Neyuki);
        assert_eq!((chunk.errors.len(), chunk.block.statements.len()), (0, 2));
        assert_eq!(chunk.names.count(), 2);
        for text in [format!("{word}\0{word}"), word] {
            check_string(Lua, format!("'{text}'").as_bytes(), text.as_bytes());
        }
    }
}
