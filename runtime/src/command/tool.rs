//! Which format a file is in, and what each subcommand does with it.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::prelude::rust_2024::*;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::builder::PossibleValuesParser;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, FromArgMatches, Subcommand};

use super::arguments::Job;
use super::{FileFormat, Listing, files};
use crate::graph::Dot;

/// The bytes that are enough to tell any format.
const MAGIC_BYTES: u64 = 16;

/// The subcommands that a format can add flags to.
const OPEN_TO_FLAGS: [&str; 3] = ["dis", "asm", "convert"];

/// The subcommands `check`, `stats`, `dis`, `asm`, `convert`, `cfg` and `schema`, on files of some
/// formats.
#[derive(Clone, Copy)]
pub struct Tool<'f>(pub &'f [&'f dyn FileFormat]);

impl Tool<'_> {
    /// Adds the subcommands to `command`, which can get others of your own too.
    pub fn add_to(self, command: Command) -> Command {
        let (several, names) = (self.0.len() > 1, self.0.iter().map(|format| format.name()));
        let one_of =
            |arg: Arg| arg.value_parser(PossibleValuesParser::new(names.clone())).hide(!several);
        let mut command = Job::augment_subcommands(command)
            .subcommand_required(true)
            .arg_required_else_help(true)
            .after_help(
                "A FILE or OUT of `-` is standard input or output.\n\
                 Exit status: 0 for success, 1 for bad input, 2 for bad usage.",
            )
            .mut_subcommand("asm", |asm| asm.mut_arg("format", one_of));
        for (format, name) in
            self.0.iter().flat_map(|format| OPEN_TO_FLAGS.map(|name| (format, name)))
        {
            let heading = several.then(|| format.title());
            command =
                command.mut_subcommand(name, |it| format.add_flags(it.next_help_heading(heading)));
        }
        command
    }

    /// Runs the subcommand in `matches`, which is one that [`add_to`](Self::add_to) added.
    pub fn run(self, matches: &ArgMatches) -> ExitCode {
        let job = Job::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
        let Some((subcommand, flags)) = matches.subcommand() else { return ExitCode::from(2) };
        let run = Run { formats: self.0, subcommand, flags };
        exit_status(match job {
            Job::Check { strict, deep, files } => {
                let failures = files.iter().filter(|file| !report(run.check(file, strict, deep)));
                return ExitCode::from(u8::from(failures.count() > 0));
            }
            Job::Stats { json, file } => run.stats(&file, json),
            Job::Dis { file, output, offsets } => run.dis(&file, &output, offsets),
            Job::Asm { file, output, format } => run.asm(&file, &output, format.as_deref()),
            Job::Cfg { file, output, function } => run.cfg(&file, &output, function.as_deref()),
            Job::Convert { file, output } => run.convert(&file, &output),
        })
    }
}

/// Prints the error, if there is one, and gives the exit status. A closed pipe is no error.
pub fn exit_status(outcome: Result<()>) -> ExitCode {
    if report(outcome) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Prints the error, if there is one, and says whether all went well.
fn report(outcome: Result<()>) -> bool {
    let Err(error) = outcome else { return true };
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    if error.root_cause().downcast_ref().is_some_and(is_closed_pipe) {
        return true;
    }
    // If standard error is closed too, the exit status is all that is left to tell.
    let _ = writeln!(io::stderr(), "error: {error:#}");
    false
}

struct Run<'r> {
    formats: &'r [&'r dyn FileFormat],
    subcommand: &'r str,
    flags: &'r ArgMatches,
}

