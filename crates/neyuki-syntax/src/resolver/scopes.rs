//! Scopes, and the rules by which a name finds its variable.

use std::cell::Cell;

use neyuki_messages::syntax;

use super::{NEYUKI_GLOBALS, Resolver};
use crate::ast::*;
use crate::{Binding, GlobalKind, Span, Symbol, Variable, VariableId, VariableKind};

/// What one word stands for.
#[derive(Clone, Copy, Default)]
pub(super) struct Meaning {
    visible: Option<VariableId>,
    /// The innermost declaration of the word that is still to come, in `Resolver::upcoming`.
    upcoming: Option<u32>,
    /// `None` until that matters.
    pub(super) is_known_global: Option<bool>,
    is_listed_as_unknown: bool,
}

/// A block, or the parameters, loop variables or pattern names around one.
pub(super) struct Scope {
    number: u32,
    function: FunctionId,
    first_local: usize,
    first_upcoming: usize,
    /// The variables that forward references brought in, and the offset from which each is live.
    forward: Vec<(VariableId, u32)>,
    /// The offset of the statement of this block that the walk is in.
    pub(super) statement_at: u32,
}

/// A declaration that a Neyuki name may refer to before it is reached.
#[derive(Clone, Copy)]
pub(super) struct Upcoming<'a> {
    name: &'a Name,
    kind: VariableKind,
    scope: usize,
    outer: Option<u32>,
}

impl<'a> Resolver<'a> {
    #[inline]
    pub(super) fn open_scope(&mut self) {
        self.scope_count += 1;
        self.scopes.push(Scope {
            number: self.scope_count,
            function: self.function.id,
            first_local: self.locals.len(),
            first_upcoming: self.upcoming.len(),
            forward: Vec::new(),
            statement_at: 0,
        });
    }

    pub(super) fn close_scope(&mut self) {
        let Some(scope) = self.scopes.pop() else { return };
        if scope.first_local == self.locals.len()
            && scope.first_upcoming == self.upcoming.len()
            && scope.forward.is_empty()
        {
            return;
        }
        // A forward variable hides nothing, so it is older than any local of its name.
        let forward = scope.forward.iter().map(|&(id, _)| id);
        for id in self.locals.drain(scope.first_local..).rev().chain(forward) {
            let variable = &self.variables[id.index()];
            self.meanings[variable.name.index()].visible = variable.shadows;
        }
        self.forget_upcoming(scope.first_upcoming);
    }

    /// The first variable of the innermost scope that came into scope after `offset`.
    pub(super) fn declared_after(&self, offset: u32) -> Option<&Variable> {
        let scope = self.scopes.last()?;
        let variable = |id: &VariableId| &self.variables[id.index()];
        let locals = &self.locals[scope.first_local..];
        let local = locals.get(locals.partition_point(|id| variable(id).span.start <= offset));
        let forward = scope.forward.last().filter(|&&(_, live_from)| live_from > offset);
        local.or(forward.map(|(id, _)| id)).map(variable)
    }

    /// Brings `name` into scope, unless a forward reference has done so.
    #[inline]
    pub(super) fn declare(&mut self, name: &Name, kind: VariableKind) -> VariableId {
        let id = self
            .forward_variable(name)
            .unwrap_or_else(|| self.declare_symbol(name.symbol, name.span, kind));
        name.binding.set(Binding::Variable(id));
        id
    }

    pub(super) fn declare_symbol(
        &mut self,
        symbol: Symbol,
        span: Span,
        kind: VariableKind,
    ) -> VariableId {
        let id = self.add_variable(symbol, span, kind, self.scopes.len() - 1);
        self.locals.push(id);
        id
    }

    fn add_variable(
        &mut self,
        name: Symbol,
        span: Span,
        kind: VariableKind,
        scope: usize,
    ) -> VariableId {
        let id = VariableId(self.variables.len() as u32);
        let is_const =
            matches!(kind, VariableKind::Const | VariableKind::Close | VariableKind::Enum);
        self.variables.push(Variable {
            name,
            span,
            function: self.scopes[scope].function,
            kind,
            block: self.scopes[scope].number,
            const_from: is_const.then_some(span.start),
            is_captured: false,
            is_assigned: false,
            is_read: false,
            is_forward: false,
            shadows: self.meanings[name.index()].visible.replace(id),
            next_forward: None,
        });
        id
    }

    /// The variable that forward references made for the declaration of `name`.
    fn forward_variable(&self, name: &Name) -> Option<VariableId> {
        self.meanings[name.symbol.index()].visible.filter(|id| {
            let variable = &self.variables[id.index()];
            variable.is_forward && variable.span == name.span
        })
    }

    /// Resolves a name that is read, and stores the outcome in its `binding`.
    #[inline(always)]
    pub(super) fn read(&mut self, symbol: Symbol, binding: &Cell<Binding>) {
        if let Some(variable) = self.bind(symbol, binding) {
            variable.is_read = true;
        }
    }

    /// Resolves the target in `span`, whose statement Lua has read up to `offset` when it checks it.
    pub(super) fn write(
        &mut self,
        symbol: Symbol,
        binding: &Cell<Binding>,
        span: Span,
        offset: u32,
    ) {
        let Some(variable) = self.bind(symbol, binding) else { return };
        variable.is_assigned = true;
        if variable.const_from.is_some() && self.dialect.is_lua() {
            self.report(syntax::assignment_to_const(self.names.text(symbol)), span, offset);
        }
    }

