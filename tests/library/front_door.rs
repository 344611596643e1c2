//! What a program can do that depends on `crownhead` alone. No path here may name another of its crates.

use std::fs;
use std::sync::{Arc, Mutex};

use crownhead::pdn::{GameTree, ReadError, Reader, Record, whole_records};
use crownhead::rules::{MoveError, MoveList, Setup};
use crownhead::tables::{Distance, Stored, Tables};
use crownhead::{
    Analyzed, Answer, Best, BestOptions, BestPlay, Bounds, BuildPlan, Certificate, Checked,
    Conclusion, Database, Error, ErrorKind, Game, GameEnd, Goal, Guide, JobReport, LineEnd, Metric,
    Monitor, MoveSource, PlannedJob, Position, Progress, Proved, QueryOptions, Remedy, Value,
    Variant, VectorLevel,
};
use tempfile::TempDir;

const TWO_KINGS_AGAINST_ONE: &str = "W:WK6,K9:BK15";
const FIRST_POSITION: &str = "W:WK19,K23:B12,K28";

fn three_pieces() -> Goal {
    Goal::pieces(Variant::English, 3, None).unwrap()
}

fn empty() -> (TempDir, Database) {
    let directory = TempDir::new().unwrap();
    let db = Database::open(directory.path(), Variant::English).unwrap();
    (directory, db)
}

fn built(metric: Metric) -> (TempDir, Database) {
    let (directory, db) = empty();
    db.build(&three_pieces().with_metric(metric), &Monitor::default())
        .unwrap();
    (directory, db)
}

