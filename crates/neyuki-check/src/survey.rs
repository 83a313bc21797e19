//! A first walk, for facts that count wherever in the chunk they turn up.

use foldhash::{HashMap, HashSet};
use neyuki_syntax::ast::*;
use neyuki_syntax::{Chunk, Symbol, VariableId, Visitor};

#[derive(Default)]
pub(crate) struct Survey<'a> {
    /// The names in `function` and `global` statements.
    pub(crate) named: HashSet<Symbol>,
    /// The globals that are stored to, or have a field stored to.
    pub(crate) altered_globals: HashSet<Symbol>,
    /// The first `global` declaration of each name.
    pub(crate) first_globals: HashMap<Symbol, GlobalDeclaration<'a>>,
    /// The function that each variable starts with.
    pub(crate) functions: HashMap<VariableId, &'a Function<'a>>,
    /// The variables that the code seems to expect to be nil at times.
    pub(crate) tested: HashSet<VariableId>,
}

#[derive(Clone, Copy)]
pub(crate) struct GlobalDeclaration<'a> {
    pub(crate) name: &'a Name,
    pub(crate) is_const: bool,
    pub(crate) annotation: Option<&'a Type<'a>>,
}

/// What `statement` declares with `global`.
pub(crate) fn global_declarations<'a>(statement: &Statement<'a>) -> Vec<GlobalDeclaration<'a>> {
    match statement.kind {
        StatementKind::Global(declaration) => Vec::from_iter(declaration.names.iter().map(
            |Declared { name, attribute, annotation }| GlobalDeclaration {
                name,
                is_const: *attribute == Attribute::Const,
                annotation: *annotation,
            },
        )),
        StatementKind::Function(FunctionStatement { modifiers, name, path: [], .. })
            if modifiers.is_global =>
        {
            vec![GlobalDeclaration { name, is_const: modifiers.is_const, annotation: None }]
        }
        _ => Vec::new(),
    }
}

impl<'a> Survey<'a> {
    pub(crate) fn of(chunk: &'a Chunk<'a>) -> Self {
        let mut survey = Self::default();
        survey.block(&chunk.block);
        survey
    }

    fn note_function(&mut self, statement: &'a FunctionStatement<'a>) {
        self.named.insert(statement.name.symbol);
        self.note_store(&statement.name);
        if let (Some(variable), []) = (statement.name.variable(), statement.path) {
            self.functions.insert(variable, statement.function);
        }
    }

    fn note_locals(&mut self, declaration: &'a Declaration<'a>) {
        for (declared, value) in declaration.names.iter().zip(declaration.values) {
            if let (Some(variable), ExprKind::Function(function)) =
                (declared.name.variable(), &value.kind)
            {
                self.functions.insert(variable, function);
            }
        }
    }

    fn note_target(&mut self, target: &Expr<'a>) {
        match &target.kind {
            ExprKind::Name(name) => self.note_store(&name.at(target.span)),
            ExprKind::Suffixed(suffixed) => self.note_target(&suffixed.base),
            _ => {}
        }
    }

    fn note_store(&mut self, name: &Name) {
        if name.variable().is_none() {
            self.altered_globals.insert(name.symbol);
        }
    }

    fn note_test(&mut self, tested: &Expr<'a>) {
        self.tested.extend(tested.name().and_then(|name| name.variable()));
    }
}

impl<'a> Visitor<'a> for Survey<'a> {
    fn statement(&mut self, statement: &'a Statement<'a>) {
        for global in global_declarations(statement) {
            self.named.insert(global.name.symbol);
            self.note_store(global.name);
            self.first_globals.entry(global.name.symbol).or_insert(global);
        }
        match statement.kind {
            StatementKind::Function(function) => self.note_function(function),
            StatementKind::Local(declaration) => self.note_locals(declaration),
            StatementKind::Assign(assignment) => {
                assignment.targets.iter().for_each(|target| self.note_target(target));
            }
            StatementKind::If(branching) => {
                branching.branches.iter().for_each(|branch| self.note_test(&branch.condition));
            }
            StatementKind::While(body) => self.note_test(&body.condition),
            StatementKind::Match(matching) => self.note_test(&matching.subject),
            _ => {}
        }
        statement.walk(self);
    }

    fn expression(&mut self, expression: &'a Expr<'a>) {
        use BinaryOperator::{And, Coalesce, Equal, NotEqual, Or};
        match expression.kind {
            ExprKind::Unary(UnaryOperator::Not, operand) => self.note_test(operand),
            ExprKind::Binary(Chain { first, links })
                if matches!(links[0].operator, And | Or | Coalesce | Equal | NotEqual) =>
            {
                self.note_test(first);
                links.iter().for_each(|link| self.note_test(&link.operand));
            }
            _ => {}
        }
        expression.walk(self);
    }
}
