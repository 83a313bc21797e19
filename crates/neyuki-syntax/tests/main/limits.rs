//! Test threads have 2 MiB of stack, which is the size that the front end promises to fit.

use neyuki_syntax::Dialect::{Lua, Neyuki};
use neyuki_syntax::{Arena, Diagnostic, SourceFile, parse, parse_type};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The first error when each of `open` and `close` is repeated `count` times.
fn first_error([head, open, middle, close]: [&str; 4], count: usize) -> Option<String> {
    let source = [head, &open.repeat(count), middle, &close.repeat(count)].concat();
    parse(&Arena::new(), source.as_bytes(), Neyuki)
        .errors
        .first()
        .map(|error| error.message.clone())
}

#[test]
fn nesting_works_to_a_limit() {
    for shape in [
        ["", "(", "1", ")"],
        ["", "{a = ", "1", "}"],
        ["", "a[", "1", "]"],
        ["", "a:b(1, ", "1", ")"],
        ["", "- ", "1", ""],
        ["", "2 ^ -", "1", ""],
        ["", "`{", "1", "}`"],
        ["", "1 or 1 + (", "1", ")"],
        ["", "(", "1", " + 1 or 1)"],
        ["", "if a then ", "", " end"],
        ["", "for a in b do ", "", " end"],
        ["", "return function() ", "", " end"],
        ["", "match x case 1: ", "", " end"],
        ["", "a, b = 1, a ^ a ^ function() ", "", " end"],
        ["local a: ", "{", "int", "}"],
        ["local a: ", "int -> ", "int", ""],
    ] {
        assert_eq!(first_error(shape, 250), None, "{shape:?}");
        assert!(first_error(shape, 5_000).unwrap().contains("too many nested"), "{shape:?}");
    }
    assert!(parse_type(&Arena::new(), "[".repeat(5_000).as_bytes()).is_none());
}

#[test]
fn operators_between_brackets_count_towards_the_depth() {
    let tightening = "1 or 1 and 1 ?? 1 < 1 | 1 ~ 1 & 1 << 1 .. 1 + 1 * 1 ^ (";
    let loosening = " ^ 1 * 1 + 1 .. 1 << 1 & 1 ~ 1 | 1 < 1 ?? 1 and 1 or 1)";
    for shape in [["", tightening, "1", ")"], ["", "(", "1", loosening]] {
        assert_eq!(first_error(shape, 55), None);
        assert!(first_error(shape, 200).unwrap().contains("too many nested"));
    }
}

#[test]
fn long_chains_are_not_deep() {
    for link in [" + a", " .. a", " ^ a", " or a", ".a", ":a()", " local a"] {
        assert_eq!(first_error(["a", link, "", ""], 100_000), None);
    }
    assert_eq!(first_error(["if a then ", "elseif a then ", "end", ""], 100_000), None);
}

#[test]
fn nested_calls_of_match_are_not_parsed_exponentially_often() {
    assert_eq!(first_error(["", "match(function() ", "", " end)"], 100), None);
}

const FRAGMENTS: &str = "( ) { } [ ] [[ ]] ` ' \\ \\u{ -- : :: , . ... = += ++ + - 1 0x a é \n \r \
    local const global function if then else end for in do repeat until return break goto \
    match case default enum cite";

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(1_000)
    })]

    #[test]
    fn any_text_gives_a_tree_and_errors_that_render(
        fragments in prop::collection::vec(prop::sample::select(Vec::from_iter(FRAGMENTS.split(' '))), 0..12),
    ) {
        let source = fragments.join(" ");
        let file = SourceFile::new("soup", source.as_bytes());
        for dialect in [Neyuki, Lua] {
            for error in parse(&Arena::new(), source.as_bytes(), dialect).errors {
                prop_assert!(error.span.end as usize <= source.len());
                prop_assert!(file.render(&Diagnostic::from(&error), false).contains("--> soup:"));
            }
        }
    }
}
