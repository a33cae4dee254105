//! Where a result goes.
//!
//! A file is written in place, as by a shell's `>`, so it keeps its links, owner and permissions. It
//! is touched only once the result is whole.

use std::format;
use std::fs::{self, File};
use std::io::{self, BufWriter, Cursor, IsTerminal, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::prelude::rust_2024::*;

use anyhow::{Result, ensure};
use same_file::Handle;

use super::files;
use super::terminal::{Escape, is_text};

/// As many links as Linux follows in one path.
const MOST_LINKS: usize = 40;

pub(super) struct Output {
    name: String,
    pub(super) is_terminal: bool,
    target: Target,
}

enum Target {
    /// It takes bytes as they come: a pipe, a device, or a descriptor that the shell opened.
    Stream(Box<dyn Write>),
    File(PathBuf),
}

impl Output {
    pub(super) fn open(path: &Path) -> Result<Self> {
        if files::is_standard(path) {
            return Ok(Self::stream(io::stdout().lock(), "standard output".to_owned()));
        }
        let name = files::name(path);
        let descriptor = descriptor_of(path);
        Ok(match descriptor {
            Some(1) => Self::stream(io::stdout().lock(), name),
            Some(2) => Self::stream(io::stderr(), name),
            None if path.is_file() || !path.exists() => {
                Self { name, is_terminal: false, target: Target::File(path.to_owned()) }
            }
            _ => {
                let file = File::options().write(true).append(path.is_file()).open(path);
                Self::stream(file.map_err(|error| cannot_write(&name, &error))?, name)
            }
        })
    }

    fn stream(stream: impl Write + IsTerminal + 'static, name: String) -> Self {
        Self { name, is_terminal: stream.is_terminal(), target: Target::Stream(Box::new(stream)) }
    }

    pub(super) fn write(self, bytes: &[u8]) -> Result<()> {
        if let Target::File(path) = &self.target {
            let stored = store(path, Cursor::new(bytes));
            return Ok(stored.map_err(|error| cannot_write(&self.name, &error))?);
        }
        ensure!(
            !self.is_terminal || is_text(bytes),
            "the output is binary, and {} is a terminal; name a file with -o, or use a pipe",
            self.name
        );
        self.write_text(|out| Ok(out.write_all(bytes)?))
    }

    pub(super) fn write_text(self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let escape = Escape::when(self.is_terminal);
        self.write_unescaped(|out| escape.write(out, fill))
    }

    /// If `fill` fails, a stream has what it wrote so far, and a file is as it was.
    pub(super) fn write_unescaped(
        self,
        fill: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let name = self.name.as_str();
        let path = match self.target {
            Target::Stream(out) => return buffered(Named { out, name }, fill),
            Target::File(path) => path,
        };
        // The draft has no name in any folder, so nothing stays however the process ends.
        let folder = path.parent().filter(|it| it.is_dir()).unwrap_or(Path::new("."));
        let draft = tempfile::tempfile_in(folder).or_else(|_| tempfile::tempfile());
        let mut draft = draft.map_err(|error| cannot_write(name, &error))?;
        buffered(Named { out: &mut draft, name }, fill)?;
        Ok(store(&path, draft).map_err(|error| cannot_write(name, &error))?)
    }
}

/// Writes each of several outputs, or none if one cannot be opened or two are one file.
pub(super) fn write_together(all: &[(&Path, &[u8])]) -> Result<()> {
    let outputs: Vec<_> = all.iter().map(|(path, _)| Output::open(path)).collect::<Result<_>>()?;
    if outputs.len() > 1 {
        without_interrupts(|| try_files(&outputs))?;
    }
    outputs.into_iter().zip(all).try_for_each(|(output, (_, bytes))| output.write(bytes))
}

/// Opens the files among `outputs`, and removes those that this has made.
fn try_files(outputs: &[Output]) -> io::Result<()> {
    let (mut made, mut opened) = (Vec::new(), Vec::new());
    let tried = outputs.iter().try_for_each(|Output { name, target, .. }| {
        let Target::File(path) = target else { return Ok(()) };
        let is_new = !path.exists();
        let file = File::options().write(true).create(true).truncate(false).open(path);
        let handle =
            file.and_then(Handle::from_file).map_err(|error| cannot_write(name, &error))?;
        made.extend(is_new.then_some(path));
        if opened.contains(&handle) {
            return Err(cannot_write(name, &io::Error::other("two outputs name this file")));
        }
        opened.push(handle);
        Ok(())
    });
    drop(opened);
    made.into_iter().for_each(|path| _ = fs::canonicalize(path).and_then(fs::remove_file));
    tried
}

/// The descriptor of this process that a path such as `/dev/stdout` leads to. Opening that path as a
/// file would lose what the shell's `>>` keeps.
fn descriptor_of(path: &Path) -> Option<u32> {
    let descriptors = fs::canonicalize("/dev/fd").ok()?;
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..MOST_LINKS {
        let folder = fs::canonicalize(path.parent()?).ok()?;
        if folder == descriptors {
            return path.file_name()?.to_str()?.parse().ok();
        }
        path = folder.join(fs::read_link(&path).ok()?);
    }
    None
}

fn store(path: &Path, content: impl Read + Seek) -> io::Result<()> {
    without_interrupts(|| {
        let is_new = !path.exists();
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        let stored = overwrite(file, content);
        if stored.is_err() && is_new {
            // If `path` was a dangling link, the link stays.
            let _ = fs::canonicalize(path).and_then(fs::remove_file);
        }
        stored
    })
}

/// Writes the end first. A full disk or a limit on size then shows before any old byte is lost.
fn overwrite(mut file: File, mut content: impl Read + Seek) -> io::Result<()> {
    let old_length = file.metadata()?.len();
    let length = content.seek(SeekFrom::End(0))?;
    let mut copy = |file: &mut File, start: u64, end: u64| {
        content.seek(SeekFrom::Start(start))?;
        file.seek(SeekFrom::Start(start))?;
        io::copy(&mut content.by_ref().take(end - start), file)
    };
    let middle = old_length.min(length.saturating_sub(1));
    if let Err(error) = copy(&mut file, middle, length) {
        file.set_len(old_length)?;
        return Err(error);
    }
    copy(&mut file, 0, middle)?;
    file.set_len(length)
}

/// Holds signals back until `work` is done, so that Ctrl-C leaves no file half written.
#[cfg(unix)]
fn without_interrupts(work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    use nix::sys::signal::{SigSet, SigmaskHow};

    let before = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let outcome = work();
    before.thread_set_mask()?;
    outcome
}

#[cfg(not(unix))]
fn without_interrupts(work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    work()
}

fn buffered(out: impl Write, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let written = fill(&mut out);
    written.and(out.flush().map_err(Into::into))
}

fn cannot_write(name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {name}: {error}"))
}

/// A writer whose errors name it, since they come back mixed with those of the input.
struct Named<'n, W> {
    out: W,
    name: &'n str,
}

impl<W: Write> Write for Named<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).map_err(|error| cannot_write(self.name, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|error| cannot_write(self.name, &error))
    }
}
