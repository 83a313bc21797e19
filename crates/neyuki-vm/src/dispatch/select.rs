//! Lays out an instruction's operands for its form, and picks the handler that reads them so.

use neyuki_compiler::bytecode::{
    BinaryOp, Comparison, Const, Count, KeyList, Op, Reg, Src, Target, Test, UnaryOp,
};

use super::feedback::Seen;
use super::handlers::*;
use super::iteration::VARIABLES;
use super::{Cx, Form, Handler, Link, Pc, Proto, Value};
use crate::heap::TableLayout;
use crate::table::Shape;

/// How many instructions after a constructor are searched for fields that it will get.
const LOOKAHEAD: usize = 24;

/// Where a handler finds an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Register,
    Last,
    Constant,
}

/// Instantiates `$handler` with `$name` as the operand type for `$place`, of those listed.
macro_rules! by_place {
    ($place:expr, $name:ident in [$($variant:ident => $type:ty),*], $handler:expr) => {
        match $place {
            $(Place::$variant => { type $name = $type; ($handler) as Handler })*
            #[allow(unreachable_patterns)]
            _ => general as Handler,
        }
    };
    ($place:expr, $name:ident, $handler:expr) => {
        by_place!($place, $name in [Register => Register, Last => Last, Constant => Constant], $handler)
    };
}

macro_rules! by_register {
    ($place:expr, $name:ident, $handler:expr) => {
        by_place!($place, $name in [Register => Register, Last => Last], $handler)
    };
}

/// For the value that an instruction stores.
macro_rules! by_stored {
    ($place:expr, $name:ident, $handler:expr) => {
        by_place!($place, $name in [Register => Register, Last => Last, Constant => StoredConstant], $handler)
    };
}

/// Instantiates `$handler` with operand types `A` and `B` and the number kind `K`.
macro_rules! by_numbers {
    ($form:expr, $places:expr, $handler:expr) => {
        match $form {
            Form::Integers => by_numbers!(@ Integers, $places, $handler, Last),
            Form::Floats => by_numbers!(@ Floats, $places, $handler, Last),
            _ => by_numbers!(@ Mixed, $places, $handler, Register),
        }
    };
    (@ $kind:ty, $places:expr, $handler:expr, $last:ty) => {{
        type K = $kind;
        match $places {
            (Place::Register, rhs) => { type A = Register; by_place!(rhs, B in [Register => Register, Last => $last, Constant => Constant], $handler) }
            (Place::Last, rhs) => { type A = $last; by_place!(rhs, B in [Register => Register, Last => Register, Constant => Constant], $handler) }
            (Place::Constant, rhs) => { type A = Constant; by_place!(rhs, B in [Register => Register, Last => $last], $handler) }
        }
    }};
}

/// Instantiates `$handler` with the constant `$name` equal to `$value`, of those listed.
macro_rules! by_value {
    ($value:expr, $name:ident: $type:ty = [$($case:expr),*], $handler:expr) => {
        match $value as $type {
            $(value if value == $case as $type => { const $name: $type = $case as $type; ($handler) as Handler })*
            _ => general as Handler,
        }
    };
    ($value:expr, $name:ident, $handler:expr) => {
        if $value { const $name: bool = true; ($handler) as Handler } else { const $name: bool = false; ($handler) as Handler }
    };
}

struct Site {
    cx: Cx,
    proto: Proto,
    index: usize,
    pc: Pc,
    form: Form,
    last: Option<Reg>,
}

pub(super) unsafe fn handler(cx: Cx, proto: Proto, index: usize) -> Handler {
    let pc = proto.pc_at(index);
    let site =
        Site { cx, proto, index, pc, form: pc.form.get(), last: proto.register_in_last(index) };
    site.select(proto.function().code[index])
}

