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
