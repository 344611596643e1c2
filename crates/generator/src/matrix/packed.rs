//! A matrix at a fifth to a half of its size, in a form that is read in place.
//!
//! Most half words of a plane are all zeros, or have a one for every position in them. Two bits say
//! so, and only the *mixed* half words are kept. A reader so finds rubbish in the cells that are no
//! position, and must mask it.
//!
//! Lanes go by row, then by [quad](QUAD) of the row, then by plane. The mixed half words of all come
//! first, then [`PADDING`], and then a [`Group`] for every eight lanes.

use std::io::{self, Write};

use crownhead_system::vector::{Cpu, Lane, Portable};
use crownhead_system::vectorised;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::score::{FLAG_PLANES, QUAD};

/// The mixed sets of eight lanes, their sets of zeros, and the number of mixed half words before them.
type Group = [u64; 3];
const GROUP_LANES: usize = 8;
/// A lane reads eight half words, whatever it needs. One more is added to fill a word.
const PADDING: usize = 8;
/// About this many words make a task, which stays in cache from its digest to its packing.
const TASK_WORDS: usize = 1 << 13;

/// The size of a matrix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MatrixShape {
    pub(crate) rows: u64,
    /// The words of one plane of a row.
    pub(crate) words: u64,
    pub(crate) planes: u64,
}

impl MatrixShape {
    /// Its size before it is packed.
    pub(crate) fn plain_bytes(self) -> u64 {
        self.rows
            .saturating_mul(self.words)
            .saturating_mul(8 * self.planes)
    }

    pub(crate) fn group_words(self) -> u64 {
        let lanes = self
            .rows
            .saturating_mul(self.words.div_ceil(QUAD as u64) * self.planes);
        3 * lanes.div_ceil(GROUP_LANES as u64)
    }

    /// Its packed size, with this share of its half words mixed.
    pub(crate) fn packed_bytes(self, mixed_percent: u64) -> u64 {
        let mixed = self
            .plain_bytes()
            .div_ceil(100)
            .saturating_mul(mixed_percent);
        mixed
            .saturating_add(self.group_words().saturating_mul(8))
            .saturating_add(4 * (PADDING as u64 + 1))
    }

    /// Rows that fill whole groups.
    fn task_rows(self) -> usize {
        TASK_WORDS
            .div_ceil((self.words * self.planes) as usize)
            .next_multiple_of(GROUP_LANES)
    }

    /// Whether bytes that start on a word are a packed matrix of this shape.
    pub(crate) fn fits(self, bytes: &[u8]) -> bool {
        let words = bytemuck::try_cast_slice::<_, u64>(bytes).unwrap_or_default();
        if (words.len() as u64) < self.group_words() {
            return false;
        }
        let (rows, mut count) = (PackedRows::new(words, self), 0);
        let starts_follow = rows.groups.iter().all(|&[mixed, _, start]| {
            count += u64::from(mixed.count_ones());
            start == count - u64::from(mixed.count_ones())
        });
        starts_follow && rows.mixed.len() == (count as usize + PADDING).next_multiple_of(2)
    }
}

/// A packed matrix, to read.
#[derive(Clone, Copy)]
pub(crate) struct PackedRows<'a> {
    mixed: &'a [u32],
    groups: &'a [Group],
}

impl<'a> PackedRows<'a> {
    pub(crate) fn new(words: &'a [u64], shape: MatrixShape) -> PackedRows<'a> {
        let (mixed, groups) = words.split_at(words.len() - shape.group_words() as usize);
        PackedRows {
            mixed: bytemuck::cast_slice(mixed),
            groups: groups.as_chunks().0,
        }
    }

    /// The `V` planes of a quad, which is numbered through all the rows. `V` is even.
    #[inline(always)]
    pub(crate) fn quad<C: Cpu, const V: usize>(&self, cpu: C, number: usize) -> [C::Medium; V] {
        let mut lanes = [Lane::splat(cpu, 0); V];
        for pair in 0..V / 2 {
            let lane = number * V + 2 * pair;
            let ([mixed, zeros, start], shift) =
                (self.groups[lane / GROUP_LANES], 8 * (lane % GROUP_LANES));
            let start = start as usize + (mixed & !(u64::MAX << shift)).count_ones() as usize;
            let sets = [mixed, zeros].map(|sets| (sets >> shift) as u16);
            [lanes[2 * pair], lanes[2 * pair + 1]] = cpu.expand_pair(sets, &self.mixed[start..]);
        }
        lanes
    }

    /// Starts to fetch what [`quad`](Self::quad) reads.
    #[inline(always)]
    pub(crate) fn prefetch<C: Cpu, const V: usize>(&self, cpu: C, number: usize) {
        let [_, _, start] = self.groups[number * V / GROUP_LANES];
        cpu.prefetch(&self.mixed[start as usize]);
    }
}

/// A matrix that was packed where it was solved, in pieces.
pub(crate) struct PackedMatrix<'a> {
    mixed: Vec<&'a [u32]>,
    groups: &'a [Group],
}

