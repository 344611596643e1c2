//! `crownhead serve`.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::time::Duration;

use crate::server::Config;
use crownhead::Settings;
use crownhead_prover::Options;

use crate::failure::{CommandResult, ExitStatus, Failure};
use crate::globals::Globals;
use crate::{output, units};

/// The arguments of `serve`.
#[derive(clap::Args)]
pub struct ServeArgs {
    /// The port, or 0 for any that is free
    #[arg(long, value_name = "P", default_value_t = 8432)]
    port: u16,
    /// The address to listen on. Whoever can reach it can use the server
    #[arg(long, value_name = "H", default_value = "127.0.0.1")]
    host: String,
    /// A name by which the server is reached, besides H, localhost and IP addresses
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_host_name)]
    allow_host: Vec<String>,
    /// The longest that a proof may search, or a certificate be checked [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = units::parse_seconds)]
    proof_time: Option<Duration>,
    /// The longest that a line of best play, a search of the engine or a batch may take [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = units::parse_seconds)]
    search_time: Option<Duration>,
    /// A ceiling on the memory of a proof or a check [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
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
    let size = Some(units::parse_size(text)?).filter(|&size| size >= Options::MIN_MEMORY);
    size.ok_or_else(|| format!("give at least {}M", Options::MIN_MEMORY >> 20))
}

/// Prints the address, and serves until the process is ended.
pub fn run(args: &ServeArgs, globals: &Globals) -> CommandResult {
    let db = globals.open(Settings::default())?;
    let lacks_tables = db.lacks_tables()?;
    let (listener, config) = (listen(args)?, config(args, globals)?);
    let address = listener.local_addr().map_err(Failure::fault)?;
    let url = format!("http://{}/", reachable(address));
    if globals.json {
        output::print_json(&serde_json::json!({ "url": url }))?;
    } else {
        output::print(format!("The explorer is at {url}"))?;
    }
    if !address.ip().is_loopback() {
        globals.note(format!("Listening on {address}, with no password"));
    }
    if lacks_tables {
        globals.note(globals.advisor().no_tables(&db));
    }
    globals.note("Press Ctrl-C to stop");
    crate::server::serve(listener, config).map_err(|error| Failure::fault(error).at(address))?;
    Ok(ExitStatus::Done)
}

fn config(args: &ServeArgs, globals: &Globals) -> Result<Config, Failure> {
    let mut config = Config::new(globals.db_dir()?);
    config.variant = globals.variant();
    config.host_names = [&args.allow_host[..], std::slice::from_ref(&args.host)].concat();
    config.proof_time = args.proof_time.unwrap_or(config.proof_time);
    config.search_time = args.search_time.unwrap_or(config.search_time);
    config.proof_memory = args.memory.unwrap_or(config.proof_memory);
    config.command_suffix = globals.advisor().suffix;
    Ok(config)
}

fn listen(args: &ServeArgs) -> Result<TcpListener, Failure> {
    let (host, port) = (args.host.trim_matches(['[', ']']), args.port);
    let addresses = (host, port).to_socket_addrs();
    let addresses =
        addresses.map_err(|error| Failure::usage(error).at(format!("--host {host}")))?;
    TcpListener::bind(addresses.as_slice()).map_err(|error| {
        let advice = match error.kind() {
            ErrorKind::AddrInUse => "; give another --port, or --port 0 for any that is free",
            _ => "",
        };
        Failure::fault(format!(
            "cannot listen on {host}, port {port}: {error}{advice}"
        ))
    })
}

/// A browser cannot open the address that stands for every interface.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(ip) if ip.is_unspecified() => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    address
}
