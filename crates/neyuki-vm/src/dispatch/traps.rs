//! Which instructions stop for probes.
//!
//! A trapped instruction has one of [`trapped`]'s handlers in place of its own, and no other
//! instruction knows. What happens on reaching an instruction is a fact about the code, worked out
//! once per function; what is wanted of that decides where the traps go.
//!
//! Whether a line is new, or a function is being entered, depends on where control came from. An
//! instruction has the events of its usual way in. The few jumps that would bring others are
//! *steered*: they run by the general path, which knows the edge that it takes.

use std::cell::Cell;
use std::collections::BTreeMap;

use neyuki_compiler::bytecode::Op;

use super::tier::{Assumption, Watched};
use super::{Handler, handlers, trapped};
use crate::introspect::{Branch, Counts, Events, Inspector, ProtoId};
use crate::{Cx, Proto};

/// What probes know of one instruction.
pub(super) struct Trap {
    /// What runs once the events have been delivered.
    pub next: Cell<Handler>,
    /// The handler that the instruction would have without the trap.
    pub own: Cell<Handler>,
    pub hits: Cell<u64>,
    /// How often a steered jump was taken.
    pub jumps: Cell<u64>,
    /// What happens on coming here the usual way.
    pub events: Events,
    /// What happens at the target when this jumps.
    pub events_after_jump: Events,
    /// The length of the basic block that starts here, or 0.
    pub cost: u32,
    pub line: u32,
    pub has_open_list: bool,
    pub jumps_back: bool,
    pub is_laid: Cell<bool>,
    /// What native code must do on coming here, and about the jump that this is.
    pub arrival: Cell<Watched>,
    pub departure: Cell<Watched>,
    /// Whether `next` is another handler than `own`.
    is_diverted: Cell<bool>,
}

impl<'gc> Proto<'gc> {
    /// Whether the instruction at `index` must be reached through its handler.
    pub(crate) fn is_trapped(self, index: usize) -> bool {
        self.has_traps() && self.traps()[index].is_laid.get()
    }

    pub(super) fn is_steered(self, index: usize) -> bool {
        self.has_traps() && self.traps()[index].is_steered()
    }

    /// Whether any instruction is trapped. A call event is a trap on the first.
    #[inline(always)]
    pub(crate) fn has_traps(self) -> bool {
        self.0.code.get().is_some_and(|code| code.has_traps.get())
    }

    #[inline(always)]
    pub(super) fn traps(self) -> &'gc [Trap] {
        self.code().traps.get().map_or(&[], |traps| traps)
    }

    /// Lays the traps that are wanted now in a function that has been called, and takes up the
    /// others. No trap changes anywhere else.
    pub(crate) fn set_traps(self, cx: Cx<'gc>) {
        let id = ProtoId(self.id());
        let (mut wanted, lines) = (cx.probes.trapped.get(), cx.probes.breakpoints(id));
        if cx.probes.watches_calls(id) {
            wanted |= Events::CALL;
        }
        if self.is_sealed() || wanted.is_empty() && lines.is_empty() && !self.has_traps() {
            return;
        }
        const REASON: &str = "a probe was attached";
        cx.withdraw(Assumption::Script(self.id()), REASON);
        let function = self.function();
        if self.code().traps.get().is_none() {
            // Fused instructions would run past a trap. With a survey, they are not made again.
            self.forget_specialisation(cx, REASON);
        }
        let traps = self.code().traps.get_or_init(|| survey(self));
        let wanted_at = |index| match lines.contains(&function.line(index)) {
            true => wanted | Events::LINE,
            false => wanted,
        };
        for (index, (op, trap)) in function.code.iter().zip(traps).enumerate() {
            let departure = match op.jump_target().map(|to| to.0 as usize) {
                Some(to)
                    if (trap.events_after_jump ^ traps[to].events).intersects(wanted_at(to)) =>
                {
                    Watched::Stopped
                }
                Some(to) if wanted.contains(Events::HITS) && self.needs_jump_count(index, to) => {
                    counted(&trap.jumps)
                }
                _ => Watched::No,
            };
            let diversion = match op {
                _ if departure != Watched::No => Some(trapped::steer as Handler),
                _ if !wanted.intersects(Events::NATIVES) => None,
                Op::Call { .. } | Op::TailCall { .. } => Some(trapped::watch_call as Handler),
                Op::IterCall { .. } if self.dialect().is_lua() => {
                    Some(trapped::watch_iterator as Handler)
                }
                _ => None,
            };
            let due = trap.events & wanted_at(index);
            let first = match due {
                _ if due.is_empty() => None,
                Events::HITS => Some(trapped::trap::<true, false, false> as Handler),
                Events::COUNT => Some(trapped::trap::<false, true, false> as Handler),
                _ if due.intersects(Events::HITS | Events::COUNT) => {
                    Some(trapped::trap::<true, true, true> as Handler)
                }
                _ => Some(trapped::trap::<false, false, true> as Handler),
            };
            trap.departure.set(departure);
            trap.arrival.set(match due {
                _ if due.is_empty() => Watched::No,
                Events::HITS => counted(&trap.hits),
                _ => Watched::Stopped,
            });
            trap.patch(&self.pc_at(index).handler, first, diversion);
        }
        self.code().has_traps.set(traps.iter().any(|trap| trap.is_laid.get()));
        self.code().is_hooked.set(self.has_traps() && !(wanted - Events::HITS).is_empty());
    }

    /// Gives an instruction its own handler, behind its trap or its entry into native code.
    pub(super) fn set_handler(self, index: usize, handler: Handler) {
        if !self.is_trapped(index) {
            let pc = self.pc_at(index);
            let entry = self.code().standing.entry_at(pc);
            return entry.map_or(&pc.handler, |entry| &entry.own).set(handler);
        }
        let trap = &self.traps()[index];
        trap.own.set(handler);
        if !trap.is_diverted.get() {
            trap.next.set(handler);
        }
    }

    /// Whether the hits of instructions leave open how often the jump at `index` was taken.
    fn needs_jump_count(self, index: usize, to: usize) -> bool {
        to == 0 || is_test(self.function().code[index]) && self.code().is_jump_target[index + 1]
    }

    /// What the traps have counted.
    pub(crate) fn counts(self) -> Counts<Inspector<'gc>> {
        let (function, unused) = (self.function(), std::cell::OnceCell::new());
        let traps = self.0.code.get().and_then(|code| code.traps.get());
        let traps = traps.unwrap_or_else(|| unused.get_or_init(|| survey(self)));
        let mut counts =
            Counts { proto: self, calls: traps[0].hits.get(), lines: vec![], branches: vec![] };
        let (mut lines, mut hits) = (BTreeMap::new(), 0);
        for (index, (op, trap)) in function.code.iter().zip(traps).enumerate() {
            let line = function.line(index);
            if trap.events.contains(Events::HITS) {
                hits = trap.hits.get();
                let most = lines.entry(line).or_insert(0);
                *most = hits.max(*most);
            }
            if op.jump_target().is_some_and(|to| to.0 == 0) {
                counts.calls = counts.calls.saturating_sub(trap.jumps.get());
            }
            if is_test(*op) {
                let jumped = match trap.is_steered() {
                    true => trap.jumps.get(),
                    false => hits.saturating_sub(traps[index + 1].hits.get()),
                };
                counts.branches.push(Branch {
                    line,
                    continued: hits.saturating_sub(jumped),
                    jumped,
                });
            }
        }
        counts.lines.extend(lines.into_iter().filter(|(line, _)| *line > 0));
        counts
    }
}

