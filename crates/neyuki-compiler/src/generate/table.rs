//! Table constructors.

use neyuki_syntax::Span;
use neyuki_syntax::ast::{Expr, ExprKind, Field, Key};

use super::call::has_call;
use super::value::Value;
use super::{Generator, UNDECIDED, last};
use crate::bytecode::{Const, Count, Op, Reg};

/// The most fields that one `NewRecord` sets.
const MAX_RECORD_KEYS: usize = 32;
/// How many items wait in registers before they are stored. It is Lua's number, which decides
/// whether an item or a `[key] =` field wins.
const ITEM_BATCH: u16 = 50;

/// A table under construction. Its items wait in the registers at the top of the stack.
struct Constructor {
    table: Reg,
    /// Whether the table exists. If not, the first batch of items makes it, in their place.
    is_made: bool,
    capacity: u32,
    stored: u32,
}

/// The keys that one `NewRecord` sets.
pub(super) struct RecordKeys {
    keys: [Const; MAX_RECORD_KEYS],
    count: usize,
}

impl RecordKeys {
    /// The longest run at the start of `keys` that qualifies.
    pub fn leading(keys: impl Iterator<Item = Const>) -> Self {
        let mut run = Self { keys: [Const(0); MAX_RECORD_KEYS], count: 0 };
        for key in keys.take(MAX_RECORD_KEYS) {
            if run.as_slice().contains(&key) {
                break;
            }
            run.keys[run.count] = key;
            run.count += 1;
        }
        run
    }

    pub fn as_slice(&self) -> &[Const] {
        &self.keys[..self.count]
    }
}

impl<'a> Generator<'a, '_> {
    pub(super) fn table(&mut self, fields: &[Field<'a>], span: Span) -> Value {
        let is_item = |field: &&Field<'_>| matches!(field.key, Key::Positional);
        let capacity = fields.iter().filter(is_item).count() as u32;
        let mut constructor =
            Constructor { table: self.top(), is_made: false, capacity, stored: 0 };
        self.report_opening(fields);
        if fields.first().is_some_and(|first| is_item(&first)) {
            return self.fill(&mut constructor, fields, last(span));
        }
        let (record, count) = self.record(fields);
        if count == fields.len() && self.is_on_cursor_line(last(span)) {
            return record;
        }
        self.push(record);
        constructor.is_made = true;
        self.fill(&mut constructor, &fields[count..], last(span))
    }

    /// Lua makes the table before its fields, on the line of the token before the brace.
    fn report_opening(&mut self, fields: &[Field<'a>]) {
        if fields.first().is_some_and(|first| !self.is_on_cursor_line(first.value.span.start)) {
            self.report_line();
        }
    }

    /// Compiles the leading fields with distinct names, and says how many those are.
    fn record(&mut self, fields: &[Field<'a>]) -> (Value, usize) {
        let keys = RecordKeys::leading(fields.iter().map_while(|field| self.field_name(field)));
        let first = self.top();
        for field in &fields[..keys.count] {
            self.cursor = field.value.span.start;
            self.push_expression(&field.value);
            // Lua stores each field where its value ends.
            if !self.has_emitted_on_cursor_line() {
                self.report_line();
            }
        }
        self.free_from(first);
        (self.new_record(first, &keys), keys.count)
    }

    pub(super) fn new_record(&mut self, first: Reg, keys: &RecordKeys) -> Value {
        self.frame.cover(first, 1);
        let keys = self.pool.key_list(keys.as_slice());
        self.computed(Op::NewRecord { dst: UNDECIDED, first, keys }, self.cursor)
    }

    fn field_name(&mut self, field: &Field<'a>) -> Option<Const> {
        match field.key {
            Key::Named(word) => Some(self.word(word)),
            Key::Computed(&Expr { kind: ExprKind::String(bytes), span }) => {
                Some(self.listed_string(bytes, span.start))
            }
            _ => None,
        }
    }

    fn fill(
        &mut self,
        constructor: &mut Constructor,
        fields: &[Field<'a>],
        close_at: u32,
    ) -> Value {
        // In Lua an item overwrites the `[key] =` fields of its batch, even those that follow it.
        let is_computed = |field: &Field<'_>| matches!(field.key, Key::Computed(_));
        let items_wait =
            self.is_lua() && constructor.capacity > 0 && fields.iter().any(is_computed);
        if items_wait && !constructor.is_made {
            self.store_items(constructor);
        }
        let mut is_open = false;
        for (index, field) in fields.iter().enumerate() {
            let is_item = matches!(field.key, Key::Positional);
            if self.waiting(constructor) == ITEM_BATCH || !(is_item || items_wait) {
                self.store_items(constructor);
            }
            if !is_item {
                self.keyed_field(constructor.table, field);
            } else if index + 1 < fields.len() {
                self.push_expression(&field.value);
            } else {
                is_open = self.push_last(&field.value, close_at);
            }
        }
        self.cursor = close_at;
        self.finish_table(constructor, is_open)
    }

    fn finish_table(&mut self, constructor: &Constructor, is_open: bool) -> Value {
        let count = if is_open { Count::Open } else { Count::Fixed(self.waiting(constructor)) };
        let op = constructor.store(count);
        if !constructor.is_made {
            return self.computed(op, self.cursor);
        }
        if count != Count::Fixed(0) {
            self.emit(op);
        } else if constructor.capacity > 0 {
            // Lua stores its last items only now.
            self.report_line();
        }
        Value::Register(constructor.table)
    }

    fn keyed_field(&mut self, table: Reg, field: &Field<'a>) {
        let mark = self.top();
        let key = match field.key {
            Key::Computed(key) => {
                let key = self.expression(key);
                self.hold(key, || has_call(&field.value))
            }
            _ => self.field_name(field).map_or_else(|| self.nil(), Value::Constant),
        };
        self.cursor = field.value.span.start;
        let value = self.expression(&field.value);
        let src = self.source(value);
        let key = self.source(key);
        self.emit(Op::InitIndex { table, key, src });
        self.free_from(mark);
    }

    /// Takes a register for a table of `length` values, each of which `push_item` pushes.
    pub(super) fn push_array<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        length: usize,
        push_item: impl Fn(&mut Self, T) -> Reg,
    ) -> Reg {
        let mut constructor =
            Constructor { table: self.top(), is_made: false, capacity: length as u32, stored: 0 };
        for item in items {
            push_item(self, item);
            if self.waiting(&constructor) == ITEM_BATCH {
                self.store_items(&mut constructor);
            }
        }
        self.store_items(&mut constructor);
        constructor.table
    }

    fn waiting(&self, constructor: &Constructor) -> u16 {
        self.top().0.saturating_sub(constructor.first_item().0)
    }

    /// Stores the items that wait, making the table if need be.
    fn store_items(&mut self, constructor: &mut Constructor) {
        let count = self.waiting(constructor);
        if count > 0 || !constructor.is_made {
            self.emit(constructor.store(Count::Fixed(count)));
            constructor.is_made = true;
            constructor.stored += u32::from(count);
            self.free_from(constructor.table);
            self.reserve();
        }
    }
}

impl Constructor {
    fn first_item(&self) -> Reg {
        Reg(self.table.0 + u16::from(self.is_made))
    }

    /// The instruction that stores `count` waiting items.
    fn store(&self, count: Count) -> Op {
        let (table, first) = (self.table, self.first_item());
        if self.is_made {
            Op::InitList { table, first, count, index: self.stored + 1 }
        } else {
            Op::NewArray { dst: table, first, count, capacity: self.capacity }
        }
    }
}
