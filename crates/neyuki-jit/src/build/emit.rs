//! Shorthand for Cranelift's instructions, which folds constants as it goes.

use cranelift_codegen::ir::condcodes::CondCode;
use cranelift_codegen::ir::types::{F64, I32};
use cranelift_codegen::ir::{AbiParam, BlockArg, InstructionData, MemFlagsData, Opcode, Signature};
use cranelift_codegen::isa::CallConv;

use super::*;
use crate::detour::Detour;

/// The address of one of the VM's routines.
macro_rules! routine {
    ($name:ident) => {
        routines::address::$name()
    };
}
pub(super) use routine;

const RECENT_INSTRUCTIONS: usize = 120;
const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// A function from `parameters` words to one word.
pub fn signature(convention: CallConv, parameters: usize) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); parameters],
        returns: vec![AbiParam::new(I64)],
        call_conv: convention,
    }
}

impl Builder<'_, '_> {
    pub(super) fn block(&mut self) -> Block {
        self.ir.func.dfg.make_block()
    }

    pub(super) fn cold_block(&mut self) -> Block {
        let block = self.block();
        self.ir.func.layout.set_cold(block);
        block
    }

    pub(super) fn make_cold(&mut self) {
        let block = self.current_block();
        self.ir.func.layout.set_cold(block);
    }

    /// A block where paths meet, and the value that each brings.
    pub(super) fn meeting(&mut self, kind: ir::Type) -> (Block, ir::Value) {
        let block = self.block();
        (block, self.ir.func.dfg.append_block_param(block, kind))
    }

    pub(super) fn current_block(&self) -> Block {
        self.ir.current_block().expect("the cursor is always in a block")
    }

    pub(super) fn switch_to(&mut self, block: Block) {
        if !self.ir.func.layout.is_block_inserted(block) {
            self.ir.func.layout.append_block(block);
            self.facts.enter(block, &mut self.state.facts);
        }
        self.ir.goto_bottom(block);
    }

    pub(super) fn jump(&mut self, block: Block, values: &[ir::Value]) {
        let arguments: Vec<_> = values.iter().copied().map(BlockArg::Value).collect();
        self.facts.note_edge(block);
        self.ir.ins().jump(block, &arguments);
    }

    /// Cranelift lays `no` out first, unless that is cold or `yes` leads there.
    pub(super) fn branch(&mut self, condition: ir::Value, yes: Block, no: Block) {
        [yes, no].into_iter().for_each(|block| self.facts.note_edge(block));
        self.ir.ins().brif(condition, yes, &[], no, &[]);
    }

    /// Goes to `block` with `values` if `condition` is `when`, and otherwise on.
    pub(super) fn divert(
        &mut self,
        condition: ir::Value,
        when: bool,
        block: Block,
        values: &[ir::Value],
    ) {
        let (next, arguments) =
            (self.block(), values.iter().copied().map(BlockArg::Value).collect::<Vec<_>>());
        if self.ir.func.layout.is_cold(self.current_block()) {
            self.ir.func.layout.set_cold(next);
        }
        self.facts.note_edge(block);
        if !when && self.ir.func.layout.is_cold(block) {
            self.ir.ins().brif(condition, next, &[], block, &arguments);
        } else {
            let condition = if when { condition } else { self.negate(condition) };
            self.ir.ins().brif(condition, block, &arguments, next, &[]);
        }
        self.switch_to(next);
    }

    /// `usual` if `is_usual` holds, and otherwise what `rare` computes, out of the way.
    pub(super) fn unless_rare(
        &mut self,
        is_usual: ir::Value,
        usual: ir::Value,
        rare: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        let ((meeting, result), aside) =
            (self.meeting(self.ir.func.dfg.value_type(usual)), self.cold_block());
        self.facts.note_edge(meeting);
        self.ir.ins().brif(is_usual, meeting, &[BlockArg::Value(usual)], aside, &[]);
        self.switch_to(aside);
        let value = rare(self);
        self.meet(meeting, &[value]);
        result
    }

