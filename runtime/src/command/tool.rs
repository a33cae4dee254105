//! The command line: its arguments, its help and its exit status.

use std::format;
use std::io::{self, Write};
use std::prelude::rust_2024::*;
use std::process::ExitCode;

use anyhow::{Error, Result};
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, Command, FromArgMatches, Subcommand};

use super::arguments::{EXAMPLES, Job};
use super::inputs::{Formats, OPEN_TO_FLAGS};
use super::jobs::{self, AlreadyTold};
use super::{FileFormat, files};
use crate::verify::Problems;

const NOTES: &str = "A FILE or OUT of `-` is standard input or output.\n\
                     Exit status: 0 for success, 1 for bad input, 2 for bad usage.";

/// The subcommands `check`, `stats`, `dis`, `asm`, `cfg`, `convert`, `schema` and `completions`, on
/// files of some formats.
///
/// ```no_run
/// use opcodec::command::clap::Command;
/// use opcodec::command::{RawCode, Tool};
/// # #[derive(opcodec::Instruction)]
/// # #[op(format = opcodec::Bytes)]
/// # enum Op { Halt }
///
/// fn main() -> std::process::ExitCode {
///     let command = Command::new("vm").version("1.0").subcommand(Command::new("greet"));
///     Tool(&[&RawCode::<Op>::new("vm")]).run(command, |_greet| Ok(println!("hello")))
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Tool<'f>(pub &'f [&'f dyn FileFormat]);

impl Tool<'_> {
    /// Adds the subcommands to `command`, and does what the process's arguments say. For a subcommand
    /// that `command` came with, it calls `own` with all the matches.
    ///
    /// The status is 1 after an error, and 2 if that is a `clap::Error`.
    pub fn run(self, command: Command, own: impl FnOnce(&ArgMatches) -> Result<()>) -> ExitCode {
        let mut command = self.add_to(command);
        let matches = command.get_matches_mut();
        let outcome = match (Job::from_arg_matches(&matches), matches.subcommand()) {
            (Ok(job), Some((subcommand, flags))) => {
                run(job, &Formats { all: self.0, subcommand, flags }, &mut command)
            }
            _ => own(&matches),
        };
        match &outcome {
            Err(error) if let Some(usage) = error.downcast_ref::<clap::Error>() => {
                let _ = usage.print();
                ExitCode::from(2)
            }
            Err(error) if !is_closed_pipe(error) => {
                tell(error);
                ExitCode::FAILURE
            }
            _ => ExitCode::SUCCESS,
        }
    }

    fn add_to(self, command: Command) -> Command {
        let (several, names) = (self.0.len() > 1, self.0.iter().map(|format| format.name()));
        let one_of =
            |arg: Arg| arg.value_parser(PossibleValuesParser::new(names.clone())).hide(!several);
        let name = command.get_name().to_owned();
        let own_last = command.mut_subcommands(|own| own.display_order(100));
        let command = Job::augment_subcommands(own_last)
            .subcommand_required(true)
            .arg_required_else_help(true)
            .after_help(format!("{}\n\n{NOTES}", self.examples(&name, None)))
            .mut_subcommand("asm", |asm| asm.mut_arg("format", one_of))
            .mut_subcommand("schema", |it| {
                it.mut_arg("format", |arg| one_of(arg).required(several))
            });
        command.mut_subcommands(|subcommand| {
            if !Job::has_subcommand(subcommand.get_name()) {
                return subcommand;
            }
            let examples = self.examples(&name, Some(subcommand.get_name()));
            let takes_flags = OPEN_TO_FLAGS.contains(&subcommand.get_name());
            let formats = self.0.iter().filter(|_| takes_flags);
            formats.fold(subcommand.after_help(examples), |subcommand, format| {
                format.add_flags(subcommand.next_help_heading(several.then(|| format.title())))
            })
        })
    }

    /// Those of one subcommand, or else the first of each.
    fn examples(self, command: &str, subcommand: Option<&str>) -> String {
        let format = match self.0 {
            [first, _, ..] => format!("{} ", first.name()),
            _ => String::new(),
        };
        let mut shown = Vec::from(EXAMPLES);
        match subcommand {
            Some(subcommand) => shown.retain(|(of, _)| *of == subcommand),
            None => shown.dedup_by_key(|(of, _)| *of),
        }
        let lines = shown.iter().map(|(of, rest)| format!("\n  {command} {of} {rest}"));
        format!("Examples:{}", String::from_iter(lines))
            .replace("{format}", &format)
            .replace("{command}", command)
    }
}

fn run(job: Job, formats: &Formats<'_>, command: &mut Command) -> Result<()> {
    match job {
        Job::Check { strict, deep, files } => jobs::check(formats, &files, strict, deep),
        Job::Stats { json, files } => jobs::stats(formats, &files, json),
        Job::Dis { files, output, offsets } => jobs::dis(formats, &files, &output, offsets),
        Job::Asm { file, output, format } => jobs::asm(formats, &file, &output, format.as_deref()),
        Job::Cfg { file, output, function } => {
            jobs::cfg(formats, &file, &output, function.as_deref())
        }
        Job::Convert { file, output } => jobs::convert(formats, &file, &output),
        Job::Schema { format, json, lock, output } => {
            jobs::schema(formats, format.as_deref(), &output, json, lock)
        }
        Job::Completions { shell } => {
            // The generator panics if its output fails, as a closed pipe does.
            let (name, mut script) = (command.get_name().to_owned(), Vec::new());
            clap_complete::generate(shell, command, name, &mut script);
            files::print(|out| Ok(out.write_all(&script)?))
        }
    }
}

pub(super) fn is_closed_pipe(error: &Error) -> bool {
    let cause = error.root_cause().downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Prints an error. Each of a verifier's problems gets a line that names the file.
pub(super) fn tell(error: &Error) {
    let text = match error.root_cause().downcast_ref::<Problems>() {
        _ if error.is::<AlreadyTold>() => return,
        Some(problems) => {
            let outer = error.chain().take_while(|cause| !cause.is::<Problems>());
            let place = String::from_iter(outer.map(|cause| format!("{cause}: ")));
            problems.to_string().lines().map(|line| format!("error: {place}{line}\n")).collect()
        }
        None => format!("error: {error:#}\n"),
    };
    // If standard error is closed too, the exit status is all that is left to tell.
    let _ = io::stderr().write_all(text.as_bytes());
}
