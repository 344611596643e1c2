//! What the network is told about a position, always from the mover's end of the board.
//!
//! *Inputs* feed the wide layer: the pieces, the question and the tables. *Cues* feed the narrow layer
//! directly, since the wide one is slow to learn them: the patterns in windows of four by four squares,
//! each king paired with each piece, the material and each side's freedom.

// Iterator adapters are not always inlined into code with other CPU features, so the loops index.
#![allow(clippy::needless_range_loop)]

use crownhead_certificate::{Aim, Claim};
use crownhead_core::{Color, Position, Square, SquareSet, Variant};
use crownhead_tables::Tables;

use super::freedom::{self, Freedom};
use super::table_extent::{COVERAGES, Coverage, TableExtent};

/// The question that is asked: a hold or a win, of the mover or of its opponent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Head(u8);

pub(crate) const HEADS: usize = 4;

impl Head {
    #[inline(always)]
    pub fn of(turn: Color, claim: Claim) -> Head {
        Head(2 * u8::from(claim.aim == Aim::Win) + u8::from(claim.side != turn))
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0) % HEADS
    }

    /// Where its pieces' inputs begin. The side that endless play suits sees them otherwise than the other.
    #[inline(always)]
    pub fn first_piece_input(self) -> usize {
        usize::from((self.0 ^ self.0 >> 1) & 1) * PIECES
    }
}

/// Every board is scaled to the 32 squares of the English one.
const SQUARES: usize = 32;
/// The mover's man and king, and the opponent's, on each square.
const PIECES: usize = 4 * SQUARES;
/// Tables of 3 pieces or fewer are the first size.
const TABLE_SIZES: usize = 8;
const VARIANTS: usize = 16;
const TABLE_INPUTS: usize = 2 * PIECES;
const VARIANT_INPUTS: usize = TABLE_INPUTS + HEADS * (TABLE_SIZES + COVERAGES);
pub(crate) const INPUTS: usize = VARIANT_INPUTS + VARIANTS;

/// The pieces beyond the tables' reach, from one fewer up.
const EXCESSES: usize = 18;
const NEAR_EXCESSES: usize = 10;
/// The mover's lead, of up to five either way. A level position counts twice, by who has the move.
const BALANCES: usize = 12;
const MEN: usize = 13;
const KINGS: usize = 4;
const STEPS: usize = 10;
const OFFERS: usize = 3;

/// Each head has its own cues of these kinds.
const FORCE_CUES: usize = 0;
const BALANCE_CUES: usize = FORCE_CUES + 2 * MEN * KINGS;
const KING_CUES: usize = BALANCE_CUES + COVERAGES * EXCESSES * BALANCES;
const FREEDOM_CUES: usize = KING_CUES + 2 * NEAR_EXCESSES * KINGS * KINGS;
const RISK_CUES: usize = FREEDOM_CUES + 2 * STEPS * OFFERS * 2;
const HEAD_CUES: usize = RISK_CUES + STEPS * STEPS;
const PAIR_CUES: usize = HEADS * HEAD_CUES;
/// The patterns come last, since only English has them.
const PATTERN_CUES: usize = PAIR_CUES + PIECES / 2 * PIECES;

/// The corner of each window. It has eight squares, each empty, the mover's or the opponent's.
const WINDOWS: [(usize, usize); 13] = [
    (0, 0),
    (0, 2),
    (0, 4),
    (2, 0),
    (2, 2),
    (2, 4),
    (4, 0),
    (4, 2),
    (4, 4),
    (1, 1),
    (1, 3),
    (3, 1),
    (3, 3),
];
const WINDOW_PATTERNS: usize = 3usize.pow(8);

/// Each head has a middle layer for each of these stages, by its excess.
const STAGES: [u8; NEAR_EXCESSES] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2];
pub(crate) const MIDDLES: usize = HEADS * 3;

/// An answer adds two rows of output weights: its head's, and one for how near the tables are.
const HEAD_OUTPUTS: usize = 1 + COVERAGES * NEAR_EXCESSES;
pub(crate) const OUTPUTS: usize = HEADS * HEAD_OUTPUTS;

