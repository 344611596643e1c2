//! Legal moves, from the board and the rules as data.

mod captures;
mod hops;

use self::captures::Capturer;
use crate::{Color, Direction, Duplicates, Move, MoveList, Position, Square, SquareSet, Variant};

/// One side's view of a position. Every method is inlined, so that where the variant and the
/// colour are constants, the rules and the board fold into the code.
#[derive(Clone, Copy)]
struct View {
    variant: Variant,
    color: Color,
    men: SquareSet,
    kings: SquareSet,
    enemies: SquareSet,
    enemy_kings: SquareSet,
    empty: SquareSet,
}

/// Evaluates `$body` with a colour's [`View`], in code specialised for English checkers.
macro_rules! with_view {
    ($position:expr, $color:expr, |$view:ident| $body:expr) => {
        match ($position.variant(), $color) {
            (Variant::English, Color::White) => {
                let $view = View::new($position, Variant::English, Color::White);
                $body
            }
            (Variant::English, Color::Black) => {
                let $view = View::new($position, Variant::English, Color::Black);
                $body
            }
            (variant, color) => {
                let $view = View::new($position, variant, color);
                $body
            }
        }
    };
}

impl View {
    #[inline(always)]
    fn new(position: &Position, variant: Variant, color: Color) -> View {
        let (pieces, enemies) = (position.pieces(color), position.pieces(!color));
        let has_lost = variant.rules().royal && !pieces.intersects(position.royals());
        let active = if has_lost { SquareSet::EMPTY } else { pieces };
        View {
            variant,
            color,
            men: active & !position.kings(),
            kings: active & position.kings(),
            enemies,
            enemy_kings: enemies & position.kings(),
            empty: variant.board().squares() & !(pieces | enemies),
        }
    }

    #[inline(always)]
    fn men_capture(&self, direction: Direction) -> bool {
        let backward = self.variant.board().is_backward(direction, self.color);
        !backward || self.variant.rules().men_capture_backward
    }

    #[inline(always)]
    fn victims_of_men(&self) -> SquareSet {
        let any = self.variant.rules().men_capture_kings;
        if any {
            self.enemies
        } else {
            self.enemies & !self.enemy_kings
        }
    }

    /// The pieces that can capture in one direction, found backwards from the landing squares.
    #[inline(always)]
    fn capturers_towards(&self, direction: Direction) -> SquareSet {
        let (board, back) = (self.variant.board(), direction.reverse());
        let exposed = board.step(self.empty, back);
        let mut in_line = board.step(exposed & self.enemies, back);
        let mut capturers = in_line & self.kings;
        if self.men_capture(direction) {
            capturers |= board.step(exposed & self.victims_of_men(), back) & self.men;
        }
        while self.variant.rules().kings_fly() && !self.kings.is_empty() && !in_line.is_empty() {
            in_line = board.step(in_line & self.empty, back);
            capturers |= in_line & self.kings;
        }
        capturers
    }

    #[inline(always)]
    fn capturers(&self) -> SquareSet {
        let [a, b, c, d] = Direction::ALL;
        self.capturers_towards(a)
            | self.capturers_towards(b)
            | self.capturers_towards(c)
            | self.capturers_towards(d)
    }

    #[inline(always)]
    fn push_quiet_moves(&self, direction: Direction, moves: &mut MoveList) {
        let board = self.variant.board();
        let men = if board.is_backward(direction, self.color) {
            SquareSet::EMPTY
        } else {
            self.men
        };
        for from in (men | self.kings) & board.step(self.empty, direction.reverse()) {
            let is_man = men.contains(from);
            let mut next = board.neighbour(from, direction);
            while let Some(to) = next {
                let crowns = is_man && board.crowning_row(self.color).contains(to);
                moves.0.push(Move {
                    captured: SquareSet::EMPTY,
                    from,
                    to,
                    crowns,
                });
                if is_man || !self.variant.rules().kings_fly() {
                    break;
                }
                next = board
                    .neighbour(to, direction)
                    .filter(|&next| self.empty.contains(next));
            }
        }
    }

    /// The squares that a single step in one direction reaches.
    #[inline(always)]
    fn steps(&self, direction: Direction) -> SquareSet {
        let board = self.variant.board();
        let movers = if board.is_backward(direction, self.color) {
            self.kings
        } else {
            self.kings | self.men
        };
        board.step(movers, direction) & self.empty
    }

    #[inline(always)]
    fn count_quiet_moves(&self, direction: Direction) -> u32 {
        let (board, mut count) = (self.variant.board(), self.steps(direction).len());
        if self.variant.rules().kings_fly() {
            let mut reached = board.step(self.kings, direction) & self.empty;
            while !reached.is_empty() {
                reached = board.step(reached, direction) & self.empty;
                count += reached.len();
            }
        }
        count
    }

