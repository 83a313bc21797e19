//! `@neyuki/profile`: exact call counts and inclusive times, by function name.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use neyuki_stdlib::Module;
use neyuki_vm::introspect::{Event, Events, Introspect, Observer, Probe, ProbeId, Resume};
use neyuki_vm::native::Result;
use neyuki_vm::{Cx, Str, native};

pub static MODULE: Module = Module {
    name: "profile",
    shared: &[&START, &STOP, &IS_RUNNING],
    neyuki: &[],
    lua: &[],
    complete: |_, _, _| Ok(()),
};

/// Clears the data of any earlier run, and begins to count and time the calls of script functions.
///
/// ```nyk
/// local profile = require("@neyuki/profile")
/// profile.start()
/// assert(profile.stop() == "")
/// ```
#[native]
fn start<'gc>(cx: Cx<'gc>) {
    let shared = cx.data::<Recorder>();
    detach(cx, shared.0.take().probe);
    let probe = Probe::Events(Events::CALL | Events::RETURN);
    shared.0.borrow_mut().probe = Some(cx.inspect().attach(probe, Box::new(shared.clone())));
}

/// Ends the run. Returns one `NAME: calls=N, time=SECONDSs` line for each name, the longest time
/// first. A function's time includes that of the functions it calls.
///
/// ```nyk
/// local profile = require("@neyuki/profile")
/// local function work() end
/// profile.start()
/// work()
/// assert(string.find(profile.stop(), "work: calls=1, time=", 1, true))
/// ```
#[native(returns = "string")]
fn stop<'gc>(cx: Cx<'gc>) -> Result<'gc, Str<'gc>> {
    let profile = &mut *cx.data::<Recorder>().0.borrow_mut();
    detach(cx, profile.probe.take());
    let now = Instant::now();
    profile
        .stacks
        .drain()
        .flat_map(|(_, stack)| stack)
        .for_each(|it| profile.totals[it.total].leave(now));

    let mut totals: Vec<_> = profile.totals.iter().collect();
    totals.sort_by_key(|total| std::cmp::Reverse(total.time));
    let line = |Total { name, calls, time, .. }: &Total| {
        format!("{name}: calls={calls}, time={:.6}s", time.as_secs_f64())
    };
    cx.string(totals.into_iter().map(line).collect::<Vec<_>>().join("\n"))
}

/// Returns whether a run has been started and not stopped.
///
/// ```nyk
/// assert(not require("@neyuki/profile").isRunning())
/// ```
#[native(name = "isRunning", returns = "boolean")]
fn is_running<'gc>(cx: Cx<'gc>) -> bool {
    cx.data::<Recorder>().0.borrow().probe.is_some()
}

fn detach(cx: Cx, probe: Option<ProbeId>) {
    probe.into_iter().for_each(|probe| cx.inspect().detach(probe));
}

#[derive(Clone, Default)]
struct Recorder(Rc<RefCell<Profile>>);

#[derive(Default)]
struct Profile {
    probe: Option<ProbeId>,
    totals: Vec<Total>,
    by_name: HashMap<String, usize>,
    /// The calls in progress, by the identity of their thread.
    stacks: HashMap<Option<usize>, Vec<Call>>,
}

struct Call {
    height: usize,
    total: usize,
}

struct Total {
    name: String,
    calls: u64,
    time: Duration,
    /// How many calls are in progress, and since when any has been. Recursion is timed once.
    depth: usize,
    since: Instant,
}

impl<I: Introspect> Observer<I> for Recorder {
    fn observe(&mut self, vm: I, event: Event<I>) -> Resume<I> {
        let (thread, now) = (vm.running_thread(), Instant::now());
        let Some(frame) = vm.frames(thread).next().map(|frame| vm.frame_info(frame)) else {
            return Resume::Continue;
        };
        let Profile { totals, by_name, stacks, .. } = &mut *self.0.borrow_mut();
        let stack = stacks.entry(vm.identity(thread)).or_default();
        // This also ends the calls that an error or a tail call has removed.
        while let Some(call) = stack.pop_if(|call| call.height >= frame.height) {
            totals[call.total].leave(now);
        }
        if let (Event::Call, Ok(proto)) = (event, frame.proto) {
            let name = vm.proto_info(proto).name;
            let name = name.as_deref().unwrap_or("anonymous");
            let total = by_name.get(name).copied().unwrap_or_else(|| {
                totals.push(Total {
                    name: name.into(),
                    calls: 0,
                    time: Duration::ZERO,
                    depth: 0,
                    since: now,
                });
                *by_name.entry(name.into()).or_insert(totals.len() - 1)
            });
            totals[total].enter(now);
            stack.push(Call { height: frame.height, total });
        }
        Resume::Continue
    }
}

impl Total {
    fn enter(&mut self, now: Instant) {
        if self.depth == 0 {
            self.since = now;
        }
        self.depth += 1;
        self.calls += 1;
    }

    fn leave(&mut self, now: Instant) {
        self.depth -= 1;
        if self.depth == 0 {
            self.time += now - self.since;
        }
    }
}
