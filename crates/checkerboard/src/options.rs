//! The options of CheckerBoard's dialogs. It sets them only once, and leaves it to the engine to keep them.
//!
//! They are kept as lines of a name and a value, as in a `set` command.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::{fs, io};

use crownhead_boundary::typed_path;
use crownhead_database::{Database, Error, ErrorKind, OutFile, Variant};

const GAME_TYPES: [(u32, Variant); 2] = [(21, Variant::English), (22, Variant::Italian)];
const MOST_MIB: u32 = 1 << 20;
const NAMES: [&str; 9] = [
    "gametype",
    "dbpath",
    "dbmbytes",
    "enable_wld",
    "max_dbpieces",
    "hashsize",
    "searchthreads",
    "book",
    "allscores",
];

#[derive(Clone, PartialEq)]
pub struct Options {
    pub game: Variant,
    pub directory: PathBuf,
    pub cache_mib: u32,
    pub uses_tables: bool,
    pub table_pieces: u32,
    pub hash_mib: u32,
    pub threads: u32,
    /// At 0 the record is not used. All its moves are proved, so the other levels are alike.
    pub book: u32,
    pub scores_every_move: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            game: Variant::English,
            directory: Database::default_directory().unwrap_or_default(),
            cache_mib: 256,
            uses_tables: true,
            table_pieces: 10,
            hash_mib: 64,
            threads: 1,
            book: 3,
            scores_every_move: false,
        }
    }
}

fn file() -> Option<PathBuf> {
    Some(
        dirs::config_dir()?
            .join("crownhead")
            .join("checkerboard.txt"),
    )
}

impl Options {
    pub fn wants_tables(&self) -> bool {
        self.uses_tables && self.table_pieces >= 2
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let number = match name {
            "gametype" => GAME_TYPES.iter().find(|known| known.1 == self.game)?.0,
            "dbpath" => return Some(self.directory.display().to_string()),
            "dbmbytes" => self.cache_mib,
            "enable_wld" => self.uses_tables.into(),
            "max_dbpieces" => self.table_pieces,
            "hashsize" => self.hash_mib,
            "searchthreads" => self.threads,
            "book" => self.book,
            "allscores" => self.scores_every_move.into(),
            _ => return None,
        };
        Some(number.to_string())
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let refusal = |wanted: String| ErrorKind::BadRequest.because(format!("{name} {wanted}"));
        let among = |range: RangeInclusive<u32>| {
            let number = value.parse().ok().filter(|it| range.contains(it));
            number.ok_or_else(|| {
                refusal(format!("must be from {} to {}", range.start(), range.end()))
            })
        };
        match name {
            "gametype" => {
                let known = GAME_TYPES.iter().find(|known| value.parse() == Ok(known.0));
                self.game = known
                    .ok_or_else(|| refusal("is 21 for English or 22 for Italian".into()))?
                    .1;
            }
            "dbpath" if value.is_empty() => self.directory = Options::default().directory,
            "dbpath" => self.directory = typed_path(value),
            "dbmbytes" => self.cache_mib = among(0..=MOST_MIB)?,
            "enable_wld" => self.uses_tables = among(0..=1)? == 1,
            "max_dbpieces" => self.table_pieces = among(0..=24)?,
            "hashsize" => self.hash_mib = among(1..=MOST_MIB)?,
            "searchthreads" => self.threads = among(1..=1024)?,
            "book" => self.book = among(0..=3)?,
            "allscores" => self.scores_every_move = among(0..=1)? == 1,
            _ => return Err(refusal("is no option".into())),
        }
        Ok(())
    }

    /// The options that were kept, and what was wrong with any that are left at their defaults.
    pub fn load() -> (Options, Option<Error>) {
        let (mut options, mut fault) = (Options::default(), None);
        let Some(file) = file() else {
            return (options, None);
        };
        match fs::read_to_string(&file) {
            Ok(text) => {
                for line in text.trim_start_matches('\u{feff}').lines() {
                    let (name, value) = first_word(line);
                    if !name.is_empty() {
                        fault = options.set(name, value).err().or(fault);
                    }
                }
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => fault = Some(ErrorKind::Io.because(error)),
        }
        (options, fault.map(|fault| fault.at(file.display())))
    }

    /// Keeps one option, beside those that another window may have kept meanwhile.
    pub fn keep(name: &str, value: &str) -> Result<(), Error> {
        let (mut kept, _) = Options::load();
        kept.set(name, value)?;
        kept.save()
    }

    /// Writes those that differ from the defaults, so that the others follow a later release.
    fn save(&self) -> Result<(), Error> {
        let file =
            file().ok_or_else(|| ErrorKind::Io.because("the user has no folder for settings"))?;
        let folder = file.with_file_name("");
        fs::create_dir_all(&folder)
            .map_err(|error| ErrorKind::Io.because(error).at(folder.display()))?;
        let (mut out, defaults) = (OutFile::create(&file, None)?, Options::default());
        for name in NAMES {
            if let Some(value) = self
                .get(name)
                .filter(|_| self.get(name) != defaults.get(name))
            {
                out.write(format!("{name} {value}\n").as_bytes())?;
            }
        }
        out.finish()
    }
}

/// A text's first word, and the rest.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text
        .trim()
        .split_once(char::is_whitespace)
        .unwrap_or((text.trim(), ""));
    (word, rest.trim())
}
