//! The warning about a call with too few or too many arguments.

use neyuki_messages::check;
use neyuki_syntax::ast::*;
use neyuki_syntax::{Binding, Span, VariableId};

use crate::Arity;
use crate::checker::Checker;
use crate::kinds::Kinds;
use crate::report::Rule;

impl<'a> Checker<'a> {
    /// Checks a chain that opens with `name(...)` or `library.name(...)`.
    pub(crate) fn check_call(&mut self, Suffixed { base, suffixes }: &Suffixed<'a>) {
        use SuffixKind::{Call, Field};
        let Some(name) = &base.name() else { return };
        let (field, arguments) = match *suffixes {
            [Suffix { kind: Call(arguments), .. }, ..] => (None, *arguments),
            [Suffix { kind: Field(field), .. }, Suffix { kind: Call(arguments), .. }, ..] => {
                (Some(field), *arguments)
            }
            _ => return,
        };
        let Some(Arity { required, limit }) = self.arity(name, field) else { return };
        let is_open = arguments.last().is_some_and(Expr::is_multiple);
        let given = arguments.len() - usize::from(is_open);
        let message = match limit {
            Some(limit) if given > limit => {
                check::too_many_arguments(self.path(name, field), limit, arguments.len())
            }
            _ if given < required && !is_open => {
                check::too_few_arguments(self.path(name, field), required, given)
            }
            _ => return,
        };
        let span = Span::new(name.span.start, field.map_or(name.span, |field| field.span).end);
        self.report.add(Rule::ArgumentCount, span, message, None);
    }

    fn path(&self, name: &Name, field: Option<&Word>) -> String {
        let name = self.text(name.symbol);
        field.map_or_else(|| name.to_owned(), |field| format!("{name}.{}", self.text(field.symbol)))
    }

    fn arity(&self, name: &Name, field: Option<&Word>) -> Option<Arity> {
        match name.binding() {
            Binding::Variable(variable) if field.is_none() => self.local_arity(variable),
            Binding::Variable(_) => None,
            Binding::Environment(environment) if !self.is_standard(environment) => None,
            _ if self.survey.altered_globals.contains(&name.symbol) => None,
            _ => self.host.arities.get(&self.path(name, field)).copied(),
        }
    }

    fn local_arity(&self, variable: VariableId) -> Option<Arity> {
        if self.chunk.variables[variable].is_assigned {
            return None;
        }
        let function = self.survey.functions.get(&variable)?;
        Some(Arity::of(function, |parameter| self.is_required(parameter)))
    }

    /// Whether nothing hints that `parameter` may be left out, as any may by Lua's custom.
    fn is_required(&self, parameter: &Declared<'a>) -> bool {
        let Some(id) = parameter.name.variable() else { return false };
        let variable = &self.chunk.variables[id];
        let may_be_absent = match parameter.annotation {
            Some(annotation) => Kinds::of_type(annotation).overlaps(Kinds::NIL),
            None => {
                self.chunk.dialect.is_lua()
                    || !variable.is_read
                    || variable.is_assigned
                    || self.survey.tested.contains(&id)
            }
        };
        !may_be_absent
    }
}
