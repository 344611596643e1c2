//! An output file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::Failure;

/// Output on its way into a file. Dropping it leaves any older file as it was.
pub struct OutFile {
    path: PathBuf,
    writer: BufWriter<File>,
    /// `None` for a link, a pipe or a device, which is written directly.
    draft: Option<TempPath>,
}

impl OutFile {
    /// Starts the file, which must not be the command's input.
    pub fn create(path: &Path, input: Option<&Path>) -> Result<OutFile, Failure> {
        let existing = fs::canonicalize(path).ok();
        if existing.is_some() && existing == input.and_then(|input| fs::canonicalize(input).ok()) {
            return Err(
                Failure::usage("--out would overwrite the input; give another name")
                    .at(path.display()),
            );
        }
        let (file, draft) = start(path).map_err(|error| Failure::io(path, &error))?;
        Ok(OutFile {
            path: path.to_owned(),
            writer: BufWriter::new(file),
            draft,
        })
    }

    /// Adds to the file.
    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        self.writer
            .write_all(bytes)
            .map_err(|error| Failure::io(&self.path, &error))
    }

    /// Puts the file in its place.
    pub fn finish(mut self) -> Result<(), Failure> {
        let finished = self.writer.flush().and_then(|()| match self.draft {
            Some(draft) => {
                self.writer.get_ref().sync_all()?;
                Ok(draft.persist(&self.path)?)
            }
            None => Ok(()),
        });
        finished.map_err(|error| Failure::io(&self.path, &error))
    }
}

fn start(path: &Path) -> io::Result<(File, Option<TempPath>)> {
    if fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) {
        return Ok((File::create(path)?, None));
    }
    let directory = path.parent().unwrap_or(Path::new("."));
    // Created as any file is, and not readable by its owner alone.
    let draft = tempfile::Builder::new().make_in(directory, |draft| File::create_new(draft))?;
    let (file, draft) = draft.into_parts();
    if let Ok(older) = fs::metadata(path) {
        file.set_permissions(older.permissions())?;
    }
    Ok((file, Some(draft)))
}