impl Trap {
    #[inline(always)]
    pub fn is_steered(&self) -> bool {
        self.departure.get() != Watched::No
    }

    /// Puts `first` and then `diversion` in front of the instruction's own handler.
    fn patch(&self, slot: &Cell<Handler>, first: Option<Handler>, diversion: Option<Handler>) {
        if !self.is_laid.replace(first.or(diversion).is_some()) {
            self.own.set(slot.get());
        }
        self.is_diverted.set(diversion.is_some());
        self.next.set(diversion.unwrap_or(self.own.get()));
        slot.set(first.unwrap_or(self.next.get()));
    }
}

fn counted(counter: &Cell<u64>) -> Watched {
    Watched::Counted(counter.as_ptr().expose_provenance() as u64)
}

fn is_test(op: Op) -> bool {
    matches!(op, Op::JumpIf { .. } | Op::JumpCompare { .. })
}

/// Works out what happens at each instruction of `proto`.
fn survey(proto: Proto) -> Box<[Trap]> {
    let function = proto.function();
    let ops = &function.code;
    let edge = |from: usize, to: usize| {
        let is_new_line = to <= from || function.line(from) != function.line(to);
        let starts_loop = matches!(ops[from], Op::IterPrep { .. });
        if is_new_line && !starts_loop { Events::LINE } else { Events::empty() }
    };
    let mut by_jumps = vec![None; ops.len()];
    for (from, to) in
        ops.iter().enumerate().filter_map(|(from, op)| Some((from, op.jump_target()?)))
    {
        *by_jumps[to.0 as usize].get_or_insert_default() |= edge(from, to.0 as usize);
    }
    // The fast ways of iterating skip `IterLoop`, so it belongs to the block of its `IterCall`.
    let starts_block = |index: usize| {
        let ends_block = |op: Op| op.jump_target().is_some() || matches!(op, Op::Call { .. });
        index == 0 || by_jumps[index].is_some() || ends_block(ops[index - 1])
    };
    let arrival = |index: usize, way_in: Events| {
        let is_return = matches!(ops[index], Op::Return { .. } | Op::ReturnOne { .. });
        let mut events = way_in;
        events.set(Events::RETURN, is_return);
        events.set(Events::COUNT, starts_block(index));
        events.set(Events::HITS, events.intersects(Events::COUNT | Events::LINE));
        events
    };
    let trap = |index: usize| {
        let way_in = match index.checked_sub(1) {
            None => Some(Events::CALL | Events::LINE),
            Some(before) if ops[before].falls_through() => Some(edge(before, index)),
            Some(_) => by_jumps[index],
        };
        let events = way_in.map_or(Events::empty(), |way_in| arrival(index, way_in));
        let to = ops[index].jump_target().map(|to| to.0 as usize);
        let rest = (index + 1..ops.len())
            .take_while(|next| ops[next - 1].falls_through() && !starts_block(*next));
        Trap {
            next: Cell::new(handlers::miss),
            own: Cell::new(handlers::miss),
            hits: Cell::new(0),
            jumps: Cell::new(0),
            events,
            events_after_jump: to.map_or(Events::empty(), |to| arrival(to, edge(index, to))),
            cost: if starts_block(index) { 1 + rest.count() as u32 } else { 0 },
            line: function.line(index),
            has_open_list: proto.has_open_list(index),
            jumps_back: to.is_some_and(|to| to <= index),
            is_laid: Cell::new(false),
            arrival: Cell::new(Watched::No),
            departure: Cell::new(Watched::No),
            is_diverted: Cell::new(false),
        }
    };
    (0..ops.len()).map(trap).collect()
}
