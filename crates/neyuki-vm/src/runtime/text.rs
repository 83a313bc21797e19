//! `tostring` and `..`.

use std::io::Write;

use neyuki_messages::{Dialect, runtime};

use super::{MetaCall, Metamethod, Outcome};
use crate::heap::{Packed, check_length, try_append};
use crate::native::{Fault, Result};
use crate::{Cx, Str, Unpacked, Value};

/// A scratch buffer that has grown past this is not kept for the next use.
const KEPT_BUFFER: usize = 1 << 18;

/// How far `..` has come with a list of operands.
pub(crate) enum Joined<'gc> {
    Done(Value<'gc>),
    /// The result of `call` replaces the operand at `index`, and then the first `remaining`
    /// operands are still to be joined.
    Pending {
        call: MetaCall<'gc>,
        index: usize,
        remaining: usize,
        is_tostring: bool,
    },
}

impl<'gc> Cx<'gc> {
    /// `tostring(value)`. The result of a call must pass [`tostring_result`](Self::tostring_result).
    #[inline]
    pub fn tostring(self, dialect: Dialect, value: Value<'gc>) -> Result<'gc, Outcome<'gc>> {
        let function = self.metamethod(dialect, value, Metamethod::ToString);
        if !function.is_nil() {
            return Ok(Outcome::call(function, [value]));
        }
        Ok(Outcome::Value(self.raw_tostring(dialect, value)?.into()))
    }

    /// Checks what a `__tostring` returned.
    pub fn tostring_result(self, dialect: Dialect, result: Value<'gc>) -> Result<'gc, Str<'gc>> {
        match is_text(result) {
            true => self.raw_tostring(dialect, result),
            false => Err(runtime::tostring_result().into()),
        }
    }

    /// `tostring(value)` without `__tostring`.
    #[inline]
    pub fn raw_tostring(self, dialect: Dialect, value: Value<'gc>) -> Result<'gc, Str<'gc>> {
        match value.as_string() {
            Some(string) => Ok(string),
            None => self.spell(dialect, value),
        }
    }

    fn spell(self, dialect: Dialect, value: Value<'gc>) -> Result<'gc, Str<'gc>> {
        if let Some(digits) = packed(value) {
            return Ok(self.intern_packed(digits));
        } else if let Some(integer) = value.as_small_integer() {
            return self.string(neyuki_number::Digits::new().format(integer));
        } else if let Some(keyword) = keyword(value) {
            return self.cached_string(keyword);
        }
        self.build_string(|out| self.write_value(dialect, out, value))
    }

    /// The string that `build` writes to an empty buffer, which is reused from call to call.
    #[inline]
    pub fn build_string(
        self,
        build: impl FnOnce(&mut Vec<u8>) -> Result<'gc, ()>,
    ) -> Result<'gc, Str<'gc>> {
        let mut buffer = self.take_buffer();
        build(&mut buffer)?;
        self.finish_string(buffer)
    }

    /// An empty buffer, which has memory already if the last one was given back.
    #[inline(always)]
    pub fn take_buffer(self) -> Vec<u8> {
        self.text_buffer.take()
    }

    /// Keeps the memory of `buffer` for [`take_buffer`](Self::take_buffer).
    #[inline(always)]
    pub fn give_back_buffer(self, mut buffer: Vec<u8>) {
        if buffer.capacity() <= KEPT_BUFFER {
            buffer.clear();
            self.text_buffer.set(buffer);
        }
    }

    /// The string in `buffer`, which is given back.
    #[inline(always)]
    pub fn finish_string(self, buffer: Vec<u8>) -> Result<'gc, Str<'gc>> {
        let string = self.string(buffer.as_slice());
        self.give_back_buffer(buffer);
        string
    }

