//! The ways between a value's forms, and the guards on its type that they need.

use cranelift_codegen::ir::types::F64;

use super::guards::OTHER_TYPE;
use super::value::SMALL_LIMIT;
use super::*;

impl<'gc> Builder<'_, 'gc> {
    pub(super) fn type_of(&self, value: Val<'gc>) -> Type {
        match self.state.resolve(value) {
            Val::Const(constant) => Type::of(constant),
            Val::Word(_) => Type::Any,
            Val::Boxed(boxed) => {
                let guarded = self.state.types.iter().rev().find(|(known, _)| *known == boxed);
                guarded
                    .map(|(_, kind)| kind)
                    .or(self.types.get(&boxed))
                    .copied()
                    .unwrap_or(Type::Any)
            }
            Val::Int(integer) if integer.is_small() => Type::Small,
            Val::Int(_) => Type::Integer,
            Val::Float(_) => Type::Float,
            Val::Bool(_) => Type::Bool,
            Val::Virtual(id) => self.state.object(id).kind.value_type(),
        }
    }

    /// A boxed value whose type is known wherever it is available.
    pub(super) fn typed(&mut self, boxed: ir::Value, kind: Type) -> Val<'gc> {
        self.types.insert(boxed, kind);
        Val::Boxed(boxed)
    }

    /// The value of the object at `address`.
    pub(super) fn object_at(&mut self, address: ir::Value, kind: Type) -> Val<'gc> {
        let boxed = self.flip(address, kind.tag().expect("an object has a tag"));
        self.typed(boxed, kind)
    }

    /// Records that `value` is of type `kind` from here on.
    pub(super) fn learn(&mut self, value: Val<'gc>, kind: Type) {
        if let Val::Boxed(boxed) = self.state.resolve(value)
            && !self.type_of(value).is_within(kind)
        {
            self.state.types.push((boxed, kind));
        }
    }

    /// The value in the VM's encoding. A virtual object is allocated.
    pub(super) fn boxed(&mut self, value: Val<'gc>) -> ir::Value {
        match self.state.resolve(value) {
            Val::Const(constant) => {
                let bits = self.draft.embed(constant);
                self.word(bits)
            }
            Val::Word(bits) => self.word(bits),
            Val::Boxed(boxed) => boxed,
            Val::Int(integer) => self.box_integer(integer),
            Val::Float(float) => self.bits_from_float(float),
            Val::Bool(flag) => {
                let bit = self.ir.ins().uextend(I64, flag);
                self.offset(bit, Value::FALSE.to_bits() as i64)
            }
            Val::Virtual(id) => {
                let allocated = self.allocate(id);
                self.boxed(allocated)
            }
        }
    }

    fn box_integer(&mut self, integer: Integer) -> ir::Value {
        let widen = |this: &mut Self| this.call_routine(routine!(box_integer), &[integer.value]);
        if !integer.is_small() && self.is_exiting {
            return widen(self);
        }
        let biased = self.offset(integer.value, -SMALL_LIMIT);
        if integer.is_small() {
            return biased;
        }
        let fits = self.is_type(biased, Type::Small);
        self.unless_rare(fits, biased, widen)
    }

    /// Whether `boxed` is of type `kind`. For a cell, the header must be looked at as well.
    pub(super) fn is_type(&mut self, boxed: ir::Value, kind: Type) -> ir::Value {
        let tag_of = |tag: u64| tag >> layout::TAG_SHIFT;
        let (value, condition, against) = match kind {
            Type::Any => return self.ir.ins().iconst(ir::types::I8, 1),
            Type::Present => (boxed, IntCC::NotEqual, layout::NIL),
            Type::Nil => (boxed, IntCC::Equal, layout::NIL),
            Type::Bool => (
                self.offset(boxed, Value::FALSE.to_bits().wrapping_neg() as i64),
                IntCC::UnsignedLessThan,
                2,
            ),
            Type::Small | Type::Integer => {
                (boxed, IntCC::UnsignedGreaterThanOrEqual, layout::FIRST_INTEGER)
            }
            Type::Float => (boxed, IntCC::UnsignedLessThan, layout::NIL),
            Type::String => (
                self.shift_right(boxed, layout::TAG_SHIFT + 1),
                IntCC::Equal,
                tag_of(layout::SHORT_STRING) / 2,
            ),
            _ => (
                self.shift_right(boxed, layout::TAG_SHIFT),
                IntCC::Equal,
                kind.tag().map_or(0, tag_of),
            ),
        };
        self.test(condition, value, against)
    }

    /// Guards that `value` is of type `kind`.
    pub(super) fn expect(&mut self, value: Val<'gc>, kind: Type) -> Reached {
        match (self.state.resolve(value), self.type_of(value)) {
            (_, known) if known.is_within(kind) => return Ok(()),
            (Val::Const(constant), _) if kind == Type::Cell && Draft::is_variable(constant) => {
                return Ok(());
            }
            (_, Type::Integer) if kind == Type::Small => {}
            (Val::Boxed(_), known) if !known.is_known() => {}
            _ => return Err(self.exit(OTHER_TYPE)),
        }
        let boxed = match value {
            Val::Int(integer) => self.offset(integer.value, -SMALL_LIMIT),
            _ => self.boxed(value),
        };
        let address = kind.tag().map(|tag| self.flip(boxed, tag));
        let holds = match address {
            Some(address) => self.test(IntCC::UnsignedLessThanOrEqual, address, layout::PAYLOAD),
            None => self.is_type(boxed, kind),
        };
        self.check_type(holds, boxed, kind);
        address.inspect(|address| self.note(value, Part::Address, Val::Boxed(*address)));
        if let (Type::Cell, Some(address)) = (kind, address) {
            self.expect_kind(address, layout::CELL_KIND);
        }
        self.learn(value, if kind == Type::Integer { Type::Small } else { kind });
        Ok(())
    }

    /// Guards that the header of the object at `address` has this `kind`.
    pub(super) fn expect_kind(&mut self, address: ir::Value, kind: u64) {
        let state = self.load_u8(address, layout::STATE);
        let actual = self.shift_right(state, 4);
        let is_kind = self.test(IntCC::Equal, actual, kind);
        self.check(is_kind, OTHER_TYPE);
    }

    /// Guards that `value` is an object of type `kind`, and gives its address.
    pub(super) fn address(&mut self, value: Val<'gc>, kind: Type) -> Reached<ir::Value> {
        self.expect(value, kind)?;
        let (boxed, tag) = (self.boxed(value), kind.tag().expect("an object has a tag"));
        Ok(match value.is_constant() {
            true => self.flip(boxed, tag),
            false => self.part(value, Part::Address, |this| this.flip(boxed, tag)),
        })
    }

    /// The address in an object's value.
    pub(super) fn payload(&mut self, boxed: ir::Value) -> ir::Value {
        self.mask(boxed, layout::PAYLOAD)
    }

    /// Compares two integers. Small ones order as their values do, so they need not be unboxed.
    pub(super) fn compare_integers(
        &mut self,
        condition: IntCC,
        a: Integer,
        b: Integer,
    ) -> ir::Value {
        let is_boxed = |integer: Integer| {
            let (operand, added) = self.split(ir::Opcode::Iadd, integer.value);
            integer.is_small() && (operand.is_none() || added == SMALL_LIMIT)
        };
        if !is_boxed(a) || !is_boxed(b) {
            return self.ir.ins().icmp(condition, a.value, b.value);
        }
        let [a, b] = [a, b].map(|integer| self.offset(integer.value, -SMALL_LIMIT));
        self.ir.ins().icmp(condition.unsigned(), a, b)
    }

    pub(super) fn constant_integer(&mut self, integer: i64) -> Integer {
        Integer { value: self.word(integer as u64), low: integer, high: integer }
    }

    /// Guards that `value` is a small integer. The bounds are small even if the guard must fail.
    pub(super) fn small(&mut self, value: Val<'gc>) -> Reached<Integer> {
        self.expect(value, Type::Small)?;
        Ok(match value {
            Val::Int(Integer { value, low, high }) => {
                let [low, high] = [low, high].map(|it| it.clamp(-SMALL_LIMIT, SMALL_LIMIT - 1));
                Integer { value, low, high }
            }
            Val::Const(constant) => {
                self.constant_integer(constant.as_small_integer().unwrap_or_default())
            }
            _ => {
                let boxed = self.boxed(value);
                Integer::small(
                    self.part(value, Part::Integer, |this| this.offset(boxed, SMALL_LIMIT)),
                )
            }
        })
    }

    /// Guards that `value` is an integer: of 64 bits if it is known to be or `may_be_wide`.
    pub(super) fn integer(&mut self, value: Val<'gc>, may_be_wide: bool) -> Reached<Integer> {
        match (value, self.type_of(value)) {
            (Val::Int(integer), _) => Ok(integer),
            (Val::Const(constant), Type::Integer) => {
                Ok(self.constant_integer(constant.as_integer().unwrap_or_default()))
            }
            (Val::Boxed(boxed), known)
                if known == Type::Integer || may_be_wide && !known.is_known() =>
            {
                let (is_small, small) =
                    (self.is_type(boxed, Type::Small), self.offset(boxed, SMALL_LIMIT));
                Ok(Integer::any(self.unless_rare(is_small, small, |this| {
                    let wide = this.call_routine(routine!(unbox_integer), &[boxed]);
                    if known != Type::Integer {
                        let is_integer = this.test(IntCC::NotEqual, wide, i64::MIN as u64);
                        this.check(is_integer, "a value was no 64-bit integer");
                    }
                    wide
                })))
            }
            _ => self.small(value),
        }
    }

    /// Guards that `value` is a float.
    pub(super) fn float(&mut self, value: Val<'gc>) -> Reached<ir::Value> {
        self.expect(value, Type::Float)?;
        Ok(match value {
            Val::Float(float) => float,
            Val::Const(constant) => self.ir.ins().f64const(f64::from_bits(constant.to_bits())),
            _ => {
                let boxed = self.boxed(value);
                self.part(value, Part::Float, |this| this.unbox_float(boxed))
            }
        })
    }

    /// Guards that `value` is a float or an integer, and gives the nearest float.
    pub(super) fn number(&mut self, value: Val<'gc>) -> Reached<ir::Value> {
        match (value, self.type_of(value)) {
            (Val::Const(constant), known) if known.is_integer() => {
                Ok(self.ir.ins().f64const(constant.to_float().unwrap_or_default()))
            }
            (_, known) if known.is_integer() => {
                let integer = self.integer(value, false)?;
                Ok(self.part(value, Part::Float, |this| {
                    this.ir.ins().fcvt_from_sint(F64, integer.value)
                }))
            }
            (Val::Boxed(boxed), known) if !known.is_known() => {
                Ok(self.part(value, Part::Float, |this| this.either_number(boxed)))
            }
            _ => self.float(value),
        }
    }

    fn either_number(&mut self, boxed: ir::Value) -> ir::Value {
        self.promise_present(boxed);
        let (meeting, number) = self.meeting(F64);
        self.guarding(|this| {
            let (is_float, float) = (this.is_type(boxed, Type::Float), this.float_from_bits(boxed));
            this.divert(is_float, true, meeting, &[float]);
            let is_small = this.is_type(boxed, Type::Small);
            this.check(is_small, "a value was no number");
            let integer = this.offset(boxed, SMALL_LIMIT);
            let converted = this.ir.ins().fcvt_from_sint(F64, integer);
            this.meet(meeting, &[converted]);
        });
        number
    }

    /// Whether `value` is neither nil nor false, as a constant if that is known.
    pub(super) fn is_truthy(&mut self, value: Val<'gc>) -> Val<'gc> {
        match (value, self.type_of(value)) {
            (Val::Const(constant), _) => Val::Const(constant.is_truthy().into()),
            (Val::Bool(_), _) => value,
            (_, Type::Nil) => Val::Const(Value::FALSE),
            (_, Type::Any | Type::Present | Type::Bool) => {
                let boxed = self.boxed(value);
                let above_nil = self.offset(boxed, layout::NIL.wrapping_neg() as i64);
                Val::Bool(self.test(IntCC::UnsignedGreaterThan, above_nil, 1))
            }
            _ => Val::Const(Value::TRUE),
        }
    }

    /// Whether `value` is of type `kind`, as a constant if that is known.
    pub(super) fn has_type(&mut self, value: Val<'gc>, kind: Type) -> Val<'gc> {
        match self.type_of(value) {
            known if known.is_within(kind) => Val::Const(Value::TRUE),
            known if known.is_known() || !kind.is_within(known) => Val::Const(Value::FALSE),
            _ => {
                let boxed = self.boxed(value);
                Val::Bool(self.is_type(boxed, kind))
            }
        }
    }

    /// Whether a boolean, from one of the tests above, is `expected`.
    pub(super) fn is(&mut self, flag: Val<'gc>, expected: bool) -> Val<'gc> {
        match flag {
            Val::Bool(flag) if !expected => Val::Bool(self.negate(flag)),
            Val::Const(constant) => Val::Const((constant.is_truthy() == expected).into()),
            _ => flag,
        }
    }

    /// A boolean, from one of the tests above, as a condition.
    pub(super) fn condition(&mut self, flag: Val<'gc>) -> ir::Value {
        match flag {
            Val::Bool(flag) => flag,
            _ => self.ir.ins().iconst(ir::types::I8, i64::from(flag == Val::Const(Value::TRUE))),
        }
    }
}
