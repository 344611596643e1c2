//! An engine in its own process, spoken to by the Hub protocol.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crownhead::{Cancel, Error, ErrorKind, Game, Variant};
use crownhead_engine::hub::{Line, Numbering, position_text};

use crate::failure::{bad_usage, fault};

/// An engine may load gigabytes of tables before it is ready.
const PATIENCE: Duration = Duration::from_secs(600);
/// One that has not even greeted by now is no Hub engine.
const GREETING_TIME: Duration = Duration::from_secs(20);
const QUITTING_TIME: Duration = Duration::from_secs(2);
const POLL_TIME: Duration = Duration::from_millis(50);
/// Ctrl-C ends the engines too, and may end them so much sooner than it cancels the match.
const SIGNAL_TIME: Duration = Duration::from_millis(400);
const LINE_BYTES: u64 = 1 << 16;

pub struct HubEngine {
    command: String,
    parameters: Vec<String>,
    cancel: Cancel,
    /// It has quit, or has not answered.
    is_lost: bool,
    process: Child,
    input: ChildStdin,
    lines: Receiver<String>,
    variant: Variant,
}

/// The program and its arguments. A path that exists needs no quotes, whatever it holds.
fn words_of(command: &str) -> Option<Vec<String>> {
    if std::path::Path::new(command).is_file() {
        return Some(vec![command.to_owned()]);
    }
    let escaped = command.replace('\\', if cfg!(windows) { r"\\" } else { r"\" });
    shlex::split(&escaped).filter(|words| !words.is_empty())
}

impl HubEngine {
    /// Starts an engine, and sets its game and its parameters, each given as `NAME=VALUE`.
    pub fn start(
        command: &str,
        parameters: &[String],
        variant: Variant,
        cancel: &Cancel,
    ) -> Result<HubEngine, Error> {
        let unreadable = || bad_usage(format!("{command:?} is not a command line"));
        let words = words_of(command).ok_or_else(unreadable)?;
        let mut process = (Command::new(&words[0]).args(&words[1..]))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| bad_usage(format!("cannot start {:?}: {error}", words[0])))?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (input, output) = pipes.expect("both were asked for");
        let ((sender, lines), mut output) = (mpsc::sync_channel(64), BufReader::new(output));
        std::thread::spawn(move || {
            let mut line = Vec::new();
            while let Ok(1..) = output
                .by_ref()
                .take(LINE_BYTES)
                .read_until(b'\n', &mut line)
            {
                sender
                    .send(String::from_utf8_lossy(&line).into_owned())
                    .ok()?;
                line.clear();
            }
            Some(())
        });
        let mut engine = HubEngine {
            command: command.to_owned(),
            parameters: parameters.to_vec(),
            cancel: cancel.clone(),
            is_lost: false,
            process,
            input,
            lines,
            variant,
        };
        engine.set_up(parameters)?;
        Ok(engine)
    }

    fn set_up(&mut self, parameters: &[String]) -> Result<(), Error> {
        let greeting = self.ask("hub", "wait", GREETING_TIME)?;
        let lines = greeting.iter().filter_map(|line| Line::parse(line).ok());
        let declared = Vec::from_iter(lines.filter(|line| line.command == "param"));
        let find = |name| declared.iter().find(|line| line.get("name") == Some(name));
        // Scan's word for International draughts.
        let own = match self.variant {
            Variant::International => "normal",
            other => other.name(),
        };
        let games = find("variant").and_then(|line| line.get("values"));
        let has_game = games.is_some_and(|games| games.split(' ').any(|game| game == own));
        let mut settings = Vec::from_iter(has_game.then_some(("variant", own)));
        for parameter in parameters {
            let setting = parameter.split_once('=').filter(|it| find(it.0).is_some());
            let unknown = || format!("{parameter:?} sets none of its parameters; give NAME=VALUE");
            settings.push(setting.ok_or_else(|| bad_usage(unknown()).at(&self.command))?);
        }
        let set = |(name, value)| format!("set-param name={name} value=\"{value}\"\n");
        let settings = String::from_iter(settings.into_iter().map(set));
        let answers = self.ask(&format!("{settings}init"), "ready", PATIENCE)?;
        match answers.iter().find(|line| line.starts_with("error")) {
            Some(error) => Err(bad_usage(error.trim()).at(&self.command)),
            None => Ok(()),
        }
    }

    /// An engine that was lost in the last game is started again.
    pub fn new_game(&mut self) -> Result<(), Error> {
        if self.is_lost {
            *self = HubEngine::start(&self.command, &self.parameters, self.variant, &self.cancel)?;
        }
        self.ask("new-game\nping", "pong", PATIENCE).map(drop)
    }

    /// The text of its move, or else what it did in place of one. It must answer within `time`.
    pub fn choose(
        &mut self,
        game: &Game,
        level: &str,
        time: Option<Duration>,
    ) -> Result<Result<String, String>, Error> {
        let start = position_text(&game.start());
        let moves = Numbering::Game.line_text(self.variant, game.moves());
        let question = format!("pos pos={start} moves=\"{moves}\"\nlevel {level}\ngo think");
        let patience = time.map_or(Duration::MAX, |time| time.saturating_add(GREETING_TIME));
        let answers = match self.exchange(&question, "done", patience)? {
            Ok(answers) => answers,
            Err(failure) => return Ok(Err(failure)),
        };
        let done = answers.last().and_then(|line| Line::parse(line).ok());
        let played = done.and_then(|line| line.get("move").map(str::to_owned));
        Ok(played.ok_or_else(|| answers.concat().trim().to_owned()))
    }

    /// Sends some lines, and gives the answers but `info`, up to the first that has this command.
    fn ask(&mut self, question: &str, awaited: &str, time: Duration) -> Result<Vec<String>, Error> {
        let answers = self.exchange(question, awaited, time)?;
        answers.map_err(|failure| fault(failure).at(&self.command))
    }

    /// As [`ask`](Self::ask), but only the end of the match is an error, and the engine's failure is not.
    fn exchange(
        &mut self,
        question: &str,
        awaited: &str,
        time: Duration,
    ) -> Result<Result<Vec<String>, String>, Error> {
        // An engine that has gone is reported below, by the answer that it owes.
        let _ = self.input.write_all(format!("{question}\n").as_bytes());
        let (started, mut answers) = (Instant::now(), Vec::new());
        let failure = loop {
            self.go_on()?;
            let Some(left) = time.checked_sub(started.elapsed()) else {
                break format!("the engine did not say {awaited:?} in time");
            };
            match self.lines.recv_timeout(left.min(POLL_TIME)) {
                Ok(line) => match line.split_whitespace().next() {
                    Some(command) if command == awaited => {
                        answers.push(line);
                        return Ok(Ok(answers));
                    }
                    Some("param" | "error") if answers.len() < 1000 => answers.push(line),
                    _ => {}
                },
                Err(RecvTimeoutError::Timeout) => {}
                Err(_) => break format!("the engine quit before it said {awaited:?}"),
            }
        };
        self.is_lost = true;
        std::thread::sleep(SIGNAL_TIME);
        self.go_on().map(|()| Err(failure))
    }

    fn go_on(&self) -> Result<(), Error> {
        match self.cancel.is_cancelled() {
            true => Err(ErrorKind::Cancelled.because("the match was stopped")),
            false => Ok(()),
        }
    }
}

impl Drop for HubEngine {
    fn drop(&mut self) {
        let (_, started) = (self.input.write_all(b"quit\n"), Instant::now());
        while started.elapsed() < QUITTING_TIME && self.lines.recv_timeout(QUITTING_TIME).is_ok() {}
        // Both fail only if it has ended already.
        let _ = (self.process.kill(), self.process.wait());
    }
}
