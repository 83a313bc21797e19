//! Walking the tree.

use crate::ast::*;

/// A walk over the tree in source order. Override the nodes of interest, and call the matching
/// `walk` method from there to carry on below them.
pub trait Visitor<'a>: Sized {
    /// Visits a block, which may be a function's body.
    fn block(&mut self, block: &'a Block<'a>) {
        for statement in block.statements {
            self.statement(statement);
        }
    }

    /// Visits a statement.
    fn statement(&mut self, statement: &'a Statement<'a>) {
        statement.walk(self);
    }

    /// Visits an expression, which may be the target of an assignment.
    fn expression(&mut self, expression: &'a Expr<'a>) {
        expression.walk(self);
    }

    /// Visits the function of a statement or an expression.
    fn function(&mut self, function: &'a Function<'a>) {
        self.block(&function.body);
    }

    /// Visits a pattern.
    fn pattern(&mut self, pattern: &'a Pattern<'a>) {
        pattern.walk(self);
    }
}

impl<'a> Statement<'a> {
    /// Shows `visitor` the expressions, patterns, blocks and function directly in this statement.
    pub fn walk(&self, visitor: &mut impl Visitor<'a>) {
        match self.kind {
            StatementKind::Local(declaration) | StatementKind::Global(declaration) => {
                visit_all(declaration.values, visitor);
            }
            StatementKind::Function(statement) => visitor.function(statement.function),
            StatementKind::Assign(Assignment { targets, values }) => {
                visit_all(targets.iter().chain(*values), visitor);
            }
            StatementKind::Update(update) => {
                visitor.expression(&update.target);
                if let Change::Apply(_, value) = &update.change {
                    visitor.expression(value);
                }
            }
            StatementKind::Expression(expression) => visitor.expression(expression),
            StatementKind::Do(block) => visitor.block(block),
            StatementKind::If(If { branches, otherwise }) => {
                branches.iter().for_each(|branch| branch.walk(visitor));
                otherwise.iter().for_each(|block| visitor.block(block));
            }
            StatementKind::While(body) => body.walk(visitor),
            StatementKind::Repeat(body) => {
                visitor.block(&body.block);
                visitor.expression(&body.condition);
            }
            StatementKind::NumericFor(NumericFor { start, limit, step, block, .. }) => {
                visit_all([start, limit].into_iter().chain(step), visitor);
                visitor.block(block);
            }
            StatementKind::GenericFor(GenericFor { values, block, .. }) => {
                visit_all(*values, visitor);
                visitor.block(block);
            }
            StatementKind::Match(Match { subject, arms }) => {
                visitor.expression(subject);
                arms.iter().for_each(|arm| arm.walk(visitor));
            }
            StatementKind::Return(values) => visit_all(*values, visitor),
            StatementKind::Enum(_)
            | StatementKind::Break
            | StatementKind::Continue
            | StatementKind::Goto(_)
            | StatementKind::Label(_) => {}
        }
    }
}

impl<'a> Conditional<'a> {
    fn walk(&'a self, visitor: &mut impl Visitor<'a>) {
        visitor.expression(&self.condition);
        visitor.block(&self.block);
    }
}

impl<'a> Arm<'a> {
    fn walk(&'a self, visitor: &mut impl Visitor<'a>) {
        self.pattern.iter().for_each(|pattern| visitor.pattern(pattern));
        visit_all(&self.guard, visitor);
        visitor.block(&self.block);
    }
}

impl<'a> Pattern<'a> {
    /// Shows `visitor` the expression or patterns directly in this pattern.
    pub fn walk(&'a self, visitor: &mut impl Visitor<'a>) {
        match self {
            Pattern::Literal(value) => visitor.expression(value),
            Pattern::Variant { fields, .. } => {
                fields.iter().for_each(|field| visitor.pattern(field))
            }
            Pattern::Bind(_) | Pattern::Member(..) => {}
        }
    }
}

impl<'a> Expr<'a> {
    /// Shows `visitor` the expressions or function directly in this expression.
    pub fn walk(&self, visitor: &mut impl Visitor<'a>) {
        match self.kind {
            ExprKind::Function(function) => visitor.function(function),
            _ => self.for_each_operand(|operand| visitor.expression(operand)),
        }
    }

    #[inline(always)]
    pub(crate) fn for_each_operand(&self, mut visit: impl FnMut(&'a Expr<'a>)) {
        match self.kind {
            ExprKind::Interpolated(parts) => parts.iter().for_each(visit),
            ExprKind::Parenthesized(inner) | ExprKind::Unary(_, inner) => visit(inner),
            ExprKind::Table(fields) => {
                for field in *fields {
                    if let Key::Computed(key) = field.key {
                        visit(key);
                    }
                    visit(&field.value);
                }
            }
            ExprKind::Suffixed(Suffixed { base, suffixes }) => {
                visit(base);
                for suffix in *suffixes {
                    for operand in suffix.operands() {
                        visit(operand);
                    }
                }
            }
            ExprKind::Binary(Chain { first, links }) => {
                visit(first);
                for link in *links {
                    visit(&link.operand);
                }
            }
            _ => {}
        }
    }
}

impl<'a> Suffix<'a> {
    #[inline]
    fn operands(&self) -> &'a [Expr<'a>] {
        match self.kind {
            SuffixKind::Field(_) => &[],
            SuffixKind::Index(key) => std::slice::from_ref(key),
            SuffixKind::Call(arguments) => arguments,
            SuffixKind::Method(call) => call.arguments,
        }
    }
}

fn visit_all<'a>(
    expressions: impl IntoIterator<Item = &'a Expr<'a>>,
    visitor: &mut impl Visitor<'a>,
) {
    for expression in expressions {
        visitor.expression(expression);
    }
}