    #[inline(always)]
    fn is_drawn_by_rule(&self, position: &Position) -> bool {
        self.variant.rules().one_against_one_draws && position.is_one_against_one_by_rule()
    }

    #[inline(always)]
    fn push_moves(&self, position: &Position, duplicates: Duplicates, moves: &mut MoveList) {
        let capturers = self.capturers();
        if !capturers.is_empty() {
            self.push_captures(capturers, duplicates, moves);
        } else if !self.is_drawn_by_rule(position) {
            let [a, b, c, d] = Direction::ALL;
            self.push_quiet_moves(a, moves);
            self.push_quiet_moves(b, moves);
            self.push_quiet_moves(c, moves);
            self.push_quiet_moves(d, moves);
        }
    }

    #[inline(always)]
    fn count_moves(&self, position: &Position, duplicates: Duplicates) -> u32 {
        let capturers = self.capturers();
        if !capturers.is_empty() {
            let mut moves = MoveList::default();
            self.push_captures(capturers, duplicates, &mut moves);
            moves.len() as u32
        } else if self.is_drawn_by_rule(position) {
            0
        } else {
            let [a, b, c, d] = Direction::ALL;
            self.count_quiet_moves(a)
                + self.count_quiet_moves(b)
                + self.count_quiet_moves(c)
                + self.count_quiet_moves(d)
        }
    }

    #[inline(always)]
    fn is_over(&self, position: &Position) -> bool {
        let [a, b, c, d] = Direction::ALL;
        let steps = self.steps(a) | self.steps(b) | self.steps(c) | self.steps(d);
        (steps.is_empty() || self.is_drawn_by_rule(position)) && self.capturers().is_empty()
    }

    #[inline(always)]
    fn push_captures(&self, capturers: SquareSet, duplicates: Duplicates, moves: &mut MoveList) {
        if self.only_hops() {
            for from in capturers {
                self.push_hops(from, duplicates, moves);
            }
        } else {
            self.push_ranked_captures(capturers, duplicates, moves);
        }
    }

    fn push_ranked_captures(
        self,
        capturers: SquareSet,
        duplicates: Duplicates,
        moves: &mut MoveList,
    ) {
        let mut best_rank = 0;
        Capturer::each_capture(self, capturers, &mut |capture, rank, _| {
            if rank > best_rank {
                best_rank = rank;
                moves.0.clear();
            }
            if rank == best_rank && (duplicates == Duplicates::Kept || !moves.contains(&capture)) {
                moves.0.push(capture);
            }
        });
    }
}

impl Position {
    /// The legal moves, one for each distinct result. With none, the game is over, and its value is
    /// [`value_without_moves`](Self::value_without_moves).
    #[inline]
    pub fn moves(&self) -> MoveList {
        let mut moves = MoveList::default();
        self.fill_moves(&mut moves);
        moves
    }

    /// As [`moves`](Self::moves), replacing the contents of a list that the caller keeps.
    #[inline]
    pub fn fill_moves(&self, moves: &mut MoveList) {
        self.fill_counted_moves(Duplicates::Merged, moves);
    }

    /// The legal moves, each as often as a perft convention counts it.
    pub(crate) fn fill_counted_moves(&self, duplicates: Duplicates, moves: &mut MoveList) {
        moves.0.clear();
        with_view!(self, self.turn(), |view| view
            .push_moves(self, duplicates, moves));
    }

    /// The length of the list that `fill_counted_moves` would give.
    pub(crate) fn count_moves(&self, duplicates: Duplicates) -> u32 {
        with_view!(self, self.turn(), |view| view.count_moves(self, duplicates))
    }

    /// Whether the mover has no legal move. It is quicker than listing them.
    pub fn is_over(&self) -> bool {
        with_view!(self, self.turn(), |view| view.is_over(self))
    }

    /// Whether a colour could capture if it were to move.
    pub fn can_capture(&self, color: Color) -> bool {
        with_view!(self, color, |view| !view.capturers().is_empty())
    }

    /// Every route by which a legal move can be played: its first square, then each landing square.
    ///
    /// A flying king that runs straight over two pieces may touch any square between them. That is
    /// one route, written with the square right behind the first piece.
    pub fn routes(&self, chosen: Move) -> Vec<Vec<Square>> {
        if !chosen.is_capture() {
            return vec![vec![chosen.from, chosen.to]];
        }
        let view = View::new(self, self.variant(), self.turn());
        let mut ranked = Vec::new();
        Capturer::each_capture(view, chosen.from.set(), &mut |capture, rank, route| {
            if capture == chosen {
                ranked.push((rank, route.to_vec()));
            }
        });
        // In Italian, the order in which the same pieces are taken can make a route illegal.
        let best_rank = ranked.iter().map(|(rank, _)| *rank).max();
        ranked
            .into_iter()
            .filter(|(rank, _)| Some(*rank) == best_rank)
            .map(|(_, route)| route)
            .collect()
    }
}
