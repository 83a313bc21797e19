//! The formats of `read` and `lines`, which mean slightly different things in each dialect.

use neyuki_messages::{number, runtime, system};
use neyuki_number::{BinaryOp, Number, parse_literal, parse_text};
use neyuki_vm::native::{Fault, Result, Step};
use neyuki_vm::{Cx, Dialect, Value};

use super::Stream;
use crate::system::Attempt;

/// The longest numeral that Lua reads.
const MAX_NUMERAL: usize = 200;

/// What to read.
#[derive(Clone, Copy)]
pub enum Format {
    Line,
    WholeLine,
    Rest,
    Number,
    /// Up to this many bytes in Lua, and characters in Neyuki.
    Count(usize),
}

impl Format {
    /// The format that `value`, the argument at `index`, names.
    #[inline]
    pub fn of<'gc>(dialect: Dialect, index: usize, value: Value<'gc>) -> Result<'gc, Self> {
        let named = || match value.as_string() {
            Some(name) if dialect.is_lua() => {
                Self::named(name.strip_prefix(b"*").unwrap_or(&name).get(..1)?)
            }
            Some(name) => Self::named(&name),
            None if value.is_nil() => (!dialect.is_lua()).then_some(Self::Line),
            None => value.to_integer()?.try_into().ok().map(Self::Count),
        };
        named().ok_or_else(|| {
            if dialect.is_lua() && value.as_string().is_none() && value.to_integer().is_none() {
                let problem = match value.is_number() {
                    true => number::no_integer_representation(""),
                    false => runtime::missing_argument("format", "string", value.type_name()),
                };
                return Fault::argument(index, problem);
            }
            let shown = value.as_string().map(|name| name.to_text().into_owned());
            let shown = shown.or_else(|| Some(value.to_float()?.to_string()));
            Fault::argument(
                index,
                system::invalid_format(shown.unwrap_or(value.type_name().into())),
            )
        })
    }

    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"l" => Self::Line,
            b"L" => Self::WholeLine,
            b"a" => Self::Rest,
            b"n" => Self::Number,
            _ => return None,
        })
    }

    /// Reads one value, which is nil if there is none.
    #[inline]
    pub fn read<'gc>(
        self,
        cx: Cx<'gc>,
        dialect: Dialect,
        stream: &mut Stream,
    ) -> Attempt<'gc, Value<'gc>> {
        let text = match self {
            Self::Line => match stream.line(cx)? {
                [] => None,
                [line @ .., b'\r', b'\n'] if !dialect.is_lua() => Some(line),
                [line @ .., b'\n'] | line => Some(line),
            },
            Self::WholeLine => Some(stream.line(cx)?).filter(|line| !line.is_empty()),
            Self::Rest => return Ok(stream.rest(cx)?.into()),
            Self::Number => return read_number(cx, dialect, stream),
            Self::Count(_) if stream.peek(cx, 1)?.is_empty() => None,
            Self::Count(count) => {
                let length = match dialect {
                    Dialect::Lua => stream.peek(cx, count)?.len(),
                    Dialect::Neyuki => peek_characters(cx, stream, count)?,
                };
                Some(stream.take(length))
            }
        };
        Ok(text.map(|text| cx.string(text)).transpose()?.into())
    }
}

/// Reads a value for each of `formats`, or a line if there is none, and stops after a nil.
/// `first` is the first format's place among the arguments.
#[inline]
pub fn read_each<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    stream: &mut Stream,
    formats: &[Value<'gc>],
    first: usize,
) -> Attempt<'gc, Reading<'gc>> {
    let mut read = |index, format| Format::of(dialect, index, format)?.read(cx, dialect, stream);
    match formats {
        [] => Format::Line.read(cx, dialect, stream).map(Reading::One),
        [format] => read(first, *format).map(Reading::One),
        _ => {
            let mut values = Vec::with_capacity(formats.len());
            for (index, format) in (first..).zip(formats) {
                values.push(read(index, *format)?);
                if values.last().is_some_and(|value| value.is_nil()) {
                    break;
                }
            }
            Ok(Reading::Several(values))
        }
    }
}

