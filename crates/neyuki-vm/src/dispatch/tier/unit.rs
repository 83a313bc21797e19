//! The life of native code: how it is installed and withdrawn.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use neyuki_gc::raw::{Liveness, Object};

use super::super::{Handler, Instr, Link, Pc};
use super::{
    NativeCode, Overload, Script, Trust, call_interpreted, enter_compiled, resume_compiled,
    return_compiled,
};
use crate::{Closure, Cx, Proto};

/// One function's native code.
pub(crate) struct Unit {
    pub(super) script: u64,
    pub(super) plan: OnceCell<Plan>,
    pub(super) code: OnceCell<(NativeCode, Box<dyn Any>)>,
    is_withdrawn: Cell<bool>,
    /// Rises while the code hands calls to the interpreter before it has paid for its entry.
    pub(super) futility: Cell<i32>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub slots: usize,
    pub entries: Vec<Entry>,
    pub exits: Vec<Exit>,
    pub assumptions: HashSet<Assumption>,
    pub objects: HashSet<Object>,
    pub has_virtual_objects: bool,
}

/// An instruction at which the interpreter enters native code.
pub(crate) struct Entry {
    pub pc: Pc,
    /// The handler that it has otherwise.
    pub own: Cell<Handler>,
    /// Whether it follows a call, which then has this entry's address in `y`.
    pub follows_call: bool,
    pub door: Cell<Option<Door>>,
}

/// All that entering at one entry takes, once the code is installed.
#[derive(Clone, Copy)]
pub(crate) struct Door {
    pub unit: &'static Unit,
    pub code: NativeCode,
    pub selector: i64,
    pub slots: usize,
}

pub(super) struct Exit {
    pub pc: Pc,
    pub base: usize,
    pub top: Option<isize>,
    /// Registers of the frame that nothing will read.
    pub dead: Range<usize>,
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
pub(crate) struct Standing<'gc> {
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
    pub(super) heat: Cell<u32>,
    pub(super) withdrawals: Cell<u32>,
    pub(super) compilations: Cell<u32>,
}

impl<'gc> Standing<'gc> {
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

    /// The entry that native code has at `pc`.
    #[inline]
    pub fn entry_at(&self, pc: Pc) -> Option<&'gc Entry> {
        self.unit.get()?.plan().entries.iter().find(|entry| entry.pc == pc)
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
    pub(super) fn live_proto(self, id: u64) -> Option<Proto<'gc>> {
        self.live_code.borrow().get(&id).copied()
    }

    pub(super) fn install(self, unit: &Rc<Unit>) {
        let Some(proto) = self.live_proto(unit.script).filter(|_| !unit.is_withdrawn.get()) else {
            return;
        };
        self.retire(|other| other.script == unit.script && !std::ptr::eq(other, &**unit), None);
        let standing = &proto.code().standing;
        let code = unit.code.get().expect("the code has just been stored").0;
        // SAFETY: the list of units owns it, and `retire` undoes all this before taking it off.
        let unit = unsafe { &*Rc::as_ptr(unit) };
        for (index, entry) in unit.plan().entries.iter().enumerate() {
            entry.door.set(Some(Door {
                unit,
                code,
                selector: !(index as i64),
                slots: unit.plan().slots,
            }));
            let handler = if entry.follows_call { return_compiled } else { resume_compiled };
            entry.own.set(entry.pc.handler.replace(handler));
            if entry.follows_call {
                let call = proto.pc_at(proto.index_of(entry.pc) - 1);
                call.y.set(std::ptr::from_ref(entry).expose_provenance() as u64);
            }
        }
        standing.is_pending.set(false);
        standing.heat.set(0);
        standing.unit.set(Some(unit));
        proto.0.native_code.set(code);
        proto.0.entry.set(Pc::of(&standing.prologue));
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

    pub(super) fn retire(self, is_affected: impl Fn(&Unit) -> bool, reason: Option<&str>) {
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
        let standing = &proto.code().standing;
        if !standing.unit.get().is_some_and(|installed| std::ptr::eq(installed, unit)) {
            return standing.is_pending.set(false);
        }
        standing.unit.set(None);
        proto.0.native_code.set(call_interpreted);
        proto.0.entry.set(proto.interpreted_entry());
        unit.plan().entries.iter().for_each(|entry| entry.pc.handler.set(entry.own.get()));
        if let Some((reason, compiler)) = reason.zip(self.tier.compiler.borrow().as_ref()) {
            compiler.note_withdrawal(&Script(proto).label(), reason);
            standing.heat.set(0);
            // The doubling of the heat that it needs is what bounds these compilations.
            standing.withdrawals.update(|count| count + 1);
            standing.compilations.update(|count| count.saturating_sub(1));
        }
    }
}
