//! Asking what a value is.

use neyuki_messages::base;
use neyuki_syntax::ast::{self, TypeKind};
use neyuki_syntax::{Arena, parse_type};
use neyuki_vm::native::{Fault, Result};
use neyuki_vm::{Cx, Dialect, Metamethod, Str, Type, Value, native};

/// Returns the name of the type of `v`.
///
/// ```nyk
/// assert(type(1.5) == "number")
/// ```
#[native(returns = "string", intrinsic = Type)]
pub fn r#type<'gc>(cx: Cx<'gc>, v: Value<'gc>) -> Str<'gc> {
    cx.type_string(v.type_of())
}

/// As `type`, but gives `"bigint"` for every integer and `"float"` for floats.
///
/// ```nyk
/// assert(typeof(1) == "bigint" and typeof(1.0) == "float" and typeof("") == "string")
/// ```
#[native(returns = "string")]
pub fn r#typeof<'gc>(cx: Cx<'gc>, v: Value<'gc>) -> Str<'gc> {
    match v.type_of() {
        Type::Number => cx.name(if v.is_integer() { "bigint" } else { "float" }),
        other => cx.type_string(other),
    }
}

/// Returns whether `v` fits the annotation written in `type`. A name that is no built-in type fits
/// a table whose `__enum` or `__type` field, or whose metatable's `__name`, is that name.
///
/// ```nyk
/// assert(checktype({ 1, 2 }, "[int]") and not checktype({ x = "1" }, "{ x: number }"))
/// ```
#[native(returns = "boolean", raises(base::type_too_deep))]
pub fn checktype<'gc>(cx: Cx<'gc>, v: Value<'gc>, r#type: Str<'gc>) -> Result<'gc, bool> {
    if r#type.first().is_some_and(u8::is_ascii_alphabetic)
        && r#type.iter().all(u8::is_ascii_alphanumeric)
    {
        return Ok(fits_name(cx, v, &r#type));
    }
    let arena = Arena::new();
    fits(cx, v, &parse_type(&arena, &r#type).ok_or_else(|| base::type_too_deep(ast::MAX_NESTING))?)
}

/// Returns `v` if it fits the annotation written in `type`, and otherwise raises `msg`.
///
/// ```nyk
/// assert(asserttype(5, "int | string") == 5)
/// ```
#[native(returns = "any", raises(base::type_assertion_failed, base::type_too_deep))]
pub fn asserttype<'gc>(
    cx: Cx<'gc>,
    v: Value<'gc>,
    r#type: Str<'gc>,
    msg: Option<Value<'gc>>,
) -> Result<'gc, Value<'gc>> {
    if checktype(cx, v, r#type)? {
        return Ok(v);
    }
    let standard = || base::type_assertion_failed(r#type.to_text(), r#typeof(cx, v).to_text());
    Err(msg.map_or_else(|| standard().into(), Fault::value))
}

/// Another name for `asserttype`.
///
/// ```nyk
/// assert(not try(assert_type, 5, "string"))
/// ```
#[native(returns = "any", raises(base::type_assertion_failed, base::type_too_deep))]
pub fn assert_type<'gc>(
    cx: Cx<'gc>,
    v: Value<'gc>,
    r#type: Str<'gc>,
    msg: Option<Value<'gc>>,
) -> Result<'gc, Value<'gc>> {
    asserttype(cx, v, r#type, msg)
}

/// Recurses as deep as the annotation nests, which its parser limits.
fn fits<'gc>(cx: Cx<'gc>, value: Value<'gc>, annotation: &ast::Type) -> Result<'gc, bool> {
    cx.charge(1)?;
    match (&annotation.kind, value.as_table()) {
        (TypeKind::Named(name), _) => Ok(fits_name(cx, value, name.as_bytes())),
        (TypeKind::Optional(inner), _) => Ok(value.is_nil() || fits(cx, value, inner)?),
        (TypeKind::Union(members), _) => has(true, members.iter().map(|it| fits(cx, value, it))),
        (TypeKind::Tuple([]), _) => Ok(value.is_nil()),
        (TypeKind::Tuple([only]), _) => fits(cx, value, only),
        (TypeKind::Tuple(_) | TypeKind::Any, _) | (TypeKind::Map(..), Some(_)) => Ok(true),
        (TypeKind::Function(..), _) => Ok(value.is_function()),
        (TypeKind::Array(element), Some(table)) => {
            let items = (1..=table.raw_len() as i64).map(|index| table.get_index(cx, index));
            Ok(!has(false, items.map(|item| fits(cx, item, element)))?)
        }
        (TypeKind::Record(fields), Some(table)) => {
            let verdicts =
                fields.iter().map(|(name, field)| fits(cx, table.get(cx, cx.string(name)?), field));
            Ok(!has(false, verdicts)?)
        }
        (TypeKind::Array(_) | TypeKind::Record(_) | TypeKind::Map(..), None) => Ok(false),
    }
}

fn has<'gc>(wanted: bool, verdicts: impl Iterator<Item = Result<'gc, bool>>) -> Result<'gc, bool> {
    for verdict in verdicts {
        if verdict? == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}

fn fits_name<'gc>(cx: Cx<'gc>, value: Value<'gc>, name: &[u8]) -> bool {
    let mut buffer = [0; b"coroutine".len()];
    let Some(lower) = buffer.get_mut(..name.len()) else { return is_tagged(cx, value, name) };
    lower.iter_mut().zip(name).for_each(|(to, from)| *to = from.to_ascii_lowercase());
    let basic = match &*lower {
        b"any" => return true,
        b"never" | b"void" => return false,
        b"int" | b"integer" | b"i32" | b"i64" | b"u32" | b"u64" => return value.is_integer(),
        b"float" | b"f32" | b"f64" => return value.as_float().is_some(),
        b"nil" => Type::Nil,
        b"bool" | b"boolean" => Type::Boolean,
        b"num" | b"number" => Type::Number,
        b"str" | b"string" => Type::String,
        b"table" | b"dict" | b"array" | b"list" => Type::Table,
        b"buf" | b"buffer" => Type::Buffer,
        b"thread" | b"coroutine" => Type::Thread,
        b"function" => Type::Function,
        _ => return is_tagged(cx, value, name),
    };
    value.type_of() == basic
}

fn is_tagged<'gc>(cx: Cx<'gc>, value: Value<'gc>, name: &[u8]) -> bool {
    let field = |key| value.as_table().map(|table| table.get_field(cx, key)).into();
    [field("__enum"), field("__type"), cx.metamethod(Dialect::Neyuki, value, Metamethod::Name)]
        .iter()
        .any(|tag| tag.as_string().is_some_and(|tag| tag.eq_ignore_ascii_case(name)))
}
