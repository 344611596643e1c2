//! `crownhead query`.

mod large_tile;
mod line;
mod needs;
mod text;

use std::path::PathBuf;

use clap::ArgGroup;
use crownhead_core::Position;
use crownhead_play::{Answer, Oracle, Player, limit_captures, settling_commands};
use crownhead_tables::Tables;
use rayon::prelude::*;

use crate::failure::{Failure, Outcome, Status};
use crate::globals::Globals;
use crate::out_file::OutFile;
use crate::position_list::{Item, PositionList};
use crate::progress::Progress;
use crate::{output, units};

/// A lookup of this many forced captures takes seconds.
const CAPTURE_POSITIONS: usize = 10_000_000;
/// With no more pieces than this, the captures end too soon to be worth counting.
const FEW_PIECES: u32 = 10;

/// The arguments of `query`.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("input").required(true))]
pub struct Args {
    /// A FEN, "start", or a line of moves from the start, in quotes
    #[arg(value_name = "POSITION", group = "input")]
    positions: Vec<String>,
    /// Read one position a line from a file, or from standard input for "-"
    #[arg(long, group = "input")]
    file: Option<PathBuf>,
    /// Give a line of best play, and the distance of every move
    #[arg(long)]
    line: bool,
    /// Save the lines as PDN. It implies --line
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Use only the tables that are there. Otherwise up to 3 billion positions are built
    #[arg(long)]
    no_build: bool,
}

/// Values each position and each of its moves.
pub fn run(args: &Args, globals: &Globals) -> Outcome {
    let create = |path| OutFile::create(path, args.file.as_deref());
    let mut session = Session {
        args,
        globals,
        tables: globals.open_tables(globals.variant())?,
        out: args.out.as_deref().map(create).transpose()?,
        status: Status::Done,
    };
    if let Some(path) = &args.file {
        let mut list = PositionList::open(path, globals)?;
        while session.is_wanted()
            && let Some(batch) = list.next_batch()?
        {
            session.answer_all(&batch)?;
        }
    } else {
        let items = args
            .positions
            .iter()
            .map(|text| globals.parse_position(text));
        let items: Vec<_> = items.collect();
        session.answer_all(&items)?;
        let joined = args.positions.join(" ");
        let is_unread = items.iter().any(Result::is_err);
        if is_unread && globals.parse_position(&joined).is_ok() {
            globals.note(format!(
                "To give one position, put it in quotes: {joined:?}"
            ));
        }
    }
    session.out.map(OutFile::finish).transpose()?;
    Ok(session.status)
}

struct Session<'a> {
    args: &'a Args,
    globals: &'a Globals,
    tables: Tables,
    out: Option<OutFile>,
    status: Status,
}

impl Session<'_> {
    /// Whether anything still takes the answers.
    fn is_wanted(&self) -> bool {
        self.out.is_some() || !output::is_closed()
    }

    fn answer_all(&mut self, items: &[Item]) -> Result<(), Failure> {
        let wants_line = self.args.line || self.args.out.is_some();
        let mut answers = self.look_up(items, false);
        let incomplete = answers
            .iter()
            .flatten()
            .filter(|a| wants_line || !a.is_complete());
        let open: Vec<Position> = incomplete.map(|answer| answer.position).collect();
        let has_built = !self.args.no_build && needs::build(&open, self.globals)?;
        if has_built {
            self.tables = self.globals.open_tables(self.globals.variant())?;
        }
        if has_built || wants_line {
            answers = self.look_up(items, wants_line);
        }
        for answer in &answers {
            let status = match answer {
                Ok(answer) => self.print(answer)?,
                Err(failure) => failure.report_item(self.globals.json)?,
            };
            self.status = self.status.max(status);
        }
        Ok(())
    }

    fn look_up(&self, items: &[Item], with_line: bool) -> Vec<Result<Answer, Failure>> {
        let oracle = Oracle::new(&self.tables);
        let progress = Progress::new(self.globals, "Finding best play", "positions");
        let answer = |item: &Item| {
            let position = item.clone()?;
            if position.occupied().len() > FEW_PIECES {
                limit_captures(&position, CAPTURE_POSITIONS)
                    .map_err(|error| Failure::usage(error).at(position))?;
            }
            let mut answer = oracle.answer(&position).map_err(Failure::fault)?;
            if with_line {
                self.add_line(&mut answer, &progress)?;
            }
            Ok(answer)
        };
        match items {
            // One position is not worth starting the threads.
            [only] => vec![answer(only)],
            _ => items.par_iter().map(answer).collect(),
        }
    }

    fn add_line(&self, answer: &mut Answer, progress: &Progress) -> Result<(), Failure> {
        let position = answer.position;
        let report = |searched| {
            let searched = units::rough(searched as f64);
            progress.status(format_args!("{position}, {searched} positions searched"));
        };
        let solve = |position: &Position| large_tile::solve(position, progress);
        let play = Player::new(&self.tables)
            .with_progress(&report)
            .with_tile_solver(&large_tile::is_worth_solving, &solve)
            .best_play(&position);
        let explain = |error| match error {
            crownhead_play::Error::Missing(material) => {
                let command = self
                    .globals
                    .command_line(format!("generate --material {material}"));
                Failure::fault(format!("{error}; build it with `{command}`"))
            }
            error => Failure::fault(error),
        };
        if let Some(play) = play.map_err(explain)? {
            answer.follow(play);
        }
        Ok(())
    }

    fn print(&mut self, answer: &Answer) -> Outcome {
        if let (Some(out), Some(play)) = (&mut self.out, &answer.play) {
            out.write_bytes(play.record(&answer.position).to_string().as_bytes())?;
        }
        let commands = settling_commands(answer).into_iter();
        let advice: Vec<_> = commands
            .map(|line| self.globals.command_line(line))
            .collect();
        if self.globals.json {
            output::print_json(&answer.to_json(advice.clone()))?;
            if self.args.file.is_none() && !advice.is_empty() {
                self.globals.note(text::advice(&advice));
            }
        } else {
            output::print(text::page(answer, &advice))?;
        }
        Ok(match answer.verdict.bounds.exact() {
            Some(_) => Status::Done,
            None => Status::Unsettled,
        })
    }
}
