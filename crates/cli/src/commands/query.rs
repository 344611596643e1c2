//! `crownhead query`.

mod answer;
mod json;
mod needs;
mod text;

use std::path::PathBuf;

use clap::ArgGroup;
use crownhead_tables::Tables;
use rayon::prelude::*;

use self::answer::{Answer, Oracle};
use crate::failure::{Failure, Outcome, Status};
use crate::globals::Globals;
use crate::output;
use crate::position_list::{Item, PositionList};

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
    /// Use only the tables that are there. Otherwise up to 3 billion positions are built
    #[arg(long)]
    no_build: bool,
}

/// Values each position and each of its moves.
pub fn run(args: &Args, globals: &Globals) -> Outcome {
    let mut session = Session {
        args,
        globals,
        tables: globals.open_tables(globals.variant())?,
        status: Status::Done,
    };
    if let Some(path) = &args.file {
        let mut list = PositionList::open(path, globals)?;
        while !output::is_closed()
            && let Some(batch) = list.next_batch()?
        {
            session.answer_all(&batch)?;
        }
    } else {
        let items = args
            .positions
            .iter()
            .map(|text| globals.parse_position(text));
        session.answer_all(&items.collect::<Vec<_>>())?;
    }
    Ok(session.status)
}

struct Session<'a> {
    args: &'a Args,
    globals: &'a Globals,
    tables: Tables,
    status: Status,
}

impl Session<'_> {
    fn answer_all(&mut self, items: &[Item]) -> Result<(), Failure> {
        let answers = self.look_up(items);
        for answer in answers.iter().take_while(|_| !output::is_closed()) {
            let status = match answer {
                Ok(answer) => self.print(answer)?,
                Err(failure) => failure.report_item(self.globals.json)?,
            };
            self.status = self.status.max(status);
        }
        Ok(())
    }

    fn look_up(&self, items: &[Item]) -> Vec<Result<Answer, Failure>> {
        let oracle = Oracle::new(&self.tables);
        let answer = |item: &Item| oracle.answer(&item.clone()?);
        match items {
            // One position is not worth starting the threads.
            [only] => vec![answer(only)],
            _ => items.par_iter().map(answer).collect(),
        }
    }

    fn print(&self, answer: &Answer) -> Outcome {
        let (status, advice) = match answer.verdict.bounds.exact() {
            Some(_) => (Status::Done, Vec::new()),
            None => {
                let advice = needs::commands(&answer.position, self.globals);
                (Status::Unsettled, advice)
            }
        };
        if self.globals.json {
            output::print_json(&json::object(answer, &advice))?;
            if self.args.file.is_none() && !advice.is_empty() {
                self.globals.note(text::advice(&advice));
            }
        } else {
            output::print(text::page(answer, &advice))?;
        }
        Ok(status)
    }
}
