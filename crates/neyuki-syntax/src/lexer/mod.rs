//! Splits bytes into tokens, one at a time and without allocating for any of them.

mod number;
mod string;

use std::iter;

use neyuki_messages::{Message, syntax};

use crate::TokenKind::{self, *};
use crate::window::Window;
use crate::{Dialect, Span, Token};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// The tokens and comments of `source`, in order. Only white space lies between them.
pub fn tokens(source: &[u8], dialect: Dialect) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer::new(source, dialect);
    let preamble = Token { kind: Comment, span: Span::new(0, lexer.at as u32) };
    let rest = iter::repeat_with(move || lexer.token_or_comment());
    (preamble.span.end > 0)
        .then_some(preamble)
        .into_iter()
        .chain(rest.take_while(|token| token.kind != EndOfInput))
}

/// A cursor over the source.
pub(crate) struct Lexer<'a> {
    source: &'a [u8],
    at: usize,
    is_lua: bool,
    /// The last token, which decides what `--` and a reserved word mean in Neyuki.
    previous: Token,
    /// For each open hole of a backtick string, how many braces are open within it.
    holes: Vec<u32>,
    /// The value of the last string token, unless it is in `decoded`.
    verbatim: Option<&'a [u8]>,
    decoded: Vec<u8>,
    /// Why the last `Malformed` token is so.
    pub(crate) fault: Option<Box<Fault>>,
}

/// What is wrong with a token.
pub(crate) struct Fault {
    pub(crate) problem: Message,
    /// The text to quote; `None` blames the end of the input.
    pub(crate) near: Option<Vec<u8>>,
    /// Where the lexer stood when it noticed.
    pub(crate) at: u32,
}

impl<'a> Lexer<'a> {
    /// Starts after the byte-order mark and the `#!` line, if there are any.
    pub(crate) fn new(source: &'a [u8], dialect: Dialect) -> Self {
        let at = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let mut lexer = Self::starting_at(source, dialect, at);
        if lexer.rest().starts_with(b"#!") {
            lexer.skip_line();
        }
        lexer
    }

    pub(crate) fn starting_at(source: &'a [u8], dialect: Dialect, at: usize) -> Self {
        Self {
            source,
            at,
            is_lua: dialect.is_lua(),
            previous: Token { kind: EndOfInput, span: Span::default() },
            holes: Vec::new(),
            verbatim: None,
            decoded: Vec::new(),
            fault: None,
        }
    }

    pub(crate) fn dialect(&self) -> Dialect {
        if self.is_lua { Dialect::Lua } else { Dialect::Neyuki }
    }

    /// A second cursor at the same place, for looking ahead.
    #[inline]
    pub(crate) fn fork(&self) -> Self {
        let fresh = Self::starting_at(self.source, self.dialect(), self.at);
        Self { previous: self.previous, holes: self.holes.clone(), ..fresh }
    }

    /// The next token, past any comments.
    #[inline(always)]
    pub(crate) fn token(&mut self) -> Token {
        let (kind, span) = self.advance();
        Token { kind, span: Span::new(span as u32, (span >> 32) as u32) }
    }

    /// Reads words and lone punctuation itself, and so needs few registers. A pair comes back in
    /// two of them, where a [`Token`] would pass through memory.
    #[inline(never)]
    fn advance(&mut self) -> (TokenKind, u64) {
        let Some((start, bytes)) = self.next_window() else { return self.advance_otherwise() };
        let (kind, length) = match KIND_OF_BYTE[usize::from(bytes[0])] {
            Name if let length @ ..Window::SIZE = Window(*bytes).word_length() => {
                (self.kind_of_word(bytes, length), length)
            }
            Stray if let Some(operator) = lone_operator(bytes[0], bytes[1]) => (operator, 1),
            Name | Stray => {
                self.at = start;
                return self.advance_otherwise();
            }
            punctuation => (punctuation, 1),
        };
        self.at = start + length;
        self.previous = Token { kind, span: Span::new(start as u32, self.at as u32) };
        (kind, pack(self.previous.span))
    }

    /// Where the white space ends and the bytes from there on, unless too few are left.
    #[inline(always)]
    fn next_window(&self) -> Option<(usize, &'a [u8; Window::SIZE])> {
        let mut at = self.at + usize::from(*self.source.get(self.at)? == b' ');
        loop {
            let bytes = self.source.get(at..)?.first_chunk()?;
            if bytes[0] > b' ' || !is_space(bytes[0]) {
                return Some((at, bytes));
            }
            at += Window(*bytes).space_length();
        }
    }

