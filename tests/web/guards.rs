//! Bad requests, limits, and requests that other sites make.

use std::io::{Read, Write};
use std::net::TcpStream;

use crownhead_core::{Position, Variant};
use serde_json::json;

use super::server::{Reply, Server, list, text};
use crate::common::Db;

#[test]
fn every_bad_request_gets_a_json_error_that_names_the_cause() {
    let server = Server::start(&Db::empty(), "");
    for (path, status, code, words) in [
        ("/nowhere", 404, "unknown_route", "/nowhere"),
        ("/page/../Cargo.toml", 404, "unknown_route", "no route"),
        ("/api/chess?fen=start", 404, "unknown_variant", "chess"),
        ("/api/..%2Fenglish/tables", 404, "unknown_variant", "../"),
        ("/api/%FF", 400, "bad_request", "UTF-8"),
        ("/api/english", 400, "bad_request", "?fen="),
        (
            "/api/english?fen=start&lines=1",
            400,
            "bad_request",
            "lines",
        ),
        (
            "/api/english?fen=start&line=2",
            400,
            "bad_request",
            "1 or 0",
        ),
        (
            "/api/english?fen=start&fen=start",
            400,
            "bad_request",
            "twice",
        ),
        ("/api/english?fen=", 400, "bad_position", "not a position"),
        (
            "/api/english?fen=%FF%00",
            400,
            "bad_position",
            "not a position",
        ),
        (
            "/api/english?fen=W:W46:B1",
            400,
            "bad_position",
            "international",
        ),
        (
            "/api/english?fen=11-15+11-15",
            400,
            "bad_position",
            "second move",
        ),
        ("/api/english/batch", 405, "bad_method", "GET"),
        (
            "/api/english/move?fen=start&proof=1",
            404,
            "unknown_proof",
            "1",
        ),
        (
            "/api/proofs/..%2Fa/certificate",
            404,
            "unknown_proof",
            "../a",
        ),
    ] {
        server.get(path).fails(status, code, words);
    }
    for (path, body, code, words) in [
        ("batch?line=1", "", "bad_request", "in the body"),
        ("batch", "", "bad_request", "JSON object"),
        ("batch", "[[\"start\"]]", "bad_request", "JSON object"),
        ("batch", "{\"fens\": []}", "bad_request", "positions"),
        ("batch", "{\"positions\": [", "bad_request", "column"),
        (
            "prove",
            "{\"fen\": \"x\"}",
            "bad_position",
            "not a position",
        ),
        (
            "prove",
            "{\"fen\": \"start\", \"out\": \"a\"}",
            "bad_request",
            "out",
        ),
        (
            "prove",
            "{\"fen\": \"start\", \"claim\": \"red-wins\"}",
            "bad_request",
            "black-holds",
        ),
    ] {
        server
            .post(&format!("/api/english/{path}"), body)
            .fails(400, code, words);
    }
    let refusal = server.post("/api/english", "");
    refusal.fails(405, "bad_method", "POST");
    assert_eq!(refusal.header("allow"), Some("GET,HEAD"));
}

#[test]
fn the_stated_limits_are_the_real_ones() {
    let server = Server::start(&Db::empty(), "--proof-time 5 --search-time 1000");
    let limits = &server.get("/api").json()["limits"];
    let limit = |name: &str| limits[name].as_u64().unwrap() as usize;

    let batch = |size| {
        server.post_json(
            "/api/english/batch",
            json!({ "positions": vec!["start"; size] }),
        )
    };
    let most = limit("batch_positions");
    assert_eq!(list(&batch(most).json()["answers"]).len(), most);
    batch(most + 1).fails(413, "too_large", &most.to_string());

    let padded = "{\"positions\": []}".to_owned() + &" ".repeat(limit("body_bytes") - 17);
    server.post("/api/english/batch", &padded).text(200);
    let chunked = format!("{:x}\r\n{padded} ", padded.len() + 1);
    let headers = ["Transfer-Encoding: chunked"];
    let reply = server.send("POST /api/english/batch", &headers, chunked.as_bytes());
    reply.fails(413, "too_large", &padded.len().to_string());
    for (path, name) in [
        ("english/batch", "body_bytes"),
        ("proofs", "certificate_bytes"),
    ] {
        let length = format!("Content-Length: {}", limit(name) + 1);
        let reply = server.send(&format!("POST /api/{path}"), &[&length], b"");
        reply.fails(413, "too_large", &limit(name).to_string());
    }

    for seconds in [5.5, -1.0, 1e300] {
        let order = json!({ "fen": "start", "seconds": seconds });
        server
            .post_json("/api/english/prove", order)
            .fails(400, "bad_request", "limit of 5");
    }
}

