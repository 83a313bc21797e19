//! Innermost loops, whose first iteration is peeled off.
//!
//! What that iteration has loaded and checked, and has not changed, holds in the others too. They
//! get a *second header*, which keeps those facts, and so do no work that is the same each time. A
//! path that cannot show the facts to hold, such as one that has made a call, goes back to the
//! loop's first header, which relies on none.

use super::merge::Carrier;
use super::*;

/// The most instructions, inlined ones included, that are translated twice.
const MAX_PEELED: usize = 160;
/// Steps are charged this many at a time, as each charge waits for the one before.
pub(super) const BATCH: u64 = 256;

struct SecondHeader<'gc> {
    block: Block,
    state: State<'gc>,
    /// The slots that are the block's parameters, and their types.
    carried: Vec<(usize, Type)>,
    /// Slots that equal an earlier one, as a numeric loop's variable equals its index.
    twins: Vec<(usize, usize)>,
    /// The last parameter, unless the loop runs in strips: the iterations left before the countdown
    /// is charged.
    batch: Option<ir::Value>,
}

impl<'gc> Builder<'_, 'gc> {
    /// Translates the loop whose `blocks` start with its header.
    pub(super) fn translate_innermost_loop(&mut self, blocks: &[Range<usize>]) -> Reached {
        let (instructions, mark) = (self.instructions, self.facts.mark());
        let edges = self.iteration(blocks, Self::translate_block);
        let is_small = self.instructions - instructions <= MAX_PEELED;
        let (quiet, others) = edges.into_iter().partition(|it| is_small && !it.state.has_called);
        self.go_back(others, Self::repeat_loop);
        self.arrive(quiet)?;
        self.suit_header()?;
        let header = self.start_second_header(mark)?;

        // The same calls are to be inlined as in the first copy.
        let total = std::mem::replace(&mut self.instructions, instructions);
        let edges = self.iteration(blocks, Self::translate_instructions);
        self.instructions = total;
        self.go_back(edges, |this| {
            if this.suits(&header) {
                return this.repeat_second(&header);
            }
            this.charge_last_batch(&header);
            this.repeat_loop()
        });
        let mut pending = std::mem::take(&mut self.frame.pending);
        for edge in pending.values_mut().flatten().filter(|edge| edge.block >= header.block) {
            self.on_edge(edge, |this| this.charge_last_batch(&header));
        }
        self.frame.pending = pending;
        Ok(())
    }

    /// On a way out of the second copy, charges the iterations that filled no batch.
    fn charge_last_batch(&mut self, header: &SecondHeader<'gc>) {
        let done = match header.batch {
            Some(left) => {
                let whole = self.word(BATCH);
                self.ir.ins().isub(whole, left)
            }
            None => self.steps_in_strip().expect("a loop without a batch runs in strips"),
        };
        self.count_down(done);
    }

    /// Translates one copy of a loop, its header's block by `start`. Gives the backward edges.
    fn iteration(
        &mut self,
        blocks: &[Range<usize>],
        start: fn(&mut Self, Range<usize>) -> Reached,
    ) -> Vec<Edge<'gc>> {
        self.frame.repeats = Some(Vec::new());
        start(self, blocks[0].clone()).ok();
        blocks[1..].iter().for_each(|block| drop(self.translate_block(block.clone())));
        self.frame.index = blocks[0].start;
        self.frame.repeats.take().unwrap_or_default()
    }

    fn go_back(&mut self, edges: Vec<Edge<'gc>>, repeat: impl Fn(&mut Self) -> Reached) {
        for edge in edges {
            self.arrive(vec![edge]).and_then(|()| repeat(self)).ok();
        }
    }

    /// `mark` is where the first iteration started.
    fn start_second_header(&mut self, mark: facts::Mark) -> Reached<SecondHeader<'gc>> {
        self.allocate_all();
        let assigned = self.frame.flow.loop_at(self.frame.index).unwrap_or_default();
        let (block, mut state) = (self.block(), self.state.clone());
        let (mut carried, mut twins) = (Vec::<(usize, Type)>::new(), Vec::new());
        for slot in 0..state.slots.len() {
            let is_assigned = slot >= self.frame.base && assigned.contains(slot - self.frame.base);
            let content = self.state.slot(slot);
            let Slot::Held { value, is_stored } = content else { continue };
            if is_stored && !is_assigned {
                continue;
            }
            let is_twin = |(other, _): &&_| self.state.slot(*other) == content;
            if let Some(&(other, _)) = carried.iter().find(is_twin).filter(|_| !value.is_constant())
            {
                twins.push((slot, other));
                state.slots[slot] = state.slots[other];
                continue;
            }
            let kind = Some(self.type_of(value)).filter(|it| *it != Type::Nil).unwrap_or(Type::Any);
            carried.push((slot, kind));
            let value = self.carried(block, Carrier::of(kind));
            state.slots[slot] = Slot::Held { value, is_stored: false };
        }
        state.facts = self.unchanged_facts(mark);
        state.checkpoint = None;
        let strip = self.plan_strip(&state);
        let batch = strip.is_none().then(|| self.ir.func.dfg.append_block_param(block, I64));
        let header = SecondHeader { block, state, carried, twins, batch };

        let fresh = batch.map(|_| self.word(BATCH));
        self.enter_second(&header, fresh)?;
        self.switch_to(block);
        self.state = header.state.clone();
        if let Some(strip) = strip {
            self.enter_strip(strip);
        }
        Ok(header)
    }

    /// Whether the current path is known to have all that `header` relies on.
    fn suits(&mut self, header: &SecondHeader<'gc>) -> bool {
        self.state.tidy_objects();
        let is_carried = |slot| header.carried.iter().any(|(it, _)| *it == slot);
        let suits_slot = |(slot, content): (usize, &Slot<'gc>)| {
            let twin = header.twins.iter().find(|(it, _)| *it == slot);
            match (*content, self.state.slot(slot), twin) {
                (Slot::Dead, ..) => true,
                (_, own @ Slot::Held { .. }, Some((_, other))) => own == self.state.slot(*other),
                (Slot::Stored(kind), ..) => self.slot_type(slot).is_within(kind),
                (_, own, _) => is_carried(slot) || own == *content,
            }
        };
        !self.state.has_called
            && (header.batch.is_some() || self.state.is_in_strip)
            && header.carried.iter().all(|(slot, kind)| self.slot_type(*slot).is_within(*kind))
            && header.state.slots.iter().enumerate().all(suits_slot)
            && header.state.facts.iter().all(|fact| self.state.facts.contains(fact))
    }

    fn repeat_second(&mut self, header: &SecondHeader<'gc>) -> Reached {
        self.renew_checkpoint();
        let Some(batch) = header.batch else { return self.enter_second(header, None) };
        let left = self.offset(batch, -1);
        let left = self.unless_rare(left, left, |this| {
            this.tick(BATCH);
            this.word(BATCH)
        });
        self.enter_second(header, Some(left))
    }

    /// Ends the current path, which suits `header`, with a jump there.
    fn enter_second(&mut self, header: &SecondHeader<'gc>, batch: Option<ir::Value>) -> Reached {
        let mut arguments = Vec::new();
        for &(slot, kind) in &header.carried {
            let value = self.get(slot);
            arguments.push(self.carry(value, Carrier::of(kind))?);
        }
        let is_stored = |slot: &usize| matches!(header.state.slot(*slot), Slot::Stored(_));
        (0..header.state.slots.len()).filter(is_stored).for_each(|slot| self.write_out(slot));
        arguments.extend(batch);
        self.jump(header.block, &arguments);
        Ok(())
    }
}
