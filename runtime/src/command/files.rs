//! Files and standard streams, for subcommands of your own. A path of `-` is a standard stream.

use std::format;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::prelude::rust_2024::*;

use anyhow::{Context, Result, ensure};

/// The largest input, which is read into memory whole.
const MOST_BYTES: u64 = 2 << 30;

pub(super) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A path for a message, with no character that a terminal would act on.
pub fn name(path: &Path) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    path.to_string_lossy().chars().map(escape).collect()
}

/// The [`name`] of a path that is read.
pub fn input_name(path: &Path) -> String {
    if is_standard(path) { "standard input".to_owned() } else { name(path) }
}

fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MOST_BYTES, "the input is over the limit of {} GiB", MOST_BYTES >> 30);
    Ok(())
}

pub(super) fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_standard(path) {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path)?;
    check_size(file.metadata()?.len())?;
    Ok(Box::new(file))
}

pub(super) fn read_rest(input: impl Read, bytes: &mut Vec<u8>) -> Result<()> {
    input.take(MOST_BYTES + 1).read_to_end(bytes)?;
    check_size(bytes.len() as u64)
}

/// Reads a whole file and does `job`.
///
/// # Errors
///
/// If the file cannot be read or is over 2 GiB, or the job fails. The error names the file.
pub fn with_bytes<T>(path: &Path, job: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let mut bytes = Vec::new();
    let read = open(path).and_then(|input| read_rest(input, &mut bytes));
    read.and_then(|()| job(&bytes)).with_context(|| input_name(path))
}

/// Writes to standard output. What was written before an error still comes out.
///
/// # Errors
///
/// Those of `write`, or of the stream.
pub fn print(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    buffered(io::stdout().lock(), write)
}

/// Replaces a file all at once, so that a failure leaves it as it was.
///
/// # Errors
///
/// If it cannot be written. The error names the file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |out| Ok(out.write_all(bytes)?))
}

/// As [`write()`], with what `fill` writes.
pub(super) fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    if is_standard(path) {
        return print(fill);
    }
    replace(path, fill).map_err(|error| {
        if error.is::<io::Error>() {
            error.context(format!("cannot write {}", name(path)))
        } else {
            error
        }
    })
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // Renaming over a device or a pipe would destroy it.
        return buffered(File::create(path)?, fill);
    }
    let target =
        if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    buffered(draft.as_file_mut(), fill)?;
    draft.persist(&target).map_err(io::Error::from)?;
    Ok(())
}

fn buffered(out: impl Write, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let written = fill(&mut out);
    written.and(out.flush().map_err(Into::into))
}