    #[inline(never)]
    fn advance_otherwise(&mut self) -> (TokenKind, u64) {
        loop {
            let Token { kind, span } = self.token_or_comment();
            if kind != Comment {
                return (kind, pack(span));
            }
            self.at = self.next_window().map_or(self.at, |(start, _)| start);
        }
    }

    /// Whether the next token can start with `first`; a cheap test to make before a fork.
    #[inline]
    pub(crate) fn may_continue_with(&self, first: u8) -> bool {
        let next = self.rest().iter().find(|&&byte| !is_space(byte));
        next.is_some_and(|&byte| byte == first || byte == b'-')
    }

    /// Whether the next token is `=`.
    #[inline]
    pub(crate) fn is_before_assign(&self) -> bool {
        match self.rest().trim_ascii_start() {
            [b'=', rest @ ..] => rest.first() != Some(&b'='),
            _ => self.may_continue_with(b'=') && self.fork().token().kind == Assign,
        }
    }

    #[inline(always)]
    fn token_or_comment(&mut self) -> Token {
        self.skip_while(is_space);
        let start = self.at;
        let kind = self.scan();
        let token = Token { kind, span: Span::new(start as u32, self.at as u32) };
        if kind != Comment {
            self.previous = token;
        }
        token
    }

    #[inline(always)]
    fn scan(&mut self) -> TokenKind {
        let start = self.at;
        let Some(&first) = self.source.get(start) else { return EndOfInput };
        self.at += 1;
        match first {
            b'0'..=b'9' => self.number(start),
            b'"' | b'\'' => self.quoted_string(first),
            b'[' => self.bracket_or_long_string(start),
            b'{' => self.open_brace(),
            b'}' => self.close_brace(),
            b'.' => self.dots(start),
            b'-' => self.dash(start),
            b'=' => self.either(b'=', Equal, Assign),
            b'~' => self.either(b'=', NotEqual, Tilde),
            b':' => self.either(b':', DoubleColon, Colon),
            b'<' => self.angle(first, [Less, LessEqual, ShiftLeft, UnsignedShiftLeft]),
            b'>' => self.angle(first, [Greater, GreaterEqual, ShiftRight, UnsignedShiftRight]),
            b'+' if self.eat_in_neyuki(b'+') => Increment,
            b'+' => self.operator(Plus),
            b'*' => self.operator(Star),
            b'/' if self.eat(b'/') => self.operator(DoubleSlash),
            b'/' => self.operator(Slash),
            b'%' => self.operator(Percent),
            b'^' => self.operator(Caret),
            b'&' => self.operator(Ampersand),
            b'|' => self.operator(Pipe),
            b'!' if self.eat_in_neyuki(b'=') => NotEqual,
            b'?' if self.eat_in_neyuki(b'?') => self.operator(Coalesce),
            b'?' if !self.is_lua => Question,
            b'`' if !self.is_lua => self.template_part(TemplateHead, Template),
            _ => match KIND_OF_BYTE[usize::from(first)] {
                Name => self.word(start),
                Stray => self.stray(start),
                punctuation => punctuation,
            },
        }
    }

    #[inline(always)]
    fn word(&mut self, start: usize) -> TokenKind {
        self.skip_while(is_word_byte);
        self.kind_of_word(&self.source[start..], self.at - start)
    }

    /// The kind of the word in the first `length` bytes of `text`.
    #[inline(always)]
    fn kind_of_word(&self, text: &[u8], length: usize) -> TokenKind {
        if !self.is_lua && self.previous.kind == Dot {
            return Name;
        }
        TokenKind::of_word(text, length, self.is_lua)
    }

