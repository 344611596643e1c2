//! The score of a match, its error bars, and the sequential test.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crownhead::Value;
use serde::Serialize;

use super::referee::PlayedGame;

/// The standard errors that hold 95% of a normal distribution.
const CONFIDENCE: f64 = 1.96;
/// The log-likelihood ratio at which either hypothesis is wrongly accepted in one test of 20: ln 19.
const DECISIVE_RATIO: f64 = 2.944;
/// The variance counts so many imagined pairs of each outcome, or a few equal pairs would seem certain.
const PRIOR_PAIRS: f64 = 0.25;

/// Two differences in Elo, the lower first.
#[derive(Clone, Copy)]
pub struct Hypotheses([f64; 2]);

impl FromStr for Hypotheses {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Hypotheses, Self::Err> {
        let elo = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|it: &f64| it.abs() <= 1000.0)
        };
        let both = (text.split_once(',')).and_then(|(low, high)| Some([elo(low)?, elo(high)?]));
        let both = both.filter(|[low, high]| low < high).map(Hypotheses);
        both.ok_or("give two differences in Elo, the lower first, such as 0,10")
    }
}

#[derive(Default)]
pub struct Tally {
    hypotheses: Option<Hypotheses>,
    /// The first engine's losses, draws and wins.
    results: [u32; 3],
    /// The pairs by its half points. The games of a pair are not independent, but the pairs are.
    pairs: [u32; 5],
    forfeits: u32,
    /// For each engine, the moves of this run, their time, and the longest.
    moves: [(u32, Duration, Duration); 2],
}

/// The result of a match, for the first engine.
#[derive(Serialize)]
pub struct Summary {
    games: u32,
    wins: u32,
    draws: u32,
    losses: u32,
    pairs: [u32; 5],
    score: f64,
    margin: f64,
    /// Null in JSON if an engine has every point.
    elo: f64,
    pub forfeits: u32,
    llr: Option<f64>,
    /// The difference in Elo that the sequential test has accepted.
    pub accepted: Option<f64>,
    mean_move_seconds: [f64; 2],
    longest_move_seconds: [f64; 2],
}

fn elo_of(score: f64) -> f64 {
    -400.0 * (1.0 / score.clamp(0.0, 1.0) - 1.0).log10() + 0.0
}

fn score_of(elo: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf(-elo / 400.0))
}

impl Tally {
    pub fn new(hypotheses: Option<Hypotheses>) -> Tally {
        Tally {
            hypotheses,
            ..Tally::default()
        }
    }

    pub fn games(&self) -> u32 {
        self.results.iter().sum()
    }

    pub fn add(&mut self, games: &[PlayedGame; 2]) {
        self.add_outcomes(games.each_ref().map(|it| (it.value, it.is_forfeit)));
        for game in games {
            for ((moves, time, longest), times) in self.moves.iter_mut().zip(&game.times) {
                *moves += times.len() as u32;
                *time += times.iter().sum();
                *longest = times.iter().copied().fold(*longest, Duration::max);
            }
        }
    }

    /// Adds a pair: the first engine's results, and whether each was a forfeit.
    pub fn add_outcomes(&mut self, outcomes: [(Value, bool); 2]) {
        for (value, is_forfeit) in outcomes {
            self.results[value as usize] += 1;
            self.forfeits += u32::from(is_forfeit);
        }
        self.pairs[outcomes[0].0 as usize + outcomes[1].0 as usize] += 1;
    }

