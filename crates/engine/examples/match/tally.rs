//! The score of a match, and its error bars.

use std::fmt;
use std::time::Duration;

use crownhead_core::Value;

/// The standard errors that hold 95% of a normal distribution.
const CONFIDENCE: f64 = 1.96;

#[derive(Default)]
pub struct Tally {
    /// The first player's losses, draws and wins.
    results: [u32; 3],
    /// Its share of each pair's points. The games of a pair are not independent, but the pairs are.
    shares: Vec<f64>,
    /// For each player: its moves, their time, and the longest.
    moves: [(u32, Duration, Duration); 2],
    /// The games lost by an illegal move or on time.
    pub forfeits: u32,
}

impl Tally {
    pub fn add_pair(&mut self, values: [Value; 2]) {
        values
            .iter()
            .for_each(|&value| self.results[value as usize] += 1);
        self.shares
            .push(f64::from(values[0] as u8 + values[1] as u8) / 4.0);
    }

    pub fn add_move(&mut self, player: usize, taken: Duration) {
        let (moves, time, longest) = self.moves[player];
        self.moves[player] = (moves + 1, time + taken, longest.max(taken));
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([losses, draws, wins], pairs) = (self.results, self.shares.len() as f64);
        let mean = self.shares.iter().sum::<f64>() / pairs;
        let squares: f64 = self.shares.iter().map(|share| (share - mean).powi(2)).sum();
        let error = CONFIDENCE * (squares / (pairs - 1.0).max(1.0) / pairs).sqrt();
        let elo = |share: f64| -400.0 * (1.0 / share.clamp(0.0, 1.0) - 1.0).log10();
        let [least, likeliest, most] = [mean - error, mean, mean + error].map(elo);
        let [mean, error] = [mean, error].map(|share| 100.0 * share);
        writeln!(
            f,
            "The first player: {wins} won, {draws} drawn, {losses} lost"
        )?;
        writeln!(
            f,
            "Score {mean:.1}% ± {error:.1}, Elo {likeliest:+.0} ({least:+.0} to {most:+.0}), at 95%"
        )?;
        for (player, (moves, time, longest)) in (1..).zip(self.moves) {
            let mean = time / moves.max(1);
            writeln!(
                f,
                "Player {player}: {moves} moves of {mean:.1?}, the longest of {longest:.1?}"
            )?;
        }
        write!(
            f,
            "{} forfeits by an illegal move or on time",
            self.forfeits
        )
    }
}
