//! The `%` codes of `os.date`, in the C locale.

use jiff::fmt::StdIoWrite;
use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
use jiff::tz::Offset;
use neyuki_messages::system;
use neyuki_number::write_integer;
use neyuki_vm::native::{Fault, Result};
use neyuki_vm::{Cx, Dialect};

use super::calendar::Moment;

const C_CODES: &[u8] = b"aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYzZ%";
const NEYUKI_CODES: &[u8] = b"fklPs+";
/// The codes that take C's `E` and `O`, which change nothing in the C locale.
const ERA_CODES: &[u8] = b"cCxXyY";
const OTHER_DIGIT_CODES: &[u8] = b"deHImMSuUVwWy";
/// Room for the text of any one code.
const LONGEST_CODE: usize = 64;

/// Appends `format` with each code replaced by its part of `moment`.
pub fn write_date<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    out: &mut Vec<u8>,
    mut format: &[u8],
    moment: &Moment,
) -> Result<'gc, ()> {
    let mut fields = BrokenDownTime::from(moment.civil);
    // C shows no seconds in an offset.
    fields.set_offset(Offset::from_seconds(moment.offset.seconds() / 60 * 60).ok());
    while let Some(percent) = format.iter().position(|byte| *byte == b'%') {
        cx.charge(1)?;
        cx.write_bytes(out, &format[..percent])?;
        cx.reserve(out, LONGEST_CODE)?;
        let rest = &format[percent + 1..];
        let unknown = || Fault::argument(0, system::date_code(String::from_utf8_lossy(rest)));
        let (code, after) =
            format[percent..].split_at(1 + code_length(dialect, rest).ok_or_else(unknown)?);
        match code[code.len() - 1] {
            b'c' => write_date(cx, dialect, out, b"%a %b %e %T %Y", moment)?,
            b'F' => write_date(cx, dialect, out, b"%Y-%m-%d", moment)?,
            b'+' => write_date(cx, dialect, out, b"%FT%T%.f%:z", moment)?,
            _ => write_code(out, code, moment, &fields).map_err(|_| unknown())?,
        }
        format = after;
    }
    cx.write_bytes(out, format)
}

/// The length of the code that `text` starts with, after its `%`.
fn code_length(dialect: Dialect, text: &[u8]) -> Option<usize> {
    let is_plain =
        |code| C_CODES.contains(code) || !dialect.is_lua() && NEYUKI_CODES.contains(code);
    match text {
        [b'E', code, ..] if ERA_CODES.contains(code) => Some(2),
        [b'O', code, ..] if OTHER_DIGIT_CODES.contains(code) => Some(2),
        [code, ..] if is_plain(code) => Some(1),
        _ if dialect.is_lua() => None,
        [b'-' | b'_' | b'0', code, ..] if is_plain(code) => Some(2),
        [b':', b'z', ..] | [b'.' | b'3' | b'6' | b'9', b'f', ..] => Some(2),
        [b'.', b'3' | b'6' | b'9', b'f', ..] => Some(3),
        _ => None,
    }
}

/// The date library does not know the true year or the zone, so their codes are written here.
fn write_code(
    out: &mut Vec<u8>,
    code: &[u8],
    moment: &Moment,
    fields: &BrokenDownTime,
) -> std::result::Result<(), jiff::Error> {
    let mut delegate = |code: &[u8]| {
        let config = Config::new().custom(PosixCustom::new());
        fields.format_with_config(&config, code, &mut StdIoWrite(&mut *out))
    };
    match *code {
        [.., b'Y'] => write_integer(out, moment.year()),
        [.., b'G'] => write_integer(out, moment.week_year()),
        [.., b'C'] => out.extend(format!("{:02}", moment.year().div_euclid(100)).bytes()),
        [.., b's'] => write_integer(out, moment.seconds),
        [.., b'Z'] => {
            out.extend(moment.zone.to_offset_info(moment.timestamp).abbreviation().bytes())
        }
        [_, b'f'] => delegate(b"%9f")?,
        [_, b'E' | b'O', letter] => delegate(&[b'%', letter])?,
        _ => delegate(code)?,
    }
    Ok(())
}
