//! Turns a resolved syntax tree into bytecode, in one pass.
//!
//! **Registers** are a stack: variables at the bottom, temporaries above (`frame`). Compiling an
//! expression leaves the stack as it was and gives a [`Value`](value::Value), often an instruction
//! that still lacks its destination, so that the consumer decides where the result goes.
//!
//! **Lines** follow Lua 5.4, whose compiler gives most instructions the line of the last token that
//! it has read. The `cursor` plays that token's part (`emit`).
//!
//! **Errors** are few and do not stop the pass: the first is kept and the code is thrown away.
//!
//! The tree holds long chains as slices and bounds all other nesting, so the recursion here is
//! bounded too.

mod assignment;
mod buffers;
mod call;
mod concat;
mod condition;
mod declaration;
mod emit;
mod enumeration;
mod exit;
mod expression;
mod fold;
mod frame;
mod function;
mod jump;
mod list;
mod loops;
mod operator;
mod pattern;
mod place;
mod pool;
mod statement;
mod table;
mod value;

use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use neyuki_messages::Message;
use neyuki_syntax::ast::FunctionId;
use neyuki_syntax::{Chunk, LabelId, Span, Symbol, VariableId};

use self::buffers::Buffers;
use self::exit::{LabelState, Loop};
use self::frame::Frame;
use self::jump::{Jumps, UNKNOWN};
use self::pool::{Pool, SharedWord};
use crate::Options;
use crate::bytecode::{Function, Op, Reg, Site, Target};

/// Compiles a chunk that has no syntax errors, and verifies each function as it is finished.
pub(crate) fn generate(chunk: &Chunk<'_>, options: Options) -> Result<Function, (Message, Span)> {
    let mut shared = Shared {
        homes: vec![Home::default(); chunk.variables.all().len()],
        words: vec![SharedWord::default(); chunk.names.count()],
        const_globals: HashSet::default(),
        is_unreachable: false,
        error: None,
        spare: Vec::new(),
    };
    let main = Generator::new(chunk, &mut shared, Some(FunctionId::MAIN), 0, 1).main(options);
    shared.error.map_or(Ok(main), Err)
}

/// The state of the function being compiled.
struct Generator<'a, 's> {
    chunk: &'a Chunk<'a>,
    shared: &'s mut Shared<'a>,
    /// `None` for an enum's constructor, which the tree does not number.
    id: Option<FunctionId>,
    first_line: u32,
    /// How many functions are unfinished, this one included.
    depth: u32,
    code: Vec<Op>,
    sites: Vec<Site>,
    /// The instruction behind the latest [`Value`](value::Value) that has one. Since a value is
    /// consumed before the next is made, it need not carry this, and so fits in a machine register.
    pending: Op,
    frame: Frame,
    pool: Box<Pool<'a>>,
    /// Each outer variable in use, with the offset of its first use.
    upvalues: IndexMap<VariableId, u32, RandomState>,
    /// Each nested function, with its offset.
    children: Vec<(Arc<Function>, u32)>,
    /// An offset in the last token that a one-pass compiler would have read.
    cursor: u32,
    /// The line last looked up, which the next lookup is likely to be near.
    line_hint: u32,
    /// The offsets on that line, once one has been looked up.
    line_extent: Range<u32>,
    /// How many instructions at the end of `code` wait to take the next one's position.
    unplaced: usize,
    /// The jumps that lead to the next instruction.
    arriving: Jumps,
    /// The latest place that a backward jump may lead to.
    last_label: usize,
    /// Where the code of the latest declaration ends, and its cursor, if it has no values.
    bare_locals: Option<(Target, u32)>,
    loops: Vec<Loop>,
    labels: HashMap<LabelId, LabelState>,
}

/// The state of the whole chunk.
struct Shared<'a> {
    homes: Vec<Home>,
    /// Indexed by symbol.
    words: Vec<SharedWord>,
    const_globals: HashSet<Symbol>,
    /// Whether a `return`, `break` or `continue` came earlier in an enclosing block.
    is_unreachable: bool,
    error: Option<(Message, Span)>,
    spare: Vec<Buffers<'a>>,
}

/// Where a variable lives.
#[derive(Clone, Copy, Default)]
struct Home {
    register: u16,
    /// Whether [`Options::top_level_globals`] made it a global.
    is_global: bool,
}

impl<'a, 's> Generator<'a, 's> {
    fn new(
        chunk: &'a Chunk<'a>,
        shared: &'s mut Shared<'a>,
        id: Option<FunctionId>,
        first_line: u32,
        depth: u32,
    ) -> Box<Self> {
        let Buffers { code, sites, frame, pool, upvalues } =
            shared.spare.pop().unwrap_or_else(Buffers::idle);
        Box::new(Self {
            chunk,
            shared,
            id,
            first_line,
            depth,
            code,
            sites,
            pending: Op::Jump { to: UNKNOWN },
            frame,
            pool,
            upvalues,
            children: Vec::new(),
            cursor: 0,
            line_hint: first_line,
            line_extent: 0..0,
            unplaced: 0,
            arriving: Jumps::NONE,
            last_label: 0,
            bare_locals: None,
            loops: Vec::new(),
            labels: HashMap::default(),
        })
    }

    fn is_lua(&self) -> bool {
        self.chunk.dialect.is_lua()
    }

    fn text(&self, symbol: Symbol) -> &'a str {
        self.chunk.names.text(symbol)
    }

    #[cold]
    fn fail(&mut self, message: Message, span: Span) {
        self.shared.error.get_or_insert((message, span));
    }

    #[cold]
    fn pass_limit(&mut self, things: &str, limit: usize) {
        use neyuki_messages::compiler::{limit_passed, limit_passed_in_main};
        if self.shared.error.is_none() {
            let message = match self.first_line {
                0 => limit_passed_in_main(things, limit),
                line => limit_passed(things, limit, line),
            };
            self.fail(message, Span::new(self.cursor, self.cursor));
        }
    }
}

/// Stands in an instruction for a destination that its consumer will choose.
const UNDECIDED: Reg = Reg(0);

/// The offset of the last byte of `span`.
fn last(span: Span) -> u32 {
    span.end.saturating_sub(1)
}
