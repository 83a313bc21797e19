//! What the engine does at each event, up to the point where the program stops.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;

use neyuki_messages::debugger;
use neyuki_vm::introspect::{Event, Inspector, Introspect, ProtoId, Resume};
use neyuki_vm::native::Intrinsic;
use neyuki_vm::{Frame, Proto, Value};

use super::breakpoints::{Breakpoints, Site, Template};
use super::code::Code;
use super::probes::{Probes, Role};
use super::requests::Asked;
use super::stack::{Stop, ThreadIds, innermost_frame};
use super::stepping::Step;
use super::{Incoming, Options, Outbox, display, kept};
use crate::protocol::{ErrorFilter, Notice, Reason};

/// Native code polls every few microseconds, which is far more often than output must be shown.
const POLLS_PER_FLUSH: u32 = 64;

pub type Next<'gc> = Resume<Inspector<'gc>>;
/// The results of an evaluation, or its error.
pub type Outcome<'gc> = Result<Vec<Value<'gc>>, Value<'gc>>;

pub struct Engine {
    pub options: Options,
    pub incoming: Receiver<Incoming>,
    pub outbox: Outbox,
    pub session: Session,
    probes: Probes,
    /// The line that the program has stopped at, until its event is over.
    fence: Option<(ProtoId, u32)>,
    interrupt: Option<Arc<AtomicBool>>,
    /// How many there have been since one flushed the output.
    polls: u32,
}

/// All that is forgotten when a client leaves.
#[derive(Default)]
pub struct Session {
    pub code: Code,
    pub breakpoints: Breakpoints,
    pub threads: ThreadIds,
    pub step: Option<Step>,
    pub stop: Option<Stop>,
    pub evaluation: Option<Evaluation>,
    /// The first line of a function with a breakpoint, from its call until that line's event.
    entered: Option<Site>,
    /// Whether an uncaught error is leaving a coroutine, and will be raised again in its resumer.
    expects_rethrow: bool,
}

/// Why the engine waits for an evaluation.
pub enum Evaluation {
    Condition(usize, Arrival),
    Log(usize, Template, Arrival),
    Request(Asked),
}

/// The program's coming to a line, while the breakpoints there are looked at one by one.
pub struct Arrival {
    function: ProtoId,
    line: u32,
    /// The indices of the breakpoints that are left, the next one last.
    waiting: Vec<usize>,
    reason: Option<Reason>,
    hit_ids: Vec<usize>,
}

impl Engine {
    pub fn new(
        options: Options,
        incoming: Receiver<Incoming>,
        outbox: Outbox,
    ) -> Rc<RefCell<Self>> {
        Rc::new_cyclic(|engine| {
            let (probes, session) = (Probes::new(engine.clone()), Session::default());
            let (fence, interrupt, polls) = (None, None, 0);
            RefCell::new(Self {
                options,
                incoming,
                outbox,
                session,
                probes,
                fence,
                interrupt,
                polls,
            })
        })
    }

