//! The lists of variables that a client can open: the scopes of a frame, and the inside of values.
//!
//! A list has indexed rows, which editors fetch page by page, and then named rows. Nothing is
//! copied when a list is handed out, so its rows always show what the program holds now.

use std::collections::HashSet;
use std::ops::Range;

use neyuki_messages::debugger;
use neyuki_vm::introspect::{Entry, Inspector, Introspect, Key, Query, Scope};
use neyuki_vm::{Dialect, Frame, Type, Value};

use super::display;
use super::kept::Kept;
use super::requests::page;
use super::stack::{Stop, innermost_frame};
use crate::protocol::{self, Answer, Contents, Filter, Page, Shown, Variable};

/// In a table with more keys than this outside its sequence, all rows count as indexed.
const MOST_NAMED_FIELDS: usize = 1000;
const ALL: Range<usize> = 0..usize::MAX;

#[derive(Clone, Copy)]
pub struct List {
    subject: Subject,
    /// The id of the frame in which new values are evaluated, unless that is the innermost one.
    frame: Option<usize>,
    indexed: usize,
}

#[derive(Clone, Copy)]
enum Subject {
    Locals,
    Upvalues,
    Constants,
    Inside(Kept),
}

/// One variable, and its place in the program.
struct Row<'gc> {
    name: String,
    value: Value<'gc>,
    scope: Scope<Inspector<'gc>>,
    index: usize,
}

impl Stop {
    /// The scopes of a frame. A native or sealed one has none.
    pub fn scopes(&mut self, vm: Inspector, id: usize) -> Answer<Vec<protocol::Scope>> {
        let Ok(proto) = vm.frame_info(self.frame(vm, id)?).proto else { return Ok(Vec::new()) };
        let mut scopes = Vec::new();
        let own = [
            ("Locals", Subject::Locals),
            ("Upvalues", Subject::Upvalues),
            ("Constants", Subject::Constants),
        ];
        for (name, subject) in own {
            let list = List { subject, frame: Some(id), indexed: 0 };
            let contents = self.hand_out(list, self.rows(vm, list, ALL)?.len());
            scopes.push(protocol::Scope { name, expensive: false, contents });
        }
        for globals in vm.find(Query::Globals(vm.proto_info(proto).dialect)) {
            let contents = self.open(vm, globals, Some(id));
            scopes.push(protocol::Scope { name: "Globals", expensive: true, contents });
        }
        Ok(scopes)
    }

    pub fn variables(&mut self, vm: Inspector, id: usize, wanted: Page) -> Answer<Vec<Variable>> {
        let (list, Range { start, end }) = (self.list(id)?, page(wanted.start, wanted.count));
        let range = match wanted.filter {
            None => start..end,
            Some(Filter::Indexed) => start..end.min(list.indexed),
            Some(Filter::Named) => {
                start.saturating_add(list.indexed)..end.saturating_add(list.indexed)
            }
        };
        let rows = self.rows(vm, list, range)?.into_iter();
        Ok(rows
            .map(|row| Variable { name: row.name, shown: self.show(vm, row.value, list.frame) })
            .collect())
    }

    /// The frame in which to evaluate a new value for a variable, if there is such a variable.
    pub fn frame_of_variable<'gc>(
        &self,
        vm: Inspector<'gc>,
        id: usize,
        name: &str,
    ) -> Answer<Frame<'gc>> {
        self.row(vm, id, name)?;
        self.frame_or_innermost(vm, self.list(id)?.frame)
    }

    pub fn frame_or_innermost<'gc>(
        &self,
        vm: Inspector<'gc>,
        id: Option<usize>,
    ) -> Answer<Frame<'gc>> {
        match id {
            Some(id) => self.frame(vm, id),
            None => innermost_frame(vm).ok_or_else(debugger::not_stopped),
        }
    }

    pub fn assign<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        id: usize,
        name: &str,
        value: Value<'gc>,
    ) -> Answer<Shown> {
        let Row { scope, index, .. } = self.row(vm, id, name)?;
        vm.set(scope, index, value).map_err(|_| debugger::read_only(name))?;
        Ok(self.show(vm, value, self.list(id)?.frame))
    }

    /// Describes `value`, which was found in the frame with the id `frame`.
    pub fn show<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        value: Value<'gc>,
        frame: Option<usize>,
    ) -> Shown {
        let contents = match value.type_of() {
            Type::Table | Type::Function | Type::UserData => self.open(vm, value, frame),
            _ => Contents::default(),
        };
        Shown { value: display::preview(vm, value), kind: value.type_name(), contents }
    }

    fn open<'gc>(
        &mut self,
        vm: Inspector<'gc>,
        value: Value<'gc>,
        frame: Option<usize>,
    ) -> Contents {
        let fields = vm.list(Scope::Fields(value), ALL).unwrap_or_default();
        let items = display::leading_items(&fields);
        let indexed = if fields.len() - items > MOST_NAMED_FIELDS { fields.len() } else { items };
        match fields.len() + attachments(vm, value).len() {
            0 if value.type_of() != Type::Table => Contents::default(),
            rows => {
                let subject = Subject::Inside(Kept::new(vm, value));
                self.hand_out(List { subject, frame, indexed }, rows)
            }
        }
    }

    fn hand_out(&mut self, list: List, rows: usize) -> Contents {
        self.lists.push(list);
        Contents {
            variables_reference: self.lists.len(),
            indexed_variables: list.indexed,
            named_variables: rows - list.indexed,
        }
    }

    fn list(&self, id: usize) -> Answer<List> {
        let list = self.lists.get(id.wrapping_sub(1)).copied();
        list.ok_or_else(|| debugger::unknown_id("list of variables", id))
    }

    fn row<'gc>(&self, vm: Inspector<'gc>, id: usize, name: &str) -> Answer<Row<'gc>> {
        let row = self.rows(vm, self.list(id)?, ALL)?.into_iter().find(|row| row.name == name);
        row.ok_or_else(|| debugger::unknown_variable(name))
    }

    fn rows<'gc>(
        &self,
        vm: Inspector<'gc>,
        list: List,
        range: Range<usize>,
    ) -> Answer<Vec<Row<'gc>>> {
        let frame = || self.frame_or_innermost(vm, list.frame);
        let all = match list.subject {
            Subject::Inside(value) => return Ok(inside(vm, value.get(vm), range)),
            Subject::Locals => locals(vm, frame()?),
            Subject::Upvalues => upvalues(vm, vm.frame_info(frame()?).function),
            Subject::Constants => {
                let proto = vm.frame_info(frame()?).proto.into_iter();
                proto.flat_map(|proto| rows(vm, Scope::Constants(proto), "", ALL)).collect()
            }
        };
        Ok(all.into_iter().take(range.end).skip(range.start).collect())
    }
}