#[test]
fn headers_over_the_limit_are_refused() {
    let server = Server::start(&Db::empty(), "");
    let padding = format!("Padding: {}", "a".repeat(63 << 10));
    server.send("GET /api", &[&padding], b"").text(200);
    // It ends at the limit, since a byte left unread would make the system reset the connection.
    let mut head = b"GET /api HTTP/1.1\r\nPadding: ".to_vec();
    head.resize(64 << 10, b'a');
    let mut stream = TcpStream::connect(&server.address).unwrap();
    stream.write_all(&head).unwrap();
    Reply::read(stream).text(431);
    // Whole heads, of which one read may take more than the limit.
    for (bytes, status) in [(64 << 10, 200), ((64 << 10) + 1, 431), (100_000, 431)] {
        let mut head = b"GET /api HTTP/1.1\r\nHost: localhost\r\nPadding: ".to_vec();
        head.resize(bytes - 4, b'a');
        head.extend(b"\r\n\r\n");
        let (mut stream, mut start) = (TcpStream::connect(&server.address).unwrap(), [0; 12]);
        // A refusal may close the connection before all is sent.
        let _ = stream.write_all(&head);
        std::io::Read::read_exact(&mut stream, &mut start).unwrap();
        assert_eq!(
            String::from_utf8_lossy(&start),
            format!("HTTP/1.1 {status}"),
            "{bytes}"
        );
    }
}

#[test]
fn stalled_uploads_keep_others_out_only_until_their_time_is_up() {
    let server = Server::start(&Db::empty(), "");
    let stalled = [(); 2].map(|()| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        let head = "POST /api/proofs HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\
            Content-Length: 9\r\nExpect: 100-continue\r\n\r\n";
        stream.write_all(head.as_bytes()).unwrap();
        // The server asks for the body once the upload has its turn.
        let mut interim = [0; 25];
        stream.read_exact(&mut interim).unwrap();
        assert_eq!(&interim, b"HTTP/1.1 100 Continue\r\n\r\n");
        stream
    });
    server
        .post("/api/proofs", "")
        .fails(503, "busy", "2 uploads");
    for stream in stalled {
        Reply::read(stream).fails(408, "slow_body", "30 seconds");
    }
    server
        .post("/api/proofs", "")
        .fails(400, "bad_certificate", "certificate");
}

