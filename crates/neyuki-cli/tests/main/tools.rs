//! `profile`, `heap` and `--coverage`.

use crate::project::Project;

const WORK: &str = "local kept = string.rep('a', 300000)\n";

#[test]
fn reports_are_written_however_the_script_ends() {
    let commands = [
        (&["profile", "--alloc", "--folded=out"][..], "string.rep"),
        (&["run", "--coverage=out"], "DA:1,1"),
        (&["heap", "--snapshot=out"], "\"kept\""),
    ];
    for (ending, status) in [("", 0), ("error('x')", 1), ("os.exit(7)", 7), ("while 1 do end", 1)] {
        for (command, expected) in commands {
            let project = Project::new(&[("a.lua", &format!("{WORK}{ending}"))]);
            let finished = project.run(&[command, &["--fuel=100000", "a.lua"]].concat());
            assert_eq!(finished.status, Some(status), "{finished:#?}");
            assert!(project.read("out").contains(expected), "{command:?} {ending}");
        }
    }
}

#[test]
fn coverage_adds_up_over_tests() {
    let project = Project::new(&[
        ("sign.lua", "return function(n)\nif n < 0 then return -1 end\nreturn 1\nend"),
        ("tests/down.lua", "dofile('sign.lua')(-1)"),
        ("tests/up.lua", "dofile('./sign.lua')(1)"),
    ]);
    let finished = project.run(&["test", "--coverage=lcov.info", "--coverage-html=page.html"]);
    assert!(finished.stderr.contains("2/2 100.0%         1/1 100.0%  sign.lua"), "{finished:#?}");
    assert!(project.read("lcov.info").contains("FNDA:2,anonymous:1\n"));
    assert!(project.read("page.html").contains("if n &lt; 0"));
}

#[test]
fn native_code_counts_as_the_interpreter_does() {
    const SCRIPT: &str = "
        local function clamp(n)
            if n < 10 or n > 90 then
                return 0
            end
            return n, n
        end
        local count = coroutine.wrap(function()
            while true do
                coroutine.yield(1)
            end
        end)
        local total = 0
        for i = 1, 100 do
            if i % 3 == 0 and i > 50 then
                total = total + 0.5
            end
            for _, part in ipairs({ clamp(i) }) do
                total = total + part + count()
            end
            pcall(function()
                assert(i % 7 > 0)
                total = total - 1
            end)
        end";
    let [interpreted, native] = ["--no-jit", "--jit-eager"].map(|tier| {
        let project = Project::new(&[("a.lua", SCRIPT)]);
        let finished = project.run(&["run", tier, "--jit-log", "--coverage=out", "a.lua"]);
        assert_eq!(finished.stderr.contains("compiled to"), tier == "--jit-eager", "{finished:#?}");
        project
            .read("out")
            .lines()
            .filter(|line| !line.starts_with("SF:"))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    });
    assert!(interpreted.contains(&"DA:23,86".to_owned()), "{interpreted:?}");
    assert_eq!(native, interpreted);
}

#[test]
fn a_report_replaces_no_script() {
    let project = Project::new(&[("a.nyk", WORK)]);
    project.run(&["profile", "--html", "a.nyk"]).fails("would replace the source 'a.nyk'");
    assert_eq!(project.read("a.nyk"), WORK);
}

#[test]
fn one_unwritable_report_does_not_lose_the_others() {
    let project = Project::new(&[("a.nyk", WORK)]);
    let arguments = ["profile", "--alloc", "--html=no/page.html", "--folded=out", "a.nyk"];
    project.run(&arguments).fails("cannot write 'no/page.html'");
    assert!(project.read("out").contains("main chunk (a.nyk)"));
}
