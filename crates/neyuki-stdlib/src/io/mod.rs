//! Streams, and the two libraries called `io` that are built on them.

mod device;
mod formats;
mod lua_files;
mod lua_library;
mod neyuki;
mod stream;

pub use device::Device;
pub use formats::Format;
pub use lua_library::MODULE as LUA_MODULE;
pub use neyuki::MODULE as NEYUKI_MODULE;
use neyuki_gc::Static;
use neyuki_vm::native::{Argument, NativeInfo, Rest, Result};
use neyuki_vm::{Cx, Dialect, Native, Rootable, Str, Table, UserData, Value};
pub use stream::Stream;

use crate::streams::{Shared, Streams, write_failure};
use crate::system::Attempt;

/// What a stream weighs to the collector, so that forgotten files are closed before the process
/// runs out of descriptors.
const STREAM_WEIGHT: usize = 32 << 10;

/// A stream as a script value.
#[derive(Clone, Copy)]
pub struct Handle<'gc> {
    pub value: UserData<'gc>,
    pub stream: &'gc Shared,
}

impl Rootable for Handle<'static> {
    type Root<'gc> = Static<Shared>;
}

impl<'gc> Handle<'gc> {
    pub fn new(cx: Cx<'gc>, stream: Shared) -> Self {
        let weight = if stream.borrow().is_standard() { 0 } else { STREAM_WEIGHT };
        Self::with_weight(cx, stream, weight)
    }

    /// A handle for a stream that has just been opened, and is written out when the program ends.
    ///
    /// One that follows a closed stream weighs nothing, as it only takes over that descriptor. If
    /// it is forgotten, the next has the weight.
    fn adopt(cx: Cx<'gc>, stream: Stream) -> Self {
        let streams = Streams::of(cx);
        let weight = if streams.forget_latest_if_closed() { 0 } else { STREAM_WEIGHT };
        Self::with_weight(cx, streams.adopt(stream), weight)
    }

    fn with_weight(cx: Cx<'gc>, stream: Shared, weight: usize) -> Self {
        let value = UserData::traced::<Handle<'static>>(cx, Static(stream));
        let content = value.downcast_traced::<Handle<'static>>().expect("it was just made so");
        content.set_external_size(cx.mutation(), weight);
        Self { value, stream: content.value() }
    }
}

impl<'gc> Argument<'gc> for Handle<'gc> {
    const ANNOTATION: &'static str = "FILE*";

    #[inline]
    fn exact(value: Value<'gc>) -> Option<Self> {
        let value = value.as_userdata()?;
        Some(Self { value, stream: value.downcast_traced::<Handle<'static>>()?.value() })
    }
}

/// Adds `methods` of `library` to `table`, each of them carrying `bound`.
pub fn add_methods<'gc>(
    cx: Cx<'gc>,
    table: Table<'gc>,
    (library, dialect): (&'static str, Dialect),
    methods: &[&'static NativeInfo],
    bound: &[Value<'gc>],
) -> Result<'gc, ()> {
    methods.iter().try_for_each(|info| {
        table.set_field(cx, info.name, Native::new(cx, info, library, dialect).bind(cx, bound))
    })
}

/// Writes strings and numbers with nothing between them.
#[inline]
fn write_values<'gc>(cx: Cx<'gc>, stream: &mut Stream, values: Rest<'gc>) -> Attempt<'gc, ()> {
    if matches!(stream.device(), Device::Stderr) {
        Streams::of(cx).publish_stdout();
    }
    for (index, value) in (values.start..).zip(values.values()) {
        let written = if let Some(text) = value.as_string() {
            cx.spend(text.len() / 64);
            stream.write(&text)
        } else if let Some(number) = value.as_number() {
            stream.write_number(&number, values.args.dialect())
        } else {
            return Err(values.args.mismatch(cx, index, "value", Str::ANNOTATION).into());
        };
        written.map_err(|error| write_failure(stream, error))?;
    }
    Ok(())
}
