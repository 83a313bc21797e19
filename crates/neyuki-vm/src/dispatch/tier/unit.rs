//! The life of native code: when it is asked for, installed and withdrawn.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use neyuki_gc::raw::{Liveness, Object};

use super::super::{Handler, Instr, Link, Pc, Position};
use super::{
    Draft, NativeCode, Overload, Script, Trust, call_interpreted, enter_compiled, resume_compiled,
};
use crate::{Closure, Cx, Proto};

/// Safepoints before anything is compiled, so that short scripts pay nothing.
const WARM_UP_SAMPLES: u32 = 96;
/// The heat at which a function is compiled. Each time it loses its code, it needs twice as much.
const HOT: u32 = 256;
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

/// One function's native code.
pub(crate) struct Unit {
    script: u64,
    pub(super) plan: OnceCell<Plan>,
    pub(super) code: OnceCell<(NativeCode, Box<dyn Any>)>,
    is_withdrawn: Cell<bool>,
    /// Rises while the code hands calls to the interpreter before it has paid for its entry.
    futility: Cell<i32>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub slots: usize,
    pub entries: Vec<Entry>,
    pub exits: Vec<Exit>,
    pub assumptions: HashSet<Assumption>,
    pub objects: HashSet<Object>,
}

/// An instruction at which the interpreter enters native code.
pub(crate) struct Entry {
    pub pc: Pc,
    /// The handler that it has otherwise.
    pub own: Cell<Handler>,
}

pub(super) struct Exit {
    pub pc: Pc,
    pub base: usize,
    pub top: Option<isize>,
    pub blame: (u64, usize, Trust),
    pub fingerprint: u64,
    pub reason: &'static str,
    pub taken: Cell<u32>,
}

/// Something that native code takes to be constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Assumption {
    /// The constants of the function with this id, and its traps.
    Script(u64),
    /// The content of a cell.
    Variable(Object),
    /// The field with this name, in every watched table.
    Name(u64),
}

/// What is kept with each function that has run.
pub(crate) struct Profile<'gc> {
    /// The instruction that a call starts at while there is native code.
    prologue: Box<Instr>,
    pub(super) unit: Cell<Option<&'gc Unit>>,
    /// This does not keep the closure alive.
    pub(super) first_closure: Cell<Option<Closure<'gc>>>,
    pub(super) failures: RefCell<HashMap<(usize, Trust), u8>>,
    /// By instruction.
    pub overloads: RefCell<HashMap<usize, Overload<u64>>>,
    pub(super) is_pending: Cell<bool>,
    /// The instruction at which a safepoint last found it.
    pub(super) last_found_at: Cell<usize>,
    heat: Cell<u32>,
    withdrawals: Cell<u32>,
    compilations: Cell<u32>,
}

impl<'gc> Profile<'gc> {
    pub fn new(cx: Cx<'gc>, closure: Closure<'gc>) -> Self {
        let first_closure = cx.tier.compiler.borrow().is_some().then_some(closure);
        crate::Value::from(first_closure).object().inspect(|object| cx.collector.tenure(*object));
        Self {
            prologue: Box::new(Instr::new(enter_compiled, Link::Root)),
            unit: Cell::new(None),
            first_closure: Cell::new(first_closure),
            failures: RefCell::default(),
            overloads: RefCell::default(),
            is_pending: Cell::new(false),
            last_found_at: Cell::new(0),
            heat: Cell::new(0),
            withdrawals: Cell::new(0),
            compilations: Cell::new(0),
        }
    }

    /// The entry that native code has at `pc`, and its index.
    #[inline]
    pub fn entry_at(&self, pc: Pc) -> Option<(usize, &'gc Entry)> {
        self.unit.get()?.plan().entries.iter().enumerate().find(|(_, entry)| entry.pc == pc)
    }

    pub fn forget_dead(&self, liveness: Liveness) {
        let is_dead =
            |closure| crate::Value::from(closure).object().is_some_and(|it| liveness.is_dead(it));
        self.first_closure.update(|closure| closure.filter(|closure| !is_dead(*closure)));
    }
}

impl Unit {
    pub(super) fn new(script: u64) -> Self {
        Self {
            script,
            plan: OnceCell::new(),
            code: OnceCell::new(),
            is_withdrawn: Cell::new(false),
            futility: Cell::new(0),
        }
    }

    #[inline(always)]
    pub(super) fn plan(&self) -> &Plan {
        self.plan.get().expect("a unit is listed once its draft is finished")
    }
}

