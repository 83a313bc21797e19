//! A linter with one rule of its own: a variable should not be compared with itself.
//!
//! Run it with `cargo run -p neyuki-syntax --example tiny_linter -- FILE...`.

use std::{env, io};

use neyuki_syntax::ast::{BinaryOperator, Chain, Expr, ExprKind, Link};
use neyuki_syntax::{
    Arena, Diagnostic, Dialect, Severity, SourceFile, Visitor, parse, read_source,
};

fn main() -> io::Result<()> {
    for path in env::args().skip(1) {
        let source = read_source(&path)?;
        let arena = Arena::new();
        let chunk = parse(&arena, &source, Dialect::of_path(&path).unwrap_or_default());
        let mut linter = Linter { findings: chunk.errors.iter().map(Diagnostic::from).collect() };
        linter.block(&chunk.block);
        let file = SourceFile::new(&path, &source);
        for finding in &linter.findings {
            println!("{}\n", file.render(finding, false));
        }
    }
    Ok(())
}

struct Linter {
    findings: Vec<Diagnostic>,
}

impl<'a> Visitor<'a> for Linter {
    fn expression(&mut self, expression: &'a Expr<'a>) {
        if let ExprKind::Binary(Chain { first, links: [link] }) = expression.kind
            && let Link { operator: BinaryOperator::Equal, operand, .. } = link
            && let (ExprKind::Name(left), ExprKind::Name(right)) = (&first.kind, &operand.kind)
            && left.symbol == right.symbol
        {
            self.findings.push(Diagnostic {
                severity: Severity::Warning,
                code: "X0001",
                message: "a variable is compared with itself".to_owned(),
                span: expression.span,
                help: Some("only NaN differs from itself".to_owned()),
            });
        }
        expression.walk(self);
    }
}
