//! The main walk. It hands each node to the rules in `names`, `types` and `calls`.

use std::{mem, slice};

use foldhash::HashMap;
use neyuki_messages::check;
use neyuki_syntax::ast::*;
use neyuki_syntax::{Chunk, Diagnostic, Span, Symbol, Visitor};

use crate::kinds::Kinds;
use crate::report::{Report, Rule};
use crate::survey::{GlobalDeclaration, Survey, global_declarations};
use crate::{Globals, Scrutiny};

pub(crate) fn run<'a>(
    chunk: &'a Chunk<'a>,
    host: &'a Globals,
    scrutiny: Scrutiny,
) -> Vec<Diagnostic> {
    let unknown = Facts { kinds: Kinds::ALL, annotation: None };
    let mut checker = Checker {
        chunk,
        host,
        survey: Survey::of(chunk),
        facts: vec![unknown; chunk.variables.all().len()],
        latest_globals: HashMap::default(),
        in_scope: Vec::new(),
        suggestions: HashMap::default(),
        returns: None,
        report: Report { dialect: chunk.dialect, scrutiny, findings: Vec::new() },
    };
    checker.block(&chunk.block);
    checker.report.findings
}

pub(crate) struct Checker<'a> {
    pub(crate) chunk: &'a Chunk<'a>,
    pub(crate) host: &'a Globals,
    pub(crate) survey: Survey<'a>,
    /// Indexed by variable.
    pub(crate) facts: Vec<Facts<'a>>,
    pub(crate) latest_globals: HashMap<Symbol, GlobalDeclaration<'a>>,
    /// The names of the visible locals, to suggest in place of an unknown name.
    pub(crate) in_scope: Vec<Symbol>,
    pub(crate) suggestions: HashMap<Symbol, Option<&'a str>>,
    /// The annotation that a `return` must fit here.
    pub(crate) returns: Option<&'a Type<'a>>,
    pub(crate) report: Report,
}

/// What is known about a local.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    /// What it holds, if nothing changes it.
    pub(crate) kinds: Kinds,
    pub(crate) annotation: Option<&'a Type<'a>>,
}

