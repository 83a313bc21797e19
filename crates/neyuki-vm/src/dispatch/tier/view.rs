//! Functions, and what the interpreter has learned about them.

use std::hash::BuildHasher;
use std::sync::Arc;

use neyuki_compiler::bytecode::{Capture, Const, Function, Op};

use super::super::cache::Entry;
use super::super::feedback::Seen;
use super::{Form, Lineage, Trust};
use crate::native::Intrinsic;
use crate::table::Shape;
use crate::{Cx, Dialect, Proto, Str, Table, Value};

/// A function as a compiler sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Script<'gc>(pub(super) Proto<'gc>);

/// The field names of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableShape(pub(in crate::dispatch) Shape);

/// What the interpreter has seen at one instruction.
#[derive(Debug)]
pub struct Feedback<'gc> {
    /// What the instruction is specialised for.
    pub form: Form,
    /// The kinds of its two operands.
    pub operands: [Kinds; 2],
    /// For a field, the tables seen. For an operator, its metamethods.
    pub cases: Vec<Case<'gc>>,
    /// The one function that a call has reached.
    pub callee: Option<Script<'gc>>,
    /// The first metamethod that the instruction has called.
    pub overload: Option<Overload<Script<'gc>>>,
    /// The one intrinsic that a call has reached.
    pub intrinsic: Option<Intrinsic>,
    /// Where a dictionary's field was last found, or how many spare fields a new table has.
    pub position: usize,
    /// Whether an indexed table has had a metatable.
    pub has_metatable: bool,
    /// Whether a store has added or removed an item.
    pub resizes: bool,
    /// Whether a store to a field has met a table that assumptions depend on.
    pub is_watched: bool,
    /// Whether the operand of `#` has been a table.
    pub is_table: bool,
}

/// A metamethod that an instruction has found in the metatable of its first operand.
#[derive(Clone, Copy, Debug)]
pub struct Overload<F> {
    /// Which one.
    pub metamethod: crate::Metamethod,
    /// The metatable's shape and the metamethod's slot, unless it was a dictionary.
    pub place: Option<(TableShape, usize)>,
    /// The function.
    pub function: F,
}

/// What probes want of an instruction, or of a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watched {
    /// Nothing.
    No,
    /// That the 64-bit counter at this address goes up.
    Counted(u64),
    /// That the interpreter runs it.
    Stopped,
}

/// The kinds of values that an operand has held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kinds {
    /// Small integers.
    pub integer: bool,
    /// Floats.
    pub float: bool,
    /// Anything else.
    pub other: bool,
}

/// One kind of object that an instruction has met.
#[derive(Clone, Copy, Debug)]
pub struct Case<'gc> {
    /// The table's shape, or `None` for any other value.
    pub shape: Option<TableShape>,
    /// The field's slot, or which operand has the metamethod.
    pub slot: Option<usize>,
    /// What an object of a lineage inherits, for as long as that is assumed.
    pub inherited: Option<(Lineage<'gc>, Value<'gc>)>,
    /// The shape after a store that adds the field.
    pub next_shape: Option<TableShape>,
}

impl<'gc> Script<'gc> {
    /// The function of a closure.
    pub fn of(value: Value<'gc>) -> Option<Self> {
        value.as_closure().map(|closure| Self(closure.proto()))
    }

    /// A number that no other function of the VM has.
    pub fn id(self) -> u64 {
        self.0.id()
    }

    /// The address that its closures hold.
    pub fn address(self) -> u64 {
        self.0.object().cast::<u8>().as_ptr().expose_provenance() as u64
    }

