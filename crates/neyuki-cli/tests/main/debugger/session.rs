//! Launching, ending, and bad messages.

use serde_json::json;

use super::editor::{Editor, column, in_both_dialects, text};

#[test]
fn a_program_gets_its_arguments_folder_and_environment() {
    let source = "print(...) print(os.getenv('GREETING'), io.open('note'):read('a'), io.read())
        io.stderr:write('oh') os.exit(3)";
    let mut editor = Editor::with_script("main.lua", source);
    editor.write("note", "héllo");
    let (cwd, env) = (editor.folder.path().to_owned(), json!({ "GREETING": "hi" }));
    editor.launch_with(json!({ "args": ["a b", "--listen"], "cwd": cwd, "env": env }));
    assert_eq!(editor.finish("configurationDone"), 3);
    assert_eq!(editor.output("stdout"), "a b\t--listen\nhi\théllo\tnil\n");
    assert_eq!(editor.output("stderr"), "oh");
}

#[test]
fn output_comes_before_the_stop_that_follows_it() {
    in_both_dialects(|name| {
        let mut editor = Editor::with_script(name, "print('one')\nprint('two')");
        editor.launch_with(json!({ "stopOnEntry": true }));
        assert_eq!(editor.run("configurationDone"), "entry 1");
        assert_eq!(editor.run("next"), "step 2");
        assert_eq!(editor.output("stdout"), "one\n");
        assert_eq!(editor.finish("next"), 0);
        assert_eq!(editor.output("stdout"), "two\n");
        assert_eq!(editor.refusal("pause", json!({})), "no program is being debugged");
    });
}

#[test]
fn the_configuration_may_come_before_the_launch() {
    let mut editor = Editor::with_script("main.nyk", "print(1)\n\nprint(2)");
    let id = editor.set_breakpoints(json!([{ "line": 2 }]))[0]["id"].take();
    assert_eq!(editor.ask("configurationDone", json!(null)), json!(null));
    editor.launch_with(json!({}));
    assert_eq!(editor.event("stopped")["hitBreakpointIds"], json!([id]));
    let moved = editor.event("breakpoint")["breakpoint"].take();
    assert_eq!([&moved["id"], &moved["line"], &moved["verified"]], [&id, &json!(3), &json!(true)]);
}

#[test]
fn no_debug_ignores_breakpoints() {
    let mut editor = Editor::with_script("main.nyk", "print(1)");
    editor.set_breakpoints(json!([{ "line": 1 }]));
    editor.launch_with(json!({ "noDebug": true }));
    assert_eq!(editor.finish("configurationDone"), 0);
    assert_eq!(editor.output("stdout"), "1\n");
}

#[test]
fn a_client_may_count_from_zero() {
    let mut editor = Editor::start();
    let path = editor.write("main.lua", "local a = 1\nprint(a)");
    editor.ask("initialize", json!({ "linesStartAt1": false, "columnsStartAt1": false }));
    editor.ask("launch", json!({ "program": path }));
    editor.ask("setBreakpoints", json!({ "source": { "path": path }, "lines": [1] }));
    assert_eq!(editor.run("configurationDone"), "breakpoint 1");
    assert_eq!(column(&editor.frames(), "column"), json!([0]));
    assert_eq!(editor.list("Locals"), ["a=1"]);
}

#[test]
fn a_failed_launch_says_why() {
    let mut editor = Editor::with_script("main.nyk", "print(1)");
    let refusal = editor.refusal("launch", json!({ "program": "missing.nyk" }));
    assert!(refusal.starts_with("cannot launch the program: error: cannot read 'missing.nyk'"));
    let broken = editor.write("broken.nyk", "print(undeclared)");
    assert!(editor.refusal("launch", json!({ "program": broken })).contains("undeclared"));
    assert_eq!(
        editor.refusal("launch", json!({})),
        "bad 'launch' request: missing field `program`"
    );
    editor.launch_with(json!({}));
    assert_eq!(editor.refusal("launch", json!({})), "a program is already being debugged");
}

#[test]
fn malformed_messages_get_an_error_and_the_session_goes_on() {
    let mut editor = Editor::stopped_at("main.nyk", "print(1)", 1);
    let deep = "[".repeat(100_000);
    for body in ["{", "", "[]", "7", r#"{"type":"request","seq":1}"#, &deep] {
        editor.send_body(body);
        assert!(text(&editor.next_response()["message"]).starts_with("malformed message: "));
    }
    for header in ["Content-Length: many", "Content-Length: 99999999999", "Hello: 1"] {
        editor.send_bytes(format!("{header}\r\n\r\n").as_bytes());
        let refusal = "malformed message: it needs a Content-Length of at most 16777216";
        assert_eq!(editor.next_response()["message"], refusal);
    }
    assert!(editor.refusal("dance", json!({})).starts_with("bad 'dance' request: "));
    assert!(editor.refusal("scopes", json!({ "frameId": -1 })).starts_with("bad 'scopes' request"));
    assert_eq!(editor.refusal("scopes", json!({ "frameId": 0 })), "there is no frame 0");
    assert_eq!(editor.refusal("next", json!({ "threadId": 9 })), "there is no thread 9");
    assert_eq!(editor.finish("continue"), 0);
}

#[test]
fn a_busy_program_can_be_paused_and_terminated() {
    in_both_dialects(|name| {
        let source = "local n = 0\nwhile true do n = n + 1 if n == 1 then print('busy') end end";
        let mut editor = Editor::launch(name, source);
        editor.ask("configurationDone", json!({}));
        assert_eq!(editor.event("output")["output"], "busy\n");
        assert_eq!(column(&editor.ask("threads", json!(null))["threads"], "name"), json!(["main"]));
        let refusal = editor.refusal("evaluate", json!({ "expression": "1" }));
        assert_eq!(refusal, "the program is not stopped");
        assert_eq!(editor.run("pause"), "pause 2");
        assert_eq!(editor.evaluate("n > 0"), "true");
        assert_eq!(editor.finish("terminate"), 1);
        editor.ask("disconnect", json!({}));
        assert!(editor.adapter.wait().unwrap().success());
    });
}