impl Site {
    unsafe fn select(&self, op: Op) -> Handler {
        let (pc, is_variadic) = (self.pc, self.proto.function().is_variadic);
        if self.proto.dialect().is_lua()
            && !matches!(op, Op::Call { .. } | Op::TailCall { .. } | Op::IterCall { .. })
        {
            pc.note.update(|note| note | Seen::LUA);
        }
        match op {
            Op::Move { dst, src } => by_place!(self.a(dst).b(src), A, copy::<A, Dispatch>),
            Op::NewCell { dst, src } => by_place!(self.a(dst).b(src), A, new_cell::<A>),
            Op::GetCell { dst, cell } => self.a(dst).with_b(cell.0, get_cell::<Dispatch>),
            Op::GetUpvalue { dst, upvalue } => {
                self.a(dst).with_b(upvalue.0, get_upvalue::<Dispatch>)
            }
            Op::SetCell { cell, src } => {
                by_stored!(self.stored(src), V, self.with_b(cell.0, set_cell::<V>))
            }
            Op::SetUpvalue { upvalue, src } => {
                by_stored!(self.stored(src), V, self.with_b(upvalue.0, set_upvalue::<V>))
            }
            Op::GetGlobal { dst, name } => self.a(dst).load_named::<Globals, false>(name),
            Op::GetEnv { dst, env, name } => {
                self.a(dst).with_b(env.0, self.load_named::<Environment, false>(name))
            }
            Op::SetGlobal { name, src } => self.store_named::<Globals>(name, src),
            Op::SetEnv { env, name, src } => {
                self.with_b(env.0, self.store_named::<Environment>(name, src))
            }
            Op::GetMethod { func, object, name } => {
                by_register!(self.a(func).b(Src::Reg(object)), T, self.load_named::<T, true>(name))
            }
            Op::GetIndex { dst, table, key } => self.a(dst).load(table, key),
            Op::SetIndex { table, key, src } => self.with_b(table.0, self.store(key, src)),
            Op::NewRecord { dst, first, keys } => {
                self.a(dst).with_b(first.0, self.record(dst, keys))
            }
            Op::NewArray { dst, first, count, capacity } => {
                self.a(dst).with_b(first.0, self.array(count, capacity))
            }
            Op::Binary { op, dst, lhs, rhs } => self.a(dst).binary(op, lhs, rhs),
            Op::Unary { op: UnaryOp::Neg, dst, src } => {
                by_register!(self.a(dst).b(Src::Reg(src)), A, negate::<A>)
            }
            Op::Not { dst, src } => by_register!(self.a(dst).b(Src::Reg(src)), A, not::<A>),
            Op::Length { dst, src } => {
                by_register!(self.a(dst).b(Src::Reg(src)), A, length::<A, Dispatch>)
            }
            Op::Compare { comparison, expect, dst, lhs, rhs } => by_value!(
                expect,
                EXPECT,
                self.a(dst).compare::<Produce<EXPECT>>(comparison, lhs, rhs)
            ),
            Op::JumpCompare { comparison, expect, lhs, rhs, to } => by_value!(
                expect,
                EXPECT,
                self.to(to).compare::<Branch<EXPECT>>(comparison, lhs, rhs)
            ),
            Op::Concat { dst, first, count } => self.a(dst).c(count).with_b(first.0, concat),
            Op::Closure { dst, child } => {
                self.a(dst).closure(self.proto.children()[child.0 as usize])
            }
            Op::Vararg { dst, count } => self.a(dst).with_b(
                self.proto.function().params,
                by_value!(self.count(count), OPEN, vararg::<OPEN>),
            ),
            Op::Jump { to } => {
                by_value!(self.to(to).index >= to.0 as usize, IS_BACKWARD, jump::<IS_BACKWARD>)
            }
            Op::JumpIf { test, expect, src, to } => by_register!(
                self.to(to).b(Src::Reg(src)),
                A,
                by_value!(
                    expect,
                    EXPECT,
                    by_value!(test, TEST: u8 = [Test::Truthy, Test::Nil, Test::Table], jump_if::<A, TEST, EXPECT>)
                )
            ),
            Op::Call { func, args, results } => {
                by_value!(self.call(func, args, results), OPEN, self.by_callee::<OPEN>())
            }
            Op::TailCall { func, args } => by_value!(
                self.call(func, args, Count::Open),
                OPEN,
                match self.form {
                    Form::OneFunction =>
                        by_value!(is_variadic, VARIADIC, tail_call::<OPEN, true, VARIADIC>),
                    Form::OneIntrinsic => call_intrinsic::<OPEN>,
                    _ => by_value!(is_variadic, VARIADIC, tail_call::<OPEN, false, VARIADIC>),
                }
            ),
            Op::Return { first, count } => self.with_b(
                first.0,
                by_value!(
                    self.count(count),
                    OPEN,
                    by_value!(is_variadic, VARIADIC, return_list::<OPEN, VARIADIC>)
                ),
            ),
            Op::ReturnOne { src } => by_place!(
                self.b(src),
                A,
                by_value!(is_variadic, VARIADIC, return_operand::<A, VARIADIC>)
            ),
            Op::ForPrep { state, exit } => self.to(exit).with_b(state.0, prepare_count),
            Op::ForLoop { state, body } => self.to(body).with_b(
                state.0,
                match self.form {
                    Form::Upward => count::<true>,
                    Form::Downward => count::<false>,
                    _ => count_any,
                },
            ),
            Op::IterPrep { state, call } => self.to(call).with_b(
                state.0,
                by_value!(self.proto.dialect().is_lua(), LUA, prepare_iteration::<LUA>),
            ),
            Op::IterCall { state, vars } => self.iterate(state, vars),
            Op::IterLoop { state, body } => self.to(body).with_b(state.0, iterate_again),
            Op::Unary { dst, .. } | Op::Stringify { dst, .. } => self.a(dst).with_b(0, general),
            Op::Close { .. } => close,
            _ => general,
        }
    }