    /// Appends `bytes` to a string under construction, within the limits on strings and memory.
    #[inline(always)]
    pub fn write_bytes(self, out: &mut Vec<u8>, bytes: &[u8]) -> Result<'gc, ()> {
        if try_append(out, bytes) { Ok(()) } else { self.grow_and_write(out, bytes) }
    }

    #[cold]
    #[inline(never)]
    fn grow_and_write(self, out: &mut Vec<u8>, bytes: &[u8]) -> Result<'gc, ()> {
        check_length(out.len() + bytes.len())?;
        self.reserve(out, bytes.len())?;
        out.extend_from_slice(bytes);
        Ok(())
    }

    /// Appends what `tostring(value)` gives without `__tostring`.
    #[inline(always)]
    pub fn write_value(
        self,
        dialect: Dialect,
        out: &mut Vec<u8>,
        value: Value<'gc>,
    ) -> Result<'gc, ()> {
        match value.as_string() {
            Some(string) => self.write_bytes(out, &string),
            None => self.write_spelling(dialect, out, value),
        }
    }

    fn write_spelling(
        self,
        dialect: Dialect,
        out: &mut Vec<u8>,
        value: Value<'gc>,
    ) -> Result<'gc, ()> {
        if let Some(integer) = value.as_small_integer() {
            return self.write_bytes(out, neyuki_number::Digits::new().format(integer).as_bytes());
        } else if let Some(keyword) = keyword(value) {
            return self.write_bytes(out, keyword.as_bytes());
        }
        self.write_other(dialect, out, value);
        Ok(())
    }

    #[inline(never)]
    fn write_other(self, dialect: Dialect, out: &mut Vec<u8>, value: Value<'gc>) {
        let written = match value.unpack() {
            Unpacked::Number(number) => return neyuki_number::write_number(out, &number, dialect),
            _ if dialect.is_lua() => {
                let address = value.address().unwrap_or_default();
                write!(out, "{}: {address:#x}", self.shown_type(dialect, value))
            }
            Unpacked::Buffer(buffer) => write!(out, "buffer({})", buffer.bytes().len()),
            Unpacked::Native(native) => write!(out, "native function({})", native.qualified_name()),
            Unpacked::Closure(closure) => {
                write!(
                    out,
                    "function({})",
                    closure.proto().function().name.as_deref().unwrap_or("anonymous")
                )
            }
            _ => write!(out, "{}", value.type_name()),
        };
        written.expect("writing to a vector cannot fail");
    }

    /// Joins `operands` from the right, overwriting them, until done or a metamethod must run.
    #[inline]
    pub(crate) fn concat(
        self,
        dialect: Dialect,
        mut operands: &mut [Value<'gc>],
    ) -> Result<'gc, Joined<'gc>> {
        if let Some(text) = self.join_packed(operands) {
            return Ok(Joined::Done(text.into()));
        }
        loop {
            let count = operands.len();
            let start = operands.iter().rposition(|it| !is_text(*it)).map_or(0, |other| other + 1);
            if start == 0 {
                return Ok(Joined::Done(self.join(dialect, operands)?.into()));
            } else if count == 1 {
                return Ok(Joined::Done(operands[0]));
            } else if count - start >= 2 {
                operands[start] = self.join(dialect, &operands[start..])?.into();
                operands = &mut operands[..=start];
                continue;
            }
            let pair = [operands[count - 2], operands[count - 1]];
            if let Some(Outcome::Call(call)) =
                self.binary_metamethod(dialect, Metamethod::Concat, pair)
            {
                return Ok(Joined::Pending {
                    call,
                    index: count - 2,
                    remaining: count - 1,
                    is_tostring: false,
                });
            }
            if dialect.is_lua() {
                return Err(Fault::operand(
                    runtime::not_concatenable,
                    pair[usize::from(is_text(pair[0]))],
                ));
            }
            let index = count - 2 + usize::from(is_text(pair[0]));
            match self.tostring(dialect, operands[index])? {
                Outcome::Value(text) => operands[index] = text,
                Outcome::Call(call) => {
                    return Ok(Joined::Pending {
                        call,
                        index,
                        remaining: count,
                        is_tostring: true,
                    });
                }
            }
        }
    }

    /// Joins strings and integers, if the result is very short.
    #[inline(always)]
    pub(crate) fn join_packed(self, parts: &[Value<'gc>]) -> Option<Str<'gc>> {
        let mut text = Packed::default();
        for part in parts {
            text = text.followed_by(packed(*part)?)?;
        }
        Some(self.intern_packed(text))
    }

    /// Joins strings and numbers.
    #[inline]
    pub(crate) fn join(self, dialect: Dialect, parts: &[Value<'gc>]) -> Result<'gc, Str<'gc>> {
        let head = parts[0].as_string().filter(|head| !head.is_short());
        if let (Some(head), [_, tail]) = (head, parts)
            && let Some(tail) = tail.as_string()
        {
            return self.append(head, &tail);
        }
        let mut buffer = self.take_buffer();
        for part in &parts[usize::from(head.is_some())..] {
            self.write_value(dialect, &mut buffer, *part)?;
        }
        let Some(head) = head else { return self.finish_string(buffer) };
        let joined = self.append(head, &buffer);
        self.give_back_buffer(buffer);
        joined
    }
}

#[inline(always)]
fn packed(value: Value) -> Option<Packed> {
    match value.as_short_string() {
        Some(string) => string.packed(),
        None => Packed::of_integer(value.as_small_integer()?),
    }
}

fn keyword(value: Value) -> Option<&'static str> {
    let flag = value.as_bool().map(|flag| if flag { "true" } else { "false" });
    flag.or(value.is_nil().then_some("nil"))
}

#[inline(always)]
pub(crate) fn is_text(value: Value) -> bool {
    value.as_string().is_some() || value.is_number()
}
