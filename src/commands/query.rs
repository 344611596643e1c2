//! `crownhead query`.

mod line;
mod text;

use std::path::PathBuf;

use clap::ArgGroup;
use crownhead::{Answer, Database, Error, History, Position, QueryOptions, Settings};

use crownhead_database::OutFile;

pub use self::text::move_list;
use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::output;
use crate::position_list::{ListedPosition, PositionList};
use crate::resources::UseArgs;
use crate::screen::Screen;

/// The arguments of `query`.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("input").required(true))]
pub struct QueryArgs {
    /// A FEN, "start", the name of an opening, or a line of moves from the start, in quotes
    #[arg(value_name = "POSITION", group = "input")]
    positions: Vec<String>,
    /// Read one position a line from a file, or from standard input for "-"
    #[arg(long, group = "input")]
    file: Option<PathBuf>,
    /// The encoding of a --file with no byte-order mark, such as windows-1251 [default: guessed]
    #[arg(long, value_name = "LABEL", requires = "file")]
    encoding: Option<String>,
    /// Give a line of best play, and the distance of every move
    #[arg(long)]
    line: bool,
    /// Save the lines as PDN. It implies --line
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Use only the tables that are there. Otherwise up to 3 billion positions are built
    #[arg(long)]
    no_build: bool,
    #[command(flatten)]
    proofs: UseArgs,
}

/// Values each position and each of its moves.
pub fn run(args: &QueryArgs, globals: &Globals) -> CommandResult {
    let create = |path| OutFile::create(path, args.file.as_deref());
    let mut session = QueryRun {
        args,
        globals,
        db: args.proofs.open(Settings::default(), globals)?,
        out: args.out.as_deref().map(create).transpose()?,
        status: ExitStatus::Done,
        unprinted: Ok(()),
    };
    if let Some(path) = &args.file {
        let mut list = PositionList::open(path, args.encoding.as_deref(), globals)?;
        while session.is_wanted()
            && let Some(batch) = list.next_batch()?
        {
            let named = |item: ListedPosition| Ok((item.position?, item.history));
            session.answer_all(&Vec::from_iter(batch.into_iter().map(named)))?;
        }
    } else {
        let items = args
            .positions
            .iter()
            .map(|text| Ok(Position::parse_with_history(globals.variant(), text)?));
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
    session.unprinted.map(|()| session.status)
}

struct QueryRun<'a> {
    args: &'a QueryArgs,
    globals: &'a Globals,
    db: Database,
    out: Option<OutFile>,
    status: ExitStatus,
    /// A fault of standard output, which must not cost the user the file.
    unprinted: Result<(), Error>,
}

impl QueryRun<'_> {
    /// Whether anything still takes the answers.
    fn is_wanted(&self) -> bool {
        self.out.is_some() || !output::is_closed() && self.unprinted.is_ok()
    }

    fn answer_all(&mut self, items: &[Result<(Position, History), Error>]) -> Result<(), Error> {
        let mut options = QueryOptions::default();
        options.line = self.args.line || self.args.out.is_some();
        options.replies = true;
        options.build = !self.args.no_build;
        let positions = Vec::from_iter(items.iter().flatten().map(|item| item.0));
        let queries = self.db.query_all(
            &positions,
            &options,
            &Screen::new(self.globals, "Finding best play").monitor(),
        )?;
        let mut queries = queries.into_iter();
        let in_order = items.iter().filter_map(|item| match item {
            Ok((_, history)) => Some(queries.next()?.map(|mut answer| {
                answer.recall(*history);
                answer
            })),
            Err(unread) => Some(Err(unread.clone())),
        });
        for query in in_order {
            if let Some((out, answer)) = self.out.as_mut().zip(query.as_ref().ok())
                && let Some(play) = &answer.play
            {
                out.write(play.record(&answer.position).to_string().as_bytes())?;
            }
            let printed = match query {
                Ok(query) => self.print(&query),
                Err(error) => self.globals.report_item(&error),
            };
            match printed {
                Ok(status) => self.status = self.status.max(status),
                Err(failure) => self.unprinted = Err(failure),
            }
        }
        Ok(())
    }

    fn print(&self, answer: &Answer) -> CommandResult {
        let (globals, advisor) = (self.globals, self.globals.advisor());
        let advice = advisor.settling(answer);
        if globals.json {
            output::print_json(&advisor.object(answer))?;
            if self.args.file.is_none() && !advice.is_empty() {
                globals.note(text::advice(answer, &advice));
            }
        } else {
            output::print(text::page(answer, &advice))?;
        }
        if let Some(command) = answer
            .remedy_for_distances()
            .and_then(|remedy| advisor.command(&remedy))
        {
            globals.note(text::lacking_distances(answer, &command));
        }
        Ok(match answer.value().exact() {
            Some(_) => ExitStatus::Done,
            None => ExitStatus::Unsettled,
        })
    }
}
