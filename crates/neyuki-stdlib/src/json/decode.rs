//! From JSON text to values.

use neyuki_messages::{Message, data, number};
use neyuki_vm::native::{Fault, Result};
use neyuki_vm::{Cx, Dialect, Str, Table, Value};

use super::MAX_DEPTH;
use super::strings::{plain_run, read_escape};

/// The most digits that always fit an `i64`.
const SAFE_DIGITS: usize = 18;

/// The members of all unfinished containers wait on two stacks, so each table is made at its size.
pub struct Decoder<'gc> {
    cx: Cx<'gc>,
    dialect: Dialect,
    text: &'gc [u8],
    /// What is left of `text`.
    rest: &'gc [u8],
    null: Value<'gc>,
    containers: Vec<Container>,
    keys: Vec<Str<'gc>>,
    values: Vec<Value<'gc>>,
    /// Keys come in the same order again and again. These are the keys without escapes that last
    /// followed others, by the hash of those, and `latest_key` is the hash of the latest.
    successors: [Option<Str<'gc>>; 64],
    latest_key: usize,
}

#[derive(Clone, Copy)]
struct Container {
    /// `]` or `}`.
    closer: u8,
    first_value: usize,
}

impl<'gc> Decoder<'gc> {
    pub fn new(cx: Cx<'gc>, dialect: Dialect, text: &'gc [u8], null: Value<'gc>) -> Self {
        let (containers, keys, values) =
            (Vec::new(), Vec::with_capacity(32), Vec::with_capacity(32));
        let (successors, latest_key) = ([None; _], 0);
        Self {
            cx,
            dialect,
            text,
            rest: text,
            null,
            containers,
            keys,
            values,
            successors,
            latest_key,
        }
    }

    /// Reads the whole text as one value.
    pub fn document(mut self) -> Result<'gc, Value<'gc>> {
        let mut value = self.first_whole_value()?;
        while let Some(&container) = self.containers.last() {
            self.cx.charge(1)?;
            self.cx.reserve(&mut self.values, 1)?;
            self.values.push(value);
            value = if self.skip_token(b',') {
                self.member_prefix(container)?;
                self.first_whole_value()?
            } else if self.skip_token(container.closer) {
                self.containers.pop();
                self.finish(container)?
            } else {
                return Err(self.expected(&format!("',' or '{}'", char::from(container.closer))));
            };
        }
        self.next_token().map_or(Ok(value), |_| Err(self.expected("the end of the text")))
    }

    /// Opens containers until it comes to a scalar or an empty one.
    #[inline(always)]
    fn first_whole_value(&mut self) -> Result<'gc, Value<'gc>> {
        loop {
            let closer = match self.next_token() {
                Some(b'"') => return self.string().map(Value::from),
                Some(b'-' | b'0'..=b'9') => return self.number(),
                Some(b't') => return self.word(b"true", Value::TRUE),
                Some(b'f') => return self.word(b"false", Value::FALSE),
                Some(b'n') => return self.word(b"null", self.null),
                Some(b'[') => b']',
                Some(b'{') => b'}',
                _ => return Err(self.expected("a value")),
            };
            if self.containers.len() == MAX_DEPTH {
                return Err(self.invalid(data::json_depth()));
            }
            self.rest = &self.rest[1..];
            let container = Container { closer, first_value: self.values.len() };
            if self.skip_token(closer) {
                return self.finish(container);
            }
            self.containers.push(container);
            self.member_prefix(container)?;
        }
    }

