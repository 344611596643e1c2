//! An output file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crownhead_system::Draft;

use crate::{Error, ErrorKind};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// How the files begin that hold hours of work, but for certificates.
const STORED_FILES: [(&[u8; 8], &str); 6] = [
    (b"CROWNTBL", "a table"),
    (b"CROWNSCR", "a part of a build"),
    (b"CROWNSAV", "a saved search"),
    (b"CROWNLEM", "a part of a saved search"),
    (b"CROWNPCE", "a piece of a proof"),
    (b"CROWNJOB", "a part of a saved search"),
];

static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the drafts of all unfinished [`OutFile`]s, for a program that is about to exit in haste.
/// It tells whether there were any.
pub fn discard_drafts() -> bool {
    let drafts = std::mem::take(&mut *drafts());
    for draft in &drafts {
        fs::remove_file(draft).ok();
    }
    !drafts.is_empty()
}

/// Output on its way into a file. Dropping it leaves any older file as it was.
pub struct OutFile {
    path: PathBuf,
    writer: BufWriter<File>,
    /// With the file that it will replace. A pipe or a device has none, and is written directly.
    draft: Option<(Draft, PathBuf)>,
}

impl OutFile {
    /// Starts the file. Through a link, it is the link's target that will be replaced.
    ///
    /// # Errors
    /// If the path names a directory, the job's own input, or a table, a proof or a saved search; or if
    /// nothing can be written there.
    pub fn create(path: &Path, input: Option<&Path>) -> Result<OutFile, Error> {
        let refuse = |cause| Err(ErrorKind::BadRequest.because(cause).at(path.display()));
        let existing = fs::canonicalize(path).ok();
        if existing.is_some() && existing == input.and_then(|input| fs::canonicalize(input).ok()) {
            return refuse("the output would overwrite the input; give another name");
        }
        if first_bytes(path, 8)
            .is_ok_and(|magic| magic == crownhead_certificate::Certificate::MAGIC)
        {
            return refuse("the output would overwrite a certificate; give another name");
        }
        OutFile::for_certificate(path)
    }

    /// The same for a caller that sees to it that a certificate which is there is not lost.
    pub(crate) fn for_certificate(path: &Path) -> Result<OutFile, Error> {
        let refuse = |cause: &str| Err(ErrorKind::BadRequest.because(cause).at(path.display()));
        let failed = |error| Error::io(path, &error);
        // A file that cannot be read might be any of these.
        let magic = first_bytes(path, 8).map_err(failed)?;
        if let Some((_, kind)) = STORED_FILES.iter().find(|stored| magic == stored.0) {
            return refuse(&format!(
                "the output would overwrite {kind}; give another name"
            ));
        }
        let target = target_of(path).map_err(failed)?;
        if path.is_dir()
            || target
                .as_deref()
                .is_some_and(|target| !names_a_file(target))
        {
            return refuse("this is a directory; give the name of a file");
        }
        let (file, draft) = match target {
            Some(target) => start_draft(target).map(|(file, draft)| (file, Some(draft))),
            None => File::options()
                .append(true)
                .open(path)
                .map(|file| (file, None)),
        }
        .map_err(failed)?;
        Ok(OutFile {
            path: path.to_owned(),
            writer: BufWriter::new(file),
            draft,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The file that it will replace, which need not exist. A pipe or a device has none.
    pub(crate) fn target(&self) -> Option<&Path> {
        self.draft.as_ref().map(|(_, target)| target.as_path())
    }

    /// Adds to the file.
    ///
    /// # Errors
    /// If the system refuses the bytes.
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.write_with(|out| out.write_all(bytes))
    }

    pub(crate) fn write_with(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        write(&mut self.writer).map_err(|error| Error::io(&self.path, &error))
    }

    /// Puts the file in its place.
    ///
    /// # Errors
    /// If the system refuses the bytes or the name.
    pub fn finish(mut self) -> Result<(), Error> {
        let finished = self.writer.flush().and_then(|()| match self.take_draft() {
            Some((draft, target)) => draft.publish(&target),
            None => Ok(()),
        });
        finished.map_err(|error| Error::io(&self.path, &error))
    }

    fn take_draft(&mut self) -> Option<(Draft, PathBuf)> {
        let (draft, target) = self.draft.take()?;
        drafts().retain(|listed| listed != draft.path());
        Some((draft, target))
    }
}

impl Drop for OutFile {
    fn drop(&mut self) {
        self.take_draft();
    }
}

/// Up to so many bytes of a regular file, and none of anything else.
pub(crate) fn first_bytes(path: &Path, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if path.is_file() {
        File::open(path)?.take(count).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// The end of a path's links, which need not exist. `None` if that is no file to replace.
fn target_of(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => return Ok(None),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let mut target = path.to_owned();
    for _ in 0..MOST_LINKS {
        // Standard output may lead to a file, which its owner still has open.
        if target.starts_with("/dev/fd") || target.starts_with("/proc/self/fd") {
            return Ok(None);
        }
        match fs::read_link(&target) {
            Ok(next) => target = target.with_file_name("").join(next),
            Err(_) => break,
        }
    }
    Ok(Some(target))
}

/// `Path` forgets a final separator or dot, and the system does not.
fn names_a_file(path: &Path) -> bool {
    let whole = path.as_os_str().as_encoded_bytes();
    path.file_name()
        .is_some_and(|name| whole.ends_with(name.as_encoded_bytes()))
}

fn start_draft(target: PathBuf) -> io::Result<(File, (Draft, PathBuf))> {
    let mut drafts = drafts();
    let draft = Draft::hidden(&std::path::absolute(&target)?.with_file_name(""))?;
    if let Ok(older) = fs::metadata(&target) {
        draft.file().set_permissions(older.permissions())?;
    }
    drafts.push(draft.path().to_owned());
    Ok((draft.file().try_clone()?, (draft, target)))
}
