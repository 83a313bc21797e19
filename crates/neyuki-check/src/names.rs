//! Rules about declaring, reading and assigning names.

use neyuki_messages::{Message, check};
use neyuki_syntax::ast::Name;
use neyuki_syntax::{
    Binding, GlobalKind, NEYUKI_GLOBALS, Span, Symbol, Variable, VariableId, VariableKind,
};

use crate::checker::Checker;
use crate::report::Rule;
use crate::survey::GlobalDeclaration;

/// A search for a similar name reads every visible one, so only this many searches are made.
const MAX_SUGGESTIONS: usize = 50;
/// Names longer than this are not compared, since a comparison takes quadratic time.
const MAX_COMPARED_LENGTH: usize = 64;
/// Short names resemble each other by chance too often to cast doubt on a Lua global.
const MIN_SUSPECT_LENGTH: usize = 4;

impl<'a> Checker<'a> {
    pub(crate) fn check_read(&mut self, name: &Name) {
        if !self.is_unknown(name) {
            return;
        }
        let text = self.text(name.symbol);
        // A Lua global may come from anywhere, so only a likely typo is worth a warning.
        if !self.chunk.dialect.is_lua()
            || text.len() >= MIN_SUSPECT_LENGTH && self.suggestion(name.symbol).is_some()
        {
            self.report_unknown(name, check::unknown_name(text));
        }
    }

    pub(crate) fn check_write(&mut self, name: &Name) {
        let text = self.text(name.symbol);
        if self.is_unknown(name) {
            self.report_unknown(name, check::undeclared_target(text));
        } else if let Some(declared_at) = self.const_declaration(name) {
            let help = self.declared_at(name, declared_at);
            self.report.add(Rule::ConstWrite, name.span, check::const_write(text), help);
        }
    }

    fn is_unknown(&self, name: &Name) -> bool {
        let is_undeclared = match name.binding() {
            Binding::Global(kind) => kind == GlobalKind::Unknown,
            Binding::Environment(environment) => {
                self.is_standard(environment) && !self.survey.altered_globals.contains(&name.symbol)
            }
            Binding::Variable(_) => false,
        };
        is_undeclared && {
            let text = self.text(name.symbol);
            !text.starts_with("__") && !self.host.names.contains(text)
        }
    }

    /// Whether this `_ENV` is still the one that the chunk was given.
    pub(crate) fn is_standard(&self, environment: VariableId) -> bool {
        environment == VariableId::ENVIRONMENT && !self.chunk.variables[environment].is_assigned
    }

    fn report_unknown(&mut self, name: &Name, message: Message) {
        let help = match self.suggestion(name.symbol) {
            Some(similar) => check::help_similar(similar),
            None => check::help_declare(self.text(name.symbol)),
        };
        self.report.add(Rule::UnknownName, name.span, message, Some(help));
    }

    fn suggestion(&mut self, unknown: Symbol) -> Option<&'a str> {
        if self.suggestions.len() < MAX_SUGGESTIONS && !self.suggestions.contains_key(&unknown) {
            self.suggestions.insert(unknown, self.nearest_known(self.text(unknown)));
        }
        *self.suggestions.get(&unknown)?
    }

    fn nearest_known(&self, unknown: &str) -> Option<&'a str> {
        let reach = (unknown.len() / 3).max(1);
        let standard = if self.chunk.dialect.is_lua() { &[] } else { NEYUKI_GLOBALS };
        let declared = self.in_scope.iter().chain(self.survey.first_globals.keys());
        (declared.map(|&symbol| self.text(symbol)))
            .chain(self.host.names.iter().map(String::as_str))
            .chain(standard.iter().copied())
            .filter(|known| known.len() <= MAX_COMPARED_LENGTH)
            .filter(|known| known.len().abs_diff(unknown.len()) <= reach)
            .map(|known| (strsim::osa_distance(known, unknown), known))
            .filter(|&(distance, _)| (1..=reach).contains(&distance) && distance < unknown.len())
            .min()
            .map(|(_, known)| known)
    }

    /// Where `name` was made const, if it is const where it stands.
    fn const_declaration(&self, name: &Name) -> Option<u32> {
        if let Some(variable) = name.variable() {
            return self.chunk.variables[variable]
                .const_from
                .filter(|&from| from < name.span.start);
        }
        let latest = self.latest_globals.get(&name.symbol);
        let global = latest.or_else(|| self.survey.first_globals.get(&name.symbol))?;
        global.is_const.then_some(global.name.span.start)
    }

    pub(crate) fn declare_global(&mut self, global: GlobalDeclaration<'a>) {
        match self.latest_globals.get(&global.name.symbol) {
            Some(earlier) if earlier.is_const => {
                self.report_duplicate("global", global.name, earlier.name.span);
            }
            _ => drop(self.latest_globals.insert(global.name.symbol, global)),
        }
    }

    /// Brings a local into scope, and checks its declaration.
    pub(crate) fn declare(&mut self, name: &Name) {
        let Some(id) = name.variable() else { return };
        let variables = &self.chunk.variables;
        self.in_scope.push(name.symbol);
        if let Some(hidden) = variables[id].shadows {
            self.check_hiding(name, &variables[id], &variables[hidden]);
        }
        if self.report.wants_warnings() {
            self.check_used(name, &variables[id]);
        }
    }

    fn check_hiding(&mut self, name: &Name, variable: &Variable, hidden: &Variable) {
        if hidden.block == variable.block {
            let is_const = hidden.const_from.is_some_and(|from| from < name.span.start);
            if is_const && variable.kind != VariableKind::Function && !self.chunk.dialect.is_lua() {
                self.report_duplicate("local", name, hidden.span);
            }
        } else if self.report.wants_warnings()
            && variable.kind != VariableKind::Parameter
            && !self.is_exempt(name)
        {
            let help = self.declared_at(name, hidden.span.start);
            self.report.add(
                Rule::Shadowing,
                name.span,
                check::shadowing(self.text(name.symbol)),
                help,
            );
        }
    }

    fn check_used(&mut self, name: &Name, variable: &Variable) {
        use VariableKind::{Const, Enum, Local, Parameter, Pattern};
        if variable.is_read || variable.is_assigned || self.is_exempt(name) {
            return;
        }
        let text = self.text(name.symbol);
        let (rule, message) = match variable.kind {
            Local | Const | Enum | Pattern => (Rule::UnusedVariable, check::unused_variable(text)),
            Parameter if text != "self" => (Rule::UnusedParameter, check::unused_parameter(text)),
            _ => return,
        };
        self.report.add(rule, name.span, message, Some(check::help_underscore(text)));
    }

    fn is_exempt(&self, name: &Name) -> bool {
        self.text(name.symbol).starts_with('_')
    }

    fn report_duplicate(&mut self, scope: &str, name: &Name, earlier: Span) {
        let message = check::duplicate(scope, self.text(name.symbol));
        let help = self.declared_at(name, earlier.start);
        self.report.add(Rule::Duplicate, name.span, message, help);
    }

    fn declared_at(&self, name: &Name, offset: u32) -> Option<Message> {
        Some(check::help_declared_at(self.text(name.symbol), self.chunk.lines.line(offset)))
    }
}
