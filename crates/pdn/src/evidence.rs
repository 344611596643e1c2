//! Finds the game of a file whose tags name none, from the games in which its records replay.

use crownhead_core::Variant;

use crate::{Cause, Record, RecordFault, ReplayedGame};

const GAMES: usize = Variant::ALL.len();
/// A game that fits this many records fewer than another is tried no more.
const DECISIVE_LEAD: u64 = 64;
/// After a mere slip, play seldom goes on for this many plies in another game.
const FIRM_PLIES: usize = 3;

/// What the records of a file say about the game of those whose tags name none.
///
/// The games that fit the most records are chosen. A file in numbered squares is English unless
/// that fails; one in coordinates may be any game. [`Reader::evidence`](crate::Reader::evidence)
/// gathers it ahead of the records.
#[derive(Clone, Debug, Default)]
pub struct GameEvidence {
    numbered: FitCounts,
    lettered: FitCounts,
    /// Some record has a FEN in numbers and moves in coordinates.
    mixes_squares: bool,
    /// The game of the first record, since some files tag only that.
    first_named: Option<Variant>,
    last_record: u64,
}

/// For one kind of square: how many records replay in each game.
#[derive(Clone, Debug, Default)]
struct FitCounts {
    fits: [u64; GAMES],
    /// Some record that is illegal in English goes on well beyond that in another game.
    is_firm: bool,
}

impl GameEvidence {
    /// Counts a record of the file, unless it has been counted.
    pub fn add(&mut self, record: &Record) {
        if record.number <= self.last_record {
            return;
        }
        self.last_record = record.number;
        match (record.variant(), record.is_lettered()) {
            (Ok(Some(named)), _) if record.number == 1 => self.first_named = Some(named),
            (Ok(None), Some(true)) => {
                self.mixes_squares |= record.has_lettered_fen() == Some(false);
                self.lettered.add(record);
            }
            (Ok(None), Some(false)) => self.numbered.add(record),
            _ => {}
        }
    }

    /// The record in the game that its tags name, or else in each game that the evidence leaves,
    /// the likeliest first. There is at least one.
    ///
    /// # Errors
    /// As [`Record::replay`].
    pub fn replay(&self, record: &Record) -> Result<Vec<ReplayedGame>, RecordFault> {
        if let Some(named) = record.variant()? {
            return Ok(vec![record.replay_as(named)?]);
        }
        let (games, is_english_presumed) = self.games(record);
        let (mut replayed, mut faults) = (Vec::new(), Vec::new());
        for variant in games {
            match record.replay_unnamed(variant) {
                Ok(game) => replayed.push(game),
                Err(fault) => faults.push((variant, fault)),
            }
            if is_english_presumed && replayed.is_empty() {
                break;
            }
        }
        // The game in which play goes furthest finds the fault that its writer would look for.
        let furthest = faults.into_iter().rev().max_by_key(|(_, fault)| fault.ply);
        match furthest.filter(|_| replayed.is_empty()) {
            None => Ok(replayed),
            Some((variant, mut fault)) => {
                fault.replays_as = record.other_games(&fault.cause);
                fault.replays_as.retain(|&other| other != variant);
                fault.read_as = Some(variant).filter(|&variant| variant != Variant::English);
                Err(fault)
            }
        }
    }

    /// The games that a record may be in, and whether it must replay in the first, English.
    fn games(&self, record: &Record) -> (Vec<Variant>, bool) {
        let follows_lettered = match record.is_lettered() {
            Some(is_lettered) => {
                is_lettered || self.mixes_squares && record.moves().next().is_none()
            }
            None => self.lettered.most() > self.numbered.most(),
        };
        if follows_lettered {
            let leaders = self.lettered.leaders(true);
            let named = self.first_named.filter(|named| leaders.contains(named));
            return (named.map_or(leaders, |named| vec![named]), false);
        }
        let (counts, english) = (&self.numbered, Variant::English);
        let is_other_board = |fault: RecordFault| match &*fault.cause {
            Cause::Fen(error) => error.suggested_variant().is_some(),
            _ => fault.ply == Some(1),
        };
        if counts.most() == 0 && record.replay_as(english).is_err_and(is_other_board) {
            return (vec![english, Variant::International], false);
        }
        let mut leaders = counts.leaders(false);
        let named = self.first_named.filter(|named| leaders.contains(named));
        let (leading, fitting) = (counts.of(leaders[0]), counts.of(english));
        let is_more_than_a_slip =
            leading > fitting + 1 || counts.is_firm || !has_usual_board(leaders[0]);
        if is_clear_lead(leading, fitting) && is_more_than_a_slip {
            return (named.map_or(leaders, |named| vec![named]), false);
        }
        let is_rival =
            |game: Variant| leading > fitting || Some(game) == named && !game.is_algebraic();
        leaders.retain(|&game| game != english && has_usual_board(game) && is_rival(game));
        leaders.insert(0, english);
        (leaders, true)
    }
}

/// A few records among many that fit another game are as likely to be mistyped.
fn is_clear_lead(leading: u64, other: u64) -> bool {
    leading * 4 > other * 5
}

fn has_usual_board(game: Variant) -> bool {
    game.board().size() == 8 && !game.board().is_orthogonal()
}

impl FitCounts {
    fn of(&self, game: Variant) -> u64 {
        self.fits[game as usize]
    }

    fn most(&self) -> u64 {
        self.fits.iter().copied().max().unwrap_or(0)
    }

    fn add(&mut self, record: &Record) {
        let most = self.most();
        let is_open = |game: &Variant| self.of(*game) + DECISIVE_LEAD > most;
        let open: Vec<_> = Variant::ALL.iter().copied().filter(is_open).collect();
        if open.len() == 1 {
            return;
        }
        let in_english = record.replay_unnamed(Variant::English).err();
        // A mistyped position fits some game by chance, which is no evidence without moves.
        if let Some(Cause::Fen(error)) = in_english.as_ref().map(|fault| &*fault.cause)
            && error.suggested_variant().is_none()
            && record.moves().next().is_none()
        {
            return;
        }
        let failed_at = in_english.map(|fault| fault.ply.unwrap_or(1) as usize);
        for variant in open {
            if variant == Variant::English {
                self.fits[variant as usize] += u64::from(failed_at.is_none());
            } else if let Ok(game) = record.replay_unnamed(variant) {
                self.fits[variant as usize] += 1;
                self.is_firm |=
                    failed_at.is_some_and(|ply| game.plies.len() + 1 >= ply + FIRM_PLIES);
            }
        }
    }

    /// The games that fit the most records, with those that use this kind of square first. Any
    /// small position fits a larger board, and the Turkish one, so those need a clear lead.
    fn leaders(&self, is_lettered: bool) -> Vec<Variant> {
        let mut games = Variant::ALL.to_vec();
        games.sort_by_key(|game| game.is_algebraic() != is_lettered);
        let usual = games.iter().filter(|&&game| has_usual_board(game));
        let usual = usual.map(|&game| self.of(game)).max().unwrap_or(0);
        let most = self.most();
        games.retain(|&game| match is_clear_lead(most, usual) {
            true => self.of(game) == most,
            false => {
                self.of(game) == usual
                    && (has_usual_board(game) || most == 0 && game == Variant::Turkish)
            }
        });
        games
    }
}
