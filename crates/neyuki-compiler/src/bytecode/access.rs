//! Which registers an instruction reads and writes.

use std::ops::Range;

use super::{Capture, Count, Function, Op, Reg};

type Run = Range<u16>;

const NONE: Run = 0..0;

impl Function {
    /// The registers that an instruction may read, some perhaps twice.
    ///
    /// An open list counts up to the register at which it was given.
    pub fn reads(&self, pc: usize) -> impl Iterator<Item = Reg> {
        let (upvalues, marked) = match self.code[pc] {
            Op::Closure { child, .. } => (&*self.children[child.0 as usize].upvalues, &[][..]),
            Op::Close { from } => {
                (&[][..], &self.closable[self.closable.partition_point(|&marked| marked < from)..])
            }
            _ => (&[][..], &[][..]),
        };
        let cells = upvalues.iter().filter_map(|upvalue| match upvalue.from {
            Capture::Local(cell) => Some(cell),
            Capture::Upvalue(_) => None,
        });
        self.read_runs(pc).into_iter().flatten().map(Reg).chain(cells).chain(marked.iter().copied())
    }

    /// The registers that an instruction sets. A loop's variables count, though the instruction
    /// that leaves the loop need not set them, and an open list counts as its first register.
    ///
    /// What an instruction merely spoils is left out: the operands of a `Concat`, and the registers
    /// above the results of a call.
    pub fn writes(&self, pc: usize) -> impl Iterator<Item = Reg> {
        let mut op = self.code[pc];
        let given = |first, count| match count {
            Count::Fixed(count) => run(first, 0..count),
            Count::Open => one(first),
        };
        let runs = match op {
            Op::GetMethod { func, .. } => [one(func), run(func, 2..3)],
            Op::Call { func: first, results: count, .. } | Op::Vararg { dst: first, count } => {
                [given(first, count), NONE]
            }
            Op::TailCall { func: first, .. }
            | Op::Spread { dst: first, .. }
            | Op::Prepend { table: first, .. } => [one(first), NONE],
            Op::ForPrep { state, .. } | Op::ForLoop { state, .. } => [run(state, 0..4), NONE],
            Op::IterPrep { state, .. } => [run(state, 0..5), NONE],
            Op::IterCall { state, vars } => [run(state, 4..5 + vars), NONE],
            Op::IterLoop { state, .. } => [run(state, 2..3), NONE],
            _ => [op.destination_mut().map_or(NONE, |dst| one(*dst)), NONE],
        };
        runs.into_iter().flatten().map(Reg)
    }

    fn read_runs(&self, pc: usize) -> [Run; 3] {
        let only = |run| [run, NONE, NONE];
        match self.code[pc] {
            Op::GetMethod { object, .. } => only(one(object)),
            Op::NewRecord { first, keys, .. } => {
                only(run(first, 0..self.key_lists[keys.0 as usize].len() as u16))
            }
            Op::NewArray { first, count, .. } | Op::Return { first, count } => {
                only(self.taken(pc, first, count))
            }
            Op::InitList { table, first, count, .. } => {
                [one(table), self.taken(pc, first, count), NONE]
            }
            Op::Prepend { table, .. } => only(self.taken(pc, table, Count::Open)),
            Op::Concat { first, count, .. } => only(run(first, 0..count)),
            Op::Call { func, args, .. } | Op::TailCall { func, args } => {
                [one(func), self.taken(pc, Reg(func.0 + 2), args), NONE]
            }
            Op::ForPrep { state, .. } | Op::ForLoop { state, .. } => only(run(state, 0..3)),
            Op::IterPrep { state, .. } => only(run(state, 0..4)),
            Op::IterCall { state, .. } => only(run(state, 0..5)),
            Op::IterLoop { state, .. } => only(run(state, 0..6)),
            Op::Close { .. } => only(NONE),
            op => {
                let (mut runs, mut count) = (only(NONE), 0);
                op.for_each_source(|register| {
                    runs[count] = one(register);
                    count += 1;
                });
                runs
            }
        }
    }

    /// The list that the instruction at `pc` takes.
    fn taken(&self, pc: usize, first: Reg, count: Count) -> Run {
        match count {
            Count::Fixed(count) => run(first, 0..count),
            Count::Open => {
                let given = self.code[..pc].iter().rev().find_map(Op::gives_open_list);
                first.0..given.unwrap_or(first).0 + 1
            }
        }
    }
}

/// The registers that some instruction of `code` may mark as to be closed, ascending.
pub(crate) fn closable_registers(code: &[Op]) -> Box<[Reg]> {
    let marked = code.iter().filter_map(|op| match *op {
        Op::MarkClose { src } => Some(src),
        Op::IterPrep { state, .. } => Some(Reg(state.0.saturating_add(3))),
        _ => None,
    });
    let mut registers: Vec<_> = marked.collect();
    registers.sort_unstable();
    registers.dedup();
    registers.into()
}

fn run(base: Reg, offsets: Run) -> Run {
    base.0 + offsets.start..base.0 + offsets.end
}

fn one(register: Reg) -> Run {
    run(register, 0..1)
}
