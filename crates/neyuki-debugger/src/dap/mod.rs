//! The Debug Adapter Protocol.
//!
//! A program is always debugged in a process other than the adapter's, so that it has its own
//! folder, environment and standard streams, and can be killed wherever it is. That process serves
//! the protocol through a [`Listener`], and the adapter relays between it and the editor.

mod adapter;
mod launch;
mod listener;
mod wire;

use serde_json::{Value as Json, json};

pub use adapter::serve_adapter;
pub use launch::Launch;
pub use listener::Listener;

/// The body of the response to `initialize`.
fn capabilities() -> Json {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsHitConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsFunctionBreakpoints": true,
        "supportsExceptionInfoRequest": true,
        "supportsSetVariable": true,
        "supportsEvaluateForHovers": true,
        "supportsDelayedStackTraceLoading": true,
        "exceptionBreakpointFilters": [
            { "filter": "caught", "label": "Caught errors", "default": false },
            { "filter": "uncaught", "label": "Uncaught errors", "default": true },
        ],
    })
}
