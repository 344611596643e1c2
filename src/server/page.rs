//! The files of the page, which are part of the program.

use axum::Router;
use axum::http::header;
use axum::routing::get;

/// Each file as its path on the server and its content.
macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[
            ("/", include_str!("../page/index.html")),
            $((concat!("/page/", $name), include_str!(concat!("../page/", $name)))),*
        ]
    };
}

const FILES: &[(&str, &str)] = files![
    "address.js",
    "api.js",
    "audit.js",
    "board-input.js",
    "board.css",
    "board.js",
    "changes.js",
    "controls.js",
    "dom.js",
    "editor.js",
    "engine.js",
    "fen.js",
    "file-list.js",
    "files.js",
    "game-card.js",
    "game.css",
    "game.js",
    "header.js",
    "icon.svg",
    "layout.css",
    "lines.js",
    "main.js",
    "match.js",
    "move-list.js",
    "move-picker.js",
    "notes.js",
    "notices.js",
    "opponent.js",
    "panels.css",
    "play.js",
    "position.js",
    "proof-list.js",
    "prover.js",
    "requests.js",
    "session.js",
    "shelf.js",
    "site.css",
    "stepper.js",
    "storage.js",
    "study.js",
    "tables.css",
    "tables.js",
    "tools.css",
    "tools.js",
    "values.js",
    "words.js",
];

/// Whether a path is that of one of the files.
pub fn is_file(path: &str) -> bool {
    FILES.iter().any(|&(known, _)| known == path)
}

/// A route for each file.
pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES
        .iter()
        .fold(Router::new(), |router, &(path, content)| {
            let headers = [(header::CONTENT_TYPE, media_type(path))];
            router.route(path, get(move || std::future::ready((headers, content))))
        })
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    }
}
