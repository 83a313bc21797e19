//! A recursive-descent parser for both dialects.
//!
//! No function here returns an error. The first one is recorded and *halts* the parser: it sees
//! the end of the input from then on, so each function finishes its node with what it has. The
//! innermost block then skips to a line that looks like its next statement, and carries on.
//!
//! Lists grow on one shared stack per node type, and move to the arena when they are complete.

mod annotation;
mod declaration;
mod expression;
mod matching;
mod operator;
mod recovery;
mod statement;

use foldhash::HashSet;
use neyuki_messages::syntax;

use crate::TokenKind::{self, EndOfInput};
use crate::ast::*;
use crate::error::Problem;
use crate::lexer::Lexer;
use crate::{Arena, Binding, Dialect, GlobalKind, LineIndex, Names, Span, Symbol, Token};

/// A tree whose names are not yet resolved.
pub(crate) struct Parsed<'a> {
    pub(crate) block: Block<'a>,
    pub(crate) names: Names,
    /// The names of all `global` declarations.
    pub(crate) globals: Vec<Symbol>,
    pub(crate) has_annotations: bool,
    pub(crate) has_labels: bool,
    pub(crate) problems: Vec<Problem>,
}

pub(crate) fn parse<'a>(
    arena: &'a Arena,
    source: &'a [u8],
    dialect: Dialect,
    lines: &LineIndex,
) -> Parsed<'a> {
    let mut lexer = Lexer::new(source, dialect);
    let mut parser = Parser {
        arena: Nodes(arena),
        source,
        lines,
        is_lua: dialect.is_lua(),
        token: lexer.token(),
        lexer,
        previous_end: 0,
        context: Context { is_variadic: true, ..Context::default() },
        deepest: 0,
        function_count: 1,
        names: Names::new(source.len()),
        globals: Vec::new(),
        has_annotations: false,
        has_labels: false,
        calls_of_match: HashSet::default(),
        stacks: Stacks::default(),
        problems: Vec::new(),
        halted_at: None,
    };
    let block = parser.main_block();
    let Parser { names, globals, has_annotations, has_labels, problems, .. } = parser;
    Parsed { block, names, globals, has_annotations, has_labels, problems }
}

struct Parser<'a, 'l> {
    arena: Nodes<'a>,
    source: &'a [u8],
    lines: &'l LineIndex,
    is_lua: bool,
    lexer: Lexer<'a>,
    /// The next token to consume, which is the last that the lexer read.
    token: Token,
    previous_end: u32,
    context: Context,
    /// The greatest depth reached within the operand being parsed. An operator that turns up
    /// after the operand pushes all of it one level down.
    deepest: u32,
    function_count: u32,
    names: Names,
    globals: Vec<Symbol>,
    has_annotations: bool,
    has_labels: bool,
    /// The offsets of each `match (` that proved to be no `match` statement.
    calls_of_match: HashSet<u32>,
    stacks: Stacks<'a>,
    problems: Vec<Problem>,
    /// The real next token, while the parser is halted.
    halted_at: Option<Token>,
}

/// What surrounds the place being parsed.
#[derive(Clone, Copy, Default)]
struct Context {
    nesting: u32,
    /// `nesting`, plus the operator chains that are open.
    depth: u32,
    is_variadic: bool,
    /// In a `case` header and outside brackets, where a `:` may end the header.
    in_case_header: bool,
    /// Directly in an arm of a `match`, where `case` and `default` end the block.
    in_arm: bool,
    /// After a Lua `return`, which must be the last statement of its block.
    has_returned: bool,
}

/// A node that is collected into lists.
trait Listed<'a>: Sized {
    fn stack<'s>(stacks: &'s mut Stacks<'a>) -> &'s mut Vec<Self>;
}

macro_rules! stacks {
    ($($field:ident: $node:ty,)*) => {
        #[derive(Default)]
        struct Stacks<'a> { $($field: Vec<$node>,)* }

        $(impl<'a> Listed<'a> for $node {
            #[inline]
            fn stack<'s>(stacks: &'s mut Stacks<'a>) -> &'s mut Vec<Self> {
                &mut stacks.$field
            }
        })*
    };
}

