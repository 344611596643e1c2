//! Everything printed passes through here, so that no text from a file or an argument can steer
//! the terminal, and a closed pipe is never a panic.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;

use crownhead::Error;

use crate::failure::fault;

static CLOSED: AtomicBool = AtomicBool::new(false);

/// Prints text and a line end on standard output.
pub fn print(text: impl Display) -> Result<(), Error> {
    write_out(several_lines(&text.to_string()))
}

/// Prints one JSON object on a line of standard output.
pub fn print_json(object: &impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_string(object).map_err(fault)?;
    write_out(escape(&json, is_unsafe, |c| format!("\\u{:04x}", c as u32)))
}

/// Prints text and a line end on standard error.
pub fn eprint(text: impl Display) {
    let line = several_lines(&text.to_string()) + "\n";
    // A fault of standard error has nowhere to be reported.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Whether the reader of standard output has gone, as `head` does. A batch should then stop.
///
/// Printing to a closed pipe is no error, so that a failed check still exits with its own status.
pub fn is_closed() -> bool {
    CLOSED.load(Ordering::Relaxed)
}

/// Foreign text made fit to stand within a line.
pub fn one_line(text: &str) -> String {
    escape(text, is_unsafe, |c| c.escape_default().to_string())
}

fn several_lines(text: &str) -> String {
    let must_escape = |c| c != '\n' && is_unsafe(c);
    escape(text, must_escape, |c| c.escape_default().to_string())
}

/// Control characters, line separators and the marks that reorder text.
fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, test: impl Fn(char) -> bool, spell: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len() + 1);
    // Nearly all output is printable ASCII, which no test refuses.
    if (text.bytes()).fold(true, |all, byte| all & (b' '..=b'~').contains(&byte)) {
        return escaped + text;
    }
    for character in text.chars() {
        if test(character) {
            escaped.push_str(&spell(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn write_out(mut line: String) -> Result<(), Error> {
    line.push('\n');
    print_bytes(line.as_bytes())
}

/// Prints bytes that hold no text from outside, and so need no escaping.
pub fn print_bytes(bytes: &[u8]) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
        result => result.map_err(|error| fault(error).at("standard output")),
    }
}
