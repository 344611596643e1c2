//! `engine`, as a Hub client sees it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::common::Db;

const INTERNATIONAL_START: &str = "Wbbbbbbbbbbbbbbbbbbbbeeeeeeeeeewwwwwwwwwwwwwwwwwwww";

struct Client {
    engine: Child,
    output: BufReader<ChildStdout>,
    _db: Db,
}

impl Client {
    fn start(arguments: &str) -> Client {
        let db = Db::empty();
        let mut command = db.command(&format!("engine --quiet {arguments}"));
        let mut engine = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(engine.stdout.take().unwrap());
        Client {
            engine,
            output,
            _db: db,
        }
    }

    /// Sends some lines, and gives the answers up to the first that begins so.
    #[track_caller]
    fn ask(&mut self, lines: impl AsRef<[u8]>, awaited: &str) -> String {
        let input = self.engine.stdin.as_mut().unwrap();
        input.write_all(&[lines.as_ref(), b"\n"].concat()).unwrap();
        let mut answers = String::new();
        loop {
            let start = answers.len();
            assert!(
                self.output.read_line(&mut answers).unwrap() > 0,
                "it quit after {answers}"
            );
            if answers[start..].starts_with(awaited) {
                return answers;
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its input, which must end even a search.
        assert!(self.engine.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn it_introduces_itself_and_obeys_every_kind_of_limit() {
    let mut client = Client::start("");
    assert!(client.ask("hub", "wait").starts_with("id name=crownhead"));
    let settings = "set-param name=hash value=1\nset-param name=threads value=1\ninit";
    assert_eq!(client.ask(settings, "ready"), "ready\n");
    for (level, sign) in [
        ("depth=5", "depth=5 "),
        ("nodes=4000", "nodes=4000 "),
        ("move-time=0.01", "pv="),
        ("time=0.2", "pv="),
        ("moves=3 time=0.1", "pv="),
        ("time=-0.01 inc=0.02", "pv="),
    ] {
        let search = format!(
            "new-game\npos pos={INTERNATIONAL_START} moves=\"32-28\"\nlevel {level}\ngo think"
        );
        let answers = client.ask(search, "done");
        assert!(
            answers.contains(sign) && !answers.contains("error"),
            "{answers}"
        );
        // Black's men that can move are on 16 to 20.
        assert!(
            (16..=20).any(|from| answers.contains(&format!("done move={from}-"))),
            "{answers}"
        );
    }
}

#[test]
fn an_endless_search_answers_pings_until_it_is_stopped() {
    let mut client = Client::start("--threads 2");
    client.ask("level infinite\ngo analyze", "info depth=6");
    assert!(!client.ask("ping", "pong").contains("done"));
    assert!(client.ask("stop", "done").contains(" ponder="));
    assert_eq!(client.ask("stop\nponder-hit\nping", "pong"), "pong\n");
    client.ask("go analyze", "info");
}

#[test]
fn the_clock_starts_only_at_a_ponder_hit() {
    let mut client = Client::start("--threads 1");
    for end in ["ponder-hit", "stop"] {
        assert!(
            !client
                .ask("level move-time=0\ngo ponder", "info depth=12")
                .contains("done")
        );
        assert!(client.ask(end, "done").contains("done move="));
        assert_eq!(client.ask("ping", "pong"), "pong\n");
    }
}

#[test]
fn bad_lines_leave_it_running() {
    let mut client = Client::start("--variant english");
    let too_long = "x".repeat(3 << 20);
    for (line, cause) in [
        ("level depth=0", "depth=0"),
        ("level time=nan", "seconds"),
        ("level move-time=1e300", "seconds"),
        ("level inc=1", "need a time"),
        ("set-param name=threads value=0", "from 1 to"),
        ("set-param name=hash value=1000000", "does not fit"),
        ("set-param name=variant value=chess", "unknown variant"),
        ("set-param", "a name"),
        (&too_long, "more than"),
        ("pos", "needs a position"),
        ("pos pos=Wbbb", "3 squares"),
        ("pos pos=Wbbbbbbbbbbbbeeeeeeeewwwwwwwwwwwé", "none of"),
        ("pos start moves=\"11-15 11-15\"", "11-15 is not legal"),
        ("pos start moves=\"11-15", "not closed"),
    ] {
        let answers = client.ask(format!("{line}\nping"), "pong");
        assert!(
            answers.starts_with("error message=\"") && answers.contains(cause),
            "{answers}"
        );
    }
    assert!(
        client
            .ask("go think", "done")
            .ends_with("was refused\"\ndone\n")
    );
    assert_eq!(client.ask(b"\xff\0 what\n\n= = =\nping", "pong"), "pong\n");
    let search = "pos start moves=\"11-15 22-18\" novel=1\nlevel depth=3\ngo think";
    assert!(client.ask(search, "done").contains("done move=15x22x18"));
}

#[test]
fn a_lack_of_tables_is_noted_once_for_each_game_and_outside_the_protocol() {
    let db = Db::with_tables("--pieces 2 --variant international");
    let notes = |options: &str, lines: &str| {
        let run = db.run_with_input(
            &format!("engine {options}"),
            format!("hub\ninit\nlevel depth=1\n{lines}"),
        );
        assert!(!run.exits(0).stdout.contains("error") && !run.stdout.contains("tables"));
        let lacks = run.stderr.split(" has no ").skip(1);
        Vec::from_iter(lacks.map(|rest| rest.split(' ').next().unwrap().to_owned()))
    };
    let international = format!("pos pos={INTERNATIONAL_START}\ngo think\ngo think\n");
    assert_eq!(notes("--db mistyped", ""), ["english"]);
    assert_eq!(
        notes("--db mistyped --variant international", &international),
        ["international"]
    );
    assert_eq!(notes("", &international), [""; 0]);
    assert_eq!(notes("", "pos start\ngo think\ngo think\n"), ["english"]);
}
