//! A Hub engine in its own process, or this engine with a file of weights.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use crownhead_core::Move;
use crownhead_engine::hub::{HubError, Line, Numbering, position_text};
use crownhead_engine::learn::Network;
use crownhead_engine::{Clock, Game, HashTable, Request, Searcher};
use crownhead_tables::Tables;

use crate::Result;

const HASH_BYTES: u64 = 4 << 20;
const DEFAULT_MOVE_TIME: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub struct Level {
    pub time: Option<Duration>,
    pub increment: Duration,
    move_time: Option<Duration>,
    nodes: Option<u64>,
}

impl Level {
    pub fn read(settings: &Line) -> Result<Level> {
        let seconds = |key| -> Result<_> {
            Ok(settings
                .number(key)?
                .map(Duration::try_from_secs_f64)
                .transpose()?)
        };
        let (time, nodes) = (seconds("time")?, settings.number("nodes")?);
        let default = (time.is_none() && nodes.is_none()).then_some(DEFAULT_MOVE_TIME);
        Ok(Level {
            time,
            increment: seconds("inc")?.unwrap_or_default(),
            move_time: seconds("move-time")?.or(default),
            nodes,
        })
    }

    fn text(self, clock: Duration) -> String {
        let [clock, increment] = [clock, self.increment].map(|it| it.as_secs_f64());
        let parts = [
            self.time.map(|_| format!(" time={clock} inc={increment}")),
            self.move_time
                .map(|it| format!(" move-time={}", it.as_secs_f64())),
            self.nodes.map(|it| format!(" nodes={it}")),
        ];
        parts.into_iter().flatten().collect()
    }
}

pub enum Player<'a> {
    Hub(Process),
    Weights(Searcher<'a>, &'a HashTable),
}

impl<'a> Player<'a> {
    pub fn start(name: &str, tables: &'a Tables) -> Result<Player<'a>> {
        if !name.ends_with(".bin") {
            let process = Process::start(name).map_err(|error| format!("{name}: {error}"))?;
            return Ok(Player::Hub(process));
        }
        let bytes = std::fs::read(name).map_err(|error| format!("{name}: {error}"))?;
        let network = Network::from_bytes(tables.variant(), &bytes);
        // Both last as long as the match.
        let network = Box::leak(Box::new(
            network.ok_or(format!("{name} is not for this board"))?,
        ));
        let table = Box::leak(Box::new(HashTable::new(HASH_BYTES)?));
        Ok(Player::Weights(
            Searcher::new(tables, table).with_network(network),
            table,
        ))
    }

    pub fn new_game(&mut self) -> Result<()> {
        match self {
            Player::Hub(process) => drop(process.ask("new-game\nping", "pong")?),
            Player::Weights(_, table) => table.clear(),
        }
        Ok(())
    }

    /// The inner error is a move that is not legal.
    pub fn choose(
        &mut self,
        game: &Game,
        level: Level,
        remaining: Duration,
    ) -> Result<std::result::Result<Move, HubError>> {
        match self {
            Player::Hub(process) => {
                let (start, level) = (position_text(&game.start()), level.text(remaining));
                let moves = Numbering::Game.line_text(game.start().variant(), game.moves());
                let question = format!("pos pos={start} moves=\"{moves}\"\nlevel{level}\ngo think");
                let done = process.ask(&question, "done")?;
                let played = Line::parse(&done)?.get("move").unwrap_or("nothing");
                Ok(Numbering::Game.parse_move(&game.position(), played))
            }
            Player::Weights(searcher, _) => {
                let (mut request, mut clock) = (Request::default(), Clock::default());
                (request.limits.time, request.limits.nodes) = (level.move_time, level.nodes);
                (clock.remaining, clock.increment) = (remaining + level.increment, level.increment);
                if level.time.is_some() {
                    request.limits = request.limits.within(clock);
                }
                request.stop_when_certain = true;
                Ok(Ok(
                    searcher.search(game, &request, &mut |_| {})?.moves[0].played
                ))
            }
        }
    }
}

pub struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Process {
    fn start(command_line: &str) -> Result<Process> {
        let mut words = command_line.split_whitespace();
        let mut command = Command::new(words.next().ok_or("the command is empty")?);
        let mut child = command
            .args(words)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or("it has no pipes")?;
        let mut process = Process {
            child,
            input,
            output: BufReader::new(output),
        };
        process.ask("hub", "wait")?;
        process.ask("init", "ready")?;
        Ok(process)
    }

    /// Sends some lines, and gives the first answer that has this command.
    fn ask(&mut self, question: &str, awaited: &str) -> Result<String> {
        self.input.write_all(format!("{question}\n").as_bytes())?;
        for line in (&mut self.output).lines() {
            let line = line?;
            match line.split_whitespace().next() {
                Some(command) if command == awaited => return Ok(line),
                Some("error") => eprintln!("{line}"),
                _ => {}
            }
        }
        Err(format!("an engine quit before it said {awaited}").into())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // An engine that has gone already needs no more.
        let _ = writeln!(self.input, "quit");
        let _ = self.child.wait();
    }
}
