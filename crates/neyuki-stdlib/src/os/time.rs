//! Clocks and dates.

use std::sync::LazyLock;
use std::time::{Instant, UNIX_EPOCH};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use neyuki_messages::system;
use neyuki_vm::native::{Args, Argument, Result};
use neyuki_vm::{Cx, Dialect, Outcome, Str, Table, Value, native};

use super::calendar::{BASE_YEAR, Moment, epoch_seconds};
use super::date_format::write_date;
use crate::Module;

pub static MODULE: Module = Module {
    name: "os",
    shared: &[&TIME, &DATE, &DIFFTIME],
    neyuki: &[&CLOCK],
    lua: &[&PROCESSOR_CLOCK],
    complete: |_, _, _| Ok(()),
};

static LOCAL_ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);
static UTC: TimeZone = TimeZone::UTC;

/// Returns the seconds since the epoch, as a float that never goes back.
///
/// ```nyk
/// local start = os.clock()
/// assert(os.clock() >= start)
/// ```
#[native(returns = "float")]
fn clock() -> f64 {
    static ORIGIN: LazyLock<(f64, Instant)> =
        LazyLock::new(|| (Timestamp::now().as_duration().as_secs_f64(), Instant::now()));
    ORIGIN.0 + ORIGIN.1.elapsed().as_secs_f64()
}

/// Returns the processor time that the program has used, in seconds.
///
/// ```lua
/// assert(os.clock() >= 0)
/// ```
#[native(name = "clock", returns = "float")]
fn processor_clock() -> f64 {
    cpu_time::ProcessTime::try_now().map_or(0.0, |now| now.as_duration().as_micros() as f64 / 1e6)
}

/// Returns the seconds since the epoch: now, or at the local time in `t`.
///
/// `t` needs `year`, `month` and `day`; `hour` defaults to 12, and `min` and `sec` to 0. Excess
/// carries over. Lua also reads `isdst`, and writes the fields back within their ranges.
///
/// ```nyk
/// local function noon(month, day) return os.time({ year = 2024, month = month, day = day }) end
/// assert(noon(1, 32) == noon(2, 1))
/// ```
#[native(
    returns = "int",
    raises(
        system::date_field_missing,
        system::date_field_range,
        system::date_field_type,
        system::date_range
    )
)]
fn time<'gc>(cx: Cx<'gc>, dialect: Dialect, t: Option<Table<'gc>>) -> Result<'gc, i64> {
    match t {
        Some(table) => time_of(cx, dialect, table),
        None => Ok(current_second(dialect)),
    }
}

/// Lua reads the clock that C's `time` does, which is cheap and may be a tick behind.
fn current_second(dialect: Dialect) -> i64 {
    match dialect {
        #[cfg(target_os = "linux")]
        Dialect::Lua => rustix::time::clock_gettime(rustix::time::ClockId::RealtimeCoarse).tv_sec,
        _ => UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs().cast_signed()),
    }
}

#[inline(never)]
fn time_of<'gc>(cx: Cx<'gc>, dialect: Dialect, table: Table<'gc>) -> Result<'gc, i64> {
    let date = DateTable { cx, dialect, table };
    let fields = [
        date.integer("year", None, BASE_YEAR)?,
        date.integer("month", None, 1)?,
        date.integer("day", None, 0)?,
        date.integer("hour", Some(12), 0)?,
        date.integer("min", Some(0), 0)?,
        date.integer("sec", Some(0), 0)?,
    ];
    let is_summer_time = if dialect.is_lua() { date.field("isdst")? } else { None };
    let moment = epoch_seconds(&LOCAL_ZONE, fields, is_summer_time.map(Value::is_truthy))
        .and_then(|seconds| Moment::new(&LOCAL_ZONE, seconds, 0))
        .ok_or_else(|| system::date_range("time"))?;
    if dialect.is_lua() {
        for (name, value) in DATE_FIELDS.iter().zip(field_values(cx, &moment)) {
            table.set_field(cx, name, value)?;
        }
    }
    Ok(moment.seconds)
}

struct DateTable<'gc> {
    cx: Cx<'gc>,
    dialect: Dialect,
    table: Table<'gc>,
}

