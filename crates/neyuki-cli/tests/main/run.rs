//! `run`, its options, and `test`.

use crate::project::{Finished, NEYUKI, Project};

#[test]
fn an_uncaught_error_shows_its_place_and_the_calls() {
    let script = "print('before')\nfunction f(x)\n    return x.y.z\nend\nf({})\n";
    let run = Project::new(&[("main.nyk", script)]).run(&["run", "main.nyk"]);
    let report = "\
runtime error[E0200]: attempted to index a nil value
 --> main.nyk:3:16
  |
3 |     return x.y.z
  |                ^
stack backtrace:
   0: f at main.nyk:3
   1: main chunk at main.nyk:5
";
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (Some(1), "before\n", report));
}

#[test]
fn an_error_object_is_shown_by_its_tostring() {
    let code = "error(setmetatable({}, { __tostring = function() return 'my own' end }))";
    Project::new(&[]).run(&["-e", code]).fails("runtime error[E0200]: my own\n");
}

#[test]
fn the_checker_stops_a_script_before_it_starts() {
    let project = Project::new(&[
        ("typo.nyk", "print('ran')\nprint(totl)"),
        ("main.nyk", "require('typo')"),
        ("sees.nyk", "print(shared)"),
        ("shares.nyk", "global shared = 7\nlocal unused = require('sees')"),
    ]);
    for script in ["typo.nyk", "main.nyk"] {
        assert_eq!(project.run(&[script]).fails("error[E0001]: cannot find variable").stdout, "");
    }
    project.run(&["shares.nyk"]).prints("7\n");
}

#[test]
fn everything_after_the_script_is_the_scripts() {
    let project = Project::new(&[
        ("a.nyk", "print(table.concat(os.args(), ' '))"),
        ("a.lua", "print(arg[0], #arg, ...)"),
    ]);
    project.run(&["run", "a.nyk", "--help", "--", "-e", "lint"]).prints("--help -- -e lint\n");
    project.run(&["a.nyk", "--", "lint"]).prints("-- lint\n");
    project.run(&["a.nyk", "version"]).prints("version\n");
    project.run(&["--no-jit", "a.lua", "x", "--fuel=1"]).prints("a.lua\t2\tx\t--fuel=1\n");
    project.run(&["-e", "print(os.args()[1])", "first"]).prints("first\n");
}

#[test]
fn the_dialect_comes_from_the_option_the_extension_or_the_shebang() {
    let project = Project::new(&[
        ("plain", "print(2 / 1)"),
        ("UPPER.LUA", "print(2 / 1)"),
        ("tool", "#!/usr/bin/env lua\nprint(2 / 1)"),
    ]);
    project.run(&["plain"]).prints("2\n");
    project.run(&["--dialect=lua", "plain"]).prints("2.0\n");
    project.run(&["UPPER.LUA"]).prints("2.0\n");
    project.run(&["tool"]).prints("2.0\n");
}

#[test]
fn a_leading_colour_code_is_not_taken_for_bytecode() {
    Project::new(&[("a.lua", "\x1b[32mprint(1)")]).run(&["a.lua"]).fails("--> a.lua:1:1");
}

#[test]
fn a_script_may_come_on_standard_input() {
    let project = Project::new(&[]);
    for arguments in [&["run", "-"][..], &["-"], &[]] {
        project.feed(arguments, "print(6 * 7)").prints("42\n");
    }
    project.feed(&["-"], "\nerror('late')").fails("--> stdin:2:");
}

#[test]
fn usage_goes_to_standard_error_unless_it_is_asked_for() {
    let project = Project::new(&[]);
    project.run(&[]).fails("Usage: neyuki");
    project.run(&["frob"]).fails("'frob' is neither a command nor a file").fails("Usage: neyuki");
    project.run(&["run", "--frob", "x.nyk"]).fails("--frob");
    project.run(&["gone.nyk"]).fails("error: cannot read 'gone.nyk': ");
    for word in ["help", "-h", "--help"] {
        let run = project.run(&[word]);
        assert!(run.status == Some(0) && run.stdout.contains("Usage: neyuki"), "{run:?}");
    }
    for word in ["version", "-V", "--version"] {
        project.run(&[word]).prints(concat!("neyuki ", env!("CARGO_PKG_VERSION"), "\n"));
    }
    assert!(project.run(&["completions", "bash"]).stdout.contains("--memory-limit"));
}

