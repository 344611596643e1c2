//! `crownhead completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::failure::{CommandResult, ExitStatus};
use crate::{Cli, output};

/// The arguments of `completions`.
#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell
    shell: Shell,
}

/// Prints the script.
pub fn run(args: &CompletionsArgs) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "crownhead", &mut script);
    output::print(String::from_utf8_lossy(&script).replace('\t', "    "))?;
    Ok(ExitStatus::Done)
}
