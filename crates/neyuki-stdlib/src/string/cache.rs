//! What a VM keeps between calls: compiled patterns and formats, and the matcher's memory.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use neyuki_pattern::{Caret, Matcher, Pattern};
use neyuki_vm::{Cx, Dialect, Gc, GcRefCell, Rootable, Str, Trace, Value};

use super::format::Template;

/// The caches start afresh when their texts weigh more than this, which bounds their memory.
const MAX_WEIGHT: usize = 1 << 15;
/// What a text weighs besides its length.
const TEXT_WEIGHT: usize = 32;

/// The string library's state in one VM.
#[derive(Clone, Copy)]
pub(crate) struct Workspace<'gc>(Gc<'gc, State<'gc>>);

/// Compiled forms by the identity of their text, which costs no look at its bytes.
type Cache<T> = RefCell<HashMap<u64, Rc<T>>>;

#[derive(Default, Trace)]
struct State<'gc> {
    /// Keeps the cached texts alive, so that no other string can take on their identity.
    texts: GcRefCell<Vec<Str<'gc>>>,
    #[trace(skip)]
    weight: Cell<usize>,
    /// By the meaning of `^`.
    #[trace(skip)]
    patterns: [Cache<Pattern>; 2],
    /// By dialect.
    #[trace(skip)]
    templates: [Cache<Template>; 2],
    #[trace(skip)]
    matcher: Box<RefCell<Matcher>>,
}

impl Rootable for State<'static> {
    type Root<'gc> = State<'gc>;
}

impl<'gc> Workspace<'gc> {
    #[inline]
    pub(crate) fn of(cx: Cx<'gc>) -> Self {
        Self(cx.traced_data::<State<'static>>(State::default))
    }

    #[inline]
    pub(crate) fn matcher(self) -> &'gc RefCell<Matcher> {
        &self.0.value().matcher
    }

    #[inline]
    pub(crate) fn pattern(self, cx: Cx<'gc>, text: Str<'gc>, caret: Caret) -> Rc<Pattern> {
        self.compiled(cx, &self.0.patterns[caret as usize], text, || Pattern::new(&text, caret))
    }

    #[inline]
    pub(crate) fn template(self, cx: Cx<'gc>, text: Str<'gc>, dialect: Dialect) -> Rc<Template> {
        self.compiled(cx, &self.0.templates[dialect as usize], text, || {
            Template::new(&text, dialect)
        })
    }

    #[inline]
    fn compiled<T>(
        self,
        cx: Cx<'gc>,
        cache: &Cache<T>,
        text: Str<'gc>,
        compile: impl FnOnce() -> T,
    ) -> Rc<T> {
        let known = cache.borrow().get(&identity(text)).cloned();
        known.unwrap_or_else(|| self.add(cx, cache, text, compile))
    }

    #[cold]
    #[inline(never)]
    fn add<T>(
        self,
        cx: Cx<'gc>,
        cache: &Cache<T>,
        text: Str<'gc>,
        compile: impl FnOnce() -> T,
    ) -> Rc<T> {
        let state = self.0.value();
        let mut texts = self.0.borrow_mut(cx.mutation(), &state.texts);
        if state.weight.get() > MAX_WEIGHT {
            texts.clear();
            state.weight.set(0);
            state.patterns.iter().for_each(|cache| cache.borrow_mut().clear());
            state.templates.iter().for_each(|cache| cache.borrow_mut().clear());
        }
        texts.push(text);
        state.weight.update(|weight| weight + TEXT_WEIGHT + text.len());
        cx.spend(text.len());
        let compiled = Rc::new(compile());
        cache.borrow_mut().insert(identity(text), compiled.clone());
        compiled
    }
}

#[inline]
fn identity(text: Str) -> u64 {
    Value::from(text).to_bits()
}