    /// The bytecode.
    pub fn function(self) -> &'gc Arc<Function> {
        self.0.function()
    }

    /// The dialect.
    pub fn dialect(self) -> Dialect {
        self.0.dialect()
    }

    /// The name and place, for logs.
    pub fn label(self) -> String {
        let chunk = crate::chunk_label(self.0.chunk().program.name(), self.dialect());
        let name = self.function().name.as_deref().unwrap_or("function");
        format!("{name} at {chunk}:{}", self.function().first_line)
    }

    /// A constant, which native code of the function may rely on.
    pub fn constant(self, index: Const) -> Value<'gc> {
        self.0.constant(index)
    }

    /// A function written inside this one.
    pub fn child(self, index: usize) -> Self {
        Self(self.0.children()[index])
    }

    /// Whether it has run, and no probe watches all its instructions. The methods below need that.
    pub fn is_compilable(self) -> bool {
        self.0.0.code.get().is_some_and(|code| !code.is_hooked.get())
    }

    /// What probes want when control comes to instruction `index`.
    pub fn watch_on_arrival(self, index: usize) -> Watched {
        self.0.traps().get(index).map_or(Watched::No, |trap| trap.arrival.get())
    }

    /// What probes want of the jump at `index`. It is counted only if it is taken.
    pub fn watch_on_jump(self, index: usize) -> Watched {
        self.0.traps().get(index).map_or(Watched::No, |trap| trap.departure.get())
    }

    /// The link of the frames that instruction `index` calls, and the word that names it.
    pub fn link(self, index: usize) -> u64 {
        self.0.pc_at(index).to_bits()
    }

    /// Whether instruction `index` has run.
    pub fn has_run(self, index: usize) -> bool {
        self.0.pc_at(index).form.get() != Form::Unseen
    }

    /// How often guesses of one kind about instruction `index` have been wrong, although the
    /// interpreter learned nothing from it.
    pub fn failures(self, index: usize, trust: Trust) -> u8 {
        self.0.code().standing.failures.borrow().get(&(index, trust)).copied().unwrap_or(0)
    }

    pub(super) fn count_failure(self, index: usize, trust: Trust) {
        let failures = self.failures(index, trust).saturating_add(1);
        self.0.code().standing.failures.borrow_mut().insert((index, trust), failures);
    }

    /// Whether an operand of instruction `index` has been both an integer and a float.
    pub(super) fn mixes_numbers(self, cx: Cx<'gc>, index: usize) -> bool {
        let op = self.function().code[index];
        matches!(op, Op::Binary { .. } | Op::Compare { .. } | Op::JumpCompare { .. })
            && self.feedback(cx, index).operands.iter().any(|it| it.integer && it.float)
    }

    /// If it is a chunk's main function that seems to run just once: an instruction that it has
    /// come to.
    pub fn progress(self) -> Option<usize> {
        let runs_once = self.0.0.parent.get().is_none() && self.failures(0, Trust::Start) == 0;
        Some(self.0.code().standing.last_found_at.get()).filter(|index| runs_once && *index > 0)
    }

    /// The function's closure, if only one has ever been made.
    pub fn only_closure(self) -> Option<Value<'gc>> {
        let is_alone = self.0.0.closures_made.get() <= 1;
        (self.0.0.code.get()?.standing)
            .first_closure
            .get()
            .filter(|it| is_alone && it.proto() == self.0)
            .map(Value::from)
    }

    /// The variable behind upvalue `index`, if all the closures are likely to have the same one: it
    /// is handed down by an enclosing function that has only one closure.
    pub fn shared_variable(self, index: usize) -> Option<Value<'gc>> {
        let handed_down = |&(script, index): &(Self, usize)| {
            let Capture::Upvalue(outer) = script.function().upvalues.get(index)?.from else {
                return None;
            };
            Some((Self(script.0.0.parent.get()?), outer.0.into()))
        };
        let is_trusted = self.failures(0, Trust::Shared) == 0;
        std::iter::successors(is_trusted.then_some((self, index)), handed_down).skip(1).find_map(
            |(script, index)| {
                Some(script.only_closure()?.as_closure()?.upvalue(index)?.to_register())
            },
        )
    }

    /// The address of the 64-bit count of its closures, for as long as one more would matter.
    pub fn closure_counter(self) -> Option<u64> {
        let made = &self.0.0.value().closures_made;
        (made.get() <= 1).then(|| made.as_ptr().expose_provenance() as u64)
    }

    /// What the interpreter has seen at instruction `index`.
    pub fn feedback(self, cx: Cx<'gc>, index: usize) -> Feedback<'gc> {
        let (pc, op) = (self.0.pc_at(index), self.function().code[index]);
        let kinds = |seen: u8| Kinds {
            integer: seen & Seen::INTEGER != 0,
            float: seen & Seen::FLOAT != 0,
            other: seen & Seen::OTHER != 0,
        };
        let (form, identity) = (pc.form.get(), pc.x.get());
        let is_store = matches!(op, Op::SetIndex { .. } | Op::SetGlobal { .. } | Op::SetEnv { .. });
        let live = |id| cx.live_code.borrow().get(&id).copied().map(Self);
        Feedback {
            form,
            operands: [kinds(pc.note.get()), kinds(pc.note.get() >> Seen::RIGHT)],
            cases: self.entries(index).into_iter().map(Case::of).collect(),
            callee: (form == Form::OneFunction).then(|| live(identity)).flatten(),
            overload: self.0.code().standing.overloads.borrow().get(&index).and_then(|seen| {
                let Overload { metamethod, place, function } = *seen;
                Some(Overload { metamethod, place, function: live(function)? })
            }),
            // SAFETY: in this form, `x` was made from an intrinsic.
            intrinsic: (form == Form::OneIntrinsic)
                .then(|| unsafe { std::mem::transmute::<u8, Intrinsic>(identity as u8) }),
            has_metatable: pc.note.get() & Seen::METATABLE != 0,
            resizes: pc.note.get() & Seen::RESIZE != 0,
            is_watched: pc.note.get() & Seen::WATCHED != 0 || form == Form::HashedField,
            is_table: pc.note.get() & Seen::OTHER != 0,
            position: match op {
                Op::NewRecord { .. } => ((pc.y.get() as usize).saturating_sub(Table::OFFSETS[4])
                    / 8)
                .saturating_sub(pc.c()),
                _ if is_store => pc.a(),
                _ => pc.c(),
            },
        }
    }

    fn entries(self, index: usize) -> Vec<Entry<'gc>> {
        let pc = self.0.pc_at(index);
        // SAFETY: the form and the opcode say where the instruction keeps its cache, whose values
        // are this heap's.
        unsafe {
            let entries: Vec<_> = match (pc.form.get(), self.function().code[index]) {
                (Form::OwnField, _) => vec![Entry::new(pc.own_field().0, pc.own_field().1 as u32)],
                (Form::CachedField, _) => pc.cache().used().collect(),
                (Form::Any, Op::Binary { .. } | Op::Unary { .. }) => {
                    pc.operator_cache().into_iter().flat_map(|it| it.used()).collect()
                }
                _ => Vec::new(),
            };
            std::mem::transmute::<Vec<Entry<'static>>, Vec<Entry<'gc>>>(entries)
        }
    }

    /// Changes whenever what a compiler knows about instruction `index` does.
    pub(super) fn fingerprint(self, index: usize, trust: Trust) -> u64 {
        let pc = self.0.pc_at(index);
        let named = |entry: &Entry| Value::from(entry.lineage.and_then(Lineage::table)).to_bits();
        let entries: Vec<_> = self.entries(index).iter().map(|it| (it.shape, named(it))).collect();
        let feedback =
            (trust == Trust::Operands).then_some((pc.form.get() as u8, pc.note.get(), entries));
        foldhash::fast::FixedState::default().hash_one((feedback, self.failures(index, trust)))
    }
}