    /// Brings the last path to `meeting`, and goes on there.
    pub(super) fn meet(&mut self, meeting: Block, values: &[ir::Value]) {
        self.jump(meeting, values);
        self.switch_to(meeting);
    }

    pub(super) fn word(&mut self, bits: u64) -> ir::Value {
        self.ir.ins().iconst(I64, bits as i64)
    }

    pub(super) fn definition(&self, value: ir::Value) -> Option<InstructionData> {
        self.ir.func.dfg.value_def(value).inst().map(|inst| self.ir.func.dfg.insts[inst])
    }

    pub(super) fn constant_of(&self, value: ir::Value) -> Option<i64> {
        match self.definition(value)? {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
            _ => None,
        }
    }

    /// The operand, if any, and the constant that `operation` makes `value` of.
    pub(super) fn split(&self, operation: Opcode, value: ir::Value) -> (Option<ir::Value>, i64) {
        match (self.constant_of(value), self.definition(value)) {
            (Some(constant), _) => (None, constant),
            (_, Some(InstructionData::Binary { opcode, args })) if opcode == operation => {
                self.constant_of(args[1]).map_or((Some(value), 0), |it| (Some(args[0]), it))
            }
            _ => (Some(value), 0),
        }
    }

    /// `value` combined with `constant` by an associative `operation` that 0 leaves alone.
    fn combine(
        &mut self,
        (operation, fold): (Opcode, fn(i64, i64) -> i64),
        value: ir::Value,
        constant: i64,
    ) -> ir::Value {
        match self.split(operation, value) {
            _ if constant == 0 => value,
            (Some(operand), earlier) if fold(earlier, constant) == 0 => operand,
            (operand, earlier) => {
                let total = self.word(fold(earlier, constant) as u64);
                operand.map_or(total, |operand| {
                    let (inst, dfg) = self.ir.ins().Binary(operation, I64, operand, total);
                    dfg.first_result(inst)
                })
            }
        }
    }

    pub(super) fn offset(&mut self, value: ir::Value, by: i64) -> ir::Value {
        self.combine((Opcode::Iadd, i64::wrapping_add), value, by)
    }

    /// Flips `bits`. Unlike an offset, a tag that is taken off so never ends up in a load's address,
    /// where it would take a register.
    pub(super) fn flip(&mut self, value: ir::Value, bits: u64) -> ir::Value {
        self.combine((Opcode::Bxor, std::ops::BitXor::bitxor), value, bits as i64)
    }

    pub(super) fn add(&mut self, a: ir::Value, b: ir::Value) -> ir::Value {
        match (self.constant_of(a), self.constant_of(b)) {
            (_, Some(by)) => self.offset(a, by),
            (Some(by), _) => self.offset(b, by),
            _ => self.ir.ins().iadd(a, b),
        }
    }

    /// `dividend / divisor`, both of which are below 2^63 and the second positive.
    pub(super) fn quotient(&mut self, dividend: ir::Value, divisor: ir::Value) -> ir::Value {
        match self.constant_of(divisor).map(|it| it as u64) {
            Some(power) if power.is_power_of_two() => {
                self.shift_right(dividend, power.ilog2().into())
            }
            Some(divisor @ 1..) => {
                // A reciprocal of 64 bits, rounded up, is exact for a dividend of 63.
                let shift = divisor.ilog2();
                let reciprocal =
                    self.word((1_u128 << (64 + shift)).div_ceil(divisor.into()) as u64);
                let scaled = self.ir.ins().umulhi(dividend, reciprocal);
                self.shift_right(scaled, shift.into())
            }
            _ => self.ir.ins().udiv(dividend, divisor),
        }
    }

    pub(super) fn mask(&mut self, value: ir::Value, bits: u64) -> ir::Value {
        let bits = self.word(bits);
        self.ir.ins().band(value, bits)
    }

    pub(super) fn shift_left(&mut self, value: ir::Value, by: u64) -> ir::Value {
        let by = self.word(by);
        self.ir.ins().ishl(value, by)
    }

