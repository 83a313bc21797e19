//! Source text or a program on its way into a VM.

use std::borrow::Cow;
use std::sync::Arc;

use neyuki_compiler::Options;
use neyuki_messages::host;
use neyuki_syntax::Arena;

use super::{FromLuaMulti, Function, IntoLua, IntoLuaMulti, Program, Result, Table};
use crate::heap::Root;
use crate::{Dialect, Error, SyntaxError, Vm, chunk_label};

/// What [`Vm::load`] takes. Text is never read as bytecode.
pub enum Source<'a> {
    /// Source code.
    Text(Cow<'a, [u8]>),
    /// Code that is compiled already, and has its own name and dialect.
    Program(Program),
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Source<'a> {
    fn from(text: &'a T) -> Self {
        Self::Text(text.as_ref().into())
    }
}

impl From<String> for Source<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into_bytes().into())
    }
}

impl From<Program> for Source<'_> {
    fn from(program: Program) -> Self {
        Self::Program(program)
    }
}

/// Code that is about to be loaded. The static checker is not run.
#[must_use = "a chunk does nothing until it is run"]
pub struct Chunk<'a> {
    vm: &'a Vm,
    source: Source<'a>,
    name: Cow<'static, str>,
    dialect: Option<Dialect>,
    environment: Option<Table>,
    is_sealed: bool,
}

impl Vm {
    /// Starts to load source text or a [`Program`].
    pub fn load<'a>(&'a self, source: impl Into<Source<'a>>) -> Chunk<'a> {
        let (source, name) = (source.into(), "=chunk".into());
        Chunk { vm: self, source, name, dialect: None, environment: None, is_sealed: false }
    }
}

impl Chunk<'_> {
    /// Sets what errors and tracebacks call the chunk. An ending of `.nyk` or `.lua` picks the
    /// dialect.
    pub fn set_name(self, name: impl Into<String>) -> Self {
        let name = name.into();
        let name = if name.starts_with(['=', '@']) { name } else { format!("@{name}") };
        Self { name: name.into(), ..self }
    }

    /// Sets the dialect, whatever the name says.
    pub fn set_dialect(self, dialect: Dialect) -> Self {
        Self { dialect: Some(dialect), ..self }
    }

    /// Gives a Lua chunk other globals.
    pub fn set_environment(self, environment: Table) -> Self {
        Self { environment: Some(environment), ..self }
    }

    /// Makes the chunk's functions look native to every debug function, and keeps hooks out.
    pub fn set_sealed(self, is_sealed: bool) -> Self {
        Self { is_sealed, ..self }
    }

    /// Runs the chunk.
    pub fn exec(self) -> Result<()> {
        self.call(())
    }

    /// Runs the chunk with `arguments` as its `...`, and gives what it returns.
    pub fn call<R: FromLuaMulti>(self, arguments: impl IntoLuaMulti) -> Result<R> {
        self.into_function()?.call(arguments)
    }

    /// The value of the chunk as an expression or, if it is none, what it returns.
    pub fn eval<R: FromLuaMulti>(self) -> Result<R> {
        self.prefer_expression().call(())
    }

    /// Compiles the chunk, for any number of VMs on any threads to load.
    pub fn into_program(self) -> Result<Program> {
        self.compile()
    }

    /// The function that runs the chunk.
    pub fn into_function(self) -> Result<Function> {
        let program = self.compile()?;
        let dialect = program.dialect();
        self.vm.with(|cx| {
            let closure = cx.load_chunk(crate::Chunk { program, is_sealed: self.is_sealed })?;
            if let Some(environment) = &self.environment {
                let upvalue = closure.upvalue(0).filter(|_| dialect.is_lua());
                let upvalue = upvalue.ok_or_else(|| Error::Misuse(host::no_environment()))?;
                upvalue.set(cx, environment.into_raw(cx)?);
            }
            cx.host.last_loaded.set(Some(dialect));
            Ok(Function(Root::new(cx, closure)))
        })
    }

    pub(super) fn prefer_expression(self) -> Self {
        match self.compile_expression() {
            Some(program) => Self { source: program.into(), ..self },
            None => self,
        }
    }

    fn compile_expression(&self) -> Option<Program> {
        let Source::Text(text) = &self.source else { return None };
        let (arena, text) = (Arena::new(), [b"return ", &**text].concat());
        let tree = neyuki_syntax::parse(&arena, &text, self.dialect().ok()?);
        // Neyuki lets statements follow a `return`.
        let tree = Some(tree).filter(|tree| tree.block.statements.len() == 1)?;
        neyuki_compiler::compile_chunk(&tree, &self.name, Options::default()).ok()
    }

    fn compile(&self) -> Result<Program> {
        let (text, dialect) = match &self.source {
            Source::Text(text) => (text, self.dialect()?),
            Source::Program(program) => return Ok(program.clone()),
        };
        neyuki_compiler::compile(text, &self.name, dialect).map_err(|details| {
            let message = details.one_line(&chunk_label(&self.name, dialect));
            Error::Syntax(Arc::new(SyntaxError { message, details }))
        })
    }

    fn dialect(&self) -> Result<Dialect> {
        let named = self.dialect.or_else(|| Dialect::of_path(&*self.name));
        self.vm.with(|cx| Ok(named.unwrap_or(cx.host.dialect.get())))
    }
}
