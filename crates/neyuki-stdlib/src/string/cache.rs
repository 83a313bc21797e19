//! What a VM keeps between calls: compiled patterns and formats, and the matcher's memory.

use std::cell::RefCell;

use foldhash::HashMap;
use neyuki_gc::Static;
use neyuki_pattern::{Caret, Matcher, Pattern};
use neyuki_vm::{Cx, Dialect, Gc, GcRefCell, Rootable, Str, Trace, Value};

use super::format::Template;

/// A cache starts afresh when its texts weigh more than this, which bounds its memory.
const MAX_WEIGHT: usize = 1 << 15;
/// What a text weighs besides its length.
const TEXT_WEIGHT: usize = 32;
/// About how many bytes a compiled form takes for each unit of its text's weight.
const BYTES_PER_WEIGHT: usize = 32;
const RECENT_BITS: u32 = 6;

/// The string library's state in one VM.
#[derive(Clone, Copy)]
pub(crate) struct Workspace<'gc>(Gc<'gc, State<'gc>>);

/// A pattern or a format, ready to use.
pub(crate) type Compiled<'gc, T> = Gc<'gc, Static<T>>;

#[derive(Default, Trace)]
struct State<'gc> {
    /// By the meaning of `^`.
    patterns: [GcRefCell<Cache<'gc, Static<Pattern>>>; 2],
    /// By dialect.
    templates: [GcRefCell<Cache<'gc, Static<Template>>>; 2],
    #[trace(skip)]
    matcher: Box<RefCell<Matcher>>,
}

impl Rootable for State<'static> {
    type Root<'gc> = State<'gc>;
}

impl<'gc> Workspace<'gc> {
    #[inline(always)]
    pub(crate) fn of(cx: Cx<'gc>) -> Self {
        Self(cx.traced_data::<State<'static>>(State::default))
    }

    #[inline(always)]
    pub(crate) fn matcher(self) -> &'gc RefCell<Matcher> {
        &self.0.value().matcher
    }

    #[inline(always)]
    pub(crate) fn pattern(
        self,
        cx: Cx<'gc>,
        text: Str<'gc>,
        caret: Caret,
    ) -> Compiled<'gc, Pattern> {
        let cache = &self.0.value().patterns[caret as usize];
        self.compiled(cx, cache, text, move |text| Pattern::new(text, caret))
    }

    #[inline(always)]
    pub(crate) fn template(
        self,
        cx: Cx<'gc>,
        text: Str<'gc>,
        dialect: Dialect,
    ) -> Compiled<'gc, Template> {
        let cache = &self.0.value().templates[dialect as usize];
        self.compiled(cx, cache, text, move |text| Template::new(text, dialect))
    }

    #[inline(always)]
    fn compiled<T: 'static>(
        self,
        cx: Cx<'gc>,
        cache: &'gc GcRefCell<Cache<'gc, Static<T>>>,
        text: Str<'gc>,
        compile: impl FnOnce(&[u8]) -> T,
    ) -> Compiled<'gc, T> {
        let recent = cache.borrow().recent(text);
        match recent {
            Some(compiled) => compiled,
            None => self.0.borrow_mut(cx.mutation(), cache).find_or_add(cx, text, compile),
        }
    }
}

/// Compiled forms by the identity of their text, which costs no look at its bytes.
#[derive(Trace)]
struct Cache<'gc, T: 'static> {
    /// The texts stay alive here, so that no other string can take on their identity.
    entries: Vec<(Str<'gc>, Gc<'gc, T>)>,
    #[trace(skip)]
    indices: HashMap<u64, u16>,
    /// The index last found among the identities that hash alike.
    #[trace(skip)]
    recent: [u16; 1 << RECENT_BITS],
    weight: usize,
}

impl<T> Default for Cache<'_, T> {
    fn default() -> Self {
        let (entries, indices, weight) = Default::default();
        Self { entries, indices, recent: [0; 1 << RECENT_BITS], weight }
    }
}

impl<'gc, T> Cache<'gc, Static<T>> {
    #[inline(always)]
    fn recent(&self, text: Str<'gc>) -> Option<Compiled<'gc, T>> {
        let &(known, compiled) = self.entries.get(usize::from(self.recent[slot(text)]))?;
        (identity(known) == identity(text)).then_some(compiled)
    }

    #[inline(never)]
    fn find_or_add(
        &mut self,
        cx: Cx<'gc>,
        text: Str<'gc>,
        compile: impl FnOnce(&[u8]) -> T,
    ) -> Compiled<'gc, T> {
        if self.weight > MAX_WEIGHT {
            self.entries.clear();
            self.indices.clear();
            self.weight = 0;
        }
        let index = *self.indices.entry(identity(text)).or_insert_with(|| {
            let (compiled, weight) =
                (Gc::new(cx.mutation(), Static(compile(&text))), TEXT_WEIGHT + text.len());
            compiled.set_external_size(cx.mutation(), weight * BYTES_PER_WEIGHT);
            cx.spend(text.len());
            self.weight += weight;
            self.entries.push((text, compiled));
            self.entries.len() as u16 - 1
        });
        self.recent[slot(text)] = index;
        self.entries[usize::from(index)].1
    }
}

#[inline(always)]
fn identity(text: Str) -> u64 {
    Value::from(text).to_bits()
}

#[inline(always)]
fn slot(text: Str) -> usize {
    (identity(text).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - RECENT_BITS)) as usize
}
