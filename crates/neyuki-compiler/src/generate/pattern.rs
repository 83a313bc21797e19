//! `match` and its patterns.

use neyuki_syntax::ast::{Arm, Match, Name, Pattern, Word};

use super::condition::Branch;
use super::enumeration::{ENUM_KEY, VARIANT_KEY};
use super::jump::{Jumps, UNKNOWN};
use super::value::Value;
use super::{Generator, UNDECIDED, last};
use crate::bytecode::{Comparison, Op, Reg, Role, Src, Test};

impl<'a> Generator<'a, '_> {
    pub(super) fn match_statement(&mut self, choice: &Match<'a>) {
        let level = self.frame.level;
        self.push_expression(&choice.subject);
        let subject = self.declare(Role::State);
        // Only the last `default` can run, but the others' constants and functions are listed too.
        let cases = choice.arms.iter().filter(|arm| arm.pattern.is_some());
        let defaults = choice.arms.iter().rev().filter(|arm| arm.pattern.is_none());
        let mut arms = cases.chain(defaults).peekable();
        let mut done = Jumps::NONE;
        while let Some(arm) = arms.next() {
            let misses = self.arm(arm, subject);
            if arms.peek().is_some() {
                let jumps = self.jump();
                done = self.join(done, jumps);
            }
            self.land(misses);
        }
        self.restore(level);
        self.land(done);
    }

    /// Gives the jumps that are taken if the arm does not fit.
    fn arm(&mut self, arm: &Arm<'a>, subject: Reg) -> Jumps {
        let level = self.frame.level;
        self.cursor = arm.header.start;
        let mut misses = arm.pattern.as_ref().map_or(Jumps::NONE, |it| self.pattern(it, subject));
        if let Some(guard) = &arm.guard {
            let refused = self.branch(guard, Branch::on(false, last(guard.span)));
            misses = self.join(misses, refused);
        }
        self.block(&arm.block);
        self.restore(level);
        misses
    }

    /// Declares what `pattern` binds, and gives the jumps that are taken if it does not fit.
    fn pattern(&mut self, pattern: &Pattern<'a>, subject: Reg) -> Jumps {
        match pattern {
            Pattern::Literal(expr) => {
                let literal = self.expression(expr);
                self.jump_if_equal(subject, literal, false)
            }
            Pattern::Bind(name) => {
                self.initialize(name, Value::Register(subject));
                Jumps::NONE
            }
            Pattern::Member(enumeration, variant) => {
                self.member_pattern(enumeration, *variant, subject)
            }
            Pattern::Variant { enumeration, variant, fields } => {
                let mut misses = self.test_variant(subject, *variant);
                if let Some(enumeration) = enumeration {
                    let other = self.jump_if_tag(subject, ENUM_KEY, *enumeration, false);
                    misses = self.join(misses, other);
                }
                for (index, field) in (1..).zip(*fields) {
                    let unfit = self.item_pattern(field, subject, index);
                    misses = self.join(misses, unfit);
                }
                misses
            }
        }
    }

    fn item_pattern(&mut self, pattern: &Pattern<'a>, subject: Reg, index: usize) -> Jumps {
        let item = self.push_item(subject, index);
        if !matches!(pattern, Pattern::Bind(_)) {
            self.declare(Role::Internal);
        }
        self.pattern(pattern, item)
    }

    fn member_pattern(&mut self, enumeration: &Name, variant: Word, subject: Reg) -> Jumps {
        let other = self.test_variant(subject, variant);
        let word = Word { symbol: enumeration.symbol, span: enumeration.span };
        let fits = self.jump_if_tag(subject, ENUM_KEY, word, true);
        self.land(other);
        let place = self.name(enumeration);
        let table = self.load(place);
        let place = self.field(table, variant, false);
        let member = self.load(place);
        self.free_temporaries();
        let misses = self.jump_if_equal(subject, member, false);
        self.land(fits);
        misses
    }

    /// Jumps unless `subject` is a table tagged as `variant`.
    fn test_variant(&mut self, subject: Reg, variant: Word) -> Jumps {
        self.cursor = variant.span.start;
        let no_table = self.jump_if_test(Test::Table, false, subject);
        let other = self.jump_if_tag(subject, VARIANT_KEY, variant, false);
        self.join(no_table, other)
    }

    fn jump_if_tag(&mut self, table: Reg, key: &'a str, tag: Word, expect: bool) -> Jumps {
        let key = Src::Const(self.pool.unlisted(key));
        let found = self.loaded(Op::GetIndex { dst: UNDECIDED, table, key }, self.cursor);
        let (found, tag) = (self.last_use(found), self.word(tag));
        self.jump_if_equal(found, Value::Constant(tag), expect)
    }

    fn jump_if_equal(&mut self, lhs: Reg, rhs: Value, expect: bool) -> Jumps {
        let (lhs, rhs) = (Src::Reg(lhs), self.source(rhs));
        self.free_temporaries();
        let op = Op::JumpCompare { comparison: Comparison::Equal, expect, lhs, rhs, to: UNKNOWN };
        self.jump_if(op, self.cursor)
    }
}
