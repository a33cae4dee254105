//! What the command needs from a format, and which format a file is in.

use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::files;
use crate::stats::Stats;

const FORMATS: &[&dyn Format] = &[&crate::spirv::Spirv, &crate::pdl::Pdl];

/// The bytes that are enough to tell any format.
const MAGIC_BYTES: u64 = 16;

pub(crate) trait Format {
    /// The name in messages.
    fn title(&self) -> &'static str;

    /// Whether a file that starts with these bytes is in this format.
    fn has_magic(&self, start: &[u8]) -> bool;

    /// Decodes everything, and says how much that was: `12 instructions`.
    fn check(&self, bytes: &[u8], strict: bool) -> Result<String>;

    fn stats(&self, bytes: &[u8]) -> Result<Stats>;

    /// Writes the listing, up to the first error.
    fn list(&self, bytes: &[u8], out: &mut dyn Write) -> Result<()>;

    fn convert(&self, bytes: &[u8]) -> Result<Vec<u8>>;
}

/// Reads a file, tells its format and does `job`. An error names the file.
pub(crate) fn with_file<T>(
    path: &Path,
    job: impl FnOnce(&dyn Format, &[u8]) -> Result<T>,
) -> Result<T> {
    let run = || {
        let (mut input, mut bytes) = (files::open(path)?, Vec::new());
        // The wrong sort of file is refused before it is read, however large it is.
        input.by_ref().take(MAGIC_BYTES).read_to_end(&mut bytes)?;
        let format = tell(&bytes)?;
        files::read_rest(input, &mut bytes)?;
        job(format, &bytes)
    };
    run().with_context(|| files::input_name(path))
}

fn tell(start: &[u8]) -> Result<&'static dyn Format> {
    if let Some(format) = FORMATS.iter().find(|format| format.has_magic(start)) {
        return Ok(*format);
    }
    if start.is_empty() {
        bail!("the file is empty");
    }
    let known: Vec<_> = FORMATS.iter().map(|format| format.title()).collect();
    bail!("at byte 0x0: \"{}\" starts no known format ({})", start.escape_ascii(), known.join(", "))
}
