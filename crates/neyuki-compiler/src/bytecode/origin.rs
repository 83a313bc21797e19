//! Names the place that a value came from, as Lua 5.4's error messages do.
//!
//! Nothing is stored for this: a temporary is traced back to the instruction that set it.

use super::{
    BinaryOp, Comparison, Const, Constant, Function, Number, Op, Reg, Src, UnaryOp, Upvalue,
};

/// Where a value came from, as in `local 'x'`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// `local`, `global`, `field`, `method`, `upvalue`, `constant`, `for iterator` or `metamethod`.
    pub kind: &'static str,
    /// The variable, key or event.
    pub name: String,
}

impl Origin {
    fn new(kind: &'static str, name: impl Into<String>) -> Self {
        Self { kind, name: name.into() }
    }
}

/// What last gave an operand its value.
enum Source<'a> {
    Local(&'a str),
    Constant(Const),
    Instruction(usize),
}

impl Function {
    /// Where the operand `src` of an instruction came from, if that has a name.
    pub fn origin(&self, pc: usize, src: Src) -> Option<Origin> {
        let pc = match self.trace(pc, src)? {
            Source::Instruction(pc) => pc,
            other => return self.plain_origin(other),
        };
        let field = |is_global, name| Origin::new(if is_global { "global" } else { "field" }, name);
        match self.code[pc] {
            Op::GetGlobal { name, .. } | Op::GetEnv { name, .. } => {
                Some(field(true, self.key_name(pc, Src::Const(name))))
            }
            Op::GetIndex { table, key, .. } => {
                let table = self.trace(pc, Src::Reg(table)).and_then(|it| self.plain_origin(it));
                let is_global = table.is_some_and(|it| it.kind != "constant" && it.name == "_ENV");
                Some(field(is_global, self.key_name(pc, key)))
            }
            Op::GetMethod { name, .. } => {
                Some(Origin::new("method", self.key_name(pc, Src::Const(name))))
            }
            _ => self.plain_origin(Source::Instruction(pc)),
        }
    }

    /// How an instruction names the function that it calls, be that a metamethod.
    pub fn callee_origin(&self, pc: usize) -> Option<Origin> {
        let event = match self.code[pc] {
            Op::Call { func, .. } | Op::TailCall { func, .. } => {
                return self.origin(pc, Src::Reg(func));
            }
            Op::IterCall { .. } => return Some(Origin::new("for iterator", "for iterator")),
            Op::GetGlobal { .. }
            | Op::GetEnv { .. }
            | Op::GetIndex { .. }
            | Op::GetMethod { .. } => "index",
            Op::SetGlobal { .. } | Op::SetEnv { .. } | Op::SetIndex { .. } => "newindex",
            Op::Binary { op, .. } => binary_event(op)?,
            Op::Unary { op: UnaryOp::Neg, .. } => "unm",
            Op::Unary { op: UnaryOp::BitNot, .. } => "bnot",
            Op::Length { .. } => "len",
            Op::Concat { .. } => "concat",
            Op::Stringify { .. } => "tostring",
            Op::Compare { comparison, .. } | Op::JumpCompare { comparison, .. } => match comparison
            {
                Comparison::Equal => "eq",
                Comparison::Less => "lt",
                Comparison::LessOrEqual => "le",
            },
            Op::Close { .. } => "close",
            _ => return None,
        };
        Some(Origin::new("metamethod", event))
    }

    /// The origin of a variable or a constant.
    fn plain_origin(&self, source: Source<'_>) -> Option<Origin> {
        match source {
            Source::Local(name) => Some(Origin::new("local", name)),
            Source::Constant(index) => Some(Origin::new("constant", self.text(index)?)),
            Source::Instruction(pc) => match self.code[pc] {
                Op::GetUpvalue { upvalue, .. } => Some(self.upvalue_origin(upvalue)),
                _ => None,
            },
        }
    }

    fn upvalue_origin(&self, upvalue: Upvalue) -> Origin {
        let name = &self.upvalues[usize::from(upvalue.0)].name;
        Origin::new("upvalue", if self.is_stripped() { "?" } else { name })
    }

    fn key_name(&self, pc: usize, key: Src) -> String {
        let name = match self.trace(pc, key) {
            Some(Source::Constant(index)) => match self.constants[index.0 as usize] {
                Constant::Number(Number::Int(0..=255)) => Some("integer index".into()),
                _ => self.text(index),
            },
            _ => None,
        };
        name.unwrap_or_else(|| "?".into())
    }

    fn text(&self, index: Const) -> Option<String> {
        match &self.constants[index.0 as usize] {
            Constant::String(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
            _ => None,
        }
    }

    /// Follows `src` back through copies.
    fn trace(&self, mut pc: usize, mut src: Src) -> Option<Source<'_>> {
        // Compiled code copies a value at most twice on its way from a variable to its use.
        for _ in 0..3 {
            let register = match src {
                Src::Reg(register) => register,
                Src::Const(index) => return Some(Source::Constant(index)),
            };
            if let Some(local) = self.local_in(pc, register) {
                return (!self.is_stripped()).then_some(Source::Local(local.name));
            }
            pc = self.sole_writer(pc, register)?;
            src = match self.code[pc] {
                Op::Move { src, .. } => src,
                Op::GetCell { cell, .. } => Src::Reg(cell),
                Op::GetMethod { func, object, .. } if func != register => Src::Reg(object),
                _ => return Some(Source::Instruction(pc)),
            };
        }
        None
    }

    /// The last instruction before `pc` that sets `register`, unless a jump may skip it.
    fn sole_writer(&self, pc: usize, register: Reg) -> Option<usize> {
        let writer = (0..pc).rfind(|&at| self.writes(at).any(|written| written == register))?;
        let mut targets = self.code[..writer].iter().filter_map(Op::jump_target);
        (!targets.any(|to| (writer + 1..=pc).contains(&(to.0 as usize)))).then_some(writer)
    }
}

fn binary_event(op: BinaryOp) -> Option<&'static str> {
    Some(match op {
        BinaryOp::Add => "add",
        BinaryOp::Sub => "sub",
        BinaryOp::Mul => "mul",
        BinaryOp::Div => "div",
        BinaryOp::FloorDiv => "idiv",
        BinaryOp::Mod => "mod",
        BinaryOp::Pow => "pow",
        BinaryOp::BitAnd => "band",
        BinaryOp::BitOr => "bor",
        BinaryOp::BitXor => "bxor",
        BinaryOp::Shl => "shl",
        BinaryOp::Shr => "shr",
        BinaryOp::LogicalShl | BinaryOp::LogicalShr => return None,
    })
}
