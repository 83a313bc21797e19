//! The shape of one function's bytecode: its blocks, its loops, and which registers matter where.

use std::ops::{Range, RangeInclusive};

use foldhash::HashMap;
use neyuki_compiler::bytecode::{Function, Op, Reg};
use neyuki_vm::tier::layout::{CONTROL, VARIABLES};

const MAX_INSTRUCTIONS: usize = 3000;
const MAX_REGISTERS: usize = 256;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Registers([u64; MAX_REGISTERS / 64]);

impl Registers {
    pub fn contains(&self, register: usize) -> bool {
        self.0.get(register / 64).is_some_and(|word| word >> (register % 64) & 1 != 0)
    }

    fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|index| operation(self.0[index], other.0[index])))
    }

    fn union(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl FromIterator<Reg> for Registers {
    fn from_iter<I: IntoIterator<Item = Reg>>(registers: I) -> Self {
        let mut set = Self::default();
        registers.into_iter().for_each(|Reg(it)| set.0[usize::from(it) / 64] |= 1 << (it % 64));
        set
    }
}

pub struct Flow {
    /// The reachable blocks, each after all that lead to it other than by a loop.
    blocks: Vec<Range<usize>>,
    /// For each instruction, the position of its block in that order.
    rank: Vec<usize>,
    /// For each loop's header, the registers that the loop assigns.
    loops: HashMap<usize, Registers>,
    /// The instructions that each backward edge spans.
    spans: Vec<RangeInclusive<usize>>,
    /// For the header of each loop that has one way in and contains no other, its blocks in order.
    innermost_loops: HashMap<usize, Vec<Range<usize>>>,
    /// For each instruction, the registers that it, a later one or a debugger may read.
    live: Vec<Registers>,
    has_calls: bool,
}

impl Flow {
    /// `None` if the function is too large to be worth compiling.
    pub fn of(function: &Function) -> Option<Self> {
        let code = &function.code;
        if code.len() > MAX_INSTRUCTIONS || usize::from(function.frame_size) > MAX_REGISTERS {
            return None;
        }
        let blocks = ordered_blocks(code);
        let mut rank = vec![usize::MAX; code.len()];
        blocks.iter().enumerate().for_each(|(position, block)| rank[block.clone()].fill(position));
        let is_call =
            |op| matches!(op, &(Op::Call { .. } | Op::TailCall { .. } | Op::IterCall { .. }));
        let has_calls = code.iter().any(is_call);
        let mut flow = Self {
            blocks,
            rank,
            loops: HashMap::default(),
            spans: Vec::new(),
            innermost_loops: HashMap::default(),
            live: liveness(function),
            has_calls,
        };
        for source in flow.blocks.iter().map(|block| block.end - 1) {
            for header in successors(code, source).filter(|to| flow.rank[*to] <= flow.rank[source])
            {
                // A generic loop is entered at its bottom.
                let span = match (code[header], code.get(header + 1).and_then(Op::jump_target)) {
                    (Op::IterCall { .. }, Some(body)) => body.0 as usize..=header + 1,
                    _ => header.min(source)..=header.max(source),
                };
                flow.spans.push(span.clone());
                let assigned = flow.loops.entry(header).or_default();
                *assigned =
                    span.fold(*assigned, |all, index| all.union(assigned_by(function, index)));
            }
        }
        let innermost = |header: &usize| Some((*header, flow.find_innermost(code, *header)?));
        flow.innermost_loops = flow.loops.keys().filter_map(innermost).collect();
        Some(flow)
    }

    /// The blocks that lead back to `header`, unless they hold another header or can be entered
    /// without passing this one.
    fn find_innermost(&self, code: &[Op], header: usize) -> Option<Vec<Range<usize>>> {
        let first = self.rank[header];
        let mut is_member = vec![false; self.blocks.len()];
        for (rank, block) in self.blocks.iter().enumerate().skip(first).rev() {
            is_member[rank] =
                successors(code, block.end - 1).any(|to| to == header || is_member[self.rank[to]]);
        }
        let is_simple = self.blocks.iter().enumerate().all(|(rank, block)| {
            successors(code, block.end - 1).all(|to| match is_member[rank] {
                _ if to == header => true,
                true => {
                    self.rank[to] > rank
                        && !(is_member[self.rank[to]] && self.loops.contains_key(&to))
                }
                false => !is_member[self.rank[to]],
            })
        });
        let members = self.blocks.iter().zip(&is_member).filter(|(_, is_member)| **is_member);
        (is_simple && is_member[first]).then(|| members.map(|(block, _)| block.clone()).collect())
    }

    pub fn blocks(&self) -> &[Range<usize>] {
        &self.blocks
    }

    pub fn is_backward(&self, from: usize, to: usize) -> bool {
        self.rank[to] <= self.rank[from]
    }

    /// The registers that the loop with this header is likely to assign.
    pub fn loop_at(&self, header: usize) -> Option<Registers> {
        self.loops.get(&header).copied()
    }

    pub fn innermost_loop(&self, header: usize) -> Option<&[Range<usize>]> {
        self.innermost_loops.get(&header).map(Vec::as_slice)
    }

    /// Where the outermost loop around instruction `index` starts, or else `index`.
    pub fn outermost_start(&self, index: usize) -> usize {
        let around = self.spans.iter().filter(|span| span.contains(&index));
        around.fold(index, |first, span| first.min(*span.start()))
    }

    pub fn has_loops(&self) -> bool {
        !self.loops.is_empty()
    }

    pub fn has_calls(&self) -> bool {
        self.has_calls
    }

    pub fn live_at(&self, index: usize) -> Registers {
        self.live[index]
    }
}

fn successors(code: &[Op], index: usize) -> impl Iterator<Item = usize> + use<> {
    // With a chain of options, the optimiser tests an unwritten payload, which Valgrind reports.
    let jump = code[index].jump_target().map_or((false, 0), |target| (true, target.0 as usize));
    let edges = [jump, (code[index].falls_through(), index + 1)];
    edges.into_iter().filter(|(exists, _)| *exists).map(|(_, to)| to)
}

/// The blocks in reverse postorder.
fn ordered_blocks(code: &[Op]) -> Vec<Range<usize>> {
    let mut is_leader = vec![false; code.len() + 1];
    for (index, op) in code.iter().enumerate() {
        is_leader[index + 1] |= op.jump_target().is_some() || !op.falls_through();
        op.jump_target().inspect(|target| is_leader[target.0 as usize] = true);
    }
    let visit = |start: usize| {
        let end = (start + 1..code.len()).find(|index| is_leader[*index]).unwrap_or(code.len());
        (start..end, successors(code, end - 1))
    };
    let (mut is_seen, mut path, mut order) = (vec![false; code.len()], vec![visit(0)], Vec::new());
    is_seen[0] = true;
    while let Some((_, next)) = path.last_mut() {
        match next.find(|start| !std::mem::replace(&mut is_seen[*start], true)) {
            Some(start) => path.push(visit(start)),
            None => order.extend(path.pop().map(|(block, _)| block)),
        }
    }
    order.reverse();
    order
}

/// What an instruction assigns, leaving out the parts of a loop's state that seldom change.
fn assigned_by(function: &Function, index: usize) -> Registers {
    match function.code[index] {
        Op::ForLoop { state, .. } => [state, Reg(state.0 + 3)].into_iter().collect(),
        Op::IterCall { state, vars } => (0..vars)
            .map(|it| it + VARIABLES as u16)
            .chain([CONTROL as u16])
            .map(|it| Reg(state.0 + it))
            .collect(),
        _ => function.writes(index).collect(),
    }
}

/// A named local stays live to the end of its scope, since the debug functions can read it.
fn liveness(function: &Function) -> Vec<Registers> {
    let code = &function.code;
    let needed = |index| {
        let locals = function.locals_at(index).map(|local| local.register);
        // What a `Close` looks at is among the locals, if it is anything.
        locals
            .chain(function.reads(index).filter(|_| !matches!(code[index], Op::Close { .. })))
            .collect()
    };
    let mut live: Vec<Registers> = (0..code.len()).map(needed).collect();
    let written: Vec<Registers> =
        (0..code.len()).map(|index| function.writes(index).collect()).collect();
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for index in (0..code.len()).rev() {
            let after = successors(code, index)
                .fold(Registers::default(), |all, next| all.union(live[next]));
            let before =
                live[index].union(after.combine(written[index], |live, written| live & !written));
            is_settled &= std::mem::replace(&mut live[index], before) == before;
        }
    }
    live
}
