//! The commands of `enginecommand`.

use crownhead_database::{Error, ErrorKind, Position};

use crate::TEXT_BYTES;
use crate::board::move_list;
use crate::options::first_word;
use crate::session::{Session, with_session};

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
            ("set", _) if session.options.get(name).is_some() => {
                session.set(name, value)?;
                format!("{name} is {value}. {}", state(session)?)
            }
            _ => return Ok(None),
        }))
    })
}

/// Which tables are in use, and any trouble with the kept options.
fn state(session: &mut Session) -> Result<String, Error> {
    let db = session.db()?;
    let (game, directory) = (db.variant(), db.directory().display());
    let tables = match db.tables()?.max_bounded_pieces() {
        0 if session.options.wants_tables() => session.advisor().no_tables(&db),
        0 => "The tables are switched off".to_owned(),
        pieces => format!("It uses the {game} tables of up to {pieces} pieces in {directory}"),
    };
    Ok(match &session.fault {
        Some(fault) => format!("{tables}\nThe options are not all kept: {fault}"),
        None => tables,
    })
}
