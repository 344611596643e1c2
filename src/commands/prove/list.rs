//! `crownhead prove --file`: the positions of a list, one after another.

use std::fs;
use std::path::Path;

use crownhead::{Cancel, Database, Error, ErrorKind, arrange_rows, row_file};

use super::ProveArgs;
use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::position_list::PositionList;
use crate::screen::Screen;
use crate::{interrupt, output};

const LEMMA_FAULTS: [ErrorKind; 4] = [
    ErrorKind::BadCertificate,
    ErrorKind::MissingTable,
    ErrorKind::BadRequest,
    ErrorKind::Io,
];

/// Each certificate is named by its position's place in the list, from 1.
pub fn run(args: &ProveArgs, file: &Path, db: &Database, globals: &Globals) -> CommandResult {
    let mut list = PositionList::open(file, args.encoding.as_deref(), globals)?;
    if let Some(directory) = &args.out {
        fs::create_dir_all(directory).map_err(|error| Error::io(directory, &error))?;
    }
    super::note_missing_tables(args, globals, db)?;
    let (mut status, mut number, cancel) = (ExitStatus::Done, 0, Cancel::default());
    while let Some(batch) = list.next_batch()? {
        // A signal that comes while it waits for input has nothing to keep.
        let _cancelling = interrupt::cancelling(&cancel, super::STOPPING);
        if let Some(directory) = &args.out {
            let positions = batch.iter().map(|row| row.position.as_ref().ok().copied());
            let rows = Vec::from_iter((number + 1..).zip(positions));
            arrange_rows(directory, &rows, &Screen::new(globals, "").monitor())?;
        }
        for row in batch {
            number += 1;
            let is_position = row.position.is_ok();
            let proved = row.position.and_then(|root| {
                let mut options = super::options(args, &root)?;
                options.out = (args.out.as_ref()).map(|directory| row_file(directory, number));
                let screen = Screen::new(globals, format_args!("Proving position {number}"));
                super::search(args, db, &root, &options, screen, &cancel)
            });
            if number > 1 && !globals.json {
                output::print("")?;
            }
            let label = row.label.as_deref();
            status = status.max(match proved {
                Ok(found) => super::report(args, globals, found, Some((number, label)))?,
                // A fault of the lemmas would come again with every position.
                Err(failure)
                    if is_position
                        && !args.lemmas.is_empty()
                        && LEMMA_FAULTS.contains(&failure.kind()) =>
                {
                    return Err(failure);
                }
                Err(failure) => globals.report_item(&failure)?,
            });
            if cancel.is_cancelled() || output::is_closed() && args.out.is_none() {
                return Ok(status.max(ExitStatus::Unsettled));
            }
        }
    }
    Ok(status)
}
