//! The games of a pasted text or a file. The page sends a large file a part at a time, and sends a part
//! again to open a game of it, so the server keeps nothing.

use axum::body::Body;
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use crownhead::{Color, Monitor, OpeningName, Variant};
use crownhead_pdn::{GameTree, RecordFault, whole_records};
use serde::Serialize;
use serde_json::json;

use crate::server::app::AppState;
use crate::server::error::{Code, Result, out_of_time};
use crate::server::pasted::{Bookmark, Pasted, PastedRecord};
use crate::server::request::{self, NamedGame};
use crate::server::step::{Winner, book_key};
use crate::server::tree::Tree;
use crate::server::{limits, response};

/// The plies that stand for a game with no tags.
const OPENING_PLIES: usize = 10;

/// A game in the list of its file.
#[derive(Serialize)]
struct ListedGame<'a> {
    number: u64,
    tags: Vec<[&'a str; 2]>,
    result: Option<Winner>,
    /// None if it cannot be replayed.
    plies: Option<usize>,
    opening: String,
    opening_name: Option<String>,
    /// Those of the positions of its main line.
    keys: Vec<u64>,
}

fn bookmark(records: Option<String>, line: Option<String>) -> Result<Bookmark> {
    Ok(Bookmark {
        records: request::number::<u32>("records", records)?
            .unwrap_or(0)
            .into(),
        line: request::number::<u32>("line", line)?.unwrap_or(1).into(),
    })
}

/// `POST /page/games/VARIANT`: lists the games of the body. With `more`, the file goes on behind it, and
/// only its first `bytes` are read.
pub async fn list(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    uri: Uri,
    body: Body,
) -> Result<Response> {
    let [records, line, more] = request::parameters(&uri, ["records", "line", "more"])?;
    let (from, has_more) = (bookmark(records, line)?, request::flag("more", more)?);
    let bytes = request::bytes(body, limits::BODY_BYTES).await?;
    let search_time = app.args.search_time;
    let work = move |monitor: &Monitor| {
        let length = match has_more {
            true => whole_records(&bytes),
            false => bytes.len(),
        };
        let pasted = Pasted::read(variant, &bytes[..length], from)?;
        if pasted.entries.is_empty() && from.records == 0 && !has_more {
            let message = "the text holds no FEN, no moves and no PDN game";
            return Err(Code::BadPosition.because(message));
        }
        let list = |entry| match monitor.cancel().is_cancelled() {
            true => Err(out_of_time(search_time, "reading the games")),
            false => Ok(listed(&pasted, entry)),
        };
        let games: Vec<_> = pasted.entries.iter().map(list).collect::<Result<_>>()?;
        Ok(response::json(
            &json!({ "games": games, "bytes": length, "line": pasted.last_line }),
        ))
    };
    app.searches.run(work).await
}

fn listed<'a>(pasted: &Pasted, entry: &'a PastedRecord) -> ListedGame<'a> {
    let games = pasted.replay(entry).unwrap_or_default();
    let (game, tags) = (games.first(), entry.record.tags.iter());
    let opening = game.iter().flat_map(|game| &game.plies).take(OPENING_PLIES);
    let opening = Vec::from_iter(opening.map(|ply| ply.before.move_text(ply.played)));
    let result = game.and_then(|game| game.result_for(Color::White));
    let positions = game
        .iter()
        .flat_map(|game| game.plies.iter().map(|ply| ply.before).chain([game.end]));
    ListedGame {
        opening_name: OpeningName::of(positions.clone()).map(|name| name.to_string()),
        keys: positions.map(|position| book_key(&position)).collect(),
        number: entry.record.number,
        tags: tags.map(|tag| [&*tag.name, &*tag.value]).collect(),
        result: result.map(|value| Winner::of(Color::White, value)),
        plies: game.map(|game| game.plies.len()),
        opening: opening.join(" "),
    }
}

/// `POST /page/game/VARIANT?number=N`: one game of the body as a `tree`, or else its `fault`. Either has
/// the `other_variants` in which the record replays.
pub async fn open(
    State(app): AppState,
    NamedGame(variant): NamedGame,
    uri: Uri,
    body: Body,
) -> Result<Response> {
    let [records, line, number] = request::parameters(&uri, ["records", "line", "number"])?;
    let from = bookmark(records, line)?;
    let number = request::number("number", number)?.unwrap_or(from.records + 1);
    let bytes = request::bytes(body, limits::BODY_BYTES).await?;
    let work = move |_: &Monitor| {
        let pasted = Pasted::read(variant, &bytes, from)?;
        let mut entries = pasted.entries.iter();
        let entry = entries.find(|entry| entry.record.number == number);
        let missing = || Code::BadRequest.because(format!("the text has no game {number}"));
        Ok(response::json(
            &match grow(&pasted, entry.ok_or_else(missing)?) {
                Ok((tree, variants)) => json!({
                    "variant": variants[0].name(),
                    "tree": Tree::of(&tree)?,
                    "other_variants": names(&variants[1..]),
                }),
                Err(fault) => json!({
                    "fault": fault.to_string(),
                    "other_variants": names(&fault.replays_as),
                }),
            },
        ))
    };
    app.searches.run(work).await
}

/// The tree of a record, and the games that it may be in, of which the tree's is the first.
fn grow(pasted: &Pasted, entry: &PastedRecord) -> Result<(GameTree, Vec<Variant>), RecordFault> {
    let games = pasted.replay(entry)?;
    let variants = Vec::from_iter(games.iter().map(|game| game.start.variant()));
    Ok((GameTree::read(&entry.record, variants[0])?, variants))
}

fn names(variants: &[Variant]) -> Vec<&'static str> {
    variants.iter().map(|variant| variant.name()).collect()
}
