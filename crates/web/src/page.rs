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
    "api.js",
    "board-input.js",
    "board.css",
    "board.js",
    "controls.js",
    "dom.js",
    "editor.js",
    "explorer.js",
    "icon.svg",
    "lines.js",
    "main.js",
    "move-picker.js",
    "notices.js",
    "opponent.js",
    "panels.css",
    "paste.js",
    "place.js",
    "prover.js",
    "site.css",
    "tables.js",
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
