//! Steps, in functions and in coroutines.

use serde_json::json;

use super::editor::{Editor, column, in_both_dialects};

const CALLS: &str = "local function inner(n)
    return n + 1
end
local function outer(n)
    n = inner(n)
    return inner(n)
end
local sum = outer(1) + outer(2)
print(sum)";

const GENERATOR: &str = "local function count(from)
    coroutine.yield(from)
    from = from + 1
end
local counter = coroutine.create(count)
coroutine.resume(counter, 7)
local between = true
coroutine.resume(counter)
print(between)";

/// Checks the lines at which `steps` end, from a breakpoint on `start`.
fn check(source: &str, start: u32, steps: &[(&str, u32)]) {
    in_both_dialects(|name| {
        let mut editor = Editor::stopped_at(name, source, start);
        for (command, line) in steps {
            assert_eq!(editor.run(command), format!("step {line}"), "{command} in {name}");
        }
    });
}

#[test]
fn a_step_in_enters_every_call() {
    check(CALLS, 8, &[("stepIn", 5), ("stepIn", 2), ("stepIn", 6), ("stepIn", 2), ("stepIn", 5)]);
}

#[test]
fn a_step_over_enters_no_call_and_no_tail_call() {
    check(CALLS, 5, &[("next", 6), ("next", 9)]);
}

#[test]
fn a_step_out_ends_in_the_caller() {
    check(CALLS, 2, &[("stepOut", 6), ("stepOut", 9)]);
}

#[test]
fn a_step_over_a_yield_stays_in_its_coroutine() {
    check(GENERATOR, 2, &[("next", 3), ("next", 4), ("next", 9)]);
    check(GENERATOR, 2, &[("stepOut", 9)]);
}

#[test]
fn only_a_step_in_follows_a_resume_or_a_yield() {
    check(GENERATOR, 6, &[("stepIn", 2), ("stepIn", 7)]);
    check(GENERATOR, 6, &[("next", 7), ("next", 8), ("next", 9)]);
}

#[test]
fn a_step_onto_a_breakpoint_stops_once() {
    let mut editor = Editor::stopped_at("main.nyk", GENERATOR, 6);
    editor.set_breakpoints(json!([{ "line": 6 }, { "line": 7 }]));
    assert_eq!(editor.run("next"), "breakpoint 7");
    assert_eq!(editor.finish("continue"), 0);
}

#[test]
fn coroutines_are_threads() {
    in_both_dialects(|name| {
        let mut editor = Editor::stopped_at(name, GENERATOR, 7);
        let threads = editor.ask("threads", json!({}))["threads"].take();
        assert_eq!(column(&threads, "name"), json!(["main", "coroutine count (suspended)"]));
        editor.thread = threads[1]["id"].clone();
        assert_eq!(column(&editor.frames(), "line"), json!([2]));
        editor.evaluate("from = from * 10");
        assert_eq!(editor.run("next"), "step 3");
        assert_eq!(editor.thread, threads[1]["id"]);
        assert_eq!(editor.list("Locals"), ["from=70"]);
    });
}
