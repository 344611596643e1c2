//! A lane of 256 columns as eight half words, of which most are all zeros or all ones.

/// Which half words of a lane must be kept, and what the others are. Each has a bit in both sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HalfClasses {
    /// Those that have both zeros and ones.
    pub mixed: u8,
    /// Those that are all zeros. The rest are all ones.
    pub zeros: u8,
}

#[repr(align(32))]
pub(super) struct HalfTable(pub(super) [[u32; 8]; 256]);

/// For each set of half words: the place of each among those of the set, or all ones if it is not in it.
pub(super) static PLACES: HalfTable = {
    let mut table = [[u32::MAX; 8]; 256];
    let mut cell = 0;
    while cell < 256 * 8 {
        let (set, half) = (cell / 8, cell % 8);
        if set >> half & 1 == 1 {
            table[set][half] = (set & ((1 << half) - 1)).count_ones();
        }
        cell += 1;
    }
    HalfTable(table)
};

/// For each set of half words, its members in order.
pub(super) static MEMBERS: HalfTable = {
    let mut table = [[0; 8]; 256];
    let mut cell = 0;
    while cell < 256 * 8 {
        let (set, half) = (cell / 8, cell % 8);
        if set >> half & 1 == 1 {
            table[set][PLACES.0[set][half] as usize] = half as u32;
        }
        cell += 1;
    }
    HalfTable(table)
};

#[inline(always)]
pub(super) fn outside(set: u8) -> [u32; 8] {
    let mut halves = PLACES.0[usize::from(set)];
    for half in &mut halves {
        *half = (*half as i32 >> 31) as u32;
    }
    halves
}

/// No branch depends on the classes, which are too mixed to predict.
#[inline(always)]
pub(super) fn expand(classes: HalfClasses, mixed: &[u32; 8]) -> [u32; 8] {
    let places = &PLACES.0[usize::from(classes.mixed)];
    let unmixed = outside(classes.mixed);
    let mut halves = outside(classes.zeros);
    for half in 0..8 {
        let kept = mixed[places[half] as usize % 8];
        halves[half] = halves[half] & unmixed[half] | kept & !unmixed[half];
    }
    halves
}

#[inline(always)]
pub(super) fn compress(halves: [u32; 8], used: [u32; 8]) -> (HalfClasses, [u32; 8]) {
    // Masks and a union, in place of flags and shifts, are what a compiler makes vectors of.
    let mut sets = 0;
    for half in 0..8 {
        let zero = u32::from(halves[half] == 0).wrapping_neg();
        let full = u32::from(halves[half] == used[half]).wrapping_neg();
        sets |= zero & 0x100 << half | !(zero | full) & 1 << half;
    }
    let [mixed, zeros, ..] = sets.to_le_bytes();
    let kept = MEMBERS.0[usize::from(mixed)].map(|half| halves[half as usize % 8]);
    (HalfClasses { mixed, zeros }, kept)
}