stacks! {
    statements: Statement<'a>,
    expressions: Expr<'a>,
    fields: Field<'a>,
    suffixes: Suffix<'a>,
    links: Link<'a>,
    declared: Declared<'a>,
    branches: Conditional<'a>,
    names: Name,
    words: Word,
    variants: Variant<'a>,
    arms: Arm<'a>,
    patterns: Pattern<'a>,
}

impl<'a> Parser<'a, '_> {
    /// Collects nodes until `next` has no more.
    #[inline]
    fn list<T: Listed<'a>>(&mut self, mut next: impl FnMut(&mut Self) -> Option<T>) -> &'a [T] {
        let Some(first) = next(self) else { return &[] };
        let Some(second) = next(self) else { return std::slice::from_ref(self.arena.alloc(first)) };
        self.list_from_pair([first, second], next)
    }

    #[inline(never)]
    fn list_from_pair<T: Listed<'a>>(
        &mut self,
        pair: [T; 2],
        mut next: impl FnMut(&mut Self) -> Option<T>,
    ) -> &'a [T] {
        let Some(third) = next(self) else { return self.arena.alloc(pair) };
        let start = self.stack_up(pair, third);
        while let Some(node) = next(self) {
            T::stack(&mut self.stacks).push(node);
        }
        self.unstack(start)
    }

    /// Starts a long list, and tells where. This and `unstack` are kept out of the recursion's frames.
    #[inline]
    fn stack_up<T: Listed<'a>>(&mut self, pair: [T; 2], third: T) -> usize {
        let stack = T::stack(&mut self.stacks);
        let start = stack.len();
        stack.extend(pair);
        stack.push(third);
        start
    }

    #[inline]
    fn unstack<T: Listed<'a>>(&mut self, start: usize) -> &'a [T] {
        self.arena.slice(T::stack(&mut self.stacks).drain(start..))
    }

    /// Collects `first`, and another `item` for as long as `has_more` says. A lone node, which is
    /// the usual case, goes straight to the arena.
    #[inline(always)]
    fn list_while<T: Listed<'a>>(
        &mut self,
        first: T,
        mut has_more: impl FnMut(&mut Self) -> bool,
        mut item: impl FnMut(&mut Self) -> T,
    ) -> &'a [T] {
        if !has_more(self) {
            return std::slice::from_ref(self.arena.alloc(first));
        }
        let second = item(self);
        self.list_from_pair([first, second], |parser| {
            if has_more(parser) { Some(item(parser)) } else { None }
        })
    }

    /// Collects `first` and each further `item` that a comma announces.
    #[inline]
    fn comma_list<T: Listed<'a>>(&mut self, first: T, item: impl FnMut(&mut Self) -> T) -> &'a [T] {
        self.list_while(first, |parser| parser.eat(TokenKind::Comma), item)
    }

    /// Collects items up to `closer`, with a separator between them and perhaps after the last.
    #[inline]
    fn items<T: Listed<'a>>(
        &mut self,
        closer: TokenKind,
        separators: &[TokenKind],
        mut item: impl FnMut(&mut Self) -> T,
    ) -> &'a [T] {
        let mut has_more = true;
        self.list(|parser| {
            if !has_more || parser.at(closer) {
                return None;
            }
            let node = item(parser);
            has_more = separators.iter().any(|&separator| parser.eat(separator));
            Some(node)
        })
    }

    /// Runs `inner` one block, bracket or unary operator further in.
    #[inline]
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context;
        self.context.nesting += 1;
        self.context.depth += 1;
        self.reach(self.context.depth);
        if self.context.nesting > MAX_NESTING {
            self.fail(syntax::too_deep(MAX_NESTING));
        }
        let node = inner(self);
        self.context = outer;
        node
    }

    #[inline]
    fn reach(&mut self, depth: u32) {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            self.fail(syntax::too_deep(MAX_DEPTH));
        }
    }

    /// Parses the bracket at the cursor, `inner`, and `closer`.
    #[inline]
    fn bracketed<T>(&mut self, closer: TokenKind, inner: impl FnOnce(&mut Self) -> T) -> T {
        let opener = self.advance();
        let node = self.enclosed(inner);
        self.close(closer, opener);
        node
    }

    /// Runs `inner` on what a bracket or block encloses.
    #[inline]
    fn enclosed<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.nested(|parser| {
            parser.context.in_case_header = false;
            inner(parser)
        })
    }

    /// Consumes the token that ends what `opener` began.
    #[inline]
    fn close(&mut self, closer: TokenKind, opener: Token) {
        if !self.eat(closer) {
            self.fail_unclosed(closer, opener);
        }
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) {
        if !self.eat(kind) {
            self.fail(syntax::expected(kind.label()));
        }
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    /// Consumes the token at the cursor. The end of the input is never consumed.
    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.token;
        if token.kind != EndOfInput {
            self.previous_end = token.span.end;
            self.token = self.lexer.token();
        }
        token
    }

    /// The token after the one at the cursor.
    fn peek(&self) -> Token {
        self.lexer.fork().token()
    }

    /// Whether `token` is a name that acts as the keyword `word` in some places.
    fn is_contextual(&self, token: Token, word: &str) -> bool {
        token.kind == TokenKind::Name && self.text(token) == word.as_bytes()
    }

    #[inline]
    fn text(&self, token: Token) -> &'a [u8] {
        &self.source[token.span.range()]
    }

    /// Whether a line break lies between the last token and the one at the cursor.
    fn at_line_start(&self) -> bool {
        self.has_line_break(Span::new(self.previous_end, self.token.span.start))
    }

    fn has_line_break(&self, span: Span) -> bool {
        self.source[span.range()].iter().any(|byte| matches!(byte, b'\n' | b'\r'))
    }

    /// The span from `start` through the last token consumed.
    #[inline]
    fn span_from(&self, start: u32) -> Span {
        Span::new(start, self.previous_end.max(start))
    }

    #[inline]
    fn name(&mut self) -> Name {
        unresolved(self.word_if(self.at(TokenKind::Name)))
    }

    /// A field or method, which in Neyuki may be a reserved word.
    #[inline]
    fn word(&mut self) -> Word {
        self.word_if(self.at_word())
    }

    #[inline]
    fn at_word(&self) -> bool {
        self.at(TokenKind::Name) || !self.is_lua && self.token.kind.is_word()
    }

    #[inline]
    fn word_if(&mut self, is_acceptable: bool) -> Word {
        let span = self.token.span;
        Word { symbol: if is_acceptable { self.symbol() } else { self.missing_symbol() }, span }
    }

    #[cold]
    fn missing_symbol(&mut self) -> Symbol {
        self.fail(syntax::expected(TokenKind::Name.label()));
        self.names.intern(b"")
    }

    /// Consumes the word at the cursor.
    #[inline(never)]
    fn symbol(&mut self) -> Symbol {
        let span = self.token.span;
        let symbol = self
            .names
            .intern_prefix(&self.source[span.start as usize..], (span.end - span.start) as usize);
        self.advance();
        symbol
    }
}

#[inline]
fn unresolved(Word { symbol, span }: Word) -> Name {
    Name { symbol, span, binding: UNRESOLVED.into() }
}

#[inline]
fn mention<'a>(symbol: Symbol, span: Span) -> Expr<'a> {
    Expr { kind: ExprKind::Name(Mention { symbol, binding: UNRESOLVED.into() }), span }
}

const UNRESOLVED: Binding = Binding::Global(GlobalKind::Unknown);

/// The arena, behind calls that a debug build does not inline. Bumpalo's own are always inlined,
/// which would add over a kilobyte to each frame of the recursion.
#[derive(Clone, Copy)]
struct Nodes<'a>(&'a Arena);

impl<'a> Nodes<'a> {
    #[inline]
    fn alloc<T>(self, node: T) -> &'a T {
        self.0.alloc(node)
    }

    #[inline]
    fn slice<T>(self, nodes: impl ExactSizeIterator<Item = T>) -> &'a [T] {
        self.0.alloc_slice_fill_iter(nodes)
    }
}
