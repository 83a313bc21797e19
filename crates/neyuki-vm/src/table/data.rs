//! Tables whose keys come from data, such as the objects of a JSON document.
//!
//! Records that repeat a list of keys deserve a shape, while a map with ever-changing keys must
//! not use shapes up. So a list gets one only when it is seen for the second time.

use std::cell::Cell;

use super::Shape;
use crate::native::Result;
use crate::{Cx, Str, Table, Value};

const REMEMBERED_LISTS: usize = 512;

/// Recent lists of keys.
struct Sightings(Box<[Cell<Sighting>; REMEMBERED_LISTS]>);

/// The hash of a list, and its shape once it has one.
type Sighting = (u64, Option<Shape>);

impl Default for Sightings {
    fn default() -> Self {
        Self(Box::new(std::array::from_fn(|_| Cell::default())))
    }
}

impl<'gc> Table<'gc> {
    /// A table with one of `values` at each of `keys`. Of equal keys, the last wins.
    pub fn from_data(cx: Cx<'gc>, keys: &[Str<'gc>], values: &[Value<'gc>]) -> Result<'gc, Self> {
        if let Some(shape) = recurring_shape(cx, keys).filter(|_| keys.len() == values.len()) {
            return Ok(Self::with_shape(cx, shape, values, 0));
        }
        let table = Self::dictionary(cx, keys.len())?;
        keys.iter().zip(values).try_for_each(|(key, value)| table.set(cx, *key, *value))?;
        Ok(table)
    }
}

fn recurring_shape<'gc>(cx: Cx<'gc>, keys: &[Str<'gc>]) -> Option<Shape> {
    if keys.len() > Shape::MAX_FIELDS {
        return None;
    }
    let mix = |hash: u64, key: &Str| (hash ^ key.to_bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let hash = keys.iter().fold(0, |hash, key| mix(hash, key).rotate_left(32));
    let sighting = &cx.data::<Sightings>().0[hash as usize % REMEMBERED_LISTS];
    let (known_hash, known_shape) = sighting.get();
    let shape = known_shape
        .filter(|shape| known_hash == hash && has_keys(cx, *shape, keys))
        .or_else(|| (known_hash == hash).then(|| shape_of(cx, keys))?);
    sighting.set((hash, shape));
    shape
}

fn has_keys<'gc>(cx: Cx<'gc>, shape: Shape, keys: &[Str<'gc>]) -> bool {
    cx.shapes.keys(shape).iter().map(|key| key.to_bits()).eq(keys.iter().map(|key| key.to_bits()))
}

/// The shape with just `keys`, if they are distinct short strings and shapes are plentiful.
fn shape_of<'gc>(cx: Cx<'gc>, keys: &[Str<'gc>]) -> Option<Shape> {
    keys.iter().try_fold(cx.shapes.can_spare().then_some(Shape::EMPTY)?, |shape, key| {
        let name = Value::from(*key).as_short_string()?;
        cx.shapes.slot_of(shape, name).is_none().then(|| cx.shapes.extend(cx, shape, name))?
    })
}
