//! Scopes, setting variables, and evaluation.

use serde_json::json;

use super::editor::{Editor, in_both_dialects};

const PRICES: &str = "local rate = 2
local function price(item, ...)
    local base = 1
    local base = item.cost
    return base * rate + 100
end
print(price({ cost = 5 }, 'extra'))";

#[test]
fn a_frame_has_four_scopes() {
    in_both_dialects(|name| {
        let mut editor = Editor::stopped_at(name, PRICES, 5);
        let locals =
            ["item={cost = 5}", "base (shadowed, slot 2)=1", "base=5", r#"...[1]="extra""#];
        assert_eq!(editor.list("Locals"), locals);
        assert_eq!(editor.list("Upvalues"), ["rate=2"]);
        assert_eq!(editor.list("Constants"), ["[1]=1", r#"[2]="cost""#, "[3]=100"]);
        assert!(editor.list("Globals").contains(&"print=function print".into()));
    });
}

#[test]
fn a_variable_that_is_set_takes_effect_at_once() {
    in_both_dialects(|name| {
        let mut editor = Editor::stopped_at(name, PRICES, 5);
        let changes = [
            ("Locals", "base", "item.cost + 2", "7"),
            ("Upvalues", "rate", "3", "3"),
            ("Constants", "[3]", "1000", "1000"),
        ];
        for (scope, name, value, shown) in changes {
            let list = editor.scope(scope);
            let arguments = json!({ "variablesReference": list, "name": name, "value": value });
            assert_eq!(editor.ask("setVariable", arguments)["value"], shown);
        }
        assert_eq!(editor.finish("continue"), 0);
        assert_eq!(editor.output("stdout"), "1021\n");
    });
}

#[test]
fn a_refused_change_leaves_the_variable_alone() {
    let mut editor = Editor::stopped_at("main.nyk", PRICES, 5);
    let frozen = editor.ask("evaluate", json!({ "expression": "table.freeze(item)" }));
    let list = &frozen["variablesReference"];
    let mut set = |name, value| {
        editor.refusal(
            "setVariable",
            json!({ "variablesReference": list, "name": name, "value": value }),
        )
    };
    assert_eq!(set("cost", "6"), "'cost' cannot be set to that");
    assert_eq!(set("weight", "6"), "there is no variable 'weight'");
    assert!(set("cost", "error('no')").ends_with("no"));
    assert_eq!(editor.evaluate("item.cost"), "5");
}

#[test]
fn a_large_table_comes_in_pages() {
    let source = "local list, map = setmetatable({ name = 'squares' }, {}), {}
        for i = 1, 5000 do list[i] = i * i map['k' .. i] = i end
        print(#list)";
    in_both_dialects(|name| {
        let mut editor = Editor::stopped_at(name, source, 3);
        let list = editor.ask("evaluate", json!({ "expression": "list" }));
        assert_eq!(list["result"], "{1, 4, 9, 16, 25, ...}");
        assert_eq!([&list["indexedVariables"], &list["namedVariables"]], [5000, 2]);
        let mut page = |filter, start, count| {
            let list = &list["variablesReference"];
            editor.variables(json!({ "variablesReference": list, "filter": filter, "start": start, "count": count }))
        };
        assert_eq!(page("indexed", 4998, 100), ["[4999]=24990001", "[5000]=25000000"]);
        assert_eq!(page("named", 0, 0), [r#"name="squares""#, "(metatable)={}"]);
        assert_eq!(
            editor.ask("evaluate", json!({ "expression": "map" }))["indexedVariables"],
            5000
        );
    });
}

#[test]
fn a_result_outlives_a_collection_but_not_the_stop() {
    let mut editor = Editor::stopped_at("main.lua", PRICES, 4);
    let table = editor.ask("evaluate", json!({ "expression": "{ ['a b'] = 'x\\n' }" }));
    let list = json!({ "variablesReference": table["variablesReference"] });
    editor.evaluate("collectgarbage()");
    assert_eq!(editor.variables(list.clone()), [r#"["a b"]="x\n""#]);
    editor.run("next");
    assert_eq!(editor.refusal("variables", list), "there is no list of variables 1");
}

#[test]
fn each_frame_evaluates_with_its_own_variables() {
    in_both_dialects(|name| {
        let mut editor = Editor::stopped_at(name, PRICES, 5);
        let outer = json!({ "expression": "price", "frameId": editor.frames()[1]["id"] });
        assert_eq!(editor.ask("evaluate", outer)["result"], "function price");
        assert_eq!(
            editor.refusal("evaluate", json!({ "expression": "error({ code = 1 })" })),
            "{code = 1}"
        );
        editor.refusal("evaluate", json!({ "expression": "base +" }));
        assert_eq!(editor.evaluate("base, rate"), "5, 2");
    });
}