    fn dots(&mut self, start: usize) -> TokenKind {
        if self.eat(b'.') {
            if self.eat(b'.') { Ellipsis } else { self.operator(Concat) }
        } else if self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            self.number(start)
        } else {
            Dot
        }
    }

    fn dash(&mut self, start: usize) -> TokenKind {
        if !self.eat(b'-') {
            return if self.eat_in_neyuki(b'>') { Arrow } else { self.operator(Minus) };
        }
        let touches_target = self.previous.span.end as usize == start
            && matches!(self.previous.kind, Name | CloseBracket);
        if touches_target && !self.is_lua { Decrement } else { self.comment() }
    }

    fn angle(&mut self, byte: u8, [one, or_equal, two, three]: [TokenKind; 4]) -> TokenKind {
        if !self.eat(byte) {
            return self.either(b'=', or_equal, one);
        }
        let shift = if self.eat_in_neyuki(byte) { three } else { two };
        self.operator(shift)
    }

    fn operator(&mut self, kind: TokenKind) -> TokenKind {
        if self.eat_in_neyuki(b'=') { CompoundAssign } else { kind }
    }

    fn open_brace(&mut self) -> TokenKind {
        if let Some(braces) = self.holes.last_mut() {
            *braces += 1;
        }
        OpenBrace
    }

    fn close_brace(&mut self) -> TokenKind {
        match self.holes.last_mut() {
            Some(0) => {
                self.holes.pop();
                return self.template_part(TemplateMiddle, TemplateTail);
            }
            Some(braces) => *braces -= 1,
            None => {}
        }
        CloseBrace
    }

    /// Takes a whole character, so that an error can name it.
    #[cold]
    fn stray(&mut self, start: usize) -> TokenKind {
        self.at = start + first_character(&self.source[start..]).map_or(1, char::len_utf8);
        Stray
    }

    #[cold]
    fn malformed(&mut self, problem: Message, near: Option<Vec<u8>>) -> TokenKind {
        self.fault = Some(Box::new(Fault { problem, near, at: self.at as u32 }));
        Malformed
    }

    fn number(&mut self, start: usize) -> TokenKind {
        self.skip_while(|byte| byte.is_ascii_digit());
        let is_followed = self.peek().is_some_and(|next| next == b'.' || is_word_byte(next));
        if self.source[start] != b'.' && !is_followed {
            return Number;
        }
        let text = &self.source[start..];
        let (length, is_valid) =
            if self.is_lua { number::scan_lua(text) } else { number::scan_neyuki(text) };
        self.at = start + length;
        if is_valid {
            Number
        } else {
            self.malformed(syntax::malformed_number(), Some(text[..length].to_vec()))
        }
    }

    fn skip_line(&mut self) {
        let rest = self.rest();
        self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
    }

    /// Stops at the first of `stops`, among which must be zero, or at the end.
    #[inline(always)]
    fn skip_until<const N: usize>(&mut self, stops: [u8; N]) {
        let mut found = Window::of(self.rest()).any_of(stops);
        while found == 0 {
            self.at += Window::SIZE;
            found = Window::of(self.rest()).any_of(stops);
        }
        self.at += found.trailing_zeros() as usize;
    }

    #[inline(always)]
    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        let mut at = self.at;
        while at < self.source.len() && wanted(self.source[at]) {
            at += 1;
        }
        self.at = at;
    }

    #[inline]
    fn either(&mut self, next: u8, with: TokenKind, without: TokenKind) -> TokenKind {
        if self.eat(next) { with } else { without }
    }

    #[inline]
    fn eat_in_neyuki(&mut self, byte: u8) -> bool {
        !self.is_lua && self.eat(byte)
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn peek(&self) -> Option<u8> {
        self.source.get(self.at).copied()
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.source[self.at..]
    }
}

/// `Name` for a byte that starts a word, the kind of one that is always a whole token, or `Stray`.
static KIND_OF_BYTE: [TokenKind; 256] = {
    let (mut kinds, mut byte) = ([Stray; 256], 0u8);
    while byte.is_ascii() {
        kinds[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Name,
            b'(' => OpenParen,
            b')' => CloseParen,
            b']' => CloseBracket,
            b',' => Comma,
            b';' => Semicolon,
            b'#' => Hash,
            _ => Stray,
        };
        byte += 1;
    }
    kinds
};

/// The commonest operators, where a space or a word shows that nothing lengthens them.
#[inline(always)]
fn lone_operator(first: u8, next: u8) -> Option<TokenKind> {
    static OPERATORS: [Option<TokenKind>; 256] = {
        let mut operators = [None; 256];
        operators[b'=' as usize] = Some(Assign);
        operators[b'.' as usize] = Some(Dot);
        operators[b':' as usize] = Some(Colon);
        operators[b'[' as usize] = Some(OpenBracket);
        operators[b'+' as usize] = Some(Plus);
        operators[b'-' as usize] = Some(Minus);
        operators[b'*' as usize] = Some(Star);
        operators[b'/' as usize] = Some(Slash);
        operators[b'<' as usize] = Some(Less);
        operators[b'>' as usize] = Some(Greater);
        operators
    };
    let is_alone = (next == b' ') | (KIND_OF_BYTE[usize::from(next)] == Name);
    OPERATORS[usize::from(first)].filter(|_| is_alone)
}

#[inline(always)]
fn pack(span: Span) -> u64 {
    u64::from(span.end) << 32 | u64::from(span.start)
}

/// The character that `text` starts with, if that is valid UTF-8.
pub(crate) fn first_character(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    static IS_WORD_BYTE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    IS_WORD_BYTE[byte as usize]
}
