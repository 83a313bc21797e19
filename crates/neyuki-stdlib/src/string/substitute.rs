//! `string.gsub`.

use std::mem::take;
use std::ops::Range;

use neyuki_messages::string as errors;
use neyuki_number::write_integer;
use neyuki_pattern::{Capture, Caret, Pattern};
use neyuki_vm::native::{
    Args, Argument, Continuation, Fault, Parameter, ParameterInfo, Presence, Result, Results, Step,
};
use neyuki_vm::{Cx, Dialect, Outcome, Str, Table, Trace, Value, native};

use super::arguments::Clamped;
use super::cache::{Compiled, Workspace};
use super::search::{Scan, Search};

/// Returns `s` with the first `n` matches of `pattern` (default all) replaced, and their number.
///
/// In a replacement string, `%0` is the match, `%1` to `%9` are its captures and `%%` is `%`. A
/// table is indexed with the first capture, and a function is called with all of them; nil or
/// false from either keeps the match.
///
/// ```nyk
/// assert(string.gsub("2024-05", "(%d+)-(%d+)", "%2/%1") == "05/2024")
/// assert(string.gsub("$a $b", "%$(%a)", { a = 1 }) == "1 $b")
/// ```
#[native(
    returns = "(string, int)",
    raises(
        pattern,
        string::invalid_replacement,
        string::invalid_replacement_escape,
        string::invalid_replacement_value
    )
)]
pub(super) fn gsub<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    s: Str<'gc>,
    pattern: Str<'gc>,
    replacement: Replacement<'gc>,
    n: Option<Clamped>,
) -> Result<'gc, Step<'gc>> {
    let mut substitution = Substitution {
        pattern: Workspace::of(cx).pattern(cx, pattern, Caret::Anchors),
        replacement,
        scan: Scan::starting_at(0),
        count: 0,
        limit: n.map_or(i64::MAX, |Clamped(limit)| limit),
        output: Output { subject: s, bytes: Vec::new(), consumed: None },
        found: 0..0,
    };
    match substitution.advance(cx, dialect)? {
        Some(call) => Ok(call.then(cx, substitution)),
        None => substitution.finish(cx),
    }
}

#[derive(Clone, Copy, Trace)]
pub(super) enum Replacement<'gc> {
    Template(Str<'gc>),
    Table(Table<'gc>),
    Function(Value<'gc>),
}

impl<'gc> Parameter<'gc> for Replacement<'gc> {
    #[inline]
    fn read(cx: Cx<'gc>, args: Args<'gc>, next: &mut usize, name: &str) -> Result<'gc, Self> {
        let (index, value, dialect) = (*next, args.at(*next), args.dialect());
        *next += 1;
        let replacement = (value.as_string().map(Self::Template))
            .or_else(|| value.as_table().map(Self::Table))
            .or_else(|| value.is_function().then_some(Self::Function(value)))
            .or_else(|| Str::coerce(cx, dialect, value).map(Self::Template));
        replacement.ok_or_else(|| match dialect.is_lua() || value.is_nil() {
            true => args.mismatch(cx, index, name, "string/function/table"),
            false => Fault::argument(index, errors::invalid_replacement()),
        })
    }

    fn describe(name: &'static str) -> Option<ParameterInfo> {
        Some(ParameterInfo {
            name,
            annotation: "string | table | function",
            presence: Presence::Required,
        })
    }
}

/// A call of `gsub` in progress.
#[derive(Trace)]
struct Substitution<'gc> {
    pattern: Compiled<'gc, Pattern>,
    replacement: Replacement<'gc>,
    scan: Scan,
    count: i64,
    limit: i64,
    output: Output<'gc>,
    /// The match that a script function has been asked about.
    #[trace(skip)]
    found: Range<usize>,
}

