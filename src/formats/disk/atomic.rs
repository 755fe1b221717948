//! Writes files so that a failure or a kill leaves the old ones whole, and no others behind.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use super::ownership;
use crate::formats::{Error, FileError, limits};

/// The paths of all [`Provisional`] files. Files are created and renamed only under this lock.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a program that is about to end: removes what the writes under way have made, and stalls them for good.
pub(crate) fn abandon_writes() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let paths = unfinished();
        for path in paths.iter() {
            _ = std::fs::remove_file(path);
        }
        std::mem::forget(paths);
    });
}

/// A file that is removed again, unless [`replace`] completes the save that it belongs to.
pub(crate) struct Provisional(PathBuf);

impl Drop for Provisional {
    fn drop(&mut self) {
        if unfinished().remove(&self.0) {
            _ = std::fs::remove_file(&self.0);
        }
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where a path leads if it is a symbolic link, even to a file that isn't there yet.
pub(crate) fn followed(path: &Path) -> PathBuf {
    let links = std::iter::successors(Some(path.to_owned()), |path| Some(folder_of(path).join(path.read_link().ok()?)));
    links.take(40).last().unwrap_or_default()
}

/// The folder that really holds a file.
pub(crate) fn real_folder(path: &Path) -> Option<PathBuf> {
    folder_of(&followed(path)).canonicalize().ok()
}

/// Replaces a file in one step, as [`replace`] does.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    write_parts_atomically(path, &[bytes])
}

pub(crate) fn write_parts_atomically(path: &Path, parts: &[impl AsRef<[u8]>]) -> Result<(), FileError> {
    let fill = |out: &mut dyn Write| parts.iter().try_for_each(|part| Ok(out.write_all(part.as_ref())?));
    replace(path, &[], fill).map_err(|error| error.prefixed("can't write").in_file(path))?;
    // The file is in place, whatever becomes of this.
    _ = sync_folder(folder_of(&followed(path)));
    Ok(())
}

/// Replaces a file in one step, which also makes `side_files` final. A symbolic link is followed. Returns a warning
/// for each thing that the old file had and the new one couldn't be given.
pub(crate) fn replace(
    path: &Path,
    side_files: &[Provisional],
    fill: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
) -> Result<Vec<String>, Error> {
    let target = followed(path);
    let old = target.metadata().ok();
    if let Some(old) = &old {
        if !old.is_file() {
            return Err(Error::new("that is not a regular file"));
        }
        // Renaming asks only for the folder's permission, so the file's own is tried here.
        let is_denied = |error: std::io::Error| error.kind() == ErrorKind::PermissionDenied;
        if old.permissions().readonly() || File::options().write(true).open(&target).is_err_and(is_denied) {
            return Err(Error::new("the file is read-only"));
        }
    }
    let (file, draft) = write_draft(folder_of(&target), old.is_some(), fill)?;
    let warnings = old.map(|old| ownership::carry_over(&target, &old, &file)).unwrap_or_default();
    sync(&file)?;
    drop(file);
    let mut paths = unfinished();
    rename_over(&draft.0, &target)?;
    for file in side_files.iter().chain([&draft]) {
        paths.remove(&file.0);
    }
    Ok(warnings)
}

/// Not every file system of Windows can replace a file that is open, as a large scan is, but each can move it aside.
fn rename_over(draft: &Path, target: &Path) -> std::io::Result<()> {
    match std::fs::rename(draft, target) {
        Err(refusal) if cfg!(windows) && refusal.kind() == ErrorKind::PermissionDenied => {
            let aside = draft.with_extension("old");
            std::fs::rename(target, &aside).map_err(|_| refusal)?;
            std::fs::rename(draft, target).inspect_err(|_| _ = std::fs::rename(&aside, target))?;
            // It goes once it is closed.
            _ = std::fs::remove_file(aside);
            Ok(())
        }
        result => result,
    }
}

/// Creates a file whole. Returns `None` if the name is taken, even by a file that appeared meanwhile.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<Option<Provisional>, Error> {
    let (file, draft) = write_draft(folder_of(path), false, |out| Ok(out.write_all(bytes)?))?;
    sync(&file)?;
    drop(file);
    let mut paths = unfinished();
    match tempfile::TempPath::try_from_path(&draft.0)?.persist_noclobber(path) {
        Ok(()) => paths.insert(path.to_owned()),
        Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => return Ok(None),
        Err(refusal) => return Err(refusal.error.into()),
    };
    drop(paths);
    _ = sync_folder(folder_of(path));
    Ok(Some(Provisional(path.to_owned())))
}

/// Its name is short, since the final one may be as long as names can be. One that `is_private` starts out unreadable
/// to others, since the file that it will replace may be so.
fn write_draft(
    folder: &Path,
    is_private: bool,
    fill: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
) -> Result<(File, Provisional), Error> {
    let open = |path: &Path| ownership::for_new_file(is_private).write(true).create_new(true).open(path);
    let (file, draft) = {
        let mut paths = unfinished();
        let made = tempfile::Builder::new().prefix(".raypick-").suffix(".tmp").make_in(folder, open)?;
        let (file, path) = made.keep().map_err(|refusal| refusal.error)?;
        paths.insert(path.clone());
        (file, Provisional(path))
    };
    let mut out = BufWriter::with_capacity(1 << 20, file);
    fill(&mut out)?;
    let file = out.into_inner().map_err(|error| error.into_error())?;
    limits::FILE_BYTES.check(usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX))?;
    Ok((file, draft))
}

/// Makes a rename outlast a power cut. Windows can't open a folder for that.
pub(crate) fn sync_folder(folder: &Path) -> std::io::Result<()> {
    if cfg!(windows) { Ok(()) } else { sync(&File::open(folder)?) }
}

/// Some file systems don't offer it, such as network shares on macOS.
fn sync(file: &File) -> std::io::Result<()> {
    /// Only there does it differ from `EOPNOTSUPP`, which is `Unsupported`.
    const ENOTSUP_OF_MACOS: i32 = 45;
    match file.sync_all() {
        Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
        Err(error) if cfg!(target_os = "macos") && error.raw_os_error() == Some(ENOTSUP_OF_MACOS) => Ok(()),
        result => result,
    }
}
