//! Native code in the making.

use std::any::Any;
use std::rc::Rc;

use neyuki_compiler::bytecode::Op;

use super::unit::{Entry, Exit, Plan};
use super::{Assumption, Lineage, NativeCode, Script, Unit};
use crate::{Cell, Cx, Dialect, Metamethod, Str, Table, Value};

/// Records the entries, exits and assumptions of one function's native code.
pub struct Draft<'gc> {
    cx: Cx<'gc>,
    script: Script<'gc>,
    unit: Rc<Unit>,
    plan: Plan,
}

/// Code that is being compiled. Dropping it gives up on the function.
pub struct Pending(Rc<Unit>);

/// What a guard guesses about an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trust {
    /// Its operands.
    Operands,
    /// The types in the frame when it is reached.
    Entry,
    /// The number of results of its call.
    Results,
    /// That the integer which it stores is small.
    Width,
    /// That the number or boolean which it stores replaces another.
    Overwritten,
    /// That integers do not turn up where the function has had floats, or the other way round.
    Unmixed,
    /// That the function is not called again.
    Start,
    /// That the function has only one closure.
    Closure,
    /// That its closures all have the variables of an enclosing function's only closure.
    Shared,
    /// Nothing: the guard is for a safepoint.
    Safepoint,
    /// Nothing: the instruction's probes are still to be served.
    Probe,
}

/// Where the interpreter takes over. Slots count from the base that the native code was given.
#[derive(Clone, Copy, Debug)]
pub struct Resumption<'gc> {
    /// The function, which may be one that was inlined.
    pub script: Script<'gc>,
    /// The instruction.
    pub index: usize,
    /// The slot of its frame's base.
    pub base: usize,
    /// The slot at which an open list ends, unless the VM knows that already.
    pub top: Option<isize>,
    /// How many of the frame's registers, from the first, may be read again, if that is known.
    pub live: Option<usize>,
}

/// A way out of native code.
#[derive(Clone, Copy, Debug)]
pub struct Guard<'gc> {
    /// Where the interpreter takes over, which may be before the instruction that is to blame.
    pub resumption: Resumption<'gc>,
    /// The function and instruction that the guess is about.
    pub blame: (Script<'gc>, usize, Trust),
    /// What has turned out to be so, for logs.
    pub reason: &'static str,
}

impl<'gc> Draft<'gc> {
    pub(super) fn new(cx: Cx<'gc>, script: Script<'gc>) -> Self {
        Self { cx, script, unit: Rc::new(Unit::new(script.id())), plan: Plan::default() }
    }