impl<'a> Visitor<'a> for Checker<'a> {
    fn block(&mut self, block: &'a Block<'a>) {
        let outer = self.in_scope.len();
        self.in_scope.extend(block.statements.iter().filter_map(
            |statement| match statement.kind {
                StatementKind::Function(FunctionStatement { name, path: [], .. }) => {
                    Some(name.symbol)
                }
                _ => None,
            },
        ));
        // Nothing after the first `return`, `break` or `continue` is ever rejected.
        for statement in block.statements {
            self.statement(statement);
            if leaves_block(statement) {
                break;
            }
        }
        self.check_reachable(block);
        self.in_scope.truncate(outer);
    }

    fn statement(&mut self, statement: &'a Statement<'a>) {
        for global in global_declarations(statement) {
            self.declare_global(global);
        }
        match statement.kind {
            StatementKind::Local(declaration) => self.local(statement, declaration),
            StatementKind::Global(declaration) => {
                self.check_initial_values(declaration);
                statement.walk(self);
            }
            StatementKind::Function(function) => self.function_statement(function),
            StatementKind::Assign(assignment) => self.assignment(assignment),
            StatementKind::Update(update) => {
                self.target(&update.target);
                if let Change::Apply(_, value) = &update.change {
                    self.expression(value);
                }
            }
            StatementKind::NumericFor(counted) => {
                self.scoped(slice::from_ref(&counted.name), statement)
            }
            StatementKind::GenericFor(iterating) => self.scoped(iterating.names, statement),
            StatementKind::Match(_) => self.scoped(&[], statement),
            StatementKind::Enum(enumeration) => self.declare(&enumeration.name),
            StatementKind::Return(values) => {
                self.check_return(values, statement.span);
                statement.walk(self);
            }
            _ => statement.walk(self),
        }
    }

    fn expression(&mut self, expression: &'a Expr<'a>) {
        match &expression.kind {
            ExprKind::Name(name) => self.check_read(&name.at(expression.span)),
            ExprKind::Suffixed(suffixed) if self.report.wants_warnings() => {
                self.check_call(suffixed)
            }
            _ => {}
        }
        expression.walk(self);
    }

    fn function(&mut self, function: &'a Function<'a>) {
        self.function_returning(function, None);
    }

    fn pattern(&mut self, pattern: &'a Pattern<'a>) {
        match pattern {
            Pattern::Bind(name) => self.declare(name),
            Pattern::Member(name, _) => self.check_read(name),
            _ => pattern.walk(self),
        }
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn text(&self, symbol: Symbol) -> &'a str {
        self.chunk.names.text(symbol)
    }

    fn local(&mut self, statement: &'a Statement<'a>, declaration: &'a Declaration<'a>) {
        statement.walk(self);
        self.check_initial_values(declaration);
        let kinds = match declaration {
            Declaration { names: [_], values: [value, ..] } => self.kinds_of(value),
            _ => Kinds::ALL,
        };
        for Declared { name, annotation, .. } in declaration.names {
            self.declare(name);
            self.learn(name, Facts { kinds, annotation: *annotation });
        }
    }

    fn function_statement(&mut self, statement: &'a FunctionStatement<'a>) {
        if statement.path.is_empty() {
            self.learn(&statement.name, Facts { kinds: Kinds::ALL, annotation: None });
        } else {
            self.check_read(&statement.name);
        }
        if statement.declares() {
            self.declare(&statement.name);
        }
        self.function_returning(statement.function, statement.function.returns);
    }

    fn function_returning(&mut self, function: &'a Function<'a>, returns: Option<&'a Type<'a>>) {
        let outer_scope = self.in_scope.len();
        let outer_returns = mem::replace(&mut self.returns, returns);
        for Declared { name, annotation, .. } in function.parameters {
            self.declare(name);
            let kinds = annotation.map_or(Kinds::ALL, Kinds::of_type);
            self.learn(name, Facts { kinds, annotation: *annotation });
        }
        self.block(&function.body);
        self.returns = outer_returns;
        self.in_scope.truncate(outer_scope);
    }

    fn learn(&mut self, name: &Name, facts: Facts<'a>) {
        if let Some(variable) = name.variable() {
            self.facts[variable.index()] = facts;
        }
    }

    /// Walks a statement whose `names` or patterns are visible only inside it.
    fn scoped(&mut self, names: &'a [Name], statement: &'a Statement<'a>) {
        let outer = self.in_scope.len();
        names.iter().for_each(|name| self.declare(name));
        statement.walk(self);
        self.in_scope.truncate(outer);
    }

    fn assignment(&mut self, assignment: &'a Assignment<'a>) {
        assignment.targets.iter().for_each(|target| self.target(target));
        assignment.values.iter().for_each(|value| self.expression(value));
        self.check_assigned_values(assignment);
    }

    fn target(&mut self, target: &'a Expr<'a>) {
        match &target.kind {
            ExprKind::Name(name) => self.check_write(&name.at(target.span)),
            _ => self.expression(target),
        }
    }

    /// Warns once of each run of statements between a jump and the next label.
    fn check_reachable(&mut self, block: &Block<'a>) {
        let is_label =
            |statement: &Statement<'_>| matches!(statement.kind, StatementKind::Label(_));
        let jumps =
            |statement| leaves_block(statement) || matches!(statement.kind, StatementKind::Goto(_));
        for run in block.statements.split(is_label) {
            if let Some(jump) = run.iter().position(jumps)
                && let (Some(first), Some(last)) = (run.get(jump + 1), run.last())
            {
                let span = Span::new(first.span.start, last.span.end);
                self.report.add(Rule::Unreachable, span, check::unreachable_code(), None);
            }
        }
    }
}

fn leaves_block(statement: &Statement<'_>) -> bool {
    matches!(
        statement.kind,
        StatementKind::Return(_) | StatementKind::Break | StatementKind::Continue
    )
}
