//! The games of a match as PDN. Both games of a pair are added in one write, and the file is all that a
//! later run needs to go on.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use crownhead::pdn::{Item, MoveNumber, Notation, Reader, Record, ReplayedGame};
use crownhead::{Color, Error, Game, Position, Value, Variant};

use super::MatchArgs;
use super::referee::PlayedGame;
use super::tally::Tally;
use crate::failure::bad_usage;

/// Games count for one match only if they agree in this tag, and in their players.
const CONDITIONS: &str = "Conditions";
const FORFEIT: &str = "forfeit: ";

pub struct GamesFile {
    path: PathBuf,
    file: File,
    /// The first engine and the second.
    names: [String; 2],
    conditions: String,
    /// The first positions of each pair that the file had.
    played: HashMap<u32, Vec<Position>>,
}

impl GamesFile {
    /// Opens or makes the file, and adds the games that it has to the tally.
    pub fn open(
        path: &Path,
        args: &MatchArgs,
        variant: Variant,
        tally: &mut Tally,
    ) -> Result<GamesFile, Error> {
        let failed = |error| Error::io(path, &error);
        let file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path);
        let name = |place, command: &str, parameters: &[String]| {
            let words = format!("{place}: {command} {}", parameters.join(" "));
            Vec::from_iter(words.split_whitespace()).join(" ")
        };
        let tables = args
            .adjudicate
            .map(|pieces| format!(" adjudicate={pieces}"));
        let level = args.level.text(args.level.time);
        let mut games = GamesFile {
            path: path.to_owned(),
            file: file.map_err(failed)?,
            names: [
                name(1, &args.first, &args.first_param),
                name(2, &args.second, &args.second_param),
            ],
            conditions: format!("{variant} {level}{}", tables.unwrap_or_default()),
            played: HashMap::new(),
        };
        if let Err(std::fs::TryLockError::WouldBlock) = games.file.try_lock() {
            return Err(games.refusal("another match is writing to it"));
        }
        if path.is_file() {
            games.read(variant, tally)?;
        }
        Ok(games)
    }

    fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        bad_usage(format!("{cause}; give --out another name")).at(self.path.display())
    }

    /// For a file that is sound as far as it has been read.
    fn damage(&self, cause: impl std::fmt::Display) -> Error {
        match 2 * self.played.len() {
            0 => self.refusal(cause),
            games => bad_usage(format!(
                "{cause}; to go on, delete what follows game {games}"
            ))
            .at(self.path.display()),
        }
    }

    fn read(&mut self, variant: Variant, tally: &mut Tally) -> Result<(), Error> {
        let mut first_game = None;
        for record in Reader::new(&self.file) {
            let record = record.map_err(|error| self.damage(error))?;
            let game = record.replay(variant).map_err(|it| self.damage(it))?;
            let foreign = || self.refusal(format!("game {} is of another match", record.number));
            let (pair, outcome) = self.outcome(&record, &game).ok_or_else(foreign)?;
            match first_game.take() {
                None => first_game = Some((pair, outcome)),
                Some((own, first)) if own == pair && !self.played.contains_key(&pair) => {
                    tally.add_outcomes([first, outcome]);
                    let positions = game.plies.iter().map(|ply| ply.before).chain([game.end]);
                    self.played.insert(pair, positions.take(41).collect());
                }
                Some(_) => return Err(foreign()),
            }
        }
        let is_empty = self.file.metadata().is_ok_and(|it| it.len() == 0);
        match first_game {
            Some(_) => Err(self.damage("its last pair has only one game")),
            None if self.played.is_empty() && !is_empty => Err(self.refusal("it has no games")),
            None => Ok(()),
        }
    }

    /// The pair of a game of this match, the first engine's result, and whether that was a forfeit.
    fn outcome(&self, record: &Record, game: &ReplayedGame) -> Option<(u32, (Value, bool))> {
        let plays = |side: Color, name: &str| record.tag(&side.to_string()) == Some(name);
        let is_first = |&side: &Color| plays(side, &self.names[0]) && plays(!side, &self.names[1]);
        let side = Color::ALL.into_iter().find(is_first)?;
        let (pair, _) = record.tag("Round")?.split_once('.')?;
        let outcome = (
            game.result_for(side)?,
            record.tag("Termination")?.starts_with(FORFEIT),
        );
        let pair = pair.parse::<u32>().ok()?.checked_sub(1)?;
        (record.tag(CONDITIONS)? == self.conditions).then_some((pair, outcome))
    }

    /// Whether a pair is played, which must have been from this opening.
    pub fn has(&self, pair: u32, opening: &Game) -> Result<bool, Error> {
        let Some(positions) = self.played.get(&pair) else {
            return Ok(false);
        };
        match positions.get(opening.moves().len()) == Some(&opening.position()) {
            true => Ok(true),
            false => Err(self.refusal(format!("its pair {} has another opening", pair + 1))),
        }
    }

    pub fn add(&mut self, pair: u32, games: &[PlayedGame; 2]) -> Result<(), Error> {
        let text = |(game, number)| {
            self.record(game, format!("{}.{number}", pair + 1))
                .to_string()
        };
        let text = String::from_iter(games.iter().zip(1..).map(text));
        let length = self.file.metadata().map(|it| it.len());
        self.file.write_all(text.as_bytes()).map_err(|error| {
            // Half a pair, as on a full disk, would keep the match from going on.
            length.and_then(|length| self.file.set_len(length)).ok();
            Error::io(&self.path, &error)
        })
    }

    fn record(&self, played: &PlayedGame, round: String) -> Record {
        let (start, moves) = (played.game.start(), played.game.moves());
        let (variant, value) = (start.variant(), played.value);
        let value = if played.side == start.turn() {
            value
        } else {
            -value
        };
        let mut record = Record::of_position("Engine match", &start, Some(value));
        if start == Position::start(variant) {
            record.tags.retain(|tag| tag.name != "FEN");
        }
        record.set_tag("Round", &round);
        record.set_tag(&played.side.to_string(), &self.names[0]);
        record.set_tag(&(!played.side).to_string(), &self.names[1]);
        let kind = if played.is_forfeit { FORFEIT } else { "" };
        let is_normal = played.game.end().is_some();
        let termination = if is_normal {
            "normal"
        } else {
            &played.termination
        };
        record.set_tag("Termination", &format!("{kind}{termination}"));
        record.set_tag(CONDITIONS, &self.conditions);
        let mut number = MoveNumber::first(&start, variant.first_player());
        for (position, &step) in start.positions_along(moves).iter().zip(moves) {
            if !number.second || record.body.is_empty() {
                record.body.push(Item::Number(number));
            }
            record.body.push(Notation::of(variant).item(position, step));
            number = number.next();
        }
        let reason = format!("The game is {}.", played.termination);
        record
            .body
            .extend(is_normal.then_some(Item::Comment(reason)));
        record
    }
}
