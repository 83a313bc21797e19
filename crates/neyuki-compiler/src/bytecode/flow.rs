//! Where control and open lists go from one instruction.

use super::{Count, Op, Reg, Target};

impl Op {
    /// Where the instruction may continue, other than at the next one.
    #[inline(always)]
    pub fn jump_target(&self) -> Option<Target> {
        let mut op = *self;
        op.jump_target_mut().copied()
    }

    /// Whether the next instruction may run after this one. A `TailCall` of a native does go on.
    #[inline]
    pub fn falls_through(&self) -> bool {
        !matches!(
            self,
            Self::Jump { .. }
                | Self::Return { .. }
                | Self::ReturnOne { .. }
                | Self::IterPrep { .. }
        )
    }

    /// The first register of the open list that the instruction gives.
    #[inline(always)]
    pub fn gives_open_list(&self) -> Option<Reg> {
        match *self {
            Self::Call { func: first, results: Count::Open, .. }
            | Self::TailCall { func: first, .. }
            | Self::Vararg { dst: first, count: Count::Open }
            | Self::Spread { dst: first, .. }
            | Self::Prepend { table: first, .. } => Some(first),
            _ => None,
        }
    }

    /// The first register of the list that the instruction takes, if that list is open.
    #[inline(always)]
    pub fn takes_open_list(&self) -> Option<Reg> {
        match *self {
            Self::Call { func, args: Count::Open, .. }
            | Self::TailCall { func, args: Count::Open } => Some(Reg(func.0.saturating_add(2))),
            Self::Prepend { table, .. } => Some(Reg(table.0.saturating_add(1))),
            Self::NewArray { first, count: Count::Open, .. }
            | Self::InitList { first, count: Count::Open, .. }
            | Self::Return { first, count: Count::Open } => Some(first),
            _ => None,
        }
    }

    /// The register that the instruction's single result goes to, if any register would do.
    #[inline]
    pub(crate) fn destination_mut(&mut self) -> Option<&mut Reg> {
        match self {
            Self::Vararg { dst, count: Count::Fixed(1) } => Some(dst),
            Self::Vararg { .. } | Self::Spread { .. } => None,
            _ => self.dst_mut(),
        }
    }
}