    pub(super) fn shift_right(&mut self, value: ir::Value, by: u64) -> ir::Value {
        let by = self.word(by);
        self.ir.ins().ushr(value, by)
    }

    /// All ones if `value` is negative, and otherwise zero.
    pub(super) fn sign_mask(&mut self, value: ir::Value) -> ir::Value {
        let by = self.word(63);
        self.ir.ins().sshr(value, by)
    }

    pub(super) fn test(&mut self, condition: IntCC, value: ir::Value, against: u64) -> ir::Value {
        let against = self.word(against);
        self.ir.ins().icmp(condition, value, against)
    }

    /// Whether any of `bits` is set in `value`.
    pub(super) fn has_any(&mut self, value: ir::Value, bits: u64) -> ir::Value {
        let masked = self.mask(value, bits);
        self.test(IntCC::NotEqual, masked, 0)
    }

    pub(super) fn negate(&mut self, condition: ir::Value) -> ir::Value {
        match self.definition(condition) {
            Some(InstructionData::IntCompare { cond, args, .. }) => {
                self.ir.ins().icmp(cond.complement(), args[0], args[1])
            }
            Some(InstructionData::FloatCompare { cond, args, .. }) => {
                self.ir.ins().fcmp(cond.complement(), args[0], args[1])
            }
            _ => {
                let kind = self.ir.func.dfg.value_type(condition);
                let zero = self.ir.ins().iconst(kind, 0);
                self.ir.ins().icmp(IntCC::Equal, condition, zero)
            }
        }
    }

    pub(super) fn float_from_bits(&mut self, bits: ir::Value) -> ir::Value {
        self.reinterpret(bits, F64)
    }

    /// As [`float_from_bits`](Self::float_from_bits), but bits that have just been loaded are loaded
    /// again beside that, which is quicker than to move them between the kinds of registers.
    pub(super) fn unbox_float(&mut self, bits: ir::Value) -> ir::Value {
        let recent = self.ir.func.dfg.num_insts().saturating_sub(RECENT_INSTRUCTIONS);
        let load =
            self.ir.func.dfg.value_def(bits).inst().filter(|it| it.as_u32() as usize > recent);
        match load.zip(self.definition(bits)) {
            Some((load, InstructionData::Load { opcode: Opcode::Load, arg, offset, .. })) => {
                FuncCursor::new(self.ir.func).after_inst(load).ins().load(F64, TRUSTED, arg, offset)
            }
            _ => self.float_from_bits(bits),
        }
    }

    pub(super) fn bits_from_float(&mut self, float: ir::Value) -> ir::Value {
        self.reinterpret(float, I64)
    }

    fn reinterpret(&mut self, value: ir::Value, kind: ir::Type) -> ir::Value {
        match self.definition(value) {
            Some(InstructionData::LoadNoOffset { opcode: Opcode::Bitcast, arg, .. }) => arg,
            _ => self.ir.ins().bitcast(kind, MemFlagsData::new(), value),
        }
    }

    /// The address of what lies at `offset` in the VM. As a constant, it keeps no register.
    pub(super) fn in_vm(&mut self, offset: i32) -> ir::Value {
        self.word(layout::vm(self.cx) + offset as u64)
    }

    pub(super) fn load_from_vm(&mut self, offset: i32) -> ir::Value {
        let address = self.in_vm(offset);
        self.load(address, 0)
    }

    pub(super) fn store_in_vm(&mut self, value: ir::Value, offset: i32) {
        let address = self.in_vm(offset);
        self.store(value, address, 0);
    }

    pub(super) fn load(&mut self, address: ir::Value, offset: i32) -> ir::Value {
        self.ir.ins().load(I64, TRUSTED, address, offset)
    }

    pub(super) fn load_float(&mut self, address: ir::Value, offset: i32) -> ir::Value {
        self.ir.ins().load(F64, TRUSTED, address, offset)
    }

    pub(super) fn load_u8(&mut self, address: ir::Value, offset: i32) -> ir::Value {
        self.ir.ins().uload8(I64, TRUSTED, address, offset)
    }