#[test]
fn a_position_with_endless_captures_is_refused_but_can_still_be_shown() {
    let db = Db::empty();
    let server = Server::start(&db, "");
    let fen = "W:WK15,K16,K17,K18,K22,K25,K30,K31,K7,K9:BK11,K14,K2,K23,K29,K3,K32,K5,K6,K8";
    server
        .get(&format!("/api/russian?fen={fen}"))
        .fails(422, "too_complex", "forced captures");
    let run = db.run(&format!("query --variant russian {fen}"));
    assert!(
        !run.exits(2)
            .says("forced captures")
            .stderr
            .contains("quotes")
    );
    db.run(&format!("prove --time 1 --variant russian {fen}"))
        .exits(2)
        .says("forced captures");
    let records = format!("[FEN \"{fen}\"] *\n\n[FEN \"W:Wc3:Bd4\"] *\n");
    let run = db.run_with_input("analyze --json --time 1 --variant russian -", records);
    let audits = run.exits(2).says("forced captures").json();
    assert_eq!(
        [&audits[0]["verdict"], &audits[1]["value"]],
        ["invalid", "win"]
    );
    let root = Position::from_fen(Variant::Russian, fen).unwrap();
    let certificate = crate::common::unfounded(root, []);
    server
        .post("/api/proofs", certificate.to_bytes())
        .fails(422, "too_complex", "forced captures");
    let place = json!({ "fen": fen, "moves": [] });
    let view = server.post_json("/page/board/russian", place).json();
    assert_eq!(text(&view["start"]).matches('K').count(), 20);
    assert!(!list(&view["legal"]).is_empty());
    server
        .get(&format!("/api/russian/best?fen={fen}&live=1"))
        .fails(422, "too_complex", "forced captures");
}

#[test]
fn only_its_own_page_and_names_can_use_the_server() {
    let server = Server::start(&Db::empty(), "--allow-host checkers.example");
    let own_origin = format!("Origin: http://{}", server.address);
    let own_referer = format!("Referer: http://{}/", server.address);
    let longer_origin = format!("{own_origin}.other.example");
    let browser = "User-Agent: Mozilla/5.0 Gecko/20100101 Firefox/140.0";
    let look_up = |headers| server.send("GET /api/english?fen=start", headers, b"");
    let admitted: [&[&str]; 7] = [
        &["Host: localhost:1"],
        &["Host: [::1]"],
        &["Host: Checkers.example", "Origin: https://checkers.example"],
        &[&own_origin, "Sec-Fetch-Site: same-origin", browser],
        &[&own_referer, browser],
        &["Sec-Fetch-Site: none", browser],
        &["User-Agent: curl/8"],
    ];
    for headers in admitted {
        look_up(headers).text(200);
    }
    let refused: [(&[&str], &str); 11] = [
        (&["Host: other.example"], "foreign_host"),
        (&["Host: localhost.other.example"], "foreign_host"),
        (&["Host: other.example@localhost"], "foreign_host"),
        (&["Origin: http://other.example"], "foreign_origin"),
        (&["Origin: null", "Sec-Fetch-Site: none"], "foreign_origin"),
        (&["Origin: http://127.0.0.1:1"], "foreign_origin"),
        (&[&longer_origin], "foreign_origin"),
        (&["Sec-Fetch-Site: cross-site"], "foreign_origin"),
        (&["Sec-Fetch-Site: same-site"], "foreign_origin"),
        (&["Referer: http://other.example/"], "foreign_origin"),
        (&[browser], "foreign_origin"),
    ];
    for (headers, code) in refused {
        look_up(headers).fails(403, code, "server");
        server
            .send("POST /api/english/prove", headers, b"")
            .fails(403, code, "server");
    }

    let linked = server.send("GET /", &["Sec-Fetch-Site: cross-site"], b"");
    assert!(linked.text(200).starts_with("<!doctype html>"));
    let policy = linked.header("content-security-policy").unwrap();
    assert!(policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
    server
        .send("GET /", &["Host: other.example"], b"")
        .fails(403, "foreign_host", "--allow-host");
}

#[test]
fn serve_listens_on_loopback_and_explains_why_it_cannot_start() {
    let db = Db::empty();
    let server = Server::start(&db, "--variant russian");
    let port = server.address.strip_prefix("127.0.0.1:").unwrap();
    assert_eq!(
        text(&server.get("/api").json()["default_variant"]),
        "russian"
    );
    db.run(&format!("serve --port {port}"))
        .exits(1)
        .says("give another --port");
    db.run("serve --allow-host http://a.example")
        .exits(2)
        .says("no scheme");
    db.run("serve --memory 1M").exits(2).says("16M");
}
