//! Between Rust values and lists of script values: arguments and results.

use std::ops::{Deref, DerefMut};

use neyuki_messages::host;

use super::{FromLua, IntoLua, Raw, Result, Value};
use crate::native::Step;
use crate::{Cx, Error};

/// What a list of script values can become: a [`FromLua`], a [`Variadic`], or a tuple of
/// `FromLua`s whose last member is any of these. A missing value is nil, and extra ones are dropped.
pub trait FromLuaMulti: Sized {
    #[doc(hidden)]
    fn from_raw_list<'gc>(values: &[Raw<'gc>], cx: Cx<'gc>, place: Place) -> Result<Self>;

    #[doc(hidden)]
    fn annotate(annotations: &mut Vec<String>);
}

/// What can become a list of script values: an [`IntoLua`], a [`Variadic`], or a tuple of
/// `IntoLua`s whose last member is any of these.
pub trait IntoLuaMulti: Sized {
    #[doc(hidden)]
    fn push_raw<'gc>(self, cx: Cx<'gc>, values: &mut Vec<Raw<'gc>>) -> Result<()>;

    #[doc(hidden)]
    fn annotate(annotations: &mut Vec<String>);

    /// Returns this from a host function.
    #[doc(hidden)]
    #[inline]
    fn into_step<'gc>(self, cx: Cx<'gc>) -> Result<Step<'gc>> {
        cx.try_return_with(|values| self.push_raw(cx, values))
    }
}

/// Where a value stands in its list, for error messages.
#[derive(Clone, Copy)]
pub enum Place {
    /// From 1.
    Argument(usize),
    Result,
}

impl Place {
    #[inline(always)]
    fn after(self, count: usize) -> Self {
        match self {
            Self::Argument(position) => Self::Argument(position + count),
            Self::Result => self,
        }
    }

    #[inline(always)]
    fn read<'gc, T: FromLua>(self, value: Option<&Raw<'gc>>, cx: Cx<'gc>) -> Result<T> {
        T::from_raw(value.copied().unwrap_or_default(), cx).map_err(|error| self.blame(error))
    }

    #[cold]
    fn blame(self, error: Error) -> Error {
        match (self, error) {
            (Self::Argument(position), Error::Conversion(problem)) => {
                Error::Conversion(host::bad_argument(position, problem))
            }
            (_, error) => error,
        }
    }
}

impl<T: FromLua> FromLuaMulti for T {
    #[inline]
    fn from_raw_list<'gc>(values: &[Raw<'gc>], cx: Cx<'gc>, place: Place) -> Result<Self> {
        place.read(values.first(), cx)
    }

    fn annotate(annotations: &mut Vec<String>) {
        annotations.push(T::annotation());
    }
}

impl<T: IntoLua> IntoLuaMulti for T {
    #[inline]
    fn push_raw<'gc>(self, cx: Cx<'gc>, values: &mut Vec<Raw<'gc>>) -> Result<()> {
        self.into_raw(cx).map(|value| values.push(value))
    }

    fn annotate(annotations: &mut Vec<String>) {
        annotations.push(T::annotation());
    }

    #[inline]
    fn into_step<'gc>(self, cx: Cx<'gc>) -> Result<Step<'gc>> {
        self.into_raw(cx).map(Step::value)
    }
}

impl FromLuaMulti for () {
    #[inline]
    fn from_raw_list<'gc>(_: &[Raw<'gc>], _: Cx<'gc>, _: Place) -> Result<Self> {
        Ok(())
    }

    fn annotate(_: &mut Vec<String>) {}
}

impl IntoLuaMulti for () {
    #[inline]
    fn push_raw<'gc>(self, _: Cx<'gc>, _: &mut Vec<Raw<'gc>>) -> Result<()> {
        Ok(())
    }

    fn annotate(_: &mut Vec<String>) {}

    #[inline]
    fn into_step<'gc>(self, _: Cx<'gc>) -> Result<Step<'gc>> {
        Ok(Step::NOTHING)
    }
}

/// Any number of values of one type, at the end of a list. It dereferences to a vector.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variadic<T>(pub Vec<T>);

/// Any number of values of any types.
pub type MultiValue = Variadic<Value>;

/// How the annotation of a [`Variadic`] starts.
pub(super) const REST: &str = "...";

impl<T: FromLua> FromLuaMulti for Variadic<T> {
    fn from_raw_list<'gc>(values: &[Raw<'gc>], cx: Cx<'gc>, place: Place) -> Result<Self> {
        let read = |(index, value)| place.after(index).read(Some(value), cx);
        values.iter().enumerate().map(read).collect()
    }

    fn annotate(annotations: &mut Vec<String>) {
        annotations.push(format!("{REST}{}", T::annotation()));
    }
}

impl<T: IntoLua> IntoLuaMulti for Variadic<T> {
    fn push_raw<'gc>(self, cx: Cx<'gc>, values: &mut Vec<Raw<'gc>>) -> Result<()> {
        self.into_iter().try_for_each(|value| value.push_raw(cx, values))
    }

    fn annotate(annotations: &mut Vec<String>) {
        annotations.push(format!("{REST}{}", T::annotation()));
    }
}

impl<T> Deref for Variadic<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Variadic<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> FromIterator<T> for Variadic<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(Vec::from_iter(values))
    }
}

impl<T> IntoIterator for Variadic<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

/// Implements both traits for the tuple of the given members and a last one, and all shorter tuples.
macro_rules! tuples {
    () => { tuples!(@one); };
    ($first:ident $($member:ident)*) => {
        tuples!(@one $first $($member)*);
        tuples!($($member)*);
    };
    (@one $($member:ident)*) => {
        #[allow(non_snake_case, reason = "each member is named after its type")]
        impl<$($member: FromLua,)* Last: FromLuaMulti> FromLuaMulti for ($($member,)* Last,) {
            #[inline]
            fn from_raw_list<'gc>(values: &[Raw<'gc>], cx: Cx<'gc>, place: Place) -> Result<Self> {
                $(
                    let $member = place.read(values.first(), cx)?;
                    let (values, place) = (values.get(1..).unwrap_or_default(), place.after(1));
                )*
                Ok(($($member,)* Last::from_raw_list(values, cx, place)?,))
            }

            fn annotate(annotations: &mut Vec<String>) {
                $(annotations.push($member::annotation());)*
                Last::annotate(annotations);
            }
        }

        #[allow(non_snake_case, reason = "each member is named after its type")]
        impl<$($member: IntoLua,)* Last: IntoLuaMulti> IntoLuaMulti for ($($member,)* Last,) {
            #[inline]
            fn push_raw<'gc>(self, cx: Cx<'gc>, values: &mut Vec<Raw<'gc>>) -> Result<()> {
                let ($($member,)* last,) = self;
                $($member.push_raw(cx, values)?;)*
                last.push_raw(cx, values)
            }

            fn annotate(annotations: &mut Vec<String>) {
                $(annotations.push($member::annotation());)*
                Last::annotate(annotations);
            }
        }
    };
}

tuples!(A B C D E F G H I J K);
