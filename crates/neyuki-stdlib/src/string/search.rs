//! `find`, `match` and `gmatch`, and the search that they share with `gsub`.

use std::cell::RefMut;
use std::ops::{ControlFlow, Range};

use memchr::{memchr, memmem};
use neyuki_pattern::{Capture, Caret, Error, MAX_CAPTURES, Matcher, Pattern};
use neyuki_vm::native::{Args, Argument, IntoValue, Result, Step};
use neyuki_vm::{Cx, Dialect, Native, Str, Trace, Value, native};

use super::arguments::{Clamped, start};
use super::cache::Workspace;

/// How many steps of the matcher cost one unit of fuel.
const STEPS_PER_FUEL: usize = 8;
/// How many places are tried for plain text before a searcher is set up.
const CANDIDATES: usize = 6;

/// Looks for `pattern` in `s`, from position `init`. Returns where the match starts and ends and
/// then its captures, or nil. With `plain`, the pattern is ordinary text.
///
/// ```nyk
/// local first, last, digits = string.find("size=12px", "(%d+)px")
/// assert(first == 6 and last == 9 and digits == "12")
/// ```
#[native(returns = "(int?, int?, ...any)", raises(pattern))]
pub(super) fn find<'gc>(
    cx: Cx<'gc>,
    s: Str<'gc>,
    pattern: Str<'gc>,
    init: Option<Clamped>,
    plain: Option<Flag>,
) -> Result<'gc, Step<'gc>> {
    let from = start(init, s.len());
    if matches!(plain, Some(Flag(true))) || !pattern.iter().any(is_special) {
        return Ok(match find_text(cx, &s, &pattern, from) {
            Some(found) => cx.return_values(bounds(&found)),
            None => Step::value(Value::NIL),
        });
    }
    find_pattern(cx, s, pattern, from)
}

#[inline(always)]
fn find_pattern<'gc>(
    cx: Cx<'gc>,
    s: Str<'gc>,
    pattern: Str<'gc>,
    from: usize,
) -> Result<'gc, Step<'gc>> {
    let workspace = Workspace::of(cx);
    let pattern = workspace.pattern(cx, pattern, Caret::Anchors);
    let mut search = Search::new(cx, workspace, &pattern, s);
    let Some(found) = search.find(from)? else { return Ok(Step::value(Value::NIL)) };
    if pattern.capture_count() == 0 {
        return Ok(cx.return_values(bounds(&found)));
    }
    cx.return_with(|values| {
        values.extend(bounds(&found));
        search.push_captures(&found, values)
    })
}

/// The first and last positions of a match, which fit 32 bits as a string's length does.
#[inline(always)]
fn bounds<'gc>(found: &Range<usize>) -> [Value<'gc>; 2] {
    [(found.start as u32 + 1).into(), (found.end as u32).into()]
}

/// Looks for `pattern` in `s`, from position `init`. Returns its captures, or the whole match if
/// it has none, or nil.
///
/// ```nyk
/// assert(string.match("size=12px", "%d+") == "12")
/// ```
#[native(name = "match", returns = "...any", raises(pattern))]
pub(super) fn first_match<'gc>(
    cx: Cx<'gc>,
    s: Str<'gc>,
    pattern: Str<'gc>,
    init: Option<Clamped>,
) -> Result<'gc, Step<'gc>> {
    let workspace = Workspace::of(cx);
    let pattern = workspace.pattern(cx, pattern, Caret::Anchors);
    let mut search = Search::new(cx, workspace, &pattern, s);
    let found = search.find(start(init, s.len()))?;
    search.results(found)
}

/// Returns an iterator that gives what `match` would for each match of `pattern` in `s`, from
/// position `init`. A leading `^` anchors in Neyuki, and is an ordinary character in Lua.
///
/// ```nyk
/// local sum = 0
/// for digits in string.gmatch("1, 20, 300", "%d+") do sum += int(digits) end
/// assert(sum == 321)
/// ```
#[native(returns = "function")]
pub(super) fn gmatch<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    s: Str<'gc>,
    pattern: Str<'gc>,
    init: Option<Clamped>,
) -> Native<'gc> {
    let scan = Scan::starting_at(start(init, s.len()).min(s.len() + 1));
    Native::new(cx, &NEXT_MATCH, "string", dialect)
        .bind(cx, &[s.into(), pattern.into(), scan.to_value(cx)])
}

