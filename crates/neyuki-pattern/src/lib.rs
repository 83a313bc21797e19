//! Lua 5.4's string patterns, compiled once and matched without allocation.
//!
//! A pattern has no alternation and repeats only single bytes, so its program is a straight line
//! of items. Knowing which bytes can come next after each item lets the compiler drop most
//! backtracking, and lets the rest skip straight to the places that are worth trying.
//!
//! ```
//! use std::ops::ControlFlow;
//! use neyuki_pattern::{Capture, Caret, Matcher, Pattern};
//!
//! let pattern = Pattern::new(b"(%a+)=%d+", Caret::Anchors);
//! let mut matcher = Matcher::default();
//! let found = matcher.find(&pattern, b"set width=80", 0, &mut |_| ControlFlow::Continue(()))?;
//! assert_eq!(found, Some(4..12));
//! assert_eq!(matcher.capture(&pattern, 0)?, Capture::Text(4..9));
//! # Ok::<(), neyuki_pattern::Error>(())
//! ```
#![forbid(unsafe_code)]

mod byte_set;
mod class;
mod matcher;
mod parse;
mod pattern;

pub use matcher::{Capture, Error, Matcher, Meter};
pub use pattern::{Caret, MAX_CAPTURES, Pattern};
