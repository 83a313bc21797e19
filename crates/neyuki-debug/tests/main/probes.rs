//! Probes as tools use them.

use std::cell::RefCell;
use std::rc::Rc;

use neyuki_vm::introspect::{
    Branch, Event, Events, Inspector, Introspect, Observer, Probe, ProbeId, Resume,
};
use neyuki_vm::{Dialect, Value};

use crate::{new_vm, run};

/// Writes down each event. At each one it evaluates `questions` in the frame at `level`.
#[derive(Clone, Default)]
struct Recorder {
    log: Rc<RefCell<Vec<String>>>,
    questions: Vec<&'static str>,
    level: usize,
    asked: usize,
}

impl<I: Introspect> Observer<I> for Recorder {
    fn observe(&mut self, vm: I, event: Event<I>) -> Resume<I> {
        let text = |value| vm.describe(value).text;
        self.asked = if matches!(event, Event::Evaluated(_)) { self.asked + 1 } else { 0 };
        self.log.borrow_mut().push(match event {
            Event::Call => "call".into(),
            Event::Return => "return".into(),
            Event::Line(line) => line.to_string(),
            Event::Error { value, is_caught } => format!("{}:{is_caught}", text(value)),
            Event::Evaluated(Ok(values)) => {
                // Statements give no value in Lua, and nil in Neyuki.
                let shown = values.into_iter().map(text).filter(|text| text != "nil");
                format!("[{}]", shown.collect::<String>())
            }
            Event::Evaluated(Err(_)) => "failed".into(),
            Event::Load(main) => vm.proto_info(main).label.to_string(),
            Event::Poll => "poll".into(),
            Event::Stop => "stop".into(),
            Event::Collecting => "collecting".into(),
            Event::Collect => "collect".into(),
            Event::Elapsed(ticks) => format!("elapsed {ticks}"),
        });
        let frame = vm.frames(vm.running_thread()).nth(self.level);
        let question = frame.zip(self.questions.get(self.asked));
        question.map_or(Resume::Continue, |(frame, it)| Resume::Evaluate(frame, it.to_string()))
    }
}

impl Recorder {
    fn asking(level: usize, questions: &[&'static str]) -> Self {
        Self { level, questions: questions.into(), ..Self::default() }
    }

    fn attach(&self, vm: Inspector, probe: Probe) -> ProbeId {
        vm.attach(probe, Box::new(self.clone()))
    }

    fn log(&self) -> String {
        self.log.borrow().join(" ")
    }
}

fn line_of_main<'gc>(vm: Inspector<'gc>, main: Value<'gc>, line: u32) -> Probe {
    Probe::Line(vm.proto_info(vm.proto_of(main).unwrap()).id, line)
}

#[test]
fn lines_calls_and_returns_follow_a_coroutine() {
    let source = "local next = coroutine.wrap(function()
            coroutine.yield()
        end)
        next()
        next()";
    let recorder = Recorder::default();
    let probe = Probe::Events(Events::CALL | Events::LINE | Events::RETURN);
    run(Dialect::Lua, source, |vm, _| _ = recorder.attach(vm, probe)).unwrap();
    assert_eq!(recorder.log(), "call 1 3 1 4 call 2 5 3 return return");
}

#[test]
fn a_breakpoint_reads_and_writes_the_variables_of_its_frame() {
    let source = "local total, step = 0, 1
        local function read() return step end
        for i = 1, 2 do
            total = total + step
        end
        return total, read()";
    for dialect in [Dialect::Neyuki, Dialect::Lua] {
        let questions =
            ["i, total", "total = total + 100 step = step * 2", "error('x')", "1 +", "type(read)"];
        let recorder = Recorder::asking(0, &questions);
        let results =
            run(dialect, source, |vm, main| _ = recorder.attach(vm, line_of_main(vm, main, 4)));
        assert_eq!(results.unwrap(), ["206", "4"]);
        assert_eq!(
            recorder.log(),
            "4 [10] [] failed failed [function] 4 [2102] [] failed failed [function]"
        );
    }
}

#[test]
fn an_error_is_seen_before_the_stack_unwinds() {
    let source = "local function fail(reason) error(reason, 0) end
        pcall(fail, 'first')
        coroutine.resume(coroutine.create(fail), 'second')
        fail('last')";
    let recorder = Recorder::asking(1, &["#reason"]);
    let failure =
        run(Dialect::Lua, source, |vm, _| _ = recorder.attach(vm, Probe::Events(Events::ERROR)));
    assert_eq!(failure.unwrap_err().to_string().lines().next(), Some("last"));
    assert_eq!(recorder.log(), "first:true [5] second:true [6] last:false [4]");
}