impl<'gc> Substitution<'gc> {
    /// Replaces matches until none is left, or until one needs the call that is returned.
    fn advance(&mut self, cx: Cx<'gc>, dialect: Dialect) -> Result<'gc, Option<Step<'gc>>> {
        let mut search = Search::new(cx, Workspace::of(cx), &self.pattern, self.output.subject);
        while self.count < self.limit
            && let Some(found) = search.next(&mut self.scan)?
        {
            self.count += 1;
            let call = match self.replacement {
                Replacement::Template(template) => {
                    self.output.expand(cx, &search, found, &template)?;
                    continue;
                }
                Replacement::Table(table) => {
                    match cx.index(dialect, table.into(), search.capture_value(&found, 0)?)? {
                        Outcome::Value(value) => {
                            self.output.replace(cx, dialect, found, value)?;
                            continue;
                        }
                        Outcome::Call(call) => cx.call_again(call.function, call.arguments()),
                    }
                }
                Replacement::Function(function) => search.call(function, &found)?,
            };
            self.found = found;
            return Ok(Some(call));
        }
        Ok(None)
    }

    fn finish(&mut self, cx: Cx<'gc>) -> Result<'gc, Step<'gc>> {
        (self.output.finish(cx)?, self.count).finish(cx)
    }
}

impl<'gc> Continuation<'gc> for Substitution<'gc> {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        let value = results.first().copied().unwrap_or_default();
        self.output.replace(cx, args.dialect(), self.found.clone(), value)?;
        match self.advance(cx, args.dialect())? {
            Some(call) => Ok(call),
            None => self.finish(cx),
        }
    }
}

/// The result so far. The subject is copied only once something in it is replaced.
#[derive(Trace)]
struct Output<'gc> {
    subject: Str<'gc>,
    #[trace(skip)]
    bytes: Vec<u8>,
    /// How much of the subject `bytes` stands for, if anything has been replaced.
    consumed: Option<usize>,
}

impl<'gc> Output<'gc> {
    /// Copies what lies before `found`, and drops `found` itself.
    #[inline(always)]
    fn cut(&mut self, cx: Cx<'gc>, found: &Range<usize>) -> Result<'gc, ()> {
        let start = self.consumed.replace(found.end);
        if start.is_none() {
            self.bytes = cx.take_buffer();
            cx.reserve(&mut self.bytes, self.subject.len() + 32)?;
        }
        cx.write_bytes(&mut self.bytes, &self.subject[start.unwrap_or(0)..found.start])
    }

    /// Puts what a table or function gave in the place of `found`.
    #[inline]
    fn replace(
        &mut self,
        cx: Cx<'gc>,
        dialect: Dialect,
        found: Range<usize>,
        value: Value<'gc>,
    ) -> Result<'gc, ()> {
        if !value.is_truthy() {
            return Ok(());
        }
        if value.as_string().is_none() && !value.is_number() {
            return Err(errors::invalid_replacement_value(value.type_name()).into());
        }
        self.cut(cx, &found)?;
        cx.write_value(dialect, &mut self.bytes, value)
    }

    /// Puts `template`, with its `%` escapes filled in, in the place of `found`.
    #[inline]
    fn expand(
        &mut self,
        cx: Cx<'gc>,
        search: &Search<'_, 'gc>,
        found: Range<usize>,
        mut template: &[u8],
    ) -> Result<'gc, ()> {
        self.cut(cx, &found)?;
        cx.charge(1 + template.len() / 16)?;
        let out = &mut self.bytes;
        while let Some(escape) = template.iter().position(|&byte| byte == b'%') {
            cx.write_bytes(out, &template[..escape])?;
            match template.get(escape + 1) {
                Some(b'%') => out.push(b'%'),
                Some(b'0') => cx.write_bytes(out, &self.subject[found.clone()])?,
                Some(digit @ b'1'..=b'9') => {
                    match search.capture(&found, usize::from(digit - b'1'))? {
                        Capture::Text(range) => cx.write_bytes(out, &self.subject[range])?,
                        Capture::Position(offset) => write_integer(out, offset as i64 + 1),
                    }
                }
                _ => return Err(errors::invalid_replacement_escape().into()),
            }
            template = &template[escape + 2..];
        }
        cx.write_bytes(out, template)
    }

    fn finish(&mut self, cx: Cx<'gc>) -> Result<'gc, Str<'gc>> {
        let Some(consumed) = self.consumed else { return Ok(self.subject) };
        cx.write_bytes(&mut self.bytes, &self.subject[consumed..])?;
        cx.finish_string(take(&mut self.bytes))
    }
}
