//! `neyuki debug`, fed from a file.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Command, Output};

use tempfile::TempDir;

use super::editor::in_both_dialects;

const SCRIPT: &str = "local total = 0
local function add(n)
    total = total + n * 10
end
for i = 1, 4 do add(i) end
print(total)";

fn debug(arguments: &[&str], source: &str, commands: &str) -> Output {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(arguments[arguments.len() - 1]), source).unwrap();
    fs::write(folder.path().join("commands"), commands).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_neyuki"));
    command.current_dir(&folder).arg("debug").args(arguments);
    command.stdin(File::open(folder.path().join("commands")).unwrap()).output().unwrap()
}

/// Checks what each command prints, and gives the exit status. `FILE` stands for the script.
fn check(name: &str, source: &str, dialogue: &[(&str, &str)]) -> Option<i32> {
    let commands: String = dialogue.iter().map(|(command, _)| format!("{command}\n")).collect();
    let output = debug(&[name], source, &commands.replace("FILE", name));
    let printed = String::from_utf8(output.stdout).unwrap().replace(name, "FILE");
    let mut answers = printed.split("(debug) ");
    assert!(answers.next().unwrap().starts_with("entry: main chunk at FILE:1\n"));
    for (command, expected) in dialogue {
        assert_eq!(answers.next().map(str::trim_end), Some(*expected), "{command} in {name}");
    }
    assert_eq!(answers.collect::<String>(), "");
    output.status.code()
}

#[test]
fn a_session_stops_looks_and_changes() {
    let dialogue = [
        ("break FILE:3 if n == 2", "breakpoint 1 at FILE:3 if n == 2"),
        ("log add n is {n}", "breakpoint 2 at add logs n is {n}"),
        ("c", "n is 1\nn is 2\nbreakpoint: add at FILE:3\n>   3      total = total + n * 10"),
        ("bt", ">   0  add at FILE:3\n    1  main chunk at FILE:5"),
        ("locals", "n = 2"),
        ("upvalues", "total = 10"),
        ("set [1] = 100", ""),
        ("constants", "[1] = 100"),
        ("set n = 5", ""),
        ("frame 1", "frame: main chunk at FILE:5\n>   5  for i = 1, 4 do add(i) end"),
        ("p i, total", "2, 10"),
        ("x { i, k = 'v' }", "[1] = 2\nk = \"v\""),
        ("threads", ">   1  main"),
        ("delete 2", ""),
        ("breakpoints", "breakpoint 1 at FILE:3 if n == 2"),
        ("next", "step: add at FILE:4\n>   4  end"),
        ("", "step: main chunk at FILE:5\n>   5  for i = 1, 4 do add(i) end"),
        ("continue", "1210"),
    ];
    in_both_dialects(|name| assert_eq!(check(name, SCRIPT, &dialogue), Some(0)));
}

#[test]
fn mistakes_are_explained() {
    let dialogue = [
        ("dance", "unknown command 'dance'; try 'help'"),
        ("frame up", "usage: frame NUMBER"),
        ("break 3 when n", "usage: break PLACE [hit COUNT] [if CONDITION]"),
        ("next 3", "usage: next"),
        ("frame 4", "there is no frame 4"),
        ("delete 4", "there is no breakpoint 4"),
        ("b 40", "breakpoint 1 at FILE:40: there is no code on or after this line"),
        ("quit", ""),
    ];
    assert_eq!(check("main.nyk", SCRIPT, &dialogue), Some(0));
}

#[test]
fn an_uncaught_error_stops_and_then_ends_the_program() {
    let dialogue = [
        ("c", "broken\nerror: main chunk at FILE:2\n>   2  error(why, 0)"),
        ("list", "    1  local why = 'broken'\n>   2  error(why, 0)"),
        ("c", ""),
    ];
    assert_eq!(check("main.lua", "local why = 'broken'\nerror(why, 0)", &dialogue), Some(1));
}

#[test]
fn a_port_that_is_taken_is_an_error() {
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let output = debug(&["--listen", &port, "main.nyk"], SCRIPT, "");
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert!(
        complaint.starts_with(&format!("error: cannot listen on port {port}: ")),
        "{complaint}"
    );
    assert_eq!(output.status.code(), Some(1));
}
