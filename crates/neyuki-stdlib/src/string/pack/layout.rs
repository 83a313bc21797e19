//! Reads the format language of `pack`, `unpack` and `packsize`.

use std::ffi::{c_int, c_long, c_short};

use neyuki_messages::{Dialect, string as errors};
use neyuki_vm::native::{self, Fault};
use neyuki_vm::{Cx, Str};

/// The widest integer field, in bytes.
pub(crate) const MAX_INTEGER_SIZE: usize = 16;

/// The alignment that a bare `!` asks for.
const NATIVE_ALIGNMENT: usize = 8;

/// Lua reads no further digit once a size is above this.
const LUA_LAST_SIZE_PREFIX: usize = (i32::MAX as usize - 9) / 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Signed,
    Unsigned,
    Float,
    /// `c`
    FixedText,
    /// `s`; the size is that of the length.
    CountedText,
    /// `z`
    TerminatedText,
    /// Anything that stands for no value.
    Filler,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub kind: Kind,
    /// The bytes to skip first, for alignment.
    pub padding: usize,
    pub size: usize,
    pub big_endian: bool,
}

impl Field {
    /// Where the field ends if the earlier ones end at `offset`, which must not pass `limit`.
    #[inline]
    pub(crate) fn end<'gc>(&self, offset: usize, limit: usize) -> native::Result<'gc, usize> {
        let end = (offset + self.padding).checked_add(self.size).filter(|&end| end <= limit);
        end.ok_or_else(|| Fault::argument(0, errors::layout_too_large()))
    }
}

/// The part of a format that is still to be read, and the settings made so far.
pub(crate) struct Layout<'gc> {
    rest: &'gc [u8],
    dialect: Dialect,
    big_endian: bool,
    max_alignment: usize,
}

impl<'gc> Layout<'gc> {
    #[inline]
    pub(crate) fn new(cx: Cx<'gc>, format: Str<'gc>, dialect: Dialect) -> Self {
        cx.spend(format.len() / 2);
        Self {
            rest: format.as_bytes(),
            dialect,
            big_endian: cfg!(target_endian = "big"),
            max_alignment: 1,
        }
    }

    /// The next field, given that the earlier ones end at `offset`.
    #[inline(always)]
    pub(crate) fn next_field(&mut self, offset: usize) -> native::Result<'gc, Option<Field>> {
        let Some(letter) = self.next_letter() else { return Ok(None) };
        let (kind, size) = self.option(letter)?;
        let wanted = match kind {
            _ if letter == b'X' => self.next_alignment()?,
            Kind::FixedText => 1,
            _ => size.max(1),
        };
        let alignment = wanted.min(self.max_alignment);
        if !alignment.is_power_of_two() {
            return Err(Fault::argument(0, errors::invalid_alignment()));
        }
        let padding = offset.wrapping_neg() & (alignment - 1);
        Ok(Some(Field { kind, padding, size, big_endian: self.big_endian }))
    }

    /// A zero byte ends the format.
    #[inline(always)]
    fn next_letter(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied().filter(|&letter| letter != 0)
    }

    #[inline(never)]
    fn next_alignment(&mut self) -> native::Result<'gc, usize> {
        let option = self.next_letter().map(|letter| self.option(letter));
        match option.transpose()? {
            Some((kind, size @ 1..)) if kind != Kind::FixedText => Ok(size),
            _ => Err(Fault::argument(0, errors::invalid_alignment_option())),
        }
    }

    #[inline(always)]
    fn option(&mut self, letter: u8) -> native::Result<'gc, (Kind, usize)> {
        let integer = if letter.is_ascii_lowercase() { Kind::Signed } else { Kind::Unsigned };
        Ok(match letter {
            b'b' | b'B' => (integer, 1),
            b'h' | b'H' => (integer, size_of::<c_short>()),
            b'i' | b'I' => (integer, self.integer_size(size_of::<c_int>())?),
            b'l' | b'L' => (integer, size_of::<c_long>()),
            b'j' | b'J' => (integer, size_of::<i64>()),
            b'T' => (integer, size_of::<usize>()),
            b'f' => (Kind::Float, size_of::<f32>()),
            b'd' | b'n' => (Kind::Float, size_of::<f64>()),
            b'c' => (Kind::FixedText, self.size().ok_or_else(errors::missing_size)?),
            b's' => (Kind::CountedText, self.integer_size(size_of::<usize>())?),
            b'z' => (Kind::TerminatedText, 0),
            b'x' => (Kind::Filler, 1),
            _ => {
                self.setting(letter)?;
                (Kind::Filler, 0)
            }
        })
    }

    #[inline(always)]
    fn setting(&mut self, letter: u8) -> native::Result<'gc, ()> {
        match letter {
            b' ' | b'X' => {}
            b'<' => self.big_endian = false,
            b'>' => self.big_endian = true,
            b'=' => self.big_endian = cfg!(target_endian = "big"),
            b'!' => self.max_alignment = self.integer_size(NATIVE_ALIGNMENT)?,
            _ => return Err(errors::invalid_option(char::from(letter)).into()),
        }
        Ok(())
    }

    #[inline(always)]
    fn integer_size(&mut self, default: usize) -> native::Result<'gc, usize> {
        match self.size().unwrap_or(default) {
            size @ 1..=MAX_INTEGER_SIZE => Ok(size),
            size => Err(errors::size_out_of_limits(size).into()),
        }
    }

    #[inline(always)]
    fn size(&mut self) -> Option<usize> {
        let mut size: Option<usize> = None;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest
            && !(self.dialect.is_lua() && size.is_some_and(|size| size > LUA_LAST_SIZE_PREFIX))
        {
            size = Some(size.unwrap_or(0).saturating_mul(10).saturating_add((digit - b'0').into()));
            self.rest = rest;
        }
        size
    }
}