    fn a(&self, register: Reg) -> &Self {
        self.pc.a.set(register.0);
        self
    }

    fn c(&self, operand: u16) -> &Self {
        self.pc.c.set(operand);
        self
    }

    fn to(&self, target: Target) -> &Self {
        self.pc.y.set(self.proto.target(target).to_bits());
        self
    }

    fn with_b(&self, operand: u16, handler: Handler) -> Handler {
        self.pc.b.set(operand);
        handler
    }

    fn place(
        &self,
        src: Src,
        register: &std::cell::Cell<u16>,
        constant: &std::cell::Cell<u64>,
    ) -> Place {
        match src {
            Src::Reg(source) => {
                register.set(source.0);
                if self.last == Some(source) { Place::Last } else { Place::Register }
            }
            Src::Const(index) => {
                constant.set(self.proto.constant(index).to_bits());
                Place::Constant
            }
        }
    }

    /// The first operand, in `b` or `x`.
    fn b(&self, src: Src) -> Place {
        self.place(src, &self.pc.b, &self.pc.x)
    }

    /// The value to store, in `c` or `y`.
    fn stored(&self, src: Src) -> Place {
        self.place(src, &self.pc.c, &self.pc.y)
    }

    /// Two operands in `b` and `c`. A constant is in `x`.
    fn operands(&self, lhs: Src, rhs: Src) -> (Place, Place) {
        (self.b(lhs), self.place(rhs, &self.pc.c, &self.pc.x))
    }

    /// The same, with the constant as a float if the form wants that.
    unsafe fn numbers(&self, lhs: Src, rhs: Src) -> (Place, Place) {
        let places = self.operands(lhs, rhs);
        if let Some(integer) =
            self.pc.constant().as_small_integer().filter(|_| self.form == Form::Floats)
        {
            self.pc.x.set(Value::from(integer as f64).to_bits());
        }
        places
    }

    /// A fixed count goes in `c`. Returns whether the count is open.
    fn count(&self, count: Count) -> bool {
        match count {
            Count::Fixed(count) => self.pc.c.set(count),
            Count::Open => return true,
        }
        false
    }

