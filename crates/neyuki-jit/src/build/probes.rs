//! The first step of looking up a computed key that is no item. Inline, each site has branch
//! predictions of its own. Whatever one step does not settle is left to the VM.

use super::*;

impl Builder<'_, '_> {
    /// Ends the current path. If one step settles the lookup of `key`, which is of type `kind`,
    /// control goes to `found` with the raw value.
    pub(super) fn probe(
        &mut self,
        table: ir::Value,
        key: ir::Value,
        kind: Type,
        found: Block,
        otherwise: Block,
    ) {
        let (hashed, is_small) = (self.block(), self.is_type(key, Type::Small));
        if Type::Small.is_within(kind) {
            self.divert(is_small, true, hashed, &[]);
        }
        if Type::String.is_within(kind) {
            let (tag, shape) =
                (self.shift_right(key, layout::TAG_SHIFT), self.load_u32(table, layout::SHAPE));
            let is_name = self.test(IntCC::Equal, tag, layout::SHORT_STRING >> layout::TAG_SHIFT);
            self.divert(is_name, false, otherwise, &[]);
            let is_dictionary = self.test(IntCC::Equal, shape, layout::DICTIONARY);
            self.divert(is_dictionary, true, hashed, &[]);
            self.probe_shape(table, shape, key, found, otherwise);
        } else {
            self.jump(otherwise, &[]);
        }
        self.switch_to(hashed);
        self.probe_hash_part(table, key, found, otherwise);
    }

    fn probe_shape(
        &mut self,
        table: ir::Value,
        shape: ir::Value,
        name: ir::Value,
        found: Block,
        otherwise: Block,
    ) {
        let (spread_name, stride) = (self.shift_right(name, 4), self.word(layout::SHAPE_STRIDE));
        let spread_shape = self.ir.ins().imul(shape, stride);
        let hash = self.ir.ins().bxor(spread_name, spread_shape);
        let position = self.mask(hash, layout::FIELD_LOOKUPS - 1);
        let (bytes, start) =
            (self.shift_left(position, 4), self.word(layout::field_lookups(self.cx)));
        let answer = self.ir.ins().iadd(start, bytes);
        for (known, wanted) in [(self.load(answer, 0), name), (self.load_u32(answer, 8), shape)] {
            let is_same = self.ir.ins().icmp(IntCC::Equal, known, wanted);
            self.divert(is_same, false, otherwise, &[]);
        }
        let (slot, nil) = (self.load_u32(answer, 12), self.word(layout::NIL));
        let is_absent = self.test(IntCC::Equal, slot, u32::MAX.into());
        self.divert(is_absent, true, found, &[nil]);
        let fields = self.load(table, layout::FIELDS);
        let place = self.element(fields, slot);
        let value = self.load(place, 0);
        self.jump(found, &[value]);
    }

    /// `key` is a small integer or a short string, which nothing with other bits can equal.
    fn probe_hash_part(
        &mut self,
        table: ir::Value,
        key: ir::Value,
        found: Block,
        otherwise: Block,
    ) {
        let (hash, seed) = (self.load(table, layout::HASH), self.load(self.vm, layout::HASH_SEED));
        let (seeded, multiplier) =
            (self.ir.ins().bxor(key, seed), self.word(layout::HASH_MULTIPLIER));
        let (high, low) =
            (self.ir.ins().umulhi(seeded, multiplier), self.ir.ins().imul(seeded, multiplier));
        let (low, mask) = (self.shift_right(low, 32), self.load_u32(hash, layout::INDEX_MASK));
        let (folded, capacity) =
            (self.ir.ins().bxor(high, low), self.load_u32(hash, layout::ENTRY_CAPACITY));
        let slot = self.ir.ins().band(folded, mask);
        let (entry_bytes, slot_bytes) = (self.shift_left(capacity, 4), self.shift_left(slot, 2));
        let index = self.ir.ins().iadd(hash, entry_bytes);
        let place = self.ir.ins().iadd(index, slot_bytes);
        let (number, nil) = (self.load_u32(place, layout::ENTRIES), self.word(layout::NIL));
        self.divert(number, false, found, &[nil]);
        let bytes = self.shift_left(number, 4);
        let end = self.ir.ins().iadd(hash, bytes);
        let (candidate, value) =
            (self.load(end, layout::ENTRIES - 16), self.load(end, layout::ENTRIES - 8));
        let is_key = self.ir.ins().icmp(IntCC::Equal, candidate, key);
        self.divert(is_key, true, found, &[value]);
        self.jump(otherwise, &[]);
    }
}
