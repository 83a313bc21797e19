//! Turning text and bytecode into functions. A chunk's dialect is the one that the extension of
//! its name gives, or else that of the function which loads it.

use std::path::Path;

use bstr::ByteSlice;
use neyuki_compiler::{Program, compile_chunk, is_bytecode};
use neyuki_messages::{Message, base};
use neyuki_syntax::{Arena, decode_source, parse};
use neyuki_vm::native::{Args, Argument, Builtin, Continuation, Fault, Result, Step};
use neyuki_vm::{Chunk, Closure, Cx, Dialect, Str, Trace, Value, chunk_label, native};

use crate::job::nth;
use crate::options::Checker;
use crate::system::{self, reason};
use crate::{Module, Options};

pub static MODULE: Module =
    Module { name: "", shared: &[&LOAD], neyuki: &[], lua: &[], complete: |_, _, _| Ok(()) };

pub static FILE_MODULE: Module = Module { shared: &[&DOFILE, &LOADFILE], ..MODULE };

/// Compiles `chunk` into a function, or returns nil and a message. `chunk` is a string, or a
/// function that returns its pieces. `mode` is `"t"` for text only, `"b"` for bytecode only, or
/// `"bt"`. `env` takes the place of the globals in a Lua chunk.
///
/// ```nyk
/// assert(load("return 2 ^ 3")() == 8)
/// assert(load("return x", "settings.lua", "t", { x = 5 })() == 5)
/// ```
#[native(returns = "(function?, string?)")]
fn load<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    chunk: Option<Value<'gc>>,
    _name: Option<Str<'gc>>,
    _mode: Option<Str<'gc>>,
    _env: Option<Value<'gc>>,
) -> Result<'gc, Step<'gc>> {
    let chunk = chunk.into();
    match Str::exact(chunk).or_else(|| Str::coerce(cx, args.dialect(), chunk)) {
        Some(text) => load_text(cx, args, &text, Some(text)),
        None if chunk.is_function() => {
            Ok(cx.call_then(cx.builtin(Builtin::ProtectedCall), &[chunk], Reading(Vec::new())))
        }
        None => Err(args.mismatch(cx, 0, "chunk", "function")),
    }
}

/// As `load`, for the file at `path`, or the standard input.
///
/// ```nyk
/// local chunk, problem = loadfile("absent.nyk")
/// assert(chunk == nil and problem:find("cannot open"))
/// ```
#[native(returns = "(function?, string?)")]
fn loadfile<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    path: Option<Str<'gc>>,
    mode: Option<Str<'gc>>,
    _env: Option<Value<'gc>>,
) -> Result<'gc, Step<'gc>> {
    let path = path.map(system::to_path);
    let loader =
        Loader { mode, environment: environment(args, 2), ..Loader::new(cx, args.dialect()) };
    function_or_message(cx, loader.file(path.as_deref())?)
}

/// Runs the file at `path`, or the standard input, and returns its results.
///
/// ```nyk
/// assert(not try(dofile, "absent.nyk"))
/// ```
#[native(returns = "...any")]
fn dofile<'gc>(cx: Cx<'gc>, dialect: Dialect, path: Option<Str<'gc>>) -> Result<'gc, Step<'gc>> {
    let path = path.map(system::to_path);
    match Loader::new(cx, dialect).file(path.as_deref())? {
        Ok(function) => Ok(cx.call(function, &[])),
        Err(refusal) => Err(Fault::value(cx.string(refusal.text())?)),
    }
}

fn load_text<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    text: &[u8],
    whole: Option<Str<'gc>>,
) -> Result<'gc, Step<'gc>> {
    let given = args.optional::<Str>(cx, 1, "name")?.map(Str::to_text);
    let dialect = given.as_deref().and_then(Dialect::of_path).unwrap_or(args.dialect());
    let name =
        given.or_else(|| whole.filter(|_| dialect.is_lua()).map(|it| it.as_bytes().to_str_lossy()));
    let (mode, environment) = (args.optional(cx, 2, "mode")?, environment(args, 3));
    let loader = Loader { mode, environment, ..Loader::new(cx, dialect) };
    function_or_message(cx, loader.bytes(text, name.as_deref().unwrap_or("=(load)"))?)
}

/// Lua tells an environment that is nil from none.
fn environment(args: Args<'_>, index: usize) -> Option<Value<'_>> {
    args.get(index).copied().filter(|value| args.dialect().is_lua() || !value.is_nil())
}

fn function_or_message<'gc>(cx: Cx<'gc>, loaded: Loaded<'gc>) -> Result<'gc, Step<'gc>> {
    Ok(match loaded {
        Ok(function) => Step::value(function),
        Err(refusal) => cx.return_values([Value::NIL, cx.string(refusal.text())?.into()]),
    })
}

