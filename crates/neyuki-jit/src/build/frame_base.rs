//! The address of slot [`ROOT`], which all other slots are found from.
//!
//! Where native code has a convention of its own, that address stays in Cranelift's pinned register.
//! As an ordinary value it would be saved for each call, and every store after one would wait for it
//! to be loaded again. A function returns with the base that it was given in that register, so its
//! caller gets its own back by a subtraction.

use neyuki_vm::tier::HAS_OWN_CONVENTION;

use super::*;

impl Builder<'_, '_> {
    pub(super) fn base(&mut self) -> ir::Value {
        if HAS_OWN_CONVENTION { self.ir.ins().get_pinned_reg(I64) } else { self.base }
    }

    fn pin(&mut self, address: ir::Value) {
        if HAS_OWN_CONVENTION {
            self.ir.ins().set_pinned_reg(address);
        }
    }

    /// Finds the base from the function's first parameter, and its `selector`.
    pub(super) fn find_base(&mut self, selector: ir::Value) {
        let function = self.frame.script.function();
        if function.is_variadic {
            let (params, is_call) = (
                self.word(function.params.into()),
                self.test(IntCC::SignedGreaterThanOrEqual, selector, 0),
            );
            let given = self.ir.ins().smax(selector, params);
            let arguments_end = self.element(self.given_base, given);
            let inner = self.offset(arguments_end, 8 * layout::FIXED_HEADER as i64);
            self.base = self.ir.ins().select(is_call, inner, self.given_base);
        }
        self.pin(self.base);
    }

    /// Calls native code on the frame at slot `base`. `arguments` start with their number.
    pub(super) fn call_frame(
        &mut self,
        code: ir::Value,
        base: usize,
        arguments: &[ir::Value],
    ) -> ir::Value {
        let callee = self.slot_address(base);
        let (status, callee) = (self.call_script(code, callee, arguments), self.base());
        let own = self.offset(callee, -i64::from(Self::slot_offset(base)));
        self.pin(own);
        status
    }

    /// Returns from the native code with a `status` that need not be `LEAVE`.
    pub(super) fn return_status(&mut self, status: ir::Value) {
        if self.callers.first().unwrap_or(&self.frame).script.function().is_variadic {
            self.pin(self.given_base);
        }
        self.ir.ins().return_(&[status]);
    }
}