    pub fn summary(&self) -> Summary {
        let count = f64::from(self.games() / 2);
        let mean = |prior: f64, of_share: &dyn Fn(f64) -> f64| {
            let term =
                |(halves, &pairs)| (f64::from(pairs) + prior) * of_share(halves as f64 / 4.0);
            self.pairs.iter().enumerate().map(term).sum::<f64>() / (count + 5.0 * prior)
        };
        let score = if count > 0.0 {
            mean(0.0, &|it| it)
        } else {
            0.5
        };
        let variance = mean(PRIOR_PAIRS, &|share| (share - score).powi(2));
        // The normal approximation of the likelihood ratio, over pairs.
        let test = self.hypotheses.map(|Hypotheses(elos)| {
            let [low, high] = elos.map(score_of);
            let llr = count * (high - low) * (2.0 * score - low - high) / (2.0 * variance);
            let accepted = elos[usize::from(llr > 0.0)];
            (llr, (llr.abs() >= DECISIVE_RATIO).then_some(accepted))
        });
        let [losses, draws, wins] = self.results;
        Summary {
            games: self.games(),
            wins,
            draws,
            losses,
            pairs: self.pairs,
            score,
            margin: CONFIDENCE * (variance / count.max(1.0)).sqrt(),
            elo: elo_of(score),
            forfeits: self.forfeits,
            llr: test.map(|it| it.0),
            accepted: test.and_then(|it| it.1),
            mean_move_seconds: self.moves.map(|it| (it.1 / it.0.max(1)).as_secs_f64()),
            longest_move_seconds: self.moves.map(|it| it.2.as_secs_f64()),
        }
    }
}

impl Summary {
    /// The score so far, in one line.
    pub fn progress(&self) -> String {
        let (games, score, margin) = (self.games, 100.0 * self.score, 100.0 * self.margin);
        let llr = self.llr.map(|llr| format!(", LLR {llr:+.2}"));
        format!(
            "After {games} games: {score:.1}% ± {margin:.1}{}",
            llr.unwrap_or_default()
        )
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary {
            wins,
            draws,
            losses,
            elo,
            ..
        } = self;
        writeln!(
            f,
            "The first engine: {wins} won, {draws} drawn, {losses} lost"
        )?;
        let [least, most] = [-self.margin, self.margin].map(|it| elo_of(self.score + it));
        let (score, margin) = (100.0 * self.score, 100.0 * self.margin);
        write!(
            f,
            "Score {score:.1}% ± {margin:.1}, Elo {elo:+.0} ({least:+.0} to {most:+.0}), at 95%"
        )?;
        match (self.llr, self.accepted) {
            (Some(llr), Some(elo)) => write!(f, "\nThe test accepts {elo:+} Elo (LLR {llr:+.2})")?,
            (Some(llr), _) => write!(
                f,
                "\nThe test is open (LLR {llr:+.2} of ±{DECISIVE_RATIO:.2})"
            )?,
            _ => {}
        }
        let times = self.mean_move_seconds.iter().zip(self.longest_move_seconds);
        for (engine, (mean, longest)) in ["first", "second"].iter().zip(times) {
            if longest > 0.0 {
                write!(
                    f,
                    "\nThe {engine} engine took {mean:.3} s a move, and at most {longest:.3} s"
                )?;
            }
        }
        match self.forfeits {
            0 => Ok(()),
            games => write!(f, "\nGames forfeited: {games}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How often the test accepts the higher hypothesis, for an engine that wins and loses so often.
    fn acceptances(win: f64, loss: f64) -> usize {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut game = || match rng.f64() {
            luck if luck < win => (Value::Win, false),
            luck if luck < win + loss => (Value::Loss, false),
            _ => (Value::Draw, false),
        };
        let test = |_: &u32| {
            let mut tally = Tally::new("0,20".parse().ok());
            while tally.summary().accepted.is_none() {
                tally.add_outcomes([game(), game()]);
            }
            tally.summary().accepted == Some(20.0)
        };
        (0..400).filter(test).count()
    }

    #[test]
    fn the_sequential_test_errs_about_once_in_twenty() {
        let lead = score_of(20.0) - 0.5;
        assert!((8..=32).contains(&acceptances(0.15, 0.15)));
        assert!((368..=392).contains(&acceptances(0.15 + lead, 0.15 - lead)));
    }
}
