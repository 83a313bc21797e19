//! Reads type annotations.
//!
//! This works on bytes, not tokens, because `[[int]]` would be a long string and `??` an operator.

use crate::ast::{MAX_NESTING, Type, TypeKind};
use crate::lexer::{Lexer, is_space, is_word_byte};
use crate::{Arena, Dialect, Span};

/// Parses `text` as one annotation. Text that is no type gives [`TypeKind::Any`], and a type that
/// nests deeper than [`MAX_NESTING`] gives `None`.
///
/// ```
/// use neyuki_syntax::{Arena, ast::TypeKind, parse_type};
///
/// let arena = Arena::new();
/// let parsed = parse_type(&arena, b"int | [string]").unwrap();
/// assert!(matches!(parsed.kind, TypeKind::Union([_, _])));
/// ```
pub fn parse_type<'a>(arena: &'a Arena, text: &'a [u8]) -> Option<Type<'a>> {
    parse_span(arena, text, Span::new(0, u32::try_from(text.len()).ok()?))
}

pub(crate) fn parse_span<'a>(arena: &'a Arena, source: &'a [u8], span: Span) -> Option<Type<'a>> {
    let text = &source[..span.end as usize];
    let mut reader = Reader { arena, text, at: span.start as usize, nesting: 0 };
    reader.skip(0);
    match reader.union() {
        Ok(parsed) if reader.at == text.len() => Some(parsed),
        Ok(_) | Err(Failure::NoType) => Some(Type { kind: TypeKind::Any, span }),
        Err(Failure::TooDeep) => None,
    }
}

enum Failure {
    NoType,
    TooDeep,
}

type Read<T> = Result<T, Failure>;

struct Reader<'a> {
    arena: &'a Arena,
    text: &'a [u8],
    /// Never at white space or a comment.
    at: usize,
    nesting: u32,
}

impl<'a> Reader<'a> {
    fn union(&mut self) -> Read<Type<'a>> {
        let start = self.at;
        let first = self.arrow()?;
        if !self.sees("|") {
            return Ok(first);
        }
        let mut members = vec![first];
        while self.eat("|") {
            members.push(self.arrow()?);
        }
        Ok(self.node(start, TypeKind::Union(self.arena.alloc_slice_fill_iter(members))))
    }

    fn arrow(&mut self) -> Read<Type<'a>> {
        let start = self.at;
        let kind = self.simple()?;
        let mut parsed = self.node(start, kind);
        if self.sees("?") {
            while self.eat("?") {}
            parsed = self.node(start, TypeKind::Optional(self.arena.alloc(parsed)));
        }
        if self.eat("->") {
            let results = self.boxed()?;
            parsed = self.node(start, TypeKind::Function(self.arena.alloc(parsed), results));
        }
        Ok(parsed)
    }

    fn simple(&mut self) -> Read<TypeKind<'a>> {
        let (kind, closer) = if self.eat("[") {
            (TypeKind::Array(self.boxed()?), "]")
        } else if self.eat("{") {
            (self.table()?, "}")
        } else if self.eat("(") {
            (self.tuple()?, ")")
        } else if self.eat("...") {
            self.word();
            return Ok(TypeKind::Any);
        } else {
            return self.word().map(TypeKind::Named).ok_or(Failure::NoType);
        };
        self.expect(closer)?;
        Ok(kind)
    }

    fn table(&mut self) -> Read<TypeKind<'a>> {
        let mut fields = Vec::new();
        while let Some(name) = self.label() {
            fields.push((name, self.inner()?));
            if !self.eat(",") {
                break;
            }
        }
        if !fields.is_empty() || self.sees("}") {
            return Ok(TypeKind::Record(self.arena.alloc_slice_fill_iter(fields)));
        }
        let element = self.boxed()?;
        match element.kind {
            TypeKind::Array(key) if self.eat(":") => {
                let value = self.boxed()?;
                self.eat(",");
                Ok(TypeKind::Map(key, value))
            }
            _ => Ok(TypeKind::Array(element)),
        }
    }

    fn tuple(&mut self) -> Read<TypeKind<'a>> {
        let mut members = Vec::new();
        let mut has_more = !self.sees(")");
        while has_more {
            self.label();
            members.push(self.inner()?);
            has_more = self.eat(",");
        }
        Ok(TypeKind::Tuple(self.arena.alloc_slice_fill_iter(members)))
    }

    fn boxed(&mut self) -> Read<&'a Type<'a>> {
        Ok(self.arena.alloc(self.inner()?))
    }

    fn inner(&mut self) -> Read<Type<'a>> {
        if self.nesting == MAX_NESTING {
            return Err(Failure::TooDeep);
        }
        self.nesting += 1;
        let parsed = self.union();
        self.nesting -= 1;
        parsed
    }

    /// Reads `word:`, or nothing.
    fn label(&mut self) -> Option<&'a str> {
        let start = self.at;
        let word = self.word().filter(|_| self.eat(":"));
        if word.is_none() {
            self.at = start;
        }
        word
    }

    fn word(&mut self) -> Option<&'a str> {
        let word = self.text[self.at..].split(|&byte| !is_word_byte(byte)).next()?;
        word.first().filter(|first| !first.is_ascii_digit())?;
        self.skip(word.len());
        str::from_utf8(word).ok()
    }

    fn expect(&mut self, symbol: &str) -> Read<()> {
        if self.eat(symbol) { Ok(()) } else { Err(Failure::NoType) }
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.sees(symbol);
        if found {
            self.skip(symbol.len());
        }
        found
    }

    fn sees(&self, symbol: &str) -> bool {
        self.text[self.at..].starts_with(symbol.as_bytes())
    }

    /// Moves past `length` bytes, and the white space and comments after them.
    fn skip(&mut self, length: usize) {
        self.at += length;
        self.at += self.text[self.at..].iter().take_while(|&&byte| is_space(byte)).count();
        if self.sees("--") {
            let next = Lexer::starting_at(self.text, Dialect::Neyuki, self.at).token();
            self.at = next.span.start as usize;
        }
    }

    fn node(&self, start: usize, kind: TypeKind<'a>) -> Type<'a> {
        let length = self.text[start..self.at].trim_ascii_end().len();
        Type { kind, span: Span::new(start as u32, (start + length) as u32) }
    }
}