/// The rows of `scope`. One that has no name of its own is numbered from 1, after `prefix`.
fn rows<'gc>(
    vm: Inspector<'gc>,
    scope: Scope<Inspector<'gc>>,
    prefix: &str,
    range: Range<usize>,
) -> Vec<Row<'gc>> {
    let row = |(index, Entry { key, value }): (usize, Entry<Inspector<'gc>>)| {
        let name = match key {
            Key::Name(name) if !name.is_empty() => name.into(),
            Key::Value(key) => display::key(vm, key),
            _ => format!("{prefix}[{}]", index + 1),
        };
        Row { name, value, scope, index }
    };
    range.clone().zip(vm.list(scope, range).unwrap_or_default()).map(row).collect()
}

fn locals<'gc>(vm: Inspector<'gc>, frame: Frame<'gc>) -> Vec<Row<'gc>> {
    let (mut locals, mut names) = (rows(vm, Scope::Locals(frame), "", ALL), HashSet::new());
    // A variable is set by its name, so the one that source text would mean keeps that.
    for local in locals.iter_mut().rev() {
        if !names.insert(local.name.clone()) {
            local.name = format!("{} (shadowed, slot {})", local.name, local.index + 1);
        }
    }
    locals.extend(rows(vm, Scope::Varargs(frame), "...", ALL));
    locals
}

/// The upvalues of a function, without the `_ENV` that a Lua chunk never declares.
fn upvalues<'gc>(vm: Inspector<'gc>, function: Value<'gc>) -> Vec<Row<'gc>> {
    let environment = vm.proto_of(function).ok().and_then(|it| vm.proto_info(it).environment);
    let mut upvalues = rows(vm, Scope::Upvalues(function), "", ALL);
    upvalues.retain(|upvalue| Some(upvalue.index) != environment);
    upvalues
}

/// The fields of `value` and then its attachments, as far as they lie in `range`.
fn inside<'gc>(vm: Inspector<'gc>, value: Value<'gc>, range: Range<usize>) -> Vec<Row<'gc>> {
    let mut found = rows(vm, Scope::Fields(value), "", range.clone());
    if found.len() < range.len() {
        let fields = vm.list(Scope::Fields(value), ALL).map_or(0, |fields| fields.len());
        let numbered = (fields..).zip(attachments(vm, value));
        found.extend(numbered.filter(|(index, _)| range.contains(index)).map(|(_, row)| row));
    }
    found
}

/// What a value refers to besides its fields.
fn attachments<'gc>(vm: Inspector<'gc>, value: Value<'gc>) -> Vec<Row<'gc>> {
    if value.is_function() {
        return upvalues(vm, value);
    }
    // Tables and userdata have the same metatable in both dialects.
    let metatable = Scope::Metatable(value, Dialect::Lua);
    let attached = |(name, scope): (&str, _)| {
        let value = vm.get(scope, 0).ok()?.value;
        (!value.is_nil()).then(|| Row { name: name.into(), value, scope, index: 0 })
    };
    let places = [("(metatable)", metatable), ("(user value)", Scope::UserValues(value))];
    places.into_iter().filter_map(attached).collect()
}
