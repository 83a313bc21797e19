//! Operators: which kinds of operands to expect, and the code for floats.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::F64;
use neyuki_compiler::bytecode::{BinaryOp, Op, Reg, Src, UnaryOp};
use neyuki_vm::Metamethod;
use neyuki_vm::tier::Kinds;

use super::*;

/// After this many failures an operator is left to the VM's routine, and after one more to the
/// interpreter. Before that, one failure widens its operands to any kind of number.
const ROUTINE_FAILURES: u8 = 2;

impl<'gc> Builder<'_, 'gc> {
    /// What the two operands of the current instruction are taken to be.
    pub(super) fn kinds(&self, operands: [Val<'gc>; 2]) -> [Kinds; 2] {
        let (seen, is_doubted) = (self.feedback().operands, self.failures() > 0);
        // Where one float has turned out to be an integer, the others would do so one by one.
        let is_mixed = self.frame.script.failures(0, Trust::Unmixed) > 0;
        [0, 1].map(|side| match self.type_of(operands[side]) {
            kind if kind.is_known() => Kinds {
                integer: kind.is_integer(),
                float: kind == Type::Float,
                other: !kind.is_number(),
            },
            _ => Kinds {
                integer: seen[side].integer || is_doubted || is_mixed && seen[side].float,
                float: seen[side].float || is_doubted,
                ..seen[side]
            },
        })
    }

    /// The operand as a float, given that it is a number of these `kinds`.
    pub(super) fn as_float(&mut self, value: Val<'gc>, kinds: Kinds) -> Reached<ir::Value> {
        match kinds {
            Kinds { integer: false, .. } => self.float(value),
            Kinds { float: false, .. } if !self.type_of(value).is_known() => {
                self.expect(value, Type::Small)?;
                self.number(value)
            }
            _ => self.number(value),
        }
    }

    /// Guards that neither operand is an integer too wide for a float to hold.
    pub(super) fn expect_narrow(&mut self, operands: [Val<'gc>; 2]) -> Reached {
        operands.into_iter().try_for_each(|it| {
            if self.type_of(it) == Type::Integer { self.expect(it, Type::Small) } else { Ok(()) }
        })
    }

    pub(super) fn binary(
        &mut self,
        op: Op,
        operator: BinaryOp,
        dst: Reg,
        sources: [Src; 2],
    ) -> Reached {
        let operands = sources.map(|src| self.operand(src));
        let (kinds, failures) = (self.kinds(operands), self.failures());
        let is_numeric = operands.iter().all(|it| self.type_of(*it).is_number());
        let has_objects = !is_numeric && !self.feedback().cases.is_empty();
        if has_objects || operands.iter().any(|it| self.type_of(*it) == Type::Table) {
            return self.overloaded(op, Metamethod::of_operator(operator), dst, operands, kinds);
        } else if failures > ROUTINE_FAILURES {
            return self.interpret(op);
        }
        let result = if failures < ROUTINE_FAILURES {
            self.on_numbers(operator, operands, kinds)?
        } else {
            None
        };
        let result = result.unwrap_or_else(|| {
            let [lhs, rhs] = operands.map(|operand| self.boxed(operand));
            let arguments = [lhs, rhs, self.word(operator as u64), self.dialect()];
            if !self.is_lua() {
                self.allow_safepoint();
            }
            Val::Boxed(self.attempt(routine!(binary), &arguments))
        });
        self.set(self.slot(dst), result);
        Ok(())
    }

    /// The result, if there is inline code for such operands.
    fn on_numbers(
        &mut self,
        operator: BinaryOp,
        operands: [Val<'gc>; 2],
        kinds: [Kinds; 2],
    ) -> Reached<Option<Val<'gc>>> {
        let is_wrong_type = operands.iter().any(|it| {
            (it.is_constant() || self.type_of(*it).is_known()) && !self.type_of(*it).is_number()
        });
        let may_be_float = kinds.iter().any(|kinds| kinds.float);
        let is_float = kinds.iter().any(|kinds| kinds.float && !kinds.integer && !kinds.other);
        if is_wrong_type || may_be_float && kinds.iter().any(|kinds| kinds.other) {
            return Ok(None);
        } else if !may_be_float && !matches!(operator, BinaryOp::Div | BinaryOp::Pow) {
            let (a, b) = (
                self.integer(operands[0], kinds[0].other)?,
                self.integer(operands[1], kinds[1].other)?,
            );
            return Ok(self.on_integers(operator, a, b).map(Val::integer));
        } else if operator.is_bitwise()
            || operator == BinaryOp::Pow && !self.is_lua() && !is_two(operands[1])
        {
            return Ok(None);
        }
        let gives_float =
            is_float || operator == BinaryOp::Div || operator == BinaryOp::Pow && self.is_lua();
        if gives_float {
            return Ok(Some(Val::Float(self.as_floats(operator, operands, kinds)?)));
        } else if !matches!(operator, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul) {
            return Ok(None);
        }
        self.on_mixed(operator, operands, kinds).map(Some)
    }

    /// `+`, `-` or `*` of operands that may both be integers, and may not. The result is known as a
    /// float too, so that a chain of such operators stays in the floating-point registers.
    fn on_mixed(
        &mut self,
        operator: BinaryOp,
        operands: [Val<'gc>; 2],
        kinds: [Kinds; 2],
    ) -> Reached<Val<'gc>> {
        self.expect_narrow(operands)?;
        let [lhs, rhs] = operands.map(|operand| self.boxed(operand));
        [lhs, rhs].into_iter().for_each(|operand| self.promise_present(operand));
        let both = self.ir.ins().band(lhs, rhs);
        let (are_integers, (meeting, result), on_integers) =
            (self.is_type(both, Type::Small), self.meeting(I64), self.block());
        let nearest = self.ir.func.dfg.append_block_param(meeting, F64);
        self.divert(are_integers, true, on_integers, &[]);

        // What the guards of one path show does not hold on the other.
        let before = self.state.clone();
        if let Ok(float) = self.as_floats(operator, operands, kinds) {
            let boxed = self.bits_from_float(float);
            self.jump(meeting, &[boxed, float]);
        }
        self.state = before.clone();
        self.switch_to(on_integers);
        let [a, b] =
            [lhs, rhs].map(|boxed| Integer::small(self.offset(boxed, layout::INTEGER_BIAS as i64)));
        let exact = self.exact(operator, a, b);
        let exact = self.small(Val::Int(exact))?;
        let exact = [self.boxed(Val::Int(exact)), self.ir.ins().fcvt_from_sint(F64, exact.value)];
        self.state = before;
        self.meet(meeting, &exact);
        let result = self.typed(result, Type::Present);
        self.note(result, Part::Float, Val::Boxed(nearest));
        Ok(result)
    }

    fn as_floats(
        &mut self,
        operator: BinaryOp,
        [lhs, rhs]: [Val<'gc>; 2],
        kinds: [Kinds; 2],
    ) -> Reached<ir::Value> {
        let (a, b) = (self.as_float(lhs, kinds[0])?, self.as_float(rhs, kinds[1])?);
        Ok(self.on_floats(operator, a, b, rhs))
    }

    fn on_floats(
        &mut self,
        operator: BinaryOp,
        a: ir::Value,
        b: ir::Value,
        rhs: Val<'gc>,
    ) -> ir::Value {
        let is_one = rhs.constant().and_then(Value::to_float) == Some(1.0);
        match operator {
            BinaryOp::Add => return self.ir.ins().fadd(a, b),
            BinaryOp::Sub => return self.ir.ins().fsub(a, b),
            BinaryOp::Mul => return self.ir.ins().fmul(a, b),
            BinaryOp::Div => return self.ir.ins().fdiv(a, b),
            BinaryOp::Pow if is_two(rhs) => return self.ir.ins().fmul(a, a),
            BinaryOp::Pow => return self.call_on_floats(routine!(float_power), [a, b]),
            // Lua's remainder is exact, which the formula is too for a divisor of 1.
            BinaryOp::Mod if self.is_lua() && !is_one => {
                return self.call_on_floats(routine!(float_remainder), [a, b]);
            }
            _ => {}
        }
        let zero = self.ir.ins().f64const(0.0);
        if !self.is_lua() {
            let is_zero = self.ir.ins().fcmp(FloatCC::Equal, b, zero);
            self.check_not(is_zero, "a divisor was zero");
        } else if operator == BinaryOp::Mod {
            // A zero remainder has the dividend's sign, which the formula would lose.
            let bits = self.bits_from_float(a);
            let is_positive = self.test(IntCC::UnsignedLessThan, bits, f64::INFINITY.to_bits());
            self.check(is_positive, "a dividend was negative or not finite");
        }
        let quotient = self.ir.ins().fdiv(a, b);
        let whole = self.ir.ins().floor(quotient);
        if operator == BinaryOp::FloorDiv {
            return whole;
        }
        let covered = self.ir.ins().fmul(whole, b);
        self.ir.ins().fsub(a, covered)
    }

    pub(super) fn call_on_floats<const N: usize>(
        &mut self,
        routine: u64,
        operands: [ir::Value; N],
    ) -> ir::Value {
        let arguments = operands.map(|float| self.bits_from_float(float));
        let bits = self.call_routine(routine, &arguments);
        self.float_from_bits(bits)
    }

    pub(super) fn unary(&mut self, op: Op, operator: UnaryOp, dst: Reg, src: Reg) -> Reached {
        let operand = self.register(src);
        let [kinds, _] = self.kinds([operand; 2]);
        let result = match (operator, kinds) {
            (UnaryOp::Neg, Kinds { other: true, .. }) => {
                return self.overloaded(op, Some(Metamethod::Neg), dst, [operand; 2], [kinds; 2]);
            }
            _ if self.failures() > 1 => return self.interpret(op),
            (UnaryOp::Neg, Kinds { integer: false, .. }) => {
                let float = self.float(operand)?;
                Val::Float(self.ir.ins().fneg(float))
            }
            (UnaryOp::Neg, Kinds { float: true, .. }) => {
                let negated = |this: &mut Self, integer| {
                    let zero = this.constant_integer(0);
                    this.exact(BinaryOp::Sub, zero, integer)
                };
                self.on_either(operand, |this, float| this.ir.ins().fneg(float), negated)?
            }
            (_, Kinds { float: true, .. }) => return self.interpret(op),
            (_, _) => {
                let (integer, from) = (
                    self.integer(operand, kinds.other)?,
                    self.constant_integer(-i64::from(operator == UnaryOp::BitNot)),
                );
                Val::Int(self.exact(BinaryOp::Sub, from, integer))
            }
        };
        self.set(self.slot(dst), result);
        Ok(())
    }

    /// Applies `on_float` or `on_integer`, whichever kind of number `value` is.
    pub(super) fn on_either(
        &mut self,
        value: Val<'gc>,
        on_float: impl FnOnce(&mut Self, ir::Value) -> ir::Value,
        on_integer: impl FnOnce(&mut Self, Integer) -> Integer,
    ) -> Reached<Val<'gc>> {
        match (value, self.type_of(value)) {
            (_, kind) if kind.is_integer() => {
                self.small(value).map(|integer| Val::Int(on_integer(self, integer)))
            }
            (Val::Boxed(boxed), kind) if !kind.is_known() => {
                let (is_small, (meeting, result)) =
                    (self.is_type(boxed, Type::Small), self.meeting(I64));
                self.fork(is_small, |this| {
                    let integer = Integer::small(this.offset(boxed, layout::INTEGER_BIAS as i64));
                    let integer = on_integer(this, integer);
                    let boxed = this.boxed(Val::Int(integer));
                    this.jump(meeting, &[boxed]);
                    Ok(Ended)
                });
                let (is_float, float) =
                    (self.is_type(boxed, Type::Float), self.float_from_bits(boxed));
                self.check(is_float, "a value was no number");
                let float = on_float(self, float);
                let bits = self.bits_from_float(float);
                self.meet(meeting, &[bits]);
                Ok(self.typed(result, Type::Present))
            }
            _ => self.float(value).map(|float| Val::Float(on_float(self, float))),
        }
    }

    /// The integer that the float `whole` equals.
    pub(super) fn whole_to_integer(&mut self, whole: ir::Value) -> Integer {
        // Adding this leaves a whole number of up to 51 bits in the low bits of the sum.
        const ALIGNMENT: f64 = (3_u64 << 51) as f64;
        let alignment = self.ir.ins().f64const(ALIGNMENT);
        let aligned = self.ir.ins().fadd(whole, alignment);
        let bits = self.bits_from_float(aligned);
        let integer = self.offset(bits, ALIGNMENT.to_bits().wrapping_neg() as i64);
        let biased = self.offset(integer, -(layout::INTEGER_BIAS as i64));
        let is_small = self.is_type(biased, Type::Small);
        self.check(is_small, "a float was too large to round quickly");
        Integer::small(integer)
    }
}

fn is_two(value: Val) -> bool {
    value.constant().and_then(Value::to_float) == Some(2.0)
}
