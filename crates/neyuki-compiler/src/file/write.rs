//! Writes a bytecode file.

use neyuki_number::IBig;

use super::word::{Word, encode};
use super::{MAGIC, constant_tag, role_tag, version_of};
use crate::Program;
use crate::bytecode::{Constant, DebugTables, Function, Number, Role, Slot};

pub(crate) fn write(program: &Program, strip: bool) -> Vec<u8> {
    let mut writer = Writer { out: MAGIC.to_vec(), strip: strip || program.main().is_stripped() };
    writer.word(lowest_version(program.main()));
    writer.word(program.dialect());
    writer.word(writer.strip);
    writer.name(program.name());
    writer.word(count_functions(program.main()));
    writer.function(program.main());
    writer.out
}

fn count_functions(function: &Function) -> usize {
    1 + function.children.iter().map(|child| count_functions(child)).sum::<usize>()
}

struct Writer {
    out: Vec<u8>,
    strip: bool,
}

impl Writer {
    fn function(&mut self, function: &Function) {
        function.children.iter().for_each(|child| self.function(child));
        self.word(function.children.len());
        self.name(function.name.as_deref().unwrap_or_default());
        self.word(function.params);
        self.word(function.is_variadic);
        self.word(function.frame_size);
        self.word(function.first_line);
        self.word(function.last_line);
        self.list(&function.code, |writer, op| encode(*op, |word| writer.word(word)));
        self.list(&function.constants, Self::constant);
        self.words(&function.listed_constants);
        self.list(&function.key_lists, |writer, keys| writer.words(keys));
        self.list(&function.upvalues, |writer, upvalue| {
            writer.name(&upvalue.name);
            writer.word(upvalue.from);
            writer.word(upvalue.is_assigned);
        });
        self.debug_tables(&function.debug);
    }

    fn constant(&mut self, constant: &Constant) {
        match constant {
            Constant::Nil => self.word(constant_tag::NIL),
            Constant::Bool(value) => {
                self.word(constant_tag::BOOL);
                self.word(*value);
            }
            Constant::Number(Number::Int(integer)) => self.integer(&IBig::from(*integer)),
            Constant::Number(Number::Big(integer)) => self.integer(integer.as_ibig()),
            Constant::Number(Number::Float(float)) => {
                self.word(constant_tag::FLOAT);
                self.word(float.to_bits());
            }
            Constant::String(bytes) => {
                self.word(constant_tag::STRING);
                self.bytes(bytes);
            }
        }
    }

    fn integer(&mut self, integer: &IBig) {
        self.word(constant_tag::INTEGER);
        self.bytes(&integer.to_le_bytes());
    }

    fn debug_tables(&mut self, tables: &DebugTables) {
        self.list(&tables.slots, Self::slot);
        self.list(&tables.sites, |writer, site| {
            writer.word(site.scope);
            if !writer.strip {
                writer.word(site.line);
                writer.word(site.column);
            }
        });
    }

    fn slot(&mut self, slot: &Slot) {
        self.word(slot.register);
        self.word(slot.below);
        match &slot.role {
            Role::Variable { name, cell_from } => {
                self.word(role_tag::VARIABLE);
                self.name(name);
                self.word(*cell_from);
            }
            Role::State => self.word(role_tag::STATE),
            Role::Operand => self.word(role_tag::OPERAND),
            Role::Internal => self.word(role_tag::INTERNAL),
        }
    }

    fn name(&mut self, name: &str) {
        if !self.strip {
            self.bytes(name.as_bytes());
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.word(bytes.len());
        self.out.extend_from_slice(bytes);
    }

    fn words(&mut self, words: &[impl Word]) {
        self.list(words, |writer, word| writer.word(*word));
    }

    fn list<T>(&mut self, items: &[T], write_item: impl Fn(&mut Self, &T)) {
        self.word(items.len());
        items.iter().for_each(|item| write_item(self, item));
    }

    fn word(&mut self, value: impl Word) {
        self.out.extend_from_slice(unsigned_varint::encode::u64(value.to_word(), &mut [0; 10]));
    }
}

/// A file states the lowest version that can hold it, so that older runtimes read what they can.
fn lowest_version(function: &Function) -> u32 {
    let children = function.children.iter().map(|child| lowest_version(child));
    function.code.iter().map(version_of).chain(children).fold(1, u32::max)
}