/// How many cues a game has.
pub(crate) fn cue_count(variant: Variant) -> usize {
    PATTERN_CUES + usize::from(variant == Variant::English) * WINDOWS.len() * WINDOW_PATTERNS
}

/// The number of each window's pattern, in base three. It is a sum over the pieces.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Patterns([u16; 16]);

impl Patterns {
    /// Adds the piece of an input, or with a `sign` of -1 takes it away.
    #[inline(always)]
    pub fn change(&mut self, input: usize, sign: i16) {
        let digits = &PIECE_DIGITS[input % PIECES].0;
        for lane in 0..digits.len() {
            self.0[lane] = self.0[lane].wrapping_add(digits[lane].wrapping_mul(sign as u16));
        }
    }
}

static PIECE_DIGITS: [Patterns; PIECES] = {
    let (mut digits, mut pair) = ([Patterns([0; 16]); PIECES], 0);
    while pair < PIECES * WINDOWS.len() {
        let (input, window) = (pair % PIECES, pair / PIECES);
        let (square, owner) = (input % SQUARES, 1 + input / (2 * SQUARES));
        let (row, column) = (square / 4, 2 * (square % 4) + (square / 4 + 1) % 2);
        let down = row.wrapping_sub(WINDOWS[window].0);
        let across = column.wrapping_sub(WINDOWS[window].1);
        if down < 4 && across < 4 {
            digits[input].0[window] = owner as u16 * 3u16.pow((2 * down + across / 2) as u32);
        }
        pair += 1;
    }
    digits
};

/// Finds features for one game and one set of tables.
#[derive(Clone)]
pub(crate) struct FeatureExtractor {
    variant: Variant,
    /// For each colour to move, where each square lies on the scaled board, seen from its end.
    scaled: [[u8; 64]; 2],
    odd_rows: SquareSet,
    /// For a hold, and for a win.
    reaches: [TableExtent; 2],
}

impl FeatureExtractor {
    pub fn new(tables: &Tables) -> FeatureExtractor {
        let board = tables.variant().board();
        let last = board.size() - 1;
        let scale = |line: u32| (line * 7 + last / 2) / last;
        let is_mirrored = board.square_at(last as i32, 0).is_none();
        let mut scaled = [[0; 64]; 2];
        for square in board.squares() {
            let column = match is_mirrored {
                true => last - board.column(square),
                false => board.column(square),
            };
            let index = (4 * scale(board.row(square)) + scale(column) / 2) as u8;
            scaled[Color::White as usize][square.index()] = index;
            scaled[Color::Black as usize][square.index()] = SQUARES as u8 - 1 - index;
        }
        let squares = board.squares().into_iter();
        FeatureExtractor {
            variant: tables.variant(),
            scaled,
            odd_rows: squares
                .filter(|&square| board.row(square) % 2 == 1)
                .collect(),
            reaches: [Aim::Hold, Aim::Win].map(|aim| TableExtent::of(tables, aim)),
        }
    }

    #[inline(always)]
    fn reach(&self, head: Head) -> TableExtent {
        self.reaches[head.index() / 2]
    }

    /// How many pieces must go before a table can show a hold.
    #[inline]
    pub fn pieces_beyond_tables(&self, position: &Position) -> u32 {
        (position.occupied().len()).saturating_sub(self.reaches[0].pieces)
    }

    /// The inputs that every position has.
    pub fn constant_inputs(&self, head: Head) -> [usize; 3] {
        let reach = self.reach(head);
        let first = TABLE_INPUTS + head.index() * (TABLE_SIZES + COVERAGES);
        [
            first + capped(reach.pieces.saturating_sub(3), TABLE_SIZES),
            first + TABLE_SIZES + reach.coverage as usize,
            VARIANT_INPUTS + self.variant as usize % VARIANTS,
        ]
    }

    /// The input of the piece on a square, counted from its head's first.
    #[inline(always)]
    pub fn input(&self, position: &Position, square: Square) -> usize {
        let is_enemy = position.pieces(!position.turn()).contains(square);
        let kind = 2 * usize::from(is_enemy) + usize::from(position.kings().contains(square));
        kind * SQUARES + usize::from(self.scaled[position.turn() as usize][square.index() % 64])
    }

