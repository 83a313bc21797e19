//! The rule that a value must have a kind in common with the annotation that it meets.

use std::slice;

use neyuki_messages::check;
use neyuki_syntax::Span;
use neyuki_syntax::ast::*;

use crate::checker::Checker;
use crate::kinds::Kinds;
use crate::report::Rule;

impl<'a> Checker<'a> {
    pub(crate) fn check_initial_values(&mut self, declaration: &Declaration<'a>) {
        for (declared, value) in declaration.names.iter().zip(declaration.values) {
            self.check_value(value, declared.annotation);
        }
    }

    pub(crate) fn check_assigned_values(&mut self, assignment: &Assignment<'a>) {
        for (target, value) in assignment.targets.iter().zip(assignment.values) {
            if let Some(name) = &target.name() {
                self.check_value(value, self.annotation_of(name));
            }
        }
    }

    pub(crate) fn check_return(&mut self, values: &[Expr<'a>], span: Span) {
        let Some(returns) = self.returns else { return };
        let positions = match returns.kind {
            TypeKind::Tuple(members @ [_, _, ..]) => members,
            _ => slice::from_ref(returns),
        };
        if values.is_empty() {
            self.check_kinds(Kinds::NIL, &positions[0], span);
        }
        for (value, annotation) in values.iter().zip(positions) {
            self.check_value(value, Some(annotation));
        }
    }

    fn annotation_of(&self, name: &Name) -> Option<&'a Type<'a>> {
        match name.variable() {
            Some(variable) => self.facts[variable.index()].annotation,
            None => self.latest_globals.get(&name.symbol)?.annotation,
        }
    }

    fn check_value(&mut self, value: &Expr<'a>, annotation: Option<&Type<'a>>) {
        if let Some(annotation) = annotation {
            self.check_kinds(self.kinds_of(value), annotation, value.span);
        }
    }

    fn check_kinds(&mut self, found: Kinds, annotation: &Type<'a>, span: Span) {
        if !found.overlaps(Kinds::of_type(annotation)) {
            let expected = String::from_utf8_lossy(&self.chunk.source[annotation.span.range()]);
            self.report.add(Rule::TypeMismatch, span, check::type_mismatch(expected, found), None);
        }
    }

    pub(crate) fn kinds_of(&self, expression: &Expr<'a>) -> Kinds {
        match &expression.kind {
            ExprKind::Nil => Kinds::NIL,
            ExprKind::Boolean(_) | ExprKind::Unary(UnaryOperator::Not, _) => Kinds::BOOLEAN,
            ExprKind::Number => Kinds::of_numeral(self.chunk.text(expression.span)),
            ExprKind::Unary(
                UnaryOperator::Negate,
                number @ Expr { kind: ExprKind::Number, .. },
            ) => self.kinds_of(number),
            ExprKind::String(_) => Kinds::STRING,
            ExprKind::Table(_) => Kinds::TABLE,
            ExprKind::Function(_) => Kinds::FUNCTION,
            ExprKind::Unary(UnaryOperator::Length, _) => Kinds::INTEGER,
            ExprKind::Binary(Chain { links: [.., last], .. }) => kinds_of_result(last.operator),
            ExprKind::Name(name) => self.kinds_of_name(&name.at(expression.span)),
            _ => Kinds::ALL,
        }
    }

    fn kinds_of_name(&self, name: &Name) -> Kinds {
        let unchanged = name.variable().filter(|&variable| {
            !self.chunk.variables[variable].is_assigned && !self.survey.named.contains(&name.symbol)
        });
        unchanged.map_or(Kinds::ALL, |variable| self.facts[variable.index()].kinds)
    }
}

fn kinds_of_result(operator: BinaryOperator) -> Kinds {
    use BinaryOperator::*;
    match operator {
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => Kinds::BOOLEAN,
        Concat => Kinds::STRING,
        Divide => Kinds::FLOAT,
        _ => Kinds::ALL,
    }
}
