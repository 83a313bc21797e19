//! `collectgarbage`. The collector paces itself, so its modes and parameters are only remembered.

use std::cell::Cell;

use neyuki_messages::base;
use neyuki_vm::native::{Args, Builtin, Fault, Result, Step};
use neyuki_vm::{Cx, Str, Value, native};

use crate::job::then;

struct Tuning {
    /// `None` until a script chooses. That reads as generational, as in the `lua` command.
    is_generational: Cell<Option<bool>>,
    pause: Cell<i64>,
    step_multiplier: Cell<i64>,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { is_generational: None.into(), pause: 200.into(), step_multiplier: 100.into() }
    }
}

/// Controls the garbage collector. `opt` is one of:
///
/// - `"collect"`, the default: collects everything and runs the finalizers that are due.
/// - `"count"`: returns the kilobytes in use.
/// - `"step"`: does about `n` kilobytes' worth of work, and returns whether a cycle ended.
/// - `"stop"`, `"restart"` and `"isrunning"`: control and report automatic collection.
/// - `"incremental"`, `"generational"`, `"setpause"` and `"setstepmul"`: return the previous
///   setting, and have no effect on pacing.
///
/// ```nyk
/// local cache = setmetatable({ {} }, { __mode = "v" })
/// collectgarbage()
/// assert(cache[1] == nil)
/// ```
#[native(raises(base::invalid_option))]
pub fn collectgarbage<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    opt: Option<Str<'gc>>,
    n: Option<i64>,
    _tuning: native::Rest<'gc>,
) -> Result<'gc, Step<'gc>> {
    if cx.is_finalizing() {
        return Ok(Step::value(Value::NIL));
    }
    let (tuning, n) = (cx.data::<Tuning>(), n.unwrap_or(0));
    let answer: Value = match opt.map_or(&b"collect"[..], Str::as_bytes) {
        b"collect" => {
            let zero = then(|_, _, _| Ok(Step::value(0)));
            return Ok(cx.call_then(cx.builtin(Builtin::Collect), &[], zero));
        }
        b"step" => return Ok(step(cx, tuning, n)),
        b"count" => (cx.used_memory() as f64 / 1024.0).into(),
        b"isrunning" => cx.is_collector_running().into(),
        option @ (b"stop" | b"restart") => {
            cx.set_collector_running(option == b"restart");
            0.into()
        }
        b"setpause" => cx.integer(tuning.pause.replace(n)),
        b"setstepmul" => cx.integer(tuning.step_multiplier.replace(n)),
        b"generational" => switch_mode(cx, tuning, true),
        b"incremental" => {
            let multiplier = args.optional(cx, 2, "stepmul")?.unwrap_or(0);
            for (setting, value) in [(&tuning.pause, n), (&tuning.step_multiplier, multiplier)] {
                setting.update(|old| if value == 0 { old } else { value });
            }
            switch_mode(cx, tuning, false)
        }
        other => {
            return Err(Fault::argument(0, base::invalid_option(String::from_utf8_lossy(other))));
        }
    };
    Ok(Step::value(answer))
}

fn step<'gc>(cx: Cx<'gc>, tuning: &Tuning, kilobytes: i64) -> Step<'gc> {
    if tuning.is_generational.get() == Some(true) || kilobytes > (cx.used_memory() / 1024) as i64 {
        cx.call_then(cx.builtin(Builtin::Collect), &[], then(|_, _, _| Ok(Step::value(true))))
    } else {
        cx.call(cx.builtin(Builtin::CollectStep), &[])
    }
}

fn switch_mode<'gc>(cx: Cx<'gc>, tuning: &Tuning, is_generational: bool) -> Value<'gc> {
    let was_generational = tuning.is_generational.replace(Some(is_generational)).unwrap_or(true);
    cx.name(if was_generational { "generational" } else { "incremental" }).into()
}
