//! What the client has set, and what each of its commands does.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;

use crownhead::{Database, Error, Game, Guide, HashTable, Monitor, Network, Position, Variant};
use crownhead_engine::hub::{self, HubError, Line, Numbering};

use super::level::SearchLimits;
use super::past::with_past;
use super::search::{Mode, Search, SearchTask};
use super::{say, say_error};
use crate::commands::best::Means;
use crate::globals::Globals;
use crate::output;

const MOST_THREADS: u64 = 1024;
const MOST_HASH_MIB: u64 = 1 << 20;
/// Scan's `tt-size` is the base-2 logarithm of a number of entries of 16 bytes.
const TT_SIZES: RangeInclusive<u64> = 16..=30;
const TT_ENTRY_BYTES: u64 = 16;

pub struct HubSession<'a> {
    globals: &'a Globals,
    db: Database,
    guides: Arc<Vec<Guide>>,
    network: Arc<Option<Network>>,
    table: Arc<HashTable>,
    threads: NonZeroUsize,
    /// With none, the size of a position tells.
    variant: Option<Variant>,
    /// Why the game that was last asked for is not played. A move by other rules would be wrong.
    refusal: Option<HubError>,
    /// None after a bad `pos`, since a move for the position before it would be illegal.
    game: Option<Game>,
    /// The game of the last `go`, of which the next position may be the sequel.
    last_searched: Option<Game>,
    numbering: Numbering,
    /// Otherwise the client's moves may change it.
    is_numbering_set: bool,
    /// The games whose tables have been looked for.
    looked_for: HashSet<Variant>,
    level: SearchLimits,
    /// The next `level` then starts afresh.
    is_level_used: bool,
    search: Option<Search>,
}

