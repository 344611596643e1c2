//! `engine`, as a Hub client sees it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use crownhead::{Game, Move};
use crownhead_engine::hub::{Line, Numbering, position_text};

use crate::common::Db;

const INTERNATIONAL_START: &str = "Wbbbbbbbbbbbbbbbbbbbbeeeeeeeeeewwwwwwwwwwwwwwwwwwww";

pub struct Client {
    engine: Child,
    output: BufReader<ChildStdout>,
    _db: Db,
}

impl Client {
    fn start(arguments: &str) -> Client {
        Client::on(Db::empty(), arguments)
    }

    pub fn on(db: Db, arguments: &str) -> Client {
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

    /// Its move in a game, of which it is told only the moves since the last conversion, as by real clients.
    pub fn choose(&mut self, game: &Game, level: &str) -> Move {
        let (positions, moves) = (game.start().positions_along(game.moves()), game.moves());
        let last = (0..moves.len()).rfind(|&ply| positions[ply].is_conversion(moves[ply]));
        let known = last.map_or(0, |ply| ply + 1);
        let start = position_text(&positions[known]);
        let moves = Numbering::Game.line_text(game.start().variant(), &moves[known..]);
        let answers = self.ask(
            format!("pos pos={start} moves=\"{moves}\"\nlevel {level}\ngo think"),
            "done",
        );
        let done = Line::parse(answers.lines().last().unwrap()).unwrap();
        Numbering::Game
            .parse_move(&game.position(), done.get("move").unwrap())
            .unwrap()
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
        ("set-param name=tt-size value=31", "from 16 to 30"),
        ("set-param name=ponder value=maybe", "true or false"),
        ("set-param name=numbering value=left", "game or top"),
        ("level time=1.000,5", "seconds"),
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
fn levels_add_up_until_a_search_and_then_start_afresh() {
    let mut client = Client::start("--threads 1");
    let both = client.ask("level depth=2\nlevel move-time=1000\ngo think", "done");
    assert!(
        both.contains("depth=2 ") && !both.contains("depth=3 "),
        "{both}"
    );
    assert!(!client.ask("go think", "done").contains("depth=3 "));
    assert!(
        client
            .ask("level nodes=20000\ngo think", "done")
            .contains("depth=3 ")
    );
}

#[test]
fn a_clock_with_a_decimal_comma_is_obeyed_after_an_analysis() {
    let mut client = Client::start("--threads 1");
    for level in ["time=0,500 inc=0,010", "move-time=0,010"] {
        client.ask("level infinite\ngo analyze\nstop", "done");
        let answers = client.ask(format!("level {level}\ngo think"), "done");
        assert!(
            answers.contains("done move=") && !answers.contains("error"),
            "{answers}"
        );
    }
}

#[test]
fn a_game_that_it_does_not_play_gets_no_move() {
    let mut client = Client::start("--threads 1");
    let search = format!("init\npos pos={INTERNATIONAL_START}\nlevel depth=2\ngo think");
    for name in ["bt", "losing", "frisian"] {
        let answers = client.ask(
            format!("set-param name=variant value={name}\n{search}"),
            "done",
        );
        assert!(
            answers.contains("no game is set: unknown variant"),
            "{answers}"
        );
        assert!(
            answers.ends_with("\ndone\n") && !answers.contains("info"),
            "{answers}"
        );
    }
    let answers = client.ask(
        format!("set-param name=variant value=normal\n{search}"),
        "done",
    );
    assert!(answers.contains("done move=3"), "{answers}");
}

#[test]
fn the_moves_or_a_parameter_tell_how_squares_are_numbered() {
    let mut client = Client::start("--threads 1 --variant russian");
    let mut reply = |lines: &str| client.ask(format!("{lines}\nlevel depth=1\ngo think"), "done");
    // After c3-d4 f6-e5, White must take e5.
    assert!(reply("pos start moves=\"10-14 23-19\"").contains("done move=14x23x19"));
    assert!(reply("pos start moves=\"22-18 11-15\"").contains("done move=18x11x15"));
    assert!(reply("pos start").contains("done move=2"));
    assert!(reply("pos start moves=\"10-14 23-19\"").contains("done move=14x23x19"));
    assert!(reply("set-param name=numbering value=top\npos start").contains("done move=2"));
    assert!(reply("pos start moves=\"10-14\"").contains("10-14 is not legal"));
}

#[test]
fn it_has_the_parameters_and_the_winning_scores_of_scan() {
    let mut client = Client::start("--threads 1");
    let introduction = client.ask("set-param name=tt-size value=18\nhub", "wait");
    for parameter in ["ponder value=false", "tt-size value=18 ", "hash value=4 "] {
        assert!(
            introduction.contains(&format!("param name={parameter}")),
            "{introduction}"
        );
    }
    // Black's man on 36 is shut in, so a waiting move ends the game.
    let mut squares = ["e"; 50];
    (squares[35], squares[40], squares[46], squares[49]) = ("b", "w", "w", "w");
    let search = format!("pos pos=W{}\nlevel depth=5\ngo analyze", squares.concat());
    assert!(client.ask(search, "done").contains(" score=99.99 "));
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

#[test]
fn the_count_of_an_ending_goes_on_through_a_mans_move_that_the_client_leaves_out() {
    let start =
        crownhead::Position::parse(crownhead::Variant::International, "W:WK47,50:BK2").unwrap();
    let moves = start
        .parse_line("47-36 2-16 36-47 16-2 50-45 2-19 47-36 19-2")
        .unwrap();
    let (mut client, mut game) = (Client::start("--threads 1"), Game::new(start));
    for played in moves {
        client.choose(&game, "depth=1");
        game.play(played).unwrap();
    }
    client.choose(&game, "depth=1");
    // Two plies are left, so a man ahead is worth nothing.
    assert!(
        client
            .ask("level depth=3\ngo analyze", "done")
            .contains("depth=3 score=0.00")
    );
}