/// Compiles only if the error is the library's own.
fn kind<T>(result: Result<T, Error>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[test]
fn a_query_gives_values_and_a_line() -> Result<(), Error> {
    let (_directory, db) = built(Metric::Wdl);
    let mut options = QueryOptions::default();
    options.line = true;
    let answer: Answer = db.query(
        &db.position(TWO_KINGS_AGAINST_ONE)?,
        &options,
        &Monitor::default(),
    )?;
    assert_eq!(answer.value(), Value::Win.into());
    let play: BestPlay = answer.play.unwrap();
    assert_eq!(play.ending, LineEnd::GameOver);
    let record: Record = play.record(&answer.position);
    assert_eq!(record.replay(None)?.plies.len(), play.line.len());
    Ok(())
}

#[test]
fn a_proof_is_saved_read_checked_and_followed() -> Result<(), Error> {
    let ((_directory, db), quiet) = (built(Metric::Wdl), Monitor::default());
    let root = db.position(FIRST_POSITION)?;
    let proved: Proved = db.prove(&root, &Default::default(), &quiet)?;
    assert_eq!(proved.value.to_string(), "win");
    let certificate = Certificate::from_bytes(&proved.certificate().unwrap().to_bytes())?;
    let checked: Checked = db.check(&certificate, &quiet);
    assert_eq!(
        (checked.valid, checked.value),
        (true, Bounds::from(Value::Win))
    );
    let guide: Guide = db.guide(&certificate, &quiet)?;
    assert_eq!(guide.conclusion(&root), Some(Conclusion::Win));
    Ok(())
}

#[test]
fn the_best_moves_play_a_won_game_to_its_end() -> Result<(), Error> {
    let (_directory, db) = built(Metric::Dtw);
    let mut game = Game::new(db.position(TWO_KINGS_AGAINST_ONE)?);
    while game.end().is_none() {
        let best: Best = db.best(&game, &BestOptions::default(), &Monitor::default())?;
        assert_eq!(best.source, Some(MoveSource::Tables));
        game.play(best.played.unwrap())?;
    }
    assert_eq!(game.end(), Some(GameEnd::NoMoves));
    let distance = db.tables()?.probe_distance(&game.start())?;
    assert_eq!(distance, Some(Distance::Win(game.moves().len() as u32)));
    Ok(())
}

#[test]
fn tables_are_probed_with_or_without_a_database() -> Result<(), Error> {
    let (directory, db) = built(Metric::Wdl);
    let shared: Arc<Tables> = db.tables()?;
    for tables in [&*shared, &Tables::open(directory.path(), Variant::English)?] {
        for (fen, value, stored) in [
            (
                TWO_KINGS_AGAINST_ONE,
                Some(Value::Win),
                Stored::Value(Value::Win),
            ),
            ("W:WK18:BK15", Some(Value::Win), Stored::Hole),
            (FIRST_POSITION, None, Stored::NoTable),
        ] {
            let position = db.position(fen)?;
            assert_eq!(
                (tables.probe(&position)?, tables.probe_raw(&position)?),
                (value, stored)
            );
        }
    }
    Ok(())
}

#[test]
fn a_damaged_table_is_an_error_with_a_remedy_and_is_rebuilt() -> Result<(), Error> {
    let (directory, db) = built(Metric::Wdl);
    let (file, position) = (
        directory.path().join("english/0201.wdl"),
        db.position(TWO_KINGS_AGAINST_ONE)?,
    );
    fs::write(&file, [b'x'; 4096]).unwrap();
    let error: Error = Tables::open(directory.path(), Variant::English)?
        .probe(&position)
        .unwrap_err();
    let remedy = Remedy::BuildMaterials(Variant::English, vec![position.material()], Metric::Wdl);
    assert_eq!(
        (error.kind(), error.remedies()),
        (ErrorKind::BadTable, &[remedy][..])
    );

    let rebuilt = Mutex::new(Vec::new());
    db.build(
        &three_pieces(),
        &Monitor::new(|progress| {
            if let Progress::Rebuilding(path, why) = progress {
                rebuilt
                    .lock()
                    .unwrap()
                    .push((path.to_owned(), why.to_owned()));
            }
        }),
    )?;
    assert_eq!(
        *rebuilt.lock().unwrap(),
        [(file, "is not a crownhead table".to_owned())]
    );
    Ok(())
}

#[test]
fn the_jobs_of_a_plan_build_its_goal_and_name_what_must_come_first() -> Result<(), Error> {
    let ((_directory, db), quiet) = (empty(), Monitor::default());
    let plan = BuildPlan::new(&three_pieces(), 1000);
    let jobs: Vec<PlannedJob> = plan.jobs(1).collect();
    let too_early = db
        .build_job(&plan, &jobs.last().unwrap().id, &quiet)
        .unwrap_err();
    assert!(
        matches!(too_early.remedies(), [Remedy::RunJob(id)] if jobs.iter().any(|job| job.id == *id))
    );
    let mut tables_built = 0;
    for job in &jobs {
        let report: JobReport = db.build_job(&plan, &job.id, &quiet)?;
        tables_built += report.tables_built;
    }
    assert_eq!(tables_built, three_pieces().all_materials().len());
    assert!(
        db.verify(&Default::default(), &quiet)?
            .iter()
            .all(|file| file.valid)
    );
    assert_eq!(db.stats()?.len(), tables_built);
    Ok(())
}

#[test]
fn a_pdn_file_is_read_in_parts_and_audited() -> Result<(), Error> {
    let file = b"[Event \"A\"]\n1. 11-15 23-19 *\n\n[FEN \"W:WK6,K9:BK15\"]\n0-1\n";
    let (first, rest) = file.split_at(whole_records(file));
    let mut reader = Reader::new(first);
    let tree = GameTree::read(&reader.next().unwrap()?, Variant::English)?;
    assert!(tree.record()?.to_string().contains("1. 11-15 23-19"));
    assert!(reader.next().is_none());
    let problem = Reader::new(rest)
        .resuming(1, reader.line())
        .next()
        .unwrap()?;
    assert_eq!((problem.number, problem.line), (2, 4));

    let ((_directory, db), options, quiet) =
        (built(Metric::Wdl), Default::default(), Monitor::default());
    let audits: Vec<Analyzed> = db
        .analyze(&file[..], &options, &quiet)?
        .collect::<Result<_, _>>()?;
    assert_eq!(
        Vec::from_iter(audits.iter().map(|audit| audit.verdict)),
        ["unknown", "confirmed"]
    );
    Ok(())
}

#[test]
fn bad_requests_give_the_one_error_type() {
    let start = Position::start(Variant::English);
    let moves: MoveList = start.moves();
    assert_eq!(
        kind(Goal::pieces(Variant::English, 1, None)),
        Some(ErrorKind::BadRequest)
    );
    assert_eq!(kind(Goal::position(&start)), Some(ErrorKind::BadRequest));
    assert_eq!(
        kind(Certificate::from_bytes(b"no proof")),
        Some(ErrorKind::BadCertificate)
    );
    assert_eq!(
        kind(Game::new(start.play(moves[0])).play(moves[0])),
        Some(ErrorKind::BadPosition)
    );
}

#[test]
fn errors_about_text_convert_into_it() {
    let start = Position::start(Variant::English);
    let mut overlapping: Setup = start.setup();
    overlapping.white = overlapping.black;
    let illegal: MoveError = start.parse_move("1-2").unwrap_err();
    let damaged: ReadError = Reader::new(&b"1. 11-15 {open"[..])
        .next()
        .unwrap()
        .unwrap_err();
    let bad_positions: [Error; 6] = [
        Position::from_fen(Variant::English, "W:W99:B1")
            .unwrap_err()
            .into(),
        Position::parse(Variant::English, "nonsense")
            .unwrap_err()
            .into(),
        start.play_line("11-15 1-2").unwrap_err().into(),
        overlapping.position().unwrap_err().into(),
        illegal.into(),
        damaged.into(),
    ];
    assert_eq!(
        bad_positions.map(|error| error.kind()),
        [ErrorKind::BadPosition; 6]
    );
    let bad_names: [Error; 4] = [
        "chess".parse::<Variant>().unwrap_err().into(),
        "x".parse::<crownhead::Material>().unwrap_err().into(),
        "mmx".parse::<VectorLevel>().unwrap_err().into(),
        Reader::new(&b""[..])
            .with_encoding("runes")
            .err()
            .unwrap()
            .into(),
    ];
    assert_eq!(
        bad_names.map(|error| error.kind()),
        [ErrorKind::BadRequest; 4]
    );
}
