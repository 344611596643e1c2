//! Keeps the pages of other sites from using the server.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::server::app::AppState;
use crate::server::error::{Code, Result, quoted};
use crate::server::{ServeArgs, page};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    // Answers change as tables are built, and the page changes with the program.
    ("cache-control", "no-cache"),
];

/// Refuses a foreign request, and tells the browser to confine every response.
pub async fn protect(State(app): AppState, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let admission = own_host(headers, &app.args).and_then(|host| {
        // Any site may link to the page.
        match page::is_file(request.uri().path()) {
            true => Ok(()),
            false => check_sender(headers, host),
        }
    });
    let mut response = match admission {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in HEADERS {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

/// A header that is not text counts as empty, which matches nothing.
fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().unwrap_or_default())
}

/// The Host header, if it names this server. Another site can make its own name lead here, but no
/// browser takes an IP address or `localhost` for that site.
fn own_host<'a>(headers: &'a HeaderMap, args: &ServeArgs) -> Result<&'a str> {
    let host = text(headers, "host").unwrap_or_default();
    let is_own = |name: &str| {
        let mut known = args
            .allow_host
            .iter()
            .map(String::as_str)
            .chain([&args.host, "localhost"]);
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || known.any(|known| known.eq_ignore_ascii_case(name))
    };
    match host.parse::<Authority>() {
        Ok(authority) if !host.contains('@') && is_own(authority.host()) => Ok(host),
        _ => Err(Code::ForeignHost.because(format!(
            "the Host header {} does not name this server; `crownhead serve --allow-host NAME` adds a name",
            quoted(host)
        ))),
    }
}

/// Admits the server's own page, an address that the user typed, and clients that are no browser.
fn check_sender(headers: &HeaderMap, host: &str) -> Result<()> {
    let is_own = |url: &str| {
        let rest = url.strip_prefix("http://").or(url.strip_prefix("https://"));
        let authority = rest.and_then(|rest| rest.split('/').next());
        authority.is_some_and(|authority| authority.eq_ignore_ascii_case(host))
    };
    let (site, origin) = (text(headers, "sec-fetch-site"), text(headers, "origin"));
    let is_admitted = match (site, origin.or(text(headers, "referer"))) {
        (Some(site), _) => matches!(site, "same-origin" | "none") && origin.is_none_or(is_own),
        (None, Some(sender)) => is_own(sender),
        // Over plain HTTP to another machine, a page can have a browser send none of the three.
        // Every browser's name for itself has this word.
        (None, None) => !text(headers, "user-agent").is_some_and(|agent| agent.contains("Gecko")),
    };
    match is_admitted {
        true => Ok(()),
        false => Err(Code::ForeignOrigin
            .because("a browser may use the API only from the server's own page")),
    }
}
