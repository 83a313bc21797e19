//! A host's globals and types as a Neyuki file of empty declarations, for the checker and editors.

use std::collections::BTreeMap;

use neyuki_syntax::{Dialect, Span, TokenKind};

use super::multi::REST;
use super::userdata::{HostType, Role};
use super::{FromLuaMulti, IntoLuaMulti, Raw, Result};
use crate::{Cx, Vm};

/// The annotations of a host function's parameters and results.
#[derive(Default)]
pub(crate) struct Signature {
    parameters: Vec<String>,
    results: Vec<String>,
}

impl Signature {
    pub(super) fn of<A: FromLuaMulti, R: IntoLuaMulti>() -> Self {
        let mut signature = Self::default();
        A::annotate(&mut signature.parameters);
        R::annotate(&mut signature.results);
        signature
    }

    /// The signature of a function that nothing is known about.
    fn unknown() -> Self {
        Self { parameters: vec![format!("{REST}any")], results: Vec::new() }
    }

    /// The declaration that starts with `head`, such as `function Till:ring`.
    fn declare(&self, head: &str, documentation: Documentation) -> String {
        let parameters = self.parameters.iter().enumerate().map(|(index, annotation)| {
            let name = documentation.parameter_names.get(index).filter(|name| is_name(name));
            match (annotation.strip_prefix(REST), name) {
                (Some(item), _) => format!("{REST}: {item}"),
                (None, Some(name)) => format!("{name}: {annotation}"),
                (None, None) => format!("arg{}: {annotation}", index + 1),
            }
        });
        let results = match self.results.as_slice() {
            [] => String::new(),
            [one] if !one.starts_with(REST) => format!(": {one}"),
            several => format!(": ({})", several.join(", ")),
        };
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        format!("{}{head}({parameters}){results} end\n", documentation.comment(""))
    }
}

/// What a host has said about a function or a field.
#[derive(Clone, Copy, Default)]
pub(super) struct Documentation {
    pub doc: &'static str,
    pub parameter_names: &'static [&'static str],
}

impl Documentation {
    fn comment(self, indent: &str) -> String {
        let line = |line| format!("{indent}--- {line}").trim_end().to_owned() + "\n";
        self.doc.lines().flat_map(|line| line.split('\r')).map(line).collect()
    }
}

impl Vm {
    /// Declares what the host has put in [`globals`](Self::globals), and the userdata types that
    /// the VM has seen. Save the text as a `.nyk` file for `neyuki lint --definitions`.
    pub fn definitions(&self) -> Result<String> {
        self.with(|cx| {
            let mut types: Vec<_> =
                cx.host.types.borrow().values().map(|it| declare_type(it)).collect();
            types.sort();
            let globals =
                named(cx.host_globals()).map(|(name, value)| declare_global(cx, name, value));
            Ok(types.into_iter().chain(globals).collect::<Vec<_>>().join("\n"))
        })
    }
}

/// The entries that a script can spell, in order.
fn named<'gc>(
    entries: impl Iterator<Item = (Raw<'gc>, Raw<'gc>)>,
) -> impl Iterator<Item = (&'gc str, Raw<'gc>)> {
    let name =
        |key: Raw<'gc>| str::from_utf8(key.as_string()?.as_bytes()).ok().filter(|it| is_name(it));
    let present = entries.filter(|(_, value)| !value.is_nil());
    let sorted: BTreeMap<_, _> =
        present.filter_map(|(key, value)| Some((name(key)?, value))).collect();
    sorted.into_iter()
}

fn is_name(text: &str) -> bool {
    let first = neyuki_syntax::tokens(text.as_bytes(), Dialect::Neyuki).next();
    first.is_some_and(|it| it.kind == TokenKind::Name && it.span == Span::new(0, text.len() as u32))
}

fn declare_global<'gc>(cx: Cx<'gc>, name: &str, value: Raw<'gc>) -> String {
    if value.is_function() {
        return declare_function(&format!("global function {name}"), value);
    }
    let fields = named(value.as_table().into_iter().flat_map(|table| table.entries(cx)));
    let functions: String = fields
        .filter(|(_, field)| field.is_function())
        .map(|(key, function)| declare_function(&format!("function {name}.{key}"), function))
        .collect();
    format!("global {name}: {}\n{functions}", annotation_of(cx, value))
}

fn declare_function(head: &str, function: Raw) -> String {
    let native = function.as_native();
    let signature = native.and_then(|it| Some(it.callback()?.signature()));
    let documentation = native.and_then(|it| it.bound(1).as_userdata()?.downcast().copied());
    signature.unwrap_or_else(Signature::unknown).declare(head, documentation.unwrap_or_default())
}

fn annotation_of<'gc>(cx: Cx<'gc>, value: Raw<'gc>) -> &'static str {
    let metatable = Raw::from(value.as_userdata().and_then(|it| it.metatable()));
    let types = cx.host.types.borrow();
    match types.values().find(|it| it.metatable.bits() == metatable.to_bits()) {
        Some(host_type) => host_type.name,
        None if value.is_integer() => "int",
        None => value.type_name(),
    }
}

fn declare_type(HostType { name: owner, members, .. }: &HostType) -> String {
    let (mut fields, mut functions) = (BTreeMap::new(), String::new());
    for member in members.iter().filter(|member| is_name(&member.name)) {
        let (name, signature) = (&member.name, member.callback.signature());
        let separator = if member.role == Role::Method { ':' } else { '.' };
        if let Role::Getter | Role::Setter = member.role {
            let annotation = signature.parameters.concat() + &signature.results.concat();
            let comment = member.documentation.comment("    ");
            fields.entry(name).or_insert(format!("{comment}    {name}: {annotation},\n"));
        } else {
            let head = format!("function {owner}{separator}{name}");
            functions += &signature.declare(&head, member.documentation);
        }
    }
    let record = match fields.into_values().collect::<String>() {
        fields if fields.is_empty() => "table".into(),
        fields => format!("{{\n{fields}}}"),
    };
    format!("local {owner}: {record}\n{functions}")
}
