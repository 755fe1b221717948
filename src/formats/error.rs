use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a file could not be read or written. Its text names the file, the place and the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {}{}", path.display(), error.message, if error.needs_allow_outside { ": give --allow-outside to read it" } else { "" })]
pub struct FileError {
    path: PathBuf,
    error: Error,
}

impl FileError {
    pub(crate) fn new(path: &Path, cause: impl Display) -> Self {
        Error::new(cause).in_file(path)
    }

    /// Without the file's name, or advice that is for the command line.
    pub(crate) fn cause(&self) -> &str {
        &self.error.message
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether [`OpenOptions::allow_outside`](crate::OpenOptions::allow_outside) would get past this.
    pub fn needs_allow_outside(&self) -> bool {
        self.error.needs_allow_outside
    }
}

/// An error whose file is known to the caller.
#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub message: String,
    pub needs_allow_outside: bool,
}

impl Error {
    #[cold]
    pub fn new(cause: impl Display) -> Self {
        Self { message: cause.to_string(), needs_allow_outside: false }
    }

    #[cold]
    pub fn prefixed(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    pub fn in_file(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), error: self }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl From<crate::scene::memory::OutOfMemory> for Error {
    fn from(error: crate::scene::memory::OutOfMemory) -> Self {
        Self::new(error)
    }
}

pub(super) trait Located {
    /// Says where in the file the fault is.
    fn at(self, place: impl FnOnce() -> String) -> Self;
}

impl<T> Located for Result<T, Error> {
    #[inline]
    fn at(self, place: impl FnOnce() -> String) -> Self {
        self.map_err(|error| error.prefixed(place()))
    }
}
