//! Faults from outside: closed pipes, full disks, unreadable files, refused memory and signals.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};

use crate::project::{Finished, NEYUKI, Project};

/// Runs `line` in a shell, in which `$0` is the command.
fn shell(project: &Project, line: &str) -> Finished {
    Finished::of(project.command("sh").args(["-c", line, NEYUKI]).spawn().unwrap())
}

/// Sends `signal` to the command once it has printed a line. Its input stays open meanwhile.
fn signalled(project: &Project, arguments: &[&str], signal: &str) -> Finished {
    let mut child = project.command(NEYUKI).args(arguments).spawn().unwrap();
    let _open_input = child.stdin.take();
    BufReader::new(child.stdout.as_mut().unwrap()).lines().next();
    shell(project, &format!("kill -{signal} {}", child.id())).prints("");
    Finished::of(child)
}

#[test]
fn a_closed_pipe_ends_any_command_quietly() {
    let long = "print(1)\n".repeat(20_000);
    let endless = "while true do pcall(print, 'y') end";
    let project = Project::new(&[("long.nyk", &long), ("endless.lua", endless)]);
    let commands =
        ["endless.lua", "lua endless.lua", "disasm long.nyk", "fmt - <long.nyk", "repl <long.nyk"];
    for command in commands {
        shell(&project, &format!("$0 {command} | true")).prints("");
    }
}

#[test]
fn a_full_disk_fails_any_command() {
    let project = Project::new(&[("a.nyk", "print(1)")]);
    let commands = ["a.nyk", "disasm a.nyk", "fmt - <a.nyk", "lint a.nyk", "repl <a.nyk", "--help"];
    for command in commands {
        shell(&project, &format!("$0 {command} >/dev/full")).fails(": No space left on device");
    }
}

#[test]
fn a_script_hears_of_a_stream_that_fails() {
    let script = "local io = require('@neyuki/io')\n\
        local function complaint(f, ...) return select(2, pcall(f, ...)) end\n\
        for f in { print, io.write, io.flush, io.prompt } do\n\
            pcall(io.write, 'a')\n\
            assert(complaint(f, string.rep('a', 100_000)):find('^cannot write stdout: No space'))\n\
        end\n\
        for f in { io.read, io.lines() } do\n\
            assert(complaint(f) == 'cannot read stdin: Is a directory')\n\
        end\n\
        warn('all heard')";
    let run = shell(&Project::new(&[("a.nyk", script)]), "$0 a.nyk >/dev/full <.");
    run.fails("all heard").fails("error: cannot write stdout: No space left");
}

#[test]
fn a_file_that_cannot_be_written_to_its_end_keeps_its_old_contents() {
    let untidy = "  print(1)\n".repeat(2000);
    let project = Project::new(&[("a.nyk", &untidy), ("old", "old")]);
    for command in [
        "fmt a.nyk",
        "compile a.nyk old",
        "--coverage=old a.nyk",
        "compile a.nyk new",
        "--coverage=new a.nyk",
    ] {
        // A limit on the size of files stands in for a disk that fills up.
        let line = format!("ulimit -f 4; $0 {command}");
        shell(&project, &line).fails("cannot write '").fails("File too large");
    }
    assert_eq!([project.read("a.nyk"), project.read("old")], [&*untidy, "old"]);
    shell(&project, "ls -A").prints("a.nyk\nold\n");
}

#[test]
fn an_unreadable_file_is_named_with_the_reason() {
    let project = Project::new(&[]);
    // This opens, even for the superuser, and then fails to be read.
    std::os::unix::fs::symlink("/proc/self/mem", project.path("bad.nyk")).unwrap();
    for command in ["run", "lint", "fmt", "compile", "disasm", "test"] {
        project.run(&[command, "bad.nyk"]).fails("cannot read 'bad.nyk': Input/output error");
    }
    project.run(&["-e", "dofile('bad.nyk')"]).fails("bad.nyk: Input/output error");
}