    /// Reads what comes before a member's value: in an object, the key and the colon.
    #[inline(always)]
    fn member_prefix(&mut self, container: Container) -> Result<'gc, ()> {
        if container.closer == b']' {
            return Ok(());
        }
        if self.next_token() != Some(b'"') {
            return Err(self.expected("a string key"));
        }
        let key = self.key()?;
        self.cx.reserve(&mut self.keys, 1)?;
        self.keys.push(key);
        if self.skip_token(b':') { Ok(()) } else { Err(self.expected("':'")) }
    }

    #[inline(always)]
    fn key(&mut self) -> Result<'gc, Str<'gc>> {
        let (start, expected) = (self.rest, self.successors[self.latest_key]);
        let after = |key: Str| start[1..].strip_prefix(key.as_bytes())?.strip_prefix(b"\"");
        let key = if let Some((key, rest)) = expected.and_then(|key| Some((key, after(key)?))) {
            self.rest = rest;
            key
        } else {
            let key = self.string()?;
            let is_plain = start.len() - self.rest.len() == key.len() + 2;
            self.successors[self.latest_key] = is_plain.then_some(key);
            key
        };
        let hash = Value::from(key).to_bits().wrapping_mul(0x9E37_79B9_7F4A_7C15);
        self.latest_key = (hash >> (u64::BITS - self.successors.len().ilog2())) as usize;
        Ok(key)
    }

    fn finish(&mut self, container: Container) -> Result<'gc, Value<'gc>> {
        let values = &self.values[container.first_value..];
        let table = if container.closer == b']' {
            Table::from_items(self.cx, values).inspect(|array| array.mark_as_array())?
        } else {
            let first_key = self.keys.len() - values.len();
            let object = Table::from_data(self.cx, &self.keys[first_key..], values)?;
            self.keys.truncate(first_key);
            object
        };
        self.values.truncate(container.first_value);
        Ok(table.into())
    }

    #[inline(always)]
    fn word(&mut self, word: &[u8], value: Value<'gc>) -> Result<'gc, Value<'gc>> {
        self.rest = self.rest.strip_prefix(word).ok_or_else(|| self.expected("a value"))?;
        Ok(value)
    }

    #[inline(always)]
    fn string(&mut self) -> Result<'gc, Str<'gc>> {
        self.rest = &self.rest[1..];
        let run = self.plain_run()?;
        if self.skip(b'"') { self.cx.string(run) } else { self.escaped_string(run) }
    }

    #[inline(never)]
    fn escaped_string(&mut self, start: &[u8]) -> Result<'gc, Str<'gc>> {
        let cx = self.cx;
        cx.build_string(|out| {
            cx.write_bytes(out, start)?;
            while self.skip(b'\\') {
                cx.charge(1)?;
                let character = read_escape(&mut self.rest).map_err(|why| self.invalid(why))?;
                cx.write_bytes(out, character.encode_utf8(&mut [0; 4]).as_bytes())?;
                cx.write_bytes(out, self.plain_run()?)?;
            }
            if self.skip(b'"') { Ok(()) } else { Err(self.unexpected(data::json_control())) }
        })
    }

    #[inline(always)]
    fn plain_run(&mut self) -> Result<'gc, &'gc [u8]> {
        let run = plain_run(self.rest);
        self.rest = &self.rest[run.map_or_else(|offset| offset, <[u8]>::len)..];
        run.map_err(|_| self.invalid(data::json_encoding()))
    }

    #[inline(always)]
    fn number(&mut self) -> Result<'gc, Value<'gc>> {
        let start = self.rest;
        let is_negative = self.skip(b'-');
        let whole = if self.skip(b'0') { &[] } else { self.digits()? };
        let after_whole = self.rest.len();
        if self.skip(b'.') {
            self.digits()?;
        }
        if self.skip(b'e') || self.skip(b'E') {
            let _has_sign = self.skip(b'+') || self.skip(b'-');
            self.digits()?;
        }
        let numeral = &start[..start.len() - self.rest.len()];
        if self.rest.len() < after_whole {
            let float: f64 = fast_float2::parse(numeral).expect("JSON numerals are floats");
            Ok(float.into())
        } else if whole.len() <= SAFE_DIGITS {
            let magnitude = whole.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
            Ok(self.cx.integer(if is_negative { -magnitude } else { magnitude }))
        } else {
            self.long_integer(numeral)
        }
    }

    #[inline(never)]
    fn long_integer(&self, numeral: &[u8]) -> Result<'gc, Value<'gc>> {
        let max_bits = self.cx.number_rules(self.dialect).max_bits;
        // A sign and the first digit may add no bits.
        if (numeral.len() - 2) as f64 * std::f64::consts::LOG2_10 > max_bits as f64 {
            return Err(number::integer_too_large(max_bits).into());
        }
        self.cx.charge(numeral.len())?;
        let number = neyuki_number::parse_text(numeral, self.dialect);
        Ok(self.cx.number(number.ok_or_else(|| number::integer_too_large(max_bits))?))
    }

    #[inline(always)]
    fn digits(&mut self) -> Result<'gc, &'gc [u8]> {
        let count = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = self.rest.split_at(count);
        self.rest = rest;
        if count == 0 { Err(self.expected("a digit")) } else { Ok(digits) }
    }

    /// Skips whitespace, and gives the byte that follows it.
    #[inline(always)]
    fn next_token(&mut self) -> Option<u8> {
        while let [b' ' | b'\n' | b'\t' | b'\r', rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.rest.first().copied()
    }

    #[inline(always)]
    fn skip_token(&mut self, token: u8) -> bool {
        self.skip(token) || self.next_token() == Some(token) && self.skip(token)
    }

    #[inline(always)]
    fn skip(&mut self, byte: u8) -> bool {
        let rest = self.rest.split_first().filter(|(first, _)| **first == byte);
        rest.map(|(_, rest)| self.rest = rest).is_some()
    }

    #[cold]
    fn expected(&self, what: &str) -> Fault<'gc> {
        self.unexpected(data::json_expected(what))
    }

    #[cold]
    fn unexpected(&self, reason: Message) -> Fault<'gc> {
        self.invalid(if self.rest.is_empty() { data::json_ended() } else { reason })
    }

    #[cold]
    fn invalid(&self, reason: Message) -> Fault<'gc> {
        let before = &self.text[..self.text.len() - self.rest.len()];
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        data::invalid_json(line, before.len() - line_start + 1, reason).into()
    }
}
