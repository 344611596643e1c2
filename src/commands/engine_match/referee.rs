//! One game between two engines, by the rules and the clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crownhead::tables::Tables;
use crownhead::{Cancel, Color, Error, Game, Value};
use crownhead_engine::hub::Numbering;

use super::Level;
use super::hub_engine::HubEngine;

const DEFAULT_MOVE_TIME: Duration = Duration::from_millis(50);
/// A game with no move-count rule is drawn after so many plies with no capture or man's move.
const MOST_QUIET_PLIES: usize = 100;

impl Level {
    fn move_time(self) -> Option<Duration> {
        let is_open = self.time.is_none() && self.nodes.is_none() && self.depth.is_none();
        self.move_time.or(is_open.then_some(DEFAULT_MOVE_TIME))
    }

    pub fn is_timed(self) -> bool {
        self.time.or(self.move_time()).is_some()
    }

    /// The arguments of Hub's `level`, for an engine that has this much left on any clock.
    pub fn text(self, clock: Option<Duration>) -> String {
        let seconds = |key, time: Option<Duration>| Some(format!("{key}={}", time?.as_secs_f64()));
        let parts = [
            seconds("time", clock),
            seconds("inc", self.inc),
            seconds("move-time", self.move_time()),
            self.nodes.map(|nodes| format!("nodes={nodes}")),
            self.depth.map(|depth| format!("depth={depth}")),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(" ")
    }
}

pub struct PlayedGame {
    pub game: Game,
    /// The side of the first engine.
    pub side: Color,
    /// Its result.
    pub value: Value,
    /// Why the game ended.
    pub termination: String,
    pub is_forfeit: bool,
    /// For each engine, the time of each move.
    pub times: [Vec<Duration>; 2],
}

impl PlayedGame {
    pub fn forfeit(&self) -> Option<String> {
        let loser = if self.value == Value::Loss {
            "first"
        } else {
            "second"
        };
        let words = || format!("the {loser} engine forfeits: {}", self.termination);
        self.is_forfeit.then(words)
    }
}

pub struct Referee {
    pub level: Level,
    /// Those that end a game.
    pub tables: Arc<Tables>,
    pub cancel: Cancel,
}

impl Referee {
    /// A game from an opening, in which the engine `mover` has the next move.
    pub fn play(
        &self,
        engines: &mut [HubEngine; 2],
        mut mover: usize,
        opening: &Game,
    ) -> Result<PlayedGame, Error> {
        engines.iter_mut().try_for_each(HubEngine::new_game)?;
        let (mut game, turn) = (opening.clone(), opening.position().turn());
        let side = if mover == 0 { turn } else { !turn };
        let (mut clocks, mut times) = ([self.level.time; 2], [Vec::new(), Vec::new()]);
        let mut quiet_plies = 0;
        let (value, termination, is_forfeit) = loop {
            if let Some((value, termination)) = self.ruling(&game, quiet_plies)? {
                break (value, termination, false);
            }
            let increment = self.level.inc.unwrap_or_default();
            let allowed = clocks[mover].map(|left| left.saturating_add(increment));
            let (level, started) = (self.level.text(clocks[mover]), Instant::now());
            let said = engines[mover].choose(&game, &level, allowed.or(self.level.move_time()))?;
            let (taken, position) = (started.elapsed(), game.position());
            times[mover].push(taken);
            let read = |text: String| Numbering::Game.parse_move(&position, &text);
            let played = match said.map(read) {
                Ok(_) if allowed.is_some_and(|it| taken > it) => {
                    Err("it ran out of time".to_owned())
                }
                Ok(played) => played.map_err(|illegal| illegal.0),
                Err(answer) => Err(format!("it gave no move in {position}: {answer}")),
            };
            match played {
                Ok(played) => {
                    game.play(played)?;
                    quiet_plies = (quiet_plies + 1) * usize::from(!position.is_conversion(played));
                }
                Err(cause) => break (Value::Loss, cause, true),
            }
            (clocks[mover], mover) = (allowed.map(|it| it - taken), 1 - mover);
        };
        Ok(PlayedGame {
            game,
            side,
            value: if mover == 0 { value } else { -value },
            termination,
            is_forfeit,
            times,
        })
    }

    /// The mover's result and the reason, if the game is over.
    fn ruling(&self, game: &Game, quiet_plies: usize) -> Result<Option<(Value, String)>, Error> {
        if let Some(end) = game.end() {
            return Ok(Some((end.value(), end.to_string())));
        } else if quiet_plies >= MOST_QUIET_PLIES {
            return Ok(Some((
                Value::Draw,
                "adjudicated for lack of progress".to_owned(),
            )));
        } else if game.position().occupied().len() > self.tables.max_pieces() {
            return Ok(None);
        }
        let value = self.tables.probe(&game.position())?;
        Ok(value.map(|value| (value, "adjudicated by the tables".to_owned())))
    }
}