    #[inline(always)]
    pub fn for_each_pattern_cue(&self, patterns: &Patterns, mut visit: impl FnMut(usize)) {
        if self.variant == Variant::English {
            for window in 0..WINDOWS.len() {
                visit(PATTERN_CUES + window * WINDOW_PATTERNS + usize::from(patterns.0[window]));
            }
        }
    }

    #[inline(always)]
    pub fn for_each_other_cue(
        &self,
        position: &Position,
        head: Head,
        mut visit: impl FnMut(usize),
    ) {
        if !position.kings().is_empty() {
            let (mut inputs, mut count) = ([0u8; 64], 0);
            for square in position.occupied() {
                inputs[count % 64] = self.input(position, square) as u8;
                count += 1;
            }
            for king in position.kings() {
                let input = self.input(position, king);
                let first =
                    PAIR_CUES + (input / (2 * SQUARES) * SQUARES + input % SQUARES) * PIECES;
                for index in 0..count {
                    visit(first + usize::from(inputs[index % 64]));
                }
            }
        }

        let (reach, first) = (self.reach(head), head.index() * HEAD_CUES);
        let sides = [
            position.pieces(position.turn()),
            position.pieces(!position.turn()),
        ];
        let (freedoms, mut crowns) = (freedom::of_both(position), 0);
        for side in 0..2 {
            let kings = (sides[side] & position.kings() & !position.royals()).len();
            let men = capped((sides[side] & !position.kings()).len(), MEN);
            visit(first + FORCE_CUES + (side * MEN + men) * KINGS + capped(kings, KINGS));
            crowns = crowns * KINGS + capped((kings + 1).saturating_sub(reach.kings), KINGS);

            let Freedom {
                safe_steps,
                offers,
                is_threatened,
                ..
            } = freedoms[side];
            let steps =
                (side * STEPS + capped(safe_steps, STEPS)) * OFFERS + capped(offers, OFFERS);
            visit(first + FREEDOM_CUES + 2 * steps + usize::from(is_threatened));
        }
        let risks = capped(freedoms[0].unsafe_steps, STEPS) * STEPS;
        visit(first + RISK_CUES + risks + capped(freedoms[1].unsafe_steps, STEPS));

        let excess = excess(position, reach);
        let nearness = usize::from(reach.coverage == Coverage::Bounds) * NEAR_EXCESSES
            + capped(excess, NEAR_EXCESSES);
        visit(first + KING_CUES + nearness * KINGS * KINGS + crowns);

        // Who has "the move" decides many level endings, and a sum of weights cannot find a parity.
        let (own, other) = (sides[0].len(), sides[1].len());
        let has_the_move = (position.occupied() & self.odd_rows).len() % 2 == 1;
        let balance = match (own == other) & has_the_move {
            true => BALANCES - 1,
            false => capped(
                (own + BALANCES as u32 / 2 - 1).saturating_sub(other),
                BALANCES - 1,
            ),
        };
        let distance = reach.coverage as usize * EXCESSES + capped(excess, EXCESSES);
        visit(first + BALANCE_CUES + distance * BALANCES + balance);
    }

    #[inline(always)]
    pub fn middle(&self, position: &Position, head: Head) -> usize {
        let stage = STAGES[capped(excess(position, self.reach(head)), NEAR_EXCESSES)];
        usize::from(stage) * HEADS + head.index()
    }

    #[inline(always)]
    pub fn outputs(&self, position: &Position, head: Head) -> [usize; 2] {
        let (reach, first) = (self.reach(head), head.index() * HEAD_OUTPUTS);
        let nearness = reach.coverage as usize * NEAR_EXCESSES
            + capped(excess(position, reach), NEAR_EXCESSES);
        [first, first + 1 + nearness]
    }
}

#[inline(always)]
fn excess(position: &Position, reach: TableExtent) -> u32 {
    (position.occupied().len() + 1).saturating_sub(reach.pieces)
}

#[inline(always)]
fn capped(count: u32, choices: usize) -> usize {
    (count as usize).min(choices - 1)
}
