//! Looking up a computed key that is no item. Inline, each site has branch predictions of its own.

use super::*;

/// Where control goes after a lookup.
#[derive(Clone, Copy)]
pub(super) struct Probed {
    /// With the address of the key's value, which may be nil.
    pub found: Block,
    pub absent: Block,
    /// If the VM must look.
    pub unknown: Block,
}

impl<'gc> Builder<'_, 'gc> {
    /// Ends the current path with a lookup of `key`, which is not virtual.
    pub(super) fn probe(&mut self, table: ir::Value, key: Val<'gc>, to: Probed) {
        let (kind, key, hashed) = (self.type_of(key), self.boxed(key), self.block());
        if Type::String.is_within(kind) {
            let (tag, other) = (self.shift_right(key, layout::TAG_SHIFT), self.block());
            let is_name = self.test(IntCC::Equal, tag, layout::SHORT_STRING >> layout::TAG_SHIFT);
            self.divert(is_name, false, other, &[]);
            let shape = self.load_u32(table, layout::SHAPE);
            let index = self.mask(shape, u16::MAX.into());
            let is_dictionary = self.test(IntCC::Equal, index, layout::DICTIONARY);
            self.divert(is_dictionary, true, hashed, &[]);
            self.probe_shape(table, shape, key, to);
            self.switch_to(other);
        }
        for by_bits in [Type::Small, Type::Table].into_iter().filter(|it| it.is_within(kind)) {
            let is_by_bits = self.is_type(key, by_bits);
            self.divert(is_by_bits, true, hashed, &[]);
        }
        self.jump(to.unknown, &[]);
        self.switch_to(hashed);
        self.probe_hash_part(table, key, to);
    }

    fn probe_shape(&mut self, table: ir::Value, shape: ir::Value, name: ir::Value, to: Probed) {
        let (spread_name, stride) = (self.shift_right(name, 4), self.word(layout::SHAPE_STRIDE));
        let spread_shape = self.ir.ins().imul(shape, stride);
        let hash = self.ir.ins().bxor(spread_name, spread_shape);
        let position = self.mask(hash, layout::FIELD_LOOKUPS - 1);
        let (bytes, start) =
            (self.shift_left(position, 4), self.word(layout::field_lookups(self.cx)));
        let answer = self.ir.ins().iadd(start, bytes);
        for (known, wanted) in [(self.load(answer, 0), name), (self.load_u32(answer, 8), shape)] {
            let is_same = self.ir.ins().icmp(IntCC::Equal, known, wanted);
            self.divert(is_same, false, to.unknown, &[]);
        }
        let slot = self.load_u32(answer, 12);
        let is_absent = self.test(IntCC::Equal, slot, u32::MAX.into());
        self.divert(is_absent, true, to.absent, &[]);
        let fields = self.load(table, layout::FIELDS);
        let place = self.element(fields, slot);
        self.jump(to.found, &[place]);
    }

    /// Nothing with other bits can equal `key`.
    fn probe_hash_part(&mut self, table: ir::Value, key: ir::Value, to: Probed) {
        let (hash, seeded) =
            (self.load(table, layout::HASH), self.flip(key, layout::hash_seed(self.cx)));
        let multiplier = self.word(layout::HASH_MULTIPLIER);
        let (high, low) =
            (self.ir.ins().umulhi(seeded, multiplier), self.ir.ins().imul(seeded, multiplier));
        let (low, mask) = (self.shift_right(low, 32), self.load_u32(hash, layout::INDEX_MASK));
        let (folded, capacity) =
            (self.ir.ins().bxor(high, low), self.load_u32(hash, layout::ENTRY_CAPACITY));
        let entry_bytes = self.shift_left(capacity, 4);
        let (index, (step, position)) = (self.ir.ins().iadd(hash, entry_bytes), self.meeting(I64));
        self.meet(step, &[folded]);

        let slot = self.ir.ins().band(position, mask);
        let slot_bytes = self.shift_left(slot, 2);
        let place = self.ir.ins().iadd(index, slot_bytes);
        let number = self.load_u32(place, layout::ENTRIES);
        self.divert(number, false, to.absent, &[]);
        let bytes = self.shift_left(number, 4);
        let end = self.ir.ins().iadd(hash, bytes);
        let (candidate, value) =
            (self.load(end, layout::ENTRIES - 16), self.offset(end, (layout::ENTRIES - 8).into()));
        let is_key = self.ir.ins().icmp(IntCC::Equal, candidate, key);
        self.divert(is_key, true, to.found, &[value]);
        let next = self.offset(slot, 1);
        self.jump(step, &[next]);
    }
}
