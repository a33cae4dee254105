//! Files and standard streams, for subcommands of your own. A path of `-` is a standard stream.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::prelude::rust_2024::*;

use anyhow::{Context, Result, ensure};
use clap::ArgMatches;

use super::batch::{LISTINGS_AHEAD, for_each_file};
use super::members::work_on_each;
use super::output::Output;
use super::rewritten::Rewritten;
use super::terminal::Escape;
use super::{FileFormat, Input, Member, protect};
use crate::tools::reference::inert;

/// The bytes that are enough to tell any format.
const START_BYTES: u64 = 4096;
/// The largest input, which is read into memory whole.
const MOST_BYTES: u64 = 2 << 30;

pub(super) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A path for a message, on one line.
pub fn name(path: &Path) -> String {
    inert(&path.to_string_lossy())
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

pub(super) fn read_start(input: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    input.take(START_BYTES).read_to_end(&mut start).map(|_| start)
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

/// Does `work` on each [member](FileFormat::each_member) of each file, on all cores, and gives `take`
/// the results in order. A bad file or member is reported, and the others are still done.
///
/// ```
/// use opcodec::command::{Member, RawCode, files};
/// # #[derive(opcodec::Instruction)]
/// # #[op(format = opcodec::Bytes)]
/// # enum Op { Halt }
///
/// let (format, mut sizes) = (RawCode::<Op>::new("vm"), Vec::new());
/// let paths = ["missing".into(), "Cargo.toml".into()];
/// let size = |member: &Member<'_>| Ok(member.bytes.len());
/// assert!(files::for_each(&format, &paths, size, |size| Ok(sizes.push(size))).is_err());
/// assert_eq!(sizes.len(), 1);
/// ```
///
/// # Errors
///
/// The first of `take`, or else if anything was bad. A [`Tool`](super::Tool) does not print that again.
pub fn for_each<R: Send>(
    format: &dyn FileFormat,
    paths: &[PathBuf],
    work: impl Fn(&Member<'_>) -> Result<R> + Sync,
    take: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let flags = &ArgMatches::default();
    let work = |path: &Path| {
        with_bytes(path, |bytes| work_on_each(format, &Input { path, bytes, flags }, &work))
    };
    for_each_file(paths.iter().cloned().map(Ok).collect(), None, LISTINGS_AHEAD, work, take)
}

/// Writes text to standard output. What was written before an error still comes out.
///
/// A terminal gets escapes such as `\u{1b}` for the characters that it would act on or hide.
///
/// # Errors
///
/// Those of `write`, or of the stream.
pub fn print(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    Output::open(Path::new("-"))?.write_text(write)
}

/// Writes a line to standard error, escaped as by [`print()`]. A closed stream is no error.
///
/// ```
/// opcodec::command::files::report("dropped 3 hints");
/// ```
pub fn report(line: &str) {
    let mut stream = io::stderr().lock();
    let line = [line, "\n"].concat();
    let escape = Escape::when(stream.is_terminal());
    let _ = escape.write(&mut stream, |out| Ok(out.write_all(line.as_bytes())?));
}

/// Writes a file as a shell's `>` does, except that a failure leaves it as it was.
///
/// # Errors
///
/// If it cannot be written, or is a terminal and `bytes` is no text. The error names the file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    Output::open(path)?.write(bytes)
}

/// Reads the text in `source`, and writes the binary that `job` makes of it to `output`.
///
/// ```
/// use opcodec::command::files;
///
/// let folder = tempfile::tempdir()?;
/// let (source, output) = (folder.path().join("a.txt"), folder.path().join("a.bin"));
/// std::fs::write(&source, "four")?;
/// let count = |text: &[u8]| Ok(vec![text.len() as u8]);
/// files::compile(&source, &output, count)?;
/// assert_eq!(std::fs::read(&output)?, [4]);
/// assert!(files::compile(&source, &source, count).is_err());
/// # Ok::<(), opcodec::command::anyhow::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`with_bytes`] and [`write()`], or if `output` is `source` or another text with its extension.
pub fn compile(
    source: &Path,
    output: &Path,
    job: impl FnOnce(&[u8]) -> Result<Vec<u8>>,
) -> Result<()> {
    protect::from_binary(source, output)?;
    write(output, &with_bytes(source, job)?)
}

/// Writes to `output` what `job` makes of a file, or of the one [member](FileFormat::each_member) of a
/// container that `flags` pick.
///
/// ```
/// use opcodec::command::{RawCode, clap::ArgMatches, files};
/// # #[derive(opcodec::Instruction)]
/// # #[op(format = opcodec::Bytes)]
/// # enum Op { Halt }
///
/// let folder = tempfile::tempdir()?;
/// let (source, output) = (folder.path().join("a.bin"), folder.path().join("b.bin"));
/// std::fs::write(&source, [0, 0])?;
/// let (format, flags) = (RawCode::<Op>::new("vm"), ArgMatches::default());
/// files::rewrite(&format, &source, &output, &flags, |code| Ok(code[1..].to_vec()))?;
/// assert_eq!(std::fs::read(&output)?, [0]);
/// # Ok::<(), opcodec::command::anyhow::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`compile`], or if there are several members, or `output` is a container.
pub fn rewrite(
    format: &dyn FileFormat,
    source: &Path,
    output: &Path,
    flags: &ArgMatches,
    job: impl Fn(&[u8]) -> Result<Vec<u8>>,
) -> Result<()> {
    protect::from_binary(source, output)?;
    protect::from_bare_file(format, output)?;
    let rewrite = |bytes: &[u8]| Rewritten::of(format, &Input { path: source, bytes, flags }, job);
    with_bytes(source, rewrite)?.write(output)
}
