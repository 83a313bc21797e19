use std::path::Path;

/// The two languages that the runtime speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Dialect {
    /// Neyuki, in `.nyk` files.
    #[default]
    Neyuki,
    /// Lua 5.4, in `.lua` files.
    Lua,
}

impl Dialect {
    /// The dialect that a file's extension names, in either letter case.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "nyk" => Some(Self::Neyuki),
            "lua" => Some(Self::Lua),
            _ => None,
        }
    }

    /// Whether this is Lua 5.4.
    #[inline]
    pub fn is_lua(self) -> bool {
        self == Self::Lua
    }
}
