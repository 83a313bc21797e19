//! The `debug` table's functions for upvalues.

use neyuki_messages::debug as errors;
use neyuki_vm::introspect::{Introspect, Scope};
use neyuki_vm::native::{Fault, Function, Result, Step};
use neyuki_vm::{Cx, Dialect, Rootable, Table, UserData, Value, native};

use crate::arguments::{Proto, from_one};

/// Returns the name and value of the `n`th variable that `f` captures, or `nil` if there is none.
/// Lua counts a function's `_ENV`, and Neyuki does not.
///
/// ```nyk
/// local limit = 10
/// local name, value = debug.getupvalue(function() return limit end, 1)
/// assert(name == "limit" and value == 10)
/// ```
#[native(returns = "(string?, any)")]
pub fn getupvalue<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    f: Function<'gc>,
    n: i64,
) -> Result<'gc, Step<'gc>> {
    let Some(n) = index(cx, dialect, f, n) else { return Ok(absent(dialect)) };
    let Ok(entry) = cx.inspect().get(Scope::Upvalues(f.0), n) else { return Ok(absent(dialect)) };
    Ok(cx.return_values([cx.cached_string(entry.name().unwrap_or_default())?.into(), entry.value]))
}

/// Assigns the `n`th variable that `f` captures and returns its name, or `nil` if there is none.
///
/// ```nyk
/// local limit = 10
/// assert(debug.setupvalue(function() return limit end, 1, 20) == "limit" and limit == 20)
/// ```
#[native(returns = "string?")]
pub fn setupvalue<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    f: Function<'gc>,
    n: i64,
    value: Value<'gc>,
) -> Result<'gc, Step<'gc>> {
    let (vm, upvalues) = (cx.inspect(), Scope::Upvalues(f.0));
    let assigned = index(cx, dialect, f, n).filter(|n| vm.set(upvalues, *n, value).is_ok());
    match assigned.and_then(|n| vm.get(upvalues, n).ok()?.name()) {
        Some(name) => cx.cached_string(name).map(Step::value),
        None => Ok(absent(dialect)),
    }
}

/// Returns a number that identifies the variable behind the `n`th upvalue of `f`, or `nil` if
/// there is none. It is equal for closures that share the variable.
///
/// ```nyk
/// local shared = 0
/// local function read() return shared end
/// local function write() shared = 1 end
/// assert(debug.upvalueid(read, 1) == debug.upvalueid(write, 1))
/// ```
#[native(returns = "number?")]
pub fn upvalueid<'gc>(cx: Cx<'gc>, dialect: Dialect, f: Function<'gc>, n: i64) -> Option<u32> {
    cx.inspect().upvalue_id(f.0, index(cx, dialect, f, n)?).ok()
}

/// The userdata that stand for variables in Lua, by the variables' numbers. Its values are weak.
struct Tokens;

impl Rootable for Tokens {
    type Root<'gc> = Table<'gc>;
}

/// Returns a userdata that identifies the variable behind the `n`th upvalue of `f`, or `nil` if
/// there is none. It is equal for closures that share the variable.
///
/// ```lua
/// local shared = 0
/// local function read() return shared end
/// local function write() shared = 1 end
/// assert(debug.upvalueid(read, 1) == debug.upvalueid(write, 1))
/// ```
#[native(name = "upvalueid", returns = "userdata?")]
pub fn lua_upvalueid<'gc>(cx: Cx<'gc>, f: Function<'gc>, n: i64) -> Result<'gc, Value<'gc>> {
    let Some(id) = upvalueid(cx, Dialect::Lua, f, n) else { return Ok(Value::NIL) };
    let tokens = *cx.traced_data::<Tokens>(|| Table::new(cx));
    let known = tokens.get_index(cx, id.into());
    if !known.is_nil() {
        return Ok(known);
    } else if tokens.metatable().is_none() {
        tokens.set_metatable(cx, Some(Table::record(cx, &["__mode"], &[cx.name("v").into()])?))?;
    }
    let token = UserData::new(cx, Tokens);
    tokens.set_index(cx, id.into(), token)?;
    Ok(token.into())
}

/// Whether `userdata` stands for a variable, as Lua's light userdata would.
pub fn is_token(userdata: UserData) -> bool {
    userdata.downcast::<Tokens>().is_some()
}

/// Makes the `n1`th upvalue of `f1` refer to the variable behind the `n2`th upvalue of `f2`.
///
/// ```nyk
/// local first, second = 1, 2
/// local function read() return first end
/// debug.upvaluejoin(read, 1, function() return second end, 1)
/// assert(read() == 2)
/// ```
#[native(raises(debug::no_such_upvalue))]
pub fn upvaluejoin<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    f1: Function<'gc>,
    n1: i64,
    f2: Function<'gc>,
    n2: i64,
) -> Result<'gc, ()> {
    let refuse = |position| Fault::argument(position, errors::no_such_upvalue());
    let upvalue = |f: Function<'gc>, n| Some((f.0, index(cx, dialect, f, n)?));
    let target = upvalue(f1, n1).filter(|(f, n)| cx.inspect().get(Scope::Upvalues(*f), *n).is_ok());
    let (target, source) =
        (target.ok_or_else(|| refuse(1))?, upvalue(f2, n2).ok_or_else(|| refuse(3))?);
    cx.inspect().join_upvalues(target, source).map_err(|_| refuse(3))
}

/// Where the upvalue is that comes at `index` when a Lua chunk's implicit `_ENV` is skipped.
#[inline]
pub fn explicit_index<'gc>(cx: Cx<'gc>, proto: Proto<'gc>, index: usize) -> usize {
    let environment = cx.inspect().proto_info(proto).environment;
    index + usize::from(environment.is_some_and(|environment| environment <= index))
}

#[inline(always)]
fn index<'gc>(cx: Cx<'gc>, dialect: Dialect, f: Function<'gc>, n: i64) -> Option<usize> {
    match dialect {
        Dialect::Lua => from_one(n),
        Dialect::Neyuki => Some(explicit_index(cx, cx.inspect().proto_of(f.0).ok()?, from_one(n)?)),
    }
}

fn absent<'gc>(dialect: Dialect) -> Step<'gc> {
    if dialect.is_lua() { Step::NOTHING } else { Step::value(Value::NIL) }
}
