//! A position with the result to expect of it, and the files of such samples.

use crownhead_core::{Color, Position, Setup, Variant};

/// What the network should answer for a position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub position: Position,
    /// The mover's expected result, from -1 to 1.
    pub result: f32,
}

/// White, Black, the kings, the royals, and the result above the side to move.
const WORDS: usize = 5;

impl Sample {
    pub fn to_bytes(samples: &[Sample]) -> Vec<u8> {
        let words = |&Sample { position, result }: &Sample| {
            let [white, black, kings, royals] = position.setup().bitboards();
            let rest = u64::from(result.to_bits()) << 32 | position.turn() as u64;
            [white, black, kings, royals, rest]
        };
        samples
            .iter()
            .flat_map(words)
            .flat_map(u64::to_le_bytes)
            .collect()
    }

    /// `None` if the bytes are not samples of this game.
    pub fn from_bytes(variant: Variant, bytes: &[u8]) -> Option<Vec<Sample>> {
        let read = |words: &[[u8; 8]; WORDS]| {
            let [bitboards @ .., rest] = words.map(u64::from_le_bytes);
            let setup = Setup::from_bitboards(variant, Color::ALL[rest as usize & 1], bitboards);
            let (position, result) = (setup.position().ok()?, f32::from_bits((rest >> 32) as u32));
            (result.abs() <= 1.0).then_some(Sample { position, result })
        };
        let samples = bytes.as_chunks().0.as_chunks().0.iter().map(read);
        bytes
            .len()
            .is_multiple_of(8 * WORDS)
            .then(|| samples.collect())?
    }
}
