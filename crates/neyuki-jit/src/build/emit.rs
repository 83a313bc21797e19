//! Shorthand for Cranelift's instructions. Nothing here knows of the abstract state.

use cranelift_codegen::ir::types::{F64, I32};
use cranelift_codegen::ir::{AbiParam, BlockArg, MemFlagsData, Signature};

use super::*;

/// The address of one of the VM's routines.
macro_rules! routine {
    ($name:ident) => {
        routines::address::$name()
    };
}
pub(super) use routine;

const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// A function from `parameters` words to one word.
pub(super) fn signature(convention: CallConv, parameters: usize) -> Signature {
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
        }
        self.ir.goto_bottom(block);
    }

    pub(super) fn jump(&mut self, block: Block, values: &[ir::Value]) {
        let arguments: Vec<_> = values.iter().copied().map(BlockArg::Value).collect();
        self.ir.ins().jump(block, &arguments);
    }

    pub(super) fn branch(&mut self, condition: ir::Value, yes: Block, no: Block) {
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
        match when {
            true => self.ir.ins().brif(condition, block, &arguments, next, &[]),
            false => self.ir.ins().brif(condition, next, &[], block, &arguments),
        };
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

    pub(super) fn offset(&mut self, value: ir::Value, by: i64) -> ir::Value {
        let by = self.word(by as u64);
        self.ir.ins().iadd(value, by)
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
        let zero = self.ir.ins().iconst(ir::types::I8, 0);
        self.ir.ins().icmp(IntCC::Equal, condition, zero)
    }

    pub(super) fn float_from_bits(&mut self, bits: ir::Value) -> ir::Value {
        self.ir.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    pub(super) fn bits_from_float(&mut self, float: ir::Value) -> ir::Value {
        self.ir.ins().bitcast(I64, MemFlagsData::new(), float)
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
        let bytes = self.shift_left(index, 3);
        self.ir.ins().iadd(start, bytes)
    }

    /// Takes `steps` off the countdown, and tells whether any is left.
    pub(super) fn count_down(&mut self, steps: u64) -> ir::Value {
        let (left, steps) = (
            self.ir.ins().load(I32, TRUSTED, self.vm, layout::COUNTDOWN),
            self.ir.ins().iconst(I32, steps as i64),
        );
        let left = self.ir.ins().isub(left, steps);
        self.store(left, self.vm, layout::COUNTDOWN);
        let zero = self.ir.ins().iconst(I32, 0);
        self.ir.ins().icmp(IntCC::SignedGreaterThanOrEqual, left, zero)
    }

    pub(super) fn call_address(
        &mut self,
        address: ir::Value,
        arguments: &[ir::Value],
    ) -> ir::Value {
        let function = &mut *self.ir.func;
        let convention = function.signature.call_conv;
        let make = || function.import_signature(signature(convention, arguments.len()));
        let signature = *self.signatures.entry(arguments.len()).or_insert_with(make);
        let call = self.ir.ins().call_indirect(signature, address, arguments);
        self.ir.func.dfg.first_result(call)
    }

    pub(super) fn call_routine(&mut self, routine: u64, arguments: &[ir::Value]) -> ir::Value {
        let address = self.word(routine);
        self.call_address(address, arguments)
    }
}
