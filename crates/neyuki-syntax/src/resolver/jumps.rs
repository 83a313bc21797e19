//! Labels, `goto`, `break` and `continue`.

use foldhash::HashMap;
use neyuki_messages::{Message, syntax};

use super::Resolver;
use crate::ast::{Block, FunctionId, Label, StatementKind};
use crate::{LabelId, Span, Symbol};

/// The labels of the open blocks. A block's are all entered when it opens, so that a `goto`
/// finds its label at once, whichever comes first.
#[derive(Default)]
pub(super) struct Labels<'a> {
    entries: Vec<Entry<'a>>,
    /// The innermost entry for each name.
    innermost: HashMap<(FunctionId, Symbol), usize>,
    count: u32,
    /// Jumps without a target. Lua reports them when their function ends.
    dangling: Vec<(Message, Span)>,
}

struct Entry<'a> {
    label: &'a Label,
    /// The entry of the same name that this one hides.
    outer: Option<usize>,
    first_goto: Option<Span>,
}

impl<'a> Resolver<'a> {
    /// Enters the labels of `block`, and returns a mark for [`Self::leave_labels`].
    #[inline]
    pub(super) fn enter_labels(&mut self, block: &Block<'a>, has_condition: bool) -> usize {
        let labels = &mut self.labels;
        let mark = labels.entries.len();
        if !self.has_labels {
            return mark;
        }
        let mut ends_block = !has_condition;
        for statement in block.statements.iter().rev() {
            let StatementKind::Label(label) = statement.kind else {
                ends_block = false;
                continue;
            };
            label.ends_block.set(ends_block);
            label.id.set(LabelId(labels.count));
            labels.count += 1;
            let key = (self.function.id, label.name.symbol);
            // A repeat within the block is passed over, so that no chain is longer than the nesting.
            let outer = match labels.innermost.insert(key, labels.entries.len()) {
                Some(repeat) if repeat >= mark => labels.entries[repeat].outer,
                outer => outer,
            };
            labels.entries.push(Entry { label, outer, first_goto: None });
        }
        mark
    }

    #[inline]
    pub(super) fn leave_labels(&mut self, mark: usize) {
        for entry in self.labels.entries.drain(mark..).rev() {
            let key = (self.function.id, entry.label.name.symbol);
            match entry.outer {
                Some(outer) => self.labels.innermost.insert(key, outer),
                None => self.labels.innermost.remove(&key),
            };
        }
    }

    pub(super) fn goto(&mut self, goto: &Label, span: Span) {
        let Some(&index) = self.labels.innermost.get(&(self.function.id, goto.name.symbol)) else {
            let name = self.names.text(goto.name.symbol);
            let message = syntax::no_visible_label(name, self.lines.line(goto.name.span.start));
            return self.labels.dangling.push((message, span));
        };
        let entry = &mut self.labels.entries[index];
        goto.id.set(entry.label.id());
        entry.first_goto.get_or_insert(span);
    }

    pub(super) fn label(&mut self, label: &Label, span: Span) {
        let index = self.labels.innermost[&(self.function.id, label.name.symbol)];
        let name = self.names.text(label.name.symbol);
        let entry = &self.labels.entries[index];
        let rival = match entry.outer {
            Some(outer) if entry.label.id() == label.id() => self.first_label(outer, span),
            _ => Some(entry.label).filter(|first| first.id() != label.id()),
        };
        if let Some(rival) = rival {
            let message = syntax::repeated_label(name, self.lines.line(rival.name.span.start));
            self.report(message, span, span.end);
        } else if let Some(goto) = entry.first_goto.filter(|_| !label.ends_block())
            && let Some(local) = self.declared_after(goto.start)
        {
            let line = self.lines.line(goto.end);
            self.report(
                syntax::jump_into_scope(name, line, self.names.text(local.name)),
                goto,
                span.end,
            );
        }
    }

    /// The label at `index` or one that it hides, if any of them stands before `span`.
    fn first_label(&self, index: usize, span: Span) -> Option<&'a Label> {
        std::iter::successors(Some(index), |&index| self.labels.entries[index].outer)
            .map(|index| self.labels.entries[index].label)
            .find(|label| label.name.span.start < span.start)
    }

    pub(super) fn require_loop(&mut self, keyword: &str, span: Span) {
        if !self.function.in_loop {
            let message = syntax::outside_loop(keyword, self.lines.line(span.start));
            self.labels.dangling.push((message, span));
        }
    }

    /// Reports the jumps that lead nowhere in the function that spans `function`.
    pub(super) fn report_dangling(&mut self, function: Span) {
        let first = self.labels.dangling.partition_point(|(_, jump)| jump.start < function.start);
        for (message, jump) in self.labels.dangling.split_off(first) {
            self.report(message, jump, function.end);
        }
    }
}
