//! Stops a running VM from outside: on Ctrl-C, and when its time is up.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{process, thread};

use neyuki_messages::{Message, command};
use neyuki_vm::InterruptHandle;
use signal_hook::consts::SIGINT;
use signal_hook::{SigId, flag, low_level};

use crate::exit::Exit;
use crate::report;

/// How long a script that must stop may stay in a blocking call before the process ends.
pub const GRACE: Duration = Duration::from_secs(1);

/// Watches over one VM until it is dropped.
pub struct Stopper {
    signal_handlers: Vec<SigId>,
    timer: Option<Timer>,
}

struct Timer {
    started: Instant,
    limit: Duration,
    /// Dropping this wakes the timer's thread, which then ends.
    _cancel: mpsc::Sender<()>,
}

impl Stopper {
    pub fn new(vm: &InterruptHandle, timeout: Option<Duration>) -> Self {
        // The VM clears the flag when it stops. If a second Ctrl-C finds it still set, the script
        // is in a blocking call, and the process ends without it.
        let signal_handlers = [
            flag::register_conditional_shutdown(SIGINT, Exit::INTERRUPTED, vm.flag()),
            flag::register(SIGINT, vm.flag()),
        ];
        Self {
            signal_handlers: signal_handlers.into_iter().flatten().collect(),
            timer: timeout.map(|limit| Timer::start(vm.clone(), limit)),
        }
    }

    /// The complaint, if the time is up.
    pub fn timed_out(&self) -> Option<Message> {
        let timer = self.timer.as_ref().filter(|timer| timer.started.elapsed() >= timer.limit)?;
        Some(command::timed_out(timer.limit.as_secs_f64()))
    }
}

impl Drop for Stopper {
    fn drop(&mut self) {
        for &handler in &self.signal_handlers {
            low_level::unregister(handler);
        }
    }
}

impl Timer {
    fn start(vm: InterruptHandle, limit: Duration) -> Self {
        let (started, (cancel, cancelled)) = (Instant::now(), mpsc::channel());
        thread::spawn(move || {
            let outlasts = |time| cancelled.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if outlasts(limit) {
                vm.interrupt();
                if outlasts(GRACE) {
                    report::error(command::timed_out(limit.as_secs_f64()));
                    process::exit(1);
                }
            }
        });
        Self { started, limit, _cancel: cancel }
    }
}
