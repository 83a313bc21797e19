//! A way to call a routine that leaves every register as it was.
//!
//! One ordinary call in a loop, however seldom it is made, has the register allocator keep the
//! loop's values on the stack. So a rare path leaves the routine and its arguments in memory, and
//! calls a function that saves all registers, makes the call and leaves the result there too.

use std::mem::offset_of;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Signature};
use cranelift_codegen::isa::CallConv;
use memmap2::Mmap;

use crate::build::signature;

const MAX_ARGUMENTS: usize = 5;

/// The words that native code reads and writes, and the function. One VM has one of these.
#[derive(Default)]
#[repr(C)]
pub struct Detour {
    entry: AtomicU64,
    routine: AtomicU64,
    arguments: [AtomicU64; MAX_ARGUMENTS],
    code: OnceLock<Mmap>,
}

impl Detour {
    /// Where the address of the function is.
    pub const ENTRY: i32 = offset_of!(Self, entry) as i32;
    /// Where the routine goes, and its result comes.
    pub const ROUTINE: i32 = offset_of!(Self, routine) as i32;

    /// Where each argument goes.
    pub fn arguments() -> impl Iterator<Item = i32> {
        (offset_of!(Self, arguments) as i32..).step_by(8).take(MAX_ARGUMENTS)
    }

    pub fn signature() -> Signature {
        Signature::new(CallConv::PreserveAll)
    }

    pub fn address(&self) -> u64 {
        std::ptr::from_ref(self).expose_provenance() as u64
    }

    /// Has the function assembled, unless that has been done. `routines` is their convention.
    pub fn prepare(
        &self,
        routines: CallConv,
        assemble: impl FnOnce(ir::Function) -> Result<Mmap, String>,
    ) -> Result<(), String> {
        if self.code.get().is_none() {
            let code = assemble(self.function(routines))?;
            let entry = self.code.get_or_init(|| code).as_ptr();
            self.entry.store(entry.expose_provenance() as u64, Ordering::Relaxed);
        }
        Ok(())
    }

    /// A routine ignores the arguments that it does not take.
    fn function(&self, routines: CallConv) -> ir::Function {
        let mut function = ir::Function::new();
        function.signature = Self::signature();
        let block = function.dfg.make_block();
        let callee = function.import_signature(signature(routines, MAX_ARGUMENTS));
        function.layout.append_block(block);

        let (mut ir, flags) =
            (FuncCursor::new(&mut function).at_bottom(block), MemFlagsData::trusted());
        let words = ir.ins().iconst(I64, self.address() as i64);
        let routine = ir.ins().load(I64, flags, words, Self::ROUTINE);
        let arguments: Vec<_> =
            Self::arguments().map(|offset| ir.ins().load(I64, flags, words, offset)).collect();
        let call = ir.ins().call_indirect(callee, routine, &arguments);
        let result = ir.func.dfg.first_result(call);
        ir.ins().store(flags, result, words, Self::ROUTINE);
        ir.ins().return_(&[]);
        function
    }
}
