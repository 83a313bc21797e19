//! Attaching to a VM that a host owns.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use neyuki_debugger::{Debugger, Listener, Options};
use neyuki_vm::{Dialect, Vm};
use serde_json::{Value as Json, json};

use super::editor::Editor;

const GAME: &str = "score = 0
function update()
    score = score + 1
end";

/// A host that calls `update` once for each tick that it is sent, and ends with the score.
struct Game {
    address: Json,
    ticks: Sender<()>,
    score: JoinHandle<i64>,
}

impl Game {
    fn start() -> Self {
        let listener = Listener::bind(0).unwrap();
        let address = json!({ "port": listener.port(), "token": listener.token() });
        let (ticks, due) = mpsc::channel();
        let score = thread::spawn(move || {
            let vm = Vm::builder().dialect(Dialect::Lua).build().unwrap();
            vm.load(GAME).set_name("@game.lua").exec().unwrap();
            let debugger = Debugger::attach(&vm, Options::default());
            let remote = debugger.remote();
            thread::spawn(move || while listener.serve(&remote).is_ok() {});
            let update: neyuki_vm::host::Function = vm.globals().get("update").unwrap();
            loop {
                match due.recv_timeout(Duration::from_millis(5)) {
                    Ok(()) => vm.set_fuel(Some(100_000)),
                    Err(RecvTimeoutError::Timeout) => {
                        debugger.poll();
                        continue;
                    }
                    Err(_) => return vm.globals().get("score").unwrap(),
                }
                update.call::<()>(()).ok();
            }
        });
        Self { address, ticks, score }
    }

    /// An editor that has attached, and has stopped the next call of `update`.
    fn stop(&self) -> Editor {
        let mut editor = Editor::with_script("unused.lua", "");
        editor.ask("attach", self.address.clone());
        let placed =
            editor.ask("setBreakpoints", json!({ "source": { "path": "game.lua" }, "lines": [3] }));
        assert_eq!(placed["breakpoints"][0]["verified"], true);
        self.ticks.send(()).unwrap();
        editor.event("stopped");
        editor.ask("setBreakpoints", json!({ "source": { "path": "game.lua" } }));
        editor
    }

    fn end(self) -> i64 {
        drop(self.ticks);
        self.score.join().unwrap()
    }
}

#[test]
fn attaching_needs_the_token() {
    let game = Game::start();
    let (mut editor, port) = (Editor::with_script("unused.lua", ""), &game.address["port"]);
    let refusal = editor.refusal("attach", json!({ "port": port, "token": "" }));
    assert_eq!(refusal, format!("cannot attach to port {port}: the token is missing or wrong"));
    editor.ask("attach", game.address.clone());
    editor.ask("threads", json!({}));
    assert_eq!(game.end(), 0);
    editor.event("terminated");
}

#[test]
fn a_host_runs_on_when_an_editor_leaves_and_lets_the_next_one_in() {
    let game = Game::start();
    game.stop().evaluate("score = 100");
    let mut editor = game.stop();
    assert_eq!(editor.evaluate("score"), "101");
    editor.ask("disconnect", json!({}));
    assert_eq!(game.end(), 102);
}

#[test]
fn a_step_out_of_the_last_frame_ends_at_the_next_call() {
    let game = Game::start();
    let mut editor = game.stop();
    game.ticks.send(()).unwrap();
    assert_eq!(editor.run("stepOut"), "step 3");
    assert_eq!(editor.evaluate("score"), "1");
}

#[test]
fn a_limit_ends_an_endless_evaluation() {
    let game = Game::start();
    let mut editor = game.stop();
    let refusal = editor.refusal("evaluate", json!({ "expression": "while true do end" }));
    assert_eq!(refusal, "the program was stopped during the evaluation");
    game.ticks.send(()).unwrap();
    assert_eq!(game.end(), 1);
}
