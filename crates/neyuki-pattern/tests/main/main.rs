//! Patterns against a reference matcher, and their faults and costs.

mod reference;

use std::ops::ControlFlow;

use neyuki_pattern::{Capture, Caret, Error, Matcher, Pattern};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use reference::{Found, Piece, Test};

const CLASSES: &[(&str, Test)] = &[
    ("a", |byte| byte == b'a'),
    ("a", |byte| byte == b'a'),
    ("b", |byte| byte == b'b'),
    ("%(", |byte| byte == b'('),
    (".", |_| true),
    ("%a", |byte| byte.is_ascii_alphabetic()),
    ("%D", |byte| !byte.is_ascii_digit()),
    ("%s", |byte| byte == b' '),
    ("[a-b1]", |byte| b"ab1".contains(&byte)),
    ("[^a]", |byte| byte != b'a'),
    ("[^b ]", |byte| !b"b ".contains(&byte)),
    ("[%z%p]", |byte| byte == 0 || byte.is_ascii_punctuation()),
];

fn find_metered(
    text: &[u8],
    subject: &[u8],
    from: usize,
    mut budget: usize,
) -> Result<Found, Error> {
    let (pattern, mut matcher) = (Pattern::new(text, Caret::Anchors), Matcher::default());
    let mut meter = |steps| {
        budget = budget.saturating_sub(steps);
        if budget == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let Some(whole) = matcher.find(&pattern, subject, from, &mut meter)? else { return Ok(None) };
    let captures = (0..pattern.capture_count()).map(|index| matcher.capture(&pattern, index));
    Ok(Some((whole, captures.collect::<Result<_, _>>()?)))
}

fn find(text: &str, subject: &str) -> Result<Found, Error> {
    find_metered(text.as_bytes(), subject.as_bytes(), 0, 1_000_000)
}

fn plain_piece() -> impl Strategy<Value = Piece> {
    prop_oneof![
        10 => (select(CLASSES), select(&["", "", "*", "+", "-", "?"][..]))
            .prop_map(|((class, test), quantifier)| Piece::Class(class, test, quantifier)),
        1 => select(&CLASSES[8..]).prop_map(|(class, test)| Piece::Frontier(class, test)),
        1 => select(vec![Piece::Balanced(b'(', b')'), Piece::Balanced(b'a', b'a')]),
    ]
}

fn pieces() -> impl Strategy<Value = Vec<Piece>> {
    let group = prop_oneof![
        5 => plain_piece().prop_map(|piece| vec![piece]),
        2 => prop::collection::vec(plain_piece(), 1..3)
            .prop_map(|inner| [vec![Piece::Open], inner, vec![Piece::Close]].concat()),
        1 => Just(vec![Piece::Position]),
    ];
    let tail = select(vec![None, None, Some(Piece::End), Some(Piece::BackReference)]);
    (prop::collection::vec(group, 0..5), tail).prop_map(|(groups, tail)| {
        let mut pieces = groups.concat();
        let captures = pieces.iter().any(|piece| matches!(piece, Piece::Open | Piece::Position));
        pieces.extend(tail.filter(|piece| captures || matches!(piece, Piece::End)));
        pieces
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn agrees_with_the_reference(
        pieces in pieces(),
        anchored in prop::bool::weighted(0.2),
        subject in prop::collection::vec(select(&b"aaabb1 ()\0\xff"[..]), 0..24),
        from in 0..3usize,
    ) {
        let caret = if anchored { "^" } else { "" };
        let text = caret.to_owned() + &pieces.iter().map(Piece::text).collect::<String>();
        let from = from.min(subject.len());
        let expected = reference::find(&pieces, anchored, &subject, from);
        prop_assert_eq!(find_metered(text.as_bytes(), &subject, from, usize::MAX), Ok(expected), "{}", text);
    }

    #[test]
    fn any_text_gives_a_fault_or_a_match_inside_the_subject(
        text in prop::collection::vec(select(&b"ab%f[]^$()-*+?.1"[..]), 0..10),
    ) {
        let subject = b"ab(a]^b)-1";
        match find_metered(&text, subject, 0, usize::MAX) {
            Ok(found) => prop_assert!(found.is_none_or(|(whole, _)| subject.get(whole).is_some())),
            Err(error) => prop_assert_ne!(error, Error::Stopped),
        }
    }
}

#[test]
fn faults_are_worded_as_in_lua() {
    for (text, message) in [
        ("a%", "malformed pattern (ends with '%')"),
        ("[]", "malformed pattern (missing ']')"),
        ("[a%]", "malformed pattern (missing ']')"),
        ("%ba", "malformed pattern (missing arguments to '%b')"),
        ("%fa", "missing '[' after '%f' in pattern"),
        ("a)", "invalid pattern capture"),
        ("(a", "unfinished capture"),
        ("(a%1)", "invalid capture index %1"),
        (&"()".repeat(33), "too many captures"),
    ] {
        assert_eq!(find(text, "a").unwrap_err().to_string(), message);
    }
    let fault = find(&".?".repeat(300), &"a".repeat(300)).unwrap_err();
    assert_eq!(fault.to_string(), "pattern too complex");
}

#[test]
fn a_fault_that_is_not_reached_is_not_reported() {
    assert_eq!(find("b[", "a"), Ok(None));
}

#[test]
fn brackets_and_dashes_can_be_members_of_a_set() {
    for (text, whole) in [("[]]+", 1..2), ("[^]a]+", 2..4), ("[a-]+", 0..1), ("[%]-]+", 1..3)] {
        assert_eq!(find(text, "a]-z"), Ok(Some((whole, vec![]))), "{text}");
    }
}

#[test]
fn a_failing_search_that_begins_with_a_repetition_is_linear() {
    let subject = "a".repeat(100_000);
    for text in ["(%w+)=", ".-x", ".*x", "a*b", ".-%s+$"] {
        assert_eq!(find(text, &subject), Ok(None), "{text}");
    }
}

#[test]
fn trimming_is_linear() {
    let gap = " ".repeat(100_000);
    let (_, captures) = find("^%s*(.-)%s*$", &format!(" a{gap}b ")).unwrap().unwrap();
    assert_eq!(captures, [Capture::Text(1..gap.len() + 3)]);
}

#[test]
fn the_meter_stops_a_slow_match() {
    assert_eq!(find(&("a*".repeat(20) + "b"), &"a".repeat(100)), Err(Error::Stopped));
    assert_eq!(find("%b()", &"(".repeat(100_000)), Err(Error::Stopped));
}
