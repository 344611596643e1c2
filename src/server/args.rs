//! The options of a server.

use std::time::Duration;

use crownhead_prover::Options;

use crate::resources::UseArgs;
use crate::units;

/// The arguments of `serve`.
#[derive(Clone, clap::Args)]
pub struct ServeArgs {
    /// The port, or 0 for any that is free
    #[arg(long, value_name = "P", default_value_t = 8432)]
    pub port: u16,
    /// The address to listen on. Whoever can reach it can use the server
    #[arg(long, value_name = "H", default_value = "127.0.0.1")]
    pub host: String,
    /// A name by which the server is reached, besides H, localhost and IP addresses
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_host_name)]
    pub allow_host: Vec<String>,
    /// The longest that a proof may search, or a certificate be checked
    #[arg(long, default_value = "600", value_name = "SECONDS", value_parser = units::parse_seconds)]
    pub proof_time: Duration,
    /// The longest that a line of best play, a search of the engine or a batch may take
    #[arg(long, default_value = "60", value_name = "SECONDS", value_parser = units::parse_seconds)]
    pub search_time: Duration,
    /// A ceiling on the memory of a proof or a check
    #[arg(long, default_value = "1G", value_name = "SIZE", value_parser = parse_memory)]
    pub memory: u64,
    #[command(flatten)]
    pub proofs: UseArgs,
}

fn parse_host_name(text: &str) -> Result<String, String> {
    let is_name = !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    is_name.then(|| text.to_owned()).ok_or_else(|| {
        "give a name such as checkers.example, with no scheme and no port".to_owned()
    })
}

fn parse_memory(text: &str) -> Result<u64, String> {
    units::parse_size_from(text, Options::MIN_MEMORY)
}