/// The iterator of `gmatch`, which carries the subject, the pattern and the scan.
#[native(name = "gmatch iterator", raises(pattern))]
fn next_match<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Step<'gc>> {
    let iterator = args.callee();
    let (Some(subject), Some(text)) =
        (iterator.bound(0).as_string(), iterator.bound(1).as_string())
    else {
        unreachable!("gmatch binds strings")
    };
    let caret = if iterator.dialect().is_lua() { Caret::Literal } else { Caret::Anchors };
    let workspace = Workspace::of(cx);
    let pattern = workspace.pattern(cx, text, caret);
    let mut search = Search::new(cx, workspace, &pattern, subject);
    let mut scan = Scan::from_value(iterator.bound(2));
    let found = search.next(&mut scan)?;
    iterator.set_bound(cx, 2, scan.to_value(cx));
    if found.is_none() && iterator.dialect().is_lua() {
        Ok(Step::NOTHING)
    } else {
        search.results(found)
    }
}

/// A boolean, for which Lua takes the truth of any value.
pub(super) struct Flag(bool);

impl<'gc> Argument<'gc> for Flag {
    const ANNOTATION: &'static str = bool::ANNOTATION;

    #[inline(always)]
    fn exact(value: Value<'gc>) -> Option<Self> {
        value.as_bool().map(Self)
    }

    fn coerce(_: Cx<'gc>, dialect: Dialect, value: Value<'gc>) -> Option<Self> {
        dialect.is_lua().then_some(Self(value.is_truthy()))
    }
}

#[inline(always)]
fn is_special(byte: &u8) -> bool {
    matches!(byte, b'^' | b'$' | b'*' | b'+' | b'?' | b'.' | b'(' | b'[' | b'%' | b'-')
}

#[inline(always)]
fn find_text(cx: Cx, subject: &[u8], text: &[u8], from: usize) -> Option<Range<usize>> {
    let rest = subject.get(from..)?;
    let offset = match *text {
        [] => Some(0),
        [byte] => find_byte(rest, byte),
        _ => find_longer_text(rest, text),
    };
    cx.spend((offset.unwrap_or(rest.len()) + text.len()) / 64);
    offset.map(|offset| from + offset..from + offset + text.len())
}

/// A separator is mostly a few bytes away, where arithmetic on one word beats a call.
#[inline(always)]
fn find_byte(subject: &[u8], byte: u8) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let Some((word, rest)) = subject.split_first_chunk() else {
        return subject.iter().position(|found| *found == byte);
    };
    let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(byte));
    match differences.wrapping_sub(ONES) & !differences & ONES << 7 {
        0 => Some(word.len() + memchr(byte, rest)?),
        zero_bytes => Some(zero_bytes.trailing_zeros() as usize / 8),
    }
}

/// The first few places with the right first byte often hold the match, and need no searcher set up.
fn find_longer_text(subject: &[u8], text: &[u8]) -> Option<usize> {
    let mut at = 0;
    for _ in 0..CANDIDATES {
        at += find_byte(&subject[at..], text[0])?;
        let candidate = subject[at..].get(..text.len())?;
        if candidate.last() == text.last() && candidate == text {
            return Some(at);
        }
        at += 1;
    }
    Some(at + memmem::find(&subject[at..], text)?)
}

/// How far a walk over all the matches in a subject has come.
#[derive(Clone, Copy, Trace)]
pub(super) struct Scan {
    position: usize,
    /// Whether a match ended at `position`, in which case no other may.
    has_matched: bool,
}

impl Scan {
    pub(super) fn starting_at(position: usize) -> Self {
        Self { position, has_matched: false }
    }

    fn to_value(self, cx: Cx) -> Value {
        cx.integer((self.position as i64) << 1 | i64::from(self.has_matched))
    }

    fn from_value(value: Value) -> Self {
        let bits = value.as_small_integer().unwrap_or_default();
        Self { position: (bits >> 1) as usize, has_matched: bits & 1 == 1 }
    }
}

/// A pattern at work on a subject. It holds the VM's one matcher, so it must not outlast a call.
pub(super) struct Search<'a, 'gc> {
    cx: Cx<'gc>,
    matcher: RefMut<'gc, Matcher>,
    pattern: &'a Pattern,
    subject: Str<'gc>,
}

