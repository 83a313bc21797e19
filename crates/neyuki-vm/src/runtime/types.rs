use neyuki_messages::Dialect;

use super::Metamethod;
use crate::{Cx, Value};

/// What `type` tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant is the type of its name")]
pub enum Type {
    Nil,
    Boolean,
    Number,
    String,
    Table,
    Function,
    Thread,
    UserData,
    Buffer,
}

impl Type {
    pub(crate) const COUNT: usize = Self::Buffer as usize + 1;

    /// The name that `type` gives.
    pub fn name(self) -> &'static str {
        ["nil", "boolean", "number", "string", "table", "function", "thread", "userdata", "buffer"]
            [self as usize]
    }
}

impl Value<'_> {
    /// The value's type.
    #[inline]
    pub fn type_of(self) -> Type {
        match self {
            _ if self.as_table().is_some() => Type::Table,
            _ if self.as_string().is_some() => Type::String,
            _ if self.is_function() => Type::Function,
            _ if self.is_number() => Type::Number,
            _ if self.is_nil() => Type::Nil,
            _ if self.as_bool().is_some() => Type::Boolean,
            _ if self.as_thread().is_some() => Type::Thread,
            _ if self.as_buffer().is_some() => Type::Buffer,
            _ => Type::UserData,
        }
    }

    /// The name that `type` gives.
    #[inline]
    pub fn type_name(self) -> &'static str {
        self.type_of().name()
    }
}

impl<'gc> Cx<'gc> {
    /// The type's name for a message. Lua prefers the metatable's `__name`.
    pub fn shown_type(self, dialect: Dialect, value: Value<'gc>) -> String {
        let has_own = dialect.is_lua() && matches!(value.type_of(), Type::Table | Type::UserData);
        let name =
            self.metamethod(dialect, value, Metamethod::Name).as_string().filter(|_| has_own);
        name.map_or(value.type_name().into(), |name| name.to_text().into_owned())
    }

    /// The name of `kind` as a string.
    #[inline(always)]
    pub fn type_string(self, kind: Type) -> crate::Str<'gc> {
        self.type_names[kind as usize].get().unwrap_or_else(|| self.new_type_string(kind))
    }

    #[cold]
    #[inline(never)]
    fn new_type_string(self, kind: Type) -> crate::Str<'gc> {
        let name = self.name(kind.name());
        self.type_names[kind as usize].set(Some(name));
        name
    }
}
