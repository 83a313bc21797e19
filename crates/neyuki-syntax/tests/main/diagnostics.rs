use neyuki_syntax::{Diagnostic, Position, Severity, SourceFile, Span, decode_source};

fn render(source: &[u8], span: Span, has_colour: bool) -> String {
    let diagnostic = Diagnostic {
        severity: Severity::RuntimeError,
        code: "E0200",
        message: "it broke".to_owned(),
        span,
        help: Some("mend it".to_owned()),
    };
    SourceFile::new("a.nyk", source).render(&diagnostic, has_colour)
}

#[test]
fn a_report_underlines_the_first_line_of_its_span() {
    let expect = "\
runtime error[E0200]: it broke
 --> a.nyk:2:5
  |
2 | b = f(
  |     ^^
  |
  = help: mend it";
    assert_eq!(render(b"a()\rb = f(\r)", Span::new(8, 12), false), expect);
    assert!(render(b"a()", Span::new(0, 1), true).contains('\x1B'));
}

#[test]
fn odd_bytes_are_shown_as_text() {
    let report = render(b"'\xFF\xC3\xA9\x1B' x", Span::new(7, 8), false);
    assert!(report.contains("a.nyk:1:7") && !report.contains('\x1B'), "{report}");
}

#[test]
fn a_long_line_is_cut_but_keeps_its_column() {
    let report = render("é".repeat(50_000).as_bytes(), Span::new(60_000, 100_000), false);
    assert!(report.contains("--> a.nyk:1:30001") && report.len() < 2_000, "{report}");
}

#[test]
fn a_position_is_kept_within_its_line() {
    let file = SourceFile::new("a.nyk", b"a\nbc\n");
    assert_eq!(file.span_at(Position { line: 2, column: 9 }), Some(Span::new(4, 4)));
    assert_eq!(file.span_at(Position { line: 9, column: 1 }), None);
}

#[test]
fn only_a_byte_order_mark_changes_how_a_file_is_read() {
    let decode = |bytes: &[u8]| decode_source(bytes).unwrap();
    assert_eq!(decode(b"\xEF\xBB\xBFa\xFF"), b"a\xFF");
    assert_eq!(decode(b"\xFF\xFEa\0\xE9\0"), "aé".as_bytes());
    assert_eq!(decode(b"\xFE\xFF\0a"), b"a");
    assert_eq!(decode(b"a\xE9\r\n"), b"a\xE9\r\n");
}