impl PackedMatrix<'_> {
    /// Its bytes, in order.
    pub(crate) fn pieces(&self) -> Vec<&[u8]> {
        let count: usize = self.mixed.iter().map(|piece| piece.len()).sum();
        let mixed = self.mixed.iter().map(|piece| bytemuck::cast_slice(piece));
        mixed
            .chain([padding(count), bytemuck::cast_slice(self.groups)])
            .collect()
    }

    pub(crate) fn to_words(&self) -> Vec<u64> {
        let pieces = self.pieces();
        let mut words = vec![0; pieces.iter().map(|piece| piece.len()).sum::<usize>() / 8];
        let mut room: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
        for piece in pieces {
            room.write_all(piece)
                .expect("there is room for every piece");
        }
        words
    }
}

fn padding(mixed_halves: usize) -> &'static [u8] {
    &[0; 4 * (PADDING + 1)][..4 * (PADDING + mixed_halves % 2)]
}

/// The scores, the flags and the groups of some rows.
type PackTask<'a, 'b> = (&'a mut [u64], &'b [u64], &'b mut [Group]);

/// Takes the digest of a solved matrix, and packs it.
pub(crate) struct Packer<C> {
    pub(crate) cpu: C,
    pub(crate) shape: MatrixShape,
    /// The levels of the side to move and of its opponent.
    pub(crate) levels: [u32; 2],
}

impl<C: Cpu> Packer<C> {
    /// A sum over rows, so any order of work gives the same.
    fn digest_of_rows(&self, first_row: usize, scores: &[u64]) -> u64 {
        let [mover, opponent] = self.levels.map(u64::from);
        let rows = scores.chunks((self.shape.words * self.shape.planes) as usize);
        rows.zip((mover << 56 | opponent << 48 | first_row as u64)..)
            .map(|(row, seed)| xxh3_64_with_seed(bytemuck::cast_slice(row), seed))
            .fold(0, u64::wrapping_add)
    }

    /// The shard's share of its table's digest.
    pub(crate) fn digest(&self, scores: &[u64]) -> u64 {
        let rows = self.shape.task_rows();
        let tasks = scores.par_chunks(rows * (self.shape.words * self.shape.planes) as usize);
        tasks
            .enumerate()
            .map(|(task, scores)| self.digest_of_rows(task * rows, scores))
            .reduce(|| 0, u64::wrapping_add)
    }

    /// The digest, and the matrix packed over its own `scores` and into `groups`.
    pub(crate) fn pack<'a>(
        &self,
        scores: &'a mut [u64],
        flags: &[u64],
        groups: &'a mut [u64],
    ) -> (u64, PackedMatrix<'a>) {
        let shape = self.shape;
        let rows = self.shape.task_rows();
        let words = self.shape.words as usize;
        let task_groups = MatrixShape {
            rows: rows as u64,
            ..shape
        }
        .group_words() as usize
            / 3;
        let groups: &mut [Group] = groups.as_chunks_mut().0;
        let tasks = (
            scores.par_chunks_mut(rows * words * shape.planes as usize),
            flags.par_chunks(rows * words * FLAG_PLANES),
            groups.par_chunks_mut(task_groups),
        )
            .into_par_iter();
        let pack_task =
            |buffer: &mut Vec<u32>, (task, (scores, flags, groups)): (usize, PackTask<'a, '_>)| {
                let digest = self.digest_of_rows(task * rows, scores);
                let used = |row: usize| &flags[(row * FLAG_PLANES + 1) * words..];
                let count = vectorised!(self.cpu, pack_matrix, || pack_rows(
                    self.cpu, shape, scores, used, buffer, groups
                ));
                let mixed = &mut bytemuck::cast_slice_mut(scores)[..count];
                mixed.copy_from_slice(&buffer[..count]);
                (digest, &*mixed)
            };
        let (digests, mixed): (Vec<u64>, Vec<_>) =
            tasks.enumerate().map_init(Vec::new, pack_task).unzip();
        let mut before = 0;
        for (groups, mixed) in groups.chunks_mut(task_groups).zip(&mixed) {
            groups.iter_mut().for_each(|[_, _, start]| *start += before);
            before += mixed.len() as u64;
        }
        (
            digests.into_iter().fold(0, u64::wrapping_add),
            PackedMatrix { mixed, groups },
        )
    }
}

