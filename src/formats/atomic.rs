//! Replaces a file so that a failure or a kill leaves the old one whole.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::{Fault, FileError};

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where a path leads if it is a symbolic link, even to a file that isn't there yet.
pub(super) fn followed(path: &Path) -> PathBuf {
    let links = std::iter::successors(Some(path.to_owned()), |path| Some(folder_of(path).join(path.read_link().ok()?)));
    links.take(40).last().unwrap_or_default()
}

/// The folder that really holds a file.
pub(super) fn real_folder(path: &Path) -> Option<PathBuf> {
    folder_of(&followed(path)).canonicalize().ok()
}

/// Replaces a file in one step. It keeps its permissions, and a symbolic link is followed.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    replace(path, |out| Ok(out.write_all(bytes)?)).map_err(|fault| fault.prefixed("can't write").in_file(path))
}

pub(super) fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<(), Fault>) -> Result<(), Fault> {
    let target = followed(path);
    match target.metadata() {
        Ok(old) if !old.is_file() => return Err(Fault::new("that is not a regular file")),
        Ok(old) if old.permissions().readonly() => return Err(Fault::new("the file is read-only")),
        _ => {}
    }
    let mut out = BufWriter::with_capacity(1 << 20, AtomicWriteFile::open(target)?);
    fill(&mut out)?;
    Ok(out.into_inner().map_err(|error| error.into_error())?.commit()?)
}
