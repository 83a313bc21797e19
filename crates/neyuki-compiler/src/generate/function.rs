//! Whole functions: their start, their upvalues, and their finished form.

use std::sync::Arc;

use neyuki_syntax::{Span, VariableId, ast};

use super::buffers::{Buffers, MAX_RECYCLED, take_exact};
use super::place::Place;
use super::value::Value;
use super::{Generator, UNDECIDED, last};
use crate::Options;
use crate::bytecode::{
    Capture, Child, DebugTables, Function, Op, Upvalue, UpvalueInfo, closable_registers,
};
use crate::verify::verify_alone;

const MAX_UPVALUES: usize = 10_000;
const MAX_INSTRUCTIONS: usize = 1 << 28;

/// The outer variables that a function uses, each with the offset of its first use.
type Uses = Vec<(VariableId, u32)>;

impl<'a> Generator<'a, '_> {
    pub(super) fn main(mut self: Box<Self>, options: Options) -> Function {
        let block = &self.chunk.block;
        if self.is_lua() {
            self.upvalue(VariableId::ENVIRONMENT, 0);
        }
        if options.top_level_globals {
            self.make_globals(block);
        }
        self.statements(block, |_| {});
        self.return_statement(&[], self.cursor);
        self.finish(None, 0, true, 0).0
    }

    pub(super) fn closure(&mut self, source: &ast::Function<'a>, name: Option<Box<str>>) -> Value {
        let (first_line, end) = (self.line(source.span.start), last(source.span));
        let mut inner =
            Generator::new(self.chunk, self.shared, Some(source.id), first_line, self.depth + 1);
        inner.cursor = source.span.start;
        inner.declare_arrivals(source.parameters.iter().map(|declared| &declared.name));
        inner.statements(&source.body, |_| {});
        let finished = inner.end_function(source, name);
        self.cursor = end;
        self.capture(finished, source.span.start)
    }

    fn end_function(
        mut self: Box<Self>,
        source: &ast::Function<'a>,
        name: Option<Box<str>>,
    ) -> (Function, Uses) {
        self.cursor = last(source.span);
        self.return_statement(&[], self.cursor);
        let last_line = self.line(self.cursor);
        self.finish(name, source.parameters.len() as u16, source.is_variadic, last_line)
    }

    /// Tells a child where its upvalues come from.
    fn capture(&mut self, (mut child, uses): (Function, Uses), at: u32) -> Value {
        for (upvalue, (id, first_use)) in child.upvalues.iter_mut().zip(uses) {
            upvalue.from = match self.variable(id, first_use) {
                Place::Cell(cell) => Capture::Local(cell),
                _ => Capture::Upvalue(self.upvalue(id, first_use)),
            };
        }
        self.add_child(child, at)
    }

    pub(super) fn add_child(&mut self, function: Function, at: u32) -> Value {
        let child = Child(self.children.len() as u32);
        self.children.push((Arc::new(function), at));
        self.computed(Op::Closure { dst: UNDECIDED, child }, self.cursor)
    }

    /// The upvalue for an outer variable that is used at the offset `at`.
    pub(super) fn upvalue(&mut self, id: VariableId, at: u32) -> Upvalue {
        let entry = self.upvalues.entry(id);
        let index = entry.index();
        let first_use = entry.or_insert(at);
        *first_use = at.min(*first_use);
        if index >= MAX_UPVALUES {
            self.pass_limit("upvalues", MAX_UPVALUES);
        }
        Upvalue(index.min(MAX_UPVALUES) as u16)
    }

    pub(super) fn finish(
        mut self: Box<Self>,
        name: Option<Box<str>>,
        params: u16,
        is_variadic: bool,
        last_line: u32,
    ) -> (Function, Uses) {
        if self.code.len() > MAX_INSTRUCTIONS {
            self.pass_limit("instructions", MAX_INSTRUCTIONS);
        }
        let uses = self.upvalues_in_source_order();
        let (constants, listed_constants) = self.take_constants();
        let function = Function {
            name,
            params,
            is_variadic,
            frame_size: self.frame.size.max(1),
            children: self.children_in_source_order(),
            upvalues: uses.iter().map(|&(id, _)| self.describe_upvalue(id)).collect(),
            closable: closable_registers(&self.code),
            listed_constants,
            constants,
            key_lists: self.pool.take_key_lists(),
            first_line: self.first_line,
            last_line,
            code: take_exact(&mut self.code),
            debug: DebugTables {
                sites: take_exact(&mut self.sites),
                slots: take_exact(&mut self.frame.slots),
                is_stripped: false,
            },
        };
        // Now it is still in the processor's cache.
        if self.shared.error.is_none()
            && let Err(message) = verify_alone(&function, self.depth)
        {
            self.fail(message, Span::default());
        }
        // Emptying a hash table takes as long as it is large, so large ones are not kept.
        if function.constants.len() + uses.len() <= MAX_RECYCLED {
            self.recycle();
        }
        (function, uses)
    }

    fn recycle(self: Box<Self>) {
        let Self { shared, depth, code, sites, frame, pool, upvalues, .. } = *self;
        let buffers = Buffers { code, sites, frame: frame.emptied(), pool, upvalues };
        if depth > 1 { shared.spare.push(buffers) } else { buffers.retire() }
    }

    fn describe_upvalue(&mut self, id: VariableId) -> UpvalueInfo {
        let variable = &self.chunk.variables[id];
        UpvalueInfo {
            name: self.shared_text(variable.name),
            from: Capture::Upvalue(Upvalue(0)),
            // A forward reference initialises the variable to nil, and its declaration assigns it.
            is_assigned: variable.is_assigned || variable.is_forward,
        }
    }

    fn upvalues_in_source_order(&mut self) -> Uses {
        if self.upvalues.is_empty() {
            return Vec::new();
        }
        let mut uses: Uses = self.upvalues.drain(..).collect();
        if let Some(moved_to) = sort_by_offset(&mut uses) {
            let renumber = |it: &mut Upvalue| it.0 = moved_to[usize::from(it.0)] as u16;
            for op in &mut self.code {
                if let Op::GetUpvalue { upvalue, .. }
                | Op::SetUpvalue { upvalue, .. }
                | Op::GetEnv { env: upvalue, .. }
                | Op::SetEnv { env: upvalue, .. } = op
                {
                    renumber(upvalue);
                }
            }
            for inherited in
                self.children.iter_mut().flat_map(|child| &mut Arc::make_mut(&mut child.0).upvalues)
            {
                if let Capture::Upvalue(upvalue) = &mut inherited.from {
                    renumber(upvalue);
                }
            }
        }
        uses
    }

    fn children_in_source_order(&mut self) -> Box<[Arc<Function>]> {
        if let Some(moved_to) = sort_by_offset(&mut self.children) {
            for op in &mut self.code {
                if let Op::Closure { child, .. } = op {
                    child.0 = moved_to[child.0 as usize];
                }
            }
        }
        let mut children = Vec::with_capacity(self.children.len());
        children.extend(self.children.drain(..).map(|child| child.0));
        children.into()
    }
}

/// Sorts `items`, which are out of order only where evaluation does not follow the source. If any
/// moved, gives the new index for each old one.
fn sort_by_offset<T>(items: &mut [(T, u32)]) -> Option<Vec<u32>> {
    if items.is_sorted_by_key(|item| item.1) {
        return None;
    }
    let mut order: Vec<_> = (0..items.len()).collect();
    order.sort_by_key(|&index| items[index].1);
    items.sort_by_key(|item| item.1);
    let mut moved_to = vec![0; items.len()];
    (0..).zip(order).for_each(|(new, old)| moved_to[old] = new);
    Some(moved_to)
}
