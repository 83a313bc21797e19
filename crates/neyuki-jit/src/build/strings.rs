//! Joining strings, and reading their bytes.

use neyuki_compiler::bytecode::Reg;

use super::intrinsics::MAX_UNPACKED;
use super::*;

/// The most operands of a `..` that is compiled.
const MAX_JOINED: u16 = 32;

impl<'gc> Builder<'_, 'gc> {
    pub(super) fn concat(&mut self, first: Reg, count: u16) -> Option<Val<'gc>> {
        if self.failures() > 0 || count > MAX_JOINED {
            return None;
        }
        let scratch = *self.joined.get_or_insert_with(|| {
            let empty = ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, 0, 3);
            self.ir.func.create_sized_stack_slot(empty)
        });
        let size = &mut self.ir.func.sized_stack_slots[scratch].size;
        *size = (*size).max(8 * u32::from(count));
        let operands = self.ir.ins().stack_addr(I64, scratch, 0);
        for offset in 0..count {
            let operand = self.register(Reg(first.0 + offset));
            self.store_value(operand, operands, 8 * i32::from(offset));
        }
        let arguments = [operands, self.word(count.into()), self.dialect()];
        self.allow_safepoint();
        let text = self.attempt(routine!(concat), &arguments);
        Some(self.typed(text, Type::String))
    }

    pub(super) fn stringify(&mut self, src: Reg) -> Reached<Option<Val<'gc>>> {
        if self.failures() > 0 {
            return Ok(None);
        }
        let value = self.register(src);
        let arguments = [self.boxed(value), self.dialect()];
        Ok(Some(Val::Boxed(self.attempt(routine!(stringify), &arguments))))
    }

    /// Guards that `value` is a string. Gives the address of its bytes, and their number.
    pub(super) fn string_parts(&mut self, value: Val<'gc>) -> Reached<(ir::Value, ir::Value)> {
        self.expect(value, Type::String)?;
        if let (Some(Val::Boxed(bytes)), Some(Val::Boxed(length))) =
            (self.recall(value, Part::Bytes), self.recall(value, Part::Length))
        {
            return Ok((bytes, length));
        }
        let boxed = self.boxed(value);
        let (string, is_short) =
            (self.payload(boxed), self.test(IntCC::UnsignedLessThan, boxed, layout::LONG_STRING));
        // Every string has 16 bytes to read.
        let short =
            (self.offset(string, layout::BYTES.into()), self.load_u8(string, layout::SMALL_SIZE));
        let long = (self.load(string, layout::BYTES), self.load_u32(string, layout::SHAPE));
        let bytes =
            self.part(value, Part::Bytes, |this| this.ir.ins().select(is_short, short.0, long.0));
        Ok((
            bytes,
            self.part(value, Part::Length, |this| this.ir.ins().select(is_short, short.1, long.1)),
        ))
    }

    pub(super) fn character(&mut self, code: Val<'gc>) -> Reached<Val<'gc>> {
        let code = self.small(code)?.value;
        let is_byte = self.test(IntCC::UnsignedLessThanOrEqual, code, u8::MAX.into());
        self.check(is_byte, "a code was no byte");
        Ok(self.byte_string(code))
    }

    fn byte_string(&mut self, byte: ir::Value) -> Val<'gc> {
        let strings = self.in_vm(layout::BYTE_STRINGS);
        let entry = self.element(strings, byte);
        let made = self.load(entry, 0);
        let string = self.flip(made, layout::SHORT_STRING);
        let string = self
            .unless_rare(made, string, |this| this.call_routine(routine!(byte_string), &[byte]));
        self.typed(string, Type::String)
    }

    /// `string.byte` of a span, if its length is known and small.
    pub(super) fn bytes_between(
        &mut self,
        string: Val<'gc>,
        first: Val<'gc>,
        last: Val<'gc>,
    ) -> Reached<Option<Vec<Val<'gc>>>> {
        let (first, last) = (self.small(first)?, self.small(last)?);
        let [(start, from), (end, to)] =
            [first, last].map(|it| self.split(ir::Opcode::Iadd, it.value));
        let span = to.wrapping_sub(from);
        if start != end || !(0..MAX_UNPACKED.into()).contains(&span) || first.high < 0 {
            return Ok(None);
        }
        let byte = |distance| {
            let position = Integer::any(self.offset(first.value, distance));
            self.byte_at(string, Val::Int(position)).map(Val::Int)
        };
        (0..=span).map(byte).collect::<Reached<_>>().map(Some)
    }

    pub(super) fn byte_at(&mut self, string: Val<'gc>, position: Val<'gc>) -> Reached<Integer> {
        let ((bytes, length), position) =
            (self.string_parts(string)?, self.integer(position, false)?);
        let offset = if position.high < 0 {
            self.ir.ins().iadd(length, position.value)
        } else {
            self.offset(position.value, -1)
        };
        let is_within = self.ir.ins().icmp(IntCC::UnsignedLessThan, offset, length);
        self.check(is_within, "a position was outside its string");
        let place = self.ir.ins().iadd(bytes, offset);
        Ok(Integer { value: self.load_u8(place, 0), low: 0, high: u8::MAX.into() })
    }

    pub(super) fn substring(
        &mut self,
        string: Val<'gc>,
        first: Val<'gc>,
        last: Val<'gc>,
    ) -> Reached<Val<'gc>> {
        let (bytes, length) = self.string_parts(string)?;
        let (first, last) = (self.integer(first, false)?.value, self.integer(last, false)?.value);
        let is_likely_one = first == last;
        let ((meeting, result), longer) = (self.meeting(I64), self.block());
        let (is_one, offset) =
            (self.ir.ins().icmp(IntCC::Equal, first, last), self.offset(first, -1));
        self.divert(is_one, false, longer, &[]);
        let is_within = self.ir.ins().icmp(IntCC::UnsignedLessThan, offset, length);
        self.divert(is_within, false, longer, &[]);
        let place = self.ir.ins().iadd(bytes, offset);
        let byte = self.load_u8(place, 0);
        let one = self.byte_string(byte);
        let one = self.boxed(one);
        self.jump(meeting, &[one]);
        self.switch_to(longer);
        if is_likely_one {
            self.make_cold();
        } else {
            self.allow_safepoint();
        }
        let arguments = [self.boxed(string), first, last];
        let other = self.attempt(routine!(substring), &arguments);
        self.meet(meeting, &[other]);
        Ok(self.typed(result, Type::String))
    }
}
