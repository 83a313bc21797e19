//! What `#[native]` records about a function.

use super::{Args, Result, Step};
use crate::Cx;

/// A native function in the form that the VM calls.
pub type NativeFn = for<'gc> fn(Cx<'gc>, Args<'gc>) -> Result<'gc, Step<'gc>>;

/// The declaration of a native function, which `#[native]` writes.
#[derive(Debug)]
pub struct NativeInfo {
    /// The name within its library.
    pub name: &'static str,
    /// The documentation, in Markdown.
    pub doc: &'static str,
    /// The annotation of the results, or the empty string.
    pub returns: &'static str,
    /// The catalogue's entries that it raises, each by its name or its section's. The sections of
    /// the language's own operations, `runtime` and `number`, go without saying.
    pub raises: &'static [&'static str],
    /// Lists the parameters.
    pub parameters: fn() -> Vec<ParameterInfo>,
    /// What the VM may assume that the function does.
    pub intrinsic: Intrinsic,
    /// Checks the arguments and runs the function.
    pub call: NativeFn,
}

/// A parameter as a script's author sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParameterInfo {
    /// The name that error messages use.
    pub name: &'static str,
    /// The type, as an annotation.
    pub annotation: &'static str,
    /// How many arguments it takes.
    pub presence: Presence,
}

impl ParameterInfo {
    #[doc(hidden)]
    pub fn visible(parameters: &[Option<Self>]) -> Vec<Self> {
        parameters.iter().flatten().copied().collect()
    }
}

/// How many arguments a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// One.
    Required,
    /// One or none.
    Optional,
    /// All that are left.
    Rest,
}

/// A standard function that the VM knows. The VM or its native code may handle the usual calls of
/// one itself, the same way in both dialects, and leaves every other call to the function's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Intrinsic {
    /// An ordinary function.
    None,
    /// A host's function, which may call back into the VM. Only the VM makes these.
    Host,
    /// `pcall`. The body runs only if there is no argument.
    ProtectedCall,
    /// `xpcall`. The body runs only if the handler is no function.
    HandledCall,
    /// `coroutine.resume`. The body runs only if the argument cannot be resumed.
    Resume,
    /// The function that `coroutine.wrap` returns, with its coroutine as bound value 0. The body
    /// runs if that cannot be resumed. It also runs when the coroutine has just failed, and bound
    /// value 1 is then true: the body resets that, and raises the coroutine's error.
    ResumeBound,
    /// `coroutine.yield`. The body runs only if the coroutine cannot yield.
    Yield,
    /// Closes a coroutine, and gives `true`, or `false` and its error. The body runs only if the
    /// argument is no coroutine, or is running or normal.
    CloseThread,
    /// Collects fully, then runs the body.
    Collect,
    /// Advances a major cycle, then runs the body with whether that ended as its one argument.
    CollectStep,
    /// Lua's `next`.
    Next,
    /// Neyuki's `next`.
    NextSorted,
    /// The iterator of `ipairs`.
    NextIndex,
    /// `pairs`, whose iterator is bound value 0.
    Pairs,
    /// `ipairs`, whose iterator is bound value 0.
    Ipairs,
    /// `assert`.
    Assert,
    /// `select`.
    Select,
    /// `type`.
    Type,
    /// `setmetatable`.
    SetMetatable,
    /// `math.floor`.
    Floor,
    /// `math.abs`.
    Abs,
    /// `math.sqrt`.
    Sqrt,
    /// `math.sin`.
    Sin,
    /// `math.cos`.
    Cos,
    /// `math.exp`.
    Exp,
    /// `math.log`.
    Log,
    /// `math.min`.
    Min,
    /// `math.max`.
    Max,
    /// `string.byte`.
    Byte,
    /// `string.sub`.
    Sub,
    /// `table.insert`.
    Insert,
    /// `table.remove`.
    Remove,
    /// `table.unpack`.
    Unpack,
    /// `math.ceil`.
    Ceil,
    /// `string.len`.
    Len,
    /// `string.char`.
    Char,
    /// `rawget`.
    RawGet,
    /// `getmetatable`.
    GetMetatable,
    /// `tostring`.
    ToString,
    /// `tonumber`.
    ToNumber,
}

impl Intrinsic {
    /// Whether the function does more than its body says: it moves control, or collects.
    pub fn is_control(self) -> bool {
        self != Self::None && (self as u8) < Self::Next as u8
    }
}
