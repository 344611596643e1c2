//! The engine through the API.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use crownhead_core::{Position, Variant};
use serde_json::json;

use super::FIRST_POSITION;
use super::server::{Server, list, text};
use crate::common::Db;

#[test]
fn the_best_moves_are_those_of_the_command_and_a_score_is_no_value() {
    let db = Db::with_tables("--pieces 4");
    let server = Server::start(&db, "--search-time 1000");
    let mut served = server
        .get("/api/english/best?fen=11-15&nodes=20000&multipv=3")
        .json();
    let run = db.run("best 11-15 --nodes 20000 --multipv 3 --threads 1 --json");
    served["seconds"] = run.json()[0]["seconds"].clone();
    assert_eq!([served.clone()], run.json()[..]);
    assert!(served["value"] == "unknown" && served["score"].is_number());
    assert_eq!(list(&served["moves"]).len(), 3);

    let won = server
        .get(&format!("/api/english/best?fen={FIRST_POSITION}&depth=1"))
        .json();
    assert!(won["value"] == "win" && won["source"] == "tables");
    let twice = "W:WK32:BK1".to_owned() + &"+32-28+1-5+28-32+5-1".repeat(2);
    let repeated = server.get(&format!("/api/english/best?fen={twice}&depth=1"));
    assert_eq!(repeated.json()["end"], "repetition");
    for &variant in Variant::ALL {
        let best = server.get(&format!("/api/{variant}/best?fen=start&depth=2"));
        Position::start(variant)
            .parse_move(text(&best.json()["move"]))
            .unwrap();
    }
}

#[test]
fn a_live_search_gives_each_depth_and_then_its_result() {
    let server = Server::start(&Db::empty(), "--search-time 1000");
    let lines = server
        .get("/api/english/best?fen=start&depth=6&live=1")
        .lines();
    let depths = Vec::from_iter(lines.iter().map(|line| line["depth"].as_u64().unwrap()));
    assert!(depths.is_sorted() && depths[0] < 6 && depths.last() == Some(&6));
    let whole = server.get("/api/english/best?fen=start&depth=6").json();
    assert_eq!(lines[lines.len() - 1]["line"], whole["line"]);
}

#[test]
fn a_search_keeps_to_the_servers_limits() {
    let server = Server::start(&Db::empty(), "--search-time 0.2 --memory 16M");
    for (query, words) in [
        ("seconds=1", "limit of 0.2"),
        ("seconds=-1", "limit of 0.2"),
        ("seconds=NaN", "limit of 0.2"),
        ("depth=0&live=1", "at least 1"),
        ("multipv=0", "multipv cannot be"),
        ("nodes=many", "nodes cannot be"),
        ("threads=9", "no parameter"),
    ] {
        let reply = server.get(&format!("/api/english/best?fen=start&{query}"));
        reply.fails(400, "bad_request", words);
    }
    let endless = "/api/english/best?fen=start&depth=4000000000&multipv=4000000000";
    assert!(server.get(endless).json()["move"].is_string());
    for route in [
        "GET /api/english/best?fen=start",
        "POST /page/audit/english",
    ] {
        let reply = server.send(route, &["Sec-Fetch-Site: cross-site"], b"");
        reply.fails(403, "foreign_origin", "server");
    }
    let long = json!({ "fen": "start", "moves": vec!["11-15"; 9] });
    let reply = server.post_json("/page/audit/english", long);
    reply.fails(413, "too_large", "8 plies");
}

#[test]
fn searches_take_turns_that_a_client_frees_by_leaving_and_lookups_go_on() {
    let server = Server::start(&Db::empty(), "--search-time 1000");
    let searches = [(); 2].map(|()| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        let head = "GET /api/english/best?fen=start&seconds=1000&live=1 HTTP/1.1\r\n\
            Host: localhost\r\n\r\n";
        stream.write_all(head.as_bytes()).unwrap();
        let mut status = String::new();
        BufReader::new(&stream).read_line(&mut status).unwrap();
        assert!(status.contains("200"), "{status}");
        stream
    });
    let quick = "/api/english/best?fen=start&depth=1";
    server.get(quick).fails(503, "busy", "2 searches");
    server.get("/api/english?fen=start").text(200);
    drop(searches);
    server.get(quick).text(200);
}
