//! Guards on a table's metatable, and on what that holds.

use neyuki_vm::tier::Lineage;
use neyuki_vm::{Metamethod, Table};

use super::*;

impl<'gc> Builder<'_, 'gc> {
    pub(super) fn known_metatable(&mut self, object: Val<'gc>) -> Option<Val<'gc>> {
        let is_table = self.type_of(object) == Type::Table;
        let own = self.state.virtual_object(object).filter(|_| is_table).map(|it| it.metatable);
        own.or_else(|| self.recall(object, Part::Metatable))
    }

    /// The lineage of the tables that have `metatable`, if that is known.
    pub(super) fn known_lineage(&self, metatable: Val<'gc>) -> Option<Lineage<'gc>> {
        if let Val::Const(metatable) = metatable {
            return Some(Lineage::Metatable(metatable.as_table()));
        }
        let parent = self.recall(metatable, Part::Field(self.draft.name_of(Metamethod::Index)))?;
        Some(Lineage::Parent(self.known_shape(metatable)?, parent.constant()?.as_table()?))
    }

    /// Guards that a table's metatable is `expected`.
    pub(super) fn expect_metatable(
        &mut self,
        object: Val<'gc>,
        expected: Option<Table<'gc>>,
    ) -> Reached {
        self.expect_lineage(object, Lineage::Metatable(expected))
    }

    pub(super) fn expect_lineage(&mut self, object: Val<'gc>, lineage: Lineage<'gc>) -> Reached {
        const REASON: &str = "a table had another metatable";
        let named = Val::Const(lineage.table().into());
        let Lineage::Parent(shape, _) = lineage else {
            if self.known_metatable(object) != Some(named) {
                let table = self.address(object, Type::Table)?;
                let is_same = self.has_metatable(table, named);
                self.check(is_same, REASON);
                self.note(object, Part::Metatable, named);
            }
            return Ok(());
        };
        if self.recall(object, Part::Parent) != Some(named) {
            let table = self.address(object, Type::Table)?;
            self.test_parent(table, shape.to_bits(), named, |this, holds| {
                this.check(holds, REASON)
            });
            self.note(object, Part::Parent, named);
            for metamethod in [Metamethod::NewIndex, Metamethod::Len] {
                if shape.lacks(metamethod) {
                    self.note(object, Part::Lack(metamethod), Val::NIL);
                }
            }
        }
        Ok(())
    }

    /// Goes to `otherwise` unless the table at `table` is of `lineage`.
    pub(super) fn require_lineage(
        &mut self,
        table: ir::Value,
        lineage: Lineage<'gc>,
        otherwise: Block,
    ) {
        let named = Val::Const(lineage.table().into());
        let require = |this: &mut Self, holds| this.divert(holds, false, otherwise, &[]);
        match lineage {
            Lineage::Parent(shape, _) => self.test_parent(table, shape.to_bits(), named, require),
            Lineage::Metatable(_) => {
                let is_same = self.has_metatable(table, named);
                require(self, is_same);
            }
        }
    }

    fn has_metatable(&mut self, table: ir::Value, expected: Val<'gc>) -> ir::Value {
        let (actual, expected) =
            (self.load(table, layout::METATABLE), self.known_address(expected, Type::Table));
        self.ir.ins().icmp(IntCC::Equal, actual, expected)
    }

    /// Has `require` see to it that the metatable exists, is of `shape` and holds `parent` first.
    fn test_parent(
        &mut self,
        table: ir::Value,
        shape: u64,
        parent: Val<'gc>,
        require: impl Fn(&mut Self, ir::Value),
    ) {
        let metatable = self.load(table, layout::METATABLE);
        require(self, metatable);
        let actual = self.load_u32(metatable, layout::SHAPE);
        let is_alike = self.test(IntCC::Equal, actual, shape);
        require(self, is_alike);
        let fields = self.load(metatable, layout::FIELDS);
        let (actual, parent) = (self.load(fields, 0), self.boxed(parent));
        let is_same = self.ir.ins().icmp(IntCC::Equal, actual, parent);
        require(self, is_same);
    }

    /// Whether the table is known to have no `metamethod`.
    pub(super) fn is_known_to_lack(&mut self, object: Val<'gc>, metamethod: Metamethod) -> bool {
        match self.known_metatable(object) {
            _ if self.recall(object, Part::Lack(metamethod)).is_some() => true,
            Some(Val::Const(metatable)) => metatable.as_table().is_none_or(|it| {
                self.draft.assume_metamethod(it, metamethod).is_some_and(Value::is_nil)
            }),
            Some(metatable) => self.known_shape(metatable).is_some_and(|it| it.lacks(metamethod)),
            None => false,
        }
    }

    /// Goes to `otherwise` unless the table at `table` certainly lacks `metamethod`.
    pub(super) fn require_lack(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        metamethod: Metamethod,
        otherwise: Block,
    ) {
        if self.is_known_to_lack(object, metamethod) {
            return;
        }
        let (metatable, lacks) = (self.load(table, layout::METATABLE), self.block());
        if self.ir.func.layout.is_cold(self.current_block()) {
            self.ir.func.layout.set_cold(lacks);
        }
        self.divert(metatable, false, lacks, &[]);
        let shape = self.load_u32(metatable, layout::SHAPE);
        let may_have = self.has_any(shape, layout::shape_bit(metamethod));
        self.branch(may_have, otherwise, lacks);
        self.switch_to(lacks);
    }

    /// Guards that the table at `table` certainly lacks `metamethod`.
    pub(super) fn expect_lack(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        metamethod: Metamethod,
    ) {
        if !self.is_known_to_lack(object, metamethod) {
            let refused = self.exit_block("a table had a metamethod");
            self.require_lack(object, table, metamethod, refused);
            self.note(object, Part::Lack(metamethod), Val::NIL);
        }
    }
}
