//! How the engine answers its client.

use std::ops::Range;

use neyuki_messages::debugger;
use neyuki_vm::Value;
use neyuki_vm::introspect::{Inspector, Resume};

use super::control::{Engine, Evaluation, Next, Outcome, Session};
use super::stack::Stop;
use super::stepping::Step;
use super::{Incoming, display, kept};
use crate::protocol::{Answer, Outgoing, Reason, Reply, Request, Shown, Source, Thread, Ticket};

/// A request that is answered once its source text has been evaluated.
pub struct Asked {
    pub ticket: Ticket,
    purpose: Purpose,
}

enum Purpose {
    /// To show the values, which come from the frame with this id.
    Show(Option<usize>),
    /// To give the first value to the variable of this list and name.
    Assign(usize, String),
}

impl Engine {
    /// Serves the client until it resumes the program or needs an evaluation.
    pub fn serve_stopped<'gc>(&mut self, vm: Inspector<'gc>) -> Next<'gc> {
        while self.session.stop.is_some() {
            let message = self.incoming.recv().unwrap_or(Incoming::Close);
            if let Some(evaluation) = self.receive(vm, message) {
                return evaluation;
            }
        }
        self.update_probes(vm);
        Resume::Continue
    }

    /// Deals with one message. Only a stopped program can be asked for an evaluation.
    pub fn receive<'gc>(&mut self, vm: Inspector<'gc>, message: Incoming) -> Option<Next<'gc>> {
        match message {
            Incoming::Request(ticket, request) => return self.serve(vm, ticket, request),
            Incoming::Open { stops_on_entry, client } => {
                self.outbox.0.replace(Some(client));
                self.session = Session::default();
                self.session.code.survey(vm);
                self.session.step = stops_on_entry.then_some(Step::Anywhere(Reason::Entry));
            }
            Incoming::Close => {
                self.outbox.0.take();
                self.session = Session::default();
                self.options.waits_for_client = false;
            }
        }
        kept::release_all(vm);
        None
    }

    fn serve<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        ticket: Ticket,
        request: Request,
    ) -> Option<Next<'gc>> {
        let (frame, source, purpose) = match request {
            Request::Evaluate { expression, frame_id } => {
                let frame = self.stopped().and_then(|stop| stop.frame_or_innermost(vm, frame_id));
                (frame, expression, Purpose::Show(frame_id))
            }
            Request::SetVariable { variables_reference: list, name, value } => {
                let frame = self.stopped().and_then(|stop| stop.frame_of_variable(vm, list, &name));
                (frame, format!("({value}\n)"), Purpose::Assign(list, name))
            }
            request => {
                let answer = self.reply(vm, request);
                self.answer(ticket, answer);
                return None;
            }
        };
        match frame {
            Ok(frame) => Some(self.evaluate(
                vm,
                frame,
                source,
                Evaluation::Request(Asked { ticket, purpose }),
            )),
            Err(refusal) => {
                self.answer(ticket, Err(refusal));
                None
            }
        }
    }

    fn reply(&mut self, vm: Inspector, request: Request) -> Answer {
        let Session { breakpoints, code, threads, stop, step, .. } = &mut self.session;
        let request = match breakpoints.set(code, request) {
            Ok(reply) => return Ok(reply),
            Err(request) => request,
        };
        Ok(match (request, stop) {
            (Request::ConfigurationDone {}, _) => {
                self.options.waits_for_client = false;
                Reply::Done
            }
            (Request::Pause {}, stop) => {
                *step = stop.is_none().then_some(Step::Anywhere(Reason::Pause));
                Reply::Done
            }
            // Listing coroutines takes a walk of the heap, which a running program is spared.
            (Request::Threads {}, None) => Reply::Threads { threads: vec![Thread::main()] },
            (_, None) => return Err(debugger::not_stopped()),
            (Request::Threads {}, Some(_)) => Reply::Threads { threads: threads.list(vm) },
            (Request::StackTrace { thread_id, start_frame, levels }, Some(stop)) => {
                let locate = |function: &_| {
                    let path = code.path_of(function)?;
                    Some(breakpoints.spelling(&path).unwrap_or_else(|| Source::file(path)))
                };
                stop.trace(vm, threads.find(vm, thread_id)?, page(start_frame, levels), locate)
            }
            (Request::Scopes { frame_id }, Some(stop)) => {
                Reply::Scopes { scopes: stop.scopes(vm, frame_id)? }
            }
            (Request::Variables { variables_reference, page }, Some(stop)) => {
                Reply::Variables { variables: stop.variables(vm, variables_reference, page)? }
            }
            (Request::ExceptionInfo {}, Some(stop)) => stop.describe_error()?,
            (request, Some(_)) => return self.resume(vm, &request),
        })
    }

    fn resume(&mut self, vm: Inspector, request: &Request) -> Answer {
        let thread = match request {
            Request::Next { thread_id } | Request::StepOut { thread_id } => {
                self.session.threads.find(vm, *thread_id)?
            }
            _ => Value::NIL,
        };
        self.session.stop = None;
        kept::release_all(vm);
        self.session.step = Some(match request {
            Request::StepIn {} => Step::Anywhere(Reason::Step),
            Request::Next { .. } => Step::within(vm, thread, false),
            Request::StepOut { .. } => Step::within(vm, thread, true),
            _ => return Ok(Reply::Continued { all_threads_continued: true }),
        });
        Ok(Reply::Done)
    }

    /// Answers a request whose evaluation has ended, and goes on serving.
    pub fn answer_with<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        asked: Asked,
        outcome: Outcome<'gc>,
    ) -> Next<'gc> {
        let failure = |error| debugger::evaluation_failed(display::plain(vm, error));
        let answer = outcome.map_err(failure).and_then(|values| {
            let (stop, first) = (self.stopped()?, values.first().copied().unwrap_or_default());
            let Shown { kind, contents, .. } = match asked.purpose {
                Purpose::Show(frame) => stop.show(vm, first, frame),
                Purpose::Assign(list, name) => {
                    return stop.assign(vm, list, &name, first).map(Reply::Assigned);
                }
            };
            let texts: Vec<_> = values.into_iter().map(|it| display::preview(vm, it)).collect();
            Ok(Reply::Evaluated { result: texts.join(", "), kind, contents })
        });
        self.answer(asked.ticket, answer);
        self.serve_stopped(vm)
    }

    pub fn answer(&self, ticket: Ticket, answer: Answer) {
        self.outbox.send(Outgoing::Answer(ticket, answer));
    }

    fn stopped(&mut self) -> Answer<&mut Stop> {
        self.session.stop.as_mut().ok_or_else(debugger::not_stopped)
    }
}

/// The indices that a start and a count stand for. A count of 0 means all that are left.
pub fn page(start: Option<usize>, count: Option<usize>) -> Range<usize> {
    let start = start.unwrap_or(0);
    start..start.saturating_add(count.filter(|count| *count > 0).unwrap_or(usize::MAX))
}
