//! A snapshot from the last moment at which a program still has its locals.

use neyuki_vm::Vm;
use neyuki_vm::introspect::{Event, Events, Inspector, Introspect};

use super::Snapshot;
use crate::listener::{Listen, Listener};

struct Ending {
    main_thread: Option<usize>,
    snapshot: Option<Snapshot>,
    has_failed: bool,
}

impl Snapshot {
    /// Calls `run`, and gives the heap as it was when the program that this started on `vm`
    /// returned, raised an uncaught error or was stopped. Code is interpreted meanwhile.
    pub fn at_end_of<R>(vm: &Vm, run: impl FnOnce() -> R) -> (R, Self) {
        let main_thread = vm.enter(|cx| cx.inspect().identity(cx.inspect().running_thread()));
        let ending = Ending { main_thread, snapshot: None, has_failed: false };
        let ending = Listener::attach(vm, Events::RETURN | Events::ERROR | Events::POLL, ending);
        let result = run();
        let snapshot = ending.state().snapshot.take();
        (result, snapshot.unwrap_or_else(|| Self::take(vm)))
    }
}

impl Listen for Ending {
    fn hear<'gc>(&mut self, vm: Inspector<'gc>, event: Event<Inspector<'gc>>) {
        let thread = vm.running_thread();
        let is_end = match event {
            Event::Return if self.snapshot.is_none() => {
                vm.frames(thread).nth(1).is_none() && vm.identity(thread) == self.main_thread
            }
            // A task can fail or be stopped after the main chunk has returned.
            Event::Stop | Event::Error { is_caught: false, .. } => {
                !std::mem::replace(&mut self.has_failed, true)
            }
            _ => false,
        };
        if is_end {
            self.snapshot = Some(Snapshot::of(vm));
        }
    }
}