impl<'a, 'gc> Search<'a, 'gc> {
    #[inline(always)]
    pub(super) fn new(
        cx: Cx<'gc>,
        workspace: Workspace<'gc>,
        pattern: &'a Pattern,
        subject: Str<'gc>,
    ) -> Self {
        Self { cx, matcher: workspace.matcher().borrow_mut(), pattern, subject }
    }

    #[inline(always)]
    fn find(&mut self, from: usize) -> Result<'gc, Option<Range<usize>>> {
        let (cx, mut fault) = (self.cx, None);
        let mut meter = |steps| {
            fault = cx.charge(steps / STEPS_PER_FUEL).err();
            if fault.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        match self.matcher.find(self.pattern, &self.subject, from, &mut meter) {
            Ok(found) => Ok(found),
            Err(Error::Pattern(message)) => Err(message.into()),
            Err(Error::Stopped) => Err(fault.expect("the meter stops only for a fault")),
        }
    }

    /// The next match of a walk.
    #[inline(always)]
    pub(super) fn next(&mut self, scan: &mut Scan) -> Result<'gc, Option<Range<usize>>> {
        if scan.has_matched && self.pattern.is_anchored() {
            return Ok(None);
        }
        let mut from = scan.position;
        while let Some(found) = self.find(from)? {
            if !scan.has_matched || found.end > scan.position {
                *scan = Scan { position: found.end, has_matched: true };
                return Ok(Some(found));
            }
            from += 1;
        }
        Ok(None)
    }

    /// Capture `index` of the match `found`. A pattern with none has the whole match as its first.
    #[inline(always)]
    pub(super) fn capture(&self, found: &Range<usize>, index: usize) -> Result<'gc, Capture> {
        if index == 0 && self.pattern.capture_count() == 0 {
            return Ok(Capture::Text(found.clone()));
        }
        Ok(self.matcher.capture(self.pattern, index)?)
    }

    #[inline]
    pub(super) fn capture_value(
        &self,
        found: &Range<usize>,
        index: usize,
    ) -> Result<'gc, Value<'gc>> {
        Ok(match self.capture(found, index)? {
            Capture::Text(range) => self.cx.slice(self.subject, range)?.into(),
            Capture::Position(offset) => (offset + 1).into_value(self.cx),
        })
    }

    fn push_captures(&self, found: &Range<usize>, values: &mut Vec<Value<'gc>>) -> Result<'gc, ()> {
        for index in 0..self.pattern.capture_count() {
            values.push(self.capture_value(found, index)?);
        }
        Ok(())
    }

    /// Asks for a call of `function` with the captures of `found`.
    #[inline(always)]
    pub(super) fn call(
        &self,
        function: Value<'gc>,
        found: &Range<usize>,
    ) -> Result<'gc, Step<'gc>> {
        if self.pattern.capture_count() <= 1 {
            return Ok(self.cx.call_again(function, &[self.capture_value(found, 0)?]));
        }
        Ok(self.cx.call_again(function, self.captures(found, &mut [Value::NIL; MAX_CAPTURES])?))
    }

    fn captures<'v>(
        &self,
        found: &Range<usize>,
        room: &'v mut [Value<'gc>; MAX_CAPTURES],
    ) -> Result<'gc, &'v [Value<'gc>]> {
        let values = &mut room[..self.pattern.capture_count()];
        for (index, value) in values.iter_mut().enumerate() {
            *value = self.capture_value(found, index)?;
        }
        Ok(values)
    }

    /// What `match` returns.
    #[inline(always)]
    fn results(&self, found: Option<Range<usize>>) -> Result<'gc, Step<'gc>> {
        match found {
            None => Ok(Step::value(Value::NIL)),
            Some(found) if self.pattern.capture_count() <= 1 => {
                Ok(Step::value(self.capture_value(&found, 0)?))
            }
            Some(found) if self.pattern.capture_count() == 2 => Ok(self
                .cx
                .return_values([self.capture_value(&found, 0)?, self.capture_value(&found, 1)?])),
            Some(found) => self.cx.return_with(|values| self.push_captures(&found, values)),
        }
    }
}