/// The pieces that the function given to `load` has returned so far.
#[derive(Trace)]
struct Reading(#[trace(skip)] Vec<u8>);

impl<'gc> Continuation<'gc> for Reading {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        let (piece, length) = (nth(results, 1), self.0.len());
        if !nth(results, 0).is_truthy() {
            return Ok(cx.return_values([Value::NIL, piece]));
        } else if piece.as_string().is_some() || piece.is_number() {
            cx.write_value(args.dialect(), &mut self.0, piece)?;
        } else if !piece.is_nil() {
            return function_or_message(cx, Err(base::invalid_piece().into()));
        }
        match self.0.len() > length {
            true => Ok(cx.call_again(cx.builtin(Builtin::ProtectedCall), &[args.at(0)])),
            false => load_text(cx, args, &self.0, None),
        }
    }
}

/// A chunk's function, or why there is none.
pub(crate) type Loaded<'gc> = std::result::Result<Closure<'gc>, Refusal>;

/// Why a chunk was not loaded.
pub(crate) enum Refusal {
    Message(Message),
    /// The compiler's or the checker's report.
    Report(String),
}

impl Refusal {
    pub fn text(self) -> String {
        match self {
            Self::Message(message) => message.to_string(),
            Self::Report(report) => report,
        }
    }
}

impl From<Message> for Refusal {
    fn from(message: Message) -> Self {
        Self::Message(message)
    }
}

/// The terms on which a chunk is loaded.
pub(crate) struct Loader<'gc> {
    cx: Cx<'gc>,
    dialect: Dialect,
    mode: Option<Str<'gc>>,
    environment: Option<Value<'gc>>,
    checker: Option<&'gc Checker>,
    is_sealed: bool,
}

impl<'gc> Loader<'gc> {
    pub fn new(cx: Cx<'gc>, dialect: Dialect) -> Self {
        Self { cx, dialect, mode: None, environment: None, checker: None, is_sealed: false }
    }

    /// Has the host's checker judge Neyuki source.
    pub fn checked(self) -> Self {
        Self { checker: Options::of(self.cx).and_then(|options| options.checker.as_ref()), ..self }
    }

    /// Loads the file at `path`, or the standard input.
    pub fn file(mut self, path: Option<&Path>) -> Result<'gc, Loaded<'gc>> {
        let shown = path.map_or("stdin".into(), Path::to_string_lossy);
        let read = match path.map(std::fs::File::open) {
            Some(Ok(file)) => decode_source(file).map_err(|error| ("read", error)),
            Some(Err(error)) => Err(("open", error)),
            None => decode_source(std::io::stdin()).map_err(|error| ("read", error)),
        };
        let bytes = match read {
            Ok(bytes) => bytes,
            Err((verb, error)) => {
                return Ok(Err(base::unreadable_chunk(verb, shown, reason(&error)).into()));
            }
        };
        self.dialect = path.and_then(Dialect::of_path).unwrap_or(self.dialect);
        self.is_sealed =
            Options::of(self.cx).zip(path).is_some_and(|(options, it)| options.seals(it));
        let name = format!("{}{shown}", if path.is_some() { '@' } else { '=' });
        self.bytes(if self.dialect.is_lua() { after_comment_line(&bytes) } else { &bytes }, &name)
    }

    fn bytes(&self, bytes: &[u8], name: &str) -> Result<'gc, Loaded<'gc>> {
        self.cx.charge(bytes.len() / 8)?;
        let program = match self.program(bytes, name) {
            Ok(program) => program,
            Err(refusal) => return Ok(Err(refusal)),
        };
        if self.environment.is_some() && !program.dialect().is_lua() {
            return Ok(Err(base::no_environment().into()));
        }
        let function = self.cx.load_chunk(Chunk { program, is_sealed: self.is_sealed })?;
        if let Some(environment) = self.environment {
            function.set_environment(self.cx, environment);
        }
        Ok(Ok(function))
    }

    fn program(&self, bytes: &[u8], name: &str) -> std::result::Result<Program, Refusal> {
        let kind = if is_bytecode(bytes) { "binary" } else { "text" };
        let mode = self.mode.map_or("bt".into(), Str::to_text);
        if !mode.contains(&kind[..1]) {
            return Err(base::forbidden_chunk(kind, mode).into());
        } else if is_bytecode(bytes) {
            Options::of(self.cx).ok_or_else(|| base::forbidden_chunk(kind, "t"))?;
            return Ok(Program::from_bytes(bytes)?);
        }
        let arena = Arena::new();
        let chunk = parse(&arena, bytes, self.dialect);
        let label = || chunk_label(name, self.dialect);
        if let Some(check) = self.checker.filter(|_| !self.dialect.is_lua()) {
            check(self.cx, &chunk, &label()).map_err(Refusal::Report)?;
        }
        compile_chunk(&chunk, name, Default::default())
            .map_err(|error| Refusal::Report(error.one_line(&label())))
    }
}

/// Lua skips any first line of a file that starts with `#`. Text keeps the line's end, so that its
/// line numbers stay right.
fn after_comment_line(bytes: &[u8]) -> &[u8] {
    if !bytes.starts_with(b"#") {
        return bytes;
    }
    let rest = &bytes[memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())..];
    rest.strip_prefix(b"\n").filter(|body| is_bytecode(body)).unwrap_or(rest)
}
