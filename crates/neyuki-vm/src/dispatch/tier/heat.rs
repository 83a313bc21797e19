//! When a function is compiled, compiled again, or given up on.
//!
//! Safepoints serve as samples: a function that they keep finding becomes hot.

use super::super::{Pc, Position};
use super::unit::Exit;
use super::{Draft, Script, Trust, Unit};
use crate::{Cx, Proto};

/// Safepoints before anything is compiled, so that short scripts pay nothing.
const WARM_UP_SAMPLES: u32 = 96;
/// The heat at which a function is compiled. Each time it loses its code, it needs twice as much.
const HOT: u32 = 256;
/// It also needs the square of its size over this. Compiling takes time in that proportion, during
/// which hotter functions wait.
const SIZE_DISCOUNT: u32 = 100;
/// What being found at a safepoint adds to a function's heat. A call from native code adds 1.
const SAMPLE_HEAT: u32 = 48;
/// How many frames a safepoint searches for an interpreted function.
const SAMPLED_FRAMES: usize = 4;
const EAGER_HOT: u32 = 2 * SAMPLE_HEAT;
/// How often a guard fails before the code is compiled again.
const TOLERATED_EXITS: u32 = 120;
/// A function that has been compiled this often keeps the code that it has.
const MAX_COMPILATIONS: u32 = 40;

/// The steps in native code that pay for entering and leaving it.
const ENTRY_COST: i32 = 8;
const MAX_FUTILITY: i32 = 20_000;

impl super::super::Cx {
    /// At a safepoint: installs finished code, and heats the functions found running.
    pub(in crate::dispatch) unsafe fn heat_running(self, at: Position) {
        let Some(compiler) = self.tier.compiler.borrow().clone() else { return };
        if self.tier.depth.get() == 0 {
            self.tier.retired.borrow_mut().clear();
        }
        compiler.poll(self);
        self.tier.samples.update(|samples| samples.saturating_add(1));
        if self.tier.samples.get() < WARM_UP_SAMPLES && !self.tier.is_eager.get() {
            return;
        }
        // A function without calls or loops is never found itself, only about to be called.
        let is_call =
            |pc: &Pc| matches!(pc.form.get(), super::Form::OneFunction | super::Form::Closures);
        let callee = at.pc.filter(is_call).map(|pc| at.base.get(pc.a()));
        callee.and_then(crate::Value::as_closure).inspect(|it| self.warm(it.proto(), SAMPLE_HEAT));
        // Nor need a loop be that spends its time in natives or in native code.
        for (base, pc) in at.chain().take(SAMPLED_FRAMES) {
            let Some(proto) = base.function().as_closure().map(|it| it.proto()) else { continue };
            let is_compiled = proto.has_native_code();
            pc.inspect(|pc| proto.code().standing.last_found_at.set(proto.index_of(*pc)));
            self.warm(proto, SAMPLE_HEAT);
            if !is_compiled {
                break;
            }
        }
    }
}

impl<'gc> Cx<'gc> {
    /// Adds to the heat of a function, and has it compiled once it is hot.
    pub(super) fn warm(self, proto: Proto<'gc>, heat: u32) {
        let Some(standing) = proto.0.value().code.get().map(|code| &code.standing) else { return };
        standing.heat.update(|old| old.saturating_add(heat));
        let size = proto.function().code.len().min(u16::MAX.into()) as u32;
        let hot =
            if self.tier.is_eager.get() { EAGER_HOT } else { HOT + size * size / SIZE_DISCOUNT };
        if standing.heat.get() >> standing.withdrawals.get().min(31) < hot {
            return;
        }
        let Some(unit) = standing.unit.get() else { return self.request(proto, || "hot".into()) };
        // One exit can lead to a long stay in the interpreter, as when a later loop starts.
        standing.heat.set(0);
        let is_outdated = |exit: &&Exit| {
            let (script, index, trust) = exit.blame;
            let has_learned = |it| Script(it).fingerprint(index, trust) != exit.fingerprint;
            exit.taken.get() > 0 && self.live_proto(script).is_some_and(has_learned)
        };
        if let Some(exit) = unit.plan().exits.iter().find(is_outdated) {
            self.request(proto, || exit.reason.into());
        }
    }

    fn request(self, proto: Proto<'gc>, reason: impl FnOnce() -> String) {
        let standing = &proto.code().standing;
        if standing.is_pending.get()
            || standing.compilations.get() >= MAX_COMPILATIONS
            || !Script(proto).is_compilable()
        {
            return;
        }
        let Some(compiler) = self.tier.compiler.borrow().clone().filter(|it| it.is_ready()) else {
            return;
        };
        // A function that the compiler refuses is not asked for again.
        let compilations = standing.compilations.replace(MAX_COMPILATIONS);
        let units = self.tier.units.borrow().len();
        compiler.compile(Draft::new(self, Script(proto)), &reason());
        if self.tier.units.borrow().len() > units {
            standing.compilations.set(compilations + 1);
        }
        compiler.poll(self);
    }

    /// Counts a failed guard, and compiles the function again if that keeps happening.
    pub(super) fn note_exit(self, unit: &Unit, exit: &Exit) {
        let (script, index, trust) = exit.blame;
        exit.taken.update(|taken| taken + 1);
        let is_tolerant = !self.tier.is_eager.get() && trust != Trust::Start;
        if is_tolerant && exit.taken.get() < TOLERATED_EXITS {
            return;
        }
        exit.taken.set(0);
        let Some((root, culprit)) = self.live_proto(unit.script).zip(self.live_proto(script))
        else {
            return;
        };
        if Script(culprit).fingerprint(index, trust) == exit.fingerprint {
            Script(culprit).count_failure(index, trust);
        } else if trust == Trust::Operands && Script(culprit).mixes_numbers(self, index) {
            Script(culprit).count_failure(0, Trust::Unmixed);
        }
        self.request(root, || {
            format!(
                "{} at line {} of {}",
                exit.reason,
                culprit.function().line(index),
                Script(culprit).label()
            )
        });
    }

    /// Notes that `unit` ran for `steps` and then left for a call that only the interpreter can
    /// make, such as a yield. Code that does little else is better interpreted.
    #[inline]
    pub(super) fn note_departure(self, unit: &Unit, steps: i32) {
        unit.futility
            .update(|futility| (futility + ENTRY_COST - steps.clamp(0, MAX_FUTILITY)).max(0));
        if unit.futility.get() > MAX_FUTILITY {
            unit.futility.set(0);
            // A function that it calls may just be waiting for its own code.
            if self.tier.units.borrow().iter().all(|unit| unit.code.get().is_some()) {
                self.retire(
                    |other| std::ptr::eq(other, unit),
                    Some("it keeps leaving for the interpreter"),
                );
                self.live_proto(unit.script)
                    .inspect(|it| it.code().standing.withdrawals.update(|count| count + 6));
            }
        }
    }
}