impl<'a> HubSession<'a> {
    pub fn new(means: &Means, globals: &'a Globals) -> Result<HubSession<'a>, Error> {
        let db = globals.open(means.memory.settings(means.table_pieces))?;
        Ok(HubSession {
            globals,
            guides: db.guides(&means.certificates, &Monitor::default())?.into(),
            network: means.network(db.variant())?.into(),
            table: db.hash_table(means.hash)?.into(),
            threads: NonZeroUsize::new(rayon::current_num_threads()).unwrap_or(NonZeroUsize::MIN),
            variant: globals.named_variant,
            game: Some(Position::start(db.variant()).into()),
            refusal: None,
            last_searched: None,
            numbering: Numbering::default(),
            is_numbering_set: false,
            looked_for: HashSet::new(),
            is_level_used: false,
            level: SearchLimits::default(),
            search: None,
            db,
        })
    }

    pub fn obey(&mut self, line: &Line) -> Result<ControlFlow<()>, HubError> {
        let known: &[&str] = match line.command {
            "pos" => &["pos", "start", "moves"],
            "level" => SearchLimits::ARGUMENTS,
            "go" => &["think", "ponder", "analyze"],
            "set-param" => &["name", "value"],
            _ => &[],
        };
        match line.command {
            "" => {}
            "hub" => self.introduce(),
            "init" => {
                // Listing the tables now keeps that off the first move's clock.
                if let Err(error) = self
                    .db
                    .for_variant(self.variant.unwrap_or_default())
                    .tables()
                {
                    say_error(&self.explain(&error).0);
                }
                // With no game set, the tables of any may be the ones that are meant.
                let is_lacking = |&game| self.db.for_variant(game).lacks_tables().unwrap_or(false);
                if self.variant.is_some() || Variant::ALL.iter().all(is_lacking) {
                    self.look_for_tables(self.variant.unwrap_or_default());
                }
                say("ready");
            }
            "ping" => say("pong"),
            "set-param" => self.set(line)?,
            "new-game" => {
                self.stop();
                self.table.clear();
                self.last_searched = None;
            }
            "pos" => {
                self.forget_position();
                let game = self.read_game(line)?;
                let searched = self.last_searched.as_ref();
                self.game = Some(
                    searched
                        .and_then(|past| with_past(past, &game))
                        .unwrap_or(game),
                );
            }
            "level" => {
                if std::mem::take(&mut self.is_level_used) {
                    self.level = SearchLimits::default();
                }
                self.level = self.level.with(line)?;
            }
            "go" => self.go(line),
            "ponder-hit" => self.search.iter().for_each(Search::hit),
            "stop" => self.stop(),
            "quit" => return Ok(ControlFlow::Break(())),
            unknown => {
                self.ignore(unknown);
                return Ok(ControlFlow::Continue(()));
            }
        }
        let keys = line.arguments.iter().map(|argument| argument.0);
        keys.filter(|key| !known.contains(key))
            .for_each(|key| self.ignore(key));
        Ok(ControlFlow::Continue(()))
    }

    pub fn forget_position(&mut self) {
        self.game = None;
    }

    /// Ends any search, which then gives its move.
    pub fn stop(&mut self) {
        if let Some(search) = self.search.take() {
            search.stop();
        }
    }

    /// The protocol has unknown words ignored, so that it can grow. The note is not part of it.
    fn ignore(&self, word: &str) {
        let word = output::one_line(&String::from_iter(word.chars().take(40)));
        self.globals.note(format_args!(
            "Ignoring {word}, which this engine does not know"
        ));
    }

    /// A lack of tables is noted once for each game, and outside the protocol, where an `error`
    /// would stop a client that can play on without them.
    fn look_for_tables(&mut self, variant: Variant) {
        if self.looked_for.insert(variant) {
            self.globals
                .note_lack_of_tables(&self.db.for_variant(variant));
        }
    }

    fn explain(&self, error: &Error) -> HubError {
        HubError(self.globals.advisor().explain(error))
    }

    fn introduce(&self) {
        let variants = Vec::from_iter(Variant::ALL.iter().map(|game| game.name())).join(" ");
        let variant = self.variant.map_or("auto", Variant::name);
        let (threads, hash) = (self.threads, self.table.bytes().div_ceil(1 << 20));
        let (least, most) = TT_SIZES.into_inner();
        let entries = (self.table.bytes() / TT_ENTRY_BYTES).max(1);
        let tt_size = u64::from(entries.ilog2()).clamp(least, most);
        say(format_args!(
            "id name=crownhead version={}\n\
             param name=variant value={variant} type=enum values=\"auto normal {variants}\"\n\
             param name=threads value={threads} type=int min=1 max={MOST_THREADS}\n\
             param name=hash value={hash} type=int min=1 max={MOST_HASH_MIB}\n\
             param name=tt-size value={tt_size} type=int min={least} max={most}\n\
             param name=ponder value=false type=bool\n\
             param name=numbering value=auto type=enum values=\"auto game top\"\n\
             wait",
            env!("CARGO_PKG_VERSION")
        ));
    }

    fn set(&mut self, line: &Line) -> Result<(), HubError> {
        let Some((name, value)) = line.get("name").zip(line.get("value")) else {
            return Err(HubError("set-param needs a name and a value".to_owned()));
        };
        let among = |range: RangeInclusive<u64>| {
            let number = value.parse().ok().filter(|it| range.contains(it));
            let (least, most) = range.into_inner();
            number.ok_or_else(|| HubError(format!("{name} must be from {least} to {most}")))
        };
        match (name, value) {
            ("variant", _) => self.set_variant(value)?,
            ("threads", _) => {
                let threads = among(1..=MOST_THREADS)? as usize;
                self.threads = NonZeroUsize::new(threads).unwrap_or(NonZeroUsize::MIN);
            }
            ("hash", _) => self.resize_table(among(1..=MOST_HASH_MIB)? << 20)?,
            ("tt-size", _) => self.resize_table(TT_ENTRY_BYTES << among(TT_SIZES)?)?,
            // It is the client that ponders, by `go ponder`, if it finds this parameter.
            ("ponder", "true" | "false") => {}
            ("ponder", _) => return Err(HubError("ponder is true or false".to_owned())),
            ("numbering", "auto") => self.is_numbering_set = false,
            ("numbering", "game") => {
                (self.numbering, self.is_numbering_set) = (Numbering::Game, true)
            }
            ("numbering", "top") => {
                (self.numbering, self.is_numbering_set) = (Numbering::Top, true)
            }
            ("numbering", _) => return Err(HubError("numbering is auto, game or top".to_owned())),
            _ => self.ignore(name),
        }
        Ok(())
    }

    fn set_variant(&mut self, name: &str) -> Result<(), HubError> {
        let variant = match name {
            "auto" => Ok(None),
            // Scan's word for it, and that of pydraughts.
            "normal" | "standard" => Ok(Some(Variant::International)),
            _ => (name.parse().map(Some)).map_err(|error| HubError(format!("{error}"))),
        };
        self.refusal = variant.clone().err();
        self.variant = variant?;
        self.game = Some(Position::start(self.variant.unwrap_or_default()).into());
        Ok(())
    }

    fn resize_table(&mut self, bytes: u64) -> Result<(), HubError> {
        self.stop();
        let table = self.db.hash_table(Some(bytes));
        self.table = table.map_err(|error| self.explain(&error))?.into();
        Ok(())
    }

    fn read_game(&mut self, line: &Line) -> Result<Game, HubError> {
        let start = match (line.get("pos"), line.get("start")) {
            (Some(text), _) => {
                let variant = self.variant.map_or_else(|| hub::variant_of(text), Ok)?;
                hub::parse_position(variant, text)?
            }
            (None, Some(_)) => Position::start(self.variant.unwrap_or_default()),
            (None, None) => return Err(HubError("pos needs a position".to_owned())),
        };
        let moves = line.get("moves").unwrap_or_default();
        let (game, other) = (
            play_through(start, moves, self.numbering),
            self.numbering.other(),
        );
        // Where a game has numbers of its own, a move that is illegal by them is only a mistake.
        let is_open = start.variant().is_algebraic() || self.numbering == Numbering::Top;
        if game.is_err()
            && is_open
            && !self.is_numbering_set
            && let Ok(game) = play_through(start, moves, other)
        {
            self.numbering = other;
            return Ok(game);
        }
        game
    }

    /// A client waits for `done`, so it gets one even if there is no search.
    fn go(&mut self, line: &Line) {
        self.stop();
        self.is_level_used = true;
        self.last_searched.clone_from(&self.game);
        if let Some(game) = &self.game {
            self.look_for_tables(game.position().variant());
        }
        let modes = [("ponder", Mode::Ponder), ("analyze", Mode::Analyze)];
        let named = modes.into_iter().find(|mode| line.get(mode.0).is_some());
        let task = |game| SearchTask {
            db: self.db.clone(),
            game,
            level: self.level,
            mode: named.map_or(Mode::Think, |mode| mode.1),
            numbering: self.numbering,
            threads: self.threads,
            table: Arc::clone(&self.table),
            guides: Arc::clone(&self.guides),
            network: Arc::clone(&self.network),
            advisor: self.globals.advisor(),
        };
        let lost = || HubError("there is no position, since the last pos was refused".to_owned());
        let game = match &self.refusal {
            Some(HubError(cause)) => Err(HubError(format!("no game is set: {cause}"))),
            None => self.game.clone().ok_or_else(lost),
        };
        match game.map(task).and_then(Search::start) {
            Ok(search) => self.search = Some(search),
            Err(error) => {
                say_error(&error.0);
                say("done");
            }
        }
    }
}

fn play_through(start: Position, moves: &str, numbering: Numbering) -> Result<Game, HubError> {
    let mut game = Game::new(start);
    for text in moves.split_whitespace() {
        let played = numbering.parse_move(&game.position(), text)?;
        (game.play(played)).map_err(|error| HubError(error.to_string()))?;
    }
    Ok(game)
}
