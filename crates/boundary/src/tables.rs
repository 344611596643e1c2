//! The users of other programs name a folder of tables in a dialog, and may as well pick a game's own.

use std::path::{Path, PathBuf};

use crownhead_database::Variant;

/// Windows copies a path with quotes.
pub fn typed_path(text: &str) -> PathBuf {
    text.trim().trim_matches('"').into()
}

/// The directory that `--db` would name, and the game if it was that game's folder which was named.
pub fn directory_of_all_games(named: &Path) -> (PathBuf, Option<Variant>) {
    let is_named = |game: &&Variant| {
        let is_its_name = named
            .file_name()
            .is_some_and(|name| name.eq_ignore_ascii_case(game.name()));
        is_its_name && !named.join(game.name()).is_dir()
    };
    match Variant::ALL.iter().find(is_named) {
        Some(&game) => (named.with_file_name(""), Some(game)),
        None => (named.to_owned(), None),
    }
}
