//! `string.pack`, `unpack` and `packsize`.

mod layout;
mod scalar;

use memchr::memchr;
use neyuki_messages::{Message, string as errors};
use neyuki_vm::native::{Args, Fault, IntoValue, Rest, Result, Step};
use neyuki_vm::{Cx, Dialect, MAX_STRING_LENGTH, MAX_VALUES, Str, Value, native};

use super::arguments::{Clamped, exact_integer, start};
use layout::{Field, Kind, Layout};

/// Returns the values as binary data, laid out by `format` as in Lua 5.4. In Neyuki, integers of up
/// to 16 bytes are exact.
///
/// ```nyk
/// assert(string.pack(">I2 z", 258, "a") == "\1\2a\0")
/// ```
#[native(
    returns = "string",
    raises(
        string::invalid_option,
        string::size_out_of_limits,
        string::missing_size,
        string::invalid_alignment,
        string::invalid_alignment_option,
        string::layout_too_large,
        string::integer_overflow,
        string::unsigned_overflow,
        string::length_overflow,
        string::longer_than_field,
        string::contains_zeros
    )
)]
pub(super) fn pack<'gc>(cx: Cx<'gc>, format: Str<'gc>, values: Rest<'gc>) -> Result<'gc, Str<'gc>> {
    let Rest { args, start: mut index } = values;
    let mut layout = Layout::new(cx, format, args.dialect());
    cx.build_string(|out| {
        while let Some(field) = layout.next_field(out.len())? {
            let end = field.end(out.len(), MAX_STRING_LENGTH)?;
            cx.reserve(out, end - out.len())?;
            if field.kind == Kind::Filler {
                out.resize(end, 0);
            } else {
                out.resize(end - field.size, 0);
                write_field(cx, args, index, &field, out)?;
                index += 1;
            }
        }
        Ok(())
    })
}

/// Returns the values that `data` holds from position `init`, laid out by `format`, and then the
/// position after them.
///
/// ```nyk
/// local number, text, after = string.unpack(">I2 z", "\1\2a\0")
/// assert(number == 258 and text == "a" and after == 5)
/// ```
#[native(
    returns = "...any",
    raises(
        string::invalid_option,
        string::size_out_of_limits,
        string::missing_size,
        string::invalid_alignment,
        string::invalid_alignment_option,
        string::start_outside_data,
        string::data_too_short,
        string::unterminated_field,
        string::wider_than_lua,
        string::too_many_results
    )
)]
pub(super) fn unpack<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    format: Str<'gc>,
    data: Str<'gc>,
    init: Option<Clamped>,
) -> Result<'gc, Step<'gc>> {
    let rest = data.as_bytes().get(start(init, data.len())..);
    let mut rest = rest.ok_or_else(|| Fault::argument(2, errors::start_outside_data()))?;
    let mut layout = Layout::new(cx, format, dialect);
    cx.return_with(|values| {
        while let Some(field) = layout.next_field(data.len() - rest.len())? {
            values.extend(read_field(cx, dialect, &field, data, &mut rest)?);
            if values.len() >= MAX_VALUES {
                return Err(errors::too_many_results().into());
            }
        }
        values.push((data.len() - rest.len() + 1).into_value(cx));
        Ok(())
    })
}

/// Returns the length of what `pack` makes of `format`, which must have no `s` or `z`.
///
/// ```nyk
/// assert(string.packsize("!4 b i4") == 8)
/// ```
#[native(
    returns = "int",
    raises(
        string::invalid_option,
        string::size_out_of_limits,
        string::missing_size,
        string::invalid_alignment,
        string::invalid_alignment_option,
        string::layout_too_large,
        string::variable_length
    )
)]
pub(super) fn packsize<'gc>(cx: Cx<'gc>, dialect: Dialect, format: Str<'gc>) -> Result<'gc, usize> {
    let mut layout = Layout::new(cx, format, dialect);
    let mut size = 0;
    while let Some(field) = layout.next_field(size)? {
        if matches!(field.kind, Kind::CountedText | Kind::TerminatedText) {
            return Err(Fault::argument(0, errors::variable_length()));
        }
        size = field.end(size, super::longest_result(dialect))?;
    }
    Ok(size)
}

fn write_field<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    index: usize,
    field: &Field,
    out: &mut Vec<u8>,
) -> Result<'gc, ()> {
    let blame = |problem: Message| Fault::argument(index, problem);
    let text = || args.check::<Str>(cx, index, "value");
    match field.kind {
        Kind::Signed | Kind::Unsigned => {
            field
                .write_integer(out, &exact_integer(cx, args, index)?, args.dialect())
                .map_err(blame)?;
        }
        Kind::Float => field.write_float(out, args.check(cx, index, "value")?),
        Kind::FixedText => {
            let text = text()?;
            let spare = field
                .size
                .checked_sub(text.len())
                .ok_or_else(|| blame(errors::longer_than_field()))?;
            out.extend_from_slice(&text);
            out.resize(out.len() + spare, 0);
        }
        Kind::CountedText => {
            let text = text()?;
            field.write_length(out, text.len()).map_err(blame)?;
            cx.write_bytes(out, &text)?;
        }
        Kind::TerminatedText => {
            let text = text()?;
            if text.contains(&0) {
                return Err(blame(errors::contains_zeros()));
            }
            cx.write_bytes(out, &text)?;
            out.push(0);
        }
        Kind::Filler => {}
    }
    Ok(())
}

/// Takes a field off the front of `data`, and gives its value if it has one.
fn read_field<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    field: &Field,
    whole: Str<'gc>,
    data: &mut &[u8],
) -> Result<'gc, Option<Value<'gc>>> {
    take(data, field.padding)?;
    let bytes = take(data, field.size)?;
    Ok(Some(match field.kind {
        Kind::Signed | Kind::Unsigned => cx.number(field.read_integer(bytes, dialect)?),
        Kind::Float => field.read_float(bytes).into(),
        Kind::FixedText => cx.string(bytes)?.into(),
        Kind::CountedText => {
            let length = cx.number(field.read_integer(bytes, dialect)?).as_integer();
            let length = length.and_then(|length| length.try_into().ok()).unwrap_or(usize::MAX);
            let start = whole.len() - data.len();
            cx.slice(whole, start..start + take(data, length)?.len())?.into()
        }
        Kind::TerminatedText => {
            let length =
                memchr(0, data).ok_or_else(|| Fault::argument(1, errors::unterminated_field()))?;
            cx.string(&take(data, length + 1)?[..length])?.into()
        }
        Kind::Filler => return Ok(None),
    }))
}

fn take<'a, 'gc>(data: &mut &'a [u8], count: usize) -> Result<'gc, &'a [u8]> {
    data.split_off(..count).ok_or_else(|| Fault::argument(1, errors::data_too_short()))
}
