//! Bounds against exact values on every position, holes included, a word of a matrix at a time.

use std::collections::HashMap;
use std::sync::Mutex;

use crownhead_core::{Material, Variant};
use crownhead_system::vector::{Lane, Portable};
use crownhead_tables::internal::TableFile;
use crownhead_tables::{BoundLimits, Metric};

use super::budget::Budget;
use super::directory::open_table;
use super::plan::Plan;
use super::schedule::{Run, Sink};
use super::scratch::Scratch;
use crate::matrix::{PackedRows, ShardId};
use crate::side::Catalogue;
use crate::solver::{Solved, Wanted};
use crate::{Error, Goal, Options, generate};

/// A shard's material and levels, which are the same in every catalogue.
type ShardName = (Material, [u32; 2]);

struct MatrixViewer<'a> {
    catalogue: &'a Catalogue,
    files: HashMap<Material, TableFile>,
    inspect: &'a (dyn Fn(ShardName, usize, &[u64]) + Sync),
}

impl Sink for MatrixViewer<'_> {
    fn wanted(&self, shard: ShardId) -> Wanted<'_> {
        let file = &self.files[&shard.material(self.catalogue)];
        Wanted::ComparedWith(Box::new(file.pages_of(shard.levels(self.catalogue))))
    }

    fn accept(&self, solved: Solved<'_>, _: bool) -> Result<(), Error> {
        assert_eq!(solved.comparison?.cells, 0);
        let (id, catalogue) = (solved.id, self.catalogue);
        let name = (id.material(catalogue), id.levels(catalogue));
        (self.inspect)(
            name,
            id.row_words(catalogue) as usize,
            &unpacked(catalogue, id, &solved.matrix.unwrap().to_words()),
        );
        Ok(())
    }
}

/// The two planes of each row, with zeros for the cells that are no position.
fn unpacked(catalogue: &Catalogue, id: ShardId, packed: &[u64]) -> Vec<u64> {
    let matrix = PackedRows::new(packed, id.shape(catalogue, Metric::Wdl));
    let side = catalogue.level(id.rows).0;
    let [rows, columns] = [id.rows, id.columns].map(|id| catalogue.columns(id));
    let mut words = Vec::new();
    for row in 0..catalogue.slots(id.rows) as usize {
        let kings = side.king_sets().placements.get(row % side.stride());
        let pieces = rows.frames[row / side.stride()] | kings.copied().unwrap_or_default().0;
        for (plane, word) in
            (0..2).flat_map(|plane| (0..columns.words).map(move |word| (plane, word)))
        {
            let bits = matrix.quad::<_, 2>(Portable, row * columns.quads + word / 4)[plane].words()
                [word % 4];
            words.push(pieces.into_iter().fold(bits, |bits, square| {
                bits & columns.empty(square).as_flattened()[word]
            }));
        }
    }
    words
}

/// Builds a goal, and shows each matrix, with the words of its rows, once the files agree with it.
fn inspect(goal: &Goal, inspect: &(dyn Fn(ShardName, usize, &[u64]) + Sync)) {
    let db = tempfile::tempdir().unwrap();
    let options = Options::default();
    let metric = Metric::Wdl;
    generate(db.path(), goal, &options, &|_| {}).unwrap();
    let catalogue = &goal.catalogue();
    let open = |&material| {
        (
            material,
            open_table(db.path(), catalogue, material, metric).unwrap(),
        )
    };
    let files = goal.all_materials().iter().map(open).collect();
    let mut plan = Plan::new(catalogue, goal.all_materials(), |_| true, |_| false);
    // Only a matrix that is read is packed.
    for shard in Vec::from_iter(plan.units().flat_map(|unit| unit.shards())) {
        plan.readers.entry(shard).or_insert(1);
    }
    let plan = &plan;
    let run = Run {
        catalogue,
        metric,
        plan,
        budget: Budget::new(catalogue, plan, metric, &options, 0),
        scratch: &Scratch::at(db.path()),
        sink: &MatrixViewer {
            catalogue,
            files,
            inspect,
        },
        observer: &|_| {},
    };
    run.execute(&options).unwrap();
}

/// Checks every bound against the exact value. Returns how many holds of `pieces` pieces are proved
/// with one king a side, and how many there are, for the side that has just moved.
fn check_bounds(pieces: u32, exact_pieces: u8) -> [u64; 2] {
    let all = Goal::pieces(Variant::English, pieces, None).unwrap();
    let truths = Mutex::new(HashMap::new());
    inspect(&all, &|name, _, matrix| {
        drop(truths.lock().unwrap().insert(name, matrix.to_vec()))
    });
    let truths = truths.into_inner().unwrap();
    let counts = [1, 2].map(|max_kings| {
        let goal = all
            .clone()
            .with_bounds(BoundLimits::new(max_kings, exact_pieces));
        let holds = Mutex::new([0u64; 2]);
        inspect(&goal, &|name, words, matrix| {
            let mut holds = holds.lock().unwrap();
            for (bounds, truth) in matrix
                .chunks(2 * words)
                .zip(truths[&name].chunks(2 * words))
            {
                for word in 0..words {
                    let (may_win, proved) = (bounds[word], bounds[words + word]);
                    let (wins, does_hold) = (truth[word], truth[words + word]);
                    assert_eq!((wins & !may_win, proved & !does_hold), (0, 0), "{name:?}");
                    if name.0.pieces() == pieces {
                        holds[0] += u64::from(proved.count_ones());
                        holds[1] += u64::from(does_hold.count_ones());
                    }
                }
            }
        });
        holds.into_inner().unwrap()
    });
    let [one_king, two_kings] = counts.map(|[proved, truly]| proved as f64 / truly as f64);
    assert!(one_king < two_kings && two_kings < 1.0, "{counts:?}");
    counts[0]
}

#[test]
fn no_bound_of_five_pieces_contradicts_the_exact_value() {
    // The reference crate's `BoundSolution` proves as many, but takes a minute.
    assert_eq!(check_bounds(5, 3), [9_987_524, 20_482_968]);
}

#[test]
#[ignore = "takes a minute and 2 GB"]
fn no_bound_of_six_pieces_contradicts_the_exact_value() {
    let [proved, truly] = check_bounds(6, 4);
    assert!(2 * proved > truly, "{proved} of {truly}");
}
