//! Name resolution: one walk that binds each name and checks each jump.
//!
//! Every lookup is one read of a table indexed by [`Symbol`]. A scope notes what its entries
//! replaced and puts that back when it ends, so the walk is linear however many locals are live.

mod jumps;
mod scopes;
mod walk;

use foldhash::HashMap;
use neyuki_messages::Message;

use crate::ast::FunctionId;
use crate::error::{MAX_ERRORS, Problem};
use crate::lexer::Lexer;
use crate::parser::Parsed;
use crate::{
    Dialect, LineIndex, Names, Span, Symbol, Variable, VariableId, VariableKind, Variables,
};
use jumps::Labels;
use scopes::{Meaning, Scope, Upcoming};

/// The globals of Neyuki's standard library, which outrank a forward reference.
#[rustfmt::skip]
pub const NEYUKI_GLOBALS: &[&str] = &[
    "_G", "_VERSION", "bit", "bit32", "buffer", "coroutine", "debug", "json", "math", "os",
    "package", "string", "table", "task", "utf8",
    "assert", "assert_type", "asserttype", "checktype", "collectgarbage", "dofile", "error",
    "float", "getmetatable", "int", "ipairs", "load", "loadfile", "next", "pairs", "pcall", "print",
    "rawequal", "rawget", "rawlen", "rawset", "require", "select", "setmetatable", "tonumber",
    "tostring", "try", "type", "typeof", "warn", "xpcall",
    "getconstant", "getconstants", "getinfo", "getproto", "getprotos", "getreg", "getstack",
    "getupvalue", "getupvalues", "isvalidlevel", "setconstant", "setstack", "setupvalue",
    "validlevel",
];

/// What resolution finds, besides the cells of the tree.
pub(crate) struct Resolved {
    pub(crate) variables: Variables,
    pub(crate) unknown_globals: Vec<Symbol>,
    pub(crate) problems: Vec<Problem>,
}

/// Fills in the cells of the tree.
pub(crate) fn resolve(
    parsed: &mut Parsed<'_>,
    source: &[u8],
    dialect: Dialect,
    lines: &LineIndex,
) -> Resolved {
    let environment = dialect.is_lua().then(|| parsed.names.intern(b"_ENV"));
    let mut resolver = Resolver {
        source,
        dialect,
        lines,
        names: &parsed.names,
        environment,
        meanings: vec![Meaning::default(); parsed.names.count()],
        variables: Vec::new(),
        first_forward: HashMap::default(),
        has_labels: parsed.has_labels,
        unknown_globals: Vec::new(),
        scopes: Vec::new(),
        scope_count: 0,
        locals: Vec::new(),
        upcoming: Vec::new(),
        labels: Labels::default(),
        function: FunctionState { id: FunctionId::MAIN, in_loop: false },
        problems: Vec::new(),
    };
    for symbol in &parsed.globals {
        resolver.meanings[symbol.index()].is_known_global = Some(true);
    }
    resolver.open_scope();
    if let Some(symbol) = environment {
        resolver.declare_symbol(symbol, Span::default(), VariableKind::Environment);
    }
    resolver.block(&parsed.block);
    resolver.report_dangling(parsed.block.span);
    let Resolver { variables: all, first_forward, unknown_globals, problems, .. } = resolver;
    Resolved { variables: Variables { all, first_forward }, unknown_globals, problems }
}

struct Resolver<'a> {
    source: &'a [u8],
    dialect: Dialect,
    lines: &'a LineIndex,
    names: &'a Names,
    /// The word `_ENV`, in Lua.
    environment: Option<Symbol>,
    /// What each symbol stands for at this point of the walk.
    meanings: Vec<Meaning>,
    variables: Vec<Variable>,
    first_forward: HashMap<u32, VariableId>,
    has_labels: bool,
    unknown_globals: Vec<Symbol>,
    scopes: Vec<Scope>,
    scope_count: u32,
    /// The variables in scope, oldest first, but for those that a forward reference brought in.
    locals: Vec<VariableId>,
    upcoming: Vec<Upcoming<'a>>,
    labels: Labels<'a>,
    function: FunctionState,
    problems: Vec<Problem>,
}

/// The function being walked.
#[derive(Clone, Copy)]
struct FunctionState {
    id: FunctionId,
    in_loop: bool,
}

impl Resolver<'_> {
    /// Reports a fault in `span`, which Lua notices at the first token from `offset` on.
    #[cold]
    fn report(&mut self, message: Message, span: Span, offset: u32) {
        if self.problems.len() < MAX_ERRORS {
            let next = Lexer::starting_at(self.source, self.dialect, offset as usize).token();
            let noticed_at = next.span.end;
            self.problems.push(Problem { message, span, noticed_at, is_unfinished: false });
        }
    }
}
