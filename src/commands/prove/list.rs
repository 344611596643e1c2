//! `crownhead prove --file`: the positions of a list, one after another.

use std::path::Path;

use crownhead::{Cancel, Database};
use crownhead_database::RowFiles;

use super::ProveArgs;
use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::position_list::PositionList;
use crate::screen::Screen;
use crate::{interrupt, output};

/// Each certificate is named by its position's place in the list, from 1.
pub fn run(args: &ProveArgs, file: &Path, db: &Database, globals: &Globals) -> CommandResult {
    let mut list = PositionList::open(file, args.encoding.as_deref(), globals)?;
    // They are checked once, and before any of their files is renamed.
    let given = db.given(&args.lemmas, &Screen::new(globals, "Checking").monitor())?;
    let mut files = args.out.as_deref().map(RowFiles::open).transpose()?;
    super::note_missing_tables(args, globals, db)?;
    let (mut status, mut rows, cancel) = (ExitStatus::Done, 0, Cancel::default());
    while let Some(batch) = list.next_batch()? {
        // A signal that comes while it waits for input has nothing to keep.
        let _cancelling = interrupt::cancelling(&cancel, super::STOPPING);
        // All are put in order first, since the run may be stopped after any row.
        let (screen, mut numbered) = (Screen::new(globals, ""), Vec::new());
        for row in batch {
            rows += 1;
            let position = row.position.as_ref().ok().copied();
            let out = (files.as_mut()).map(|files| files.claim(rows, position, &screen.monitor()));
            numbered.push((rows, out.transpose()?, row));
        }
        for (number, out, row) in numbered {
            let proved = row.position.and_then(|root| {
                let mut options = super::options(args, &root)?;
                (options.out, options.lemmas, options.given) = (out, Vec::new(), given.clone());
                let screen = Screen::new(globals, format_args!("Proving position {number}"));
                super::search(args, db, &root, &options, screen, &cancel)
            });
            if number > 1 && !globals.json {
                output::print("")?;
            }
            let label = row.label.as_deref();
            status = status.max(match proved {
                Ok(found) => super::report(args, globals, found, Some((number, label)))?,
                Err(failure) => globals.report_item(&failure)?,
            });
            if cancel.is_cancelled() || output::is_closed() && args.out.is_none() {
                return Ok(status.max(ExitStatus::Unsettled));
            }
        }
    }
    Ok(status)
}
