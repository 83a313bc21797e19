//! `print` and `warn`.

use std::cell::Cell;

use neyuki_vm::native::{Args, Rest, Result, Step, WarningSink};
use neyuki_vm::{Cx, Dialect, Metamethod, Str, Trace, Value, native};

use crate::job::{Job, Progress};
use crate::{Options, streams};

/// Writes the `tostring` of each value to the standard output, with tabs between them and a line
/// break at the end.
///
/// ```nyk
/// print("total", 1 + 2)
/// ```
#[native(raises(system::stream_failed))]
pub fn print<'gc>(cx: Cx<'gc>, values: Rest<'gc>) -> Result<'gc, Step<'gc>> {
    Line { text: cx.take_buffer(), next: 0, is_waiting: false, is_warning: false }
        .run(cx, values.args)
}

/// Writes `warning: ` and the `tostring` of each value to the standard error, as one line.
///
/// ```nyk
/// warn("only ", 3, " lives left")
/// ```
#[native]
pub fn warn<'gc>(cx: Cx<'gc>, values: Rest<'gc>) -> Result<'gc, Step<'gc>> {
    Line { text: Vec::new(), next: 0, is_waiting: false, is_warning: true }.run(cx, values.args)
}

/// Writes its strings to the standard error as one warning, if warnings are on. The messages
/// `"@on"` and `"@off"` switch them, and they start off.
///
/// ```lua
/// warn("@on")
/// warn("only ", "3", " lives left")
/// ```
#[native(name = "warn")]
pub fn lua_warn<'gc>(cx: Cx<'gc>, message: Str<'gc>, rest: Rest<'gc>) -> Result<'gc, ()> {
    let mut text = message.to_vec();
    for piece in rest.check::<Str>(cx, "message") {
        cx.write_bytes(&mut text, &piece?)?;
    }
    match text.strip_prefix(b"@").filter(|_| rest.is_empty()) {
        Some(control @ (b"on" | b"off")) => cx.data::<Switch>().0.set(Some(control == b"on")),
        Some(_) => {}
        None => write_warning(cx, Dialect::Lua, &text),
    }
    Ok(())
}

/// Makes the errors of finalizers into warnings: Lua's, once any Lua code has been loaded.
pub fn report_finalizer_errors(cx: Cx) {
    cx.data::<WarningSink>().0.borrow_mut().get_or_insert_with(|| {
        Box::new(|cx, text| {
            let has_lua = cx.existing_globals(Dialect::Lua).is_some();
            write_warning(
                cx,
                if has_lua { Dialect::Lua } else { Dialect::Neyuki },
                text.as_bytes(),
            );
        })
    });
}

/// Whether Lua's warnings are on, once a script has said.
#[derive(Default)]
struct Switch(Cell<Option<bool>>);

fn write_warning(cx: Cx, dialect: Dialect, text: &[u8]) {
    let by_default = || Options::of(cx).is_some_and(|options| options.shows_warnings);
    let prefix: &[u8] = match dialect {
        Dialect::Neyuki => b"warning: ",
        Dialect::Lua if cx.data::<Switch>().0.get().unwrap_or_else(by_default) => b"Lua warning: ",
        Dialect::Lua => return,
    };
    streams::write_stderr(cx, &[prefix, text, b"\n"].concat());
}

/// Joins a native's arguments as text.
#[derive(Trace)]
struct Line {
    #[trace(skip)]
    text: Vec<u8>,
    next: usize,
    /// Whether a `__tostring` is making the text of the argument before `next`.
    is_waiting: bool,
    is_warning: bool,
}

impl<'gc> Job<'gc> for Line {
    fn advance(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        answer: Value<'gc>,
    ) -> Result<'gc, Progress<'gc>> {
        let dialect = args.dialect();
        if self.is_waiting {
            cx.write_bytes(&mut self.text, &cx.tostring_result(dialect, answer)?)?;
        }
        while let Some(&value) = args.get(self.next) {
            self.is_waiting = !cx.metamethod(dialect, value, Metamethod::ToString).is_nil();
            if self.is_waiting && dialect.is_lua() {
                // Lua prints as it goes, so what a `__tostring` prints comes after this much.
                streams::write_stdout(cx, &std::mem::take(&mut self.text))?;
            }
            self.text.extend((self.next > 0 && !self.is_warning).then_some(b'\t'));
            self.next += 1;
            if self.is_waiting {
                return Progress::after(cx.tostring(dialect, value));
            }
            cx.write_value(dialect, &mut self.text, value)?;
        }
        self.finish(cx).map(|()| Progress::Done(Step::NOTHING))
    }
}

impl Line {
    fn finish<'gc>(&mut self, cx: Cx<'gc>) -> Result<'gc, ()> {
        let mut text = std::mem::take(&mut self.text);
        if self.is_warning {
            write_warning(cx, Dialect::Neyuki, &text);
            return Ok(());
        }
        text.push(b'\n');
        streams::write_stdout(cx, &text)?;
        cx.give_back_buffer(text);
        Ok(())
    }
}