#[test]
fn a_missing_folder_is_an_ordinary_error() {
    let project = Project::new(&[]);
    let fs = "require(\"@neyuki/fs\")";
    shell(&project, "TMPDIR=gone $0 -e 'os.tmpname()'").fails("cannot create a file in `");
    shell(&project, &format!("TMPDIR=gone $0 -e '{fs}.tempdir()'"))
        .fails("cannot create a directory in `gone`");
    shell(&project, &format!("mkdir a; cd a; rmdir ../a; $0 -e '{fs}.cwd()'"))
        .fails("cannot resolve `.`");
    shell(&project, &format!("ln -s loop loop; $0 -e '{fs}.info(\"loop\")'"))
        .fails("cannot inspect `loop`");
}

#[test]
fn forgotten_files_are_written_out_and_closed_before_descriptors_run_out() {
    let script = "for _ = 1, 5000 do assert(io.open('log', 'a')):write('x') end\n\
        collectgarbage()\n\
        print(#io.open('log'):read('a'))";
    for tier in ["", "--no-jit", "--jit-eager"] {
        let line = format!("ulimit -n 512 && $0 {tier} a.lua");
        shell(&Project::new(&[("a.lua", script)]), &line).prints("5000\n");
    }
}

#[test]
fn memory_that_the_system_refuses_is_an_error_to_catch() {
    let items = [
        "{}",
        "i",
        "'k' .. i",
        "('x'):rep(1000000)",
        "function() return i end",
        "coroutine.create(print)",
        "load('return ' .. i)",
        "setmetatable({}, finalized)",
    ];
    for item in items {
        let script = format!(
            "local finalized = {{ __gc = type }}\n\
            print(pcall(function() local t = {{}} for i = 1, 1 << 40 do t[i] = {item} end end))\n\
            print('alive')"
        );
        let run = shell(&Project::new(&[("a.lua", &script)]), "ulimit -v 250000; $0 a.lua");
        assert_eq!(run.stdout, "false\tnot enough memory\nalive\n", "{item}: {run:?}");
    }
}

#[test]
fn ctrl_c_shows_where_the_script_was_and_keeps_its_output() {
    let waits = [
        "while true do end",
        "io.read()",
        "io.popen('sleep 1'):read() while true do end",
        "require('@neyuki/task').wait(60)",
        "string.find(('a'):rep(1000000), '.-.-.-b')",
    ];
    for wait in waits {
        let script = format!(
            "local log = io.open('log', 'w') log:write('kept') print('up') io.flush() {wait}"
        );
        let project = Project::new(&[("a.lua", &script)]);
        let run = signalled(&project, &["a.lua"], "INT");
        assert!(
            run.status == Some(130) && run.stderr.contains("interrupted\n --> a.lua:1:"),
            "{run:?}"
        );
        assert_eq!(project.read("log"), "kept");
    }
}

#[test]
fn reports_are_written_after_a_signal() {
    let script = "local kept = ('a'):rep(300000) print('up') io.flush() while true do end";
    let commands = [
        (&["profile", "--alloc", "--folded=out", "a.lua"][..], "string.rep"),
        (&["run", "--coverage=out", "a.lua"], "DA:1,"),
        (&["heap", "--snapshot=out", "a.lua"], "\"kept\""),
    ];
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        for (arguments, expected) in commands {
            let project = Project::new(&[("a.lua", script)]);
            assert_eq!(signalled(&project, arguments, signal).status, Some(status));
            assert!(project.read("out").contains(expected), "{arguments:?} {signal}");
        }
    }
}

#[test]
fn sigterm_ends_a_measured_script_that_is_blocked() {
    let project = Project::new(&[("a.lua", "print('up') io.flush() io.open('fifo')")]);
    shell(&project, "mkfifo fifo").prints("");
    assert_eq!(signalled(&project, &["--coverage=out", "a.lua"], "TERM").status, Some(143));
}
