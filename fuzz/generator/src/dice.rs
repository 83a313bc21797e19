//! Where a program's choices come from.

use fastrand::Rng;

/// Makes the choices that shape a program.
#[derive(Default)]
pub struct Dice<'a> {
    /// Gives the first choices, two bytes each.
    tape: &'a [u8],
    pub(crate) random: Rng,
}

impl<'a> Dice<'a> {
    /// The choices that `seed` stands for.
    pub fn seeded(seed: u64) -> Self {
        Self { tape: &[], random: Rng::with_seed(seed) }
    }

    /// Choices that follow `bytes` for as long as those last. A change to a late byte keeps the
    /// start of the program, so that a fuzzer can build on what it has found.
    pub fn following(bytes: &'a [u8]) -> Self {
        let (seed, tape) = bytes.split_first_chunk().unwrap_or((&[0; 8], bytes));
        Self { tape, ..Self::seeded(u64::from_le_bytes(*seed)) }
    }

    pub(crate) fn below(&mut self, end: usize) -> usize {
        let Some((next, rest)) = self.tape.split_first_chunk() else {
            return self.random.usize(..end);
        };
        self.tape = rest;
        usize::from(u16::from_le_bytes(*next)) % end
    }
}
