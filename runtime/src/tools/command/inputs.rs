//! Which files the arguments name, and which format each is in.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::prelude::rust_2024::*;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use walkdir::WalkDir;

use super::members::{Outcomes, has_code, work_on_each};
use super::terminal::is_text;
use super::{Advice, FileFormat, Input, Member, files};
use crate::text::diagnostics::wrong_encoding;

/// How much of a file in no known format is read to tell what it is. A text can start with a licence.
const EXPLAINED_BYTES: u64 = 1 << 18;
/// How much of it a message quotes.
const QUOTED_BYTES: usize = 16;

/// The subcommands that a format can add flags to.
pub(super) const OPEN_TO_FLAGS: [&str; 3] = ["dis", "asm", "convert"];

/// A tool's formats, and the flags that were given for them.
pub(super) struct Formats<'r> {
    pub(super) all: &'r [&'r dyn FileFormat],
    pub(super) advice: Advice,
    pub(super) subcommand: &'r str,
    pub(super) flags: &'r ArgMatches,
}

impl<'r> Formats<'r> {
    /// The paths, with each folder replaced by the files under it that have the first bytes or the
    /// extension of a format, or a member in one.
    pub(super) fn expand(&self, paths: &[PathBuf]) -> Vec<Result<PathBuf>> {
        let mut found = Vec::new();
        for path in paths {
            if !is_folder(path) {
                found.push(Ok(path.clone()));
                continue;
            }
            let before = found.len();
            for entry in WalkDir::new(path).sort_by_file_name() {
                match entry {
                    Ok(entry) if self.is_wanted(entry.path()) => found.push(Ok(entry.into_path())),
                    Ok(_) => {}
                    Err(error) => found.push(Err(unreadable_folder(error, path))),
                }
            }
            if found.len() == before {
                let (folder, titles) = (files::name(path), self.titles());
                found.push(Err(anyhow!("{folder}: it holds no file of a known format ({titles})")));
            }
        }
        found
    }

    /// A file that cannot be read is wanted, so that the job reports it.
    fn is_wanted(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        let mut known = self.all.iter().flat_map(|format| format.extensions());
        if known.any(|known| extension.eq_ignore_ascii_case(known)) {
            return path.is_file() || !path.exists();
        }
        let is_known = |start: Vec<u8>| match self.container(&start) {
            Some(_) => self.with_file(path, |format, it| Ok(has_code(format, it))).unwrap_or(false),
            None => self.all.iter().any(|format| format.has_magic(&start)),
        };
        path.is_file() && File::open(path).and_then(files::read_start).map_or(true, is_known)
    }

    /// The format whose container starts with these bytes, and what that container is.
    pub(super) fn container(&self, start: &[u8]) -> Option<(&'r dyn FileFormat, &'static str)> {
        self.all.iter().find_map(|format| Some((*format, format.container(start)?)))
    }

    /// Reads a file, tells its format and does `job` on each member.
    pub(super) fn with_members<T>(
        &self,
        path: &Path,
        mut job: impl FnMut(&dyn FileFormat, &Member<'_>) -> Result<T>,
    ) -> Result<Outcomes<T>> {
        self.with_file(path, |format, input| work_on_each(format, input, |it| job(format, it)))
    }

    /// Reads a file, tells its format and does `job`. An error names the file.
    pub(super) fn with_file<T>(
        &self,
        path: &Path,
        job: impl FnOnce(&dyn FileFormat, &Input<'_>) -> Result<T>,
    ) -> Result<T> {
        let run = || {
            let mut input = files::open(path)?;
            // The wrong sort of file is refused before it is read, however large it is.
            let mut bytes = files::read_start(&mut input)?;
            let format = self.container(&bytes).map(|(format, _)| format);
            let Some(format) = format.or_else(|| self.find(|it| it.has_magic(&bytes))) else {
                input.take(EXPLAINED_BYTES).read_to_end(&mut bytes)?;
                return Err(self.unknown_file(path, &bytes));
            };
            self.without_foreign_flags(format)?;
            files::read_rest(input, &mut bytes)?;
            job(format, &Input { path, bytes: &format.binary(&bytes)?, flags: self.flags })
        };
        run().with_context(|| files::input_name(path))
    }

    fn unknown_file(&self, path: &Path, start: &[u8]) -> Error {
        let titles = self.titles();
        if start.is_empty() {
            anyhow!("the file is empty")
        } else if let Some(format) = self.find(|format| format.is_listing(start)) {
            anyhow!("this is a listing of {}; `asm` makes a binary of it", format.title())
        } else if let Some(message) = wrong_encoding(start) {
            anyhow!(message)
        } else if let Some(advice) = (self.advice)(path, start) {
            anyhow!(advice)
        } else {
            let quoted = start.get(..QUOTED_BYTES).unwrap_or(start).escape_ascii();
            anyhow!("at byte 0x0: \"{quoted}\" starts no known format ({titles})")
        }
    }

    /// The format called `name`, or the only one.
    pub(super) fn named(&self, name: Option<&str>) -> Option<&'r dyn FileFormat> {
        self.find(|format| self.all.len() == 1 || Some(format.name()) == name)
    }

    pub(super) fn of_listing(
        &self,
        path: &Path,
        text: &[u8],
        name: Option<&str>,
    ) -> Result<&'r dyn FileFormat> {
        if let Some(format) = self.named(name) {
            return self.without_foreign_flags(format);
        }
        if let Some(format) = self.find(|format| format.has_magic(text)) {
            let form = if is_text(text) { "digits" } else { "binary" };
            bail!("this is {} in {form}, and no listing; `dis` makes one of it", format.title());
        }
        let Some(format) = self.find(|format| format.is_listing(text)) else {
            ensure!(!text.is_empty(), "the file is empty");
            let advice = wrong_encoding(text).map(String::from);
            if let Some(advice) = advice.or_else(|| (self.advice)(path, text)) {
                bail!(advice);
            }
            let titles = self.titles();
            bail!("the text is no listing of a known format ({titles}); name one with --format");
        };
        self.without_foreign_flags(format)
    }

    pub(super) fn find(
        &self,
        fits: impl Fn(&dyn FileFormat) -> bool,
    ) -> Option<&'r dyn FileFormat> {
        self.all.iter().copied().find(|format| fits(*format))
    }

    /// A flag that only other formats have would do nothing, and that should not pass in silence.
    fn without_foreign_flags(&self, format: &'r dyn FileFormat) -> Result<&'r dyn FileFormat> {
        let Some(name) = OPEN_TO_FLAGS.into_iter().find(|name| *name == self.subcommand) else {
            return Ok(format);
        };
        let is_given = |flag: &&Arg| {
            self.flags.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        for other in self.all.iter().filter(|other| other.name() != format.name()) {
            if let Some(flag) = other.add_flags(Command::new(name)).get_arguments().find(is_given) {
                let flag = flag.get_long().unwrap_or(flag.get_id().as_str());
                bail!("--{flag} is for {}, and this is {}", other.title(), format.title());
            }
        }
        Ok(format)
    }

    fn titles(&self) -> String {
        self.all.iter().map(|format| format.title()).collect::<Vec<_>>().join(", ")
    }
}

pub(super) fn is_folder(path: &Path) -> bool {
    !files::is_standard(path) && path.is_dir()
}

fn unreadable_folder(error: walkdir::Error, root: &Path) -> Error {
    let name = files::name(error.path().unwrap_or(root));
    let cause = error.into_io_error().map_or_else(|| anyhow!("it cannot be read"), Error::from);
    cause.context(name)
}