    unsafe fn binary(&self, op: BinaryOp, lhs: Src, rhs: Src) -> Handler {
        use BinaryOp::*;
        // Only these have handlers for floats alone. The others may yet meet an integer.
        let places = match op {
            Add | Sub | Mul | Div => self.numbers(lhs, rhs),
            _ => self.operands(lhs, rhs),
        };
        let divisor = self
            .pc
            .constant()
            .as_small_integer()
            .filter(|it| *it > 1 && places.1 == Place::Constant);
        if let (Mod | FloorDiv, Form::Integers, Some(divisor)) = (op, self.form, divisor) {
            self.pc.y.set(u64::MAX / divisor as u64);
            return by_register!(
                places.0,
                A,
                by_value!(op == Mod, IS_MODULO, divide_by_constant::<IS_MODULO, A, Dispatch>)
            );
        }
        // Above the operator lies the address of its cache, if it has one yet.
        self.pc.y.update(|y| y & !0xFF | op as u64);
        match op {
            Add | Sub | Mul | Div => {
                by_value!(op, OP: u8 = [Add, Sub, Mul, Div], by_numbers!(self.form, places, arithmetic::<OP, K, A, B, Dispatch>))
            }
            _ if self.form == Form::Integers && !matches!(op, Pow | LogicalShl | LogicalShr) => {
                by_value!(op, OP: u8 = [Mod, FloorDiv, BitAnd, BitOr, BitXor, Shl, Shr], by_numbers!(@ Integers, places, arithmetic::<OP, K, A, B, Dispatch>, Register))
            }
            _ => by_numbers!(@ Mixed, places, arithmetic_rest::<K, A, B>, Register),
        }
    }

    unsafe fn compare<O: Verdict>(&self, comparison: Comparison, lhs: Src, rhs: Src) -> Handler {
        let places = self.numbers(lhs, rhs);
        let is_unique = self.pc.constant().is_unique();
        match (comparison, places) {
            (Comparison::Equal, (place, Place::Constant)) if is_unique => {
                by_register!(place, A, identical::<A, O>)
            }
            _ => {
                by_value!(comparison, RELATION: u8 = [Comparison::Equal, Comparison::Less, Comparison::LessOrEqual],
                by_numbers!(self.form, places, compare::<RELATION, K, A, B, O>))
            }
        }
    }

    fn is_name(&self, constant: Const) -> bool {
        self.proto.constant(constant).as_short_string().is_some()
    }

    /// The forms that have nothing better to keep in `x` keep the name there.
    fn keep_name(&self, name: Const) {
        if !matches!(self.form, Form::OwnField | Form::CachedField) {
            self.pc.x.set(self.proto.constant(name).to_bits());
        }
    }

    fn load_named<T: Receiver, const IS_METHOD: bool>(&self, name: Const) -> Handler {
        self.keep_name(name);
        match self.form {
            _ if !self.is_name(name) => general,
            Form::OwnField => get_own_field::<T, IS_METHOD, Dispatch>,
            Form::CachedField => get_cached_field::<T, IS_METHOD, Dispatch>,
            Form::HashedField => get_hashed_field::<T, IS_METHOD, Dispatch>,
            _ => get_any_field::<T, IS_METHOD>,
        }
    }

    fn store_named<T: Receiver>(&self, name: Const, src: Src) -> Handler {
        self.keep_name(name);
        by_stored!(
            self.stored(src),
            V,
            match self.form {
                _ if !self.is_name(name) => general as Handler,
                Form::OwnField => set_own_field::<T, V, Dispatch>,
                Form::CachedField => set_cached_field::<T, V>,
                Form::HashedField => set_hashed_field::<T, V>,
                _ => set_any_field::<T, V>,
            }
        )
    }

    fn load(&self, table: Reg, key: Src) -> Handler {
        by_register!(
            self.b(Src::Reg(table)),
            T,
            match key {
                Src::Const(name) if self.is_name(name) => self.load_named::<T, false>(name),
                _ => by_place!(
                    self.place(key, &self.pc.c, &self.pc.x),
                    K,
                    match self.form {
                        Form::Integers => get_item::<T, K, Dispatch> as Handler,
                        _ => get_index::<T, K>,
                    }
                ),
            }
        )
    }

    /// The key is in `a` or `x`.
    fn store(&self, key: Src, src: Src) -> Handler {
        match key {
            Src::Const(name) if self.is_name(name) => self.store_named::<Register>(name, src),
            _ => {
                by_place!(self.place(key, &self.pc.a, &self.pc.x), K in [Register => Register, Last => Register, Constant => Constant],
                by_stored!(self.stored(src), V, match self.form {
                    Form::Integers => set_item::<K, V, Dispatch> as Handler,
                    _ => set_index::<K, V>,
                }))
            }
        }
    }

