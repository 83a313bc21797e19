//! Quick ways for natives to build results out of names that they use again and again.

use std::cell::{Cell, RefCell};

use super::Shape;
use crate::native::Result;
use crate::{Cx, Str, Table, Value};

const CACHED_NAMES: usize = 128;

type Names = Box<[&'static str]>;

/// Both caches know a text by its address. Text that lives for a `'gc` is static, or belongs to an
/// object and so stays where it is until the next collection.
pub(crate) struct Records<'gc> {
    names: [Cell<Option<(*const str, Str<'gc>)>>; CACHED_NAMES],
    shapes: RefCell<Vec<(Names, Shape)>>,
}

impl Default for Records<'_> {
    fn default() -> Self {
        Self { names: std::array::from_fn(|_| Cell::new(None)), shapes: RefCell::default() }
    }
}

impl Records<'_> {
    /// Called before each collection.
    pub fn forget_names(&self) {
        self.names.iter().for_each(|name| name.set(None));
    }
}

impl<'gc> Cx<'gc> {
    /// As [`string`](Self::string), but quicker when the very same text is asked for again.
    #[inline]
    pub fn cached_string(self, text: &'gc str) -> Result<'gc, Str<'gc>> {
        let hash = (text.as_ptr().addr() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let slot = &self.records.names[(hash >> (64 - CACHED_NAMES.ilog2())) as usize];
        match slot.get() {
            Some((known, string)) if std::ptr::eq(known, text) => Ok(string),
            _ => self.string(text).inspect(|string| slot.set(Some((text, *string)))),
        }
    }
}

impl<'gc> Table<'gc> {
    /// A table that maps each of the distinct `names` to the value at the same index.
    ///
    /// # Panics
    /// If there are more or fewer values than names.
    pub fn record(cx: Cx<'gc>, names: &[&'static str], values: &[Value<'gc>]) -> Result<'gc, Self> {
        if let Some(shape) = shape_of(cx, names) {
            return Ok(Self::with_shape(cx, shape, values, 0));
        }
        assert_eq!(names.len(), values.len());
        let table = Self::dictionary(cx, names.len())?;
        names.iter().zip(values).try_for_each(|(name, value)| table.set_field(cx, name, *value))?;
        Ok(table)
    }
}

fn shape_of(cx: Cx, names: &[&'static str]) -> Option<Shape> {
    let shapes = &mut *cx.records.shapes.borrow_mut();
    let is_same = |known: &[&str]| {
        known.len() == names.len() && known.iter().zip(names).all(|(a, b)| std::ptr::eq(*a, *b))
    };
    shapes.iter().find(|(known, _)| is_same(known)).map(|(_, shape)| *shape).or_else(|| {
        let extend = |shape, name: &&'static str| cx.shapes.extend(cx, shape, cx.name(name));
        let shape = names.iter().try_fold(Shape::EMPTY, extend)?;
        shapes.push((names.into(), shape));
        Some(shape)
    })
}
