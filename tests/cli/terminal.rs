//! Progress and results fit a terminal of 80 columns.

use std::io::Read;
use std::process::{Command, Stdio};

use crate::common::{Db, PROGRAM};

/// The lines that a command draws on a terminal, up to the first that `is_awaited`.
fn drawn_until(db: &Db, arguments: &str, is_awaited: impl Fn(&str) -> bool) -> Vec<String> {
    let on_terminal = format!("stty cols 80 rows 24; exec '{PROGRAM}' {arguments}");
    let mut command = Command::new("script");
    command.args(["-qfc", &on_terminal, "/dev/null"]);
    command.env("CROWNHEAD_DB", db.path()).env("TERM", "xterm");
    let pipes = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = pipes.spawn().expect("`script`, of util-linux");
    let (mut lines, mut line, mut is_escaped) = (Vec::new(), Vec::new(), false);
    for byte in std::io::BufReader::new(child.stdout.take().unwrap()).bytes() {
        match (byte.unwrap(), is_escaped) {
            (0x1b, _) => is_escaped = true,
            (byte, true) => is_escaped = !byte.is_ascii_alphabetic(),
            (b'\r' | b'\n', _) => {
                // A line that fills the terminal goes on in the next without a line end.
                let text = Vec::from_iter(String::from_utf8_lossy(&line).chars());
                lines.extend(text.chunks(80).map(String::from_iter));
                line.clear();
                if lines.iter().rev().take(4).any(|line| is_awaited(line)) {
                    break;
                }
            }
            (byte, _) => line.push(byte),
        }
    }
    child.kill().ok();
    child.wait().unwrap();
    assert!(lines.iter().any(|line| is_awaited(line)), "{lines:#?}");
    lines
}

#[test]
fn a_build_has_a_wide_bar_and_its_time_left() {
    let is_pace = |line: &str| line.contains("% of") && line.trim_end().ends_with(" left");
    let lines = drawn_until(&Db::empty(), "generate --pieces 6 --threads 1", is_pace);
    assert!(
        lines
            .iter()
            .any(|line| line.matches(['█', '░']).count() > 60)
    );
}

#[test]
fn a_proof_shows_its_forecast_whole() {
    let is_forecast =
        |line: &str| line.starts_with("  forecast") && line.trim_end().ends_with(" left");
    drawn_until(
        &Db::empty(),
        "prove start --no-state --nodes 20000000",
        is_forecast,
    );
}

#[test]
fn results_do_not_wrap() {
    let db = Db::with_tables("--pieces 3");
    for command in [
        "prove W:WK19,K23:B12,K28 --out a.cert",
        "prove W:W21,22,25,26:B1,2,6,7 --nodes 5000",
        "inspect a.cert",
    ] {
        let text = db.run_here(command).stdout;
        assert!(text.lines().count() > 1, "{command}");
        assert!(
            text.lines().all(|line| line.chars().count() <= 80),
            "{text}"
        );
    }
}
