use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::*;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Empty,
    Circle(Option<f64>),
    Line(i8, Option<i8>),
    Box { side: u64, inner: Vec<Shape> },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Drawing {
    title: String,
    note: Option<char>,
    shapes: Vec<Shape>,
    gaps: Vec<Option<bool>>,
    layers: BTreeMap<u32, i128>,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(untagged)]
enum Tree {
    Leaf(i64),
    List(Vec<Tree>),
    Map(BTreeMap<String, Tree>),
}

#[test]
fn a_value_survives_the_round_trip_and_looks_natural_to_scripts() -> Result<()> {
    let vm = stressed(Dialect::Lua);
    let inner =
        vec![Shape::Empty, Shape::Circle(Some(2.0)), Shape::Circle(None), Shape::Line(-1, None)];
    let drawing = Drawing {
        title: "é".repeat(50),
        note: None,
        shapes: vec![Shape::Box { side: u64::MAX, inner }],
        gaps: vec![None, Some(true), None, Some(false)],
        layers: BTreeMap::from([(1, i128::MAX), (9, 0)]),
    };
    let value = vm.to_value(&drawing)?;
    let script = "local inner = (...).shapes[1].Box.inner return inner[1], inner[2].Circle";
    assert_eq!(("Empty".to_owned(), 2.0), vm.load(script).call(&value)?);
    assert_eq!(vm.from_value::<Drawing>(value)?, drawing);
    let tree = Tree::Map([("a".into(), Tree::List(vec![Tree::Leaf(1)]))].into());
    assert_eq!(vm.from_value::<Tree>(vm.load("{a = {1}}").eval()?)?, tree);
    Ok(())
}

#[test]
fn a_wrong_value_is_reported_with_its_path() -> Result<()> {
    let vm = plain(Dialect::Lua);
    for (script, expected) in [
        ("{{Line = {300}}}", "1: Line: 1: 300 is out of range for i8"),
        ("{{Line = {1, 2, 3}}}", "1: Line: invalid length 3, expected fewer items"),
        ("{'Empty', {Box = {side = 1}}}", "2: Box: missing field `inner`"),
        ("{{Circle = print}}", "1: Circle: invalid type: function, expected f64"),
        ("{'Empty', name = 1}", "expected list, got table"),
    ] {
        assert_eq!(message(vm.from_value::<Vec<Shape>>(vm.load(script).eval()?)), expected);
    }
    Ok(())
}

#[test]
fn a_hostile_value_is_refused() -> Result<()> {
    let vm = plain(Dialect::Lua);
    let cycle = vm.load("local t = {} t[1] = t return t").eval()?;
    assert!(
        message(vm.from_value::<Tree>(cycle))
            .ends_with("tables nest more than 128 deep, or contain themselves")
    );
    let doubling =
        vm.load("local t = ('x'):rep(1e5) for i = 1, 60 do t = {t, t} end return t").eval()?;
    assert!(
        message(vm.from_value::<Tree>(doubling))
            .ends_with("the value repeats its tables or strings too often to be copied")
    );
    Ok(())
}
