//! An error with the path to its place in a file.

use alloc::string::String;
use core::fmt;

use crate::error::{Error, ErrorKind};

/// An [`Error`] in a [`File`](crate::File), which has an example, with the path to its place.
#[derive(Clone, PartialEq, Eq)]
pub struct FileError {
    pub(crate) error: Error,
    path: String,
}

impl FileError {
    pub(crate) fn new(error: Error, path: &str) -> Self {
        Self { error, path: path.trim_start_matches('.').into() }
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.error.kind()
    }

    /// The offset in the file, if the error is one of reading.
    pub fn offset(&self) -> Option<u64> {
        self.error.byte_offset()
    }

    /// The fields and elements that lead to the place, as in `functions[2].body`. It needs `std`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The error without its path.
    pub fn error(&self) -> Error {
        self.error
    }
}

impl From<Error> for FileError {
    fn from(error: Error) -> Self {
        Self::new(error, "")
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.write_place(&self.path, f)?;
        self.kind().fmt(f)
    }
}

/// The same text as `Display`, so that `unwrap` and `main` show it well.
impl fmt::Debug for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for FileError {}
