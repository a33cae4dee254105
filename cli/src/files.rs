//! Files and standard streams.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Result, ensure};

/// The largest input, which is read into memory whole.
const MOST_BYTES: u64 = 2 << 30;

fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A path for a message, with no character that a terminal would act on.
pub(crate) fn name(path: &Path) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    path.to_string_lossy().chars().map(escape).collect()
}

pub(crate) fn input_name(path: &Path) -> String {
    if is_standard(path) { "standard input".to_owned() } else { name(path) }
}

fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MOST_BYTES, "the input is over the limit of {} GiB", MOST_BYTES >> 30);
    Ok(())
}

pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_standard(path) {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path)?;
    check_size(file.metadata()?.len())?;
    Ok(Box::new(file))
}

pub(crate) fn read_rest(input: impl Read, bytes: &mut Vec<u8>) -> Result<()> {
    input.take(MOST_BYTES + 1).read_to_end(bytes)?;
    check_size(bytes.len() as u64)
}

/// Writes to standard output. What was written before an error still comes out.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = write(&mut out);
    written.and(out.flush().map_err(Into::into))
}

/// Replaces a file all at once, so that a failure leaves it as it was.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if is_standard(path) {
        return print(|out| Ok(out.write_all(bytes)?));
    }
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // Renaming over a device or a pipe would destroy it.
        return Ok(fs::write(path, bytes)?);
    }
    let target =
        if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.persist(&target)?;
    Ok(())
}
