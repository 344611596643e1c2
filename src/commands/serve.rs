//! `crownhead serve`.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, ToSocketAddrs};

use crownhead::Error;

use crate::failure::{CommandResult, ExitStatus, bad_usage, fault};
use crate::globals::Globals;
use crate::output;
use crate::server::{self, App, ServeArgs};

/// Prints the address, and serves until the process is ended.
pub fn run(args: &ServeArgs, globals: &Globals) -> CommandResult {
    let app = App::new(args.clone(), globals)?;
    let (lacks_tables, listener) = (app.database.lacks_tables()?, listen(args)?);
    let address = listener.local_addr().map_err(fault)?;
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
        globals.note(app.advisor.no_tables(&app.database));
    }
    globals.note("Press Ctrl-C to stop");
    server::serve(listener, app).map_err(|error| fault(error).at(address))?;
    Ok(ExitStatus::Done)
}

fn listen(args: &ServeArgs) -> Result<TcpListener, Error> {
    let (host, port) = (args.host.trim_matches(['[', ']']), args.port);
    let addresses = (host, port).to_socket_addrs();
    let addresses = addresses.map_err(|error| bad_usage(error).at(format!("--host {host}")))?;
    TcpListener::bind(addresses.as_slice()).map_err(|error| {
        let advice = match error.kind() {
            ErrorKind::AddrInUse => "; give another --port, or --port 0 for any that is free",
            _ => "",
        };
        fault(format!(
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
