//! Lua's search paths: templates separated by `;`, in which `?` stands for a module's name.

use std::fs::File;
use std::path::MAIN_SEPARATOR_STR;

use bstr::ByteSlice;
use memchr::memmem;
use neyuki_messages::base;
use neyuki_vm::native::{Args, Result, Step};
use neyuki_vm::{Cx, Str, Table, Value, native};

use super::setting;
use crate::Options;

const LUA_PATH: &str = if cfg!(unix) {
    "/usr/local/share/lua/5.4/?.lua;/usr/local/share/lua/5.4/?/init.lua;\
     /usr/local/lib/lua/5.4/?.lua;/usr/local/lib/lua/5.4/?/init.lua;\
     /usr/share/lua/5.4/?.lua;/usr/share/lua/5.4/?/init.lua;./?.lua;./?/init.lua"
} else {
    r".\?.lua;.\?\init.lua"
};

const C_PATH: &str = if cfg!(unix) {
    "/usr/local/lib/lua/5.4/?.so;/usr/lib/lua/5.4/?.so;./?.so"
} else {
    r".\?.dll"
};

/// The file that a search found, or the list of those that it tried.
pub type Search<'gc> = std::result::Result<Str<'gc>, Str<'gc>>;

/// Returns the first readable file that a template of `path` gives for `name`, in which each `sep`
/// (`.` by default) first becomes `rep` (the folder separator). Failing that, returns nil and the
/// names that it tried.
///
/// ```lua
/// assert(select(2, package.searchpath("a.b", "?.x", ".", "-")) == "no file 'a-b.x'")
/// ```
#[native(returns = "(string?, string?)")]
pub fn searchpath<'gc>(
    cx: Cx<'gc>,
    name: Str<'gc>,
    path: Str<'gc>,
    sep: Option<Str<'gc>>,
    rep: Option<Str<'gc>>,
) -> Result<'gc, Step<'gc>> {
    let sep = sep.map_or(&b"."[..], Str::as_bytes);
    let name = replace(cx, &name, sep, rep.map_or(MAIN_SEPARATOR_STR.as_bytes(), Str::as_bytes))?;
    Ok(match search(cx, &name, &path)? {
        Ok(file) => Step::value(file),
        Err(attempts) => cx.return_values([Value::NIL, attempts.into()]),
    })
}

/// Looks for the module `name` along `package[field]`. A VM without files finds nothing.
pub fn find<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    name: Str<'gc>,
    field: &'static str,
) -> Result<'gc, Option<Search<'gc>>> {
    if Options::of(cx).is_none() {
        return Ok(None);
    }
    let path = setting(cx, args, (field, "string"), Value::as_string)?;
    search(cx, &replace(cx, &name, b".", MAIN_SEPARATOR_STR.as_bytes())?, &path).map(Some)
}

fn search<'gc>(cx: Cx<'gc>, name: &[u8], path: &[u8]) -> Result<'gc, Search<'gc>> {
    let mut attempts = Vec::new();
    for file in replace(cx, path, b"?", name)?.split(|byte| *byte == b';') {
        cx.charge(100)?;
        if File::open(file.to_path_lossy()).is_ok() {
            return cx.string(file).map(Ok);
        }
        let separator = if attempts.is_empty() { "" } else { "\n\t" };
        let attempt = format!("{separator}{}", base::no_file(String::from_utf8_lossy(file)));
        cx.write_bytes(&mut attempts, attempt.as_bytes())?;
    }
    cx.string(attempts).map(Err)
}

fn replace<'gc>(cx: Cx<'gc>, text: &[u8], old: &[u8], new: &[u8]) -> Result<'gc, Vec<u8>> {
    let (mut result, mut copied) = (Vec::new(), 0);
    for start in memmem::find_iter(text, old).take_while(|_| !old.is_empty()) {
        cx.write_bytes(&mut result, &text[copied..start])?;
        cx.write_bytes(&mut result, new)?;
        copied = start + old.len();
    }
    cx.write_bytes(&mut result, &text[copied..]).map(|()| result)
}

/// Gives `package` its `config`, `path` and `cpath`.
pub fn add_settings<'gc>(cx: Cx<'gc>, package: Table<'gc>) -> Result<'gc, ()> {
    package.set(
        cx,
        cx.name("config"),
        cx.string(format!("{MAIN_SEPARATOR_STR}\n;\n?\n!\n-\n"))?,
    )?;
    for (field, variable, default) in
        [("path", "LUA_PATH", LUA_PATH), ("cpath", "LUA_CPATH", C_PATH)]
    {
        let path = match Options::of(cx) {
            Some(options) if options.ignores_environment => default.into(),
            Some(_) => from_environment(variable, default),
            None => Vec::new(),
        };
        package.set(cx, cx.name(field), cx.string(path)?)?;
    }
    Ok(())
}

/// The path in the environment's `variable`, where `;;` stands for `default`.
fn from_environment(variable: &str, default: &str) -> Vec<u8> {
    let path = std::env::var_os(format!("{variable}_5_4")).or_else(|| std::env::var_os(variable));
    let path = path.map_or(b";;".into(), |path| path.into_encoded_bytes());
    let Some(gap) = memmem::find(&path, b";;") else { return path };
    let parts = [&path[..gap], default.as_bytes(), &path[gap + 2..]];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(&b';')
}