#[test]
fn limits_stop_a_script_that_pcall_protects() {
    let project = Project::new(&[]);
    let forever = "while true do pcall(function() while true do end end) end";
    project.run(&["--fuel=10000", "-e", forever]).fails("out of fuel");
    project.run(&["--timeout=0.05", "-e", forever]).fails("timed out after 0.05 s");
    // The interpreter never runs the outer jump.
    let nested = "local x = 0 while true do for i = 1, 8 do x = x + i end end";
    project.run(&["--fuel=50000000", "-e", nested]).fails("out of fuel");
    let by_metamethods = "local t = setmetatable({}, { __index = function(t, k)
        if k < 2 then return k end
        return t[k - 1] + t[k - 2]
    end })
    print(t[70])";
    project.run(&["--fuel=20000000", "-e", by_metamethods]).fails("out of fuel");
    let by_iterators = "local function visit(depth)
        if depth > 0 then
            for _ in visit, depth - 1 do end
            for _ in visit, depth - 1 do end
        end
    end
    for _ = 1, 3000 do visit(6) end
    visit(50)";
    project.run(&["--fuel=5000000", "-e", by_iterators]).fails("out of fuel");
    let joining = "local join = string.rep while true do local _ = join('a', 2) .. 'b' end";
    for fuel in ["--fuel=1000000", "--fuel=1000001", "--fuel=1000002"] {
        project.run(&[fuel, "-e", joining]).fails("out of fuel");
    }
    let hoard = "local t = {} while true do t[#t + 1] = {} end";
    project.run(&["--memory-limit=4M", "-e", hoard]).fails("not enough memory");
    project.run(&["--integer-bits=200", "-e", "print(2 ^ int('199') > 0)"]).prints("true\n");
    project.run(&["--integer-bits=200", "-e", "print(2 ^ int('201'))"]).fails("200 bits");
}

#[test]
fn short_inner_loops_use_the_same_fuel_in_each_tier() {
    let project = Project::new(&[]);
    let ten_million_steps = "local x = 0 for _ = 1, 200000 do for i = 1, 49 do x = x + i end end";
    for tier in ["--no-jit", "--jit-eager"] {
        project.run(&[tier, "--fuel=9000000", "-e", ten_million_steps]).fails("out of fuel");
        project.run(&[tier, "--fuel=11000000", "-e", ten_million_steps]).prints("");
    }
}

#[test]
fn native_code_collects_its_large_garbage_in_time() {
    let lists = "local function pack_often(times, ...)
        local sum = 0
        for _ = 1, times do sum = sum + #{ ... } end
        return sum
    end
    for _ = 1, 100 do pack_often(100, 1, 2) end
    print(pack_often(100, string.byte(string.rep('x', 100000), 1, -1)))";
    let strings = format!(
        "local function size(text) return #('x' .. text) end
        local function sizes(text) return 0 {} end
        for _ = 1, 100 do sizes('ab') end
        print(sizes(string.rep('x', 1999999)))",
        "+ size(text)".repeat(24)
    );
    let integers = "local function add_often(times, big, growing)
        for i = 1, times do
            local _ = big + i + i + i + i + i + i + i + i
            growing[i + 0.5] = i
        end
        return times
    end
    for _ = 1, 100 do add_often(100, 1 << 100, {}) end
    local nearly_full = {}
    for i = 1, 4046 do nearly_full[-i] = i end
    print(add_often(200, 1 << 1000000, nearly_full))";
    for (source, output) in [(lists, "10000000\n"), (&strings, "48000000\n"), (integers, "200\n")] {
        Project::new(&[]).run(&["--jit-eager", "--memory-limit=16M", "-e", source]).prints(output);
    }
}

#[test]
fn the_timeout_ends_a_script_that_is_blocked() {
    let mut command = Project::new(&[]).command(NEYUKI);
    command.current_dir(".").args(["--timeout=0.05", "-e", "require('io').read()"]);
    let mut child = command.spawn().unwrap();
    let _open_input = child.stdin.take();
    Finished::of(child).fails("timed out after 0.05 s");
}

