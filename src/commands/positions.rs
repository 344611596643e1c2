//! `crownhead positions`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::ValueEnum;
use crownhead::{
    Error, ErrorKind, ExportFormat, Material, PositionsOptions, Selection, Settings, Value,
};

use crate::failure::{CommandResult, ExitStatus, bad_usage};
use crate::globals::Globals;
use crate::screen::Screen;
use crate::{output, units};

/// The arguments of `positions`.
#[derive(clap::Args)]
pub struct PositionsArgs {
    /// The mover's men and kings, then the opponent's, such as 1322. White is to move
    #[arg(long, value_name = "M")]
    material: Material,
    /// Give N of the matches at random, with none twice
    #[arg(long, value_name = "N")]
    sample: Option<u64>,
    /// Another seed draws another sample
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Only those with this value for the mover
    #[arg(long, value_name = "V", ignore_case = true, help_heading = "Filters")]
    value: Option<ValueName>,
    /// Only those in which the mover has no capture
    #[arg(long, help_heading = "Filters")]
    no_capture: bool,
    /// Only those with several moves, of which one is better in value than all the others
    #[arg(long, help_heading = "Filters")]
    only_move: bool,
    /// Only those whose mover would get a better value by passing
    #[arg(long, help_heading = "Filters")]
    zugzwang: bool,
    /// Only the N longest wins, or with --value loss the longest losses. It needs distance tables
    #[arg(long, value_name = "N", help_heading = "Filters")]
    longest: Option<u64>,
    /// fen, csv, json, npy or pdn [default: by the extension of --out, else fen]
    #[arg(long)]
    format: Option<ExportFormat>,
    /// Write the positions to this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ValueName {
    Win,
    Draw,
    Loss,
}

impl PositionsArgs {
    fn options(&self) -> PositionsOptions {
        let mut options = PositionsOptions::default();
        options.value = self.value.map(|name| match name {
            ValueName::Win => Value::Win,
            ValueName::Draw => Value::Draw,
            ValueName::Loss => Value::Loss,
        });
        options.no_capture = self.no_capture;
        options.only_move = self.only_move;
        options.zugzwang = self.zugzwang;
        (options.longest, options.sample, options.seed) = (self.longest, self.sample, self.seed);
        options
    }

    fn format(&self, globals: &Globals) -> Result<ExportFormat, Error> {
        let named = self.out.as_deref().and_then(ExportFormat::of_path);
        let format = self.format.or(named).unwrap_or(match globals.json {
            true => ExportFormat::Json,
            false => ExportFormat::Fen,
        });
        let refusal = match format {
            _ if self.out.is_some() => return Ok(format),
            ExportFormat::Json => return Ok(format),
            _ if globals.json => "--json and --format both want standard output; give --out FILE",
            ExportFormat::Npy if io::stdout().is_terminal() => "npy is binary; give --out FILE",
            _ => return Ok(format),
        };
        Err(bad_usage(refusal))
    }
}

/// Lists or samples the positions of a material.
pub fn run(args: &PositionsArgs, globals: &Globals) -> CommandResult {
    let (format, db) = (args.format(globals)?, globals.open(Settings::default())?);
    let mut selection = match db.positions(args.material, &args.options()) {
        Err(error) if error.kind() == ErrorKind::MissingTable => {
            globals.report(&error);
            return Ok(ExitStatus::Unsettled);
        }
        selection => selection?,
    };
    let screen = Screen::new(globals, "Selecting");
    if let Some(path) = &args.out {
        selection.save(format, path, &screen.monitor())?;
    } else if !print_all(&mut selection, format, &screen)? {
        return Ok(ExitStatus::Done);
    }
    drop(screen);
    if let Some(shortfall) = selection.shortfall() {
        globals.note(shortfall);
    }
    if let Some(path) = &args.out {
        let (count, path) = (units::count(selection.given(), "position"), path.display());
        let is_default = format == ExportFormat::Fen && args.format.is_none();
        let form = if is_default {
            ", as one FEN a line"
        } else {
            ""
        };
        globals.note(output::one_line(&format!("Wrote {count} to {path}{form}")));
    }
    Ok(ExitStatus::Done)
}

/// Tells whether the reader stayed to the end, which `head` does not.
fn print_all(
    selection: &mut Selection,
    format: ExportFormat,
    screen: &Screen,
) -> Result<bool, Error> {
    let is_terminal = io::stdout().is_terminal();
    let mut print = |bytes: &[u8]| {
        match is_terminal {
            true => screen.suspend(|| output::print_bytes(bytes))?,
            false => output::print_bytes(bytes)?,
        }
        match output::is_closed() {
            true => Err(ErrorKind::Cancelled.because("the reader has gone")),
            false => Ok(()),
        }
    };
    match selection.export(format, &mut print, &screen.monitor()) {
        Err(_) if output::is_closed() => Ok(false),
        exported => exported.map(|()| true),
    }
}
