//! Bytecode that has passed the verifier.

use std::sync::Arc;

use neyuki_messages::{Dialect, Message};
use neyuki_syntax::{Chunk, Span};

use crate::bytecode::Function;
use crate::generate::generate;
use crate::{Options, file, verify};

/// A chunk of verified bytecode. Clones share it, across threads too.
///
/// There is no way to make one that has not passed the verifier, so a VM may trust every index and
/// register in it. Its `Display` is the disassembly.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    name: Arc<str>,
    dialect: Dialect,
    main: Arc<Function>,
}

impl Program {
    pub(crate) fn new(
        name: Arc<str>,
        dialect: Dialect,
        main: Arc<Function>,
    ) -> Result<Self, Message> {
        verify::verify(&main)?;
        Ok(Self { name, dialect, main })
    }

    /// The generator runs the verifier itself.
    pub(crate) fn generate(
        chunk: &Chunk<'_>,
        name: &str,
        options: Options,
    ) -> Result<Self, (Message, Span)> {
        let main = Arc::new(generate(chunk, options)?);
        Ok(Self { name: name.into(), dialect: chunk.dialect, main })
    }

    /// Reads and verifies a bytecode file. Any bytes may be given.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Message> {
        file::read(bytes)
    }

    /// The program as a bytecode file. `strip` leaves out names, lines and columns.
    pub fn to_bytes(&self, strip: bool) -> Vec<u8> {
        file::write(self, strip)
    }

    /// A program of the same name and dialect that starts at `main`, which is verified anew.
    pub fn with_main(&self, main: &Arc<Function>) -> Result<Self, Message> {
        Self::new(self.name.clone(), self.dialect, main.clone())
    }

    /// The chunk's name as it was given to the compiler; `=?` if it was stripped.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The language whose rules the instructions follow.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// The function that runs the chunk. A Lua chunk's has one upvalue, `_ENV`.
    pub fn main(&self) -> &Arc<Function> {
        &self.main
    }
}
