//! The kinds of value that an annotation allows or an expression can have.

use std::fmt;
use std::ops::BitOr;

use neyuki_syntax::ast::{Type, TypeKind};

/// A set of kinds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kinds(u16);

/// The name of each kind, by bit.
const NAMES: [&str; 9] =
    ["nil", "boolean", "integer", "float", "string", "table", "function", "buffer", "thread"];

impl Kinds {
    pub(crate) const NIL: Self = Self(1);
    pub(crate) const BOOLEAN: Self = Self(1 << 1);
    pub(crate) const INTEGER: Self = Self(1 << 2);
    pub(crate) const FLOAT: Self = Self(1 << 3);
    pub(crate) const STRING: Self = Self(1 << 4);
    pub(crate) const TABLE: Self = Self(1 << 5);
    pub(crate) const FUNCTION: Self = Self(1 << 6);
    const BUFFER: Self = Self(1 << 7);
    const THREAD: Self = Self(1 << 8);
    pub(crate) const ALL: Self = Self((1 << NAMES.len()) - 1);

    pub(crate) fn of_type(annotation: &Type<'_>) -> Self {
        match annotation.kind {
            TypeKind::Named(name) => Self::of_type_name(name),
            TypeKind::Optional(inner) => Self::of_type(inner) | Self::NIL,
            TypeKind::Union(members) => {
                members.iter().map(Self::of_type).fold(Self(0), Self::bitor)
            }
            TypeKind::Array(_) | TypeKind::Record(_) | TypeKind::Map(..) => Self::TABLE,
            TypeKind::Function(..) => Self::FUNCTION,
            TypeKind::Tuple([]) => Self::NIL,
            TypeKind::Tuple([only]) => Self::of_type(only),
            TypeKind::Tuple(_) | TypeKind::Any => Self::ALL,
        }
    }

    fn of_type_name(name: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "nil" => Self::NIL,
            "bool" | "boolean" => Self::BOOLEAN,
            "int" | "integer" | "i32" | "i64" | "u32" | "u64" => Self::INTEGER,
            "float" | "f32" | "f64" => Self::FLOAT,
            "num" | "number" => Self::INTEGER | Self::FLOAT,
            "str" | "string" => Self::STRING,
            "table" | "dict" | "array" | "list" => Self::TABLE,
            "buf" | "buffer" => Self::BUFFER,
            "thread" | "coroutine" => Self::THREAD,
            _ => Self::ALL,
        }
    }

    pub(crate) fn of_numeral(text: &[u8]) -> Self {
        let exponent = if matches!(text, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
        let is_float =
            text.iter().any(|byte| *byte == b'.' || byte.eq_ignore_ascii_case(&exponent));
        if is_float { Self::FLOAT } else { Self::INTEGER }
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let members = (0..NAMES.len()).filter(|bit| self.overlaps(Self(1 << bit)));
        out.write_str(&members.map(|bit| NAMES[bit]).collect::<Vec<_>>().join(" or "))
    }
}
