//! The `crownhead` command.

mod bar;
mod census;
mod commands;
mod diagram;
mod failure;
mod globals;
mod goal;
mod interrupt;
mod output;
mod position_list;
mod proving;
mod resources;
mod screen;
mod server;
mod units;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;

const AFTER_HELP: &str = "\
A POSITION is a PDN FEN such as W:WK19,K23:B12,K28, or \"start\", or a line of moves from the start,
or the name of an opening.

Exit status: 0 done; 1 a failed check, damaged data or an I/O fault; 2 bad usage or input;
3 not settled (outside the tables, or out of time).";

/// A checkers solver: endgame tables, position values and checkable proofs
#[derive(Parser)]
#[command(name = "crownhead", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

fn run(cli: &Cli) -> CommandResult {
    crownhead::map_tables();
    interrupt::install()?;
    cli.globals.start_threads()?;
    cli.command.run(&cli.globals)
}

fn main() -> ExitCode {
    let status = match Cli::try_parse() {
        Ok(cli) => run(&cli).unwrap_or_else(|failure| cli.globals.report(&failure)),
        Err(misuse) if misuse.use_stderr() => {
            // The message quotes the arguments, so it takes the same filter as other output.
            output::eprint(misuse.render().to_string().trim_end());
            ExitStatus::Usage
        }
        Err(help) => help.exit(),
    };
    status.into()
}