impl<'gc> Case<'gc> {
    fn of(entry: Entry<'gc>) -> Self {
        Self {
            shape: (entry.shape != Shape::NOT_A_TABLE).then_some(TableShape(entry.shape)),
            slot: (entry.slot != Entry::NO_SLOT).then_some(entry.slot as usize),
            inherited: entry.lineage.map(|lineage| (lineage, entry.inherited)),
            next_shape: (entry.next_shape != entry.shape).then_some(TableShape(entry.next_shape)),
        }
    }
}

impl TableShape {
    /// The shape without fields.
    pub const EMPTY: Self = Self(Shape::EMPTY);

    /// What a table of this shape holds at [`SHAPE`](super::layout::SHAPE).
    pub fn to_bits(self) -> u64 {
        self.0.to_bits().into()
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        Self(Shape::from_bits(bits as u32))
    }

    /// Whether a table of this shape certainly lacks `metamethod`.
    pub fn lacks(self, metamethod: crate::Metamethod) -> bool {
        !self.0.may_have(metamethod)
    }

    /// The names of its fields, by slot.
    pub fn names<'gc>(self, cx: Cx<'gc>) -> Vec<Str<'gc>> {
        cx.shapes.keys(self.0).to_vec()
    }

    /// The slot of the field `name`.
    pub fn slot_of<'gc>(self, cx: Cx<'gc>, name: Str<'gc>) -> Option<usize> {
        cx.shapes.slot_of(self.0, name)
    }

    /// The shape with one more field, if `name` is a new one and there may be such a shape.
    pub fn with<'gc>(self, cx: Cx<'gc>, name: Str<'gc>) -> Option<Self> {
        (name.is_short() && self.slot_of(cx, name).is_none())
            .then(|| cx.shapes.extend(cx, self.0, name).map(Self))?
    }
}
