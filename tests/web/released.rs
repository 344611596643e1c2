//! Every released command, flag, route and JSON field is still there, with its type and status.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use super::server::{Server, text};
use crate::common::{Db, Run, rows};

const GAMES: &str = r#"[Event "A"] [FEN "W:WK6,K9:BK15"] [Result "0-1"] 1. 9-14 0-1
[Event "B"] 1. 11-18 *
[Event "C"] [FEN "W:WK14,K18:BK1"] [Result "0-1"] 1. 14-9 1-5 2. 18-22 0-1
"#;

/// Adds the path and the type of each value that is not null.
fn add_fields(value: &Value, path: &str, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(members) => {
            let within = |name| format!("{path}.{name}").trim_start_matches('.').to_owned();
            return members
                .iter()
                .for_each(|(name, member)| add_fields(member, &within(name), fields));
        }
        Value::Array(items) => {
            return items
                .iter()
                .for_each(|item| add_fields(item, &format!("{path}[]"), fields));
        }
        Value::Null => return,
        Value::Bool(_) => "flag",
        Value::Number(_) => "number",
        Value::String(_) => "text",
    };
    fields.insert(format!("{path}:{kind}"));
}

#[track_caller]
fn assert_has(objects: &[Value], row: &[&str]) {
    let mut fields = BTreeSet::new();
    objects
        .iter()
        .for_each(|object| add_fields(object, "", &mut fields));
    for field in row[2].split_whitespace() {
        assert!(fields.contains(field), "{} has lost {field}", row[0]);
    }
}

#[test]
fn released_requests_keep_their_status_and_fields() {
    let db = Db::empty();
    fs::write(db.path().join("games.pdn"), GAMES).unwrap();
    let (routes, commands): (Vec<_>, Vec<_>) = rows(include_str!("../fixtures/released.tsv"))
        .into_iter()
        .partition(|row| row[0].contains(" /api"));
    for row in commands {
        let run = Run::of(db.command(row[0]).arg("--json").current_dir(db.path()));
        assert_has(&run.exits(row[1].parse().unwrap()).json(), &row);
    }
    db.run("completions bash").exits(0).prints("crownhead");

    let options =
        "--host 127.0.0.1 --allow-host a.example --proof-time 600 --search-time 600 --memory 1G";
    let (server, mut id) = (Server::start(&db, options), String::new());
    for row in routes {
        let request = row[0].replace("ID", &id);
        let reply = match request.split(' ').collect::<Vec<_>>()[..] {
            ["GET", path] => server.get(path),
            [_, path, ref body @ ..] => server.post(path, body.concat()),
            _ => panic!("{request} is no request"),
        };
        let body = serde_json::from_str(&reply.text(row[1].parse().unwrap()));
        assert_has(body.as_ref().map_or(&[], std::slice::from_ref), &row);
        if row[1] == "202" {
            id = text(&server.ending(&reply.started())["id"]).to_owned();
        }
    }
}