/// A quad from the start of some words, of which only those under `mask` count.
#[inline(always)]
fn quad_at<L: Lane<QUAD>>(cpu: L::Cpu, words: &[u64], mask: L) -> L {
    let padded = || std::array::from_fn(|word| words.get(word).copied().unwrap_or(0));
    L::load(cpu, &words.first_chunk().copied().unwrap_or_else(padded)).and(mask)
}

/// Packs rows as if they were the first. `used` gives the cells of a row that are positions. Returns
/// the number of half words that it put in `mixed`.
#[inline(always)]
fn pack_rows<'a, C: Cpu>(
    cpu: C,
    shape: MatrixShape,
    scores: &[u64],
    used: impl Fn(usize) -> &'a [u64],
    mixed: &mut Vec<u32>,
    groups: &mut [Group],
) -> usize {
    let (words, planes) = (shape.words as usize, shape.planes as usize);
    mixed.resize(mixed.len().max(2 * scores.len() + PADDING), 0);
    let all = C::Medium::splat(cpu, u64::MAX);
    let last = cpu.halves_outside((0xff00u16 >> (2 * (words.wrapping_neg() % QUAD))) as u8);
    let (mut count, mut lane, mut group) = (0, 0, [0; 3]);
    for row in 0..scores.len() / (words * planes) {
        let (used, scores) = (used(row), &scores[row * words * planes..]);
        for word in (0..words.div_ceil(QUAD)).map(|quad| QUAD * quad) {
            let used = quad_at(
                cpu,
                &used[word..],
                if word + QUAD < words { all } else { last },
            );
            for plane in 0..planes {
                let (classes, halves) =
                    cpu.compress(quad_at(cpu, &scores[plane * words + word..], used), used);
                mixed[count..count + 8].copy_from_slice(&halves);
                count += classes.mixed.count_ones() as usize;
                group[0] |= u64::from(classes.mixed) << (8 * (lane % GROUP_LANES));
                group[1] |= u64::from(classes.zeros) << (8 * (lane % GROUP_LANES));
                lane += 1;
                if lane % GROUP_LANES == 0 {
                    groups[lane / GROUP_LANES - 1] =
                        std::mem::replace(&mut group, [0, 0, count as u64]);
                }
            }
        }
    }
    if let Some(unfilled) = groups.get_mut(lane / GROUP_LANES) {
        *unfilled = group;
    }
    count
}

/// Writes the packed form of a plain matrix, as scratch of format 1 holds it.
pub(crate) fn repack(shape: MatrixShape, plain: &[u64], out: &mut dyn Write) -> io::Result<()> {
    let (used, mut mixed, mut before) = (vec![u64::MAX; shape.words as usize], Vec::new(), 0);
    let mut groups = vec![[0; 3]; shape.group_words() as usize / 3];
    let task = MatrixShape {
        rows: shape.task_rows() as u64,
        ..shape
    };
    let tasks = plain.chunks(task.plain_bytes() as usize / 8);
    for (scores, groups) in tasks.zip(groups.chunks_mut(task.group_words() as usize / 3)) {
        let count = pack_rows(Portable, shape, scores, |_| &used, &mut mixed, groups);
        groups
            .iter_mut()
            .for_each(|[_, _, start]| *start += before as u64);
        out.write_all(bytemuck::cast_slice(&mixed[..count]))?;
        before += count;
    }
    out.write_all(padding(before))?;
    out.write_all(bytemuck::cast_slice(&groups))
}