impl<'gc> Cx<'gc> {
    fn live_proto(self, id: u64) -> Option<Proto<'gc>> {
        self.live_code.borrow().get(&id).copied()
    }

    /// Adds to the heat of a function, and has it compiled once it is hot.
    pub(super) fn warm(self, proto: Proto<'gc>, heat: u32) {
        let Some(profile) = proto.0.value().code.get().map(|code| &code.profile) else { return };
        profile.heat.update(|old| old.saturating_add(heat));
        let hot = if self.tier.is_eager.get() { EAGER_HOT } else { HOT };
        if profile.heat.get() >> profile.withdrawals.get().min(31) < hot {
            return;
        }
        let Some(unit) = profile.unit.get() else { return self.request(proto, || "hot".into()) };
        // One exit can lead to a long stay in the interpreter, as when a later loop starts.
        profile.heat.set(0);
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
        let profile = &proto.code().profile;
        if profile.is_pending.get()
            || profile.compilations.get() >= MAX_COMPILATIONS
            || !Script(proto).is_compilable()
        {
            return;
        }
        let Some(compiler) = self.tier.compiler.borrow().clone().filter(|it| it.is_ready()) else {
            return;
        };
        // A function that the compiler refuses is not asked for again.
        let compilations = profile.compilations.replace(MAX_COMPILATIONS);
        let units = self.tier.units.borrow().len();
        compiler.compile(Draft::new(self, Script(proto)), &reason());
        if self.tier.units.borrow().len() > units {
            profile.compilations.set(compilations + 1);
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
            let failures = Script(culprit).failures(index, trust).saturating_add(1);
            culprit.code().profile.failures.borrow_mut().insert((index, trust), failures);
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
                    .inspect(|it| it.code().profile.withdrawals.update(|count| count + 6));
            }
        }
    }

    pub(super) fn install(self, unit: &Rc<Unit>) {
        let Some(proto) = self.live_proto(unit.script).filter(|_| !unit.is_withdrawn.get()) else {
            return;
        };
        self.retire(|other| other.script == unit.script && !std::ptr::eq(other, &**unit), None);
        let profile = &proto.code().profile;
        unit.plan()
            .entries
            .iter()
            .for_each(|entry| entry.own.set(entry.pc.handler.replace(resume_compiled)));
        profile.is_pending.set(false);
        profile.heat.set(0);
        // SAFETY: the list of units owns it, and `retire` clears this before taking it off.
        profile.unit.set(Some(unsafe { &*Rc::as_ptr(unit) }));
        proto.0.native_code.set(unit.code.get().expect("the code has just been stored").0);
        proto.0.entry.set(Pc::of(&profile.prologue));
    }

    /// Withdraws the native code that makes `assumption`.
    pub(crate) fn withdraw(self, assumption: Assumption, reason: &str) {
        self.retire(|unit| unit.plan().assumptions.contains(&assumption), Some(reason));
    }

    /// Withdraws all native code.
    pub(crate) fn withdraw_all(self, reason: &str) {
        self.retire(|_| true, Some(reason));
    }

    /// Withdraws the native code that names an object which is about to be freed.
    pub(crate) fn withdraw_dead(self, liveness: Liveness) {
        let names_dead =
            |unit: &Unit| unit.plan().objects.iter().any(|object| liveness.is_dead(*object));
        self.retire(names_dead, Some("an object that it names was collected"));
    }

    fn retire(self, is_affected: impl Fn(&Unit) -> bool, reason: Option<&str>) {
        let units: Vec<_> =
            self.tier.units.borrow_mut().extract_if(.., |unit| is_affected(unit)).collect();
        for unit in units {
            unit.is_withdrawn.set(true);
            self.tier.interrupt();
            if let Some(proto) = self.live_proto(unit.script) {
                self.uninstall(proto, &unit, reason);
            }
            self.tier.retired.borrow_mut().push(unit);
        }
    }

    fn uninstall(self, proto: Proto<'gc>, unit: &Unit, reason: Option<&str>) {
        let profile = &proto.code().profile;
        if !profile.unit.get().is_some_and(|installed| std::ptr::eq(installed, unit)) {
            return profile.is_pending.set(false);
        }
        profile.unit.set(None);
        proto.0.native_code.set(call_interpreted);
        proto.0.entry.set(proto.interpreted_entry());
        unit.plan().entries.iter().for_each(|entry| entry.pc.handler.set(entry.own.get()));
        if let Some((reason, compiler)) = reason.zip(self.tier.compiler.borrow().as_ref()) {
            compiler.note_withdrawal(&Script(proto).label(), reason);
            profile.heat.set(0);
            // The doubling of the heat that it needs is what bounds these compilations.
            profile.withdrawals.update(|count| count + 1);
            profile.compilations.update(|count| count.saturating_sub(1));
        }
    }
}

impl super::super::Cx {
    /// At a safepoint: installs finished code, and heats the functions found running.
    pub(in crate::dispatch) unsafe fn sample(self, at: Position) {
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
            pc.inspect(|pc| proto.code().profile.last_found_at.set(proto.index_of(*pc)));
            self.warm(proto, SAMPLE_HEAT);
            if !is_compiled {
                break;
            }
        }
    }
}
