//! Checks everything that the VM takes for granted about a function.
//!
//! A function that passes names no register outside its frame and no entry outside its tables,
//! cannot run off its end, and keeps the rules that the instruction table states. The types of
//! values are not proved: the VM checks those, cells and loop state included, as it runs.

use neyuki_messages::{Message, compiler as errors};

use crate::bytecode::*;

/// How deeply functions may nest: a chunk, the parser's limit, and an enum's constructor. This
/// bounds every recursion over a verified program.
pub(crate) const MAX_FUNCTION_DEPTH: u32 = neyuki_syntax::ast::MAX_NESTING + 2;

/// Verifies a main function and all those inside it.
pub(crate) fn verify(main: &Function) -> Result<(), Message> {
    verify_at(main, 1)
}

fn verify_at(function: &Function, depth: u32) -> Result<(), Message> {
    verify_alone(function, depth)?;
    function.children.iter().try_for_each(|child| verify_at(child, depth + 1))
}

/// Verifies a function and what its children capture, but nothing else of theirs. The main
/// function's `depth` is 1.
pub(crate) fn verify_alone(function: &Function, depth: u32) -> Result<(), Message> {
    check_tables(function, depth)
        .map_err(|table| errors::invalid_function(function.first_line, table))?;
    check_code(function)
}

#[inline(never)]
fn check_code(function: &Function) -> Result<(), Message> {
    for (pc, op) in function.code.iter().enumerate() {
        check_instruction(op, function, pc).map_err(|rule| {
            errors::invalid_instruction(function.first_line, pc, op.name(), rule)
        })?;
    }
    Ok(())
}

/// On failure, names the table or rule at fault.
type Check = Result<(), &'static str>;

#[inline]
fn require(holds: bool, fault: &'static str) -> Check {
    if holds { Ok(()) } else { Err(fault) }
}

fn check_tables(function: &Function, depth: u32) -> Check {
    let exists = |constant: &Const| constant.is_in(function);
    let mut captures = function.children.iter().flat_map(|child| &child.upvalues);
    require(depth <= MAX_FUNCTION_DEPTH, "nesting")?;
    require(function.params <= function.frame_size, "parameters")?;
    require(function.upvalues.len() <= usize::from(u16::MAX), "upvalues")?;
    require(function.code.last().is_some_and(|last| !last.falls_through()), "last instruction")?;
    require(function.listed_constants.iter().all(exists), "listed constants")?;
    require(function.key_lists.iter().flatten().all(exists), "key lists")?;
    require(captures.all(|upvalue| upvalue.from.is_in(function)), "captures")?;
    require(debug_tables_agree(function), "debug tables")
}

fn debug_tables_agree(function: &Function) -> bool {
    let DebugTables { sites, slots, .. } = &function.debug;
    let is_stacked = |(index, slot): (usize, &Slot)| {
        let is_below = |below: usize| below < index && slots[below].register < slot.register;
        slot.register.is_in(function) && slot.below.top().is_none_or(is_below)
    };
    sites.len() == function.code.len()
        && sites.iter().all(|site| site.scope.0 as usize <= slots.len())
        && slots.iter().enumerate().all(is_stacked)
}

/// The rules for an instruction whose operands are in range.
#[inline(always)]
fn check_rules(op: &Op, function: &Function, pc: usize) -> Check {
    require(frame_needed(op, function) <= function.frame_size.into(), "it passes the frame's end")?;
    if let Some(Target(to)) = op.jump_target() {
        let may_go_back = matches!(op, Op::Jump { .. } | Op::ForLoop { .. } | Op::IterLoop { .. });
        require(may_go_back || to as usize > pc, "it leads backward")?;
        require(may_be_entered(&function.code, to as usize), "it leads into a pair")?;
    }
    check_scope(op, function, pc)?;
    check_open_list(op, &function.code, pc)?;
    check_pairing(op, &function.code, pc)?;
    check_counts(op, function)
}

/// One past the highest register that an instruction implies.
#[inline(always)]
fn frame_needed(op: &Op, function: &Function) -> usize {
    let length = |count| match count {
        Count::Fixed(count) => usize::from(count),
        Count::Open => 1,
    };
    let (base, span) = match *op {
        Op::GetMethod { func, .. } => (func, 3),
        Op::NewRecord { first, keys, .. } => (first, function.key_lists[keys.0 as usize].len()),
        Op::NewArray { first, count, .. }
        | Op::InitList { first, count, .. }
        | Op::Vararg { dst: first, count }
        | Op::Return { first, count } => (first, length(count)),
        Op::Concat { first, count, .. } => (first, count.into()),
        Op::Call { func, args, results } => (func, (2 + length(args).max(1)).max(length(results))),
        Op::TailCall { func, args } => (func, 2 + length(args).max(1)),
        Op::ForPrep { state, .. } | Op::ForLoop { state, .. } => (state, 4),
        Op::IterPrep { state, .. } | Op::IterLoop { state, .. } => (state, 5 + 4),
        Op::IterCall { state, vars } => (state, 5 + usize::from(vars.max(4))),
        _ => (Reg(0), 0),
    };
    usize::from(base.0) + span
}

/// The debug functions write to the registers in scope, and a callee's frame overlaps its caller's.
#[inline(always)]
fn check_scope(op: &Op, function: &Function, pc: usize) -> Check {
    let callee = match *op {
        Op::Call { func, .. } | Op::TailCall { func, .. } => usize::from(func.0),
        Op::IterCall { state, .. } => usize::from(state.0) + 5,
        _ => return Ok(()),
    };
    let highest = function.live_at(pc).next();
    require(highest.is_none_or(|it| usize::from(it.0) < callee), "its call overlaps a variable")
}

