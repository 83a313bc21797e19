//! The set of short strings, which does not keep them alive.
//!
//! Most strings die young. Keeping those apart lets a minor collection empty their table at once.
//! The old ones, once they are many, are split into shards, so that no step of the collector has
//! to sweep or move them all.

use hashbrown::HashTable;
use neyuki_gc::raw::{Collector, Liveness, Object};

const SHARDS: usize = 4096;
const MAX_UNSPLIT: usize = 100_000;
/// About how many strings one step of the collector visits.
const STRINGS_PER_STEP: usize = 1 << 13;

type Shard = HashTable<Member>;

/// A string with its hash, so that a table can grow without a visit to each string.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Member {
    object: Object,
    hash: u32,
}

pub(super) struct StringSet {
    young: Shard,
    /// One shard, or [`SHARDS`].
    old: Vec<Shard>,
    /// How many shards, from the first, may still hold strings that the last major cycle found dead.
    unswept: usize,
}

impl Default for StringSet {
    fn default() -> Self {
        Self { young: Shard::new(), old: vec![Shard::new()], unswept: 0 }
    }
}

impl StringSet {
    /// The string with `hash` that `is_same` accepts, or else the one that `make` gives.
    #[inline(always)]
    pub fn find_or_add(
        &mut self,
        collector: &Collector,
        hash: u32,
        is_same: impl Fn(Object) -> bool,
        make: impl FnOnce() -> Object,
    ) -> Object {
        let (shard, is_same) =
            (shard_of(hash, self.old.len()), |member: &Member| is_same(member.object));
        if let Some(&Member { object, .. }) = self.old[shard].find(spread(hash), is_same) {
            if shard < self.unswept {
                // SAFETY: a string holds no pointers, and `forget_more` has not finished.
                unsafe { collector.revive_leaf(object) };
            }
            return object;
        }
        let entry = self.young.entry(spread(hash), is_same, stored_hash);
        entry.or_insert_with(|| Member { object: make(), hash }).get().object
    }

    pub fn forget_dead(&mut self, collector: &Collector, liveness: Liveness) {
        let Self { young, old, .. } = self;
        let made = young.len();
        let mut survivors = young.iter().filter(|member| !liveness.is_dead(member.object));
        if survivors.all(|member| try_insert(old, *member)) {
            young.clear();
        } else {
            let is_moved = |member: &Member| {
                let shard = &old[shard_of(member.hash, old.len())];
                shard
                    .find(stored_hash(member), |other| { other.object } == { member.object })
                    .is_some()
            };
            young.retain(|member| !liveness.is_dead(member.object) && !is_moved(member));
            collector.note_refusal();
        }
        if made < young.capacity() / 8 {
            young.shrink_to(made * 2, stored_hash);
        }
        if liveness.is_major {
            self.unswept = self.old.len();
        } else if self.unswept == 0 && self.old.len() == 1 && self.old[0].len() > MAX_UNSPLIT {
            self.split();
        }
    }

    /// Without memory for the shards, the one table goes on serving.
    fn split(&mut self) {
        let mut shards = vec![Shard::new(); SHARDS];
        if self.old[0].iter().all(|member| try_insert(&mut shards, *member)) {
            self.old = shards;
        }
    }

    /// Sweeps some shards, and tells whether all have been.
    pub fn forget_more(&mut self, liveness: Liveness) -> bool {
        let mut visited = 0;
        while self.unswept > 0 && visited < STRINGS_PER_STEP {
            self.unswept -= 1;
            let shard = &mut self.old[self.unswept];
            visited += shard.len();
            shard.retain(|member| !liveness.is_dead(member.object));
            if shard.len() < shard.capacity() / 8 {
                shard.shrink_to(shard.len() * 2, stored_hash);
            }
        }
        self.unswept == 0
    }
}

fn try_insert(shards: &mut [Shard], member: Member) -> bool {
    let shard = &mut shards[shard_of(member.hash, shards.len())];
    let has_room = shard.try_reserve(1, stored_hash).is_ok();
    if has_room {
        shard.insert_unique(stored_hash(&member), member, stored_hash);
    }
    has_room
}

/// The first shard gets twice as many strings as the last, so that they do not all grow at once.
#[inline(always)]
fn shard_of(hash: u32, shards: usize) -> usize {
    if shards == 1 {
        return 0;
    }
    let fraction = u64::from(hash.wrapping_mul(0x9E37_79B9) >> 16);
    ((fraction * (fraction + (2 << 16)) / 3 * SHARDS as u64) >> 32) as usize
}

/// A table takes its position from the low bits and its tag from the high ones.
#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn stored_hash(member: &Member) -> u64 {
    spread(member.hash)
}