impl<'gc> DateTable<'gc> {
    /// A field of the table or of those that it inherits from.
    fn field(&self, name: &'static str) -> Result<'gc, Option<Value<'gc>>> {
        Ok(
            match self.cx.index(
                self.dialect,
                self.table.into(),
                self.cx.cached_string(name)?.into(),
            )? {
                Outcome::Value(value) if !value.is_nil() => Some(value),
                _ => None,
            },
        )
    }

    /// A field whose distance from `base` fits 32 bits.
    fn integer(&self, name: &'static str, default: Option<i64>, base: i64) -> Result<'gc, i64> {
        let Some(value) = self.field(name)? else {
            return Ok(default.ok_or_else(|| system::date_field_missing(name))?);
        };
        let integer = i64::exact(value).or_else(|| i64::coerce(self.cx, self.dialect, value));
        match integer.ok_or_else(|| system::date_field_type(name, value.type_name()))? {
            integer if i32::try_from(integer.saturating_sub(base)).is_ok() => Ok(integer),
            _ => Err(system::date_field_range(name).into()),
        }
    }
}

static DATE_FIELDS: [&str; 9] =
    ["year", "month", "day", "hour", "min", "sec", "yday", "wday", "isdst"];

/// The values of [`DATE_FIELDS`].
fn field_values<'gc>(cx: Cx<'gc>, moment: &Moment) -> [Value<'gc>; 9] {
    let (civil, small) = (moment.civil, |field: i8| Value::from(i32::from(field)));
    [
        cx.integer(moment.year()),
        small(civil.month()),
        small(civil.day()),
        small(civil.hour()),
        small(civil.minute()),
        small(civil.second()),
        i32::from(civil.day_of_year()).into(),
        small(civil.weekday().to_sunday_one_offset()),
        moment.is_summer_time().into(),
    ]
}

/// Returns `time`, by default now, as text in the local zone, or in UTC if `format` starts with `!`.
///
/// `format` has C's codes and defaults to `%c`. Neyuki adds `%s %k %l %P %:z %+ %.3f`, and `-`, `_`
/// or `0` to choose the padding. `*t` gives a table with the fields `year`, `month`, `day`, `hour`,
/// `min`, `sec`, `wday`, `yday` and `isdst`.
///
/// ```nyk
/// assert(os.date("!%Y-%m-%d %H:%M", 86400) == "1970-01-02 00:00")
/// assert(os.date("!*t", 0).wday == 5)
/// ```
#[native(returns = "any", raises(system::date_code, system::date_range))]
fn date<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    format: Option<Str<'gc>>,
    time: Option<f64>,
) -> Result<'gc, Value<'gc>> {
    let (zone, format) = match format.map_or(&b"%c"[..], Str::as_bytes) {
        [b'!', format @ ..] => (&UTC, format),
        format => (&*LOCAL_ZONE, format),
    };
    let moment = match time {
        None if args.dialect().is_lua() => Some((current_second(Dialect::Lua), 0)),
        None => Some(Timestamp::now()).map(|now| (now.as_second(), now.subsec_nanosecond())),
        Some(_) if args.dialect().is_lua() => Some((args.check(cx, 1, "time")?, 0)),
        Some(time) => split_seconds(time),
    };
    let moment = moment.and_then(|(seconds, nanoseconds)| Moment::new(zone, seconds, nanoseconds));
    let moment = moment.ok_or_else(|| system::date_range("date"))?;
    if format == b"*t" {
        return Ok(Table::record(cx, &DATE_FIELDS, &field_values(cx, &moment))?.into());
    }
    Ok(cx.build_string(|out| write_date(cx, args.dialect(), out, format, &moment))?.into())
}

/// Whole seconds and nanoseconds. A float of today's size is good only to the microsecond.
fn split_seconds(time: f64) -> Option<(i64, i32)> {
    let microseconds = ((time - time.floor()) * 1e6).round().min(999_999.0);
    time.is_finite().then_some((time.floor() as i64, microseconds as i32 * 1000))
}

/// Returns `t2 - t1` in seconds, as a float.
///
/// ```nyk
/// assert(os.difftime(90, 30) == 60)
/// ```
#[native(returns = "float")]
fn difftime<'gc>(cx: Cx<'gc>, args: Args<'gc>, t2: f64, t1: f64) -> Result<'gc, f64> {
    if args.dialect().is_lua() {
        args.check::<i64>(cx, 0, "t2").and(args.check::<i64>(cx, 1, "t1"))?;
    }
    Ok(t2 - t1)
}