impl Run<'_> {
    fn check(&self, file: &Path, strict: bool, deep: bool) -> Result<()> {
        let summary = self.with_file(file, |format, bytes| {
            let summary = format.check(bytes, strict)?;
            if deep {
                format.verify(bytes)?;
            }
            Ok(summary)
        })?;
        files::print(|out| Ok(writeln!(out, "{}: ok, {summary}", files::input_name(file))?))
    }

    fn stats(&self, file: &Path, json: bool) -> Result<()> {
        let stats = self.with_file(file, |format, bytes| format.stats(bytes))?;
        files::print(|out| Ok(if json { stats.write_json(out) } else { stats.write_table(out) }?))
    }

    fn dis(&self, file: &Path, output: &Path, offsets: bool) -> Result<()> {
        let to_terminal = files::is_standard(output) && io::stdout().is_terminal();
        let listing = Listing { offsets, to_terminal, flags: self.flags };
        self.with_file(file, |format, bytes| {
            files::write_with(output, |out| format.list(bytes, &listing, out))
        })
    }

    fn asm(&self, file: &Path, output: &Path, name: Option<&str>) -> Result<()> {
        let bytes = files::with_bytes(file, |text| {
            let fits = |format: &dyn FileFormat| match name {
                Some(name) => format.name() == name,
                None => self.formats.len() == 1 || format.is_listing(text),
            };
            let Some(format) = self.find(fits)? else {
                bail!(
                    "the text is no listing of a known format ({}); name one with --format",
                    self.titles()
                );
            };
            format.assemble(text, self.flags)
        })?;
        files::write(output, &bytes)
    }

    fn cfg(&self, file: &Path, output: &Path, function: Option<&str>) -> Result<()> {
        let wanted = |name: &str| function.is_none_or(|function| function == name);
        let graphs = self.with_file(file, |format, bytes| format.graphs(bytes, &wanted))?;
        files::write_with(output, |out| Ok(write!(out, "{}", Dot(&graphs))?))
    }

    fn convert(&self, file: &Path, output: &Path) -> Result<()> {
        let bytes = self.with_file(file, |format, bytes| format.convert(bytes, self.flags))?;
        files::write(output, &bytes)
    }

    /// Reads a file, tells its format and does `job`. An error names the file.
    fn with_file<T>(
        &self,
        path: &Path,
        job: impl FnOnce(&dyn FileFormat, &[u8]) -> Result<T>,
    ) -> Result<T> {
        let run = || {
            let (mut input, mut bytes) = (files::open(path)?, Vec::new());
            // The wrong sort of file is refused before it is read, however large it is.
            input.by_ref().take(MAGIC_BYTES).read_to_end(&mut bytes)?;
            let format = self.tell(&bytes)?;
            files::read_rest(input, &mut bytes)?;
            job(format, &bytes)
        };
        run().with_context(|| files::input_name(path))
    }

    fn tell(&self, start: &[u8]) -> Result<&dyn FileFormat> {
        match self.find(|format| format.has_magic(start))? {
            Some(format) => Ok(format),
            None if start.is_empty() => bail!("the file is empty"),
            None => {
                bail!(
                    "at byte 0x0: \"{}\" starts no known format ({})",
                    start.escape_ascii(),
                    self.titles()
                )
            }
        }
    }

    /// The first format that `fits`. It is an error if a flag of another was given.
    fn find(&self, fits: impl Fn(&dyn FileFormat) -> bool) -> Result<Option<&dyn FileFormat>> {
        let Some(&found) = self.formats.iter().find(|format| fits(**format)) else {
            return Ok(None);
        };
        let Some(name) = OPEN_TO_FLAGS.into_iter().find(|name| *name == self.subcommand) else {
            return Ok(Some(found));
        };
        let is_given = |flag: &&Arg| {
            self.flags.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        for other in self.formats.iter().filter(|other| other.name() != found.name()) {
            if let Some(flag) = other.add_flags(Command::new(name)).get_arguments().find(is_given) {
                let flag = flag.get_long().unwrap_or(flag.get_id().as_str());
                bail!("--{flag} is for {}, and this is {}", other.title(), found.title());
            }
        }
        Ok(Some(found))
    }

    fn titles(&self) -> String {
        self.formats.iter().map(|format| format.title()).collect::<Vec<_>>().join(", ")
    }
}
