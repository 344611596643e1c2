use std::ops::Range;

use crownhead_tables::internal::{CellBits, HOLE};

/// How the stored cells of a file differ from the solved ones.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Differences {
    /// The cells with another value or distance.
    pub(crate) cells: u64,
    /// How many more losses, draws, wins and unknown cells the file has.
    pub(crate) surplus: [i64; 4],
}

/// The differences, or the damage that stopped the comparison.
pub(crate) type Comparison = Result<Differences, crownhead_tables::Error>;

impl Differences {
    /// Adds to a comparison, which keeps its first damage.
    pub(crate) fn merge(sum: &mut Comparison, more: Comparison) {
        match (sum.as_mut(), more) {
            (Ok(sum), Ok(more)) => {
                sum.cells += more.cells;
                sum.surplus
                    .iter_mut()
                    .zip(more.surplus)
                    .for_each(|(sum, more)| *sum += more);
            }
            (Ok(_), damage) => *sum = damage,
            (Err(_), _) => {}
        }
    }

    /// Compares a run of solved cells with the one value that the file has for them.
    pub(super) fn compare_distances(&mut self, solved: &[u16], stored: u16, leaves_out_wins: bool) {
        let is_left_out = |cell: u16| leaves_out_wins && stored == 0 && cell.is_multiple_of(2);
        let value = |cell: u16| {
            if cell == 0 {
                1
            } else {
                2 - 2 * usize::from(cell % 2)
            }
        };
        for &cell in solved
            .iter()
            .filter(|&&cell| cell != HOLE && cell != stored && !is_left_out(cell))
        {
            self.cells += 1;
            self.surplus[value(cell)] -= 1;
            self.surplus[value(stored)] += 1;
        }
    }

    /// As [`compare_distances`](Self::compare_distances), for a run of values or bounds.
    #[inline]
    pub(super) fn compare_values(&mut self, solved: &CellBits<'_>, run: Range<usize>, stored: u16) {
        for word in run.start / 64..run.end.div_ceil(64) {
            let from_start = u64::MAX << run.start.saturating_sub(64 * word);
            let in_run = from_start & u64::MAX >> (64 * (word + 1)).saturating_sub(run.end);
            let (wins, holds) = (solved.wins[word], solved.holds[word]);
            let by_value = [!holds & !wins, holds & !wins, holds & wins, wins & !holds];
            let wrong = solved.stored[word] & in_run & !by_value[usize::from(stored)];
            if wrong != 0 {
                self.cells += u64::from(wrong.count_ones());
                self.surplus[usize::from(stored)] += i64::from(wrong.count_ones());
                (0..4).for_each(|value| {
                    self.surplus[value] -= i64::from((wrong & by_value[value]).count_ones())
                });
            }
        }
    }
}