    /// Fills in `binding`, and gives the variable unless the name is a global.
    #[inline(always)]
    fn bind(&mut self, symbol: Symbol, binding: &Cell<Binding>) -> Option<&mut Variable> {
        let Some(id) = self.meanings[symbol.index()].visible else {
            return self.bind_unseen(symbol, binding);
        };
        binding.set(Binding::Variable(id));
        Some(self.use_variable(id))
    }

    /// As [`bind`](Self::bind), for a name that no variable in scope has.
    #[inline(never)]
    fn bind_unseen(&mut self, symbol: Symbol, binding: &Cell<Binding>) -> Option<&mut Variable> {
        binding.set(if let Some(environment) = self.environment {
            let id = self.meanings[environment.index()].visible.unwrap_or(VariableId::ENVIRONMENT);
            self.use_variable(id).is_read = true;
            Binding::Environment(id)
        } else if self.is_known_global(symbol) {
            Binding::Global(GlobalKind::Known)
        } else {
            self.look_ahead(symbol)
        });
        let Binding::Variable(id) = binding.get() else { return None };
        Some(self.use_variable(id))
    }

    #[inline(always)]
    fn use_variable(&mut self, id: VariableId) -> &mut Variable {
        let variable = &mut self.variables[id.index()];
        variable.is_captured |= variable.function != self.function.id;
        variable
    }

    fn is_known_global(&mut self, symbol: Symbol) -> bool {
        let is_standard = || NEYUKI_GLOBALS.contains(&self.names.text(symbol));
        *self.meanings[symbol.index()].is_known_global.get_or_insert_with(is_standard)
    }

    #[inline(never)]
    fn look_ahead(&mut self, symbol: Symbol) -> Binding {
        let mut candidate = self.meanings[symbol.index()].upcoming;
        let mut global = GlobalKind::Unknown;
        while let Some(index) = candidate {
            let upcoming = self.upcoming[index as usize];
            let is_in_nested_function = self.scopes[upcoming.scope].function != self.function.id;
            if upcoming.kind == VariableKind::Function || is_in_nested_function {
                return Binding::Variable(self.bring_forward(upcoming));
            }
            global = GlobalKind::Redeclared;
            candidate = upcoming.outer;
        }
        if !std::mem::replace(&mut self.meanings[symbol.index()].is_listed_as_unknown, true) {
            self.unknown_globals.push(symbol);
        }
        Binding::Global(global)
    }

    fn bring_forward(&mut self, Upcoming { name, kind, scope, .. }: Upcoming<'a>) -> VariableId {
        let id = self.add_variable(name.symbol, name.span, kind, scope);
        self.variables[id.index()].is_forward = true;
        let scope = &mut self.scopes[scope];
        match scope.forward.last() {
            Some(&(last, live_from)) if live_from == scope.statement_at => {
                self.variables[last.index()].next_forward = Some(id);
            }
            _ => drop(self.first_forward.insert(scope.statement_at, id)),
        }
        scope.forward.push((id, scope.statement_at));
        id
    }

    /// Lets names refer to `name` before the walk reaches its declaration in the current block.
    pub(super) fn announce(&mut self, name: &'a Name, kind: VariableKind) {
        self.withdraw(name);
        let outer = self.meanings[name.symbol.index()].upcoming.replace(self.upcoming.len() as u32);
        self.upcoming.push(Upcoming { name, kind, scope: self.scopes.len() - 1, outer });
    }

    #[inline]
    pub(super) fn forget_upcoming(&mut self, first: usize) {
        for upcoming in self.upcoming.drain(first..).rev() {
            self.meanings[upcoming.name.symbol.index()].upcoming = upcoming.outer;
        }
    }

    /// Announces the `function` statements that are the first of the block to declare their name.
    pub(super) fn announce_functions(&mut self, block: &Block<'a>) {
        let first = self.upcoming.len();
        for statement in block.statements.iter().rev() {
            match statement.kind {
                StatementKind::Function(FunctionStatement {
                    name, path: [], modifiers, ..
                }) if !modifiers.is_global => {
                    self.announce(name, VariableKind::Function);
                }
                StatementKind::Local(declaration) if self.upcoming.len() > first => {
                    declaration.names.iter().for_each(|declared| self.withdraw(&declared.name));
                }
                _ => {}
            }
        }
    }

    /// Takes back the current block's announcement of `name`, if it made one.
    fn withdraw(&mut self, name: &Name) {
        let meaning = &mut self.meanings[name.symbol.index()];
        if let Some(upcoming) = meaning.upcoming.map(|index| self.upcoming[index as usize])
            && upcoming.scope == self.scopes.len() - 1
        {
            meaning.upcoming = upcoming.outer;
        }
    }

    /// Binds the name of a Neyuki `function f`, `local function f` or `const function f`.
    pub(super) fn bind_function_name(&mut self, statement: &FunctionStatement<'_>) {
        let FunctionStatement { name, modifiers, .. } = statement;
        let is_forward = self.forward_variable(name).is_some();
        let block = self.scopes.last().map(|scope| scope.number);
        let assignable = self.meanings[name.symbol.index()].visible.filter(|id| {
            let variable = &self.variables[id.index()];
            let is_in_reach = if modifiers.is_local || modifiers.is_const {
                Some(variable.block) == block
            } else {
                variable.function == self.function.id
            };
            is_in_reach && variable.const_from.is_none() && !is_forward
        });
        statement.declares.set(assignable.is_none() && !is_forward);
        let id = assignable.unwrap_or_else(|| self.declare(name, VariableKind::Function));
        name.binding.set(Binding::Variable(id));
        let variable = &mut self.variables[id.index()];
        variable.is_assigned |= assignable.is_some();
        variable.const_from = modifiers.is_const.then_some(name.span.start);
    }
}
