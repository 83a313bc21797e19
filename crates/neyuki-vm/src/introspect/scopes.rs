//! Where the entries of each [`Scope`] are kept.

use std::cell::RefCell;
use std::ops::Range;

use neyuki_compiler::bytecode::{Const, Op, Reg, Src, Visible};

use super::inspector::code_of;
use super::{Entry, Events, Inspector, Introspect, Key, Refusal, Result, Scope};
use crate::dispatch::Slot;
use crate::{Cell, Cx, Dialect, Frame, Proto, Table, UserData, Value};

/// Where an entry's value is.
#[derive(Clone, Copy)]
pub(super) enum Place<'gc> {
    Slot(Slot<'gc>),
    Cell(Cell<'gc>),
    Constant(Proto<'gc>, Const),
    Field(Table<'gc>, Value<'gc>),
    Metatable(Value<'gc>, Dialect),
    UserValue(UserData<'gc>),
    ReadOnly(Value<'gc>),
}

type Located<'gc> = (Key<Inspector<'gc>>, Place<'gc>);

/// The registers in use at the instruction that was last asked about, since a client that wants
/// one of them usually wants all.
#[derive(Default)]
pub(crate) struct Registers<'gc>(RefCell<(Option<Site>, Vec<Named<'gc>>)>);

/// A prototype's id, an instruction, and the registers that were asked for.
type Site = (u64, usize, Visible);
type Named<'gc> = (Option<&'gc str>, Reg);

impl<'gc> Registers<'gc> {
    #[inline(always)]
    fn get(
        &self,
        proto: Proto<'gc>,
        pc: usize,
        visible: Visible,
        index: usize,
    ) -> Option<Named<'gc>> {
        let (site, registers) = &mut *self.0.borrow_mut();
        if *site != Some((proto.id(), pc, visible)) {
            *site = Some((proto.id(), pc, visible));
            proto.function().list_registers(pc, visible, registers);
        }
        registers.get(index).copied()
    }

    /// Called before each collection, which may free the names.
    pub fn forget(&self) {
        self.0.take();
    }
}

impl<'gc> Place<'gc> {
    /// A register's value, which for a captured variable is inside the cell that it holds.
    #[inline(always)]
    fn of_register(frame: Frame<'gc>, register: Reg) -> Self {
        let slot = frame.register_slot(register);
        slot.get().as_cell().map_or(Self::Slot(slot), Self::Cell)
    }

    #[inline(always)]
    pub fn read(self, cx: Cx<'gc>) -> Value<'gc> {
        match self {
            Self::Slot(slot) => slot.get(),
            Self::Cell(cell) => cell.get(),
            Self::Constant(proto, index) => proto.constant(index),
            Self::Field(table, key) => table.get(cx, key),
            Self::Metatable(value, dialect) => cx.metatable(dialect, value).into(),
            Self::UserValue(userdata) => userdata.user_value(),
            Self::ReadOnly(value) => value,
        }
    }

    pub fn write(self, cx: Cx<'gc>, value: Value<'gc>) -> Result<()> {
        match self {
            Self::Slot(slot) => slot.set(cx, value),
            Self::Cell(cell) => cell.set(cx, value),
            Self::Constant(proto, index) => proto.set_constant(cx, index, value),
            Self::Field(table, key) => table.set(cx, key, value).or(Err(Refusal::ReadOnly))?,
            Self::Metatable(owner, dialect) if value.is_nil() || value.as_table().is_some() => {
                cx.set_metatable(dialect, owner, value.as_table()).or(Err(Refusal::ReadOnly))?;
            }
            Self::UserValue(userdata) => userdata.set_user_value(cx, value),
            Self::Metatable(..) | Self::ReadOnly(_) => return Err(Refusal::ReadOnly),
        }
        Ok(())
    }
}

impl<'gc> Inspector<'gc> {
    #[inline(always)]
    pub(super) fn locate(self, scope: Scope<Self>, index: usize) -> Result<Located<'gc>> {
        let unnamed = |place| (Key::Index, place);
        let found = match scope {
            Scope::Locals(frame) => self.register(frame, Visible::NAMED, index)?,
            Scope::Slots(frame) => self.register(frame, slots(frame), index)?,
            Scope::Registers(frame) if frame.closure().is_none() => {
                self.native_value(frame, index)?.map(unnamed)
            }
            Scope::Registers(frame) => {
                self.register(frame, Visible { state: true, ..slots(frame) }, index)?
            }
            Scope::Varargs(frame) => {
                code_of(frame)?;
                frame.vararg(index).map(Place::Slot).map(unnamed)
            }
            Scope::Results(frame) => self.result(frame, index)?.map(unnamed),
            Scope::Parameters(proto) => {
                (self.0.probes.registers.get(proto, 0, Visible::NAMED, index))
                    .filter(|_| index < proto.0.params && !proto.function().is_stripped())
                    .and_then(|(name, _)| Some((Key::Name(name?), Place::ReadOnly(Value::NIL))))
            }
            Scope::Constants(proto) => (proto.function().listed_constants.get(index))
                .map(|constant| unnamed(Place::Constant(proto, *constant))),
            Scope::Upvalues(function) => {
                let closure = self.open(function)?;
                let cell = closure.upvalue(index).ok_or(Refusal::OutOfRange)?;
                Some((
                    Key::Name(&*closure.proto().function().upvalues[index].name),
                    Place::Cell(cell),
                ))
            }
            Scope::Fields(value) => value.as_table().and_then(|table| {
                let (key, _) = table.entries(self.0).nth(index)?;
                Some((Key::Value(key), Place::Field(table, key)))
            }),
            Scope::Metatable(value, dialect) => {
                (index == 0).then(|| unnamed(Place::Metatable(value, dialect)))
            }
            Scope::UserValues(value) => {
                value.as_userdata().filter(|_| index == 0).map(Place::UserValue).map(unnamed)
            }
        };
        found.ok_or(Refusal::OutOfRange)
    }

    pub(super) fn entries(
        self,
        scope: Scope<Self>,
        page: Range<usize>,
    ) -> Result<Vec<Entry<Self>>> {
        // Only a table is too large to be searched anew for each entry.
        if let Scope::Fields(value) = scope {
            let fields = value.as_table().into_iter().flat_map(|table| table.entries(self.0));
            let entry = |(key, value)| Entry { key: Key::Value(key), value };
            return Ok(fields.take(page.end).skip(page.start).map(entry).collect());
        }
        let entries = page.map(|index| self.get(scope, index));
        entries.take_while(|entry| !matches!(entry, Err(Refusal::OutOfRange))).collect()
    }

    #[inline(always)]
    fn register(
        self,
        frame: Frame<'gc>,
        visible: Visible,
        index: usize,
    ) -> Result<Option<Located<'gc>>> {
        let (proto, Some(pc)) = (code_of(frame)?, frame.pc()) else { return Ok(None) };
        let Some((name, register)) = self.0.probes.registers.get(proto, pc, visible, index) else {
            return Ok(None);
        };
        Ok(Some((name.map_or(Key::Index, Key::Name), Place::of_register(frame, register))))
    }

    /// An argument or a result of a native, unless that works for sealed code. A native relies on
    /// the checks that it has made of them.
    fn native_value(self, frame: Frame<'gc>, index: usize) -> Result<Option<Place<'gc>>> {
        if let Some(script) = frame.and_callers().find(|frame| frame.closure().is_some()) {
            code_of(script)?;
        }
        Ok(frame.native_value(index).map(Place::ReadOnly))
    }

    fn result(self, frame: Frame<'gc>, index: usize) -> Result<Option<Place<'gc>>> {
        if !frame.event().intersects(Events::RETURN | Events::NATIVE_RETURN) {
            return Ok(None);
        }
        let Some(pc) = frame.pc() else { return self.native_value(frame, index) };
        let proto = code_of(frame)?;
        Ok(match proto.function().code[pc] {
            Op::ReturnOne { src: Src::Reg(register) } if index == 0 => {
                Some(Place::of_register(frame, register))
            }
            Op::ReturnOne { src: Src::Const(constant) } if index == 0 => {
                Some(Place::ReadOnly(proto.constant(constant)))
            }
            Op::Return { first, count } => frame.list_item(first, count, index).map(Place::Slot),
            _ => None,
        })
    }
}

#[inline(always)]
fn slots(frame: Frame) -> Visible {
    Visible { operands: frame.is_in_call(), ..Visible::NAMED }
}
