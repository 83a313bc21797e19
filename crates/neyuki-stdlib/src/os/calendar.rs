//! Between epoch seconds and dates, over the same range as C's.
//!
//! The date library stops at the year 9999. The calendar, weekdays included, repeats every 400
//! years, so a date beyond is moved by whole cycles to where the library can work on it.

use std::ops::RangeInclusive;

use jiff::civil::{Date, DateTime};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

const CYCLE_YEARS: i64 = 400;
const DAY: i64 = 86_400;
const CYCLE_SECONDS: i64 = 146_097 * DAY;
/// Dates this many cycles from 1970 are not moved, which keeps the history of time zones. All that
/// lie there have a positive year.
const NEAR_CYCLES: RangeInclusive<i64> = -3..=16;
/// C keeps the years since this one in 32 bits.
pub const BASE_YEAR: i64 = 1900;

/// A moment as the clocks of one zone show it.
pub struct Moment<'zone> {
    pub seconds: i64,
    /// The date and time, perhaps in another cycle.
    pub civil: DateTime,
    pub offset: Offset,
    pub zone: &'zone TimeZone,
    /// The instant that `civil` shows.
    pub timestamp: Timestamp,
    cycles: i64,
}

impl<'zone> Moment<'zone> {
    /// `None` if the year is out of range.
    pub fn new(zone: &'zone TimeZone, seconds: i64, nanoseconds: i32) -> Option<Self> {
        let cycles = far_cycles(seconds);
        let timestamp = Timestamp::new(seconds - cycles * CYCLE_SECONDS, nanoseconds).ok()?;
        let offset = zone.to_offset(timestamp);
        let civil = offset.to_datetime(timestamp);
        let moment = Self { seconds, civil, offset, zone, timestamp, cycles };
        i32::try_from(moment.year() - BASE_YEAR).is_ok().then_some(moment)
    }

    pub fn year(&self) -> i64 {
        i64::from(self.civil.year()) + self.cycles * CYCLE_YEARS
    }

    /// The year that the ISO 8601 week belongs to.
    pub fn week_year(&self) -> i64 {
        i64::from(self.civil.iso_week_date().year()) + self.cycles * CYCLE_YEARS
    }

    pub fn is_summer_time(&self) -> bool {
        self.zone.to_offset_info(self.timestamp).dst().is_dst()
    }
}

fn far_cycles(seconds: i64) -> i64 {
    let cycles = seconds / CYCLE_SECONDS;
    cycles - cycles.clamp(*NEAR_CYCLES.start(), *NEAR_CYCLES.end())
}

/// The epoch seconds of a year, month, day, hour, minute and second in `zone`. Each may be any
/// 32-bit number, and excess carries over. `is_summer_time` says which clock they were read from.
pub fn epoch_seconds(
    zone: &TimeZone,
    [year, month, day, hour, minute, second]: [i64; 6],
    is_summer_time: Option<bool>,
) -> Option<i64> {
    let (year, month) = (year + (month - 1).div_euclid(12), (month - 1).rem_euclid(12) + 1);
    let first = Date::new((year % CYCLE_YEARS) as i16, month as i8, 1).ok()?;
    let month_start = Offset::UTC.to_timestamp(first.into()).ok()?.as_second();
    let time = (day - 1) * DAY + hour * 3600 + minute * 60 + second;
    let local = month_start + year / CYCLE_YEARS * CYCLE_SECONDS + time;
    let near = Timestamp::from_second(local - far_cycles(local) * CYCLE_SECONDS).ok()?;
    let civil = Offset::UTC.to_datetime(near);
    let offset = match zone.to_ambiguous_timestamp(civil).offset() {
        AmbiguousOffset::Unambiguous { offset } => offset,
        AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
    };
    let instant = offset.to_timestamp(civil).ok()?;
    let offset =
        is_summer_time.map_or(offset.seconds(), |wanted| offset_near(zone, instant, wanted));
    Some(local - i64::from(offset))
}

/// The offset in seconds of the zone's summer or standard time around `instant`. A zone that has
/// only one of them is taken to have the other an hour away, as C does.
fn offset_near(zone: &TimeZone, instant: Timestamp, is_summer_time: bool) -> i32 {
    let probes = [0, -1, 1, -2, 2, -3, 3].into_iter().filter_map(|quarters| {
        instant.checked_add(SignedDuration::from_secs(quarters * 91 * DAY)).ok()
    });
    let found = probes
        .map(|probe| zone.to_offset_info(probe))
        .find(|it| it.dst().is_dst() == is_summer_time);
    let guess = || zone.to_offset(instant).seconds() + if is_summer_time { 3600 } else { -3600 };
    found.map_or_else(guess, |info| info.offset().seconds())
}
