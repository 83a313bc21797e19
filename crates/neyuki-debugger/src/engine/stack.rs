//! The threads and frames of a stopped program, and the ids that a client knows them by.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexSet;
use neyuki_messages::debugger;
use neyuki_vm::introspect::{Inspector, Introspect, ProtoInfo, Query, Refusal};
use neyuki_vm::{Frame, Status, Value};

use super::kept::Kept;
use super::variables::List;
use crate::protocol::{Answer, ErrorFilter, MAIN_THREAD, Reply, Source, StackFrame, Thread};

/// What has been handed out since the program stopped. An id is an index plus 1.
pub struct Stop {
    error: Option<(String, ErrorFilter)>,
    /// By identity.
    threads: HashMap<Option<usize>, Kept>,
    /// A thread and a level each.
    frames: IndexSet<(Kept, usize)>,
    pub lists: Vec<List>,
}

impl Stop {
    pub fn new(error: Option<(String, ErrorFilter)>) -> Self {
        Self { error, threads: HashMap::new(), frames: IndexSet::new(), lists: Vec::new() }
    }

    /// The frames of `thread` that lie in `page`. `locate` gives the file of a function.
    pub fn trace<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        thread: Value<'gc>,
        page: Range<usize>,
        mut locate: impl FnMut(&ProtoInfo<Inspector<'gc>>) -> Option<Source>,
    ) -> Reply {
        let kept =
            *self.threads.entry(vm.identity(thread)).or_insert_with(|| Kept::new(vm, thread));
        let describe = |(level, frame)| {
            let id = self.frames.insert_full((kept, level)).0 + 1;
            let info = vm.frame_info(frame);
            let source = info.proto.ok().map(|proto| {
                let function = vm.proto_info(proto);
                locate(&function).unwrap_or(Source { name: function.label.into(), path: None })
            });
            let has_file = source.as_ref().is_some_and(|source| source.path.is_some());
            let presentation_hint = if has_file { "normal" } else { "subtle" };
            let (line, column) = info.line.map_or((0, 0), |line| (line, 1));
            StackFrame { id, name: name_of(vm, frame), source, line, column, presentation_hint }
        };
        let shown = visible_frames(vm, thread).take(page.end).skip(page.start);
        Reply::StackTrace {
            stack_frames: shown.map(describe).collect(),
            total_frames: visible_frames(vm, thread).count(),
        }
    }

    pub fn frame<'gc>(&self, vm: Inspector<'gc>, id: usize) -> Answer<Frame<'gc>> {
        let place = self.frames.get_index(id.wrapping_sub(1));
        let frame = place.and_then(|(thread, level)| vm.frames(thread.get(vm)).nth(*level));
        frame.ok_or_else(|| debugger::unknown_id("frame", id))
    }

    pub fn describe_error(&self) -> Answer {
        let (description, filter) = self.error.clone().ok_or_else(debugger::not_at_error)?;
        let (exception_id, break_mode) = match filter {
            ErrorFilter::Caught => ("caught error", "always"),
            ErrorFilter::Uncaught => ("uncaught error", "unhandled"),
        };
        Ok(Reply::Error { exception_id, description, break_mode })
    }
}

/// The frames of `thread` with their levels, from the innermost script function outward. An editor
/// shows the first frame's source, and `error` or `yield` has none.
fn visible_frames<'gc>(
    vm: Inspector<'gc>,
    thread: Value<'gc>,
) -> impl Iterator<Item = (usize, Frame<'gc>)> {
    vm.frames(thread).enumerate().skip_while(move |(_, frame)| vm.frame_info(*frame).proto.is_err())
}

/// The script frame that the program is in.
pub fn innermost_frame(vm: Inspector) -> Option<Frame> {
    visible_frames(vm, vm.running_thread()).next().map(|(_, frame)| frame)
}

fn name_of<'gc>(vm: Inspector<'gc>, frame: Frame<'gc>) -> String {
    let info = vm.frame_info(frame);
    match info.proto.map(|proto| vm.proto_info(proto)) {
        Ok(function) if function.first_line == 0 => "main chunk".into(),
        Ok(function) => {
            let name = function.name.or_else(|| Some(vm.call_name(frame)?.name));
            name.unwrap_or("anonymous").into()
        }
        Err(Refusal::Sealed) => "sealed".into(),
        Err(_) => vm.describe(info.function).text,
    }
}

/// Numbers coroutines in the order in which they are first shown, without keeping them alive.
#[derive(Default)]
pub struct ThreadIds {
    by_identity: HashMap<Option<usize>, usize>,
    coroutines_seen: usize,
}

impl ThreadIds {
    pub fn id_of<'gc>(&mut self, vm: Inspector<'gc>, thread: Value<'gc>) -> usize {
        if thread.is(vm.cx().main_thread().into()) {
            return MAIN_THREAD;
        }
        *self.by_identity.entry(vm.identity(thread)).or_insert_with(|| {
            self.coroutines_seen += 1;
            MAIN_THREAD + self.coroutines_seen
        })
    }

    pub fn find<'gc>(&mut self, vm: Inspector<'gc>, id: usize) -> Answer<Value<'gc>> {
        let at_hand = [vm.running_thread(), vm.cx().main_thread().into()];
        let all = std::iter::once_with(|| vm.find(Query::Threads)).flatten();
        let found = at_hand.into_iter().chain(all).find(|thread| self.id_of(vm, *thread) == id);
        found.ok_or_else(|| debugger::unknown_id("thread", id))
    }

    /// The main program, and every coroutine that has calls in progress.
    pub fn list(&mut self, vm: Inspector) -> Vec<Thread> {
        let mut threads = Vec::new();
        for thread in vm.find(Query::Threads) {
            let state = match thread.as_thread().map(|thread| thread.status()) {
                Some(Status::Running) => "running",
                Some(Status::Suspended) => "suspended",
                Some(Status::Normal) => "normal",
                Some(Status::Failed) => "dead",
                _ => continue,
            };
            let id = self.id_of(vm, thread);
            if id != MAIN_THREAD {
                let body = vm.frames(thread).last().map(|frame| name_of(vm, frame));
                let name = format!("coroutine {} ({state})", body.unwrap_or_default());
                threads.push(Thread { id, name });
            }
        }
        threads.push(Thread::main());
        threads.sort_by_key(|thread| thread.id);
        threads
    }
}
