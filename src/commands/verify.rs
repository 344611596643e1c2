//! `crownhead verify`.

use crownhead::{Error, Material, Sampled, Sampling, Verified, VerifyOptions};
use crownhead_tables::Counts;

use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::resources::Resources;
use crate::screen::Screen;
use crate::{census, output, units};

/// The arguments of `verify`.
#[derive(clap::Args)]
pub struct VerifyArgs {
    /// Also check sampled positions against their successors, by the reference rules
    #[arg(long)]
    deep: bool,
    /// Also recount every position and compare the files, which takes as long as a build
    #[arg(long)]
    full: bool,
    /// Check only the tables of these materials
    #[arg(long, value_name = "M", value_delimiter = ',', conflicts_with = "full")]
    material: Vec<Material>,
    /// With --deep, the positions to check in each table. At least half have a capture
    #[arg(long, value_name = "N", default_value_t = Sampling::default().samples, requires = "deep", value_parser = clap::value_parser!(u64).range(1..))]
    samples: u64,
    /// With --deep, check only positions in which the mover must capture
    #[arg(long, requires = "deep")]
    captures_only: bool,
    /// With --deep, draw other samples
    #[arg(long, value_name = "N", default_value_t = 0, requires = "deep")]
    seed: u64,
    #[command(flatten)]
    resources: Resources,
}

/// Checks the tables of one variant.
pub fn run(args: &VerifyArgs, globals: &Globals) -> CommandResult {
    let (mut options, mut sampling) = (VerifyOptions::default(), Sampling::default());
    (sampling.samples, sampling.captures_only, sampling.seed) =
        (args.samples, args.captures_only, args.seed);
    options.deep = args.deep.then_some(sampling);
    options.full = args.full;
    options.materials = args.material.clone();
    let db = globals.open(args.resources.settings())?;
    let mut files = db.verify(&options, &Screen::new(globals, "Checking").monitor())?;
    if files.is_empty() {
        // A check of nothing, as after a mistyped directory, must not pass.
        output::eprint(format!("error: {}", globals.advisor().no_tables(&db)));
        return Ok(ExitStatus::Unsettled);
    }
    files
        .iter_mut()
        .for_each(|file| globals.advisor().explain_in(&mut file.error));
    match globals.json {
        true => files.iter().try_for_each(output::print_json)?,
        false => files
            .chunk_by(|one, next| one.metric == next.metric)
            .try_for_each(print_recounts)?,
    }
    let faults = files.iter().filter_map(|file| file.error.as_ref());
    let status = faults.map(|fault| globals.report(fault)).max();
    if !globals.json {
        output::print(summary(&files))?;
    }
    Ok(status.unwrap_or(ExitStatus::Done))
}

fn print_recounts(files: &[Verified]) -> Result<(), Error> {
    let (mut rows, mut total) = (String::new(), Counts::default());
    for file in files {
        let Some(recount) = file.census else { continue };
        rows += &(census::row(&file.material.to_string(), recount.counts) + "\n");
        total += recount.counts;
    }
    if rows.is_empty() {
        return Ok(());
    }
    let (heading, total) = (census::heading(), census::row("Total", total));
    let metric = files[0].metric;
    let bounded = files
        .iter()
        .filter_map(|file| Some((file.material, file.bounds?.counts)));
    let bounds = census::bound_rows(bounded);
    output::print(format!(
        "Recounted from the {metric} files:\n{heading}\n{rows}{total}\n{bounds}"
    ))
}

fn summary(files: &[Verified]) -> String {
    let tables = units::count(files.len() as u64, "table");
    let faulty = files.iter().filter(|file| !file.valid).count();
    if faulty > 0 {
        return format!("{faulty} of {tables} failed");
    }
    let mut text = format!("{tables} passed: every checksum agrees");
    let sampled: Option<Sampled> = files.iter().map(|file| file.sampled).sum();
    if let Some(Sampled {
        samples, captures, ..
    }) = sampled
    {
        text += &format!(
            "; {} sampled positions, {} with a capture, agree with their successors",
            units::exact(samples),
            units::exact(captures)
        );
    }
    if files
        .iter()
        .all(|file| file.census.is_some() || file.bounds.is_some())
    {
        text += "; the recount agrees with every header";
    }
    text
}
