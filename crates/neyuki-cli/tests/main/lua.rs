//! `neyuki lua`.

use crate::project::{Finished, NEYUKI, Project};

#[test]
fn options_take_effect_in_order() {
    let project = Project::new(&[("m.lua", "return { n = x }"), ("s.lua", "print(g.n, m.n, ...)")]);
    project
        .run(&["lua", "-ex=1", "-l", "g=m", "-e", "x=2", "-lm", "s.lua", "-e"])
        .prints("1\t1\t-e\n");
    let warned = project.run(&["lua", "-e", "warn('a')", "-W", "-e", "warn('b')"]);
    assert_eq!(warned.stderr, "Lua warning: b\n");
    assert!(project.run(&["lua", "-v"]).stdout.starts_with("Lua 5.4 "));
}

#[test]
fn arg_holds_the_whole_command_line() {
    let project = Project::new(&[("-", "print(arg[-2], arg[-1], arg[0], arg[1], #arg)")]);
    project.run(&["lua", "--", "-", "a"]).prints("lua\t--\t-\ta\t1\n");
    project.feed(&["lua", "-", "a", "b"], "print(arg[0], ...)").prints("-\ta\tb\n");
    project.feed(&["lua"], "print(arg[0], ...)").prints("lua\n");
}

#[test]
fn errors_read_as_luas() {
    let project = Project::new(&[("bad.lua", "local t = nil\nt.x = 1")]);
    let report = "lua: bad.lua:2: attempt to index a nil value (local 't')\n\
        stack traceback:\n\tbad.lua:2: in main chunk\n\t[C]: in ?\n";
    assert_eq!(project.run(&["lua", "bad.lua"]).fails(report).stderr, report);
    project
        .run(&["lua", "-e", "x="])
        .fails("lua: (command line):1: unexpected symbol near <eof>\n");
    project.run(&["lua", "-e", "error({})"]).fails("lua: (error object is a table value)\n");
    project.run(&["lua", "gone.lua"]).fails("lua: cannot open gone.lua");
    project.run(&["lua", "-x"]).fails("lua: unrecognized option '-x'\nusage: lua ");
    project.run(&["lua", "-e", "-v"]).fails("lua: '-e' needs argument\n");
}

#[test]
fn finalizers_run_after_an_error_but_not_after_exit() {
    let (project, keep) = (Project::new(&[]), "k = setmetatable({}, { __gc = print })");
    assert_ne!(project.run(&["lua", "-e", keep, "-e", "error()"]).stdout, "");
    project.run(&["lua", "-e", keep, "-e", "os.exit(true)"]).prints("");
}

#[test]
fn lua_init_runs_first_unless_it_is_ignored() {
    let project = Project::new(&[("init.lua", "x = 'file'")]);
    let run = |init: &str, options: &[&str]| {
        let mut command = project.command(NEYUKI);
        command.env("LUA_INIT", init).arg("lua").args(options).args(["-e", "print(x)"]);
        Finished::of(command.spawn().unwrap())
    };
    run("x = 'code'", &[]).prints("code\n");
    run("@init.lua", &[]).prints("file\n");
    run("x = 'code'", &["-E"]).prints("nil\n");
    run("error('no')", &[]).fails("lua: LUA_INIT:1: no\n");
}

#[test]
fn the_interactive_session_is_luas() {
    let input = "local x = 1\nx, 2 / 1\n_PROMPT = '$ '\nerror('e')\nif y then\nend\n";
    let run = Project::new(&[]).feed(&["lua", "-i"], input);
    assert!(run.stdout.ends_with(")\n> > nil\t2.0\n> $ $ >> $ \n"), "{run:?}");
    assert!(run.status == Some(0) && run.stderr.starts_with("stdin:1: e\nstack traceback:"));
}

#[test]
#[cfg(unix)]
fn the_binary_is_lua_under_that_name() {
    let project = Project::new(&[]);
    std::os::unix::fs::symlink(NEYUKI, project.path("lua")).unwrap();
    let child = project.command(project.path("lua")).args(["-e", "print(_VERSION)"]).spawn();
    Finished::of(child.unwrap()).prints("Lua 5.4\n");
}
