//! Generates the reference pages, and fails when the ones in `docs/` differ.

use std::collections::BTreeMap;
use std::{env, fs, ptr};

use neyuki_messages::{Dialect, Entry, entries};
use neyuki_stdlib::{Listing, Place};
use neyuki_vm::native::{NativeInfo, Presence};

use crate::workspace;

const NOTICE: &str = "<!-- Written by `cargo xtask docs`. Edit the declarations instead. -->\n\n";

const LIBRARY_INTRODUCTION: &str = "\
# Library reference

A function belongs to both dialects unless its entry says otherwise. `x?` is optional.

In Neyuki, library tables are frozen, a failure raises, and arguments are never converted between
strings and numbers. In Lua, the functions follow the Lua 5.4 manual.

Any function can raise the [runtime](errors.md#runtime) and [number](errors.md#number) errors, such as
that for an argument of the wrong type. Its entry lists any others.
";

const ERRORS_INTRODUCTION: &str = "\
# Error reference

Every message that the runtime can give, by area. `{name}` stands for a value. Lua puts
`chunk:line:` before most messages, and has its own text where one is shown.
";

#[test]
fn the_library_reference_is_fresh() {
    let mut tables = BTreeMap::<_, Vec<_>>::new();
    for listing in neyuki_stdlib::modules().chain(neyuki_debug::modules()) {
        tables.entry(listing.module.name).or_default().push(listing);
    }
    let contents: Vec<_> = (tables.keys())
        .map(|name| format!("[{}](#{})", title(name), title(name).to_lowercase()))
        .collect();
    let sections: String = tables.iter().map(|(name, parts)| table_section(name, parts)).collect();
    keep_fresh(
        "library.md",
        format!("{LIBRARY_INTRODUCTION}\n{}\n{sections}", contents.join(" · ")),
    );
}

#[test]
fn the_error_reference_is_fresh() {
    let mut sections = BTreeMap::<_, String>::new();
    for entry in entries() {
        let (section, name) = entry.name().split_once("::").unwrap();
        let start =
            || format!("\n## {section}\n\n| Entry | Message | Cause |\n| --- | --- | --- |\n");
        sections.entry(section).or_insert_with(start).push_str(&error_row(name, entry));
    }
    keep_fresh(
        "errors.md",
        sections.into_values().fold(ERRORS_INTRODUCTION.into(), |all, it| all + &it),
    );
}

fn keep_fresh(name: &str, page: String) {
    let (path, page) = (workspace().join("docs").join(name), format!("{NOTICE}{page}"));
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let is_fresh = fs::read_to_string(path).is_ok_and(|text| text.lines().eq(page.lines()));
    assert!(is_fresh, "docs/{name} is stale: run `cargo xtask docs`");
}

fn title(table: &str) -> &str {
    if table.is_empty() { "Globals" } else { table }
}

fn table_section(name: &str, parts: &[&Listing]) -> String {
    let functions_of = |dialect| -> Vec<_> {
        let present = parts.iter().filter(|part| part.place(dialect) != Place::Absent);
        present.flat_map(|part| part.module.functions(dialect)).collect()
    };
    let (neyuki, lua) = (functions_of(Dialect::Neyuki), functions_of(Dialect::Lua));
    let is_in =
        |list: &[&NativeInfo], info: &NativeInfo| list.iter().any(|other| ptr::eq(*other, info));
    let mut functions = neyuki.clone();
    functions.extend(lua.iter().filter(|info| !is_in(&neyuki, info)));
    functions.sort_by_key(|info| info.name);

    let mut section = format!("\n## {}\n", title(name));
    if parts.iter().any(|part| part.place(Dialect::Neyuki) == Place::Bundled) {
        section += &format!(
            "\nIn Neyuki this is no global: load it with `require(\"@neyuki/{name}\")`.\n"
        );
    }
    for info in functions {
        let dialect = match (is_in(&neyuki, info), is_in(&lua, info)) {
            (true, true) => "",
            (true, false) => " (Neyuki)",
            (false, _) => " (Lua)",
        };
        let path = if name.is_empty() { info.name.into() } else { format!("{name}.{}", info.name) };
        let (signature, doc) = (signature(info), info.doc.trim());
        section += &format!("\n### {path}{dialect}\n\n`{path}{signature}`\n\n{doc}\n");
        section += &raised_errors(info);
    }
    section
}

fn raised_errors(info: &NativeInfo) -> String {
    let link = |name: &&str| match name.split_once("::") {
        Some((section, entry)) => format!("[{entry}](errors.md#{section})"),
        None => format!("those of [{name}](errors.md#{name})"),
    };
    let links: Vec<_> = info.raises.iter().map(link).collect();
    if links.is_empty() { String::new() } else { format!("\nErrors: {}.\n", links.join(", ")) }
}

fn signature(info: &NativeInfo) -> String {
    let parameters = (info.parameters)().into_iter().map(|it| match it.presence {
        Presence::Required => format!("{}: {}", it.name, it.annotation),
        Presence::Optional => format!("{}?: {}", it.name, it.annotation),
        Presence::Rest => "...".into(),
    });
    let arrow = if info.returns.is_empty() { "" } else { " -> " };
    format!("({}){arrow}{}", parameters.collect::<Vec<_>>().join(", "), info.returns)
}

fn error_row(name: &str, entry: &Entry) -> String {
    let [neyuki, lua] =
        [Dialect::Neyuki, Dialect::Lua].map(|dialect| match entry.template(dialect) {
            text if text.contains('`') => format!("`` {text} ``"),
            text => format!("`{text}`"),
        });
    let message = if lua == neyuki { neyuki } else { format!("{neyuki}<br>Lua: {lua}") };
    format!(
        "| {} |\n",
        [name, &message, entry.cause()].map(|it| it.replace('|', "\\|")).join(" | ")
    )
}
