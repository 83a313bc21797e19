//! Reads a format string into literal text and conversions.

use std::iter::from_fn;

use memchr::memchr;
use neyuki_messages::{Dialect, Message, string as errors};
use neyuki_number::Notation;
use neyuki_vm::MAX_VALUES;

/// The most bytes that flags, width and precision may take together.
const MAX_MODIFIERS: usize = 20;

/// A format string, ready to apply. Piece `n` takes value `n`.
#[derive(Debug)]
pub(crate) struct Template {
    pub pieces: Vec<Piece>,
}

/// One stretch of a format string.
#[derive(Debug)]
pub(crate) struct Piece {
    /// What to copy first.
    pub text: Box<[u8]>,
    /// What follows. A fault is raised only when its turn comes, and ends the template.
    pub directive: Option<Result<Directive, Message>>,
}

/// A conversion with its modifiers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Directive {
    pub conversion: Conversion,
    pub upper_case: bool,
    pub modifiers: Modifiers,
    /// Whether the modifiers are the default ones.
    pub is_plain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Conversion {
    Signed,
    Unsigned { radix: u8 },
    Float(Notation),
    Character,
    Text,
    Quoted,
    Pointer,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Modifiers {
    pub left_aligned: bool,
    pub zero_padded: bool,
    pub alternate: bool,
    /// What stands for the sign of a number that is not negative.
    pub plus: Option<u8>,
    pub width: u8,
    pub precision: Option<u8>,
}

impl Template {
    pub(crate) fn new(mut format: &[u8], dialect: Dialect) -> Self {
        let pieces = from_fn(|| (!format.is_empty()).then(|| next_piece(&mut format, dialect)));
        // No call has the values to get any further.
        Self { pieces: pieces.take(MAX_VALUES + 1).collect() }
    }
}

/// Splits off the first piece of `format`, which must not be empty.
fn next_piece(format: &mut &[u8], dialect: Dialect) -> Piece {
    let mut text = Vec::new();
    loop {
        let (literal, rest) = format.split_at(memchr(b'%', format).unwrap_or(format.len()));
        text.extend_from_slice(literal);
        if let [b'%', b'%', later @ ..] = rest {
            text.push(b'%');
            *format = later;
            continue;
        }
        *format = rest;
        let directive = (!rest.is_empty()).then(|| directive(format, dialect));
        return Piece { text: text.into(), directive };
    }
}

/// Splits off the directive at the start of `format`, or everything if it is faulty.
fn directive(format: &mut &[u8], dialect: Dialect) -> Result<Directive, Message> {
    let whole = std::mem::take(format);
    let count = whole[1..].iter().take_while(|byte| b"-+ #0123456789.".contains(byte)).count();
    if count > MAX_MODIFIERS {
        return Err(errors::specification_too_long());
    }
    let (written, rest) = whole.split_at(whole.len().min(count + 2));
    let shown = || String::from_utf8_lossy(written);
    let letter = whole.get(count + 1).copied().unwrap_or_default();
    let conversion =
        conversion(letter, dialect).ok_or_else(|| errors::invalid_conversion(shown()))?;
    if conversion == Conversion::Quoted && count > 0 {
        return Err(errors::quote_with_modifiers());
    }
    let modifiers = modifiers(&written[1..=count])
        .filter(|modifiers| !dialect.is_lua() || lua_allows(conversion, modifiers))
        .ok_or_else(|| errors::invalid_specification(shown()))?;
    *format = rest;
    let is_plain = modifiers == Modifiers::default();
    Ok(Directive { conversion, upper_case: letter.is_ascii_uppercase(), modifiers, is_plain })
}

fn conversion(letter: u8, dialect: Dialect) -> Option<Conversion> {
    Some(match (letter, dialect) {
        (b'd' | b'i', _) => Conversion::Signed,
        (b'u', _) => Conversion::Unsigned { radix: 10 },
        (b'o', _) => Conversion::Unsigned { radix: 8 },
        (b'x' | b'X', _) => Conversion::Unsigned { radix: 16 },
        (b'f', _) | (b'F', Dialect::Neyuki) => Conversion::Float(Notation::Fixed),
        (b'e' | b'E', _) => Conversion::Float(Notation::Scientific),
        (b'g' | b'G', _) => Conversion::Float(Notation::General),
        (b'a' | b'A', _) => Conversion::Float(Notation::Hexadecimal),
        (b'c', _) => Conversion::Character,
        (b's', _) => Conversion::Text,
        (b'q', _) => Conversion::Quoted,
        (b'p', Dialect::Lua) => Conversion::Pointer,
        _ => return None,
    })
}

fn modifiers(mut text: &[u8]) -> Option<Modifiers> {
    let mut modifiers = Modifiers::default();
    while let [flag, rest @ ..] = text {
        match flag {
            b'-' => modifiers.left_aligned = true,
            b'0' => modifiers.zero_padded = true,
            b'#' => modifiers.alternate = true,
            b'+' => modifiers.plus = Some(b'+'),
            b' ' => modifiers.plus = modifiers.plus.or(Some(b' ')),
            _ => break,
        }
        text = rest;
    }
    let mut numbers = text.splitn(2, |&byte| byte == b'.');
    modifiers.width = two_digits(numbers.next()?)?;
    if let Some(precision) = numbers.next() {
        modifiers.precision = Some(two_digits(precision)?);
    }
    Some(modifiers)
}

fn two_digits(text: &[u8]) -> Option<u8> {
    (text.len() <= 2 && text.iter().all(u8::is_ascii_digit))
        .then(|| text.iter().fold(0, |value, digit| value * 10 + (digit - b'0')))
}

/// Lua refuses a modifier that means nothing to its conversion, where Neyuki ignores it.
fn lua_allows(conversion: Conversion, modifiers: &Modifiers) -> bool {
    let Modifiers { zero_padded, alternate, plus, precision, .. } = *modifiers;
    let numeric_flags = zero_padded || alternate || plus.is_some();
    match conversion {
        Conversion::Float(_) => true,
        Conversion::Signed => !alternate,
        Conversion::Unsigned { radix } => plus.is_none() && !(alternate && radix == 10),
        Conversion::Text | Conversion::Quoted => !numeric_flags,
        Conversion::Character | Conversion::Pointer => !numeric_flags && precision.is_none(),
    }
}
