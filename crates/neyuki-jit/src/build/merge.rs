//! Where paths meet.

use cranelift_codegen::ir::types::{F64, I8};

use super::*;

/// A path that has reached a meeting point. Its block is not yet ended.
pub(super) struct Edge<'gc> {
    /// Blocks compare by when they were made.
    pub block: Block,
    pub state: State<'gc>,
}

/// The form that differing values are brought to, to be passed to a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Carrier {
    Int { low: i64, high: i64 },
    Float,
    Bool,
    Boxed(Type),
}

impl Carrier {
    pub fn of(kind: Type) -> Self {
        let bounds = |Integer { low, high, .. }| Self::Int { low, high };
        match kind {
            Type::Small => bounds(Integer::small(ir::Value::from_u32(0))),
            Type::Integer => bounds(Integer::any(ir::Value::from_u32(0))),
            Type::Float => Self::Float,
            Type::Bool => Self::Bool,
            _ => Self::Boxed(kind),
        }
    }
}

impl<'gc> Builder<'_, 'gc> {
    /// Sets the current path aside.
    pub(super) fn edge(&mut self) -> Edge<'gc> {
        Edge { block: self.current_block(), state: std::mem::take(&mut self.state) }
    }

    /// Runs `work` at the end of a path that was set aside.
    pub(super) fn on_edge<T>(
        &mut self,
        edge: &mut Edge<'gc>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.switch_to(edge.block);
        self.state = std::mem::take(&mut edge.state);
        let result = work(self);
        *edge = self.edge();
        result
    }

    /// Adds a parameter to `block`, and gives the value that it stands for.
    pub(super) fn carried(&mut self, block: Block, carrier: Carrier) -> Val<'gc> {
        let mut parameter = |kind| self.ir.func.dfg.append_block_param(block, kind);
        match carrier {
            Carrier::Int { low, high } => Val::Int(Integer { value: parameter(I64), low, high }),
            Carrier::Float => Val::Float(parameter(F64)),
            Carrier::Bool => Val::Bool(parameter(I8)),
            Carrier::Boxed(kind) => {
                let boxed = parameter(I64);
                self.typed(boxed, kind)
            }
        }
    }

    /// The argument for such a parameter. `value` is known to fit, or is guarded.
    pub(super) fn carry(&mut self, value: Val<'gc>, carrier: Carrier) -> Reached<ir::Value> {
        match carrier {
            Carrier::Int { low, high } => {
                Ok(self.integer(value, (low, high) == (i64::MIN, i64::MAX))?.value)
            }
            Carrier::Float => self.float(value),
            Carrier::Bool => {
                self.expect(value, Type::Bool)?;
                let flag = self.is_truthy(value);
                Ok(self.condition(flag))
            }
            Carrier::Boxed(kind) => self.expect(value, kind).map(|()| self.boxed(value)),
        }
    }

    /// Goes on from where `edges` meet, with what holds on all of them.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge<'gc>>) -> Reached {
        if edges.len() <= 1 {
            let edge = edges.pop().ok_or(Ended)?;
            self.switch_to(edge.block);
            self.state = edge.state;
            return Ok(());
        }
        if edges.iter().any(|edge| edge.state.open != edges[0].state.open) {
            edges.iter_mut().for_each(|edge| self.on_edge(edge, Self::write_list_out));
        }
        while self.allocate_differing(&mut edges) {}

        let (block, mut carried) = (self.block(), Vec::new());
        let mut state = common_knowledge(&edges);
        for slot in 0..edges.iter().map(|edge| edge.state.slots.len()).max().unwrap_or(0) {
            let (content, carrier) = self.merge_slot(&mut edges, slot, block);
            if let Slot::Held { value: Val::Boxed(boxed), .. } = content {
                let kind = self.joined_type(&mut edges, slot);
                state.types.extend(kind.is_known().then_some((boxed, kind)));
            }
            carried.extend(carrier.map(|carrier| (slot, carrier)));
            state.slots.push(content);
        }
        for edge in &mut edges {
            self.on_edge(edge, |this| {
                let carry = |&(slot, carrier)| {
                    let value = this.get(slot);
                    this.carry(value, carrier)
                };
                let arguments: Reached<Vec<_>> = carried.iter().map(carry).collect();
                arguments.map(|arguments| this.jump(block, &arguments)).ok();
            });
        }
        self.switch_to(block);
        self.state = state;
        Ok(())
    }

    fn joined_type(&mut self, edges: &mut [Edge<'gc>], slot: usize) -> Type {
        let types = edges.iter_mut().map(|edge| self.on_edge(edge, |this| this.slot_type(slot)));
        types.reduce(Type::join).unwrap_or(Type::Any)
    }

    fn merge_slot(
        &mut self,
        edges: &mut [Edge<'gc>],
        slot: usize,
        block: Block,
    ) -> (Slot<'gc>, Option<Carrier>) {
        let contents: Vec<_> = edges.iter().map(|edge| edge.state.slot(slot)).collect();
        let is_stored =
            !contents.iter().any(|content| matches!(content, Slot::Held { is_stored: false, .. }));
        let values: Option<Vec<_>> = contents.iter().map(held).collect();
        if contents.iter().all(|content| *content == Slot::Dead) {
            return (Slot::Dead, None);
        } else if let Some(values) =
            values.as_ref().filter(|values| values.iter().all(|it| *it == values[0]))
        {
            return (Slot::Held { value: values[0], is_stored }, None);
        }
        let kind = self.joined_type(edges, slot);
        if is_stored {
            return (Slot::Stored(kind), None);
        }
        let bounds = |value: &Val| match *value {
            Val::Int(Integer { low, high, .. }) => Some((low, high)),
            _ => value.constant()?.as_integer().map(|it| (it, it)),
        };
        let known = values.and_then(|values| {
            values
                .iter()
                .map(bounds)
                .reduce(|a, b| a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))))?
        });
        let carrier = known.map_or(Carrier::of(kind), |(low, high)| Carrier::Int { low, high });
        (Slot::Held { value: self.carried(block, carrier), is_stored }, Some(carrier))
    }

    /// Allocates the virtual objects that the paths disagree about. Returns whether there was any.
    fn allocate_differing(&mut self, edges: &mut [Edge<'gc>]) -> bool {
        edges.iter_mut().for_each(|edge| edge.state.tidy_objects());
        let differing = edges.iter().enumerate().find_map(|(index, edge)| {
            let unlike = edge
                .state
                .objects
                .iter()
                .find(|object| edges.iter().any(|it| !it.state.objects.contains(object)));
            let misplaced = edge.state.slots.iter().enumerate().find_map(|(slot, content)| {
                match held(content)? {
                    value @ Val::Virtual(id)
                        if edges.iter().any(|it| held(&it.state.slot(slot)) != Some(value)) =>
                    {
                        Some(id)
                    }
                    _ => None,
                }
            });
            Some((index, unlike.map(|(id, _)| *id).or(misplaced)?))
        });
        differing
            .map(|(index, id)| self.on_edge(&mut edges[index], |this| this.allocate(id)))
            .is_some()
    }
}

pub(super) fn held<'gc>(slot: &Slot<'gc>) -> Option<Val<'gc>> {
    if let Slot::Held { value, .. } = slot { Some(*value) } else { None }
}

/// All but the slots of the state after `edges` meet.
fn common_knowledge<'gc>(edges: &[Edge<'gc>]) -> State<'gc> {
    let states = || edges.iter().map(|edge| &edge.state);
    let first = &edges[0].state;
    State {
        slots: Vec::new(),
        types: first
            .types
            .iter()
            .copied()
            .filter(|fact| states().all(|it| it.types.contains(fact)))
            .collect(),
        facts: first
            .facts
            .iter()
            .copied()
            .filter(|fact| states().all(|it| it.facts.contains(fact)))
            .collect(),
        has_called: states().any(|it| it.has_called),
        is_in_strip: false,
        objects: first.objects.clone(),
        open: first.open,
        checkpoint: first
            .checkpoint
            .filter(|_| states().all(|it| it.checkpoint == first.checkpoint)),
    }
}