    /// The VM.
    pub fn cx(&self) -> Cx<'gc> {
        self.cx
    }

    /// The function to compile.
    pub fn script(&self) -> Script<'gc> {
        self.script
    }

    /// Forgets everything recorded, for another pass.
    pub fn restart(&mut self) {
        self.plan = Plan::default();
    }

    /// What the code passes to the routine `exit`.
    pub fn address(&self) -> u64 {
        Rc::as_ptr(&self.unit).expose_provenance() as u64
    }

    /// Adds an entry at instruction `index` of the function, and returns its index.
    pub fn add_entry(&mut self, index: usize) -> usize {
        let pc = self.script.0.pc_at(index);
        let before = index.checked_sub(1).map(|before| self.script.function().code[before]);
        let follows_call = matches!(before, Some(Op::Call { .. } | Op::TailCall { .. }));
        self.plan.entries.push(Entry {
            pc,
            own: pc.handler.clone(),
            follows_call,
            door: None.into(),
        });
        self.plan.entries.len() - 1
    }

    /// Adds a way out, and returns its index.
    pub fn add_guard(
        &mut self,
        Guard { resumption, blame: (script, index, trust), reason }: Guard<'gc>,
    ) -> usize {
        let frame_size = resumption.script.function().frame_size.into();
        self.plan.exits.push(Exit {
            pc: resumption.script.0.pc_at(resumption.index),
            base: resumption.base,
            top: resumption.top,
            dead: resumption.live.unwrap_or(frame_size)..frame_size,
            blame: (script.id(), index, trust),
            fingerprint: script.fingerprint(index, trust),
            reason,
            taken: 0.into(),
        });
        self.plan.exits.len() - 1
    }

    /// Records that the code may do without objects that the interpreter would allocate.
    pub fn note_virtual_objects(&mut self) {
        self.plan.has_virtual_objects = true;
    }

    /// Assumes that the code and constants of `script` stay as they are.
    pub fn assume_script(&mut self, script: Script<'gc>) {
        self.plan.assumptions.insert(Assumption::Script(script.id()));
        self.plan.objects.insert(script.0.object());
    }

    /// Records that the code holds the address of `value`, and returns its bits.
    pub fn embed(&mut self, value: Value<'gc>) -> u64 {
        self.plan.objects.extend(value.object());
        value.to_bits()
    }

    /// The variable behind upvalue `index` of a closure, as a captured local's register holds it.
    pub fn upvalue(&mut self, closure: Value<'gc>, index: usize) -> Option<Value<'gc>> {
        Some(closure.as_closure()?.upvalue(index)?.to_register())
    }

    /// The content of a variable, if that may be assumed to stay. One that the source assigns is
    /// assumed only while it holds a function.
    pub fn assume_variable(&mut self, cell: Value<'gc>, is_assigned: bool) -> Option<Value<'gc>> {
        let (cell, object) = (cell.as_cell()?, cell.object()?);
        if object.header().has(Cell::VOLATILE) || is_assigned && !cell.get().is_function() {
            return None;
        }
        object.header().set(Cell::WATCHED, true);
        self.plan.assumptions.insert(Assumption::Variable(object));
        self.plan.objects.insert(object);
        Some(cell.get())
    }

    /// The raw field `name` of `table`, if that may be assumed to stay.
    pub fn assume_field(&mut self, table: Table<'gc>, name: Str<'gc>) -> Option<Value<'gc>> {
        self.assume_name(name);
        self.cx.watch_field(table, name)
    }

    /// What an object of `lineage` inherits as `name`, if that may be assumed to stay.
    pub fn assume_inherited(
        &mut self,
        lineage: Lineage<'gc>,
        name: Str<'gc>,
    ) -> Option<Value<'gc>> {
        self.assume_name(name);
        self.cx.watch_inherited(lineage, name)
    }

    /// The field `metamethod` of `metatable`, if that may be assumed to stay.
    pub fn assume_metamethod(
        &mut self,
        metatable: Table<'gc>,
        metamethod: Metamethod,
    ) -> Option<Value<'gc>> {
        self.assume_field(metatable, self.name_of(metamethod))
    }

    /// The metatable that values like `sample`, a string or a number, have. Changing it withdraws
    /// all code.
    pub fn shared_metatable(&self, dialect: Dialect, sample: Value<'gc>) -> Option<Table<'gc>> {
        self.cx.metatable(dialect, sample)
    }

    /// The name of `metamethod`.
    pub fn name_of(&self, metamethod: Metamethod) -> Str<'gc> {
        self.cx.metamethod_name(metamethod)
    }

    /// The value as a field's name, if it can be one.
    pub fn name(value: Value<'gc>) -> Option<Str<'gc>> {
        value.as_short_string()
    }

    /// Whether nothing but its own bits can equal the value.
    pub fn is_unique(value: Value<'gc>) -> bool {
        value.is_unique()
    }

    /// Whether the value is a cell.
    pub fn is_variable(value: Value<'gc>) -> bool {
        value.as_cell().is_some()
    }

    fn assume_name(&mut self, name: Str<'gc>) {
        self.plan.assumptions.insert(Assumption::Name(name.to_bits()));
    }

    /// Starts watching the assumptions. The code uses `slots` slots from its base.
    pub fn finish(mut self, slots: usize) -> Pending {
        self.assume_script(self.script);
        self.plan.slots = slots;
        self.plan.objects.iter().for_each(|object| self.cx.collector.tenure(*object));
        self.unit.plan.get_or_init(|| self.plan);
        self.script.0.code().standing.is_pending.set(true);
        self.cx.tier.units.borrow_mut().push(self.unit.clone());
        Pending(self.unit)
    }
}

impl Pending {
    /// Installs `code`, which lives as long as `owner`, unless an assumption has failed meanwhile.
    ///
    /// # Safety
    /// `code` does what the function's bytecode says, as the draft describes.
    pub unsafe fn install(self, cx: Cx, code: NativeCode, owner: Box<dyn Any>) {
        self.0.code.get_or_init(|| (code, owner));
        cx.install(&self.0);
    }
}
