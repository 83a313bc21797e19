//! Strings and buffers.

use super::handle::handle;
use super::{Raw, Result, convert};
use crate::heap::Root;
use crate::{Str, Vm};

handle! {
    /// A script's string, which may hold any bytes.
    LuaString, String, "string", Str<'gc>, Raw::as_string
}

handle! {
    /// Mutable bytes.
    Buffer, Buffer, "buffer", crate::Buffer<'gc>, Raw::as_buffer
}

impl Vm {
    /// A string of `bytes`.
    pub fn create_string(&self, bytes: impl AsRef<[u8]>) -> Result<LuaString> {
        self.with(|cx| Ok(LuaString(Root::new(cx, cx.string(bytes)?))))
    }

    /// A buffer of `bytes`.
    pub fn create_buffer(&self, bytes: impl Into<Vec<u8>>) -> Result<Buffer> {
        self.with(|cx| Ok(Buffer(Root::new(cx, crate::Buffer::new(cx, bytes.into())))))
    }
}

impl LuaString {
    /// A copy of the content, which must be UTF-8.
    pub fn to_str(&self) -> Result<String> {
        self.with(|_, string| convert::text(string.into()).map(String::from))
    }

    /// A copy of the content, with U+FFFD for what is not UTF-8.
    pub fn to_string_lossy(&self) -> Result<String> {
        self.with_bytes(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }

    /// Shows the content to `read`, with no copy. No script can run meanwhile.
    pub fn with_bytes<R>(&self, read: impl FnOnce(&[u8]) -> R) -> Result<R> {
        self.with(|_, string| Ok(read(string.as_bytes())))
    }
}

impl Buffer {
    /// A copy of the content.
    pub fn to_vec(&self) -> Result<Vec<u8>> {
        self.with(|_, buffer| Ok(buffer.bytes().to_vec()))
    }

    /// Lets `work` change the content. No script can run meanwhile.
    ///
    /// # Panics
    /// If `work` uses this same buffer.
    pub fn with_bytes_mut<R>(&self, work: impl FnOnce(&mut [u8]) -> R) -> Result<R> {
        self.with(|_, buffer| Ok(work(&mut buffer.bytes_mut())))
    }
}
