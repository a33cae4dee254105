//! The flags with which `convert`, `strip` and `extract` write modules for a release of LLVM.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use clap::error::ErrorKind::ArgumentConflict;
use clap::{ArgMatches, Args, Command, FromArgMatches, value_parser};
use opcodec::command::{counted, files};
use opcodec_bitcode::MAGIC;
use opcodec_module::{Dropped, Module, Target, Written};

use super::each_module;

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Writing {
    /// Write bitcode for llvm-3.0, or one of llvm-5 to llvm-22 [default: llvm-22]
    #[arg(long, value_name = "RELEASE", value_parser = release)]
    to: Option<Target>,
    /// Put Android's wrapper around LLVM 3.0, for API 14 and up
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(14..), requires = "to")]
    android_api: Option<u32>,
    /// Drop this attribute, module flag or metadata, although it is no mere hint
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "to")]
    allow_drop: Vec<String>,
    /// Name each sort of hint that is dropped, with the reason
    #[arg(long)]
    list_dropped: bool,
}

fn release(name: &str) -> Result<Target, &'static str> {
    Target::named(name).ok_or("the releases are llvm-3.0, and llvm-5 to llvm-22")
}

/// Without `--to`, `convert` copies the records and resolves no module.
pub(crate) fn add_flags(convert: Command) -> Command {
    let help = "Resolve the module, and write it for llvm-3.0, or one of llvm-5 to llvm-22";
    Writing::augment_args(convert)
        .mut_arg("to", |it| it.help(help))
        .mut_arg("list_dropped", |it| it.requires("to"))
}

/// Gives nothing if no release is named.
pub(crate) fn convert(bytes: &[u8], flags: &ArgMatches) -> Result<Option<Vec<u8>>> {
    let writing = Writing::from_arg_matches(flags)?;
    if !writing.names_release() {
        return Ok(None);
    }
    writing.join(&each_module(bytes, |module| writing.write(&module.finish()?))?).map(Some)
}

impl Writing {
    pub(crate) fn names_release(&self) -> bool {
        self.to.is_some()
    }

    pub(crate) fn write(&self, module: &Module) -> Result<Written> {
        let target = match (self.to.unwrap_or(Target::Llvm22), self.android_api) {
            (Target::Llvm3_0, Some(api)) => Target::Android(api),
            (target, None) => target,
            _ => bail!(clap::Error::raw(ArgumentConflict, "--android-api needs --to llvm-3.0\n")),
        };
        let allowed: Vec<_> = self.allow_drop.iter().map(String::as_str).collect();
        Ok(module.write_allowing(target, &allowed)?)
    }

    /// Makes one file of the modules, and reports what they lack.
    pub(crate) fn join(&self, modules: &[Written]) -> Result<Vec<u8>> {
        let count = modules.len();
        ensure!(
            count == 1 || self.to != Some(Target::Llvm3_0),
            "it holds {count} modules, and a file of LLVM 3.0 has one"
        );
        let mut file = Vec::new();
        let mut dropped = BTreeMap::new();
        for written in modules {
            file.extend(&written.bytes[file.len().min(MAGIC.len())..]);
            for (what, count) in written.dropped.iter() {
                *dropped.entry(what).or_default() += count;
            }
        }
        let report = if self.list_dropped { details(&dropped) } else { summary(&dropped) };
        report.lines().for_each(files::report);
        Ok(file)
    }
}

fn details(dropped: &BTreeMap<&str, u64>) -> String {
    let line = |(what, count): (&&str, &u64)| match Dropped::reason(what) {
        Some(reason) => format!("dropped: {what} ({count}): {reason}\n"),
        None => format!("dropped: {what} ({count})\n"),
    };
    dropped.iter().map(line).collect()
}

/// One line, which names only what is not on the list of hints.
fn summary(dropped: &BTreeMap<&str, u64>) -> String {
    let mut parts = Vec::new();
    let mut hints = 0;
    for (&what, count) in dropped {
        match Dropped::reason(what) {
            Some(_) => hints += count,
            None => parts.push(what.to_owned()),
        }
    }
    parts.extend((hints > 0).then(|| counted(hints, "hint")));
    if parts.is_empty() {
        return String::new();
    }
    format!("dropped: {}; --list-dropped gives the details\n", parts.join(", "))
}
