//! The library's side of `scripts/benchmark-jobs`: it does one job, and prints the seconds that it took.

use std::error::Error;
use std::fs::{self, File};
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use crownhead_database::{
    AnalyzeOptions, BestOptions, Database, ExportFormat, Goal, Monitor, Position, PositionsOptions,
    ProveOptions, QueryOptions, Sampling, Variant, VerifyOptions,
};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let [_, directory, job, input, out] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: one_job DIRECTORY JOB INPUT OUT".into());
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()?;
    crownhead_database::map_tables();
    let started = Instant::now();
    let db = Database::open(directory, Variant::English)?;
    run(&db, job, input, Path::new(out))?;
    println!("{}", started.elapsed().as_secs_f64());
    Ok(())
}

fn run(db: &Database, job: &str, input: &str, out: &Path) -> Outcome<()> {
    let (quiet, mut options) = (Monitor::default(), QueryOptions::default());
    // The command and Python give these too.
    options.replies = true;
    match job {
        "build" => {
            db.build(&Goal::pieces(db.variant(), input.parse()?, None)?, &quiet)?;
        }
        "verify" => {
            let (mut options, mut sampling) = (VerifyOptions::default(), Sampling::default());
            sampling.samples = input.parse()?;
            options.deep = Some(sampling);
            black_box(db.verify(&options, &quiet)?);
        }
        "query" => {
            for position in listed(db, input)? {
                black_box(db.query(&position, &options, &quiet)?);
            }
        }
        "list" | "line" => {
            options.line = job == "line";
            for answer in db.query_all(&listed(db, input)?, &options, &quiet)? {
                black_box(answer?);
            }
        }
        "positions" => {
            let mut options = PositionsOptions::default();
            options.sample = Some(input.parse()?);
            let mut selection = db.positions("2121".parse()?, &options)?;
            selection.save(ExportFormat::Npy, out, &quiet)?;
        }
        "analyze" => {
            for analyzed in db.analyze(File::open(input)?, &AnalyzeOptions::default(), &quiet)? {
                black_box(analyzed?);
            }
        }
        "best" => {
            let mut options = BestOptions::default();
            options.nodes = Some(input.parse()?);
            black_box(db.best(&db.game("start")?, &options, &quiet)?);
        }
        "prove" => {
            let mut options = ProveOptions::default();
            options.no_state = true;
            black_box(db.prove(&db.position(input)?, &options, &quiet)?);
        }
        "check" => {
            black_box(db.check_file(Path::new(input), None, &quiet)?);
        }
        _ => return Err(format!("there is no job {job}").into()),
    }
    Ok(())
}

fn listed(db: &Database, file: &str) -> Outcome<Vec<Position>> {
    let text = fs::read_to_string(file)?;
    text.lines().map(|fen| Ok(db.position(fen)?)).collect()
}