    pub fn observe<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        role: Role,
        event: Event<Inspector<'gc>>,
    ) -> Next<'gc> {
        match (event, role) {
            (Event::Poll, _) => self.poll(vm),
            (Event::Load(main), _) => self.note_load(vm, main),
            (Event::Call, Role::Step) => {
                self.session.step.iter_mut().for_each(|it| it.note_call(vm))
            }
            (Event::Call, _) => self.note_entry(vm),
            (Event::Line(_), Role::Fence(..)) => {
                self.fence = None;
                self.update_probes(vm);
            }
            // A step hears of every line, and each must count only once.
            (Event::Line(line), _)
                if self.fence.is_none() && (role == Role::Step || self.session.step.is_none()) =>
            {
                return self.arrive(vm, line);
            }
            (Event::Error { value, is_caught }, _) => return self.note_error(vm, value, is_caught),
            (Event::Evaluated(outcome), _) => return self.finish_evaluation(vm, outcome),
            _ => {}
        }
        Resume::Continue
    }

    /// Serves the client while the program runs.
    pub fn poll(&mut self, vm: Inspector) {
        self.polls = (self.polls + 1) % POLLS_PER_FLUSH;
        if self.polls == 0 {
            neyuki_stdlib::flush_stdout(vm.cx());
        }
        if self.session.evaluation.is_some() {
            let is_at_event = |frame| !vm.frame_info(frame).event.is_empty();
            if vm.frames(kept::evaluating_thread(vm)).any(is_at_event) {
                return;
            }
            self.abandon_evaluation(vm);
        }
        if self.options.pauses_on_interrupt {
            let flag = self.interrupt.get_or_insert_with(|| vm.cx().interrupt_handle().flag());
            if flag.swap(false, Ordering::Relaxed) {
                self.session.step = Some(Step::Anywhere(Reason::Pause));
                self.update_probes(vm);
            }
        }
        while let Ok(message) = self.incoming.try_recv() {
            self.receive(vm, message);
            self.update_probes(vm);
        }
    }

    /// A limit or an exit ends an evaluation, and the stop around it, without telling anybody.
    fn abandon_evaluation(&mut self, vm: Inspector) {
        if let Some(Evaluation::Request(asked)) = self.session.evaluation.take() {
            self.answer(asked.ticket, Err(debugger::evaluation_abandoned()));
        }
        if self.session.stop.take().is_some() {
            self.session.step = None;
            kept::release_all(vm);
        }
        self.fence = None;
        self.update_probes(vm);
    }

    fn note_load<'gc>(&mut self, vm: Inspector<'gc>, main: Proto<'gc>) {
        while self.options.waits_for_client
            && let Ok(message) = self.incoming.recv()
        {
            // A client that has just come has surveyed a heap that this chunk is not in yet.
            self.session.code.add(vm, main);
            self.receive(vm, message);
        }
        if self.has_client() && self.session.code.add(vm, main) {
            let notices = self.session.breakpoints.place(&self.session.code);
            notices.into_iter().for_each(|notice| self.outbox.notify(notice));
        }
        self.update_probes(vm);
    }

    /// A function's breakpoint stops at its first line, together with any that the line has.
    fn note_entry(&mut self, vm: Inspector) {
        self.session.entered = position(vm).map(|(function, line)| Site::Line(function, line));
        self.update_probes(vm);
    }

    fn arrive<'gc>(&mut self, vm: Inspector<'gc>, line: u32) -> Next<'gc> {
        let Some((function, _)) = position(vm) else { return Resume::Continue };
        let Session { breakpoints, entered, step, .. } = &mut self.session;
        let mut waiting = breakpoints.at(Site::Line(function, line)).to_vec();
        if entered.take().is_some() {
            waiting.extend(breakpoints.at(Site::Entry(function)));
        }
        waiting.reverse();
        let reason = step.as_ref().and_then(|step| step.ends(vm));
        self.try_breakpoints(vm, Arrival { function, line, waiting, reason, hit_ids: Vec::new() })
    }

    /// Goes through the breakpoints that are left, until one needs an evaluation.
    fn try_breakpoints<'gc>(&mut self, vm: Inspector<'gc>, mut arrival: Arrival) -> Next<'gc> {
        while let Some(index) = arrival.waiting.pop() {
            if let Some(condition) = self.session.breakpoints.get(index).rule.condition.clone() {
                return self.evaluate_here(vm, condition, Evaluation::Condition(index, arrival));
            } else if let Some(log) = self.count_hit(index, &mut arrival) {
                return self.evaluate_here(vm, log.source(), Evaluation::Log(index, log, arrival));
            }
        }
        let fence = Some((arrival.function, arrival.line));
        if let Some(reason) = arrival.reason {
            self.fence = fence;
            return self.stop(vm, reason, arrival.hit_ids, None);
        }
        // In a loop around a condition, every poll may fall inside the evaluation.
        if let Ok(message) = self.incoming.try_recv() {
            self.fence = fence;
            self.receive(vm, message);
            self.update_probes(vm);
        }
        Resume::Continue
    }

    /// Makes a breakpoint that is due stop the program, or else gives the message that it logs.
    fn count_hit(&mut self, index: usize, arrival: &mut Arrival) -> Option<Template> {
        let breakpoint = self.session.breakpoints.get(index);
        if !breakpoint.count_hit() {
            return None;
        } else if breakpoint.rule.log_message.is_none() {
            arrival.reason = Some(breakpoint.reason());
            arrival.hit_ids.push(breakpoint.status.id);
        }
        breakpoint.rule.log_message.as_deref().map(Template::parse)
    }

    fn evaluate_here<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        source: String,
        why: Evaluation,
    ) -> Next<'gc> {
        let Some(frame) = innermost_frame(vm) else { return Resume::Continue };
        self.evaluate(vm, frame, source, why)
    }

    pub fn evaluate<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        frame: Frame<'gc>,
        source: String,
        why: Evaluation,
    ) -> Next<'gc> {
        kept::set_evaluating_thread(vm, vm.running_thread());
        self.session.evaluation = Some(why);
        Resume::Evaluate(frame, source)
    }

    fn finish_evaluation<'gc>(&mut self, vm: Inspector<'gc>, outcome: Outcome<'gc>) -> Next<'gc> {
        neyuki_stdlib::flush_stdout(vm.cx());
        kept::set_evaluating_thread(vm, Value::NIL);
        let Some(evaluation) = self.session.evaluation.take() else { return Resume::Continue };
        let arrival = match (evaluation, outcome) {
            (Evaluation::Request(asked), outcome) => return self.answer_with(vm, asked, outcome),
            (Evaluation::Condition(index, mut arrival), Ok(values)) => {
                if values.first().is_some_and(|value| value.is_truthy())
                    && let Some(log) = self.count_hit(index, &mut arrival)
                {
                    let source = log.source();
                    return self.evaluate_here(vm, source, Evaluation::Log(index, log, arrival));
                }
                arrival
            }
            // A condition with a mistake in it stops, so that the mistake is seen.
            (Evaluation::Condition(index, mut arrival), Err(error)) => {
                arrival.hit_ids.push(self.report_failure(vm, index, error));
                arrival.reason = Some(self.session.breakpoints.get(index).reason());
                arrival
            }
            (Evaluation::Log(_, log, arrival), Ok(values)) => {
                self.outbox.log(log.fill(values.into_iter().map(|it| display::plain(vm, it))));
                arrival
            }
            (Evaluation::Log(index, _, arrival), Err(error)) => {
                self.report_failure(vm, index, error);
                arrival
            }
        };
        self.try_breakpoints(vm, arrival)
    }

    /// Tells the client that a breakpoint has raised `error`, and gives the breakpoint's id.
    fn report_failure<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        index: usize,
        error: Value<'gc>,
    ) -> usize {
        let id = self.session.breakpoints.get(index).status.id;
        self.outbox.log(debugger::breakpoint_failed(id, display::plain(vm, error)));
        id
    }

    fn note_error<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        error: Value<'gc>,
        is_caught: bool,
    ) -> Next<'gc> {
        let filter = if is_caught { ErrorFilter::Caught } else { ErrorFilter::Uncaught };
        let mut is_wanted = self.session.breakpoints.filters.contains(&filter);
        if !is_caught {
            is_wanted &= !self.session.expects_rethrow;
            self.session.expects_rethrow = is_in_wrapped_coroutine(vm);
        }
        if !is_wanted || innermost_frame(vm).is_none() {
            return Resume::Continue;
        }
        self.stop(vm, Reason::Exception, Vec::new(), Some((display::plain(vm, error), filter)))
    }

    fn stop<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        reason: Reason,
        hit_breakpoint_ids: Vec<usize>,
        error: Option<(String, ErrorFilter)>,
    ) -> Next<'gc> {
        // The client may kill a stopped program, which must not cost it what it has written.
        if let Err(failure) = neyuki_stdlib::flush(vm.cx()) {
            self.outbox.log(failure);
        }
        self.session.step = None;
        self.outbox.notify(Notice::Stopped {
            reason,
            thread_id: self.session.threads.id_of(vm, vm.running_thread()),
            all_threads_stopped: true,
            text: error.as_ref().map(|(text, _)| text.clone()),
            hit_breakpoint_ids,
        });
        self.session.stop = Some(Stop::new(error));
        self.serve_stopped(vm)
    }

    /// Attaches and detaches probes to match the session. That waits while the program is held up,
    /// as the outcome of an evaluation goes only to the probe that asked for it.
    pub fn update_probes(&mut self, vm: Inspector) {
        let Session { breakpoints, step, stop, evaluation, entered, .. } = &self.session;
        if stop.is_some() || evaluation.is_some() {
            return;
        }
        let mut wanted: BTreeSet<_> =
            breakpoints.sites().chain(*entered).map(Role::Breakpoint).collect();
        wanted.insert(Role::Upkeep);
        wanted
            .extend((self.has_client() && !breakpoints.filters.is_empty()).then_some(Role::Errors));
        wanted.extend(step.as_ref().map(|_| Role::Step));
        wanted.extend(self.fence.map(|(function, line)| Role::Fence(function, line)));
        self.probes.update(vm, wanted);
    }

    fn has_client(&self) -> bool {
        self.outbox.0.borrow().is_some()
    }

    pub fn shut_down(&mut self, vm: Inspector) {
        neyuki_stdlib::flush_stdout(vm.cx());
        self.abandon_evaluation(vm);
        self.receive(vm, Incoming::Close);
        self.probes.update(vm, BTreeSet::new());
    }
}

/// The function and the line of the running frame.
fn position(vm: Inspector) -> Option<(ProtoId, u32)> {
    let frame = vm.frame_info(vm.frames(vm.running_thread()).next()?);
    Some((vm.proto_info(frame.proto.ok()?).id, frame.line.unwrap_or(0)))
}

/// Whether a function from `coroutine.wrap` waits for the running thread.
fn is_in_wrapped_coroutine(vm: Inspector) -> bool {
    let waiting = vm.resumer(vm.running_thread()).and_then(|resumer| vm.frames(resumer).next());
    let native = waiting.and_then(|frame| vm.frame_info(frame).function.as_native());
    native.is_some_and(|native| native.info().intrinsic == Intrinsic::ResumeBound)
}