/// Whether a jump may lead to `pc`, which it may not if that relies on the instruction before.
fn may_be_entered(code: &[Op], pc: usize) -> bool {
    open_list_before(code, pc).is_none() && !matches!(code[pc], Op::IterLoop { .. })
}

/// The open list that is waiting to be taken when control falls through to `pc`.
#[inline]
fn open_list_before(code: &[Op], pc: usize) -> Option<Reg> {
    match &code[..pc] {
        [.., giver, Op::Close { .. }] | [.., giver] => giver.gives_open_list(),
        [] => None,
    }
}

#[inline(always)]
fn check_open_list(op: &Op, code: &[Op], pc: usize) -> Check {
    if let Some(taken) = op.takes_open_list() {
        let given = open_list_before(code, pc).ok_or("no open list is given to it")?;
        require(taken <= given, "its list starts above the open one")?;
    }
    let is_taken = || match &code[pc + 1..] {
        [Op::Close { .. }, taker, ..] | [taker, ..] => taker.takes_open_list().is_some(),
        [] => false,
    };
    require(op.gives_open_list().is_none() || is_taken(), "its open list is not taken")
}

/// Checks the instructions that only make sense with a partner.
#[inline(always)]
fn check_pairing(op: &Op, code: &[Op], pc: usize) -> Check {
    let at = |index: usize| code.get(index).copied();
    let before = |target: Target| at((target.0 as usize).wrapping_sub(1));
    let next = Target(pc as u32 + 1);
    let is_paired = match *op {
        Op::TailCall { func, .. } => {
            at(pc + 1) == Some(Op::Return { first: func, count: Count::Open })
        }
        Op::ForPrep { state, exit } => before(exit) == Some(Op::ForLoop { state, body: next }),
        Op::ForLoop { state, body } => before(body) == Some(Op::ForPrep { state, exit: next }),
        Op::IterPrep { state, call } => {
            at(call.0 as usize + 1) == Some(Op::IterLoop { state, body: next })
        }
        Op::IterCall { state, .. } => {
            matches!(at(pc + 1), Some(Op::IterLoop { state: same, .. }) if same == state)
        }
        Op::IterLoop { state, body } => {
            let call = Target((pc as u32).wrapping_sub(1));
            matches!(at(call.0 as usize), Some(Op::IterCall { state: same, .. }) if same == state)
                && before(body) == Some(Op::IterPrep { state, call })
        }
        _ => true,
    };
    require(is_paired, "its partner is missing")
}

#[inline(always)]
fn check_counts(op: &Op, function: &Function) -> Check {
    // Each item of a constructor takes an instruction, so a small file cannot ask for a huge table.
    let most_items = function.code.len();
    match *op {
        Op::Vararg { .. } => require(function.is_variadic, "the function is not variadic"),
        Op::Concat { count, .. } | Op::IterCall { vars: count, .. } => {
            require(count > 0, "its count is zero")
        }
        Op::NewArray { capacity, .. } | Op::Prepend { count: capacity, .. } => {
            require(capacity as usize <= most_items, "its capacity is out of range")
        }
        Op::InitList { index, .. } => {
            require((1..=most_items).contains(&(index as usize)), "its index is out of range")
        }
        _ => Ok(()),
    }
}

/// An operand, which may be an index into something.
trait Bounded: Copy {
    #[inline]
    fn is_in(self, _: &Function) -> bool {
        true
    }
}

impl Bounded for bool {}
impl Bounded for u16 {}
impl Bounded for u32 {}
impl Bounded for Count {}
impl Bounded for BinaryOp {}
impl Bounded for UnaryOp {}
impl Bounded for Comparison {}
impl Bounded for Test {}

macro_rules! bounded_by {
    ($($operand:ident => $table:ident),*) => {$(
        impl Bounded for $operand {
            #[inline]
            fn is_in(self, function: &Function) -> bool {
                (self.0 as usize) < function.$table.len()
            }
        }
    )*};
}

bounded_by!(Const => constants, Upvalue => upvalues, Target => code, Child => children, KeyList => key_lists);

impl Bounded for Reg {
    #[inline]
    fn is_in(self, function: &Function) -> bool {
        self.0 < function.frame_size
    }
}

impl Bounded for Src {
    #[inline]
    fn is_in(self, function: &Function) -> bool {
        match self {
            Self::Reg(register) => register.is_in(function),
            Self::Const(constant) => constant.is_in(function),
        }
    }
}

impl Bounded for Capture {
    fn is_in(self, function: &Function) -> bool {
        match self {
            Self::Local(register) => register.is_in(function),
            Self::Upvalue(upvalue) => upvalue.is_in(function),
        }
    }
}

macro_rules! define_instruction_check {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* })*) => {
        /// Branches once on the kind of `op`. Each arm has its own copy of the rules, from which
        /// the optimiser drops all those for other kinds.
        #[inline]
        fn check_instruction(op: &Op, function: &Function, pc: usize) -> Check {
            match *op {
                $(Op::$name { $($field),* } => {
                    let rules = |()| check_rules(&Op::$name { $($field),* }, function, pc);
                    require($($field.is_in(function))&&*, "an operand is out of range").and_then(rules)
                })*
            }
        }
    };
}

for_each_op!(define_instruction_check);
