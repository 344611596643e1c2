//! The scale of scores. From the middle outwards: evaluations, wins that the tables know and in which
//! progress is still to be found, wins by entering the tables, and wins by ending the game.

/// The longest line that a search follows.
pub(crate) const MAX_PLY: usize = 160;
/// The points of an evaluation for each unit of the log-odds of the expected result.
pub(crate) const LOGIT: i32 = 128;
/// What a man counts for before the network has its say.
pub(crate) const MAN: i32 = 256;
pub(crate) const MAX_EVALUATION: i32 = 4000;
/// The evaluation is added to this, so that the winner still has something to improve.
pub(crate) const KNOWN_WIN: i32 = 10_000;
/// Less the plies to the position that the tables have as won.
pub(crate) const TABLE_WIN: i32 = 20_000;
/// Less the plies to the end of the game.
pub(crate) const WIN: i32 = 30_000;
pub(crate) const INFINITE: i32 = WIN + 1;

/// Whether a score counts the plies to a win or a loss.
#[inline]
pub(crate) fn is_decided(points: i32) -> bool {
    points.abs() >= TABLE_WIN - MAX_PLY as i32
}

/// What a search thinks of a move, for the side that makes it. It is a guess, and never a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(pub(crate) i32);

impl Score {
    /// What [`men`](Self::men) gives for a win whose end the search has not seen. Hub clients take
    /// any score above 90 for a win.
    pub const WON_MEN: f32 = 91.0;

    /// The expected result, from -1 for a loss to 1 for a win. It is at an end of that range only
    /// if the search has seen the game decided.
    pub fn expected_result(self) -> f32 {
        const MOST: f32 = 0.999;
        match self.0.abs() > MAX_EVALUATION {
            true => self.0.signum() as f32,
            false => (self.0 as f32 / (2 * LOGIT) as f32)
                .tanh()
                .clamp(-MOST, MOST),
        }
    }

    /// The advantage, roughly in men. As in Scan, the end of the game is 100, less a hundredth for
    /// each ply to it.
    pub fn men(self) -> f32 {
        let size = match self.0.abs() {
            points if points > TABLE_WIN => 100.0 - (WIN - points) as f32 / 100.0,
            points if points > MAX_EVALUATION => Score::WON_MEN,
            points => points as f32 / MAN as f32,
        };
        size * self.0.signum() as f32
    }

    /// The plies to the end of the game, or to the tables, if the search has seen it decided.
    pub(crate) fn plies(self) -> Option<u32> {
        let points = self.0.abs();
        let top = if points > TABLE_WIN { WIN } else { TABLE_WIN };
        is_decided(points).then(|| top.abs_diff(points))
    }
}
