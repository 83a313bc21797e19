//! Strings and comments. A string without escapes, carriage returns or zeros is never copied.

use memchr::{memchr, memchr_iter};
use neyuki_messages::{Message, syntax};

use super::{Lexer, is_space};
use crate::TokenKind;
use crate::{Arena, LineIndex, line_break_length};

const MAX_LUA_CODE_POINT: u32 = 0x7FFF_FFFF;

impl<'a> Lexer<'a> {
    /// The value of the last string token.
    #[inline]
    pub(crate) fn string_value(&self, arena: &'a Arena) -> &'a [u8] {
        self.verbatim.unwrap_or_else(|| arena.alloc_slice_copy(&self.decoded))
    }

    pub(super) fn quoted_string(&mut self, quote: u8) -> TokenKind {
        match self.text_until(quote, quote) {
            Some(_) => TokenKind::String,
            None => TokenKind::Malformed,
        }
    }

    /// Reads a backtick string up to its next hole or its end.
    pub(super) fn template_part(&mut self, at_hole: TokenKind, at_end: TokenKind) -> TokenKind {
        match self.text_until(b'`', b'{') {
            Some(b'{') => {
                self.holes.push(0);
                at_hole
            }
            Some(_) => at_end,
            None => TokenKind::Malformed,
        }
    }

    /// Reads text through `quote` or `other_end`, and returns which of them it met.
    #[inline]
    fn text_until(&mut self, quote: u8, other_end: u8) -> Option<u8> {
        let start = self.at;
        self.skip_until([quote, other_end, b'\\', b'\n', b'\r', 0]);
        let plain = &self.source[start..self.at];
        if let Some(end) = self.peek().filter(|&byte| byte == quote || byte == other_end) {
            self.at += 1;
            self.verbatim = Some(plain);
            return Some(end);
        }
        self.verbatim = None;
        self.decoded.clear();
        self.decoded.extend_from_slice(plain);
        self.decode_until(quote, other_end)
    }

    fn decode_until(&mut self, quote: u8, other_end: u8) -> Option<u8> {
        while let Some(byte) = self.peek() {
            let start = self.at;
            match byte {
                b'\n' | b'\r' if self.is_lua => {
                    return self.bad_string(syntax::unfinished_string(), quote, &[]);
                }
                b'\n' | b'\r' => self.decode_line_break(),
                b'\\' => {
                    if let Err(problem) = self.escape() {
                        let culprit = &self.source[start..self.source.len().min(self.at + 1)];
                        return self.bad_string(problem, quote, culprit);
                    }
                }
                _ => {
                    self.at += 1;
                    if byte == quote || byte == other_end {
                        return Some(byte);
                    }
                    self.decoded.push(byte);
                }
            }
        }
        self.malformed(syntax::unfinished_string(), None);
        None
    }

    #[cold]
    fn bad_string(&mut self, problem: Message, quote: u8, culprit: &[u8]) -> Option<u8> {
        self.malformed(problem, Some([&[quote], &self.decoded[..], culprit].concat()));
        None
    }

    fn decode_line_break(&mut self) {
        self.at += line_break_length(self.rest());
        self.decoded.push(b'\n');
    }

    /// Decodes the escape at the cursor. On failure the cursor is at the byte to blame.
    fn escape(&mut self) -> Result<(), Message> {
        self.at += 1;
        let Some(letter) = self.peek() else { return Ok(()) };
        let byte = match letter {
            b'\n' | b'\r' => {
                self.decode_line_break();
                return Ok(());
            }
            b'z' => {
                self.at += 1;
                self.skip_while(is_space);
                return Ok(());
            }
            b'u' => return self.unicode_escape(),
            b'0'..=b'9' => self.decimal_escape()?,
            b'x' => {
                self.at += 1;
                (self.hex_digit()? * 16 + self.hex_digit()?) as u8
            }
            _ => self.letter_escape(letter)?,
        };
        self.decoded.push(byte);
        Ok(())
    }

    fn letter_escape(&mut self, letter: u8) -> Result<u8, Message> {
        let byte = match letter {
            b'a' => 0x07,
            b'b' => 0x08,
            b'f' => 0x0C,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'v' => 0x0B,
            b'\\' | b'"' | b'\'' => letter,
            _ if self.is_lua => return Err(syntax::invalid_escape()),
            _ => letter,
        };
        self.at += 1;
        Ok(byte)
    }

    fn decimal_escape(&mut self) -> Result<u8, Message> {
        let mut value = 0;
        for digit in self.rest().iter().take(3).map_while(|&byte| char::from(byte).to_digit(10)) {
            value = value * 10 + digit;
            self.at += 1;
        }
        u8::try_from(value).map_err(|_| syntax::decimal_escape_too_large())
    }

    fn unicode_escape(&mut self) -> Result<(), Message> {
        self.at += 1;
        if !self.eat(b'{') {
            return Err(syntax::missing_brace('{'));
        }
        let mut code = self.hex_digit()?;
        while self.peek().is_some_and(|byte| byte.is_ascii_hexdigit()) {
            if code > MAX_LUA_CODE_POINT >> 4 {
                return Err(syntax::invalid_code_point());
            }
            code = code * 16 + self.hex_digit()?;
        }
        if !self.is_lua && char::from_u32(code).is_none() {
            return Err(syntax::invalid_code_point());
        }
        if !self.eat(b'}') {
            return Err(syntax::missing_brace('}'));
        }
        push_extended_utf8(code, &mut self.decoded);
        Ok(())
    }

    fn hex_digit(&mut self) -> Result<u32, Message> {
        let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16));
        self.at += usize::from(digit.is_some());
        digit.ok_or_else(syntax::hex_digit_expected)
    }

    #[inline]
    pub(super) fn bracket_or_long_string(&mut self, start: usize) -> TokenKind {
        if matches!(self.peek(), Some(b'[' | b'=')) {
            self.long_string(start)
        } else {
            TokenKind::OpenBracket
        }
    }

    fn long_string(&mut self, start: usize) -> TokenKind {
        let Some(level) = self.long_opening() else {
            let near = self.source[start..self.at].to_vec();
            return self.malformed(syntax::invalid_long_delimiter(), Some(near));
        };
        self.at += line_break_length(self.rest());
        let Some(mut text) = self.long_text(level, "string") else { return TokenKind::Malformed };
        self.verbatim = memchr(b'\r', text).is_none().then_some(text);
        self.decoded.clear();
        while let (None, Some(&byte)) = (self.verbatim, text.first()) {
            let line_break = line_break_length(text);
            self.decoded.push(if line_break > 0 { b'\n' } else { byte });
            text = &text[line_break.max(1)..];
        }
        TokenKind::String
    }

    /// Reads what follows `--`.
    pub(super) fn comment(&mut self) -> TokenKind {
        if self.eat(b'[')
            && let Some(level) = self.long_opening()
        {
            let text = self.long_text(level, "comment");
            return text.map_or(TokenKind::Malformed, |_| TokenKind::Comment);
        }
        self.skip_line();
        TokenKind::Comment
    }

    /// Reads the rest of an opening long bracket, and returns how many `=` it has.
    fn long_opening(&mut self) -> Option<usize> {
        let start = self.at;
        self.skip_while(|byte| byte == b'=');
        let level = self.at - start;
        self.eat(b'[').then_some(level)
    }

    /// Reads through the closing long bracket, and returns what stands before it.
    fn long_text(&mut self, level: usize, what: &str) -> Option<&'a [u8]> {
        let rest = self.rest();
        let length = memchr_iter(b']', rest).find(|&at| {
            let after = &rest[at + 1..];
            after.get(level) == Some(&b']') && after[..level].iter().all(|&byte| byte == b'=')
        });
        if let Some(length) = length {
            self.at += length + level + 2;
            return Some(&rest[..length]);
        }
        let opened = self.source[..self.at].trim_ascii_end();
        let line = LineIndex::new(opened).line(opened.len() as u32);
        self.at = self.source.len();
        self.malformed(syntax::unfinished_long(what, line), None);
        None
    }
}

/// Encodes `code` in the original UTF-8, whose six bytes reach 31 bits.
fn push_extended_utf8(code: u32, out: &mut Vec<u8>) {
    if code < 0x80 {
        return out.push(code as u8);
    }
    let continuations = (code.ilog2() - 1) / 5;
    out.push((0xFF80_u32 >> continuations | code >> (6 * continuations)) as u8);
    out.extend((0..continuations).rev().map(|place| 0x80 | (code >> (6 * place)) as u8 & 0x3F));
}
