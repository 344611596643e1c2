//! The subcommands, one file each.

mod analyze;
mod best;
mod check;
mod completions;
mod diagram;
mod engine;
mod engine_match;
mod generate;
mod inspect;
mod openings;
mod perft;
mod plan;
mod positions;
mod prove;
mod query;
mod record;
mod reproduce;
mod serve;
mod stats;
mod variants;
mod verify;

use crate::failure::CommandResult;
use crate::globals::Globals;
use crate::server::ServeArgs;

/// What to do.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Build what is missing of a set of tables
    Generate(generate::GenerateArgs),
    /// List the jobs of a build, for a cluster
    Plan(plan::PlanArgs),
    /// Value positions, and each of their moves
    Query(query::QueryArgs),
    /// Give the best move in any position, from the tables or by search
    Best(best::BestArgs),
    /// Play for a graphical interface or a match runner, by the Hub protocol
    #[command(alias = "hub")]
    Engine(best::Means),
    /// Play a match between two Hub engines
    Match(engine_match::MatchArgs),
    /// List, sample and export the positions of a material
    Positions(positions::PositionsArgs),
    /// Print the wins, draws and losses of each material
    Stats,
    /// Check the table files
    Verify(verify::VerifyArgs),
    /// Count the move paths from a position
    Perft(perft::PerftArgs),
    /// Prove a position beyond the tables
    Prove(prove::ProveArgs),
    /// Check certificates, or the pieces of a large proof
    Check(check::CheckArgs),
    /// Describe a certificate, or show how far a saved search is
    Inspect(inspect::InspectArgs),
    /// List the pieces of the record, or add those of a saved search to one
    Record(record::RecordArgs),
    /// Prove and check the draws that come with the program
    Reproduce(reproduce::ReproduceArgs),
    /// Audit the games and problems of a PDN file
    Analyze(analyze::AnalyzeArgs),
    /// List the three-move openings, and what is proved of each
    Openings(openings::OpeningsArgs),
    /// Draw a position as an SVG picture
    Diagram(diagram::DiagramArgs),
    /// Start the explorer and its HTTP API
    Serve(ServeArgs),
    /// List the games and their rules
    Variants,
    /// Print a completion script for a shell
    Completions(completions::CompletionsArgs),
}

impl Command {
    /// Runs the command.
    pub fn run(&self, globals: &Globals) -> CommandResult {
        match self {
            Command::Generate(args) => generate::run(args, globals),
            Command::Plan(args) => plan::run(args, globals),
            Command::Query(args) => query::run(args, globals),
            Command::Best(args) => best::run(args, globals),
            Command::Engine(means) => engine::run(means, globals),
            Command::Match(args) => engine_match::run(args, globals),
            Command::Positions(args) => positions::run(args, globals),
            Command::Stats => stats::run(globals),
            Command::Verify(args) => verify::run(args, globals),
            Command::Perft(args) => perft::run(args, globals),
            Command::Prove(args) => prove::run(args, globals),
            Command::Check(args) => check::run(args, globals),
            Command::Inspect(args) => inspect::run(args, globals),
            Command::Record(args) => record::run(args, globals),
            Command::Reproduce(args) => reproduce::run(args, globals),
            Command::Analyze(args) => analyze::run(args, globals),
            Command::Openings(args) => openings::run(args, globals),
            Command::Diagram(args) => diagram::run(args, globals),
            Command::Serve(args) => serve::run(args, globals),
            Command::Variants => variants::run(globals),
            Command::Completions(args) => completions::run(args),
        }
    }
}
