//! `convert --to`: writes a module for another release of LLVM.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use clap::error::ErrorKind::ArgumentConflict;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use opcodec::command::{counted, files};
use opcodec_bitcode::MAGIC;
use opcodec_module::{Dropped, Target};

use super::each_module;

fn release(name: &str) -> Result<String, &'static str> {
    Target::named(name)
        .map(|_| name.to_owned())
        .ok_or("the releases are llvm-3.0, and llvm-5 to llvm-22")
}

pub(crate) fn add_flags(convert: Command) -> Command {
    let flag = |name: &'static str| Arg::new(name).long(name);
    convert.args([
        flag("to")
            .value_name("RELEASE")
            .value_parser(release)
            .help("Resolve the module, and write it for llvm-3.0, or one of llvm-5 to llvm-22"),
        flag("android-api")
            .value_name("N")
            .value_parser(value_parser!(u32).range(14..))
            .requires("to")
            .help("Put Android's wrapper around LLVM 3.0, for API 14 and up"),
        flag("allow-drop")
            .value_name("NAME")
            .action(ArgAction::Append)
            .value_delimiter(',')
            .requires("to")
            .help("Drop this attribute, module flag or metadata, although it is no mere hint"),
        flag("list-dropped")
            .action(ArgAction::SetTrue)
            .requires("to")
            .help("Name each sort of hint that is dropped, with the reason"),
    ])
}

pub(crate) fn convert(bytes: &[u8], release: &str, flags: &ArgMatches) -> Result<Vec<u8>> {
    let target = match (Target::named(release), flags.get_one::<u32>("android-api")) {
        (Some(Target::Llvm3_0), Some(&api)) => Target::Android(api),
        (Some(target), None) => target,
        _ => bail!(clap::Error::raw(ArgumentConflict, "--android-api needs --to llvm-3.0\n")),
    };
    let allowed: Vec<_> =
        flags.get_many("allow-drop").unwrap_or_default().map(String::as_str).collect();
    let modules =
        each_module(bytes, |module| Ok(module.finish()?.write_allowing(target, &allowed)?))?;
    let count = modules.len();
    ensure!(
        count == 1 || !matches!(target, Target::Llvm3_0 | Target::Android(_)),
        "it holds {count} modules, and a file of LLVM 3.0 has one"
    );
    let mut file = Vec::new();
    let mut dropped = BTreeMap::new();
    for written in &modules {
        file.extend(&written.bytes[file.len().min(MAGIC.len())..]);
        for (what, count) in written.dropped.iter() {
            *dropped.entry(what).or_default() += count;
        }
    }
    let report = if flags.get_flag("list-dropped") { details(&dropped) } else { summary(&dropped) };
    report.lines().for_each(files::report);
    Ok(file)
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
