//! Lists bytecode for people to read.

use std::fmt::{self, Display, Formatter};

use neyuki_messages::Dialect;

use crate::Program;
use crate::bytecode::*;

/// Lists each function, before those inside it: constants, upvalues, and numbered instructions
/// with their lines.
impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut unlisted = vec![self.main()];
        while let Some(function) = unlisted.pop() {
            list_function(function, self.name(), out)?;
            unlisted.extend(function.children.iter().rev());
            if !unlisted.is_empty() {
                writeln!(out)?;
            }
        }
        Ok(())
    }
}

fn list_function(function: &Function, chunk: &str, out: &mut Formatter<'_>) -> fmt::Result {
    let Function { first_line, last_line, params, frame_size, .. } = function;
    let unnamed = if *first_line == 0 { "(main)" } else { "(anonymous)" };
    let name = function.name.as_deref().unwrap_or(unnamed).escape_debug();
    let chunk = chunk.escape_debug();
    let variadic = if function.is_variadic { "+" } else { "" };
    write!(out, "function {name} <{chunk}:{first_line}-{last_line}>")?;
    writeln!(out, " params={params}{variadic} registers={frame_size}")?;
    for (number, constant) in (1..).zip(&function.listed_constants) {
        writeln!(out, "  constant {number}: {}", Shown(constant, function))?;
    }
    for (index, UpvalueInfo { name, from, .. }) in function.upvalues.iter().enumerate() {
        write!(out, "  upvalue u{index}: {} from ", name.escape_debug())?;
        match from {
            Capture::Local(Reg(register)) => writeln!(out, "r{register}")?,
            Capture::Upvalue(Upvalue(upvalue)) => writeln!(out, "u{upvalue}")?,
        }
    }
    for (pc, op) in function.code.iter().enumerate() {
        writeln!(out, "{pc:>5} [{}] {}", function.line(pc), Shown(op, function))?;
    }
    Ok(())
}

/// An instruction or operand, with the function that its indices refer to.
struct Shown<'a, T>(&'a T, &'a Function);

macro_rules! show {
    ($($type:ty => |$operand:pat_param, $function:pat_param, $out:ident| $body:expr;)*) => {$(
        impl Display for Shown<'_, $type> {
            fn fmt(&self, $out: &mut Formatter<'_>) -> fmt::Result {
                let Self($operand, $function) = *self;
                $body
            }
        }
    )*};
}

show! {
    Reg => |Reg(index), _, out| write!(out, "r{index}");
    Upvalue => |Upvalue(index), _, out| write!(out, "u{index}");
    Child => |Child(index), _, out| write!(out, "f{index}");
    Target => |Target(pc), _, out| write!(out, "@{pc}");
    bool => |flag, _, out| flag.fmt(out);
    u16 => |number, _, out| number.fmt(out);
    u32 => |number, _, out| number.fmt(out);
    BinaryOp => |op, _, out| write!(out, "{op:?}");
    UnaryOp => |op, _, out| write!(out, "{op:?}");
    Comparison => |comparison, _, out| write!(out, "{comparison:?}");
    Test => |test, _, out| write!(out, "{test:?}");
    Count => |count, _, out| match count {
        Count::Fixed(count) => count.fmt(out),
        Count::Open => out.write_str("open"),
    };
    Src => |src, function, out| match src {
        Src::Reg(register) => Shown(register, function).fmt(out),
        Src::Const(constant) => Shown(constant, function).fmt(out),
    };
    Const => |Const(index), function, out| show_constant(&function.constants[*index as usize], out);
    KeyList => |KeyList(index), function, out| {
        let keys = function.key_lists[*index as usize].iter();
        let keys: Vec<_> = keys.map(|key| Shown(key, function).to_string()).collect();
        write!(out, "{{{}}}", keys.join(", "))
    };
}

fn show_constant(constant: &Constant, out: &mut Formatter<'_>) -> fmt::Result {
    match constant {
        Constant::Nil => out.write_str("nil"),
        Constant::Bool(value) => value.fmt(out),
        Constant::Number(Number::Float(float)) => write!(out, "{float:?}"),
        Constant::Number(integer) => {
            let mut digits = Vec::new();
            neyuki_number::write_number(&mut digits, integer, Dialect::Neyuki);
            digits.escape_ascii().fmt(out)
        }
        Constant::String(bytes) => write!(out, "\"{}\"", bytes.escape_ascii()),
    }
}

macro_rules! define_listing {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* })*) => {
        show! {
            Op => |op, function, out| {
                out.write_str(op.name())?;
                match op {
                    $(Op::$name { $($field),* } => {
                        $(write!(out, " {}", Shown($field, function))?;)*
                    })*
                }
                Ok(())
            };
        }
    };
}

for_each_op!(define_listing);
