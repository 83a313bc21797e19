//! The instructions.

use super::*;

/// The instruction table. Every opcode is defined here and nowhere else. A row's place is
/// its opcode in bytecode files, so new rows go at the end.
macro_rules! for_each_op {
    ($with:ident) => {
        $with! {
            /// `dst = src`.
            Move { dst: Reg, src: Src }
            /// `dst` becomes a new cell that holds `src`. A captured local's register holds its cell.
            NewCell { dst: Reg, src: Src }
            /// `dst` becomes the content of the cell in `cell`.
            GetCell { dst: Reg, cell: Reg }
            /// Stores `src` in the cell in `cell`.
            SetCell { cell: Reg, src: Src }
            /// `dst` becomes the content of an upvalue.
            GetUpvalue { dst: Reg, upvalue: Upvalue }
            /// Stores `src` in an upvalue.
            SetUpvalue { upvalue: Upvalue, src: Src }
            /// `dst = globals[name]`, in the globals of the chunk's realm (Neyuki).
            GetGlobal { dst: Reg, name: Const }
            /// `globals[name] = src` (Neyuki).
            SetGlobal { name: Const, src: Src }
            /// `dst = env[name]`, where `env` is the upvalue `_ENV` (Lua).
            GetEnv { dst: Reg, env: Upvalue, name: Const }
            /// `env[name] = src` (Lua).
            SetEnv { env: Upvalue, name: Const, src: Src }
            /// `dst = table[key]`, falling back to `__index`.
            GetIndex { dst: Reg, table: Reg, key: Src }
            /// `table[key] = src`, falling back to `__newindex`.
            SetIndex { table: Reg, key: Src, src: Src }
            /// Prepares a method call: `func + 2 = object`, then `func = object[name]`.
            GetMethod { func: Reg, object: Reg, name: Const }
            /// `dst` becomes a table that maps each of `keys` to a register, from `first` on. `{}` has no keys.
            NewRecord { dst: Reg, first: Reg, keys: KeyList }
            /// `dst` becomes a table whose items are the registers from `first` on, with room for
            /// `capacity` items in all.
            NewArray { dst: Reg, first: Reg, count: Count, capacity: u32 }
            /// A constructor's raw `table[key] = src`.
            InitIndex { table: Reg, key: Src, src: Src }
            /// Stores the registers from `first` on as a constructor's items, from item `index` on.
            InitList { table: Reg, first: Reg, count: Count, index: u32 }
            /// Gives the raw items 1 to `count` of `table` as an open list at `dst`. This carries lists
            /// that are too long for registers. `count` holds an integer.
            Spread { dst: Reg, table: Reg, count: Reg }
            /// `dst = lhs op rhs`.
            Binary { op: BinaryOp, dst: Reg, lhs: Src, rhs: Src }
            /// `dst = op src`.
            Unary { op: UnaryOp, dst: Reg, src: Reg }
            /// `dst = not src`.
            Not { dst: Reg, src: Reg }
            /// `dst = #src`.
            Length { dst: Reg, src: Reg }
            /// `dst` becomes the boolean `(lhs comparison rhs) == expect`.
            Compare { comparison: Comparison, expect: bool, dst: Reg, lhs: Src, rhs: Src }
            /// Joins the `count` registers from `first` on, grouping to the right, and may overwrite them.
            /// With a `count` of 1 it turns a number into a string.
            Concat { dst: Reg, first: Reg, count: u16 }
            /// `dst = tostring(src)` for an interpolation. A number may stay as it is, for `Concat`.
            Stringify { dst: Reg, src: Reg }
            /// `dst` becomes a closure of a nested function.
            Closure { dst: Reg, child: Child }
            /// Copies the extra arguments to the registers from `dst` on.
            Vararg { dst: Reg, count: Count }
            /// Continues at `to`. Only this, `ForLoop` and `IterLoop` may lead backward.
            Jump { to: Target }
            /// Continues at `to` if `test(src) == expect`.
            JumpIf { test: Test, expect: bool, src: Reg, to: Target }
            /// Continues at `to` if `(lhs comparison rhs) == expect`.
            JumpCompare { comparison: Comparison, expect: bool, lhs: Src, rhs: Src, to: Target }
            /// Calls `func` with the arguments from `func + 2` on; the VM owns `func + 1`. The results
            /// land from `func` on, and every register above them is dead.
            Call { func: Reg, args: Count, results: Count }
            /// A call that replaces the frame. A native callee instead gives an open list, which the
            /// `Return { first: func, count: Open }` that must follow takes.
            TailCall { func: Reg, args: Count }
            /// Returns the registers from `first` on.
            Return { first: Reg, count: Count }
            /// Returns `src` alone.
            ReturnOne { src: Src }
            /// Starts a numeric loop over start, limit and step at `state`, and sets the variable at
            /// `state + 3`. An empty loop continues at `exit`, just past the matching `ForLoop`.
            ForPrep { state: Reg, exit: Target }
            /// Steps a numeric loop and, unless it is over, continues at `body`, just past `ForPrep`.
            ForLoop { state: Reg, body: Target }
            /// Starts a generic loop and continues at its `IterCall`. From `state` on stand the iterator,
            /// its state, the control value, Lua's closing value, and a cursor that this sets. In Neyuki
            /// this sets the fourth too. In Lua it marks the fourth as `MarkClose` does.
            IterPrep { state: Reg, call: Target }
            /// Fetches the loop's `vars` variables, at least one, into the registers from `state + 5` on.
            /// It needs 4 registers there for the call, and is followed by `IterLoop`.
            IterCall { state: Reg, vars: u16 }
            /// Unless the iterator has ended, saves the control value and continues at `body`.
            IterLoop { state: Reg, body: Target }
            /// Marks the value in `src`, which is never a cell, as to be closed (Lua).
            MarkClose { src: Reg }
            /// Closes the marked values in the registers from `from` on, last first (Lua). Every way out
            /// of a scope that marked one passes a `Close`, so no `TailCall` leaves such a scope.
            Close { from: Reg }
            /// Takes the open list at `table + 1`, and gives it at `table` with the raw items 1 to `count`
            /// of that table in front. This is `Spread` for a list that ends in a call or `...`.
            Prepend { table: Reg, count: u32 }
        }
    };
}

pub(crate) use for_each_op;

macro_rules! define_op {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* })*) => {
        /// One instruction. It reads all its operands before it writes `dst`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs, reason = "each instruction's text describes its operands")]
        #[repr(u8)]
        pub enum Op {
            $($(#[$doc])* $name { $($field: $type),* },)*
        }

        impl Op {
            /// The instruction's name in the table.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => stringify!($name),)*
                }
            }
        }
    };
}

for_each_op!(define_op);