#[test]
fn the_sandbox_reaches_nothing_outside() {
    let project = Project::new(&[("near.nyk", "return 1")]);
    let probe = "print(_G.getreg, _G.loadfile, (_G.os ?? {}).run, (pcall(require, 'near')), \
        (pcall(require, '@neyuki/fs')))";
    project.run(&["--sandbox", "-e", probe]).prints("nil\tnil\tnil\tfalse\tfalse\n");
}

#[test]
fn a_sealed_file_looks_native() {
    let project = Project::new(&[
        ("secret.nyk", "return function() return 'key' end"),
        (
            "main.nyk",
            "function own() end\nprint(getinfo(own).what, getinfo(require('secret')).what)",
        ),
    ]);
    project.run(&["main.nyk"]).prints("Lua\tLua\n");
    project.run(&["--seal=./secret.nyk", "main.nyk"]).prints("Lua\tC\n");
    project.run(&["--seal=main.nyk", "main.nyk"]).prints("C\tLua\n");
    project.run(&["--seal=gone.nyk", "main.nyk"]).fails("cannot read 'gone.nyk'");
}

#[test]
fn a_sealed_frame_is_an_invalid_level() {
    let project = Project::new(&[
        ("secret.nyk", "return function(callback) callback() end"),
        ("main.nyk", "require('secret')(function() print(getinfo(2).what) end)"),
    ]);
    project.run(&["main.nyk"]).prints("Lua\n");
    project.run(&["--seal=secret.nyk", "main.nyk"]).fails("[E0200]: invalid level\n");
}

#[test]
fn debug_aliases_make_the_table_agree_with_the_globals() {
    let (project, code) = (Project::new(&[]), "print(debug.getupvalue == getupvalue)");
    project.run(&["-e", code]).prints("false\n");
    project.run(&["--debug-aliases", "-e", code]).prints("true\n");
}

#[test]
fn only_lua_runs_finalizers_at_exit() {
    let code = "local kept = setmetatable({}, { __gc = function() print('bye') end })";
    Project::new(&[]).run(&["--dialect=lua", "-e", code]).prints("bye\n");
    Project::new(&[]).run(&["-e", code]).prints("");
}

#[test]
fn the_exit_status_is_the_scripts() {
    let run = Project::new(&[]).run(&["-e", "print('kept') os.exit(7)"]);
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (Some(7), "kept\n", ""));
}

#[test]
fn colour_is_off_in_a_pipe_and_under_no_color() {
    let project = Project::new(&[]);
    let is_coloured = |variables: &[&str]| {
        let mut command = project.command(NEYUKI);
        command.args(["-e", "error('x')"]).envs(variables.iter().map(|name| (name, "1")));
        Finished::of(command.spawn().unwrap()).stderr.contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn test_runs_each_script_in_a_fresh_vm() {
    let project = Project::new(&[
        ("tests/a.nyk", "global leak = 1 os.exit(0)"),
        ("tests/b.nyk", "assert(_G.leak == nil) error('broken')"),
        ("tests/c.lua", "assert(1 // 0.0 > 0)"),
        ("tests/deep/d.nyk", "error('not run')"),
    ]);
    let run = project.run(&["test"]);
    let output: String = run.fails("broken").stdout.replace('\\', "/");
    let expected = "  test tests/a.nyk ... ok (ms)\n  test tests/b.nyk ... FAILED\n  \
        test tests/c.lua ... ok (ms)\n\nTest result: FAILED.  passed;  failed; finished in .s\n";
    assert_eq!(output.replace(|letter: char| letter.is_ascii_digit(), ""), expected);
    assert!(output.contains("2 passed; 1 failed"));
    assert!(project.run(&["test", "tests/c.lua"]).stdout.contains("ok. 1 passed; 0 failed"));
    Project::new(&[]).run(&["test"]).fails("cannot read 'tests'");
}

#[test]
#[cfg(all(feature = "jit", target_arch = "x86_64"))]
fn eager_compilation_goes_on_after_native_code_has_run() {
    let script = "function early(n) local t while n > 0 do n -= 1 t = { tostring(n) } end end\n\
        for i = 1, 5 do early(20) end\n\
        function late(n) while n > 0 do n -= 1 end end\nlate(20)\n";
    let arguments = ["run", "--jit-eager", "--jit-log", "main.nyk"];
    let log = Project::new(&[("main.nyk", script)]).run(&arguments).stderr;
    assert!(log.contains("late at main.nyk:3: compiled"), "{log}");
}
