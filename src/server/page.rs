//! The files of the page, which are part of the program.

use std::sync::LazyLock;

use axum::Router;
use axum::http::header;
use axum::routing::get;
use include_dir::{Dir, include_dir};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/page");

/// Each file that a browser needs, as its path on the server, its media type and its content.
fn files() -> impl Iterator<Item = (String, &'static str, &'static [u8])> {
    PAGE.files().filter_map(|file| {
        let name = file.path().to_str()?;
        let path = match name {
            "index.html" => "/".to_owned(),
            _ => format!("/page/{name}"),
        };
        Some((path, media_type(name)?, file.contents()))
    })
}

/// Whether a path is that of one of the files.
pub fn is_file(path: &str) -> bool {
    static PATHS: LazyLock<Vec<String>> = LazyLock::new(|| files().map(|file| file.0).collect());
    PATHS.iter().any(|known| known == path)
}

/// A route for each file.
pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    files().fold(Router::new(), |router, (path, media_type, content)| {
        let headers = [(header::CONTENT_TYPE, media_type)];
        router.route(&path, get(move || std::future::ready((headers, content))))
    })
}

fn media_type(name: &str) -> Option<&'static str> {
    Some(match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => return None,
    })
}
