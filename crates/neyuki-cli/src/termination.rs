//! Lets SIGTERM stop a script as Ctrl-C does, so that its reports are still written.
//!
//! That takes a thread, so a command without reports leaves the signal to end the process.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use neyuki_vm::InterruptHandle;

use crate::exit::Exit;

static TARGET: Mutex<Option<InterruptHandle>> = Mutex::new(None);
static HAS_COME: AtomicBool = AtomicBool::new(false);

/// Makes `vm` the one to stop.
pub fn aim_at(vm: &InterruptHandle) {
    *TARGET.lock().expect("no holder panics") = Some(vm.clone());
    if HAS_COME.load(Ordering::SeqCst) {
        vm.interrupt();
    }
}

/// The exit status for a script that a signal has interrupted.
pub fn interrupted_status() -> i32 {
    if HAS_COME.load(Ordering::SeqCst) { Exit::TERMINATED } else { Exit::INTERRUPTED }
}

/// Handles SIGTERM from now on.
#[cfg(unix)]
pub fn catch() {
    use signal_hook::consts::SIGTERM;
    use signal_hook::iterator::Signals;

    let Ok(mut signals) = Signals::new([SIGTERM]) else { return };
    std::thread::spawn(move || {
        for _ in &mut signals {
            HAS_COME.store(true, Ordering::SeqCst);
            let target = || TARGET.lock().expect("no holder panics").clone();
            target().inspect(InterruptHandle::interrupt);
            std::thread::sleep(crate::stopper::GRACE);
            // A VM clears its flag when it stops.
            if target().is_none_or(|vm| vm.flag().load(Ordering::Relaxed)) {
                std::process::exit(Exit::TERMINATED);
            }
        }
    });
}

/// Only Unix has the signal.
#[cfg(not(unix))]
pub fn catch() {}
