//! Reads a bytecode file, trusting nothing in it.

use std::sync::Arc;

use neyuki_messages::{Message, compiler as errors};
use neyuki_number::IBig;
use unsigned_varint::decode as varint;

use super::word::{Word, decode};
use super::{MAGIC, VERSION, constant_tag, role_tag};
use crate::Program;
use crate::bytecode::{
    Constant, DebugTables, Function, Number, Role, Site, Slot, UpvalueInfo, closable_registers,
};
use crate::verify::MAX_FUNCTION_DEPTH;

pub(crate) fn read(bytes: &[u8]) -> Result<Program, Message> {
    let rest = match bytes.strip_prefix(MAGIC) {
        Some(rest) => rest,
        None if MAGIC.starts_with(bytes) => return Err(errors::truncated_bytecode()),
        None => return Err(errors::not_bytecode()),
    };
    let mut reader = Reader { rest, is_stripped: false, ran_out: false };
    match reader.part("version", Reader::word)? {
        1..=VERSION => {}
        newer if newer > VERSION => return Err(errors::newer_bytecode(newer, VERSION)),
        _ => return Err(errors::malformed_bytecode("version")),
    }
    let dialect = reader.part("header", Reader::word)?;
    reader.is_stripped = reader.part("header", Reader::word)?;
    let name = reader.part("header", |reader| reader.name("=?"))?;
    let main = reader.part("function", Reader::functions)?;
    reader.part("ending", |reader| reader.rest.is_empty().then_some(()))?;
    Program::new(name.into(), dialect, main)
}

/// Each method gives `None` for bytes that have no meaning.
struct Reader<'a> {
    rest: &'a [u8],
    is_stripped: bool,
    /// Whether a failure was for want of more bytes.
    ran_out: bool,
}

impl<'a> Reader<'a> {
    fn part<T>(&mut self, part: &str, read: fn(&mut Self) -> Option<T>) -> Result<T, Message> {
        read(self).ok_or_else(|| match self.ran_out {
            true => errors::truncated_bytecode(),
            false => errors::malformed_bytecode(part),
        })
    }

    /// Reads all the functions and gives the main one.
    fn functions(&mut self) -> Option<Arc<Function>> {
        let mut orphans: Vec<(Arc<Function>, u32)> = Vec::new();
        for _ in 0..self.length()? {
            let first_child = orphans.len().checked_sub(self.word()?)?;
            let height = 1 + orphans[first_child..].iter().map(|child| child.1).max().unwrap_or(0);
            // Refused here because even dropping a deeper tree could overflow the stack.
            if height > MAX_FUNCTION_DEPTH {
                return None;
            }
            let children = orphans.drain(first_child..).map(|child| child.0).collect();
            orphans.push((Arc::new(self.function(children)?), height));
        }
        let (main, _) = orphans.pop()?;
        orphans.is_empty().then_some(main)
    }

    fn function(&mut self, children: Box<[Arc<Function>]>) -> Option<Function> {
        let mut function = Function {
            children,
            name: Some(self.name("")?).filter(|name| !name.is_empty()).map(Into::into),
            params: self.word()?,
            is_variadic: self.word()?,
            frame_size: self.word()?,
            first_line: self.word()?,
            last_line: self.word()?,
            code: self.list(|reader| decode(|| reader.word()))?,
            constants: self.list(Self::constant)?,
            listed_constants: self.list(Self::word)?,
            key_lists: self.list(|reader| reader.list(Self::word))?,
            upvalues: self.list(Self::upvalue)?,
            debug: DebugTables {
                slots: self.list(Self::slot)?,
                sites: self.list(Self::site)?,
                is_stripped: self.is_stripped,
            },
            closable: Box::default(),
        };
        function.closable = closable_registers(&function.code);
        Some(function)
    }

    fn constant(&mut self) -> Option<Constant> {
        Some(match self.word()? {
            constant_tag::NIL => Constant::Nil,
            constant_tag::BOOL => Constant::Bool(self.word()?),
            constant_tag::INTEGER => Constant::Number(IBig::from_le_bytes(self.bytes()?).into()),
            constant_tag::FLOAT => Constant::Number(Number::Float(f64::from_bits(self.word()?))),
            constant_tag::STRING => Constant::String(self.bytes()?.into()),
            _ => return None,
        })
    }

    fn upvalue(&mut self) -> Option<UpvalueInfo> {
        let name = self.name("(no name)")?.into();
        Some(UpvalueInfo { name, from: self.word()?, is_assigned: self.word()? })
    }

    fn slot(&mut self) -> Option<Slot> {
        let (register, below) = (self.word()?, self.word()?);
        let role = match self.word()? {
            role_tag::VARIABLE => {
                Role::Variable { name: self.name("(temporary)")?.into(), cell_from: self.word()? }
            }
            role_tag::STATE => Role::State,
            role_tag::OPERAND => Role::Operand,
            role_tag::INTERNAL => Role::Internal,
            _ => return None,
        };
        Some(Slot { register, role, below })
    }

    fn site(&mut self) -> Option<Site> {
        let scope = self.word()?;
        let (line, column) = if self.is_stripped { (0, 0) } else { (self.word()?, self.word()?) };
        Some(Site { line, column, scope })
    }

    fn name(&mut self, if_stripped: &'a str) -> Option<&'a str> {
        if self.is_stripped { Some(if_stripped) } else { str::from_utf8(self.bytes()?).ok() }
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.length()?;
        self.rest.split_off(..length)
    }

    fn list<T>(&mut self, read_item: impl Fn(&mut Self) -> Option<T>) -> Option<Box<[T]>> {
        (0..self.length()?).map(|_| read_item(self)).collect()
    }

    /// A count of things that each take at least a byte.
    fn length(&mut self) -> Option<usize> {
        let length = self.word()?;
        self.ran_out = length > self.rest.len();
        (!self.ran_out).then_some(length)
    }

    fn word<T: Word>(&mut self) -> Option<T> {
        let decoded = varint::u64(self.rest);
        self.ran_out = decoded == Err(varint::Error::Insufficient);
        let (word, rest) = decoded.ok()?;
        self.rest = rest;
        T::from_word(word)
    }
}
