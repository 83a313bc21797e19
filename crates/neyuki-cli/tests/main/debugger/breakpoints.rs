//! Every kind of breakpoint, and stopping at errors.

use serde_json::json;

use super::editor::{Editor, column, in_both_dialects, text};

const SQUARES: &str = "local shapes = {}
function shapes.square(n)
    -- a comment
    while n > 100 do n = n - 100 end
    return n * n
end
for i = 1, 6 do
    shapes.square(i + 200)
end";

#[test]
fn a_breakpoint_moves_to_the_next_line_with_code() {
    in_both_dialects(|name| {
        let mut editor = Editor::launch(name, SQUARES);
        let placed = editor.set_breakpoints(json!([{ "line": 3 }, { "line": 50 }]));
        assert_eq!(column(&placed, "verified"), json!([true, false]));
        assert_eq!(placed[1]["message"], "there is no code on or after this line");
        assert_eq!(editor.run("configurationDone"), "breakpoint 4");
        assert_eq!(column(&editor.frames(), "name"), json!(["shapes.square", "main chunk"]));
    });
}

#[test]
fn hits_count_only_while_the_condition_holds() {
    in_both_dialects(|name| {
        let mut editor = Editor::launch(name, SQUARES);
        let breakpoints = json!([
            { "line": 5, "condition": "n % 2 == 0", "hitCondition": ">= 2" },
            { "line": 8, "hitCondition": "often" },
        ]);
        let refusal = "'often' is not a hit condition, such as 3, >=3 or %3";
        assert_eq!(editor.set_breakpoints(breakpoints.clone())[1]["message"], refusal);
        assert_eq!(editor.run("configurationDone"), "breakpoint 5");
        assert_eq!(editor.evaluate("n"), "4");
        editor.set_breakpoints(breakpoints);
        assert_eq!(editor.run("continue"), "breakpoint 5");
        assert_eq!(editor.evaluate("n"), "6");
        assert_eq!(editor.finish("continue"), 0);
    });
}

#[test]
fn a_log_point_prints_once_per_hit_also_during_a_step() {
    in_both_dialects(|name| {
        let mut editor = Editor::stopped_at(name, SQUARES, 8);
        let message = "{n} squared is {n * n}{'!'}";
        editor.set_breakpoints(json!([{ "line": 5, "logMessage": message, "condition": "n < 3" }]));
        assert_eq!(editor.run("next"), "step 7");
        assert_eq!(editor.finish("continue"), 0);
        assert_eq!(editor.output("console"), "1 squared is 1!\n2 squared is 4!\n");
    });
}

#[test]
fn a_failing_condition_stops_and_says_why() {
    let mut editor = Editor::launch("main.lua", SQUARES);
    editor.set_breakpoints(json!([{ "line": 5, "condition": "error('typo', 0)" }]));
    assert_eq!(editor.run("configurationDone"), "breakpoint 5");
    assert_eq!(editor.output("console"), "error in breakpoint 1: typo\n");
}

#[test]
fn a_function_breakpoint_stops_once_per_call() {
    in_both_dialects(|name| {
        let mut editor = Editor::launch(name, SQUARES);
        let breakpoints = json!([{ "name": "square", "hitCondition": "%2" }, { "name": "are" }]);
        let placed = editor.ask("setFunctionBreakpoints", json!({ "breakpoints": breakpoints }));
        assert_eq!(placed["breakpoints"][1]["message"], "no function 'are' has been loaded yet");
        assert_eq!(editor.run("configurationDone"), "function breakpoint 4");
        assert_eq!(editor.evaluate("n"), "202");
        assert_eq!(editor.run("continue"), "function breakpoint 4");
        assert_eq!(editor.evaluate("n"), "204");
    });
}

#[test]
fn a_breakpoint_waits_for_its_file() {
    let source = "for _ = 1, 200 do dofile('module.lua') end";
    let mut editor = Editor::with_script("main.lua", source);
    let path = editor.write("module.lua", "runs = (runs or 0) + 1\nreturn runs");
    editor.launch_with(json!({ "cwd": editor.folder.path() }));
    let breakpoints = json!([{ "line": 2, "hitCondition": "200" }]);
    let arguments = json!({ "source": { "path": path }, "breakpoints": breakpoints });
    let placed = editor.ask("setBreakpoints", arguments)["breakpoints"].take();
    assert_eq!(placed[0]["message"], "the file has not been loaded yet");
    assert_eq!(editor.run("configurationDone"), "breakpoint 2");
    assert_eq!(editor.event("breakpoint")["breakpoint"]["verified"], true);
    assert_eq!(editor.frames()[0]["source"]["path"], path);
    assert_eq!(editor.evaluate("runs"), "200");
}

#[test]
fn a_breakpoint_set_during_a_hot_loop_shows_its_locals() {
    let source = "local n, double = 0, 0
        while n >= 0 do
            n = n + 1
            double = n * 2
            if n == 300000 then print('hot') end
        end";
    in_both_dialects(|name| {
        let mut editor = Editor::launch(name, source);
        editor.ask("configurationDone", json!({}));
        assert_eq!(editor.event("output")["output"], "hot\n");
        editor.set_breakpoints(json!([{ "line": 4 }]));
        editor.event("stopped");
        assert_eq!(editor.evaluate("n > 300000, n * 2 - double"), "true, 2");
        editor.evaluate("n = -1");
        assert_eq!(editor.finish("continue"), 0);
    });
}

const FAILING: &str = "local function fail(why)
    error(why)
end
pcall(fail, 'first')
coroutine.wrap(fail)('second')";

#[test]
fn an_uncaught_error_stops_once_with_the_stack_intact() {
    in_both_dialects(|name| {
        let mut editor = Editor::launch(name, FAILING);
        assert_eq!(editor.run("configurationDone"), "exception 2");
        assert_eq!(editor.list("Locals"), [r#"why="second""#]);
        let details = editor.ask("exceptionInfo", json!({ "threadId": editor.thread }));
        assert!(text(&details["description"]).ends_with("second"));
        assert_eq!(details["breakMode"], "unhandled");
        assert_eq!(editor.finish("continue"), 1);
        assert!(editor.output("stderr").contains("second"));
    });
}

#[test]
fn an_error_that_ends_a_task_is_uncaught() {
    let source = "local function fail(why)
        error(why) end
        coroutine.resume(coroutine.create(fail), 'resumed')
        task.spawn(pcall, fail, 'protected')
        task.defer(fail, 'deferred')
        task.spawn(fail, 'spawned')";
    let mut editor = Editor::launch("main.nyk", source);
    for (request, why) in [("configurationDone", r#""spawned""#), ("continue", r#""deferred""#)] {
        assert_eq!(editor.run(request), "exception 2");
        assert_eq!(editor.evaluate("why"), why);
    }
    assert_eq!(editor.finish("continue"), 1);
}

#[test]
fn caught_errors_stop_on_request() {
    in_both_dialects(|name| {
        let mut editor = Editor::launch(name, FAILING);
        editor.ask("setExceptionBreakpoints", json!({ "filters": ["caught"] }));
        assert_eq!(editor.run("configurationDone"), "exception 2");
        assert_eq!(editor.evaluate("why"), r#""first""#);
        assert_eq!(editor.run("next"), "step 5");
        let refusal = editor.refusal("exceptionInfo", json!({ "threadId": 1 }));
        assert_eq!(refusal, "the program has not stopped at an error");
        assert_eq!(editor.finish("continue"), 1);
    });
}