/// What a read gave. The usual single value needs no vector.
pub enum Reading<'gc> {
    One(Value<'gc>),
    Several(Vec<Value<'gc>>),
}

impl<'gc> Reading<'gc> {
    /// Whether even the first format found nothing.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::One(value) => value.is_nil(),
            Self::Several(values) => values[0].is_nil(),
        }
    }

    pub fn into_step(self, cx: Cx<'gc>) -> Step<'gc> {
        match self {
            Self::One(value) => Step::value(value),
            Self::Several(values) => cx.return_values(values),
        }
    }
}

/// The length of the next `count` characters. It waits for no byte that it does not need.
fn peek_characters<'gc>(cx: Cx<'gc>, stream: &mut Stream, count: usize) -> Attempt<'gc, usize> {
    let mut length = 0;
    for _ in 0..count {
        let mut width = 1;
        length += loop {
            let bytes = &stream.peek(cx, length + width)?[length..];
            match str::from_utf8(bytes) {
                Ok("") => return Ok(length),
                Ok(_) => break width,
                Err(error) if error.error_len().is_none() && bytes.len() == width => width += 1,
                Err(_) => break 1,
            }
        };
    }
    Ok(length)
}

fn read_number<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    stream: &mut Stream,
) -> Attempt<'gc, Value<'gc>> {
    while stream.peek(cx, 1)?.first().is_some_and(|byte| is_space(*byte)) {
        stream.take(1);
    }
    let mut numeral = Numeral { cx, stream, length: 0 };
    let number = if dialect.is_lua() { numeral.read_lua()? } else { numeral.read_word()? };
    Ok(number.map(|number| cx.number(number)).into())
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The first `length` unread bytes of a stream, which may turn out to be a number.
struct Numeral<'a, 'gc> {
    cx: Cx<'gc>,
    stream: &'a mut Stream,
    length: usize,
}

impl<'gc> Numeral<'_, 'gc> {
    /// Consumes a word and the whitespace byte after it.
    fn read_word(&mut self) -> Attempt<'gc, Option<Number>> {
        while self.accept(|byte| !is_space(byte))? {}
        self.accept(is_space)?;
        let word = self.stream.take(self.length).trim_ascii_end();
        Ok(parse_text(word, Dialect::Neyuki).or_else(|| {
            // Only source text has binary numerals, and there the sign is an operator.
            let (sign, digits) = match word {
                [b'-', digits @ ..] => (-1, digits),
                [b'+', digits @ ..] | digits => (1, digits),
            };
            let (rules, magnitude) =
                (self.cx.number_rules(Dialect::Neyuki), parse_literal(digits, Dialect::Neyuki)?);
            neyuki_number::binary(BinaryOp::Mul, &Number::Int(sign), &magnitude, rules).ok()
        }))
    }

    /// Consumes the longest text that could begin a numeral.
    fn read_lua(&mut self) -> Attempt<'gc, Option<Number>> {
        self.accept_any(b"+-")?;
        let has_zero = self.accept_any(b"0")?;
        let is_hex = has_zero && self.accept_any(b"xX")?;
        let radix = if is_hex { 16 } else { 10 };
        let mut has_digits = self.digits(radix)? || has_zero && !is_hex;
        if self.accept_any(b".")? {
            has_digits |= self.digits(radix)?;
        }
        if has_digits && self.accept_any(if is_hex { b"pP" } else { b"eE" })? {
            self.accept_any(b"+-")?;
            self.digits(10)?;
        }
        let text = self.stream.take(self.length.min(MAX_NUMERAL));
        Ok(parse_text(text, Dialect::Lua).filter(|_| self.length <= MAX_NUMERAL))
    }

    fn digits(&mut self, radix: u32) -> Attempt<'gc, bool> {
        let start = self.length;
        while self.length <= MAX_NUMERAL && self.accept(|byte| char::from(byte).is_digit(radix))? {}
        Ok(self.length > start)
    }

    fn accept_any(&mut self, choices: &[u8]) -> Attempt<'gc, bool> {
        self.accept(|byte| choices.contains(&byte))
    }

    #[inline]
    fn accept(&mut self, fits: impl Fn(u8) -> bool) -> Attempt<'gc, bool> {
        let next = self.stream.peek(self.cx, self.length + 1)?.get(self.length);
        let is_accepted = next.is_some_and(|byte| fits(*byte));
        self.length += usize::from(is_accepted);
        Ok(is_accepted)
    }
}
