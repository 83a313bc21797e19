//! The standard functions that become inline code. Each covers the usual calls, and guards against
//! the rest.

use cranelift_codegen::ir::condcodes::FloatCC;
use neyuki_compiler::bytecode::Count;
use neyuki_vm::Metamethod;
use neyuki_vm::native::Intrinsic;

use super::calls::{Call, Guess};
use super::returns::Destination;
use super::*;

/// The most values that `unpack` or `byte` gives inline.
pub(super) const MAX_UNPACKED: u16 = 8;

impl<'gc> Builder<'_, 'gc> {
    /// Does the work of a call of `intrinsic`, or returns false.
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: Call<'gc>,
        count: usize,
    ) -> Reached<bool> {
        let (Delivery::To(destination), false) = (call.delivery, intrinsic == Intrinsic::None)
        else {
            return Ok(false);
        };
        let (function, arguments) =
            (self.get(call.base - 2), self.get_all(call.base..call.base + count));
        let iterator = function
            .constant()
            .and_then(Value::as_native)
            .map(|native| Val::Const(native.bound(0)));
        let results = match (intrinsic, &arguments[..], iterator) {
            (Intrinsic::ProtectedCall, [_, ..], _) => {
                return self.protected_call(call.base, destination, &arguments, Val::NIL);
            }
            (Intrinsic::HandledCall, [function, handler, rest @ ..], _) => {
                self.expect(*handler, Type::Closure)?;
                return self.protected_call(
                    call.base,
                    destination,
                    &[&[*function], rest].concat(),
                    *handler,
                );
            }
            (Intrinsic::Ipairs, [table, ..], Some(iterator)) => {
                self.expect(*table, Type::Table)?;
                vec![iterator, *table, Val::Const(0.into())]
            }
            (Intrinsic::Pairs, [table, ..], Some(iterator)) => {
                let address = self.address(*table, Type::Table)?;
                self.expect_lack(*table, address, Metamethod::Pairs);
                vec![iterator, *table, Val::NIL]
            }
            (Intrinsic::Assert, [condition, ..], _) => {
                let holds = self.is_truthy(*condition);
                let holds = self.condition(holds);
                self.check(holds, "an assertion failed");
                arguments
            }
            (Intrinsic::Select, [Val::Const(selector), rest @ ..], _) => {
                match selector.as_small_integer() {
                    Some(index @ 1..) => rest.iter().skip(index as usize - 1).copied().collect(),
                    _ if selector.as_string().is_some_and(|it| *it == *b"#") => {
                        vec![Val::Const((rest.len() as u32).into())]
                    }
                    _ => return Ok(false),
                }
            }
            (Intrinsic::Insert, &[table, value], _) => {
                self.append(table, value).map(|()| Vec::new())?
            }
            (Intrinsic::Type, &[value, ..], _) => vec![self.type_name(value)],
            (Intrinsic::SetMetatable, &[table, metatable], _) => {
                self.set_metatable(table, metatable).map(|()| vec![table])?
            }
            (Intrinsic::Floor | Intrinsic::Ceil, &[number, ..], _) => {
                vec![Val::Int(self.round(number, intrinsic == Intrinsic::Ceil)?)]
            }
            (Intrinsic::Remove, &[table], _) => vec![self.remove_last(table)?],
            (Intrinsic::Remove, &[table, position], _) => vec![self.remove_at(table, position)?],
            (Intrinsic::Unpack, &[table], _) => match destination.wanted {
                Count::Fixed(wanted @ ..=MAX_UNPACKED) => self.unpack(table, wanted)?,
                _ => return Ok(false),
            },
            (Intrinsic::RawGet, &[table, key], _) => vec![self.raw_index(table, key)?],
            (Intrinsic::GetMetatable, &[table], _) => vec![self.metatable_of(table)?],
            (Intrinsic::Len, &[string], _) => {
                vec![Val::Int(Integer::unsigned(self.string_parts(string)?.1))]
            }
            (Intrinsic::Char, &[code], _) => vec![self.character(code)?],
            (Intrinsic::ToNumber, &[number], _) if self.type_of(number).is_number() => vec![number],
            (Intrinsic::ToString, &[value], _) => {
                let Some(native) = function.constant().and_then(Value::as_native) else {
                    return Ok(false);
                };
                let arguments = [self.boxed(value), self.word(native.dialect().is_lua().into())];
                let text = self.attempt(routine!(to_string), &arguments);
                vec![self.typed(text, Type::String)]
            }
            (Intrinsic::Abs, &[number, ..], _) => {
                let magnitude = |this: &mut Self, it: Integer| Integer {
                    value: this.ir.ins().iabs(it.value),
                    low: 0,
                    high: it.high.max(-it.low),
                };
                vec![self.on_either(number, |this, float| this.ir.ins().fabs(float), magnitude)?]
            }
            (Intrinsic::Sqrt, &[number, ..], _) => {
                let float = self.not_negative(number)?;
                vec![Val::Float(self.ir.ins().sqrt(float))]
            }
            (_, &[number], _) if let Some(routine) = float_routine(intrinsic) => {
                vec![self.apply_to_float(routine, number, intrinsic == Intrinsic::Log)?]
            }
            (Intrinsic::Min | Intrinsic::Max, [first, others @ ..], _) if !others.is_empty() => {
                let pick = |best, other: &Val<'gc>| {
                    self.extreme(intrinsic == Intrinsic::Max, best, *other)
                };
                vec![others.iter().try_fold(*first, pick)?]
            }
            (Intrinsic::Byte, &[string, first, last], _) => {
                match self.bytes_between(string, first, last)? {
                    Some(bytes) => bytes,
                    None => return Ok(false),
                }
            }
            (Intrinsic::Byte, &[string], _) => {
                vec![Val::Int(self.byte_at(string, Val::Const(1.into()))?)]
            }
            (Intrinsic::Byte, &[string, position], _) => {
                vec![Val::Int(self.byte_at(string, position)?)]
            }
            (Intrinsic::Sub, &[string, first, last], _) => {
                vec![self.substring(string, first, last)?]
            }
            (Intrinsic::Sub, &[string, first], _) => {
                vec![self.substring(string, first, Val::Const((-1).into()))?]
            }
            _ => return Ok(false),
        };
        self.deliver(destination, &results);
        Ok(true)
    }

    /// `pcall`'s frame is at `base`, and `call` is the function and its arguments.
    fn protected_call(
        &mut self,
        base: usize,
        destination: Destination<'gc>,
        call: &[Val<'gc>],
        handler: Val<'gc>,
    ) -> Reached<bool> {
        if destination.is_protected {
            return Ok(false);
        }
        let callee = base + layout::FIXED_HEADER;
        self.set_header(callee, base, handler, call[0], layout::protected_link());
        call[1..].iter().zip(callee..).for_each(|(argument, slot)| self.set(slot, *argument));
        let delivery = Delivery::To(Destination { is_protected: true, ..destination });
        let guess = match self.known_function(call[0]) {
            Guess::Intrinsic(_) => Guess::Anything,
            guess => guess,
        };
        self.call(Call { base: callee, count: Some(call.len() - 1), delivery }, guess)
            .map(|()| true)
    }

    pub(super) fn round(&mut self, number: Val<'gc>, is_upward: bool) -> Reached<Integer> {
        if self.type_of(number).is_integer() {
            return self.small(number);
        }
        let float = self.number(number)?;
        let whole = if is_upward { self.ir.ins().ceil(float) } else { self.ir.ins().floor(float) };
        Ok(self.whole_to_integer(whole))
    }

    fn not_negative(&mut self, number: Val<'gc>) -> Reached<ir::Value> {
        let (float, zero) = (self.number(number)?, self.ir.ins().f64const(0.0));
        let is_real = self.ir.ins().fcmp(FloatCC::GreaterThanOrEqual, float, zero);
        self.check(is_real, "a root or logarithm was not real");
        Ok(float)
    }

    fn apply_to_float(
        &mut self,
        routine: u64,
        number: Val<'gc>,
        is_log: bool,
    ) -> Reached<Val<'gc>> {
        let float = if is_log { self.not_negative(number)? } else { self.number(number)? };
        let apply = |this: &mut Self| this.call_on_floats(routine, [float]);
        Ok(Val::Float(self.part(number, Part::Image(routine), apply)))
    }

    fn type_name(&mut self, value: Val<'gc>) -> Val<'gc> {
        use neyuki_vm::Type as Named;
        let known = match self.type_of(value) {
            Type::Nil => Named::Nil,
            Type::Bool => Named::Boolean,
            Type::Small | Type::Integer | Type::Float => Named::Number,
            Type::String => Named::String,
            Type::Table => Named::Table,
            Type::Closure | Type::Native => Named::Function,
            Type::Any | Type::Present | Type::Cell => {
                let (boxed, (meeting, name)) = (self.boxed(value), self.meeting(I64));
                for (kind, named) in [
                    (Type::Table, Named::Table),
                    (Type::Float, Named::Number),
                    (Type::Small, Named::Number),
                    (Type::String, Named::String),
                ] {
                    let (is_kind, name) = (
                        self.is_type(boxed, kind),
                        self.boxed(Val::Const(self.cx.type_string(named).into())),
                    );
                    self.divert(is_kind, true, meeting, &[name]);
                }
                let other = self.call_routine(routine!(type_name), &[boxed]);
                self.meet(meeting, &[other]);
                return self.typed(name, Type::String);
            }
        };
        Val::Const(self.cx.type_string(known).into())
    }

    fn extreme(&mut self, is_max: bool, first: Val<'gc>, second: Val<'gc>) -> Reached<Val<'gc>> {
        let kinds = [first, second].map(|it| self.type_of(it));
        if kinds.iter().all(|kind| kind.is_integer()) {
            let (a, b) = (self.integer(first, false)?, self.integer(second, false)?);
            return Ok(Val::Int(match is_max {
                true => Integer {
                    value: self.ir.ins().smax(a.value, b.value),
                    low: a.low.max(b.low),
                    high: a.high.max(b.high),
                },
                false => Integer {
                    value: self.ir.ins().smin(a.value, b.value),
                    low: a.low.min(b.low),
                    high: a.high.min(b.high),
                },
            }));
        }
        self.expect_narrow([first, second])?;
        let (a, b) = (self.number(first)?, self.number(second)?);
        let are_ordered = self.ir.ins().fcmp(FloatCC::Ordered, a, b);
        self.check(are_ordered, "a number was NaN");
        let is_second =
            self.ir.ins().fcmp(if is_max { FloatCC::GreaterThan } else { FloatCC::LessThan }, b, a);
        if kinds == [Type::Float; 2] {
            return Ok(Val::Float(self.ir.ins().select(is_second, b, a)));
        }
        let [first, second] = [first, second].map(|value| self.boxed(value));
        let chosen = self.ir.ins().select(is_second, second, first);
        Ok(self.typed(chosen, Type::Present))
    }
}

fn float_routine(intrinsic: Intrinsic) -> Option<u64> {
    match intrinsic {
        Intrinsic::Sin => Some(routine!(sin)),
        Intrinsic::Cos => Some(routine!(cos)),
        Intrinsic::Exp => Some(routine!(exp)),
        Intrinsic::Log => Some(routine!(ln)),
        _ => None,
    }
}
