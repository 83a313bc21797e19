//! The commands that work on files without running them.

use std::fs;

use serde_json::{Value, json};

use crate::project::Project;

#[test]
fn lint_reports_every_file_and_fails_only_for_errors() {
    let project = Project::new(&[
        ("clean.nyk", "print(1)"),
        ("warned.nyk", "local idle = string.rep('x')"),
        ("wrong.nyk", "print(nowhere)"),
    ]);
    project.run(&["lint", "clean.nyk"]).prints("No issues found in 'clean.nyk'.\n");
    let warned = project.run(&["lint", "warned.nyk"]);
    assert_eq!(warned.status, Some(0));
    assert!(["warning[W0001]", "warning[E0004]"].iter().all(|it| warned.stderr.contains(it)));
    let all = project.run(&["lint", "gone.nyk", "wrong.nyk", "warned.nyk"]);
    all.fails("cannot read 'gone.nyk'").fails("error[E0001]").fails("warning[W0001]");
}

#[test]
fn lint_writes_one_line_of_json() {
    let project = Project::new(&[("a.nyk", "print(a)"), ("b.nyk", "print(1)")]);
    project.run(&["lint", "--json", "b.nyk"]).prints("[]\n");
    let run = project.feed(&["lint", "--json", "--stdin", "label.nyk"], "print('é', prnt)");
    let finding = json!({
        "severity": "error", "code": "E0001", "message": "cannot find variable 'prnt' in this scope",
        "line": 1, "column": 12, "endLine": 1, "endColumn": 16, "help": "did you mean 'print'?",
    });
    assert_eq!((run.status, run.stdout.lines().count()), (Some(1), 1));
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap(), json!([finding]));
    let both = project.run(&["lint", "--json", "b.nyk", "a.nyk"]).stdout;
    assert_eq!(serde_json::from_str::<Value>(&both).unwrap()[0]["file"], "a.nyk");
}

#[test]
fn lint_knows_a_hosts_definitions() {
    let project = Project::new(&[
        ("host.nyk", "global score: int\nglobal function spawn(kind: string) end"),
        ("game.nyk", "spawn('bat') print(score)"),
    ]);
    project.run(&["lint", "game.nyk"]).fails("'spawn'");
    let run = project.run(&["lint", "--definitions", "host.nyk", "game.nyk"]);
    run.prints("No issues found in 'game.nyk'.\n");
}

#[test]
fn compiled_code_runs_and_reports_like_its_source() {
    let project = Project::new(&[("a.nyk", "print('hi')\nerror('there')")]);
    let compiled = project.run(&["compile", "a.nyk"]);
    let size = fs::metadata(project.path("a.nykb")).unwrap().len();
    compiled.prints(&format!("compiled a.nyk -> a.nykb ({size} bytes)\n"));
    assert_eq!(project.run(&["a.nykb"]).stderr, project.run(&["a.nyk"]).stderr);
    assert_eq!(project.run(&["disasm", "a.nykb"]).stdout, project.run(&["disasm", "a.nyk"]).stdout);
    fs::remove_file(project.path("a.nyk")).unwrap();
    assert_eq!(project.run(&["a.nykb"]).fails("--> a.nyk:2:").stdout, "hi\n");
}

#[test]
fn compile_loses_nothing() {
    let project = Project::new(&[("a.nyk", "print(1)"), ("bad.nyk", "print(x)"), ("out", "old")]);
    project.run(&["compile", "bad.nyk", "out"]).fails("E0001");
    project
        .run(&["compile", "a.nyk", "./a.nyk"])
        .fails("the output would replace the source 'a.nyk'");
    project.run(&["compile", "a.nyk", "gone/out"]).fails("cannot write 'gone/out': ");
    assert_eq!([project.read("out"), project.read("a.nyk")], ["old", "print(1)"]);
    assert!(project.run(&["disasm", "bad.nyk"]).stdout.contains("print"));
}

#[test]
fn fmt_rewrites_only_what_it_can_parse() {
    let (untidy, tidy) = ("if true then  \nprint(1)\nend", "if true then\n    print(1)\nend\n");
    let project = Project::new(&[
        ("src/a.nyk", untidy),
        ("src/broken.nyk", "if  \n"),
        ("src/deep/b.lua", untidy),
        ("src/notes.txt", untidy),
    ]);
    let checked = project.run(&["fmt", "--check", "src/a.nyk"]);
    assert_eq!((checked.status, &*checked.stdout), (Some(1), "Diff in src/a.nyk\n"));
    assert_eq!(project.read("src/a.nyk"), untidy);
    assert_eq!(project.run(&["fmt", "src"]).fails("E0050").stdout.matches("Formatted ").count(), 2);
    let texts = ["a.nyk", "broken.nyk", "deep/b.lua", "notes.txt"];
    assert_eq!(texts.map(|it| project.read(&format!("src/{it}"))), [tidy, "if  \n", tidy, untidy]);
    project.run(&["fmt", "--check", "src/deep"]).prints("");
    project.feed(&["fmt", "-"], untidy).prints(tidy);
}

#[test]
#[cfg(unix)]
fn fmt_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::new(&[("tool.nyk", "  print(1)")]);
    fs::set_permissions(project.path("tool.nyk"), PermissionsExt::from_mode(0o750)).unwrap();
    symlink("tool.nyk", project.path("link.nyk")).unwrap();
    project.run(&["fmt", "link.nyk"]).prints("Formatted link.nyk\n");
    assert_eq!(project.read("tool.nyk"), "print(1)\n");
    assert_eq!(fs::metadata(project.path("tool.nyk")).unwrap().permissions().mode() & 0o777, 0o750);
}