    pub(super) fn load_u32(&mut self, address: ir::Value, offset: i32) -> ir::Value {
        self.ir.ins().uload32(TRUSTED, address, offset)
    }

    pub(super) fn store(&mut self, value: ir::Value, address: ir::Value, offset: i32) {
        self.ir.ins().store(TRUSTED, value, address, offset);
    }

    pub(super) fn store_u32(&mut self, value: ir::Value, address: ir::Value, offset: i32) {
        self.ir.ins().istore32(TRUSTED, value, address, offset);
    }

    /// The address of word `index` from `start`.
    pub(super) fn element(&mut self, start: ir::Value, index: ir::Value) -> ir::Value {
        if let Some(index) = self.constant_of(index) {
            return self.offset(start, index.wrapping_mul(8));
        }
        let bytes = self.shift_left(index, 3);
        self.ir.ins().iadd(start, bytes)
    }

    /// Adds one to the word at `counter`.
    pub(super) fn increment(&mut self, counter: u64) {
        let counter = self.word(counter);
        let count = self.load(counter, 0);
        let count = self.offset(count, 1);
        self.store(count, counter, 0);
    }

    /// The 32-bit number of steps until the next safepoint.
    pub(super) fn countdown(&mut self) -> ir::Value {
        let countdown = self.in_vm(layout::COUNTDOWN);
        self.ir.ins().load(I32, TRUSTED, countdown, 0)
    }

    /// Takes `steps` off the countdown, and gives the 32 bits that are left.
    pub(super) fn count_down(&mut self, steps: ir::Value) -> ir::Value {
        let countdown = self.in_vm(layout::COUNTDOWN);
        let left = self.ir.ins().load(I32, TRUSTED, countdown, 0);
        let steps = match self.constant_of(steps) {
            Some(steps) => self.ir.ins().iconst(I32, steps),
            None => self.ir.ins().ireduce(I32, steps),
        };
        let left = self.ir.ins().isub(left, steps);
        self.store(left, countdown, 0);
        left
    }

    fn call_address(
        &mut self,
        signature: Signature,
        address: ir::Value,
        arguments: &[ir::Value],
    ) -> ir::Inst {
        let import = |signature: &Signature| self.ir.func.import_signature(signature.clone());
        let signature = *self.signatures.entry(signature).or_insert_with_key(import);
        self.ir.ins().call_indirect(signature, address, arguments)
    }

    /// Calls native code. `arguments` start with their number.
    pub(super) fn call_script(
        &mut self,
        code: ir::Value,
        base: ir::Value,
        arguments: &[ir::Value],
    ) -> ir::Value {
        let arguments = [&[base, self.in_vm(0)], arguments].concat();
        let call =
            self.call_address(signature(self.machine.scripts, arguments.len()), code, &arguments);
        self.ir.func.dfg.first_result(call)
    }

    /// Calls a routine with the VM and `arguments`.
    pub(super) fn call_routine(&mut self, routine: u64, arguments: &[ir::Value]) -> ir::Value {
        let (routine, arguments) = (self.word(routine), [&[self.in_vm(0)], arguments].concat());
        if self.ir.func.layout.is_cold(self.current_block()) && !self.is_exiting {
            return self.call_by_detour(routine, &arguments);
        }
        let call = self.call_address(
            signature(self.machine.routines, arguments.len()),
            routine,
            &arguments,
        );
        self.ir.func.dfg.first_result(call)
    }

    fn call_by_detour(&mut self, routine: ir::Value, arguments: &[ir::Value]) -> ir::Value {
        let (detour, mut places) = (self.word(self.machine.detour), Detour::arguments());
        self.store(routine, detour, Detour::ROUTINE);
        for argument in arguments {
            self.store(*argument, detour, places.next().expect("routines take few arguments"));
        }
        let entry = self.load(detour, Detour::ENTRY);
        self.call_address(Detour::signature(), entry, &[]);
        self.load(detour, Detour::ROUTINE)
    }
}
