//! `crownhead engine`: Scan's Hub protocol on standard input and output.

mod level;
mod past;
mod search;
mod session;

use std::io::{self, BufRead, Read};
use std::ops::ControlFlow;

use crownhead_engine::hub::{HubError, Line};

use self::session::HubSession;
use super::best::Means;
use crate::failure::{CommandResult, ExitStatus, fault};
use crate::globals::Globals;
use crate::output;

/// Far more than the moves of any game take.
const LINE_BYTES: u64 = 1 << 20;
/// An error quotes its input, but no more than this.
const MESSAGE_CHARACTERS: usize = 400;

/// Obeys each line until `quit` or the end of the input. A bad line gets an `error`, and no more.
pub fn run(means: &Means, globals: &Globals) -> CommandResult {
    let (mut session, mut input) = (HubSession::new(means, globals)?, io::stdin().lock());
    let unreadable = |error| fault(error).at("standard input");
    let mut bytes = Vec::new();
    while !output::is_closed() {
        bytes.clear();
        let mut bounded = input.by_ref().take(LINE_BYTES);
        if bounded.read_until(b'\n', &mut bytes).map_err(unreadable)? == 0 {
            break;
        }
        let text = String::from_utf8_lossy(&bytes);
        let line = match bounded.limit() == 0 && !text.ends_with('\n') {
            true => {
                input.skip_until(b'\n').map_err(unreadable)?;
                Err(HubError(format!("a line has more than {LINE_BYTES} bytes")))
            }
            false => Line::parse(text.trim_start_matches('\u{feff}')),
        };
        if line.is_err() && text.trim_start().starts_with("pos") {
            session.forget_position();
        }
        match line.and_then(|line| session.obey(&line)) {
            Ok(ControlFlow::Continue(())) => {}
            Ok(ControlFlow::Break(())) => break,
            Err(error) => say_error(&error.0),
        }
    }
    session.stop();
    Ok(ExitStatus::Done)
}

/// Sends a line. A client that cannot be reached has nobody to be told.
fn say(line: impl std::fmt::Display) {
    if let Err(failure) = output::print(line) {
        output::eprint(format!("error: {failure}"));
    }
}

/// The protocol has no way to escape a quote.
fn say_error(message: &str) {
    let message = String::from_iter(message.chars().take(MESSAGE_CHARACTERS)).replace('"', "'");
    say(format_args!(
        "error message=\"{}\"",
        output::one_line(&message)
    ));
}
