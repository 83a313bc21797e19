//! `repl`, fed through a pipe.

use std::io::{BufRead, BufReader, Write};

use crate::project::{Finished, NEYUKI, Project};

fn session(input: &str) -> Finished {
    Project::new(&[]).feed(&["repl"], input)
}

#[test]
fn expressions_are_echoed_and_declarations_kept() {
    let input =
        "local n = 2\nfunction twice(x)\nreturn x * n\nend\ntwice(4), nil\nn--\nn\nunknown\n";
    session(input).prints("> > >> >> > 8\tnil\n> > 1\n> nil\n> \n");
}

#[test]
fn a_call_without_results_echoes_nothing() {
    session("function f() end\nf()\nprint('a')\n1 +\n2").prints("> > > a\n> >> 3\n> \n");
}

#[test]
fn errors_do_not_end_the_session() {
    let run = session("error('boom')\n)\n1\nif true then");
    assert_eq!((run.status, &*run.stdout), (Some(0), "> > > 1\n> >> \n> \n"));
    assert!(run.stderr.starts_with("Error: boom\nError: "), "{run:?}");
    assert_eq!(run.stderr.lines().count(), 3);
    assert_eq!(session("os.exit(3)\n").status, Some(3));
}

#[test]
fn tables_are_shown_as_constructors() {
    let input = "t = { 1, 'a\\n', b = {}, ['c d'] = true } t.self = t\nt";
    session(input).prints("> > { 1, \"a\\n\", b = {}, [\"c d\"] = true, self = <cycle> }\n> \n");
    let long = "x".repeat(70);
    session(&format!("{{ {{ '{long}', 2 }} }}"))
        .prints(&format!("> {{\n    {{\n        \"{long}\",\n        2,\n    }},\n}}\n> \n"));
    session("setmetatable({}, { __tostring = function() return 'own' end })").prints("> own\n> \n");
}

#[test]
fn tasks_run_while_it_waits() {
    let project = Project::new(&[]);
    let mut child = project.command(NEYUKI).arg("repl").spawn().unwrap();
    writeln!(child.stdin.as_mut().unwrap(), "local _ = task.delay(0.05, print, 'woke')").unwrap();
    let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(line.ends_with("> woke"), "{line}");
    assert_eq!(Finished::of(child).status, Some(0));
}
