//! Plain and compound assignment.
//!
//! Lua evaluates the targets, then the values, and stores from the right. Neyuki evaluates the
//! values, then each target as it stores from the left. Where all targets are distinct variables
//! the order does not show, and Lua's serves both because it saves a move.

use neyuki_syntax::ast::{Assignment, BinaryOperator, Change, Expr, ExprKind, Update};
use neyuki_syntax::{VariableId, VariableKind};

use super::call::{count_before_last_call, has_call};
use super::place::Place;
use super::pool::Literal;
use super::value::Value;
use super::{Generator, last};
use crate::bytecode::{Reg, Src, Test};

/// With more targets than this, every operand is copied, to keep the work linear.
const MAX_COMPARED: usize = 8;

impl<'a> Generator<'a, '_> {
    /// `end` is the offset of the statement's last byte.
    pub(super) fn assignment(&mut self, assignment: &Assignment<'a>, end: u32) {
        match (assignment.targets, assignment.values) {
            ([target], [value]) if self.is_self_assignment(target, value) => {}
            ([target], [value]) if self.is_lua() || matches!(target.kind, ExprKind::Name(_)) => {
                let place = self.target(target, false);
                self.store_expression(place, value);
            }
            ([target], [value]) => {
                self.cursor = last(target.span);
                let value = self.expression(value);
                let value = self.hold(value, || has_call(target));
                self.store_target(target, value, end);
            }
            (targets, _) if self.is_lua() || self.are_distinct_variables(targets) => {
                self.assign_from_right(assignment);
            }
            _ => self.assign_from_left(assignment, end),
        }
    }

    /// Whether a local is assigned to itself, for which Lua has no instruction and so no line.
    fn is_self_assignment(&self, target: &Expr<'a>, mut value: &Expr<'a>) -> bool {
        while let ExprKind::Parenthesized(inner) = value.kind {
            value = inner;
        }
        self.local_target(value).is_some_and(|id| {
            let variable = &self.chunk.variables[id];
            self.local_target(target) == Some(id)
                && Some(variable.function) == self.id
                && variable.const_from.is_none()
                && variable.kind != VariableKind::Environment
        })
    }

    fn assign_from_left(&mut self, &Assignment { targets, values }: &Assignment<'a>, end: u32) {
        let calls_until = match targets.iter().any(has_call) {
            true => usize::MAX,
            false => count_before_last_call(values.iter()),
        };
        let held = self.hold_values(values, targets.len(), calls_until, |index| &targets[..index]);
        for (target, value) in targets.iter().zip(held) {
            self.store_target(target, value, end);
        }
    }

    fn store_target(&mut self, target: &Expr<'a>, value: Value, end: u32) {
        let mark = self.top();
        let place = self.target(target, false);
        self.cursor = end;
        self.store(place, value);
        self.free_from(mark);
    }

    fn assign_from_right(&mut self, &Assignment { targets, values }: &Assignment<'a>) {
        let later = |index: usize| &targets[index + 1..];
        let mut places = Vec::with_capacity(targets.len());
        for (index, target) in targets.iter().enumerate() {
            let place = self.target(target, false);
            places.push(self.shield(place, later(index)));
        }
        let calls_until = count_before_last_call(values.iter());
        let held = match values.split_last() {
            Some((last, leading)) if values.len() == targets.len() => {
                let held = self.hold_each(leading, Some(last), calls_until, later);
                self.store_expression(places[leading.len()], last);
                held
            }
            _ => self.hold_values(values, targets.len(), calls_until, later),
        };
        for (place, value) in places.into_iter().zip(held).rev() {
            self.store(place, value);
        }
    }

    /// Evaluates `exprs` and holds `count` values. See [`hold_each`](Self::hold_each).
    fn hold_values<'t>(
        &mut self,
        exprs: &[Expr<'a>],
        count: usize,
        calls_until: usize,
        stored_before: impl Fn(usize) -> &'t [Expr<'t>],
    ) -> Vec<Value> {
        let is_open = exprs.last().is_some_and(Expr::is_multiple);
        let (single, rest) = exprs.split_at(count.min(exprs.len() - usize::from(is_open)));
        let mut held = self.hold_each(single, rest.last(), calls_until, stored_before);
        let first = self.push_adjusted(rest, count - single.len());
        held.extend((first.0..self.top().0).map(|register| Value::Register(Reg(register))));
        held
    }

    /// Evaluates `exprs`, and copies only the variables and constants that might change: those
    /// before the index `calls_until`, and those among the targets stored before their own.
    /// `ending` is the statement's last value, if that is not among them.
    fn hold_each<'t>(
        &mut self,
        exprs: &[Expr<'a>],
        ending: Option<&Expr<'a>>,
        calls_until: usize,
        stored_before: impl Fn(usize) -> &'t [Expr<'t>],
    ) -> Vec<Value> {
        let mut held = Vec::with_capacity(exprs.len());
        for (index, expr) in exprs.iter().enumerate() {
            let value = self.expression(expr);
            let is_steady = match value {
                Value::Constant(_) => true,
                Value::Register(register) => {
                    register < self.next_local() && !self.is_among(value, stored_before(index))
                }
                _ => false,
            };
            let stays = is_steady && index >= calls_until;
            if stays
                && ending.or(exprs.last()).is_some_and(|it| !self.is_on_cursor_line(last(it.span)))
            {
                // Lua copies the value here.
                self.report_line();
            }
            held.push(if stays { value } else { Value::Register(self.push(value)) });
        }
        held
    }

    /// Copies the variables in `place` that `targets` assign.
    fn shield(&mut self, place: Place, targets: &[Expr<'_>]) -> Place {
        match place {
            Place::Environment { env, name, at } if self.is_among(Value::Upvalue(env), targets) => {
                let table = Value::Register(self.push(Value::Upvalue(env)));
                Place::Field { table, key: Value::Constant(name), at }
            }
            Place::Field { table, key, at } => {
                let [table, key] = [table, key].map(|held| match self.is_among(held, targets) {
                    true => Value::Register(self.push(held)),
                    false => held,
                });
                Place::Field { table, key, at }
            }
            _ => place,
        }
    }

    /// Whether `value` may be a variable that one of `targets` names.
    fn is_among(&mut self, value: Value, targets: &[Expr<'_>]) -> bool {
        if targets.len() > MAX_COMPARED {
            return !matches!(value, Value::Constant(_));
        }
        targets.iter().any(|target| {
            self.local_target(target).is_some_and(|id| {
                let place = self.variable(id, target.span.start);
                self.load(place) == value
            })
        })
    }

    fn are_distinct_variables(&self, targets: &[Expr<'_>]) -> bool {
        let is_new = |(index, target)| {
            let id = self.local_target(target);
            id.is_some() && targets[..index].iter().all(|earlier| self.local_target(earlier) != id)
        };
        targets.len() <= MAX_COMPARED && targets.iter().enumerate().all(is_new)
    }

    fn local_target(&self, target: &Expr<'_>) -> Option<VariableId> {
        target.name()?.variable().filter(|id| !self.shared.homes[id.index()].is_global)
    }

    pub(super) fn update(&mut self, update: &Update<'a>) {
        let at = update.operator_at;
        let calls = matches!(&update.change, Change::Apply(_, operand) if has_call(operand));
        let place = self.target(&update.target, calls);
        let old = self.load(place);
        self.cursor = at;
        let new = match &update.change {
            Change::Apply(BinaryOperator::Coalesce, operand) => {
                return self.store_if_nil(place, old, operand);
            }
            Change::Apply(BinaryOperator::Concat, operand) => self.append_to(old, operand, at),
            Change::Apply(operator, operand) => {
                let (lhs, rhs) = self.operand_pair(old, at, operand);
                self.operation(*operator, at, lhs, rhs)
            }
            Change::Increment => self.add_step(old, 1, at),
            Change::Decrement => self.add_step(old, -1, at),
        };
        self.store(place, new);
    }

    fn store_if_nil(&mut self, place: Place, old: Value, operand: &Expr<'a>) {
        let old = self.last_use(old);
        let skip = self.jump_if_test(Test::Nil, false, old);
        self.store_expression(place, operand);
        self.land(skip);
    }

    fn add_step(&mut self, old: Value, step: i64, at: u32) -> Value {
        let lhs = Src::Reg(self.last_use(old));
        let rhs = Src::Const(self.pool.unlisted(Literal::Small(step)));
        self.operation(BinaryOperator::Add, at, lhs, rhs)
    }
}