    fn record(&self, dst: Reg, keys: KeyList) -> Handler {
        let keys = &self.proto.function().key_lists[keys.0 as usize];
        let shape = keys.iter().try_fold(Shape::EMPTY, |shape, key| {
            let name = self.proto.constant(*key).as_short_string()?;
            self.cx
                .shapes
                .slot_of(shape, name)
                .is_none()
                .then(|| self.cx.shapes.extend(self.cx, shape, name))?
        });
        let Some(shape) = shape else { return general };
        self.layout(TableLayout::for_fields(shape, self.fields_to_come(dst, keys.is_empty())));
        self.pc.c.set(keys.len() as u16);
        match keys.len() {
            count @ 0..=4 => by_value!(count, COUNT: usize = [0, 1, 2, 3, 4], new_record::<COUNT>),
            _ => new_record::<{ usize::MAX }>,
        }
    }

    /// A guess at how many fields the table in `dst` is about to get, so that they fit its cell.
    fn fields_to_come(&self, dst: Reg, is_empty: bool) -> usize {
        let following = self.proto.function().code[self.index + 1..].iter().take(LOOKAHEAD);
        // `setmetatable({}, class)` is followed by an initialiser that cannot be seen from here.
        let is_first_argument = following.clone().take(3).any(|op| {
            matches!(op, Op::Call { func, args: Count::Fixed(2), .. } | Op::TailCall { func, args: Count::Fixed(2) } if usize::from(func.0) + 2 == dst.0.into())
        });
        let stores = following.filter(|op| {
            matches!(**op, Op::SetIndex { table, key: Src::Const(key), .. } | Op::InitIndex { table, key: Src::Const(key), .. } if table == dst && self.is_name(key))
        });
        if is_empty && is_first_argument { 7 } else { stores.count() }
    }

    fn array(&self, count: Count, capacity: u32) -> Handler {
        match count {
            Count::Fixed(count @ 1..)
                if capacity <= count.into()
                    && usize::from(count) <= TableLayout::MAX_INLINE_ITEMS =>
            {
                self.c(count).layout(TableLayout::for_items(count.into()));
                new_array
            }
            _ => general,
        }
    }

    fn layout(&self, layout: TableLayout) {
        self.pc.x.set(layout.header);
        self.pc.y.set(layout.class.size() as u64);
    }

    fn closure(&self, child: Proto) -> Handler {
        self.pc.x.set(child.object().cast::<u8>().as_ptr().expose_provenance() as u64);
        new_closure
    }

    /// The argument count goes in `b`. Returns whether it is open.
    fn call(&self, func: Reg, args: Count, results: Count) -> bool {
        self.a(func).pc.note.set(match results {
            Count::Fixed(0 | 1) => Link::One,
            Count::Fixed(_) => Link::Fixed,
            Count::Open => Link::Open,
        } as u8);
        self.count(results);
        match args {
            Count::Fixed(count) => self.pc.b.set(count),
            Count::Open => return true,
        }
        false
    }

    fn by_callee<const OPEN: bool>(&self) -> Handler {
        match self.form {
            Form::OneFunction => call_closure::<OPEN, true>,
            Form::Closures => call_closure::<OPEN, false>,
            Form::OneIntrinsic => call_intrinsic::<OPEN>,
            _ => call_any::<OPEN>,
        }
    }

    /// It is laid out as a call of the first variable, with the loop's body in `y`.
    fn iterate(&self, state: Reg, vars: u16) -> Handler {
        self.call(Reg(state.0 + VARIABLES as u16), Count::Fixed(2), Count::Fixed(vars));
        if let Some(body) = self.proto.function().code[self.index + 1].jump_target() {
            self.to(body);
        }
        match self.form {
            Form::OneFunction => call_iterator::<true>,
            Form::Closures | Form::OneIntrinsic => call_iterator::<false>,
            Form::Indices if vars <= 2 => next_index::<Dispatch>,
            Form::Entries | Form::SortedItems | Form::SortedKeys if vars <= 2 => next_entry,
            _ => iterate_any,
        }
    }
}
