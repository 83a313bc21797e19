//! The formatter's layout, and its promise to change nothing else.

use neyuki_fmt::format;
use neyuki_syntax::{Dialect, TokenKind, tokens};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[track_caller]
fn check(input: &str, expect: &str) {
    for text in [input, expect] {
        let formatted = format(text.as_bytes(), Dialect::Neyuki).unwrap();
        assert_eq!(String::from_utf8(formatted).unwrap(), expect);
    }
}

/// Checks that `expect` comes back when its indentation is taken away.
#[track_caller]
fn check_layout(expect: &str) {
    check(&expect.lines().map(str::trim_start).collect::<Vec<_>>().join("\n"), expect);
}

#[test]
fn blocks_are_indented() {
    check_layout(
        "if a then\n    -- why\n    b()\nelseif c then\n    do\n    end\nelse\n    d()\nend\n",
    );
    check_layout("repeat\n    for i = 1, 2 do\n        f(i)\n    end\nuntil done\n");
    check_layout("function f(a,\n    b)\n    return a\nend\n");
    check_layout("enum Shape\n    Dot,\n    Box(w, h)\nend\n");
}

#[test]
fn cases_are_indented_within_their_match() {
    check_layout(
        "match x\n    case 1:\n        a()\n    case 2:\n    default:\n        b()\nend\n",
    );
}

#[test]
fn what_opens_on_one_line_shares_a_level() {
    check_layout(
        "spawn(function()\n    draw({\n        x = 1,\n    }, {\n        y = 2,\n    })\nend)\nf()\n",
    );
}

#[test]
fn words_that_are_not_keywords_here_do_not_count() {
    check_layout(
        "local t = {\n    end = 1,\n    do = 2,\n}\nt.end = t.function\nmatch = 1\ncase = 2\n",
    );
    check_layout("local f: function = nil\nf()\n");
}

#[test]
fn line_ends_are_tidied() {
    check("\n\n\ta  =  1 \t\n\n \n\nb = 2 -- note  \n\n", "a  =  1\n\nb = 2 -- note\n");
    check(" \n", "");
    check("do\r\nf()\r\nend", "do\r\n    f()\r\nend\r\n");
    check("#!/bin/neyuki\n f()", "#!/bin/neyuki\nf()\n");
}

#[test]
fn strings_and_long_comments_are_untouched() {
    let body = "--[[ a  \n\n\n b ]] s = [[ a  \n\n\n b]] .. 'a  \n  b' .. `a \n {s} \n`";
    check(&format!("do\n{body}\nend"), &format!("do\n    {body}\nend\n"));
}

#[test]
fn lua_has_its_own_tokens() {
    let formatted = format(b"do\nn = n--end\ngoto x ::x::\nend", Dialect::Lua);
    assert_eq!(formatted.unwrap(), b"do\n    n = n--end\n    goto x ::x::\nend\n");
}

#[test]
fn a_syntax_error_is_refused() {
    let errors = format(b"if a then", Dialect::Lua).unwrap_err();
    assert_eq!(errors[0].message, "'end' expected near <eof>");
}

/// Valid programs in which `~` marks each place where white space or a comment may go.
fn outline(dialect: Dialect) -> impl Strategy<Value = String> {
    let mut simple = vec!["f(~1~,~a~)", "t~=~{~[1]~=~'a b'~}", "s~=~[[ a \n\n\n]]", "local~a"];
    let mut frames = vec!["do~@~end", "if~a~then~@~else~@~end", "f(function()~@~end~)", "@~@"];
    if !dialect.is_lua() {
        simple.extend(["n--", "s = `a {~b~} \n`", "t.end += 1", "enum E~A~,~B(~x~)~end"]);
        frames.push("match x~case 1:~@~default:~@~end");
    }
    let simple = prop::sample::select(simple).prop_map(str::to_owned);
    simple.prop_recursive(4, 32, 2, move |inner| {
        (prop::sample::select(frames.clone()), inner.clone(), inner)
            .prop_map(|(frame, one, two)| frame.replacen('@', &one, 1).replace('@', &two))
    })
}

fn program() -> impl Strategy<Value = (Dialect, String)> {
    const GAPS: &[&str] =
        &[" ", "\t", "\n", " \n\n\n  ", "\r\n", "\r", " -- c \n", " --[[ c \n ]] "];
    let gaps = prop::collection::vec(prop::sample::select(GAPS), 1..40);
    let outlines = prop_oneof![Just(Dialect::Neyuki), Just(Dialect::Lua)]
        .prop_flat_map(|dialect| (Just(dialect), outline(dialect)));
    (outlines, gaps).prop_map(|((dialect, outline), gaps)| {
        let pieces = outline.split('~').zip(gaps.into_iter().cycle());
        (dialect, pieces.flat_map(|(piece, gap)| [gap, piece]).collect())
    })
}

fn spelled(source: &[u8], dialect: Dialect) -> Vec<(TokenKind, &[u8])> {
    tokens(source, dialect)
        .map(|token| match (token.kind, &source[token.span.range()]) {
            (TokenKind::Comment, text) => (token.kind, text.trim_ascii_end()),
            unchanged => unchanged,
        })
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tokens_survive_and_a_second_run_changes_nothing((dialect, source) in program()) {
        let once = format(source.as_bytes(), dialect).unwrap();
        prop_assert_eq!(spelled(&once, dialect), spelled(source.as_bytes(), dialect));
        prop_assert_eq!(format(&once, dialect).unwrap(), once);
    }
}
