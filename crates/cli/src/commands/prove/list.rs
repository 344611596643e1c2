//! `crownhead prove --file`: the positions of a list, one after another.

use std::fs;
use std::path::Path;

use crownhead::{Cancel, Database, ErrorKind};

use super::ProveArgs;
use crate::failure::{CommandResult, ExitStatus, Failure};
use crate::globals::Globals;
use crate::output;
use crate::position_list::PositionList;
use crate::screen::Screen;

const LEMMA_FAULTS: [ErrorKind; 4] = [
    ErrorKind::BadCertificate,
    ErrorKind::MissingTable,
    ErrorKind::BadRequest,
    ErrorKind::Io,
];

/// Each certificate is named by its position's place in the list, from 1.
pub fn run(args: &ProveArgs, file: &Path, db: &Database, globals: &Globals) -> CommandResult {
    let (mut list, cancel) = (
        PositionList::open(file, args.encoding.as_deref(), globals)?,
        Cancel::default(),
    );
    if let Some(directory) = &args.out {
        fs::create_dir_all(directory).map_err(|error| Failure::io(directory, &error))?;
    }
    super::begin(args, globals, db, &cancel)?;
    let (mut status, mut number) = (ExitStatus::Done, 0);
    while let Some(batch) = list.next_batch()? {
        for item in batch {
            if cancel.is_cancelled() || output::is_closed() && args.out.is_none() {
                return Ok(status.max(ExitStatus::Unsettled));
            }
            number += 1;
            let is_position = item.position.is_ok();
            let proved = item.position.and_then(|root| {
                let mut options = super::options(args, &root)?;
                options.out = args
                    .out
                    .as_ref()
                    .map(|directory| directory.join(format!("{number}.cert")));
                let screen = Screen::new(globals, format_args!("Proving position {number}"));
                super::search(args, db, &root, &options, screen, &cancel)
            });
            if number > 1 && !globals.json {
                output::print("")?;
            }
            status = status.max(match proved {
                Ok((proved, estimate)) => super::report(args, globals, &proved, estimate)?,
                // A fault of the lemmas would come again with every position.
                Err(failure)
                    if is_position
                        && !args.lemmas.is_empty()
                        && LEMMA_FAULTS.contains(&failure.0.kind()) =>
                {
                    return Err(failure);
                }
                Err(failure) => globals.report_item(&failure.0)?,
            });
        }
    }
    Ok(status)
}
