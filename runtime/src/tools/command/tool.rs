//! The command line: its arguments, its help and its exit status.

use std::format;
use std::io::{self, BufRead, IsTerminal};
use std::path::Path;
use std::prelude::rust_2024::*;
use std::process::ExitCode;

use anyhow::{Error, Result};
use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, FromArgMatches, Subcommand};

use super::arguments::{EXAMPLES, Job};
use super::batch::AlreadyTold;
use super::inputs::{Formats, OPEN_TO_FLAGS};
use super::{FileFormat, files, jobs};
use crate::tools::verify::Problems;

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

/// Says what a file in none of a tool's formats is, and what to do with it. It gets the file's path
/// and first bytes. [`Tool::run_with_advice`] has an example.
pub type Advice = fn(&Path, &[u8]) -> Option<String>;

impl Tool<'_> {
    /// Adds the subcommands to `command`, and does what the process's arguments say. For a subcommand
    /// that `command` came with, it calls `own` with all the matches.
    ///
    /// The status is 1 after an error, and 2 if that is a `clap::Error`.
    pub fn run(self, command: Command, own: impl FnOnce(&ArgMatches) -> Result<()>) -> ExitCode {
        self.run_with_advice(command, |_, _| None, own)
    }

    /// As [`run`](Self::run), with `advice` as the error for the files that it knows.
    ///
    /// ```no_run
    /// # use opcodec::command::{Advice, Tool, clap::Command};
    /// # fn run(tool: Tool<'_>) -> std::process::ExitCode {
    /// let advice: Advice = |_path, start| {
    ///     start.starts_with(b"\x1f\x8b").then(|| "this is compressed; run `gunzip`".to_owned())
    /// };
    /// tool.run_with_advice(Command::new("vm"), advice, |_| Ok(()))
    /// # }
    /// ```
    pub fn run_with_advice(
        self,
        command: Command,
        advice: Advice,
        own: impl FnOnce(&ArgMatches) -> Result<()>,
    ) -> ExitCode {
        let mut command = self.add_to(command);
        let matches = command.try_get_matches_from_mut(std::env::args_os());
        let outcome = matches.map_err(Error::from).and_then(|matches| {
            match (Job::from_arg_matches(&matches), matches.subcommand()) {
                (Ok(job), Some((subcommand, flags))) => {
                    run(job, &Formats { all: self.0, advice, subcommand, flags }, &mut command)
                }
                _ => own(&matches),
            }
        });
        match &outcome {
            Err(error) if let Some(usage) = error.downcast_ref::<clap::Error>() => {
                if !usage.use_stderr() {
                    let _ = usage.print();
                    return ExitCode::SUCCESS;
                }
                // It can quote an argument, which can be any file's name.
                files::report(usage.to_string().trim_end());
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
            .mut_subcommand("asm", |asm| {
                asm.mut_arg("format", one_of)
                    .mut_arg("output", |arg| self.with_default_outputs(arg))
            })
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

    fn with_default_outputs(self, output: Arg) -> Arg {
        let default =
            |it: &&dyn FileFormat| Some(format!("{} for {}", it.default_output()?, it.title()));
        let defaults: Vec<_> = self.0.iter().filter_map(default).collect();
        if defaults.is_empty() {
            return output.required(true);
        }
        let help = output.get_help().cloned().unwrap_or_default();
        output.help(format!("{help} [default: {}]", defaults.join(", ")))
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
        Job::Dis { files, output, offsets } => {
            ensure_input(formats.flags, "files")?;
            jobs::dis(formats, &files, &output, offsets)
        }
        Job::Asm { file, output, format } => {
            ensure_input(formats.flags, "file")?;
            jobs::asm(formats, &file, output.as_deref(), format.as_deref())
        }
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

/// Standard input stands in for a file only if something is piped in. Otherwise the file was forgotten.
fn ensure_input(flags: &ArgMatches, argument: &str) -> Result<()> {
    if flags.value_source(argument) == Some(ValueSource::DefaultValue)
        && (io::stdin().is_terminal() || io::stdin().lock().fill_buf()?.is_empty())
    {
        return Err(missing_argument("a FILE is required, or some input through a pipe"));
    }
    Ok(())
}

pub(super) fn missing_argument(message: &str) -> Error {
    clap::Error::raw(ErrorKind::MissingRequiredArgument, message).into()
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
    files::report(text.trim_end_matches('\n'));
}
