//! The commands of `enginecommand`.

use crownhead_database::advice::Advisor;
use crownhead_database::{Database, Error, ErrorKind, Position};

use crate::TEXT_BYTES;
use crate::board::move_list;
use crate::options::{Options, first_word};
use crate::session::{Session, open, with_session};

const NAME: &str = concat!("crownhead ", env!("CARGO_PKG_VERSION"));
/// The manual, as `scripts/release` names it.
const HELP_FILE: &str = "crownhead_checkerboard.txt";

/// The reply, or none to a command that is not known.
pub fn obey(command: &str) -> Result<Option<String>, Error> {
    let (verb, rest) = first_word(command);
    let (name, value) = first_word(rest);
    with_session(|session| {
        Ok(Some(match (verb, name) {
            ("name", "") => NAME.to_owned(),
            ("about", "") => format!("{NAME}, an open checkers solver\n{}", state(session)?),
            ("help", "") => HELP_FILE.to_owned(),
            ("get", "protocolversion") => "2".to_owned(),
            // An empty board is no position, but is a host's way to ask whether the command is known.
            ("get", "movelist") if value.contains(':') && !value.contains(char::is_numeric) => {
                "movelist 0".to_owned()
            }
            ("get", "movelist") => {
                let list = move_list(&Position::parse(session.options.game, value)?);
                if list.len() >= TEXT_BYTES {
                    return Err(ErrorKind::BadRequest.because("the moves do not fit in a reply"));
                }
                list
            }
            ("get", _) => return Ok(session.options.get(name)),
            ("set", "gamehist") => {
                session.history = None;
                Position::parse_game(session.options.game, value)?;
                session.history = Some(value.to_owned());
                "gamehist is set".to_owned()
            }
            ("set", "check_wld_dir") => {
                let mut options = session.options.clone();
                options.set("dbpath", value)?;
                (options.uses_tables, options.table_pieces) = (true, u32::MAX);
                tables_in_use(&options, &open(&options)?)?
            }
            ("set", _) if session.options.get(name).is_some() => {
                session.set(name, value)?;
                match session.fault {
                    Some(_) => format!("{name} is set, but cannot be kept: see About"),
                    None => format!("{name} is set"),
                }
            }
            _ => return Ok(None),
        }))
    })
}

fn tables_in_use(options: &Options, db: &Database) -> Result<String, Error> {
    let (game, directory) = (db.variant(), db.directory().display());
    Ok(match db.tables()?.max_bounded_pieces() {
        0 if options.wants_tables() => Advisor::new(Some(db.directory())).no_tables(db),
        0 => "The tables are switched off".to_owned(),
        pieces => format!("There are {game} tables of up to {pieces} pieces in {directory}"),
    })
}

/// Which tables are in use, and any trouble with the kept options.
fn state(session: &mut Session) -> Result<String, Error> {
    let db = session.db()?;
    let tables = tables_in_use(&session.options, &db)?;
    Ok(match &session.fault {
        Some(fault) => format!("{tables}\nThe options are not all kept: {fault}"),
        None => tables,
    })
}