#[test]
fn probes_and_a_hook_do_not_disturb_one_another() {
    let source = "local lines = ''
        debug.sethook(function(_, line) lines = lines .. line end, 'l')
        local a = 1
        a = 2
        debug.sethook()
        return lines";
    let [stopped, stepping, detached] = [(); 3].map(|()| Recorder::default());
    let results = run(Dialect::Neyuki, source, |vm, main| {
        stopped.attach(vm, line_of_main(vm, main, 4));
        vm.detach(detached.attach(vm, Probe::Events(Events::LINE)));
        stepping.attach(vm, Probe::Events(Events::LINE));
    });
    assert_eq!(results.unwrap(), ["345"]);
    assert_eq!([stopped.log(), stepping.log(), detached.log()], ["4", "1 2 3 4 5 6", ""]);
}

#[test]
fn a_hot_loop_can_be_paused_from_a_poll() {
    /// Waits for some polls, then sets a breakpoint whose observer ends the loop.
    struct Pauser(u32, Probe, Recorder);

    impl<'gc> Observer<Inspector<'gc>> for Pauser {
        fn observe(
            &mut self,
            vm: Inspector<'gc>,
            _: Event<Inspector<'gc>>,
        ) -> Resume<Inspector<'gc>> {
            self.0 += 1;
            if self.0 == 50 {
                self.2.attach(vm, self.1);
            }
            Resume::Continue
        }
    }

    let source = "local n, running = 0, true\nwhile running do\nn += 1\nend\nreturn n > 10";
    let recorder = Recorder::asking(0, &["running = false"]);
    let results = run(Dialect::Neyuki, source, |vm, main| {
        let pauser = Pauser(0, line_of_main(vm, main, 3), recorder.clone());
        vm.attach(Probe::Events(Events::POLL), Box::new(pauser));
    });
    assert_eq!((results.unwrap(), &*recorder.log()), (vec!["true".into()], "3 []"));
}

#[test]
fn an_observer_can_raise_an_error() {
    struct Refuser;

    impl<I: Introspect> Observer<I> for Refuser {
        fn observe(&mut self, vm: I, _: Event<I>) -> Resume<I> {
            Resume::Raise(vm.running_thread())
        }
    }

    let source = "local ok, why = pcall(function()\nreturn 1\nend)\nreturn ok, type(why)";
    let results = run(Dialect::Lua, source, |vm, main| {
        let body = vm.children(vm.proto_of(main).unwrap()).next().unwrap();
        vm.attach(Probe::Line(vm.proto_info(body).id, 2), Box::new(Refuser));
    });
    assert_eq!(results.unwrap(), ["false", "thread"]);
}

#[test]
fn loads_and_collections_are_announced() {
    let recorder = Recorder::default();
    let probe = Probe::Events(Events::LOAD | Events::COLLECT);
    run(Dialect::Lua, "collectgarbage()", |vm, _| {
        recorder.attach(vm, probe);
        vm.load(b"", "=second", Dialect::Lua).unwrap();
    })
    .unwrap();
    assert!(recorder.log().starts_with("second collecting collect"), "{}", recorder.log());
}

#[test]
fn counters_tell_calls_lines_and_branches() {
    let source = "local function drain(n)
            while n > 0 do
                n = n - 1
            end
            return n
        end
        local function unused()
            return 1
        end
        for i = 1, 3 do
            if i == 1 or i == 3 then
                drain(i)
            end
        end";
    let counts = new_vm().run(
        |cx| {
            cx.inspect().start_counting();
            Ok(cx.call(cx.inspect().load(source.as_bytes(), "=test", Dialect::Lua).unwrap(), &[]))
        },
        |cx, _| {
            let counts = cx.inspect().stop_counting().into_iter();
            counts.map(|it| (it.calls, it.lines, it.branches)).collect::<Vec<_>>()
        },
    );
    let branch = |line, continued, jumped| Branch { line, continued, jumped };
    let [main, drain, unused] = counts.unwrap().try_into().unwrap();
    assert_eq!(main.2, [branch(11, 2, 1), branch(11, 1, 1)]);
    assert_eq!(drain, (2, vec![(2, 6), (3, 4), (5, 2)], vec![branch(2, 4, 2)]));
    assert_eq!(unused, (0, vec![(8, 0)], vec![]));
}
